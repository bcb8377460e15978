import pytest
from avr_programs import ECHO_HANDLER, ECHO_MAIN, MILLISECOND, compile_c, finish, run_c, start

from leafsign._sim.chip import TICKS_PER_SECOND

ALL_BYTES = bytes(range(256))


def frames(count, baud):
    return count * 10 * TICKS_PER_SECOND / baud


@pytest.mark.parametrize(
    ("port", "baud", "settings"),
    [
        ("C", 115200, "1047, -6);"),
        ("D", 9600, "3317, -4);"),
        ("E", 125000, "3, 2);"),
        ("C", 1000000, "3, 0); USARTC0.CTRLB |= USART_CLK2X_bm;"),
    ],
)
def test_an_echo_takes_the_time_of_its_frames(chip, port, baud, settings):
    usart = f"USART{port}0"
    run_c(
        chip,
        f"""clock_at_32_mhz(); open_usart(&{usart}, &PORT{port}, {settings}
            {usart}.CTRLA = USART_RXCINTLVL_LO_gc; enable_interrupts();""",
        f"ISR({usart}_RXC_vect) {{ {usart}.DATA = {usart}.DATA; }}",
    )
    chip.set_baud(baud)
    began = chip.now
    chip.send(ALL_BYTES)
    assert chip.run(TICKS_PER_SECOND, until_byte=255) == ALL_BYTES
    assert chip.now - began == pytest.approx(frames(257, baud), rel=0.001)
    assert (chip.counters().bytes_in, chip.counters().bytes_out) == (256, 256)


@pytest.mark.parametrize(("error", "survives"), [(-0.02, True), (0.02, True), (-0.05, False)])
def test_a_wrong_rate_garbles_both_ways(chip, error, survives):
    chip.set_baud(round(115200 * (1 + error)))
    start(chip, compile_c("open_115200(); DELAY(32000); RESULTS[0] = USARTC0.DATA; put('b');"))
    chip.run(MILLISECOND // 2)
    chip.send(b"a")
    assert (chip.run(2 * MILLISECOND) == b"b") == survives
    assert (finish(chip)[:1] == b"a") == survives


@pytest.mark.parametrize(("sent", "kept"), [(b"abc", b"a-b-c-"), (b"abcde", b"a-b-e!")])
def test_two_bytes_and_the_shift_register_are_kept(chip, sent, kept):
    main = """open_115200(); DELAY(64000);
              while (USARTC0.STATUS & USART_RXCIF_bm) {
                  uint8_t overflow = USARTC0.STATUS & USART_BUFOVF_bm;
                  put(USARTC0.DATA); put(overflow ? '!' : '-');
              }"""
    start(chip, compile_c(main))
    chip.run(MILLISECOND)
    chip.send(sent)
    assert chip.run(10 * MILLISECOND) == kept


def test_sending_by_interrupt(chip):
    handlers = """
        ISR(USARTC0_DRE_vect) {
            USARTC0.DATA = RESULTS[0]++;
            if (RESULTS[0] == 10) USARTC0.CTRLA = USART_TXCINTLVL_LO_gc;
        }
        ISR(USARTC0_TXC_vect) { RESULTS[1]++; RESULTS[2] = USARTC0.STATUS; }"""
    main = "open_115200(); USARTC0.CTRLA = USART_DREINTLVL_LO_gc; enable_interrupts();"
    assert run_c(chip, main, handlers)[:3] == bytes([10, 1, 0x20])
    assert frames(10, 115200) < chip.now < frames(11, 115200)


def test_bytes_before_the_receiver_is_on_are_lost(chip):
    start(chip, compile_c(ECHO_MAIN, ECHO_HANDLER))
    chip.send(b"ab")
    assert chip.run(MILLISECOND, until_idle=True) == b"b"

"""The interrupt controller and the timers."""

import struct

import pytest
from avr_programs import MILLISECOND, RESULTS, assemble, compile_c, run_c, start

LOG = "#define LOG(c) (RESULTS[++RESULTS[0]] = (c))\n"
OVERFLOW_AT_ONCE = """
    #define PEND(timer, level) \\
        (timer.CNT = 0xffff, timer.CTRLA = 1, timer.CTRLA = 0, timer.INTCTRLA = level)
"""
# The NVM controller asks for its interrupt for as long as it is ready.
NVM_REQUEST = "ldi r16,1 $ sts NVM_INTCTRL,r16 $ sts PMIC_CTRL,r16"


def logged(results):
    return results[1 : 1 + results[0]]


def test_levels_then_vector_numbers_decide(chip):
    handlers = "".join(
        f"ISR({timer}_OVF_vect) {{ LOG('{name}'); }}"
        for timer, name in [("TCC0", "a"), ("TCC1", "b"), ("TCD0", "c")]
    )
    main = "PEND(TCC1, 1); PEND(TCC0, 1); PEND(TCD0, 2); enable_interrupts();"
    assert logged(run_c(chip, main, LOG + OVERFLOW_AT_ONCE + handlers)) == b"cab"


def test_only_a_higher_level_interrupts_a_handler(chip):
    handlers = """
        ISR(TCC0_OVF_vect) { LOG('('); PEND(TCC1, 2); PEND(TCD0, 3); LOG(')'); }
        ISR(TCC1_OVF_vect) { LOG('m'); }
        ISR(TCD0_OVF_vect) { LOG('0' + PMIC.STATUS); }"""
    main = "enable_interrupts(); PEND(TCC0, 2);"
    assert logged(run_c(chip, main, LOG + OVERFLOW_AT_ONCE + handlers)) == b"(6)m"


def test_one_instruction_runs_after_sei_and_after_reti(chip):
    handler = ".org 4*32 $ inc r3 $ reti"
    start(chip, assemble(f"{NVM_REQUEST} $ sei $ inc r2 $ inc r2 $ inc r2 $ cli $ ret $ {handler}"))
    registers, cycles = chip.call(0, {})
    assert registers[2:4] == b"\x03\x03"
    assert chip.counters().interrupt_cycles[0] == 3 * (5 + 1 + 5)
    assert cycles == 5 + 5 + 5 + 3 * (5 + 1 + 5)


@pytest.mark.parametrize(
    "guarded",
    ["out 0x34,r17 $ inc r2 $ inc r2 $ out 1,r0", "out 0x3d,r18 $ inc r2 $ inc r2 $ out 0x3e,r19"],
)
def test_ccp_and_spl_hold_interrupts_back(chip, guarded):
    handler = ".org 4*32 $ mov r3,r2 $ sts NVM_INTCTRL,r1 $ reti"
    start(chip, assemble(f"{NVM_REQUEST} $ sei $ {guarded} $ inc r2 $ ret $ {handler}"))
    assert chip.call(0, {17: 0xD8, 18: 0xFC, 19: 0x3F})[0][3] == 2


def test_handlers_in_the_boot_section_run_during_a_flash_write(chip):
    definitions = r"""
        __asm__(".section .boot,\"ax\"\n .org 4*25\n jmp __vector_25\n .text");
        IN_BOOT_SECTION ISR(USARTC0_RXC_vect) { USARTC0.DATA = USARTC0.DATA; }
        IN_BOOT_SECTION void erase(void) { spm(NVM_CMD_ERASE_APP_PAGE_gc, 0x8000, 0); nvm_wait(); }
    """
    main = """open_115200(); USARTC0.CTRLA = USART_RXCINTLVL_LO_gc;
              _PROTECTED_WRITE(PMIC.CTRL, PMIC_IVSEL_bm); enable_interrupts(); erase();"""
    start(chip, compile_c(main, definitions))
    chip.run(MILLISECOND)
    chip.send(b"meanwhile")
    assert chip.run(2 * MILLISECOND) == b"meanwhile"
    assert chip.counters().sleep_cycles == 0


@pytest.mark.parametrize(("select", "division"), [(1, 1), (2, 2), (4, 8), (5, 64), (7, 1024)])
def test_the_overflow_period(chip, select, division):
    start(
        chip,
        compile_c(
            f"""clock_at_32_mhz(); TCC1.PER = 99; TCC1.INTCTRLA = 1; TCC1.CTRLA = {select};
                enable_interrupts();""",
            "EMPTY_INTERRUPT(TCC1_OVF_vect)",
        ),
    )
    chip.probe(4 * 20)
    chip.run(MILLISECOND + 1000 * division)
    times = [probe.counters.now for probe in chip.take_probes()]
    assert times[-1] - times[-6] == 5 * 100 * division


def test_reading_the_count_latches_its_high_byte(chip):
    main = """volatile uint16_t *words = (volatile uint16_t *)RESULTS;
              TCD0.CTRLA = 1; uint16_t first = TCD0.CNT; DELAY(5000); uint16_t last = TCD0.CNT;
              words[0] = last - first;
              TCD0.CNT = 0x1200; (void)TCD0.CNTL; DELAY(1000); RESULTS[2] = TCD0.CNTH;
              RESULTS[3] = TCD0.INTFLAGS; DELAY(65536); RESULTS[4] = TCD0.INTFLAGS;"""
    run_c(chip, main)
    # Each reading is two LDS.
    assert struct.unpack_from("<H3B", chip.read("sram"), RESULTS) == (5000 + 4, 0x12, 0, 1)

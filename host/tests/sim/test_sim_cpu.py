"""The CPU. Cycle counts are the XMEGA column of the instruction set summary."""

import random
import struct

import pytest
from avr_programs import MILLISECOND, assemble, compile_c, finish, run_c, start

from leafsign._sim.chip import Chip

# Before each body X, Y and Z point into SRAM, r2 is 0 and r3 is 0xff.
HAND_COUNTED = [
    ("nop $ wdr $ sleep", 3),
    ("add r4,r5 $ adc r4,r5 $ sub r4,r5 $ sbc r4,r5 $ and r4,r5 $ or r4,r5 $ eor r4,r5", 7),
    ("subi r17,1 $ sbci r17,1 $ andi r17,1 $ ori r17,1 $ cpi r17,1 $ ldi r17,1", 6),
    ("com r4 $ neg r4 $ inc r4 $ dec r4 $ swap r4 $ asr r4 $ lsr r4 $ ror r4", 8),
    ("cp r4,r5 $ cpc r4,r5 $ mov r4,r5 $ movw r4,r6 $ bst r4,1 $ bld r4,2 $ sec $ clt", 8),
    ("adiw r24,1 $ sbiw r24,1", 4),
    ("mul r4,r5 $ muls r17,r18 $ mulsu r17,r18 $ fmul r17,r18 $ fmuls r17,r18", 10),
    ("rjmp 1f $ 1: jmp 2f $ 2:", 2 + 3),
    ("ldi r30,pm_lo8(1f) $ ldi r31,0 $ ijmp $ 1: ldi r30,pm_lo8(2f) $ eijmp $ 2:", 3 + 2 + 2),
    ("rcall return", 3 + 5),
    ("call return", 4 + 5),
    ("ldi r30,pm_lo8(return) $ ldi r31,0 $ icall $ eicall", 2 + 2 * (3 + 5)),
    ("sec $ brcs 1f $ 1: brcc 2f $ 2:", 1 + 2 + 1),
    ("cpse r2,r3 $ nop $ sbrc r3,0 $ nop $ sbrs r2,0 $ nop", 6),
    ("cpse r2,r2 $ ret $ sbrc r2,0 $ adiw r24,12 $ sbrs r3,0 $ sbiw r24,15", 3 * 2),
    ("cpse r2,r2 $ jmp 0 $ sbrc r2,0 $ lds r2,0 $ sbrs r3,0 $ sts 0,r3", 3 * 3),
    ("sbi 1,0 $ sbic 1,0 $ nop $ sbis 1,0 $ ret $ cbi 1,0 $ sbic 1,0 $ call 0", 1 + 3 + 3 + 1 + 4),
    ("in r4,1 $ out 1,r4", 2),
    ("ld r4,X $ ld r4,Y $ ld r4,Z+ $ ld r4,-Z $ ldd r4,Y+63 $ lds r4,0x2000", 3 * 2 + 3 * 3),
    ("ldi r30,1 $ ldi r31,0 $ ld r4,Z+ $ ld r4,-Z $ ldd r4,Z+1 $ lds r4,1", 2 + 1 + 3 * 2),
    ("st X,r4 $ st Y,r4 $ st Z+,r4 $ st -Z,r4 $ std Y+63,r4 $ sts 0x2000,r4", 3 * 1 + 3 * 2),
    ("ldi r17,8 $ sts NVM_CTRLB,r17 $ lds r4,0x1000 $ sts 0x1000,r4", 1 + 2 + 4 + 4),
    ("push r4 $ pop r4", 1 + 2),
    ("lpm $ lpm r4,Z $ lpm r4,Z+ $ elpm $ elpm r4,Z $ elpm r4,Z+", 6 * 3),
]


@pytest.mark.parametrize(("body", "cycles"), HAND_COUNTED)
def test_hand_counted_loop(chip, body, cycles):
    start(chip, assemble(f"loop: {body} $ dec r16 $ brne loop $ return: ret"))
    _, counted = chip.call(0, {3: 0xFF, 16: 10, 27: 0x21, 29: 0x22, 31: 0x23})
    assert counted == 10 * (cycles + 1 + 2) - 1 + 5


def _random_arithmetic(rng):
    # r24 and up are spared, except by ADIW and SBIW on r24, so that Z can log the results.
    d, r = rng.randrange(24), rng.randrange(24)
    byte = rng.choice([0, 1, 0x7F, 0x80, 0xFF, rng.randrange(256)])
    kinds = [
        ("add adc sub sbc cp cpc and or eor mov", f"r{d},r{r}", d),
        ("subi sbci cpi andi ori ldi", f"r{16 + d % 10},{byte}", 16 + d % 10),
        ("com neg swap inc dec asr lsr ror", f"r{d}", d),
        ("adiw sbiw", f"r24,{byte % 64}", 25),
        ("bst bld", f"r{d},{r % 8}", d),
        ("movw", f"r{d & ~1},r{r & ~1}", d),
    ]
    names, operands, result = rng.choices(kinds, [10, 8, 8, 3, 2, 1])[0]
    return f"{rng.choice(names.split())} {operands} $ in r26,0x3f $ st Z+,r26 $ st Z+,r{result}"


def test_arithmetic_agrees_with_simavr():
    rng = random.Random(1)
    image = assemble("\n".join(_random_arithmetic(rng) for _ in range(3000)) + "\nret")
    with Chip(seed=1) as ours, Chip(seed=1) as simavr:
        simavr.set_shortcuts(False)
        start(ours, image)
        start(simavr, image)
        for _ in range(30):
            registers = dict(enumerate(rng.randbytes(26))) | {31: 0x20}
            assert ours.call(0, registers) == simavr.call(0, registers)
            assert ours.read("sram") == simavr.read("sram")


def test_libgcc_arithmetic(chip):
    a, b = 0xFEDCBA9876543210, 0x12345678F
    results = run_c(
        chip,
        """volatile uint64_t *n = (volatile uint64_t *)RESULTS;
           n[2] = n[0] * n[1]; n[3] = n[0] / n[1]; n[4] = (int64_t)n[0] >> (n[1] & 31);""",
        inputs=struct.pack("<2Q", a, b),
    )
    assert struct.unpack_from("<2Qq", results, 16) == (a * b % 2**64, a // b, (a - 2**64) >> 15)


def test_elpm_carries_into_rampz(chip):
    start(chip, assemble("elpm r2,Z+ $ elpm r3,Z+ $ in r4,0x3b $ ret"))
    chip.write("flash", 0xFFFF, b"\x11\x22")
    registers, _ = chip.call(0, {30: 0xFF, 31: 0xFF})
    assert registers[2:5] == b"\x11\x22\x01"


def test_the_clock_starts_at_2_mhz_and_switches(chip):
    run_c(chip, "GPIOR0 = 1; DELAY(100000); clock_at_32_mhz(); GPIOR0 = 2; DELAY(1000000);")
    _, slow, fast, _ = chip.counters().phase_cycles
    assert 0 <= slow - 100_000 < 100 and 0 <= fast - 1_000_000 < 100
    assert 0 <= chip.now - (16 * 100_000 + 1_000_000) < 2000


def test_identity_and_software_reset(chip):
    results = run_c(
        chip,
        """RESULTS[RESULTS[7]++] = RST.STATUS;
           if (RESULTS[7] == 1) _PROTECTED_WRITE(RST.CTRL, RST_SWRST_bm);
           RESULTS[2] = MCU.DEVID0; RESULTS[3] = MCU.DEVID1; RESULTS[4] = MCU.DEVID2;""",
    )
    assert results[:5] == bytes([0x01, 0x21, 0x1E, 0x97, 0x4C])


def test_bootrst_starts_in_the_boot_section(chip):
    chip.write("fuses", 2, b"\xbf")
    start(chip, assemble('.word 0xffff $ .section .boot,"ax" $ 1: rjmp 1b'))
    chip.run(MILLISECOND)


def test_button_and_led(chip):
    start(
        chip,
        compile_c(
            """PORTE.DIRSET = 1; PORTQ.PIN2CTRL = PORT_OPC_PULLUP_gc; PORTE.OUTSET = 1;
               while (PORTQ.IN & 4) {}
               PORTE.OUTTGL = 1;"""
        ),
    )
    chip.run(MILLISECOND)
    assert not any(chip.output_pins().values())
    chip.press(True)
    finish(chip)
    assert chip.output_pins()["E"] == 1

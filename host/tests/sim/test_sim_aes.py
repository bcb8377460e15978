"""The AES engine, against FIPS 197, appendix C.1."""

import pytest
from avr_programs import assemble, run_c, start

KEY = bytes.fromhex("000102030405060708090a0b0c0d0e0f")
PLAIN = bytes.fromhex("00112233445566778899aabbccddeeff")
CIPHER = bytes.fromhex("69c4e0d86a7b0430d8cdb78070b4c55a")
LAST_ROUND_KEY = bytes.fromhex("13111d7fe3944a17f307a78b4d2b30c5")

READ_BACK = "aes_wait(); drain(RESULTS, &AES.KEY); drain(RESULTS + 16, &AES.STATE);"
ENCRYPT = "aes_load(); AES.CTRL = AES_START_bm;"


@pytest.mark.parametrize("shortcuts", [True, False])
@pytest.mark.parametrize("begin", [ENCRYPT, "AES.CTRL = AES_AUTO_bm; aes_load();"])
def test_encryption_leaves_the_last_round_key(chip, begin, shortcuts):
    chip.set_shortcuts(shortcuts)
    assert run_c(chip, begin + READ_BACK, inputs=KEY + PLAIN)[:32] == LAST_ROUND_KEY + CIPHER
    assert chip.read("aes") == LAST_ROUND_KEY + CIPHER


def test_decryption(chip):
    main = "aes_load(); AES.CTRL = AES_START_bm | AES_DECRYPT_bm;" + READ_BACK
    assert run_c(chip, main, inputs=LAST_ROUND_KEY + CIPHER)[:32] == KEY + PLAIN


def test_xor_mode_feeds_forward(chip):
    main = "aes_load(); AES.CTRL = AES_START_bm | AES_XOR_bm; aes_wait(); aes_load();" + READ_BACK
    expected = bytes(a ^ b for a, b in zip(PLAIN, CIPHER, strict=True))
    assert run_c(chip, main, inputs=KEY + PLAIN)[16:32] == expected


def test_flags_and_reset(chip):
    results = run_c(
        chip,
        f"""AES.CTRL = AES_START_bm; RESULTS[32] = AES.STATUS;
            AES.STATUS = AES_ERROR_bm; RESULTS[33] = AES.STATUS;
            {ENCRYPT} aes_wait(); aes_load(); RESULTS[34] = AES.STATUS;
            (void)AES.STATE; RESULTS[35] = AES.STATUS;
            AES.CTRL = AES_RESET_bm;""",
        inputs=KEY + PLAIN,
    )
    assert results[32:36] == bytes([0x80, 0, 1, 0])
    assert chip.read("aes") == bytes(32)


def test_the_interrupt_wakes_the_cpu(chip):
    results = run_c(
        chip,
        "AES.INTCTRL = AES_INTLVL_LO_gc; enable_interrupts();" + ENCRYPT,
        "ISR(AES_INT_vect) { drain(RESULTS, &AES.STATE); }",
        inputs=KEY + PLAIN,
    )
    assert results[:16] == CIPHER


@pytest.mark.parametrize(("elapsed", "status"), [(374, 0), (375, 1)])
def test_a_block_takes_375_cycles(chip, elapsed, status):
    load = ".rept 16 $ sts AES_KEY,r0 $ sts AES_STATE,r0 $ .endr"
    wait = f".rept {elapsed - 2} $ nop $ .endr"
    start(chip, assemble(f"{load} $ sts AES_CTRL,r16 $ {wait} $ lds r2,AES_STATUS $ ret"))
    assert chip.call(0, {16: 0x80})[0][2] == status


def test_trace_and_counters_survive_a_power_cycle(chip):
    chip.start_aes_trace()
    run_c(chip, "GPIOR0 = 2;" + ENCRYPT + READ_BACK, inputs=KEY + PLAIN)
    run_c(chip, "GPIOR0 = 2;" + ENCRYPT + READ_BACK, inputs=PLAIN + KEY)
    assert chip.take_aes_trace() == KEY + PLAIN + PLAIN + KEY
    assert chip.take_aes_trace() == b""
    assert chip.counters().phase_aes_blocks == (0, 0, 2, 0)
    assert chip.counters().phase_aes_busy == (0, 0, 750, 0)

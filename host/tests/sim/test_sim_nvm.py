"""EEPROM and flash: commands, delays, wear, and what a cut leaves behind."""

import pytest
from avr_programs import MILLISECOND, compile_c, finish, run_c, start

from leafsign._sim.chip import Chip

OLD, NEW = b"\x0f" * 32, b"\x3c" * 32
REWRITE_PAGE_0 = "load_eeprom_buffer(32, 0x3c); nvm_run(NVM_CMD_ERASE_WRITE_EEPROM_PAGE_gc, 0);"
WRITE_FLASH_PAGE = """
    IN_BOOT_SECTION void write_page(uint8_t command, uint32_t address) {
        for (uint16_t i = 0; i < 512; i += 2) spm(NVM_CMD_LOAD_FLASH_BUFFER_gc, i, i);
        GPIOR0 = 1; spm(command, address, 0); nvm_wait(); GPIOR0 = 0;
        NVM.CMD = 0;
    }"""
FLASH_PATTERN = b"".join(i.to_bytes(2, "little") for i in range(0, 512, 2))


def test_avr_libc_eeprom_routines(chip):
    data = bytes(range(100))
    results = run_c(
        chip,
        """eeprom_write_block((void *)RESULTS, (void *)20, 100);
           eeprom_write_byte((uint8_t *)2047, 0x5a);
           eeprom_update_dword((uint32_t *)30, 0xddccbbaa);
           eeprom_read_block((void *)(RESULTS + 100), (void *)20, 100);
           RESULTS[200] = eeprom_read_byte((uint8_t *)2047);""",
        inputs=data,
    )
    expected = data[:10] + b"\xaa\xbb\xcc\xdd" + data[14:]
    assert results[100:201] == expected + b"\x5a"
    assert chip.read("eeprom") == (b"\xff" * 20 + expected).ljust(2047, b"\xff") + b"\x5a"


@pytest.mark.parametrize(
    ("command", "loaded", "result", "milliseconds", "wear"),
    [
        ("ERASE", 4, 0xFF, 6, 1),
        ("ERASE", 0, 0xFF, 6, 0),
        ("WRITE", 4, 0x0C, 6, 0),
        ("ERASE_WRITE", 4, 0x3C, 12, 1),
    ],
)
def test_only_loaded_bytes_change(chip, command, loaded, result, milliseconds, wear):
    main = f"load_eeprom_buffer({loaded}, 0x3c); nvm_run(NVM_CMD_{command}_EEPROM_PAGE_gc, 64);"
    start(chip, compile_c(main))
    chip.write("eeprom", 64, OLD)
    before = chip.wear().eeprom[2]
    finish(chip)
    assert chip.read("eeprom")[64:96] == bytes([result] * loaded) + OLD[loaded:]
    assert chip.now // MILLISECOND == milliseconds
    assert chip.wear().eeprom[2] - before == wear


@pytest.mark.parametrize(("section", "address"), [("APP", 0x1F000), ("BOOT", 0x21000)])
def test_self_programming(chip, section, address):
    main = f"""clock_at_32_mhz(); write_page(NVM_CMD_ERASE_WRITE_{section}_PAGE_gc, {address});
               RESULTS[0] = pgm_read_byte_far({address} + 6);"""
    assert run_c(chip, main, WRITE_FLASH_PAGE)[0] == 6
    assert chip.read("flash")[address : address + 513] == FLASH_PATTERN + b"\xff"
    assert chip.counters().phase_cycles[1] == pytest.approx(12 * MILLISECOND, abs=40)
    assert chip.wear().flash[address // 512] == 2


def test_fuses_locks_and_serial():
    main = """nvm_run(NVM_CMD_READ_FUSES_gc, 4); RESULTS[0] = NVM.DATA0;
              NVM.DATA0 = 0xbc; nvm_run(NVM_CMD_WRITE_LOCK_BITS_gc, 0); RESULTS[1] = NVM_LOCKBITS;
              NVM.CMD = NVM_CMD_READ_CALIB_ROW_gc;
              for (uint8_t i = 0; i < 6; i++) RESULTS[2 + i] = pgm_read_byte(8 + i);"""
    with Chip(seed=1) as one, Chip(seed=2) as other:
        first, second = run_c(one, main), run_c(other, main)
        assert first[:2] == b"\xfe\xbf" and first[2:8] != second[2:8]
        assert one.read("fuses") == bytes.fromhex("ff00fffffeff bf")


@pytest.mark.parametrize(("fuse5", "kept"), [(0xFF, False), (0xF7, True)])
def test_a_chip_erase_obeys_eesave(chip, fuse5, kept):
    chip.write("fuses", 5, bytes([fuse5, 0xFC]))
    chip.write("eeprom", 0, OLD)
    chip.write("user_row", 0, OLD)
    chip.program(b"")
    assert chip.read("eeprom").startswith(OLD) == kept
    assert chip.read("user_row").startswith(OLD) and chip.read("fuses")[6] == 0xFF


def cut_while_rewriting(chip, tear):
    start(chip, compile_c(REWRITE_PAGE_0))
    chip.write("eeprom", 0, OLD)
    chip.cut_at_write(0, tear)
    chip.run(100 * MILLISECOND)
    assert not chip.powered
    assert chip.read("eeprom")[32:] == b"\xff" * 2016


def pages_over_power_ups(chip):
    pages = set()
    for _ in range(30):
        chip.power_on()
        pages.add(chip.read("eeprom")[:32])
        chip.power_off()
    return pages


def is_mix(page):
    return page not in (OLD, NEW) and all(byte & 0xCC == 0x0C for byte in page)


@pytest.mark.parametrize(("tear", "page", "milliseconds"), [("before", OLD, 0), ("after", NEW, 12)])
def test_clean_cuts(chip, tear, page, milliseconds):
    cut_while_rewriting(chip, tear)
    assert chip.now // MILLISECOND == milliseconds
    assert pages_over_power_ups(chip) == {page}


@pytest.mark.parametrize("tear", ["garbage", "mix"])
def test_steady_tears(chip, tear):
    cut_while_rewriting(chip, tear)
    assert chip.now // MILLISECOND == 6
    (page,) = pages_over_power_ups(chip)
    assert page not in (OLD, NEW) and is_mix(page) == (tear == "mix")


def test_a_flaky_page_stays_so_until_it_is_erased(tmp_path):
    with Chip(tmp_path, seed=1) as chip:
        cut_while_rewriting(chip, "flaky")
    with Chip(tmp_path, seed=2) as chip:
        pages = pages_over_power_ups(chip)
        assert {OLD, NEW} < pages and all(map(is_mix, pages - {OLD, NEW}))
        chip.cut_at_write(0, "garbage")
        chip.power_on()
        chip.run(100 * MILLISECOND)
        assert len(pages_over_power_ups(chip)) > 1
        chip.power_on()
        finish(chip)
        assert pages_over_power_ups(chip) == {NEW}


def test_editing_the_file_overrides_a_flaky_page(tmp_path):
    with Chip(tmp_path, seed=1) as chip:
        cut_while_rewriting(chip, "flaky")
    (tmp_path / "eeprom.bin").write_bytes(bytes(2048))
    with Chip(tmp_path) as chip:
        assert pages_over_power_ups(chip) == {bytes(32)}


def test_tears_follow_the_seed():
    def torn_page(seed):
        with Chip(seed=seed) as chip:
            cut_while_rewriting(chip, "garbage")
            return chip.read("eeprom")

    assert torn_page(1) == torn_page(1) != torn_page(2)


def test_a_timed_cut_tears_a_flash_page(chip):
    main = "clock_at_32_mhz(); write_page(NVM_CMD_WRITE_APP_PAGE_gc, 0x8000);"
    chip.cut_at(3 * MILLISECOND, "mix")
    start(chip, compile_c(main, WRITE_FLASH_PAGE))
    chip.run(100 * MILLISECOND)
    page = chip.read("flash")[0x8000:0x8200]
    assert not chip.powered and chip.now == pytest.approx(3 * MILLISECOND, abs=5)
    assert page != FLASH_PATTERN
    assert all(torn & new == new for torn, new in zip(page, FLASH_PATTERN, strict=True))


def test_a_failing_write_changes_nothing_and_disarm_forgets(chip):
    main = "for (uint8_t i = 0; i < 3; i++) eeprom_write_byte((uint8_t *)0 + i, i);"
    chip.fail_write(0)
    chip.cut_at_write(2)
    chip.disarm()
    chip.fail_write(1)
    run_c(chip, main)
    assert chip.read("eeprom")[:3] == b"\x00\xff\x02"
    assert chip.powered and chip.counters().writes == 3

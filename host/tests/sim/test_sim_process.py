"""The chip's folder and the simulator's process."""

import subprocess
import sys

import pytest
from avr_programs import assemble, compile_c

from leafsign._sim import chip as chip_module
from leafsign._sim.chip import Chip, ChipBusy, SimulatorError

HOST = """
import pathlib, sys
from leafsign._sim.chip import Chip

chip = Chip(pathlib.Path(sys.argv[1]), seed=1)
chip.power_on()
chip.run(96_000)
print(flush=True)
chip.run(2**50) if sys.argv[2] == "running" else input()
"""


def kill_a_host(folder, state):
    command = [sys.executable, "-c", HOST, folder, state]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as host:
        host.stdout.readline()
        host.kill()


def test_killing_the_host_tears_the_page_in_flight(tmp_path):
    with Chip(tmp_path) as chip:
        chip.program(compile_c("load_eeprom_buffer(32, 0); nvm_run(0x35, 0);"))
    kill_a_host(tmp_path, "waiting")
    pages = set()
    with Chip(tmp_path, seed=1) as chip:
        for _ in range(20):
            chip.power_on()
            pages.add(chip.read("eeprom")[:32])
            chip.power_off()
    assert pages - {bytes(32), b"\xff" * 32}


def test_a_running_simulator_leaves_with_its_host(tmp_path):
    with Chip(tmp_path) as chip:
        chip.program(assemble("1: inc r0 $ rjmp 1b"))
    kill_a_host(tmp_path, "running")
    Chip(tmp_path).close()


def test_a_folder_has_one_user_and_raw_files(tmp_path):
    folder = tmp_path / "new" / "chip"
    with Chip(folder) as chip:
        chip.program(b"code")
        chip.write("eeprom", 1, b"data")
        serial = chip.read("production_row")
        with pytest.raises(ChipBusy):
            Chip(folder)
    assert (folder / "flash.bin").read_bytes() == b"code".ljust(0x22000, b"\xff")
    assert (folder / "eeprom.bin").read_bytes() == b"\xffdata".ljust(2048, b"\xff")
    with Chip(folder) as chip:
        assert chip.read("production_row") == serial and chip.wear().flash == [1] * 272


def test_unusable_folders_are_named(tmp_path):
    (tmp_path / "eeprom.bin").write_bytes(b"short")
    with pytest.raises(SimulatorError, match="eeprom.bin must have 2048 bytes"):
        Chip(tmp_path)
    with pytest.raises(SimulatorError, match="cannot keep a chip in"):
        Chip(tmp_path / "eeprom.bin")


def test_a_missing_program_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(chip_module, "_PROGRAM", tmp_path / "missing")
    with pytest.raises(SimulatorError, match="run make"):
        Chip()


def test_bad_arguments_leave_the_chip_usable(chip):
    for attempt in (
        lambda: chip.write("eeprom", 2047, b"ab"),
        lambda: chip.program(bytes(0x22001)),
        lambda: chip.probe(1),
        lambda: chip.run(-1),
        lambda: chip.set_baud(0),
        lambda: chip.cut_at(0, "shredded"),
    ):
        with pytest.raises(ValueError):
            attempt()
    chip.power_on()
    with pytest.raises(SimulatorError, match="unpowered"):
        chip.program(b"")
    chip.close()
    with pytest.raises(SimulatorError, match="closed"):
        chip.run(1)


def test_sram_powers_up_as_noise(chip):
    chip.power_on()
    first = chip.read("sram")
    chip.power_off()
    chip.power_on()
    assert len(set(first)) == 256 and chip.read("sram") != first

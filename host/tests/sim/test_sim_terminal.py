import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
import serial
from avr_programs import ECHO_HANDLER, ECHO_MAIN, compile_c

from leafsign._sim.chip import TICKS_PER_SECOND, Chip

SERVER = """
import pathlib, sys, time
from leafsign._sim.chip import Chip
from leafsign._sim.terminal import serve

with Chip(pathlib.Path(sys.argv[1])) as chip:
    chip.power_on()
    began = time.process_time()
    serve(chip, print, lambda incoming: incoming or print("left"))
    print(chip.now, time.process_time() - began)
"""


@pytest.fixture
def server(tmp_path: Path):
    with Chip(tmp_path) as chip:
        chip.program(compile_c(ECHO_MAIN, ECHO_HANDLER))
    command = [sys.executable, "-uc", SERVER, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        yield process
        process.kill()


def test_clients_come_and_go_at_their_own_rates(server):
    path, message = server.stdout.readline().strip(), bytes(range(256))
    for baud, understood in [(115200, True), (9600, False), (116000, True)]:
        with serial.Serial(path, baud, timeout=10) as port:
            port.write(message)
            assert (port.read(len(message)) == message) == understood
        assert server.stdout.readline() == "left\n"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_idle_chip_keeps_wall_time_cheaply(server, stop):
    launched = time.monotonic()
    server.stdout.readline()
    time.sleep(0.5)
    server.send_signal(stop)
    ticks, cpu_seconds = map(float, server.stdout.readline().split())
    assert server.wait() == 0
    assert 0.25 < ticks / TICKS_PER_SECOND < time.monotonic() - launched + 0.1
    assert cpu_seconds < 0.1

"""The simulated chip's serial line as a pseudo-terminal, for any program to open."""

from __future__ import annotations

import contextlib
import fcntl
import os
import select
import signal
import struct
import termios
import time
import tty
from collections.abc import Callable, Iterator

from leafsign._sim.chip import TICKS_PER_SECOND, Chip
from leafsign._sim.port import Button

_WORK_SLICE_TICKS = TICKS_PER_SECOND // 50
_IDLE_WAIT_SECONDS = 0.05
# Linux does not announce that a client has opened the terminal, so we look this often.
_CLIENT_CHECK_SECONDS = 0.02
# Linux's struct termios2, which holds any rate as a plain number in its last field.
_TCGETS2 = 0x802C542A
_TERMIOS2 = struct.Struct("40xI")


class PseudoTerminal:
    """The device's end of a raw pseudo-terminal. Clients open `path`, and may come and go."""

    def __init__(self) -> None:
        self._descriptor, client_end = os.openpty()
        self.path = os.ttyname(client_end)
        tty.setraw(client_end)
        settings = termios.tcgetattr(client_end)
        settings[tty.ISPEED] = settings[tty.OSPEED] = termios.B115200
        termios.tcsetattr(client_end, termios.TCSANOW, settings)
        os.close(client_end)
        os.set_blocking(self._descriptor, False)
        self._poller = select.poll()
        self._poller.register(self._descriptor, select.POLLIN)
        self.has_client = False

    def close(self) -> None:
        os.close(self._descriptor)

    def baud(self) -> int:
        settings = fcntl.ioctl(self._descriptor, _TCGETS2, bytes(_TERMIOS2.size))
        return int(_TERMIOS2.unpack(settings)[0])

    def read(self, timeout: float) -> bytes:
        """Wait for bytes, but no longer than `timeout`, and update `has_client`."""
        events = sum(mask for _, mask in self._poller.poll(1000 * timeout))
        if events & select.POLLIN:
            self.has_client = True
            with contextlib.suppress(OSError):  # The client may have flushed them meanwhile.
                return os.read(self._descriptor, 4096)
            return b""
        had_client, self.has_client = self.has_client, not events & select.POLLHUP
        if not had_client and not self.has_client:
            time.sleep(min(timeout, _CLIENT_CHECK_SECONDS))
        return b""

    def write(self, data: bytes) -> None:
        """As on a real line, what nobody listens to is lost."""
        if data and self.has_client:
            with contextlib.suppress(OSError):
                os.write(self._descriptor, data)


@contextlib.contextmanager
def _signals(*numbers: int) -> Iterator[list[int]]:
    caught: list[int] = []
    previous = {
        number: signal.signal(number, lambda received, _: caught.append(received))
        for number in numbers
    }
    try:
        yield caught
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def serve(
    chip: Chip,
    announce: Callable[[str], None],
    hook: Callable[[bytes], None] | None = None,
    *,
    button: Button | None = None,
) -> None:
    """Run a powered chip on a pseudo-terminal until SIGINT or SIGTERM, from the main thread.

    `announce` gets the terminal's path. `hook` gets a client's bytes before the chip does, and
    no bytes when a client has left; it may reprogram or restart the chip. SIGUSR1 presses the
    button.

    The chip runs flat out while it has work, and keeps pace with the wall clock while it is idle.
    """
    button = button or Button(chip)
    with (
        _signals(signal.SIGINT, signal.SIGTERM) as stops,
        _signals(signal.SIGUSR1) as presses,
        contextlib.closing(PseudoTerminal()) as terminal,
    ):
        # A client that is quick to write must find the receiver on.
        chip.run(TICKS_PER_SECOND, until_idle=True)
        announce(terminal.path)
        baud = 0
        while not stops:
            if presses:
                presses.clear()
                button.press()
            button.update()
            had_client, was_idle, began = terminal.has_client, chip.idle, time.monotonic()
            incoming = terminal.read(_IDLE_WAIT_SECONDS if was_idle else 0)
            if (asked := terminal.baud()) != baud and 0 < asked <= TICKS_PER_SECOND:
                chip.set_baud(baud := asked)
            if was_idle:
                terminal.write(chip.run(int((time.monotonic() - began) * TICKS_PER_SECOND)))
            if hook and (incoming or (had_client and not terminal.has_client)):
                hook(incoming)
            if incoming:
                chip.send(incoming)
            if not chip.idle:
                terminal.write(chip.run(_WORK_SLICE_TICKS, until_idle=True))

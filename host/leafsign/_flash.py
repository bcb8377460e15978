"""Putting an image on a board with avrdude. docs/boards.md explains the steps."""

from __future__ import annotations

import contextlib
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from leafsign import _images
from leafsign._errors import ParameterError, TokenError
from leafsign._files import explained
from leafsign._ports import SIM_PREFIX

_SIMULATED_PROGRAMMER = "jtag2pdi"
_EEPROM_BYTES = 2048
_PAGE_BYTES = 512
_RECORD_BYTES = 32
_DATA, _END_OF_FILE, _UPPER_ADDRESS = 0, 1, 4
_AVRDUDE_SECONDS = 300

# From version 7.2 avrdude silently leaves out these bits of fuse 2, where the A1 may have BODACT.
_FIRST_MASKING_VERSION = (7, 2)
_MASKED_BITS = 0x0C
_UNMASKED_PART = """part parent "{part}"
    id = "{part}";
    desc = "ATxmega128A1";
    memory "fuse2"
        bitmask = 0x4f;
    ;
;
"""


class Job(NamedTuple):
    """`port` is the programmer's, or sim://PATH."""

    image: str
    board: _images.Board
    programmer: str | None = None
    port: str | None = None
    lock: bool = True

    @property
    def is_simulated(self) -> bool:
        return (self.port or "").startswith(SIM_PREFIX)

    @property
    def programmer_id(self) -> str:
        if not self.is_simulated:
            return self.programmer or self.board.programmer
        if self.programmer not in (None, _SIMULATED_PROGRAMMER):
            raise ParameterError("a simulated chip has its own programmer; leave out --programmer")
        return _SIMULATED_PROGRAMMER


def _record(kind: int, address: int, data: bytes = b"") -> str:
    fields = bytes([len(data), *address.to_bytes(2, "big"), kind, *data])
    return f":{fields.hex().upper()}{-sum(fields) & 0xFF:02X}\n"


def _intel_hex(memory: bytes, *, with_blank_pages: bool) -> str:
    records, upper = [], 0
    for page in range(0, len(memory), _PAGE_BYTES):
        if not with_blank_pages and set(memory[page : page + _PAGE_BYTES]) == {0xFF}:
            continue
        if page >> 16 != upper:
            upper = page >> 16
            records.append(_record(_UPPER_ADDRESS, 0, upper.to_bytes(2, "big")))
        for at in range(page, page + _PAGE_BYTES, _RECORD_BYTES):
            records.append(_record(_DATA, at & 0xFFFF, memory[at : at + _RECORD_BYTES]))
    return "".join(records) + _record(_END_OF_FILE, 0)


def require_avrdude() -> None:
    if shutil.which("avrdude") is None:
        raise TokenError(
            "avrdude is not installed, so nothing was changed\n"
            "Install it, as with: sudo apt install avrdude"
        )


def _avrdude(command: list[str]) -> subprocess.CompletedProcess[str]:
    return subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        timeout=_AVRDUDE_SECONDS,
    )


def _masks_fuse_bits() -> bool:
    try:
        version = re.search(r"version (\d+)\.(\d+)", _avrdude(["avrdude", "-?"]).stdout)
    except (OSError, subprocess.TimeoutExpired):
        return False
    return version is not None and tuple(map(int, version.groups())) >= _FIRST_MASKING_VERSION


def _command(job: Job, folder: Path) -> list[str]:
    """Also writes the files that the command names."""

    def file(name: str, text: str) -> Path:
        with explained("write", folder / name):
            (folder / name).write_text(text)
        return folder / name

    board = job.board
    command = ["avrdude", "-p", board.part, "-c", job.programmer_id]
    if job.port:
        command += ["-P", job.port]
    if ~board.fuses[2] & _MASKED_BITS and _masks_fuse_bits():
        command += ["-C", f"+{file('fuses.conf', _UNMASKED_PART.format(part=board.part))}"]
    firmware = _intel_hex(_images.load(job.image, board), with_blank_pages=False)
    blank = _intel_hex(b"\xff" * _EEPROM_BYTES, with_blank_pages=True)
    # With EESAVE the erase keeps the EEPROM, and a locked chip's fuses cannot change before it.
    # So the EEPROM is blanked and read back, before there is any firmware that could use a key.
    writes = [f"fuse{number}:w:{value:#04x}:m" for number, value in board.fuses.items()]
    writes.append(f"eeprom:w:{file('blank-eeprom.hex', blank)}:i")
    writes.append(f"flash:w:{file(job.image + '.hex', firmware)}:i")
    if job.lock:
        writes.append(f"lock:w:{_images.LOCKED:#04x}:m")
    return [*command, "-e", *(word for write in writes for word in ("-U", write))]


def dry_run(job: Job) -> list[str]:
    """The avrdude command. The files that it names stay, so that it can be run by hand."""
    folder = tempfile.mkdtemp(prefix="leafsign-")
    try:
        return _command(job, Path(folder))
    except BaseException:
        shutil.rmtree(folder)
        raise


@contextlib.contextmanager
def _connected(job: Job) -> Iterator[Job]:
    if not job.is_simulated:
        yield job
        return
    from leafsign._sim.port import as_token_error, open_chip
    from leafsign._sim.programmer import Programmer

    name, path = job.programmer_id, str(job.port).removeprefix(SIM_PREFIX)
    with as_token_error(), open_chip(path) as chip, Programmer(chip) as programmer:
        yield job._replace(programmer=name, port=programmer.port)


def _first_complaint(output: str) -> str:
    lines = [" ".join(line.split()) for line in output.splitlines() if line.strip()]
    lines = [line for line in lines if "warning:" not in line.lower()]
    complaints = (line for line in lines if re.search("error|cannot|can't|fail", line, re.I))
    complaint = next(complaints, lines[-1] if lines else "it gave no reason")
    return re.sub(r"^(avrdude)?[: ]*((OS )?error: )?", "", complaint, flags=re.I)


def flash(job: Job) -> None:
    """Destroys whatever the chip holds."""
    require_avrdude()
    with tempfile.TemporaryDirectory(prefix="leafsign-") as folder, _connected(job) as connected:
        try:
            result = _avrdude(_command(connected, Path(folder)))
            if result.returncode == 0:
                return
            cause = _first_complaint(result.stdout)
        except subprocess.TimeoutExpired:
            cause = f"it did not finish in {_AVRDUDE_SECONDS} s"
        except OSError as error:
            cause = error.strerror or str(error)
    raise TokenError(
        f"avrdude failed: {cause}\n"
        "Check the cable, the power, --programmer and --port, and flash again; "
        "--dry-run shows the command."
    )

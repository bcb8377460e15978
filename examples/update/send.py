"""Sends an update to the device of update.c.

usage: send.py PORT UPDATE SIGNATURE
"""

import struct
import sys
from pathlib import Path
from typing import Protocol

import serial


class Line(Protocol):
    def read(self, size: int, /) -> bytes: ...
    def write(self, data: bytes, /) -> object: ...


def send(line: Line, update: bytes, signature: bytes) -> bool:
    """Whether the device accepts the update."""
    files = {b"U": update, b"S": signature}
    line.write(struct.pack(">HH", len(update), len(signature)))
    while (what := line.read(1)) in files:
        offset, length = struct.unpack(">HH", line.read(4))
        line.write(files[what][offset : offset + length])
    if what not in (b"A", b"R"):
        raise TimeoutError("the device gave no verdict")
    return what == b"A"


def main() -> None:
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    port, update, signature = sys.argv[1:]
    with serial.Serial(port, 115200, timeout=10) as line:
        if not send(line, Path(update).read_bytes(), Path(signature).read_bytes()):
            sys.exit("rejected")
    print("accepted")


if __name__ == "__main__":
    main()

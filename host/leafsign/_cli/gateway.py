"""Complete each FILE.part to FILE.sig, after checking it against FILE and its leaf.

With --stream it is a filter. Each line in is a message and its part, and each line out is that
message and its signature: two words of base64, with - for an empty message. Lines that cannot be
completed are reported on standard error and dropped."""

from __future__ import annotations

import argparse
import base64
import binascii
import os
import sys
from collections.abc import Iterator

from leafsign import _encoding
from leafsign._cli import DONE, FAILED, NO, UsageError, note
from leafsign._errors import FileError, InvalidPartError
from leafsign._files import Output, read_limited, shown
from leafsign._gateway import Gateway, largest_part
from leafsign._message import open_message

EXAMPLE = "leafsign gateway keys/node.tree reading-1.part reading-2.part"
_SUFFIX = ".part"
_LONGEST_MESSAGE = 1 << 24


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tree", metavar="NAME.tree")
    parser.add_argument("parts", nargs="*", metavar="FILE.part")
    parser.add_argument("--stream", action="store_true", help="filter standard input")
    parser.add_argument("--armor", "--armour", action="store_true", help="write FILE.sig as text")


def _complete_file(gateway: Gateway, path: str, armour: bool) -> None:
    if not path.endswith(_SUFFIX):
        raise FileError(f"{shown(path)} is not named FILE.part, so its FILE is unknown")
    message_path = path.removesuffix(_SUFFIX)
    data = read_limited(path, 8 * largest_part(gateway._parameters) + _encoding.LARGEST_FILE)
    *_, part = _encoding.readings(data)
    with open_message(message_path) as message:
        signature = gateway.complete(message, part)
    with Output(message_path + ".sig", 0) as output:
        output.commit(_encoding.armour(signature) if armour else signature)
    print(f"{shown(message_path)}.sig: complete")


def _complete_files(gateway: Gateway, paths: list[str], armour: bool) -> int:
    worst = DONE
    # The parts that announce a lower tree are the largest, and the others need them.
    for path in sorted(
        paths, key=lambda path: -os.path.getsize(path) if os.path.isfile(path) else 0
    ):
        try:
            _complete_file(gateway, path, armour)
        except InvalidPartError as error:
            note(f"{shown(path)}: {error}")
            worst = max(worst, NO)
        except FileError as error:
            note(str(error))
            worst = FAILED
    return worst


def _lines(limit: int) -> Iterator[bytes | None]:
    """None stands for a line that is too long, and is never held whole."""
    while line := sys.stdin.buffer.readline(limit):
        too_long = len(line) == limit
        while too_long and line and not line.endswith(b"\n"):
            line = sys.stdin.buffer.readline(limit)
        yield None if too_long else line


def _complete_line(gateway: Gateway, line: bytes | None) -> bytes:
    if line is None:
        raise InvalidPartError(f"the message is longer than {_LONGEST_MESSAGE} bytes")
    words = line.removeprefix(b"\xef\xbb\xbf").split()
    try:
        message, part = (base64.b64decode(word.strip(b"-"), validate=True) for word in words)
    except (ValueError, binascii.Error):
        raise InvalidPartError("expected two words of base64") from None
    return words[0] + b" " + base64.b64encode(gateway.complete(message, part)) + b"\n"


def _stream(gateway: Gateway) -> int:
    limit = (_LONGEST_MESSAGE + largest_part(gateway._parameters)) * 4 // 3 + 64
    for number, line in enumerate(_lines(limit), 1):
        if line is not None and not line.strip():
            continue
        try:
            sys.stdout.buffer.write(_complete_line(gateway, line))
            sys.stdout.buffer.flush()
        except FileError as error:
            note(f"line {number}: {error}")
    return DONE


def run(options: argparse.Namespace) -> int:
    if options.stream == bool(options.parts):
        raise UsageError("give either FILE.part or --stream")
    gateway = Gateway(options.tree)
    return (
        _stream(gateway)
        if options.stream
        else _complete_files(gateway, options.parts, options.armor)
    )

"""Messages of any size, as bytes or as a stream."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Iterator

from leafsign._errors import FileError
from leafsign._files import explained
from leafsign._native import MAX_NODE, Shape, core, new_context

TYPE_CHECKING = False  # `typing` takes a tenth of the start-up of `leafsign verify`.
if TYPE_CHECKING:
    from io import BufferedReader
    from typing import Protocol

    class Readable(Protocol):
        def read(self, size: int, /) -> bytes: ...

    Message = bytes | bytearray | memoryview | Readable

_InMemory = bytes | bytearray | memoryview
_PIECE = 1 << 18
STANDARD = "-"


def open_message(path: str) -> BufferedReader:
    with explained("read", path):
        return open(0, "rb", closefd=False) if path == STANDARD else open(path, "rb")


def pieces(message: Message) -> Iterator[bytes]:
    if isinstance(message, _InMemory):
        yield bytes(message)
        return
    if not hasattr(message, "read"):
        raise TypeError(f"a message is bytes or a binary file, not {type(message).__name__}")
    try:
        while piece := message.read(_PIECE):
            if not isinstance(piece, bytes):
                raise TypeError("open the message's file in binary mode")
            yield piece
    except OSError as error:
        raise FileError(f"cannot read the message: {error.strerror or error}") from None


def digest_of(
    message: Iterable[bytes], shape: Shape, tree_key: bytes, leaf: int, randomiser: bytes
) -> bytes:
    """What this leaf of this tree signs for the message."""
    context, out = new_context(), ctypes.create_string_buffer(MAX_NODE)
    core.ls_api_begin_digest(context, shape.scheme, tree_key, leaf, randomiser)
    for piece in message:
        core.ls_hash_update(context, piece, len(piece))
    core.ls_hash_end(context, out, shape.digest_bytes)
    return out.raw[: shape.digest_bytes]

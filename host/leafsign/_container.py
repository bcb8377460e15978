"""The frame that key files and tree files share. docs/formats.md gives the bytes."""

from __future__ import annotations

import zlib

from leafsign._errors import FileError, LeafsignError
from leafsign._identify import KEY_MAGIC, TREE_MAGIC
from leafsign._parameters import Parameters
from leafsign._public import PublicKey, parse_public_key

_VERSION = 1
_CRC_BYTES = 4
_KINDS = {KEY_MAGIC: "secret key file", TREE_MAGIC: "tree file"}


def head(magic: bytes, parameters: Parameters, public_key: PublicKey) -> bytes:
    public = bytes(public_key)
    return magic + bytes([_VERSION]) + parameters._encode() + bytes([len(public)]) + public


class Start:
    """The start of a file, whose checksum is worked out once for any number of endings."""

    def __init__(self, *pieces: bytes | bytearray) -> None:
        self._data = b"".join(pieces)
        self._crc = zlib.crc32(self._data)

    def sealed(self, ending: bytes = b"") -> tuple[bytes, bytes]:
        """The file in two pieces, so that a long start is not copied for each ending."""
        return self._data, ending + zlib.crc32(ending, self._crc).to_bytes(_CRC_BYTES, "big")


def check_magic(start: bytes, magic: bytes, name: str) -> None:
    """Takes only the start of a file, so that a wrong one is refused before it is read."""
    if start.startswith(magic):
        return
    other = "public key" if parse_public_key(start) else _KINDS.get(start[: len(magic)])
    raise FileError(f"{name} is {f'a {other}, ' if other else ''}not a {_KINDS[magic]}")


def unseal(data: bytes, magic: bytes, name: str) -> tuple[Parameters, PublicKey, memoryview]:
    check_magic(data[:256], magic, name)
    body = memoryview(data)[:-_CRC_BYTES]
    if len(body) <= len(magic) or zlib.crc32(body) != int.from_bytes(data[-_CRC_BYTES:], "big"):
        raise FileError(f"{name} is damaged: its checksum is wrong")
    if body[len(magic)] != _VERSION:
        raise FileError(f"{name} is from a later release of leafsign; upgrade to read it")
    body = body[len(magic) + 1 :]
    try:
        parameters = Parameters._decode(bytes(body[:64]))
        body = body[len(parameters._encode()) :]
        public_key = PublicKey(bytes(body[1 : 1 + body[0]]))
    except (LeafsignError, IndexError) as error:
        raise FileError(f"{name} is damaged or from a later release ({error})") from None
    if (bytes(public_key._shape), public_key._layers) != (
        bytes(parameters._shapes[0]),
        len(parameters.height),
    ):
        raise FileError(f"{name} is damaged: its public key has other parameters")
    return parameters, public_key, body[1 + body[0] :]

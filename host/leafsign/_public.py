"""Public keys, and verifying on the host."""

from __future__ import annotations

import ctypes
from collections.abc import Iterable

from leafsign import _encoding
from leafsign._errors import FileError
from leafsign._files import StrPath, read_limited, shown
from leafsign._message import pieces
from leafsign._native import MAX_NODE, Shape, core, new_context
from leafsign._schemes import LMS, SCHEMES
from leafsign._signature import Part, count_prefix, split

TYPE_CHECKING = False
if TYPE_CHECKING:
    from leafsign._message import Message

_WANTS_MESSAGE, _VALID = 1, 2
_ONE_LEVEL = (1).to_bytes(4, "big")


def parse_public_key(data: bytes) -> tuple[bytes, Shape, int] | None:
    """The key's own bytes, its top tree and its layers, from any form of its file."""
    shape = Shape()
    for reading in _encoding.readings(data):
        for key in (reading, _ONE_LEVEL + reading):  # The second is for a bare LMS key.
            if layers := core.ls_api_read_public(ctypes.byref(shape), key, len(key)):
                return key, shape, layers
    return None


class PublicKey:
    """A public key, from the bytes of its file in any form that `verify` reads.

    Raises FileError for anything else. `bytes(key)` gives the raw file.
    """

    def __init__(self, data: bytes, *, _name: str = "the public key") -> None:
        parsed = parse_public_key(data) if len(data) <= _encoding.LARGEST_FILE else None
        if parsed is None:
            from leafsign._identify import why_not_public_key

            raise FileError(f"{_name} {why_not_public_key(data)}")
        self._bytes, self._shape, self._layers = parsed
        self._scheme = SCHEMES[self._shape.scheme]
        self._signature_prefix = count_prefix(self._shape.scheme, self._layers)
        self._tree_key = self._bytes[self._scheme.public_prefix :]

    @classmethod
    def load(cls, path: StrPath) -> PublicKey:
        return cls(read_limited(path, _encoding.LARGEST_FILE), _name=shown(path))

    @property
    def scheme(self) -> str:
        return self._scheme.name

    def verify(self, message: Message, signature: bytes) -> bool:
        """Whether the signature, raw or as text, is this key's on the message."""
        raw = self._read_signature(signature)
        return raw is not None and self._check(raw, pieces(message))

    def _split(self, signature: bytes) -> list[Part] | None:
        return split(signature, self._shape, self._tree_key, self._layers)

    def _read_signature(self, data: bytes) -> bytes | None:
        """The raw signature in a file, if there is one of this key's size."""
        if len(data) > _encoding.LARGEST_FILE:
            return None
        may_be_bare = self._shape.scheme == LMS and self._layers == 1
        for reading in _encoding.readings(data):
            if self._split(reading):
                return reading
            if may_be_bare and self._split(prefixed := self._signature_prefix + reading):
                return prefixed
        return None

    def _check(self, signature: bytes, message: Iterable[bytes]) -> bool:
        """Verifies a raw signature."""
        verifier = new_context()
        core.ls_verify_begin(verifier, self._bytes, len(self._bytes))
        if core.ls_api_feed(verifier, signature, len(signature)) != _WANTS_MESSAGE:
            return False
        for piece in message:
            core.ls_verify_message(verifier, piece, len(piece))
        core.ls_verify_message_end(verifier, None)
        return bool(core.ls_api_feed(verifier, signature, len(signature)) == _VALID)

    def _check_digest(self, signature: bytes, digest: bytes) -> bool:
        key, padded = self._bytes, digest.ljust(MAX_NODE)
        return bool(core.ls_api_verify_digest(key, len(key), signature, len(signature), padded))

    def _top_tree_alone(self) -> PublicKey:
        """For a key with layers, whose count ends its prefix."""
        return PublicKey(self._bytes[: self._scheme.public_prefix - 1] + b"\1" + self._tree_key)

    @property
    def _root(self) -> bytes:
        return self._bytes[-self._shape.node_bytes :]

    @property
    def _identifier(self) -> bytes:
        """The top tree's 16 bytes of id. The schemes without one get zeros."""
        before_root = self._tree_key[: -self._shape.node_bytes]
        return before_root[-16:] if len(before_root) > 16 else bytes(16)

    def __bytes__(self) -> bytes:
        return self._bytes

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PublicKey) and self._bytes == other._bytes

    def __hash__(self) -> int:
        return hash(self._bytes)

    def __repr__(self) -> str:
        return f"<PublicKey {self.scheme} {self._root[:8].hex()}>"

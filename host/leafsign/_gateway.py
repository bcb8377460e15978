"""The gateway: adds authentication paths to one-time signatures. It holds no secret."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING

from leafsign._errors import FileError, InvalidPartError
from leafsign._files import Output, StrPath, explained, shown
from leafsign._message import digest_of, pieces
from leafsign._parameters import Parameters
from leafsign._signature import Part
from leafsign._signer import Signed
from leafsign._tree import Tree, TreeFile

if TYPE_CHECKING:
    from leafsign._message import Message

_TREE_NUMBER_BYTES = 3


def encode_part(signed: Signed) -> bytes:
    """With layers a part names its lower tree, and may go on to announce that tree."""
    parameters, _, index = signed.key
    if len(parameters.height) == 1:
        return signed.bottom_part
    tree = (index >> parameters.height[-1]).to_bytes(_TREE_NUMBER_BYTES, "big")
    return b"".join([tree, signed.bottom_part, *signed.upper_parts, signed.leaves])


def largest_part(parameters: Parameters) -> int:
    leaves = parameters.n[-1] << parameters.height[-1] if len(parameters.height) > 1 else 0
    return _TREE_NUMBER_BYTES + parameters.signature_bytes + leaves


class _LowerTree:
    def __init__(self, number: int, upper_signature: bytes, tree_key: bytes, tree: Tree) -> None:
        self.number = number
        self.upper_signature = upper_signature
        self.tree_key = tree_key
        self.tree = tree


class Gateway:
    """Completes the parts of the key whose NAME.tree is at `tree_path`.

    For a key with layers it keeps each announced lower tree in the folder NAME.tree.d.
    """

    def __init__(self, tree_path: StrPath) -> None:
        self._file = TreeFile(tree_path)
        self._folder = os.fspath(tree_path) + ".d"
        self._parameters = self._file.parameters
        self._lower: _LowerTree | None = None
        self.public_key = self._file.public_key
        if len(self._parameters.height) > 1 and not self._parameters._uses_gateway:
            raise FileError(f"{self._file.name} is not the tree of a key for a gateway")

    def complete(self, message: Message, part: bytes) -> bytes:
        """The whole signature. Raises InvalidPartError rather than return an invalid one."""
        bottom, signature = self._assemble(part)
        digest = digest_of(
            pieces(message), bottom.shape, bottom.tree_key, bottom.leaf, bottom.randomiser
        )
        return self._checked(signature, digest)

    def _can_serve(self, index: int) -> bool:
        try:
            if len(self._parameters.height) > 1:
                self._lower_tree(index >> self._parameters.height[-1], b"")
        except InvalidPartError:
            return False
        return True

    def _complete_digest(self, digest: bytes, part: bytes) -> bytes:
        return self._checked(self._assemble(part)[1], digest)

    def _checked(self, signature: bytes, digest: bytes) -> bytes:
        if not self.public_key._check_digest(signature, digest):
            raise InvalidPartError("the part does not match its leaf for this message")
        return signature

    def _assemble(self, data: bytes) -> tuple[Part, bytes]:
        shapes = self._parameters._shapes
        length = shapes[-1].bytes_before_path
        signature = self.public_key._signature_prefix
        tree, tree_key = self._file.top, self.public_key._tree_key
        if len(shapes) > 1 and len(data) >= _TREE_NUMBER_BYTES + length:
            number = int.from_bytes(data[:_TREE_NUMBER_BYTES], "big")
            data = data[_TREE_NUMBER_BYTES:]
            lower = self._lower_tree(number, data[length:])
            data, tree, tree_key = data[:length], lower.tree, lower.tree_key
            signature += lower.upper_signature + tree_key
        elif len(shapes) > 1 or len(data) != length:
            raise InvalidPartError("the part has the wrong size for this key")
        bottom = Part(shapes[-1], tree_key, data)
        if bottom.leaf >> bottom.shape.height:
            raise InvalidPartError("the part names a leaf that the key does not have")
        return bottom, signature + data + tree.path(bottom.leaf)

    def _lower_tree(self, number: int, announcement: bytes) -> _LowerTree:
        if self._lower and self._lower.number == number:
            return self._lower
        path = os.path.join(self._folder, str(number))
        lower = self._read_announcement(number, announcement)
        if lower:
            with explained("write", self._folder):
                os.makedirs(self._folder, exist_ok=True)
            with Output(path, 0) as output:
                output.commit(announcement)
        elif os.path.exists(path):
            with explained("read", path), open(path, "rb") as file:
                lower = self._read_announcement(number, file.read(largest_part(self._parameters)))
        if lower is None:
            raise InvalidPartError(
                f"{shown(self._folder)} has no sound announcement of lower tree {number}; "
                "sign the next file with --announce"
            )
        self._lower = lower
        return lower

    def _read_announcement(self, number: int, data: bytes) -> _LowerTree | None:
        """None unless the top tree has signed the key, and the leaves lead to that key's root."""
        top, shape = self._parameters._shapes
        upper = Part(top, self.public_key._tree_key, data[: top.bytes_before_path])
        tree_key = data[top.bytes_before_path :][: shape.key_bytes]
        leaves = data[top.bytes_before_path + shape.key_bytes :]
        if len(tree_key) < shape.key_bytes or upper.leaf != number or number >> top.height:
            return None
        upper_signature = upper.data + self._file.top.path(number)
        top_key = self.public_key._top_tree_alone()
        if not top_key._check(top_key._signature_prefix + upper_signature, [tree_key]):
            return None
        tree = Tree(shape, tree_key, leaves if number else self._file.first_lower_leaves)
        return _LowerTree(number, upper_signature, tree_key, tree) if tree.is_sound else None

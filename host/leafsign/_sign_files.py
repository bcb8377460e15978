"""Signing files, with everything checked that can be before a leaf is spent."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Sequence

from leafsign import _encoding
from leafsign._errors import FileError, KeyStateError
from leafsign._files import Output, explained, shown
from leafsign._gateway import Gateway, largest_part
from leafsign._identify import KEY_MAGIC, TREE_MAGIC
from leafsign._message import STANDARD, open_message
from leafsign._public import PublicKey, parse_public_key
from leafsign._signer import Signer, require_leaves

_ARMOUR_ROOM = 2


def check_inputs(paths: Sequence[str]) -> None:
    for path in paths:
        if path == STANDARD:
            continue
        with explained("read", path):
            # Opening a pipe would end its writer, and reading it would lose bytes.
            if not stat.S_ISFIFO(os.stat(path).st_mode) or not os.access(path, os.R_OK):
                with open(path, "rb", buffering=0) as file:
                    file.read(1 if file.seekable() else 0)


def _refuse_to_overwrite(output: str, inputs: Sequence[str | None]) -> None:
    if not os.path.isfile(output):
        return
    if any(path and os.path.exists(path) and os.path.samefile(path, output) for path in inputs):
        raise FileError(f"{shown(output)} is one of the inputs; write the signature elsewhere")
    with contextlib.suppress(OSError), open(output, "rb") as file:
        start = file.read(1024)
        if start.startswith((KEY_MAGIC, TREE_MAGIC)) or parse_public_key(start):
            raise FileError(f"{shown(output)} is one of a key's files, and was not replaced")


class SigningJob:
    def __init__(
        self, signer: Signer, expected: PublicKey | None, tree_path: str | None, armour: bool
    ) -> None:
        self._signer = signer
        self._armour = armour
        self.key = signer.key_info()
        if expected is not None and expected != self.key.public_key:
            raise KeyStateError(
                "the signing key is not the one given with --pub; nothing was signed"
            )
        gateway = None if tree_path is None else Gateway(tree_path)
        if gateway and gateway.public_key != self.key.public_key:
            raise KeyStateError("the tree given with --tree is another key's; nothing was signed")
        parameters = self.key.parameters
        self._gateway = gateway if parameters._uses_gateway else None
        self._writes_parts = parameters._uses_gateway and gateway is None
        self._room = largest_part(parameters) if self._writes_parts else parameters.signature_bytes
        self._room *= _ARMOUR_ROOM if armour else 1

    def _open(self, output: str) -> Output:
        return Output("/dev/stdout" if output == STANDARD else output, self._room)

    def check_outputs(
        self, paths: Sequence[str], output: str | None, other_inputs: Sequence[str | None]
    ) -> list[str]:
        """Each file's output."""
        require_leaves(self.key, len(paths))
        suffix = ".part" if self._writes_parts else ".sig"
        outputs = [path + suffix for path in paths] if output is None else [output]
        for path, name in zip(paths, outputs, strict=True):
            if name != STANDARD:
                _refuse_to_overwrite(name, [path, *other_inputs])
            if output is None:  # A lone output is opened before its leaf is spent in any case.
                self._open(name).close()
        return outputs

    def sign(self, path: str, output: str, announce: bool) -> int:
        """Returns the signature's index."""
        if self._gateway and not self._gateway._can_serve(self._signer._cached_key().next_index):
            announce = True
        with self._open(output) as file, open_message(path) as message:
            signed = self._signer._make(message, announce)
            data = self._signer._finish(signed)
            if self._gateway:
                data = self._gateway._complete_digest(signed.digest, data)
            label = _encoding.PART if self._writes_parts else _encoding.SIGNATURE
            file.commit(_encoding.armour(data, label) if self._armour else data)
        return signed.key.next_index

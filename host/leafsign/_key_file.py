"""Signing in software, from NAME.key."""

from __future__ import annotations

from collections.abc import Iterator

from leafsign._errors import KeyStateError
from leafsign._files import StrPath
from leafsign._key_record import KeyRecord, Kind
from leafsign._locked_file import LockedKeyFile
from leafsign._signer import KeyInfo, Signed, Signer, bottom_digest


def moved_error(record: KeyRecord, name: str) -> KeyStateError:
    where = f"token {record.serial.hex()}"
    if record.kind == Kind.MOVING:
        return KeyStateError(
            f"{name} is being moved to {where} and holds no secret; run provision again to finish"
        )
    return KeyStateError(
        f"{name} holds no secret: its key was provisioned to {where}; sign there with --port"
    )


class KeyFile(Signer):
    """A secret key file, locked until it is closed. Other signers of the file wait.

    Never sign from a copy or a backup of the file: it would use the same leaves again.
    """

    def __init__(self, path: StrPath, *, passphrase: str | None = None) -> None:
        self._file = LockedKeyFile(path)
        try:
            if not self._file.record.has_secret:
                raise moved_error(self._file.record, self._file.name)
            self._key, self._lock = self._file.record.open_secret(passphrase, self._file.name)
        except BaseException:
            self._file.close()
            raise
        self._closed = False

    def close(self) -> None:
        self._closed = True
        self._key.close()
        self._file.close()

    def key_info(self) -> KeyInfo:
        if self._closed:
            raise KeyStateError(f"{self._file.name} is closed; open it again")
        record = self._file.record
        return KeyInfo(record.parameters, record.public_key, record.next_index)

    def _sign(self, key: KeyInfo, message: Iterator[bytes], announce: bool) -> Signed:
        parameters, index = key.parameters, key.next_index
        bottom = len(parameters.height) - 1
        tree, leaf = divmod(index, 1 << parameters.height[-1])
        self._key.open()
        upper_parts = [self._key.part(layer) for layer in range(bottom)]
        digest = bottom_digest(key, message, index, upper_parts, self._key.part(bottom))
        leaves = b""
        if parameters._uses_gateway and not (announce or leaf == 0):
            upper_parts = []
        elif parameters._uses_gateway and tree:
            leaves = self._key.leaves(tree)
        try:
            self._key.sign(digest)
            self._file.replace(self._file.record.with_secret(self._key, self._lock))
        except BaseException:
            # Memory is now ahead of the file. The signature has gone nowhere, so the file is right.
            self.close()
            raise
        return Signed(index, digest, upper_parts, self._key.part(bottom), leaves)

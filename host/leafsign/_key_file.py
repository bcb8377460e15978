"""Signing in software, from NAME.key."""

from __future__ import annotations

from collections.abc import Iterator

from leafsign._errors import KeyStateError
from leafsign._files import StrPath
from leafsign._key_record import KeyRecord, Kind
from leafsign._locked_file import LockedKeyFile
from leafsign._signer import KeyInfo, Signed, Signer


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
    """A secret key file, locked until it is closed. Other signers and other threads wait.

    Never sign from a copy or a backup of the file: it would use the same leaves again.
    """

    def __init__(self, path: StrPath, *, passphrase: str | None = None) -> None:
        super().__init__()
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
        with self._turn:
            self._closed = True
            self._key.close()
            self._file.close()

    def key_info(self) -> KeyInfo:
        if self._closed:
            raise KeyStateError(f"{self._file.name} is closed; open it again")
        record = self._file.record
        return KeyInfo(record.parameters, record.public_key, record.next_index)

    def _sign(self, key: KeyInfo, message: Iterator[bytes], announce: bool) -> Signed:
        self._key.open(message)
        upper_parts, leaves = self._key.upper_parts(), b""
        if key.parameters._uses_gateway:
            tree, leaf = divmod(key.next_index, 1 << key.parameters.height[-1])
            if leaf and not announce:
                upper_parts = []
            elif tree:
                leaves = self._key.leaves(tree)
        try:
            digest, bottom_part = self._key.sign()
            self._file.replace(KeyRecord.of_secret(self._file.record.start, self._key, self._lock))
        except BaseException:
            # Memory is now ahead of the file. The signature has gone nowhere, so the file is right.
            self.close()
            raise
        return Signed(key, digest, upper_parts, bottom_part, leaves)

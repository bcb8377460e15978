"""A key file that one process holds at a time, and replaces durably."""

from __future__ import annotations

import contextlib
import fcntl
import os
import stat

from leafsign import _container
from leafsign._errors import FileError
from leafsign._files import StrPath, explained, shown, sync_folder, write_all
from leafsign._identify import KEY_MAGIC
from leafsign._key_record import KeyRecord

_LARGEST_KEY_FILE = 1 << 27


def _read_record(descriptor: int, name: str) -> KeyRecord:
    status = os.fstat(descriptor)
    if not stat.S_ISREG(status.st_mode):
        raise FileError(f"{name} is not a file")
    _container.check_magic(os.pread(descriptor, 256, 0), KEY_MAGIC, name)
    if status.st_size > _LARGEST_KEY_FILE:
        raise FileError(f"{name} is far larger than any key")
    return KeyRecord.decode(os.pread(descriptor, status.st_size, 0), name)


def peek(path: StrPath) -> KeyRecord:
    """Reads without the lock, for a look that changes nothing."""
    with explained("read", path), open(path, "rb") as file:
        return _read_record(file.fileno(), shown(path))


class LockedKeyFile:
    """Waits for any other holder of the file."""

    def __init__(self, path: StrPath) -> None:
        self.name = shown(path)
        # Replacing a link would leave the file behind it with a spent position.
        self._path = os.path.realpath(path)
        folder, name = os.path.split(self._path)
        self._temporary = os.path.join(folder, f".{name[:200]}.new")
        with explained("read", path):
            self._descriptor = self._lock()
        try:
            with explained("read", path):
                self.record = _read_record(self._descriptor, self.name)
            self._refuse_second_name()
            with contextlib.suppress(OSError):  # A killed writer's copy of the secret.
                os.unlink(self._temporary)
        except BaseException:
            self.close()
            raise

    def _lock(self) -> int:
        while True:
            descriptor = os.open(self._path, os.O_RDONLY | os.O_NONBLOCK)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                # The holder that we waited for may have put a new file in its place.
                if os.path.samestat(os.fstat(descriptor), os.stat(self._path)):
                    return descriptor
            except BaseException:
                os.close(descriptor)
                raise
            os.close(descriptor)

    def _refuse_second_name(self) -> None:
        status = os.fstat(self._descriptor)
        if status.st_nlink == 1 or not self.record.has_secret:
            return
        # A key generation that was killed may have left its temporary name on the file.
        with contextlib.suppress(OSError):
            for entry in os.scandir(os.path.dirname(self._path)):
                if entry.name.startswith(".leafsign-") and entry.inode() == status.st_ino:
                    os.unlink(entry.path)
        if os.fstat(self._descriptor).st_nlink > 1:
            raise FileError(
                f"{self.name} has a second name (a hard link), which would keep a spent position; "
                "remove the other name"
            )

    def __enter__(self) -> LockedKeyFile:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1

    def replace(self, record: KeyRecord) -> None:
        """Returns once the new record is on the disk. The lock is never let go in between."""
        with explained("update", self.name):
            descriptor = os.open(self._temporary, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX)
                for piece in record.encode():
                    write_all(descriptor, piece)
                os.fsync(descriptor)
                os.replace(self._temporary, self._path)
            except BaseException:
                os.close(descriptor)
                with contextlib.suppress(OSError):
                    os.unlink(self._temporary)
                raise
            os.close(self._descriptor)
            self._descriptor, self.record = descriptor, record
            sync_folder(self._path)

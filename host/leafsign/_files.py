"""Reading and writing files so that nothing is ever left half written."""

from __future__ import annotations

import contextlib
import errno
import os
import stat
from collections.abc import Iterator

from leafsign._errors import FileError

StrPath = str | os.PathLike[str]


def shown(path: StrPath) -> str:
    """A path as it may appear in a message: on one line, with no control characters."""
    text = os.fspath(path)
    return text if text.isprintable() and text else ascii(text)


@contextlib.contextmanager
def explained(action: str, path: StrPath) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise FileError(f"cannot {action} {shown(path)}: {error.strerror or error}") from None


def read_limited(path: StrPath, limit: int) -> bytes:
    """At most one byte more than `limit`, so that the caller can tell."""
    with explained("read", path), open(path, "rb") as file:
        size = os.fstat(file.fileno()).st_size
        return file.read(min(limit, size or limit) + 1)


def sync_folder(path: StrPath) -> None:
    folder = os.open(os.path.dirname(os.path.abspath(path)), os.O_RDONLY)
    try:
        os.fsync(folder)
    except OSError as error:
        if error.errno != errno.EINVAL:  # Some file systems cannot, and need not.
            raise
    finally:
        os.close(folder)


def write_all(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[os.write(descriptor, rest) :]


def _is_stream(path: StrPath) -> bool:
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        return False
    if stat.S_ISDIR(mode):
        raise OSError(errno.EISDIR, os.strerror(errno.EISDIR))
    if not os.access(path, os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    return not stat.S_ISREG(mode)


class Output:
    """A file that appears whole or not at all. Making one proves that `size` bytes can be written.

    Devices and pipes are written directly.
    """

    def __init__(self, path: StrPath, size: int, *, mode: int = 0o666) -> None:
        self.path = path
        self._temporary: str | None = None
        self._descriptor = -1
        with explained("write", path):
            if path == "/dev/stdout":  # It may be a socket, which cannot be opened again.
                self._descriptor = os.dup(1)
                return
            if _is_stream(path):
                self._descriptor = os.open(path, os.O_WRONLY | os.O_APPEND)
                if os.path.realpath(path) == "/dev/full":
                    self.close()
                    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
                return
            self._target = os.path.realpath(path)
            name = f".leafsign-{os.urandom(6).hex()}.tmp"
            temporary = os.path.join(os.path.dirname(self._target), name)
            self._descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
            self._temporary = temporary
            try:
                write_all(self._descriptor, bytes(size))
            except BaseException:
                self.close()
                raise

    def __enter__(self) -> Output:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def commit(self, data: bytes, *, replace: bool = True) -> None:
        with explained("write", self.path):
            if self._temporary is None:
                write_all(self._descriptor, data)
                return
            os.lseek(self._descriptor, 0, os.SEEK_SET)
            write_all(self._descriptor, data)
            os.ftruncate(self._descriptor, len(data))
            os.fsync(self._descriptor)
            if replace:
                os.replace(self._temporary, self._target)
            else:
                self._add(self._temporary)
                sync_folder(self._target)

    def _add(self, temporary: str) -> None:
        try:
            os.link(temporary, self._target)
        except PermissionError:
            # File systems without links, such as FAT: claim the name, then fill it.
            os.close(os.open(self._target, os.O_WRONLY | os.O_CREAT | os.O_EXCL))
            os.replace(temporary, self._target)
        else:
            os.unlink(temporary)

    def close(self) -> None:
        if self._descriptor >= 0:
            os.close(self._descriptor)
            self._descriptor = -1
        if self._temporary is not None:
            with contextlib.suppress(OSError):
                os.unlink(self._temporary)

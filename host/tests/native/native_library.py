"""Builds the native library and its test programs, and loads the library without the package."""

import ctypes
import fcntl
import functools
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[3]
LIBRARY = "host/leafsign/_built/libleafsign.so"


def make(target: str) -> Path:
    """Brings a target up to date. The lock keeps parallel test workers apart."""
    makefile = Path(__file__).with_name("checks.mk")
    with makefile.open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(["make", "-s", "-f", makefile, target], cwd=ROOT, check=True)
    return ROOT / target


@functools.cache
def library() -> ctypes.CDLL:
    loaded = ctypes.CDLL(str(make(LIBRARY)))
    loaded.ls_backend_name.restype = loaded.ls_backend_list.restype = ctypes.c_char_p
    loaded.ls_backend_limit.restype = loaded.ls_build_tree.restype = ctypes.c_bool
    return loaded


def backends() -> list[str]:
    return library().ls_backend_list().decode().split()


@contextmanager
def backend(name: str) -> Iterator[ctypes.CDLL]:
    """The library on one back end. The choice is the whole process's, so it is undone after."""
    before = library().ls_backend_name()
    assert library().ls_backend_limit(name.encode())
    try:
        yield library()
    finally:
        library().ls_backend_limit(before)

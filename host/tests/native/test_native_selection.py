"""The choice of a back end."""

import os
import subprocess
import sys

import pytest
from native_library import LIBRARY, ROOT, backend, backends

PRINT_NAME = """
import ctypes, sys
name = ctypes.CDLL(sys.argv[1]).ls_backend_name
name.restype = ctypes.c_char_p
print(name().decode())
"""


def name_in_new_process(asked_for):
    environment = {**os.environ, "LEAFSIGN_BACKEND": asked_for}
    command = [sys.executable, "-c", PRINT_NAME, ROOT / LIBRARY]
    return subprocess.check_output(command, env=environment, text=True).strip()


@pytest.mark.parametrize("name", backends())
def test_environment_picks_a_back_end(name):
    assert name_in_new_process(name) == name


@pytest.mark.parametrize("name", ["", "abacus"])
def test_otherwise_the_fastest_runs(name):
    assert name_in_new_process(name) == backends()[-1]


@pytest.mark.parametrize("name", [b"", b"abacus", b"portable ", None])
def test_an_unknown_name_changes_nothing(name):
    with backend("portable") as library:
        assert not library.ls_backend_limit(name)
        assert library.ls_backend_name() == b"portable"

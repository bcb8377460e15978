"""ls_build_tree: its nodes on every back end, and its hooks."""

import ctypes
import subprocess
import threading
import time

import pytest
from native_library import backends, library, make

KEY_BYTES = 8192  # more than an ls_key
NODE_BYTES = 20
LONGER_THAN_PROGRESS_INTERVAL = 0.11

Nodes = ctypes.CFUNCTYPE(
    None, ctypes.c_void_p, ctypes.c_uint8, ctypes.c_uint64, ctypes.c_size_t, ctypes.c_void_p
)
Progress = ctypes.CFUNCTYPE(ctypes.c_bool, ctypes.c_void_p, ctypes.c_uint64)


class Hooks(ctypes.Structure):
    _fields_ = (
        ("nodes", Nodes),
        ("progress", Progress),
        ("context", ctypes.c_void_p),
        ("threads", ctypes.c_uint),
    )


class Seed(ctypes.Structure):
    _fields_ = (("position", ctypes.c_uint64), ("bytes", ctypes.c_uint8 * 16))


def build(height, *, nodes=0, progress=0, threads=1, position=0):
    """The root of an mjh160 tree, or None."""
    key, root = ctypes.create_string_buffer(KEY_BYTES), ctypes.create_string_buffer(NODE_BYTES)
    assert library().ls_key_init(key, bytes([2, 0, 1, 2, 1, height, 2, NODE_BYTES])) == 0
    hooks, seed = Hooks(Nodes(nodes), Progress(progress), None, threads), Seed(position)
    done = library().ls_build_tree(
        key, 0, ctypes.c_uint64(0), ctypes.byref(seed), None, ctypes.byref(hooks), root
    )
    return root.raw if done else None


def test_every_node_of_every_scheme_agrees_with_the_core():
    output = subprocess.check_output([make("build/native/check_backends")], text=True)
    assert [line.split()[0] for line in output.splitlines()] == backends()


@pytest.mark.parametrize("threads", [0, 2, 3, 16, 2**32 - 1])
def test_the_root_does_not_depend_on_the_threads(threads):
    assert build(13, threads=threads) == build(13) is not None


def test_a_small_tree_stays_on_the_calling_thread():
    callers = set()
    assert build(6, nodes=lambda *_: callers.add(threading.get_ident()), threads=8)
    assert callers == {threading.get_ident()}


def test_a_seed_past_the_first_leaf_is_refused():
    assert build(4, position=1) is None


def test_cancel_at_the_start_computes_nothing():
    runs = []
    assert build(10, nodes=lambda *run: runs.append(run), progress=lambda *_: False) is None
    assert not runs


@pytest.mark.parametrize("threads", [1, 2])
def test_cancel_on_the_way_stops_every_thread(threads):
    caller, reports, leaves = threading.get_ident(), [], []

    def nodes(_context, level, _first, count, _values):
        if level == 0:
            leaves.append(count)
            if threading.get_ident() == caller:
                time.sleep(LONGER_THAN_PROGRESS_INTERVAL)

    def progress(_context, leaves_done):
        reports.append((threading.get_ident(), leaves_done))
        return leaves_done == 0

    assert build(20, nodes=nodes, progress=progress, threads=threads) is None
    assert [thread for thread, _ in reports] == [caller, caller]
    assert 0 < reports[-1][1] <= sum(leaves) < 2**20

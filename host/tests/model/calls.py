"""Counts hash calls by kind: "message", "chain", "leaf", "node" and "secret"."""

from collections import Counter
from contextlib import contextmanager

made = Counter()


@contextmanager
def counting():
    """Gives a Counter that, once the block ends, holds the calls made inside it."""
    before, inside = made.copy(), Counter()
    yield inside
    inside.update(made - before)

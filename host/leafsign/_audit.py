"""Looking for a leaf that signed twice. It needs no messages, so it verifies nothing."""

from __future__ import annotations

import hashlib
import itertools
from collections import defaultdict
from collections.abc import Iterable
from typing import TypedDict

from leafsign._encoding import LARGEST_FILE
from leafsign._errors import FileError
from leafsign._files import read_limited, shown
from leafsign._identify import why_not_signature
from leafsign._public import PublicKey
from leafsign._signature import Part, index_of


class Reuse(TypedDict):
    index: int
    layer: int
    upper: bool
    files: list[str]


class Clone(TypedDict):
    index: int
    file: str


class Findings(TypedDict):
    ok: bool
    signatures: int
    leaves: int
    reused: list[Reuse]
    gaps: list[tuple[int, int]]
    next_index: int | None
    ahead_of_token: list[Clone]


def _read(key: PublicKey, path: str) -> list[Part]:
    data = read_limited(path, LARGEST_FILE)
    parts = key._split(key._read_signature(data) or b"")
    if not parts:
        raise FileError(f"{shown(path)} {why_not_signature(data, key)}")
    if any(part.leaf >> part.shape.height for part in parts):
        raise FileError(f"{shown(path)} names a leaf that the key does not have")
    return parts


def _gaps(indexes: set[int], end: int | None) -> list[tuple[int, int]]:
    marks = sorted({-1, *indexes, *([] if end is None else [end])})
    return [(a + 1, b - 1) for a, b in itertools.pairwise(marks) if b - a > 1]


def audit(key: PublicKey, paths: Iterable[str], next_index: int | None) -> Findings:
    # One leaf has one path, whatever it signs. So the same index with another path is no reuse.
    uses: dict[tuple[int, int, bytes], dict[bytes, str]] = defaultdict(dict)
    indexes: dict[str, int] = {}
    for path in paths:
        parts = _read(key, path)
        indexes[path] = index_of(parts)
        for layer, part in enumerate(parts):
            path_hash = hashlib.sha256(part.data[len(part.one_time) :]).digest()
            signed = hashlib.sha256(part.one_time).digest()
            uses[layer, index_of(parts[: layer + 1]), path_hash].setdefault(signed, path)
    reused = [
        Reuse(index=index, layer=layer, upper=layer + 1 < key._layers, files=list(files.values()))
        for (layer, index, _), files in sorted(uses.items())
        if len(files) > 1
    ]
    first_use: dict[tuple[int, int], str] = {}
    for (layer, index, _), files in uses.items():
        this = next(iter(files.values()))
        if (other := first_use.setdefault((layer, index), this)) != this and not reused:
            raise FileError(
                f"{shown(other)} and {shown(this)} have different paths for leaf {index}, "
                "so one of them is damaged or another key's"
            )
    ahead = [
        Clone(index=index, file=path)
        for path, index in indexes.items()
        if next_index is not None and index >= next_index
    ]
    return Findings(
        ok=not reused and not ahead,
        signatures=len(indexes),
        leaves=len(set(indexes.values())),
        reused=reused,
        gaps=_gaps(set(indexes.values()), None if ahead else next_index),
        next_index=next_index,
        ahead_of_token=ahead,
    )

"""Telling what a file is, for `info` and for errors about the wrong file."""

from __future__ import annotations

import os
from collections.abc import Iterator

from leafsign import _encoding
from leafsign._files import read_limited
from leafsign._native import MAX_LAYERS, Shape
from leafsign._public import PublicKey, parse_public_key
from leafsign._schemes import LMS, SCHEMES
from leafsign._signature import COUNT_BYTES, Part, count_prefix, read_shape, split

KEY_MAGIC = b"LEAFSKEY"
TREE_MAGIC = b"LEAFTREE"
_LMS_TREE_TYPES = range(5, 15)
_AES_SCHEMES = (1, 2, 3)


def _lms_readings(data: bytes) -> Iterator[list[Part]]:
    for signature in (data, count_prefix(LMS, 1) + data):
        layers = int.from_bytes(signature[:COUNT_BYTES], "big") + 1
        one_time_type = signature[COUNT_BYTES + 4 : COUNT_BYTES + 8]
        for tree_type in _LMS_TREE_TYPES if layers <= MAX_LAYERS else ():
            type_bytes = tree_type.to_bytes(4, "big")
            shape = read_shape(LMS, type_bytes + one_time_type)
            parts = shape and split(signature, shape, b"", layers)
            if parts and parts[0].one_time.endswith(type_bytes):
                yield parts


def _own_shapes() -> Iterator[Shape]:
    types = [
        (scheme, bytes([height, w]))
        for scheme in _AES_SCHEMES
        for height in range(2, 21)
        for w in range(2, 9)
    ]
    # AMSA's sizes are so many that only the usual ones say anything.
    types += [
        (scheme, bytes([height << 3 | w, n - 10 << 3 | (scheme == 5) << 1 | randomised]))
        for scheme, n in ((4, 32), (4, 24), (4, 20), (5, 16))
        for height in range(17)
        for w in range(7)
        for randomised in (1, 0)
    ]
    return filter(None, (read_shape(*known) for known in types))


def guess_signature(data: bytes) -> list[list[Part]]:
    """The ways to read a signature without its key. Only LMS names its own parameters."""
    for reading in reversed(list(_encoding.readings(data))):
        guesses = list(_lms_readings(reading)) or [
            parts
            for shape in _own_shapes()
            if (parts := split(reading, shape, b"", 1)) and parts[0].leaf >> shape.height == 0
        ]
        if guesses:
            return guesses
    return []


def _other_file(data: bytes) -> str | None:
    if data.startswith(KEY_MAGIC):
        return "is a secret key file"
    if data.startswith(TREE_MAGIC):
        return "is a tree file"
    if len(data) > _encoding.LARGEST_FILE:
        return "is far larger than any key or signature"
    return None if data else "is empty"


def why_not_public_key(data: bytes) -> str:
    if other := _other_file(data):
        return f"{other}; give the public key, NAME.pub"
    if guess_signature(data):
        return "looks like a signature, not a public key; are the arguments swapped?"
    if any(reading.startswith(b"LEAF") for reading in _encoding.readings(data)):
        return "is a public key that is cut short, damaged or from a later release"
    return "is not a public key; give NAME.pub, as raw bytes, armour, base64 or hex"


def is_signature_file(path: str, key: PublicKey) -> bool:
    return os.path.isfile(path) and bool(
        key._read_signature(read_limited(path, _encoding.LARGEST_FILE))
    )


def _described(shape: Shape) -> str:
    return f"{SCHEMES[shape.scheme].name}, height {shape.height}, w {shape.w}"


def why_not_signature(data: bytes, key: PublicKey) -> str:
    """For a file that `key` cannot even take apart."""
    if other := _other_file(data):
        return other
    if parse_public_key(data):
        return "is a public key, not a signature; are the arguments swapped?"
    if guesses := guess_signature(data):
        return (
            f"has the size of a signature for other parameters ({_described(guesses[0][0].shape)})"
            f" than the key's ({_described(key._shape)})"
        )
    return f"has the wrong size or form for a signature by this key ({_described(key._shape)})"

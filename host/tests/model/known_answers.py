"""Prints the known answers for AMSA. From host/tests:

python -m model.known_answers > data/amsa-known-answers.json
"""

import json

from model.key import Key

# Hash, randomiser, height, w, n, and the indices to sign with. Lists are layers, from the top.
_KEYS = [
    ("sha256", False, 4, 4, 32, [0]),
    ("sha256", True, 4, 8, 32, [15]),
    ("sha256", False, 5, 4, 20, [21]),
    ("sha256", True, 4, 2, 10, [0, 9]),
    ("sha256", True, 4, 3, 13, [6]),
    ("sha256", True, 4, 6, 24, [3]),
    ("sha256", True, [4, 4], [5, 7], [20, 16], [15, 16]),
    ("sha256", False, [4, 4, 4], [4, 5, 3], [12, 16, 10], [273]),
    ("aes", True, 4, 4, 16, [0, 15]),
    ("aes", False, 5, 4, 16, [18]),
    ("aes", True, 4, 7, 16, [5]),
    ("aes", True, [4, 4], [5, 4], [16, 16], [15, 16]),
    ("aes", False, [4, 4, 4], [4, 3, 4], [16, 16, 16], [273]),
]
_IDENTIFIER = bytes(range(0xA0, 0xB0))


def _entry(hash, randomiser, height, w, n, indices):
    seed = bytes(range(n if isinstance(n, int) else n[0]))
    key = Key("amsa", height, w, seed, n, hash, randomiser, _IDENTIFIER)
    messages = {index: b"abc" if index else b"" for index in indices}
    return {
        "scheme": "amsa",
        "height": height,
        "w": w,
        "n": n,
        "hash": hash,
        "randomiser": randomiser,
        "identifier": _IDENTIFIER.hex(),
        "seed": seed.hex(),
        "leaf_0": key.leaf(0).hex(),
        "public_key": key.public_key.hex(),
        "signatures": [
            {"index": index, "message": message.hex(), "signature": key.sign(index, message).hex()}
            for index, message in messages.items()
        ],
    }


if __name__ == "__main__":
    print(json.dumps({"encoding": "hex", "keys": [_entry(*row) for row in _KEYS]}, indent=1))

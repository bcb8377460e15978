"""Reads a gateway's lines, and prints each reading whose signature is valid.

usage: receiver.py NAME.pub
"""

import base64
import sys

import leafsign


def main(key_path: str) -> None:
    key = leafsign.PublicKey.load(key_path)
    for line in sys.stdin:
        reading, signature = map(base64.b64decode, line.split())
        print(reading.decode() if key.verify(reading, signature) else "rejected a reading")


if __name__ == "__main__":
    main(*sys.argv[1:])

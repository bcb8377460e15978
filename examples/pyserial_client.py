"""Signs a file on a leafsign token, with only pyserial. docs/protocol.md describes the bytes.

A file of up to 147 bytes goes to the token whole, with any scheme. A longer one needs an lms key,
whose digest is plain SHA-256. It does not handle a passphrase or the gateway traversal.
Unlike `leafsign sign` it does not check its result, so verify before you publish.
"""

import argparse
import hashlib
import os
import struct
import sys
import time
import zlib
from pathlib import Path
from typing import BinaryIO, NamedTuple

import serial

END, ESCAPE = b"\xc0", b"\xdb"
VERSION, REPLY_MARK = 1, 0x80
INFO, SIGN, RESERVE, READ_PART = 1, 2, 3, 21
KIND_DIGEST, KIND_MESSAGE = b"\0", b"\1"
LONGEST_MESSAGE = 147
LMS, GATEWAY, NEEDS_PASSPHRASE = 16, 6, 1

SILENCE_SECONDS = 1.5  # A token at work sends a heartbeat every 0.4 s.
WORK_SECONDS = 180
ATTEMPTS = 4


class TokenError(Exception):
    pass


def encode_frame(content: bytes) -> bytes:
    checked = content + struct.pack(">I", zlib.crc32(content))
    return END + checked.replace(ESCAPE, b"\xdb\xdd").replace(END, b"\xdb\xdc") + END


def decode_frame(raw: bytes) -> bytes:
    """Empty for a heartbeat or a damaged frame."""
    checked = raw.replace(b"\xdb\xdc", END).replace(b"\xdb\xdd", ESCAPE)
    content = checked[:-4]
    return content if checked[-4:] == struct.pack(">I", zlib.crc32(content)) else b""


class Link:
    def __init__(self, line: serial.Serial) -> None:
        self.line = line
        # A random start, so that a reply to an earlier program is not taken for ours.
        self.number = int.from_bytes(os.urandom(2), "big")

    def request(self, command: int, payload: bytes = b"") -> bytes:
        self.number = (self.number + 1) % 65536
        frame = encode_frame(struct.pack(">BHB", VERSION, self.number, command) + payload)
        # A repeat cannot spend a second leaf, since the request names its leaf.
        for _ in range(ATTEMPTS):
            self.line.write(frame)
            if reply := self._await_reply():
                if reply[0]:
                    raise TokenError(f"the token refused with status {reply[0]}")
                return reply[1:]
        raise TokenError("the token does not answer")

    def _await_reply(self) -> bytes:
        """The status and the payload, or nothing if the line falls silent."""
        head = struct.pack(">BH", REPLY_MARK | VERSION, self.number)
        pending, deadline = b"", time.monotonic() + WORK_SECONDS
        while time.monotonic() < deadline and (data := self.line.read(self.line.in_waiting or 1)):
            *frames, pending = (pending + data).split(END)
            for content in map(decode_frame, frames):
                if content.startswith(head):
                    return content[len(head) :]
        return b""


class Key(NamedTuple):
    next_index: int
    scheme: int
    layers: int
    height: int  # of the bottom layer, as is n
    n: int
    public_key: bytes


def read_key(link: Link) -> Key:
    info = link.request(INFO)
    if info[0]:
        raise TokenError(f"the token cannot sign: its key has status {info[0]}")
    next_index, parameters, options, _salt = struct.unpack_from(">I11sB16s", info, 24)
    scheme, _flags, traversal, _k, layers = parameters[:5]
    if options & NEEDS_PASSPHRASE or traversal == GATEWAY:
        raise TokenError("this client handles neither a passphrase nor a gateway")
    height, _w, n = parameters[2 + 3 * layers :][:3]
    return Key(next_index, scheme, layers, height, n, info[56:])


def read_upper_part(link: Link, key: Key) -> bytes:
    """The top tree's signature on the lower tree's key, and then that key."""
    part, tree = b"", key.next_index >> key.height
    while key.layers > 1 and (
        piece := link.request(READ_PART, struct.pack(">IH", tree, len(part)))
    ):
        part += piece
    return part


def lms_digest(tree_key: bytes, head: bytes, n: int, start: bytes, rest: BinaryIO) -> bytes:
    """Q of RFC 8554. `tree_key` ends in the tree's id and root; `head` is the reply to RESERVE."""
    identifier, leaf, randomiser = tree_key[-16 - n : -n], head[:4], head[8:]
    digest = hashlib.sha256(identifier + leaf + b"\x81\x81" + randomiser + start)
    while piece := rest.read(1 << 16):
        digest.update(piece)
    return digest.digest()[:n]


def sign(link: Link, file: BinaryIO) -> bytes:
    key = read_key(link)
    index = struct.pack(">I", key.next_index)
    start = file.read(LONGEST_MESSAGE + 1)
    if len(start) <= LONGEST_MESSAGE:
        bottom = link.request(SIGN, index + KIND_MESSAGE + start)
        upper = read_upper_part(link, key)
    elif key.scheme == LMS:
        head = link.request(RESERVE, index)
        upper = read_upper_part(link, key)
        digest = lms_digest(upper or key.public_key, head, key.n, start, file)
        bottom = link.request(SIGN, index + KIND_DIGEST + digest)
    else:
        raise TokenError(f"a file of more than {LONGEST_MESSAGE} bytes needs an lms key")
    count = struct.pack(">I", key.layers - 1) if key.scheme == LMS else b""
    return count + upper + bottom


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("port")
    parser.add_argument("file", type=Path, help="its signature is written to FILE.sig")
    parser.add_argument("--baud", type=int, default=115200, help="the board's own rate")
    options = parser.parse_args()
    try:
        with (
            options.file.open("rb") as file,
            serial.Serial(
                options.port, options.baud, timeout=SILENCE_SECONDS, exclusive=True
            ) as line,
        ):
            signature = sign(Link(line), file)
        Path(f"{options.file}.sig").write_bytes(signature)
    except (TokenError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()

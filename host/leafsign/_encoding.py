"""Keys and signatures as people pass them around: raw, armoured, base64 or hex."""

from __future__ import annotations

import binascii
from collections.abc import Iterator

# The largest real signature, eight levels of LMS with W1, has 75 kB, and eight times that as
# spaced hex in UTF-16.
LARGEST_FILE = 1 << 20

SIGNATURE, PART, PUBLIC_KEY = "SIGNATURE", "PART", "PUBLIC KEY"
_LINE = 64
_BOMS = (
    (b"\xef\xbb\xbf", "utf-8-sig"),
    (b"\xff\xfe\0\0", "utf-32"),
    (b"\xff\xfe", "utf-16"),
    (b"\xfe\xff", "utf-16"),
)


def armour(data: bytes, label: str = SIGNATURE) -> bytes:
    text = binascii.b2a_base64(data, newline=False).decode()
    lines = [text[start : start + _LINE] for start in range(0, len(text), _LINE)]
    begin, end = f"-----BEGIN LEAFSIGN {label}-----", f"-----END LEAFSIGN {label}-----"
    return "\n".join([begin, *lines, end, ""]).encode()


def _as_text(data: bytes) -> str:
    encoding = next((name for bom, name in _BOMS if data.startswith(bom)), "utf-8")
    if encoding == "utf-8" and data.count(0) > len(data) // 4:
        encoding = "utf-16-be" if data[::2].count(0) > data[1::2].count(0) else "utf-16-le"
    return data.decode(encoding, errors="replace").replace("\ufeff", "").rstrip("\x1a\0")


def _armoured_blocks(text: str) -> Iterator[str]:
    block: list[str] | None = None
    for line in text.splitlines():
        marker = " ".join(line.upper().split())
        if "BEGIN LEAFSIGN" in marker:
            block = []
        elif "END LEAFSIGN" in marker and block is not None:
            yield "".join(block)
            block = None
        elif block is not None:
            block.append(line.lstrip("> \t"))  # as quoted in a mail


def _from_hex(text: str) -> bytes:
    for separator in ("0x", "0X", ":", ","):
        text = text.replace(separator, "")
    return bytes.fromhex(text)


def _from_base64(text: str) -> bytes:
    import base64

    text = text.rstrip("=").replace("-", "+").replace("_", "/")
    return base64.b64decode(text + "=" * (-len(text) % 4), validate=True)


def readings(data: bytes) -> Iterator[bytes]:
    """Each way to read a file's bytes, the raw one first."""
    yield data
    text = _as_text(data)
    for block in list(_armoured_blocks(text)) or [text]:
        for decode in (_from_hex, _from_base64):
            try:
                decoded = decode("".join(block.split()))
            except ValueError:
                continue
            if decoded:
                yield decoded

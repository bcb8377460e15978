"""Check each FILE against FILE.sig. Exits with 0 only if all are valid.

Keys and signatures may be raw bytes, armour, base64 or hex."""

from __future__ import annotations

import argparse
import contextlib

from leafsign._cli import DONE, FAILED, NO, UsageError, _options, note
from leafsign._encoding import LARGEST_FILE
from leafsign._errors import FileError
from leafsign._files import read_limited, shown
from leafsign._message import STANDARD, open_message
from leafsign._public import PublicKey

TYPE_CHECKING = False
if TYPE_CHECKING:
    from leafsign._token import Token

EXAMPLE = "leafsign verify firmware.bin --pub keys/release.pub"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="- for standard input")
    parser.add_argument("--pub", required=True, metavar="NAME.pub")
    parser.add_argument("--sig", metavar="SIG", help="for one FILE; default: FILE.sig")
    _options.add_port_options(parser, "verify on this token")


def _why_invalid(key: PublicKey, path: str, signature_path: str, signature: bytes) -> str:
    from leafsign._identify import is_signature_file, why_not_signature

    if key._read_signature(signature):
        return f"{shown(signature_path)} was not made for these bytes by this key"
    if is_signature_file(path, key):
        return "it is itself a signature; are FILE and --sig swapped?"
    return f"{shown(signature_path)} {why_not_signature(signature, key)}"


def _verify(key: PublicKey, token: Token | None, path: str, signature_path: str) -> int:
    with open_message(path) as message:
        try:
            signature = read_limited(signature_path, LARGEST_FILE)
        except FileError as error:
            hint = "; FILE is what was signed, not its signature" * path.endswith(".sig")
            raise FileError(f"{error}{hint}") from None
        valid = token.verify(key, message, signature) if token else key.verify(message, signature)
    if valid:
        print(f"{shown(path)}: valid")
    else:
        note(f"{shown(path)}: invalid: {_why_invalid(key, path, signature_path, signature)}")
    return DONE if valid else NO


def run(options: argparse.Namespace) -> int:
    if options.sig is not None and len(options.files) > 1:
        raise UsageError("--sig takes one FILE; without it each FILE is checked against FILE.sig")
    if options.sig is None and STANDARD in options.files:
        raise UsageError("verifying standard input needs --sig SIG")
    key, worst = PublicKey.load(options.pub), DONE
    with (
        contextlib.nullcontext() if options.port is None else _options.open_token(options) as token
    ):
        for path in options.files:
            try:
                signature_path = path + ".sig" if options.sig is None else options.sig
                worst = max(worst, _verify(key, token, path, signature_path))
            except FileError as error:
                note(str(error))
                worst = FAILED
    return worst

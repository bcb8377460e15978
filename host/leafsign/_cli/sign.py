"""Sign files in order, and write or replace each FILE.sig.

A key with the gateway traversal writes FILE.part, or FILE.sig if it is given --tree."""

from __future__ import annotations

import argparse
import sys

from leafsign._cli import DONE, UsageError, _options, _terminal, note
from leafsign._files import shown
from leafsign._key_file import KeyFile
from leafsign._key_record import Kind
from leafsign._locked_file import peek
from leafsign._message import STANDARD
from leafsign._public import PublicKey
from leafsign._sign_files import SigningJob, check_inputs
from leafsign._signer import Signer

EXAMPLE = "leafsign sign firmware.bin --port /dev/ttyACM0 --pub keys/release.pub"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", nargs="+", metavar="FILE", help="- for standard input")
    _options.add_port_options(parser)
    parser.add_argument("--key", metavar="NAME.key", help="sign in software")
    parser.add_argument("-o", "--output", metavar="SIG", help="for one FILE; - for standard output")
    parser.add_argument("--pub", metavar="NAME.pub", help="refuse any other key")
    parser.add_argument("--armor", "--armour", action="store_true", help="write text")
    parser.add_argument("--tree", metavar="NAME.tree", help="be the gateway too")
    parser.add_argument(
        "--announce", action="store_true", help="send a gateway the present lower tree again"
    )


def _check_usage(options: argparse.Namespace) -> None:
    if options.key is not None and options.port is not None:
        raise UsageError("give --port or --key, not both")
    if options.output is not None and len(options.files) > 1:
        raise UsageError("-o takes one FILE; without it each FILE gets its FILE.sig")
    if options.output is None and STANDARD in options.files:
        raise UsageError("a signature of standard input needs -o SIG")


def _open_signer(options: argparse.Namespace) -> tuple[Signer, bool]:
    """The signer, and whether it waits for a button."""
    if options.key is not None:
        is_encrypted = peek(options.key).kind == Kind.ENCRYPTED
        passphrase = _terminal.passphrase(shown(options.key)) if is_encrypted else None
        return KeyFile(options.key, passphrase=passphrase), False
    token = _options.open_token(options, "--port or --key")
    try:
        _terminal.unlock(token)
        return token, token.info().needs_touch
    except BaseException:
        token.close()
        raise


def run(options: argparse.Namespace) -> int:
    _check_usage(options)
    check_inputs(options.files)
    expected = None if options.pub is None else PublicKey.load(options.pub)
    signer, needs_touch = _open_signer(options)
    with signer:
        job = SigningJob(signer, expected, options.tree, options.armor)
        outputs = job.check_outputs(options.files, options.output, [options.key, options.pub])
        for number, (path, output) in enumerate(zip(options.files, outputs, strict=True)):
            if needs_touch:
                note(f"press the token's button to sign {shown(path)}")
            index = job.sign(path, output, options.announce and number == 0)
            left = job.key.parameters.signatures - index - 1
            log = sys.stderr if output in (STANDARD, "/dev/stdout") else sys.stdout
            print(f"{shown(output)}: leaf {index}, {left} left", file=log)
    if 10 * left <= job.key.parameters.signatures:
        note(f"warning: only {left} signatures are left of this key; make the next key now")
    return DONE

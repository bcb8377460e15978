"""Look through a key's signatures for a leaf that signed twice, and for gaps.

With --port it also finds signatures from leaves that the token has not reached, which only a
clone can make. Exits with 1 on reuse or a clone."""

from __future__ import annotations

import argparse

from leafsign._audit import audit
from leafsign._cli import DONE, NO, _options, _terminal
from leafsign._errors import KeyStateError
from leafsign._files import shown
from leafsign._public import PublicKey

EXAMPLE = "leafsign audit releases/*.sig --pub keys/release.pub --port /dev/ttyACM0"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("signatures", nargs="+", metavar="SIG")
    parser.add_argument("--pub", required=True, metavar="NAME.pub")
    _options.add_port_options(parser, "compare with this token")
    _options.add_json_option(parser)


def _next_index(options: argparse.Namespace, key: PublicKey) -> int | None:
    if options.port is None:
        return None
    with _options.open_token(options) as token:
        held = token.info().key
    if held is None or held.public_key != key:
        raise KeyStateError(f"the token does not hold the key of {shown(options.pub)}")
    return held.next_index


def run(options: argparse.Namespace) -> int:
    key = PublicKey.load(options.pub)
    found = audit(key, options.signatures, _next_index(options, key))
    if options.json:
        _terminal.report(found, as_json=True)
    else:
        print(f"{found['signatures']} signature(s) from {found['leaves']} leaves.")
        for reuse in found["reused"]:
            where = f"leaf {reuse['index']}" + f" of layer {reuse['layer']}" * reuse["upper"]
            print(f"REUSED: {where} made {' and '.join(map(shown, reuse['files']))}")
        for clone in found["ahead_of_token"]:
            print(f"CLONE: {shown(clone['file'])} is from leaf {clone['index']}, past the token's")
        gaps = [f"{first}" if first == last else f"{first}-{last}" for first, last in found["gaps"]]
        print(f"Gaps: {', '.join(gaps) or 'none'}.")
        print("No leaf was reused." if found["ok"] else "The key is broken: stop trusting it.")
    return DONE if found["ok"] else NO

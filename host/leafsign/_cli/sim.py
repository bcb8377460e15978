"""Run a simulated token on a pseudo-terminal until it is stopped.

The first line of output is the terminal's path. The chip's memories are kept in the folder PATH."""

from __future__ import annotations

import argparse

from leafsign._cli import DONE, _options
from leafsign._sim.port import as_token_error, open_folder
from leafsign._sim.terminal import serve
from leafsign._token import Token

EXAMPLE = "leafsign sim keys/token --scheme lms"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH")
    _options.add_image_options(parser)
    _options.add_aes_option(parser)


def run(options: argparse.Namespace) -> int:
    image = _options.image_from(options)
    port = open_folder(options.path.removeprefix("sim://"), image)
    with Token(port) as token, as_token_error():
        if token.info().state == "blank":
            port.install(image)
        serve(port.chip, lambda terminal: print(terminal, flush=True))
    return DONE

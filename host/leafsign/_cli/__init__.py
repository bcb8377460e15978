"""The `leafsign` command. Each subcommand is a module with EXAMPLE, `configure` and `run`."""

from __future__ import annotations

import argparse
import os
import sys

from leafsign import __version__
from leafsign._errors import LeafsignError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence
    from typing import NoReturn

DONE, NO, FAILED = 0, 1, 2

COMMANDS = {
    "keygen": "make a key",
    "provision": "move a key to a token",
    "sign": "sign files, on a token or in software",
    "verify": "check signatures",
    "info": "describe a key, a signature or a token",
    "erase": "destroy a token's key",
    "plan": "list the keys that suit a need",
    "export": "write a public key for other programs",
    "audit": "look for leaves that signed twice",
    "gateway": "add the paths to parts from a token without a tree",
    "flash": "put the firmware on a board",
    "selftest": "check a board and its firmware",
    "repair": "restore a token's damaged tree nodes",
    "bench": "measure cycles, time and memory",
    "sim": "run a simulated token on a pseudo-terminal",
    "completion": "write a script that completes commands in your shell",
}


class UsageError(LeafsignError):
    pass


class _Formatter(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, width=88)  # Asking the terminal would import `shutil`.


class _Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, description: str, epilog: str) -> None:
        super().__init__(
            prog, None, description, epilog, formatter_class=_Formatter, allow_abbrev=False
        )

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see {self.prog} --help")


def note(text: str) -> None:
    """Says something on standard error, as text and never as a terminal's commands."""
    lines = (line if line.isprintable() else ascii(line)[1:-1] for line in text.split("\n"))
    print("leafsign:", "\n".join(lines), file=sys.stderr)


def parser_for(command: str) -> argparse.ArgumentParser:
    module = __import__(f"leafsign._cli.{command}", fromlist=["run"])
    parser = _Parser(f"leafsign {command}", str(module.__doc__), f"example:\n  {module.EXAMPLE}")
    module.configure(parser)
    parser.set_defaults(run=module.run)
    return parser


def _listing(names: Iterable[str]) -> str:
    return "\n".join(f"  {name:11} {COMMANDS[name]}" for name in names)


def _run(arguments: Sequence[str]) -> int:
    if arguments and arguments[0] in COMMANDS:
        parser, rest = parser_for(arguments[0]), arguments[1:]
        # Files may come before, between and after the options, unless `--` marks them.
        parse = parser.parse_args if "--" in rest else parser.parse_intermixed_args
        options = parse(rest)
        return int(options.run(options))
    parser = _Parser(
        "leafsign",
        "Hash-based signatures, on an ATxmega128A1 token or in software.",
        f"commands:\n{_listing(COMMANDS)}\n\nexample:\n  leafsign keygen --help",
    )
    parser.add_argument("--version", action="version", version=f"leafsign {__version__}")
    parser.add_argument("command", metavar="COMMAND")
    parser.error(f"there is no command {parser.parse_args(arguments[:1]).command!r}")


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        code = _run(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
        return code
    except LeafsignError as error:
        note(str(error))
    except KeyboardInterrupt:
        note("interrupted")
    except MemoryError:
        note("there is not enough memory for this")
    except OSError as error:
        # Python would try the broken output again when it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        note(f"cannot read or write: {error.strerror or error}")
    return FAILED

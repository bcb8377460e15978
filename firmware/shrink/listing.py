"""avr-gcc's assembly as a list of sections, and about where their instructions will be.

Only size depends on these estimates, never correctness.
"""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache

SHORT_CALL_REACH = 3900  # of 4,096 bytes: a few calls on the way are long
LIBRARY_DISTANCE = 1500  # the assembly files and the libraries follow the last section

TRANSFER = re.compile(r"(?:call|jmp) (\w[\w.]*)")
_INSTRUCTION = re.compile(r"[a-z]+(\s[^=]*)?$")
_SKIP = re.compile(r"(cpse|sb[ri][cs]) ")


@dataclass
class Line:
    text: str
    movable: bool = False


@dataclass(eq=False)
class Section:
    """A function, or for the first section all else. The others may come in any order."""

    lines: list[Line] = field(default_factory=list)
    is_hot: bool = False


def routine(name: str, body: list[str]) -> Section:
    texts = [f'.section .text.{name},"ax",@progbits', f"{name}:", *body]
    return Section([Line(text, movable=most_bytes(text) > 0) for text in texts])


@cache
def most_bytes(text: str) -> int:
    if not _INSTRUCTION.match(text):
        return 0
    return 4 if re.match("lds|sts|call|jmp", text) else 2


@cache
def likely_bytes(text: str) -> int:
    """The linker makes most calls and jumps short."""
    return 2 if TRANSFER.match(text) else most_bytes(text)


def _passed_over(instruction: str) -> int:
    """The most instructions after this one that must keep their length for it."""
    if distance := re.search(r" \.([+-]\d+)$", instruction):
        if int(distance[1]) < 0:
            sys.exit(f"shrink cannot follow '{instruction}'")
        return int(distance[1]) // 2
    return int(bool(_SKIP.match(instruction)))


def parse(source: str, hot: set[str]) -> list[Section]:
    """Interrupt handlers, inline assembly and whatever is skipped over are not movable."""
    sections = {"": (section := Section())}
    pinned = 0
    in_handler = in_asm = False
    for text in map(str.strip, source.splitlines()):
        in_asm = text == "/* #APP */" or (in_asm and text != "/* #NOAPP */")
        if not text or text.startswith("/*"):
            continue
        if found := re.match(r"\.section\s+\.text\.([\w.]+)", text):
            section = sections.setdefault(found[1], Section())
            section.is_hot = found[1].split(".")[0] in hot
        elif text.startswith(".section"):
            section = sections[""]
        elif found := re.fullmatch(r"\.type\s+(.*), @function", text):
            in_handler = found[1].startswith("__vector")
        section.lines.append(line := Line(text))
        if most_bytes(text):
            line.movable = not (in_handler or in_asm or pinned)
            pinned = max(pinned - 1, 0 if in_asm else _passed_over(text))
    return list(sections.values())


def placed(sections: list[Section]) -> Iterator[tuple[Section, Line, int]]:
    """Each line with its address."""
    address = 0
    for section in sections:
        for line in section.lines:
            yield section, line, address
            address += likely_bytes(line.text)


def render(sections: list[Section]) -> str:
    return "".join(f"{line.text}\n" for section in sections for line in section.lines)

"""Shares the instructions with which functions save registers and make their frames.

A routine takes its return address off the stack first, so each frame stays as it was. That needs X
and Z, which hold nothing at a function's entry.
"""

from __future__ import annotations

import re
from collections import Counter

from listing import Line, Section, routine

Prologue = tuple[str, ...]

# Code lies in the first 128 KiB, so the highest of the three bytes is 0.
_RETURN_ADDRESS_TO_Z = ["pop r31", "pop r31", "pop r30"]
_GET_STACK, _SET_STACK = "in r28,__SP_L__\nin r29,__SP_H__", "out __SP_L__,r28\nout __SP_H__,r29"
_FRAME_OF_R26 = f"{_GET_STACK}\nsub r28,r26\nsbc r29,__zero_reg__\n{_SET_STACK}"
_PROLOGUE = re.compile(
    rf"(?P<pushes>(?:push r\d+\n)+)(?:{_GET_STACK}\n"
    rf"(?:sbiw r28,(?P<small>\d+)|subi r28,(?P<large>-?\d+)\nsbc r29,__zero_reg__)\n"
    rf"{_SET_STACK}\n)?"
)


def _take_prologue(section: Section) -> tuple[int, Prologue]:
    """Removes what a routine could do. Returns that, and the line where it was."""
    start = next((i + 1 for i, line in enumerate(section.lines) if line.text.endswith(":")), 0)
    texts = "".join(f"{line.text if line.movable else ''}\n" for line in section.lines[start:])
    found = _PROLOGUE.match(texts)
    if not found:
        return start, ()
    del section.lines[start : start + found[0].count("\n")]
    if frame := found["small"] or found["large"]:
        section.lines.insert(start, Line(f"ldi r26,lo8({frame})", movable=True))
        return start + 1, tuple((found["pushes"] + _FRAME_OF_R26).splitlines())
    return start, tuple(found["pushes"].splitlines())


def _longest_end(prologue: Prologue, shared: list[Prologue]) -> Prologue:
    return max((end for end in shared if prologue[-len(end) :] == end), key=len, default=())


def _words(prologues: Counter[Prologue], shared: list[Prologue]) -> int:
    total = sum(len(end) + 4 - len(_longest_end(end[1:], shared)) for end in shared)
    for prologue, count in prologues.items():
        saved = len(_longest_end(prologue, shared))
        total += count * (len(prologue) - saved + bool(saved))
    return total


def _choose(prologues: Counter[Prologue]) -> list[Prologue]:
    """The ends of prologues to share. Greedy: the one that saves most goes first."""
    ends = sorted({p[i:] for p in prologues for i, text in enumerate(p) if text.startswith("push")})
    shared: list[Prologue] = []
    while ends:
        best = min(ends, key=lambda end: _words(prologues, [*shared, end]))
        if _words(prologues, [*shared, best]) >= _words(prologues, shared):
            break
        shared.append(best)
    return shared


def share_prologues(sections: list[Section]) -> None:
    taken = [(section, *_take_prologue(section)) for section in sections]
    shared = _choose(Counter(prologue for _, _, prologue in taken))
    names = {end: f"prologue.{number}" for number, end in enumerate(shared)}
    for section, start, prologue in taken:
        end = _longest_end(prologue, shared)
        texts = [*prologue[: -len(end)], f"call {names[end]}"] if end else prologue
        section.lines[start:start] = [Line(text, movable=True) for text in texts]
    for own, name in names.items():
        end = _longest_end(own[1:], shared)
        body = [*own[: -len(end)], f"jmp {names[end]}.body"] if end else [*own, "ijmp"]
        sections.append(routine(name, [*_RETURN_ADDRESS_TO_Z, f"{name}.body:", *body]))

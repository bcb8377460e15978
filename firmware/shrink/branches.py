"""Turns a branch over a jump into one branch, where sharing has brought the target near enough."""

from __future__ import annotations

import itertools
import re

from listing import Section, most_bytes

REACH = 124
_OPPOSITES = [("eq", "ne"), ("lo", "sh"), ("lt", "ge"), ("cs", "cc"), ("mi", "pl")]
_OPPOSITE = dict(_OPPOSITES) | {b: a for a, b in _OPPOSITES}
_OVER_A_JUMP = re.compile(rf"br({'|'.join(_OPPOSITE)}) \.\+2\nrjmp (\.L\d+)")


def shorten_branches(section: Section) -> None:
    lines = section.lines
    ends = list(itertools.accumulate(most_bytes(line.text) for line in lines))
    labels = {line.text: end for line, end in zip(lines, ends, strict=True)}
    for branch, jump, end in zip(lines, lines[1:], ends, strict=False):
        found = branch.movable and _OVER_A_JUMP.fullmatch(f"{branch.text}\n{jump.text}")
        if found and abs(labels[f"{found[2]}:"] - end) <= REACH:
            branch.text, jump.text = f"br{_OPPOSITE[found[1]]} {found[2]}", ""

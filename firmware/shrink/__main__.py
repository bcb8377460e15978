"""Shrinks avr-gcc's assembly of a whole image: python firmware/shrink [HOT...] < in.s > out.s"""

import itertools
import sys

from branches import shorten_branches
from listing import parse, render
from order import reorder
from outline import outline
from prologues import share_prologues


def shrink(source: str, hot: set[str]) -> str:
    sections = parse(source, hot)
    share_prologues(sections)
    names = (f"shared.{number}" for number in itertools.count(1))
    # Each pass of sharing also works on what the earlier ones wrote.
    for passes in (2, 1):
        reorder(sections)
        for _ in range(passes):
            outline(sections, names)
    for section in sections:
        shorten_branches(section)
    return render(sections)


if __name__ == "__main__":
    sys.stdout.write(shrink(sys.stdin.read(), set(sys.argv[1:])))

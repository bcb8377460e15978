"""Shrinks avr-gcc's assembly by moving repeated runs of instructions into shared routines.

    outline.py [FUNCTION...] < in.s > out.s

Each use of a run then takes 7 cycles and 3 bytes of stack more, so the named functions and the
interrupt handlers stay as they are. Calls and jumps keep all registers and flags, and a run never
holds a label, a branch or an I/O instruction. Sizes are only estimates, which nothing relies on.
"""

from __future__ import annotations

import heapq
import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field

LONGEST_RUN = 20
SHORT_CALL_REACH = 4300  # of 4,096 bytes, once the code between has shrunk

PLAIN = re.compile(
    r"(ldi|ldd?|lds|std?|sts|lpm|movw?|ad[dc]|adiw|subi?|sbci?|sbiw|andi?|ori?|eor|com|neg|inc|dec"
    r"|clr|tst|cp[ci]?|ls[lr]|ro[lr]|asr|swap|mul) (?!.*gs\(\d)"
)
# A run may end in a call, which then returns straight to the run's user.
CALL = re.compile(r"call \w")
# A run that ends like this is reached by a jump, so it may also use the stack.
EXIT = re.compile(r"ret$|jmp (?!__prologue)[a-z_]")
UNWINDING = re.compile(r"pop |(in|out) .*__SP_[LH]__")
SKIP = re.compile(r"(cpse|sb[ri][cs]) ")


@dataclass
class Line:
    text: str
    size: int = 0
    address: int = 0
    movable: bool = False
    routines: list[str] = field(default_factory=list)  # to follow this line
    function_end: Line | None = None


Run = tuple[str, ...]


def passed_over(instruction: str) -> int:
    """The most instructions after this one that must keep their length for it."""
    if distance := re.search(r" \.([+-]\d+)$", instruction):
        if int(distance[1]) < 0:
            sys.exit(f"outline.py cannot follow '{instruction}'")
        return int(distance[1]) // 2
    return int(bool(SKIP.match(instruction)))


def parse(source: str, kept: set[str]) -> tuple[list[Line], dict[str, int]]:
    """The lines that matter to the assembler, and about where each function will be."""
    lines: list[Line] = []
    starts: dict[str, int] = {}
    address = pinned = first = 0
    is_kept = in_asm = False
    for text in map(str.strip, source.splitlines()):
        in_asm = text == "/* #APP */" or (in_asm and text != "/* #NOAPP */")
        if not text or text.startswith("/*"):
            continue
        line = Line(text, address=address)
        lines.append(line)
        if found := re.fullmatch(r"\.type\s+(.*), @function", text):
            starts[found[1]], first = address, len(lines)
            is_kept = found[1].split(".")[0] in kept or found[1].startswith("__vector")
        elif text.startswith(".size"):
            for member in lines[first:]:
                member.function_end = member.function_end or line
        elif re.match(r"[a-z]+(\s[^=]*)?$", text):
            line.size = 4 if re.match("lds|sts", text) else 3 if re.match("call|jmp", text) else 2
            line.movable = not (is_kept or in_asm or pinned)
            address += line.size
            pinned = max(pinned - 1, 0 if in_asm else passed_over(text))
    return lines, starts


def repeated_runs(lines: list[Line]) -> dict[Run, list[int]]:
    starts = defaultdict(list)
    for last, line in enumerate(lines):
        exits = EXIT.match(line.text)
        if not (line.movable and (exits or CALL.match(line.text) or PLAIN.match(line.text))):
            continue
        run: Run = (line.text,)
        for first in range(last, max(last - LONGEST_RUN, 0), -1):
            starts[run].append(first)
            text = lines[first - 1].text
            fits = PLAIN.match(text) or (exits and UNWINDING.match(text))
            if not (lines[first - 1].movable and fits):
                break
            run = (text, *run)
    return {run: found for run, found in starts.items() if len(found) > 1}


class Outliner:
    def __init__(self, source: str, kept: set[str]) -> None:
        self.lines, self._functions = parse(source, kept)
        self._routines = 0

    def _size(self, run: Run, address: int) -> int:
        size = sum(4 if re.match("lds|sts", text) else 2 for text in run)
        if re.match("call|jmp", run[-1]):
            # The libraries follow the last function.
            target = self._functions.get(run[-1].split()[1], self.lines[-1].address + 3000)
            size += 2 * (abs(target - address) > SHORT_CALL_REACH)
        return size

    def _plan(self, run: Run, starts: list[int]) -> tuple[int, Line | None, list[int]]:
        """The most bytes that sharing a run still saves, where it then goes, and its users."""
        free: list[int] = []
        for start in starts:
            overlaps = free and start < free[-1] + len(run)
            if not overlaps and all(line.movable for line in self.lines[start : start + len(run)]):
                free.append(start)
        best: tuple[int, Line | None, list[int]] = (0, None, [])
        sizes = {start: self._size(run, self.lines[start].address) for start in free}
        for home in (self.lines[start].function_end for start in free[:: len(free) // 12 + 1]):
            assert home
            saved, users = -self._size(run, home.address) - 2 * bool(PLAIN.match(run[-1])), []
            for start, size in sizes.items():
                is_far = abs(self.lines[start].address - home.address) > SHORT_CALL_REACH
                if size > 2 + 2 * is_far:
                    saved += size - 2 - 2 * is_far
                    users.append(start)
            if saved > best[0]:
                best = saved, home, users
        return best

    def _share(self, run: Run, home: Line, users: list[int]) -> None:
        self._routines += 1
        name = f"shared.{self._routines}"
        ending = ["ret"] if PLAIN.match(run[-1]) else []
        home.routines += [f"{name}:", *run[:-1], re.sub("^call", "jmp", run[-1]), *ending]
        for start in users:
            for line in self.lines[start : start + len(run)]:
                line.text, line.movable = "", False
            self.lines[start].text = f"{'jmp' if EXIT.match(run[-1]) else 'call'} {name}"

    def shrink(self) -> str:
        """Greedy: the run that saves most goes first."""
        runs = repeated_runs(self.lines)
        queue = [(-self._plan(run, starts)[0], run) for run, starts in runs.items()]
        heapq.heapify(queue)
        while queue:
            expected, run = heapq.heappop(queue)
            saved, home, users = self._plan(run, runs[run])
            if home is None:
                continue
            if saved == -expected:
                self._share(run, home, users)
            heapq.heappush(queue, (-saved, run))
        return "".join(f"{text}\n" for line in self.lines for text in (line.text, *line.routines))


if __name__ == "__main__":
    sys.stdout.write(Outliner(sys.stdin.read(), set(sys.argv[1:])).shrink())

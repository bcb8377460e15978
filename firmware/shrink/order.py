"""Orders the sections so that calls between them are near enough to be short."""

from __future__ import annotations

import random
from collections import defaultdict

from listing import LIBRARY_DISTANCE, SHORT_CALL_REACH, TRANSFER, Section, likely_bytes

SWEEPS = 200
# The noise, in calls, that lets a section leave a good place for a better one later.
FIRST_HEAT = 2.0
PLACES_TRIED = 6


class _Layout:
    def __init__(self, sections: list[Section]) -> None:
        self.order = list(range(len(sections)))
        self._sizes = [sum(likely_bytes(line.text) for line in s.lines) for s in sections]
        library = len(sections)
        labels, transfers = {}, []
        for number, section in enumerate(sections):
            offset = 0
            for line in section.lines:
                if line.text.endswith(":"):
                    labels[line.text[:-1]] = number, offset
                elif found := TRANSFER.match(line.text):
                    transfers.append((number, offset, found[1]))
                offset += likely_bytes(line.text)
        # For each section: another that it calls or is called by, and how far its start would be
        # from the other's if the two ends of that call were in one place.
        self._links: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for number, offset, label in transfers:
            other, target = labels.get(label, (library, LIBRARY_DISTANCE))
            if other != number:
                self._links[number].append((other, target - offset))
                self._links[other].append((number, offset - target))
        self._starts = [0] * (library + 1)
        self._place()

    def _place(self) -> None:
        address = 0
        for number in self.order:
            self._starts[number] = address
            address += self._sizes[number]
        self._starts[-1] = address

    def _far_from(self, number: int, start: int) -> int:
        links, starts = self._links[number], self._starts
        return sum(abs(starts[other] + shift - start) > SHORT_CALL_REACH for other, shift in links)

    def far_calls(self) -> int:
        return sum(self._far_from(number, start) for number, start in enumerate(self._starts)) // 2

    def sweep(self, chance: random.Random, heat: float) -> None:
        for number in chance.sample(self.order[1:], len(self.order) - 1):
            beside = [number, *chance.choices(self.order[1:], k=PLACES_TRIED)]
            best = min(
                beside,
                key=lambda other: self._far_from(number, self._starts[other])
                + chance.gauss(0, heat),
            )
            if best != number:
                self.order.remove(number)
                self.order.insert(self.order.index(best), number)
                self._place()


def reorder(sections: list[Section]) -> None:
    layout, chance = _Layout(sections), random.Random(0)
    best = layout.far_calls(), list(layout.order)
    for sweep in range(SWEEPS):
        layout.sweep(chance, FIRST_HEAT * (1 - sweep / SWEEPS))
        best = min(best, (layout.far_calls(), list(layout.order)))
    sections[:] = [sections[number] for number in best[1]]

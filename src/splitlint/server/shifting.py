"""Moves findings along with the text, for as long as there is no newer analysis to trust."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from operator import eq
from typing import NamedTuple

from splitlint.base.findings import Finding, Location
from splitlint.server.buffers import Buffer
from splitlint.server.positions import IndexedText

# Matching takes quadratic time, so a longer stretch of changes counts as one.
_MOST_LINES_MATCHED = 1000


class Hunk(NamedTuple):
    """The old text from `start` to `end` became the new text from `new_start` to `new_end`."""

    start: int
    end: int
    new_start: int
    new_end: int


def hunks_between(old: IndexedText, new: IndexedText) -> list[Hunk]:
    head, tail = _shared_ends(old.lines, new.lines)
    before = old.lines[head : len(old.lines) - tail]
    after = new.lines[head : len(new.lines) - tail]
    blocks = [(0, len(before), 0, len(after))]
    if max(len(before), len(after)) <= _MOST_LINES_MATCHED:
        opcodes = SequenceMatcher(None, before, after).get_opcodes()
        blocks = [opcode[1:] for opcode in opcodes if opcode[0] != "equal"]
    hunks = []
    for first, last, new_first, new_last in blocks:
        start, end = old.starts[head + first], old.starts[head + last]
        new_start, new_end = new.starts[head + new_first], new.starts[head + new_last]
        left, right = _shared_ends(old.source[start:end], new.source[new_start:new_end])
        hunks.append(Hunk(start + left, end - right, new_start + left, new_end - right))
    return hunks


def _shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many items the two share at their start, and then at their end."""
    head = sum(takewhile(bool, map(eq, old, new)))
    return head, sum(takewhile(bool, map(eq, reversed(old[head:]), reversed(new[head:]))))


class Shift:
    """One change to one buffer."""

    def __init__(self, old: Buffer, new: Buffer) -> None:
        self._old = old
        self._new = new
        self._path = str(old.path)
        self._hunks: dict[int | None, list[Hunk]] = {}

    def finding(self, finding: Finding) -> Finding | None:
        """None if its code was deleted."""
        location = self._place(finding.location)
        related = tuple(
            item._replace(location=place)
            for item in finding.related
            if (place := self._place(item.location))
        )
        return location and finding._replace(location=location, related=related)

    def _place(self, place: Location) -> Location | None:
        if place.path != self._path:
            return place
        part = self._old.parts.get(place.cell)
        if part is None or part.uri not in self._new.cell_of:
            return None
        cell = self._new.cell_of[part.uri]
        text = self._new.parts[cell].text
        if text is part.text:
            return place._replace(cell=cell)
        if cell not in self._hunks:
            self._hunks[cell] = hunks_between(part.text, text)
        start, end = part.text.span(place)
        new_start = _moved_start(start, self._hunks[cell])
        new_end = _moved_end(end, self._hunks[cell]) if end > start else new_start
        if new_end <= new_start and end > start:
            return None
        ends = (*text.line_and_column(new_start), *text.line_and_column(new_end))
        return Location(place.path, cell, *ends)


def _moved_start(offset: int, hunks: list[Hunk]) -> int:
    """Text that is typed at the edge of a span stays outside it."""
    if not (count := bisect_right(hunks, offset, key=lambda hunk: hunk.start)):
        return offset
    hunk = hunks[count - 1]
    return hunk.new_end + max(offset - hunk.end, 0)


def _moved_end(offset: int, hunks: list[Hunk]) -> int:
    if not (count := bisect_left(hunks, offset, key=lambda hunk: hunk.start)):
        return offset
    hunk = hunks[count - 1]
    return hunk.new_start if offset <= hunk.end else hunk.new_end + offset - hunk.end

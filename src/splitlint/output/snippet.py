"""Source lines with their spans underlined and labelled."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from splitlint.base.findings import Location
from splitlint.output.text import Paint, printable, width

_LONGEST_LINE = 120  # Characters of a line that are shown at once.
_LEAD_IN = 20  # Characters kept before a span, where its line is cut.
_LONGEST_SPAN = 4  # Lines. A longer span loses its middle.
_CUT = "..."


class Underline(NamedTuple):
    location: Location
    label: str
    symbol: str
    color: str


class _Underline(NamedTuple):
    start: int
    end: int
    mark: Underline
    labelled: bool


class Gutter(NamedTuple):
    digits: int
    paint: Paint

    def __call__(self, symbol: str = "|", number: int | str = "") -> str:
        return self.paint(f"{number:>{self.digits}} {symbol}", fg="blue", bold=True)


def snippet(lines: Sequence[str], marks: Sequence[Underline], gutter: Gutter) -> Iterator[str]:
    """`lines` are those of one file or cell, without line ends."""
    underlines: dict[int, list[_Underline]] = defaultdict(list)
    for mark in marks:
        for number, underline in _underlines(lines, mark):
            underlines[number].append(underline)
    for number in sorted(underlines):
        if number - 1 not in underlines and number != min(underlines):
            yield gutter(":")
        yield from _line(number, lines[number - 1], underlines[number], gutter)


def _underlines(lines: Sequence[str], mark: Underline) -> Iterator[tuple[int, _Underline]]:
    span = mark.location
    last = min(span.end_line, len(lines))
    if span.line < last == span.end_line and span.end_column == 1:
        last -= 1
    numbers: Sequence[int] = range(span.line, last + 1)
    if len(numbers) > _LONGEST_SPAN:
        numbers = (*numbers[:2], last)
    for number in numbers:
        line = lines[number - 1]
        start = span.column - 1 if number == span.line else len(line) - len(line.lstrip())
        end = span.end_column - 1 if number == span.end_line else len(line.rstrip())
        yield number, _Underline(start, end, mark, labelled=number == last)


def _line(number: int, line: str, underlines: list[_Underline], gutter: Gutter) -> Iterator[str]:
    """A long line is shown through a window, and again for a span that starts beyond it."""
    left = right = -1
    drawn = set()
    for start, end, mark, labelled in sorted(underlines, key=lambda underline: underline.start):
        if left < 0 or (right < len(line) and min(end, start + _LEAD_IN) >= right):
            in_view = len(line) <= _LONGEST_LINE or max(start + 1, end) <= _LONGEST_LINE
            left = 0 if in_view else max(0, start - _LEAD_IN)
            right = left + _LONGEST_LINE
            opening = _CUT if left else ""
            closing = _CUT if right < len(line) else ""
            yield f"{gutter('|', number)} {opening}{_shown(line[left:right])}{closing}".rstrip()
        repeated = (start, end) in drawn
        if not labelled and (repeated or start >= end):
            continue
        drawn.add((start, end))
        indent = " " * (width(_shown(line[left:start])) + (len(_CUT) if left else 0))
        symbol = " " if repeated else mark.symbol
        symbols = symbol * max(1, width(_shown(line[start : min(end, right)])))
        text = f"{symbols} {printable(mark.label)}".rstrip() if labelled else symbols
        yield f"{gutter()} {indent}{gutter.paint(text, fg=mark.color, bold=True)}"


def _shown(source: str) -> str:
    return printable(source.replace("\t", "    "))

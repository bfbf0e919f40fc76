"""Converts between our locations and the protocol's positions.

The protocol ends lines only at LF, CRLF and CR. pygls also ends them at a form feed or U+2028,
so its own documents are not used.
"""

from __future__ import annotations

import re
from bisect import bisect_right
from functools import cached_property
from itertools import accumulate

from lsprotocol import types
from pygls.workspace import PositionCodec

from splitlint.base.findings import Location

_AFTER_LINE_END = re.compile(r"(?<=\n)|(?<=\r)(?!\n)")


class IndexedText:
    """Offsets count code points. A place past the end of a line, or of the text, is that end."""

    def __init__(self, source: str) -> None:
        self.source = source

    @cached_property
    def lines(self) -> list[str]:
        """With their ends. The last line has none, and may be empty."""
        if "\r" in self.source:
            return _AFTER_LINE_END.split(self.source)
        *ended, last = self.source.split("\n")
        return [*(f"{line}\n" for line in ended), last]

    @cached_property
    def starts(self) -> list[int]:
        """The offset of each line, and then of the text's end."""
        return [0, *accumulate(map(len, self.lines))]

    def span(self, place: Location) -> tuple[int, int]:
        start = self._offset(place.line - 1, place.column - 1)
        return start, self._offset(place.end_line - 1, place.end_column - 1)

    def line_and_column(self, offset: int) -> tuple[int, int]:
        """Both count from 1."""
        line = bisect_right(self.starts, offset, hi=len(self.lines))
        return line, offset - self.starts[line - 1] + 1

    def client_range(self, start: int, end: int, codec: PositionCodec) -> types.Range:
        return types.Range(self._position(start, codec), self._position(end, codec))

    def client_offset(self, position: types.Position, codec: PositionCodec) -> int:
        column = position.character
        if position.line < len(self.lines) and not (line := self.lines[position.line]).isascii():
            ends = list(accumulate(map(codec.client_num_units, line[:column])))
            column = bisect_right(ends, column)
        return self._offset(position.line, column)

    def changed(
        self, change: types.TextDocumentContentChangeEvent, codec: PositionCodec
    ) -> IndexedText:
        """Clients send ranges for a notebook's cells, whichever kind of sync was asked for."""
        if isinstance(change, types.TextDocumentContentChangeWholeDocument):
            return IndexedText(change.text)
        start = self.client_offset(change.range.start, codec)
        end = self.client_offset(change.range.end, codec)
        return IndexedText(self.source[:start] + change.text + self.source[end:])

    def _offset(self, line: int, column: int) -> int:
        if line >= len(self.lines):
            return len(self.source)
        return self.starts[line] + min(column, len(self.lines[line].rstrip("\r\n")))

    def _position(self, offset: int, codec: PositionCodec) -> types.Position:
        line, column = self.line_and_column(offset)
        before = self.lines[line - 1][: column - 1]
        units = len(before) if before.isascii() else codec.client_num_units(before)
        return types.Position(line - 1, units)

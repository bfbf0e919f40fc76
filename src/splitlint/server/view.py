"""The editor's side of a location: a URI, and a range in the client's units."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

from lsprotocol import types
from pygls.workspace import PositionCodec

from splitlint.base.findings import Finding, Location
from splitlint.engine.originals import Originals
from splitlint.server.board import anchor
from splitlint.server.buffers import Buffer
from splitlint.server.positions import IndexedText
from splitlint.sources.document import Document


class SelectedText(NamedTuple):
    """A stretch of one script or cell, as offsets."""

    buffer: Buffer
    cell: int | None
    start: int
    end: int

    @property
    def text(self) -> IndexedText:
        return self.buffer.parts[self.cell].text

    def whole_lines(self) -> SelectedText:
        first, last = (self.text.line_and_column(offset)[0] for offset in (self.start, self.end))
        start, end = self.text.span(Location("", None, first, 1, last, len(self.text.source) + 1))
        return self._replace(start=start, end=end)

    def touched(self, findings: Iterable[Finding]) -> list[Finding]:
        return [finding for finding in findings if self._touches(anchor(finding, self.buffer))]

    def _touches(self, place: Location) -> bool:
        start, end = self.text.span(place)
        return place.cell == self.cell and start <= self.end and self.start <= end


class View:
    """Remembers what it has read from disk, so make a new one for each message."""

    def __init__(
        self,
        buffers: Mapping[Path, Buffer],
        codec: PositionCodec,
        capabilities: types.ClientCapabilities,
    ) -> None:
        self.buffers = buffers
        self.codec = codec
        self._capabilities = capabilities
        self._originals = Originals()

    def capability(self, name: str) -> Any:
        """`name` is a dotted path into the client's capabilities. None if it leads nowhere."""
        try:
            return attrgetter(name)(self._capabilities)
        except AttributeError:
            return None

    def selection(
        self, uri: str, start: types.Position, end: types.Position
    ) -> SelectedText | None:
        """None if the document is not open."""
        for buffer in self.buffers.values():
            if uri in buffer.cell_of:
                cell = buffer.cell_of[uri]
                text = buffer.parts[cell].text
                offsets = (text.client_offset(position, self.codec) for position in (start, end))
                return SelectedText(buffer, cell, *offsets)
        return None

    def document(self, place: Location) -> Document:
        buffer = self.buffers.get(Path(place.path))
        return buffer.document if buffer else self._originals.document(place.path)

    def location(self, place: Location) -> types.Location:
        path = Path(place.path)
        if path in self.buffers and (part := self.buffers[path].parts.get(place.cell)):
            return types.Location(part.uri, self._range(part.text, place))
        if place.cell is None:
            text = IndexedText("\n".join(self._originals.lines(place)))
            return types.Location(path.as_uri(), self._range(text, place))
        # The cells of a notebook that is not open have no URI.
        line = self._originals.document(place.path).json_line(place.cell, place.line)
        start = types.Position(line - 1, 0)
        return types.Location(path.as_uri(), types.Range(start, start))

    def _range(self, text: IndexedText, place: Location) -> types.Range:
        return text.client_range(*text.span(place), self.codec)

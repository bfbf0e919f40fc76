"""The text that findings point into, read again once the analysis is over."""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from splitlint.base.findings import Location
from splitlint.sources.document import Document
from splitlint.sources.errors import UnreadableError

_DOCUMENTS_KEPT = 16  # Findings come sorted by file, so a few are enough.


class Originals:
    """`contents` stand in for files, as standard input does, and so do an editor's `buffers`."""

    def __init__(
        self,
        contents: Mapping[Path, bytes] | None = None,
        buffers: Mapping[Path, Document] | None = None,
    ) -> None:
        self._buffers = buffers or {}
        self._contents = contents or {}
        self.document = lru_cache(_DOCUMENTS_KEPT)(self._read)

    def _read(self, name: str) -> Document:
        """A file that cannot be read is empty here: its finding says why."""
        path = Path(name)
        if path in self._buffers:
            return self._buffers[path]
        try:
            if path in self._contents:
                return Document.from_bytes(path, self._contents[path])
            return Document.read(path)
        except UnreadableError:
            return Document.from_cells(path, [])

    def is_unsaved(self, name: str) -> bool:
        return Path(name) in self._contents

    def lines(self, location: Location) -> list[str]:
        """All lines of the location's file or cell; none if it has no text."""
        lines = self.document(location.path).lines(location.cell)
        return [] if lines == [""] else lines

    def text(self, location: Location) -> str:
        lines = self.lines(location)[location.line - 1 : location.end_line]
        if lines:
            lines[-1] = lines[-1][: location.end_column - 1]
            lines[0] = lines[0][location.column - 1 :]
        return "\n".join(lines)

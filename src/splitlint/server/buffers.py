"""What is open in the editor. A change makes a new buffer, so that a check can keep the old one."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.uris import to_fs_path
from pygls.workspace import PositionCodec

from splitlint.base.paths import absolute_path
from splitlint.server.positions import IndexedText
from splitlint.sources.contents import digest
from splitlint.sources.document import Document
from splitlint.sources.markdown import MARKDOWN, QUARTO
from splitlint.sources.notebook import headings_in

# JupyterLab sends a notebook as one script, at its own path but inside this folder.
_JUPYTER_SHADOW = ".virtual_documents"
_TEXTS = (".py", QUARTO, MARKDOWN)


class BufferPart(NamedTuple):
    """One of the protocol's text documents: a script, or a cell."""

    uri: str
    version: int | None
    text: IndexedText
    is_python: bool
    is_prose: bool = False  # A Markdown cell, which keeps its language if only its kind changes.

    @property
    def is_code(self) -> bool:
        return self.is_python and not self.is_prose

    @classmethod
    def opened(cls, item: types.TextDocumentItem) -> BufferPart:
        is_python = "python" in item.language_id.lower() or item.uri.lower().endswith(_TEXTS)
        return cls(item.uri, item.version, IndexedText(item.text), is_python)

    def changed(
        self,
        version: int,
        changes: Iterable[types.TextDocumentContentChangeEvent],
        codec: PositionCodec,
    ) -> BufferPart:
        text = self.text
        for change in changes:
            text = text.changed(change, codec)
        return self._replace(version=version, text=text)


class Buffer:
    """`parts` are keyed as locations are: by the cell's number, or by None for a script."""

    def __init__(self, path: Path, parts: Mapping[int | None, BufferPart]) -> None:
        self.path = path
        self.parts = parts

    @cached_property
    def cell_of(self) -> dict[str, int | None]:
        return {part.uri: cell for cell, part in self.parts.items()}

    @cached_property
    def document(self) -> Document:
        # A form feed, which Python passes over, keeps the columns after a byte order mark.
        sources = {
            cell: f"\f{source[1:]}" if (source := part.text.source)[:1] == "\ufeff" else source
            for cell, part in self.parts.items()
            if part.is_code
        }
        prose = (part.text.source for part in self.parts.values() if part.is_prose)
        return Document(self.path, sources, headings=[h for e in prose for h in headings_in(e)])


def path_of(uri: str, root: Path) -> Path:
    """A document that is no file, such as an untitled one, is given a name in `root`."""
    name = to_fs_path(uri)
    if not name or "\0" in name:
        return root / f"untitled-{digest(ascii(uri).encode())}.py"
    return absolute_path(Path(*(part for part in Path(name).parts if part != _JUPYTER_SHADOW)))


def opened_notebook(
    path: Path, cells: Sequence[types.NotebookCell], items: Sequence[types.TextDocumentItem]
) -> Buffer:
    return _notebook(path, _cells(cells, {item.uri: BufferPart.opened(item) for item in items}))


def changed_notebook(
    notebook: Buffer, change: types.NotebookDocumentCellChanges, codec: PositionCodec
) -> Buffer:
    parts = list(notebook.parts.values())
    if structure := change.structure:
        # A cell that only moves is not opened again.
        known = {
            part.uri: part for part in (*parts, *map(BufferPart.opened, structure.did_open or ()))
        }
        splice = structure.array
        parts[splice.start : splice.start + splice.delete_count] = _cells(splice.cells or (), known)
    by_uri = {part.uri: part for part in parts}
    by_uri |= {part.uri: part for part in _cells(change.data or (), by_uri)}
    for content in change.text_content or ():
        if part := by_uri.get(content.document.uri):
            by_uri[part.uri] = part.changed(content.document.version, content.changes, codec)
    return _notebook(notebook.path, [by_uri[part.uri] for part in parts])


def _cells(
    cells: Iterable[types.NotebookCell], known: Mapping[str, BufferPart]
) -> list[BufferPart]:
    parts = []
    for cell in cells:
        part = known.get(cell.document) or BufferPart(
            cell.document, None, IndexedText(""), is_python=False
        )
        parts.append(part._replace(is_prose=cell.kind != types.NotebookCellKind.Code))
    return parts


def _notebook(path: Path, parts: list[BufferPart]) -> Buffer:
    return Buffer(path, dict(enumerate(parts, 1)))

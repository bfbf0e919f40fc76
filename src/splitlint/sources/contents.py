"""The content of the user's files as one run sees it, each read once where memory allows."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from splitlint.sources.document import Document, read_bytes
from splitlint.sources.errors import UnreadableError
from splitlint.sources.imports import scripts_run_in
from splitlint.sources.magics import is_kept_or_dropped

# The files that are read first stay in memory, up to this much.
_KEPT_BYTES = 8 * 10**6
# So does the code of later ones, which is a small part of a notebook with outputs.
_KEPT_CHARACTERS = 16 * 10**6
# A larger YAML, JSON or SQL file is data.
SETTINGS_BYTES = 10**6


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


def statuses(paths: Iterable[Path | str]) -> Iterator[tuple[str, int, int, int]]:
    """These change whenever one of the files does."""
    for path in paths:
        try:
            status = os.stat(path)  # noqa: PTH116
        except OSError:
            continue
        yield str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Contents:
    """Remembers what it has seen on disk, so make a new one for each run.

    `buffers` are documents with unsaved changes, which stand in for their files. `stand_ins` do
    the same for files of any kind, and there None stands for a file that does not exist.
    """

    def __init__(
        self,
        buffers: Mapping[Path, Document] | None = None,
        stand_ins: Mapping[Path, bytes | None] | None = None,
    ) -> None:
        self.buffers = buffers or {}
        self.stand_ins = stand_ins or {}
        self._listings: dict[Path, frozenset[str]] = {}
        self._digests: dict[Path, str] = {}
        self._contents: dict[Path, bytes] = {}
        self._documents: dict[Path, Document] = {}
        self._room = _KEPT_BYTES
        self._texts: dict[Path, str] = {}
        self._scripts: dict[Path, list[str]] = {}
        self._room_for_texts = _KEPT_CHARACTERS
        self._changes: dict[Path, dict[str, bool]] = {}  # For each folder, which names exist.
        for path, content in self.stand_ins.items():
            for step in (path, *path.parents[:-1]) if content is not None else (path,):
                self._changes.setdefault(step.parent, {})[step.name] = content is not None

    def document(self, path: Path) -> Document:
        """Raises `UnreadableError`."""
        if path in self.buffers:
            return self.buffers[path]
        document = self._documents.get(path) or Document.from_bytes(path, self._read(path))
        if path in self._contents:
            self._documents[path] = document
        return document

    def text(self, path: Path) -> str:
        """The file's Python; empty if it cannot be read."""
        if path in self._texts and path not in self.buffers:
            return self._texts[path]
        try:
            document = self.document(path)
        except UnreadableError:
            document = Document.from_cells(path, [])
        text = document.text
        if self._room_for_texts > 0 and path not in self._contents and path not in self.buffers:
            self._scripts[path] = scripts_run_in(document)
            self._room_for_texts -= len(text)
            self._texts[path] = text
        return text

    def scripts_run_by(self, path: Path) -> list[str]:
        """What `%run` names, which the file's Python leaves out."""
        if path not in self._scripts or path in self.buffers:
            try:
                self._scripts[path] = scripts_run_in(self.document(path))
            except UnreadableError:
                self._scripts[path] = []
        return self._scripts[path]

    def settings_text(self, path: Path) -> str | None:
        """None if the file cannot be read, or is too large to be settings."""
        try:
            if path in self.stand_ins or path.stat().st_size <= SETTINGS_BYTES:
                return self._read(path).decode("utf-8-sig", "replace")
        except (OSError, ValueError, UnreadableError):
            pass
        return None

    def digest(self, path: Path) -> str:
        if path not in self._digests:
            try:
                data = self._read(path)
                self._digests.setdefault(path, digest(data))
            except UnreadableError as error:
                self._digests[path] = str(error)
        return self._digests[path]

    def lines_with(self, path: Path, ascii_word: str) -> list[str]:
        """The lines of the file's code that hold the word, and perhaps some that do not run.

        A file is decoded only where it must be, or to spare reading it again and again.
        """
        word, kept = ascii_word.encode(), self._contents.get(path)
        if kept is not None and word not in kept and path not in self.buffers:
            return []
        was_let_go = kept is None and path in self._digests
        is_decoded = path in self.buffers or path in self._texts
        if not (is_decoded or (was_let_go and self._room_for_texts > 0)):
            try:
                lines = list(_lines_with(self._read(path), word))
                if lines and path.suffix != ".py":
                    lines = self.document(path).written_lines_with(ascii_word)
            except UnreadableError:
                return []
            if all(map(is_kept_or_dropped, lines)):
                return lines
        code = "\n%run ".join([self.text(path), *self.scripts_run_by(path)])
        return list(_lines_with(code.encode(), word))

    def listing(self, folder: Path) -> frozenset[str]:
        """Empty for anything but a folder that can be read."""
        if folder not in self._listings:
            try:
                names = os.listdir(folder)  # noqa: PTH208
            except (OSError, ValueError):
                names = []
            names += [path.name for path in self.buffers if path.parent == folder]
            exists = dict.fromkeys(names, True) | self._changes.get(folder, {})
            self._listings[folder] = frozenset(filter(exists.get, exists))
        return self._listings[folder]

    def _read(self, path: Path) -> bytes:
        if path in self._contents:
            return self._contents[path]
        data = self.stand_ins[path] if path in self.stand_ins else _read_file(path)
        if data is None:
            raise UnreadableError("the file does not exist")
        if len(data) <= self._room and path not in self._digests:
            self._room -= len(data)
            self._contents[path] = data
        elif self._digests.setdefault(path, current := digest(data)) != current:
            # A file that changes during the run gets a digest that no content has.
            self._digests[path] = "changed"
        return data


def _lines_with(data: bytes, word: bytes) -> Iterator[str]:
    end = 0
    while (found := data.find(word, end)) >= 0:
        start = data.rfind(b"\n", 0, found) + 1
        end = data.find(b"\n", found) + 1 or len(data)
        lines = data[start:end].splitlines()  # A lone carriage return ends a line too.
        yield from (line.decode(errors="replace") for line in lines if word in line)


def _read_file(path: Path) -> bytes:
    try:
        return read_bytes(path)
    except UnreadableError:
        if os.path.isdir(path):  # noqa: PTH112
            raise UnreadableError("it is a folder that cannot be listed") from None
        raise

"""The user's own files as one run sees them: project roots, modules and content."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from splitlint.base.knowledge import LIBRARIES
from splitlint.sources.discovery import INSTALL_FOLDERS, SUFFIXES, walk
from splitlint.sources.document import Document, read_bytes
from splitlint.sources.errors import UnreadableError
from splitlint.sources.imports import imports_in
from splitlint.sources.magics import is_kept_or_dropped

_MARKERS = ("pyproject.toml", "splitlint.toml", ".git")
# The files that are read first stay in memory, up to this much.
_KEPT_BYTES = 8 * 10**6
# So does the code of later ones, which is a small part of a notebook with outputs.
_KEPT_CHARACTERS = 16 * 10**6


class Project(NamedTuple):
    root: Path
    is_marked: bool  # Without a marker, the project is just one folder.


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:32]


class ProjectFiles:
    """Remembers what it has seen on disk, so make a new one for each run.

    `buffers` are documents with unsaved changes, which stand in for their files.
    """

    def __init__(self, buffers: Mapping[Path, Document] | None = None) -> None:
        self.buffers = buffers or {}
        self._listings: dict[Path, frozenset[str]] = {}
        self._projects: dict[Path, Project] = {}
        self._modules: dict[tuple[str, str, int], Path | None] = {}
        self._search_paths: dict[Path, list[Path]] = {}
        self._wrappers: dict[Path, bool] = {}
        self._members: dict[Project, list[Path]] = {}
        self._stamps: dict[Project, str] = {}
        self._digests: dict[Path, str] = {}
        self._imported: dict[Path, list[Path]] = {}
        self._contents: dict[Path, bytes] = {}
        self._documents: dict[Path, Document] = {}
        self._room = _KEPT_BYTES
        self._texts: dict[Path, str] = {}
        self._room_for_texts = _KEPT_CHARACTERS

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
            text = self.document(path).text
        except UnreadableError:
            text = ""
        if self._room_for_texts > 0 and path not in self._contents and path not in self.buffers:
            self._room_for_texts -= len(text)
            self._texts[path] = text
        return text

    def digest(self, path: Path) -> str:
        if path not in self._digests:
            try:
                data = self._read(path)
                self._digests.setdefault(path, digest(data))
            except UnreadableError as error:
                self._digests[path] = str(error)
        return self._digests[path]

    def excerpts(self, path: Path, ascii_word: str, width: int) -> bytes:
        """Up to `width` bytes before each occurrence of the word, each still followed by it.

        A file is decoded only to spare reading it again and again.
        """
        was_let_go = path in self._digests and path not in self._contents
        if path in self.buffers or path in self._texts or (was_let_go and self._room_for_texts > 0):
            data = self.text(path).encode()
        else:
            try:
                data = self._read(path)
            except UnreadableError:
                return b""
        word = ascii_word.encode()
        return b"".join([before[-width:] + word for before in data.split(word)[:-1]])

    def lines_with(self, path: Path, word: str) -> list[str]:
        """The lines of the file's Python that hold the word, and perhaps some that do not run."""
        if path in self._contents and path not in self.buffers:
            with suppress(UnreadableError):
                lines = self.document(path).written_lines_with(word)
                if all(map(is_kept_or_dropped, lines)):
                    return lines
        return [line for line in self.text(path).split("\n") if word in line]

    def imported_by(self, path: Path) -> list[Path]:
        """The project's own modules that the file imports directly."""
        if path not in self._imported:
            names = imports_in(self.text(path))
            found = (self.find_module(name, path, level) for name, level in names)
            self._imported[path] = [module for module in found if module]
        return self._imported[path]

    def _read(self, path: Path) -> bytes:
        if path in self._contents:
            return self._contents[path]
        data = read_bytes(path)
        if len(data) <= self._room and path not in self._digests:
            self._room -= len(data)
            self._contents[path] = data
        elif self._digests.setdefault(path, current := digest(data)) != current:
            # A file that changes during the run gets a digest that no content has.
            self._digests[path] = "changed"
        return data

    def project_of(self, path: Path) -> Project:
        folder = path.parent
        if folder not in self._projects:
            marked = (
                Project(above, is_marked=True)
                for above in path.parents
                if any(os.path.lexists(above / marker) for marker in _MARKERS)
            )
            self._projects[folder] = next(marked, Project(folder, is_marked=False))
        return self._projects[folder]

    def members(self, project: Project) -> list[Path]:
        """The project's scripts and notebooks."""
        if project not in self._members:
            if project.is_marked:
                found = set(walk(project.root))
            else:
                names = self._listing(project.root)
                found = {project.root / name for name in names if name.endswith(SUFFIXES)}
            found.update(path for path in self.buffers if self.project_of(path) == project)
            self._members[project] = sorted(found, key=str)
        return self._members[project]

    def stamp(self, project: Project) -> str:
        """Changes whenever one of the project's files does. Reads none of them."""
        if project not in self._stamps:
            self._stamps[project] = digest(ascii(list(_statuses(self.members(project)))).encode())
        return self._stamps[project]

    def find_module(self, name: str, importer: Path, level: int = 0) -> Path | None:
        """A module's file, a package's `__init__.py`, or the folder of a namespace package."""
        key = (name, os.path.dirname(importer), level)  # noqa: PTH120
        if key not in self._modules:
            folders = list(importer.parents)[level - 1 : level] if level else self._roots(importer)
            parts = name.split(".") if name else []
            if not level:
                top = name.partition(".")[0]
                folders = [f for f in folders if not _holds_as_library(f, top, importer)]
            found = [module for folder in folders if (module := self._find(folder, parts))]
            if len(parts) == 1 and not level:
                found = [module for module in found if not self._wraps_library(module, name)]
            # As in Python, a real module anywhere on the path wins over a bare folder.
            self._modules[key] = min(found, key=lambda path: path.suffix != ".py", default=None)
        return self._modules[key]

    def _wraps_library(self, module: Path, name: str) -> bool:
        """A `models/xgboost.py` that imports `xgboost` is not what that name stands for."""
        if module.name != f"{name}.py":
            return False
        if module not in self._wrappers:
            self._wrappers[module] = (name, 0) in imports_in(self.text(module))
        return self._wrappers[module]

    def _roots(self, importer: Path) -> list[Path]:
        """The folders that an absolute import may start from, nearest first."""
        if importer.parent not in self._search_paths:
            project = self.project_of(importer)
            folders = []
            for folder in importer.parents:
                folders.append(folder)
                inside = folder != project.root and project.is_marked
                if not inside and (project.is_marked or "__init__.py" not in self._listing(folder)):
                    break
            if project.is_marked and "__init__.py" in self._listing(project.root):
                folders.append(project.root.parent)
            folders += [folder / "src" for folder in folders if "src" in self._listing(folder)]
            self._search_paths[importer.parent] = folders
        return self._search_paths[importer.parent]

    def _find(self, folder: Path, parts: list[str]) -> Path | None:
        for index, part in enumerate(parts, 1):
            names = self._listing(folder)
            is_package = part in names and "__init__.py" in self._listing(folder / part)
            if index == len(parts) and not is_package and f"{part}.py" in names:
                return folder / f"{part}.py"
            if part not in names:
                return None
            folder /= part
        names = self._listing(folder)
        if "__init__.py" in names:
            return folder / "__init__.py"
        return folder if self._holds_python(folder) else None

    def _holds_python(self, folder: Path, depth: int = 2) -> bool:
        """A folder of data named `datasets` must not hide the library of that name."""
        names = self._listing(folder)
        return any(name.endswith(".py") for name in names) or (
            depth > 0
            and any(self._holds_python(folder / n, depth - 1) for n in names if n.isidentifier())
        )

    def _listing(self, folder: Path) -> frozenset[str]:
        if folder not in self._listings:
            try:
                names = os.listdir(folder)  # noqa: PTH208
            except (OSError, ValueError):
                names = []
            names += [path.name for path in self.buffers if path.parent == folder]
            self._listings[folder] = frozenset(names)
        return self._listings[folder]


def _holds_as_library(folder: Path, package: str, importer: Path) -> bool:
    """Among installed packages, only the importer's own is followed, unless it has a model."""
    return folder.name in INSTALL_FOLDERS and (
        not importer.is_relative_to(folder / package) or (LIBRARIES / f"{package}.toml").exists()
    )


def _statuses(paths: list[Path]) -> Iterator[tuple[str, int, int, int]]:
    for path in paths:
        try:
            status = path.stat()
        except OSError:
            continue
        yield str(path), status.st_size, status.st_mtime_ns, status.st_ctime_ns

"""The interpreter's only view of files other than the one being checked."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from splitlint.base.findings import Location
from splitlint.base.paths import absolute_path
from splitlint.sources.discovery import is_settings
from splitlint.sources.document import Document
from splitlint.sources.errors import UnreadableError
from splitlint.sources.inquiry import Inquiry, files_read
from splitlint.syntax.parsed import ParsedFile, Problem, parse
from splitlint.syntax.parser import Batches

# The tree of ordinary code takes about 25 bytes for each of its characters.
_KEPT_CHARACTERS = 6_000_000


class Trees:
    """The imported files that were parsed last, shared between the files that are checked.

    An editor keeps one for its whole life, with `incremental` set: a file that is checked again
    is then parsed only where it changed.
    """

    def __init__(self, *, incremental: bool = False) -> None:
        self._batches = Batches() if incremental else None
        self._kept: dict[Path, ParsedFile] = {}
        self._characters = 0
        self._expected: set[Path] = set()

    def expect(self, modules: Iterable[Path]) -> None:
        """Others import these, so the tree from a check of one is worth keeping."""
        self._expected.update(modules)

    def checked(self, document: Document) -> ParsedFile:
        if not self._batches and (document.path in self._expected or document.path in self._kept):
            return self.imported(document)
        self._batches = self._batches and Batches(self._batches)
        return parse(document, self._batches)

    def release(self, checked: ParsedFile) -> None:
        if self._kept.get(checked.path) is not checked:
            checked.release()

    def imported(self, document: Document) -> ParsedFile:
        file = self._kept.get(document.path)
        return self.keep(
            file if file and file.document.has_same_source(document) else parse(document)
        )

    def keep(self, file: ParsedFile) -> ParsedFile:
        if earlier := self._kept.pop(file.path, None):
            self._characters -= len(earlier.document.text)
        self._characters += len(file.document.text)
        self._kept[file.path] = file
        while self._characters > _KEPT_CHARACTERS:
            self._characters -= len(self._kept.pop(next(iter(self._kept))).document.text)
        return file


class Workspace:
    """Serves the analysis of one file. A path always gives the same `ParsedFile`."""

    def __init__(self, checked: ParsedFile, inquiry: Inquiry, trees: Trees) -> None:
        self._inquiry = inquiry
        self._trees = trees
        self._outer: Workspace | None = None  # Of the run that this one is a writer for.
        self._checked = checked.path
        self._parsed: dict[Path, ParsedFile | None] = {checked.path: checked}
        self._modules: set[Path | None] = set()
        self._leading: dict[tuple[Path, bool], frozenset[str]] = {}
        self._problems: dict[Path, list[Problem]] = {}

    @property
    def problems(self) -> list[Problem]:
        """What could not be read or parsed of the modules that were imported and used."""
        own = (self._problems[path] for path in self._problems if path in self._modules)
        return [problem for problems in own for problem in problems]

    def apart(self, script: ParsedFile) -> Workspace:
        """For the run of another script, which other checks may then use too."""
        other = Workspace(self._trees.keep(script), self._inquiry.anew(), self._trees)
        other._outer = self
        other._problems[script.path] = script.problems
        other._inquiry.depend_on(script.path)
        return other

    def include(self, other: Workspace) -> None:
        """What the other's run has read counts as read by this one."""
        self._inquiry.include(other._inquiry)
        self._parsed = other._parsed | self._parsed
        self._problems |= other._problems
        self._modules |= other._modules

    def depends_on(self, paths: Iterable[Path]) -> bool:
        return not files_read(self._inquiry.records).isdisjoint(map(str, paths))

    def has_same_trees(self, other: Workspace) -> bool:
        """False once a module that the other has used was dropped, or parsed anew."""
        modules = (path for path, file in other._parsed.items() if file and not is_settings(path))
        return all(self._tree(path) is other._parsed[path] for path in modules)

    def _tree(self, path: Path) -> ParsedFile:
        if own := self._parsed.get(path):
            return self._trees.keep(own)
        if self._outer:
            return self._outer._tree(path)
        return self._trees.imported(self._inquiry.files.document(path))

    def find_module(self, name: str, importer: Path, level: int = 0) -> Path | None:
        """The project's own `.py` file, package `__init__.py` or namespace package folder."""
        path = self._inquiry.find_module(importer, name, level)
        self._modules.add(path)
        return path

    def find_file(self, name: str, reader: Path) -> Path | None:
        """The project's file or folder that a path in `reader` means, from any likely folder."""
        return self._inquiry.find_file(reader, name)

    def read_text(self, path: Path) -> str | None:
        """A settings or SQL file of the project. None for any other file, such as one of data."""
        path = absolute_path(path)
        is_readable = is_settings(path) and self._is_inside(path)
        return self._inquiry.read_settings(path) if is_readable else None

    def read_query(self, path: Path) -> str | None:
        """The text of a `.sql` file, which findings may then point into."""
        text = self.read_text(path)
        if text is not None and path not in self._parsed:
            self._parsed[path] = ParsedFile(Document.from_text(path, text), [], [])
        return text and text.replace("\r\n", "\n")

    def files_read(self) -> list[ParsedFile]:
        return [file for file in self._parsed.values() if file]

    def list_folder(self, folder: Path) -> list[str]:
        """The names of its settings and SQL files, then those of its folders, which end in `/`."""
        folder = absolute_path(folder)
        return self._inquiry.list_folder(folder) if self._is_inside(folder) else []

    def parsed(self, path: Path) -> ParsedFile | None:
        """None for a folder, and for a file of which nothing could be parsed."""
        if path not in self._parsed:
            try:
                file = self._tree(path)
                self._parsed[path] = file if file.body or not file.problems else None
                self._problems[path] = file.problems
            except UnreadableError as error:
                place = Location(str(path), None, error.line, 1, error.line, 1)
                self._problems[path] = [Problem(str(error), place)] if path.suffix else []
                self._parsed[path] = None
            self._inquiry.depend_on(path)
        return self._parsed[path]

    def writers_of(self, file_name: str, reader: Path) -> list[Path]:
        """The project's other files that may write a data file with this base name.

        More than `graph.MOST_WRITERS` of them stand for any number, and tell nothing.
        """
        return self._inquiry.writers_of(reader, file_name)

    def leading_names(self, module: Path, *, or_to_files: bool = False) -> frozenset[str]:
        """Its definitions that may lead to a model or a split, or to a file that is written."""
        key = module, or_to_files
        if key not in self._leading:
            self._leading[key] = frozenset(self._inquiry.leading_names(*key))
        return self._leading[key]

    def users_of_library(self, library: str, word: str, asker: Path) -> list[Path]:
        """The project's other files that import the library and hold the word."""
        return self._inquiry.users_of_library(asker, library, word)

    def registrants(self, registry: Path, script: Path) -> list[Path]:
        """Of all that `script` imports, the modules that use a decorator from `registry`."""
        return self._inquiry.registrants(script, str(registry))

    def is_called_elsewhere(self, function_name: str, definer: Path) -> bool:
        """Whether another file of the project imports `definer` and mentions this name."""
        return self._inquiry.is_called_elsewhere(definer, function_name)

    def key_uses(self, column: str, other_names: Iterable[str]) -> dict[str, str]:
        """Each `KeyUse` that other files make of a column, with the name of one such file."""
        return self._inquiry.key_uses(self._checked, column, *sorted(other_names))

    def _is_inside(self, path: Path) -> bool:
        return path.is_relative_to(self._inquiry.files.project_of(self._checked).root)

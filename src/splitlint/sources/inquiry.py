"""Everything that checking one file asks about other files, kept so that it can be asked again."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from splitlint.sources.discovery import is_settings
from splitlint.sources.graph import ProjectGraph
from splitlint.sources.imports import SCRIPT_LOADERS, imports_in
from splitlint.sources.mentions import Words
from splitlint.sources.project import Project, ProjectFiles
from splitlint.sources.reach import NameGraph
from splitlint.sources.registries import registrants
from splitlint.sources.relevance import Relevance, holds_trigger

_Answer = TypeVar("_Answer")
_SEARCHES = (
    "writers_of",
    "key_uses",
    "is_called_elsewhere",
    "users_of",
    "users_of_library",
    "registrants",
    "importers_of",
    "leading_names",
)
_LOOKUPS = ("depend_on", "read_settings", "list_folder", "find_file", "find_module")
_QUESTIONS = (*_LOOKUPS, "reaches_trigger", *_SEARCHES)


class Record(NamedTuple):
    """One question to an `Inquiry` and its answer, in types that JSON keeps."""

    question: str
    path: str
    arguments: list[Any]
    answer: Any
    stamp: str  # For a search: the state of the project that gave this answer.


def files_read(records: Sequence[Record]) -> frozenset[str]:
    """The files whose content an analysis has used."""
    return frozenset(r.path for r in records if r.question in ("depend_on", "read_settings"))


class Indexes:
    """What the inquiries of one run share. `original` lends its graphs to edited `files`."""

    def __init__(self, files: ProjectFiles, original: Indexes | None = None) -> None:
        self.files = files
        self._original = original
        self._graphs: dict[tuple[Project, frozenset[str], frozenset[str]], ProjectGraph] = {}
        self._relevance: dict[frozenset[str], Relevance] = {}
        self._reach: dict[frozenset[str], NameGraph] = {}

    def graph(self, path: Path, words: Words) -> ProjectGraph:
        if self._original:
            return self._original.graph(path, words)
        project = self.files.project_of(path)
        key = (project, words.writers, words.readers)
        if key not in self._graphs:
            self.files.stamp(project)  # Taken before any file is read, so it is never too new.
            self._graphs[key] = ProjectGraph(self.files, project, words)
        return self._graphs[key]

    def reach(self, words: frozenset[str]) -> NameGraph:
        if words not in self._reach:
            self._reach[words] = NameGraph(self.files, words)
        return self._reach[words]

    def relevance(self, triggers: frozenset[str]) -> Relevance:
        if triggers not in self._relevance:
            self._relevance[triggers] = Relevance(self.files, triggers)
        return self._relevance[triggers]


class Inquiry:
    """`words` is called only when needed, since loading the library models takes time."""

    def __init__(self, indexes: Indexes, words: Callable[[], Words]) -> None:
        self.files = indexes.files
        self._indexes = indexes
        self._words = words
        self._records: dict[tuple[object, ...], Record] = {}

    @property
    def records(self) -> list[Record]:
        return list(self._records.values())

    def anew(self) -> Inquiry:
        """One that has asked nothing yet."""
        return Inquiry(self._indexes, self._words)

    def include(self, other: Inquiry) -> None:
        self._records |= other._records

    def confirms(self, records: Sequence[Record]) -> bool:
        """Whether these questions still get these answers."""
        paths = {name: Path(name) for name in {record.path for record in records}}
        for record in records:
            path = paths[record.path]
            key = (record.question, path, *record.arguments)
            if record.question not in _QUESTIONS:
                return False
            if record.stamp and record.stamp == self._stamp(path):
                self._records[key] = record
            else:
                getattr(self, record.question)(path, *record.arguments)
                if self._records[key].answer != record.answer:
                    return False
        return True

    def is_modelling(self, path: Path, text: str) -> bool:
        """False only for code in which, with all that it imports, no rule can find anything."""
        if holds_trigger(text, self._words().triggers):
            return True
        modules = (self.find_module(path, name, level) for name, level in imports_in(text))
        may_run = any(call in text for call in ("magic(", *SCRIPT_LOADERS))
        names = self.files.scripts_run_by(path) if may_run else ()
        scripts = (self.find_file(path, name) for name in names)
        return any(self.reaches_trigger(each) for each in chain(modules, scripts) if each)

    def depend_on(self, path: Path) -> None:
        self._note("depend_on", path, (), self.files.digest(path))

    def read_settings(self, path: Path) -> str | None:
        text = self.files.settings_text(path)
        self._note("read_settings", path, (), text and self.files.digest(path))
        return text

    def list_folder(self, folder: Path) -> list[str]:
        """Its settings files, and with a slash at their end the folders in it."""
        paths = [folder / name for name in sorted(self.files.listing(folder))]
        names = [path.name for path in paths if is_settings(path)]
        names += [f"{path.name}/" for path in paths if self.files.listing(path)]
        return self._note("list_folder", folder, (), names)

    def find_file(self, reader: Path, name: str) -> Path | None:
        path = self.files.find_file(name, reader)
        self._note("find_file", reader, (name,), path and str(path))
        return path

    def find_module(self, importer: Path, name: str, level: int) -> Path | None:
        module = self.files.find_module(name, importer, level)
        self._note("find_module", importer, (name, level), module and str(module))
        return module

    def reaches_trigger(self, module: Path) -> bool:
        answer = self._indexes.relevance(self._words().triggers).reaches_trigger(module)
        return self._note("reaches_trigger", module, (), answer)

    def leading_names(self, module: Path, or_to_files: bool) -> list[str]:
        words = self._words().calls | (self._words().writers if or_to_files else frozenset())
        answer = self._indexes.reach(words).leading_names(module)
        return self._note("leading_names", module, (or_to_files,), answer)

    def writers_of(self, reader: Path, file_name: str) -> list[Path]:
        found = set(self.graph(reader).writers_of(file_name)) - {reader}
        return self._note_paths("writers_of", reader, (file_name,), found)

    def is_called_elsewhere(self, definer: Path, function_name: str) -> bool:
        answer = self.graph(definer).is_called_elsewhere(function_name, definer)
        return self._note("is_called_elsewhere", definer, (function_name,), answer)

    def key_uses(self, reader: Path, column: str, *names: str) -> dict[str, str]:
        found = self.graph(reader).key_uses(column, reader, set(names))
        answer = {use: path.name for use, path in found.items()}
        return self._note("key_uses", reader, (column, *names), answer)

    def users_of(self, path: Path) -> list[Path]:
        found = set(self.graph(path).dependants_of([path]))
        return self._note_paths("users_of", path, (), found)

    def users_of_library(self, asker: Path, library: str, word: str) -> list[Path]:
        found = set(self.graph(asker).users_of_library(library, word)) - {asker}
        return self._note_paths("users_of_library", asker, (library, word), found)

    def registrants(self, script: Path, registry: str) -> list[Path]:
        found = set(registrants(self.files, script, Path(registry)))
        return self._note_paths("registrants", script, (registry,), found)

    def importers_of(self, path: Path) -> list[Path]:
        found = set(self.graph(path).importers_of(path))
        return self._note_paths("importers_of", path, (), found)

    def graph(self, path: Path) -> ProjectGraph:
        return self._indexes.graph(path, self._words())

    def _stamp(self, path: Path) -> str:
        return self.files.stamp(self.files.project_of(path))

    def _note_paths(
        self, question: str, path: Path, arguments: tuple[object, ...], found: set[Path]
    ) -> list[Path]:
        paths = sorted(found)
        self._note(question, path, arguments, [str(path) for path in paths])
        return paths

    def _note(
        self, question: str, path: Path, arguments: tuple[object, ...], answer: _Answer
    ) -> _Answer:
        key = (question, path, *arguments)
        if key not in self._records:
            stamp = self._stamp(path) if question in _SEARCHES else ""
            self._records[key] = Record(question, str(path), list(arguments), answer, stamp)
        return answer

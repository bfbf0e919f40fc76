"""Text searches over a whole project. They name candidates; only the interpreter can be sure."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Protocol

from splitlint.sources.document import read_bytes
from splitlint.sources.errors import UnreadableError
from splitlint.sources.imports import imports_in
from splitlint.sources.project import Project, ProjectFiles

_NON_WORD = bytes(c if c > 127 or chr(c).isalnum() or c == ord("_") else 32 for c in range(256))
_EXTENSION = re.compile(r"""\.\w+["']""")
_STRING_END = re.compile(r"""\w["']""")
_BOUND_NAME = re.compile(r"""(\w+)["'\]]*\s*(?::[^=:]*)?=(?!=)|(\w+)["']\s*:""")
_LONGEST_NAME = 255
# Scanning every file for one name takes a tenth of the time that indexing them does.
_SCANS_BEFORE_INDEXING = 6


class Words(Protocol):
    """The identifiers that the library models give a meaning to."""

    @property
    def triggers(self) -> frozenset[str]: ...
    @property
    def writers(self) -> frozenset[str]: ...
    @property
    def readers(self) -> frozenset[str]: ...


def words_in(text: str) -> set[str]:
    return set(text.encode().translate(_NON_WORD).decode().split())


class Searches:
    """Each index is built once, on first use, in time linear in the project's size."""

    def __init__(self, files: ProjectFiles, project: Project) -> None:
        self._files = files
        self._members = files.members(project)
        self._tables: dict[frozenset[str], _Tables] = {}
        self._imported_words: dict[Path, set[str]] = {}
        self._scans_left = _SCANS_BEFORE_INDEXING

    def writers_of(self, file_name: str, reader: Path, words: Words) -> set[Path]:
        # Another file can take the name from `reader` only by importing it.
        is_imported = bool(self._importers_of(reader))
        if not is_imported and self._is_only_in(reader, _key(file_name)):
            return set()
        tables = self._tables_for(words)
        if not is_imported and tables.mentions_of(file_name) <= {reader}:
            return set()
        return tables.writers_of(file_name) - {reader}

    def is_called_elsewhere(self, function_name: str, definer: Path) -> bool:
        if definer not in self._imported_words:
            own = words_in(self._files.text(definer))
            texts = (self._files.text(path) for path in self._importers_of(definer))
            self._imported_words[definer] = {w for text in texts for w in words_in(text) & own}
        return function_name in self._imported_words[definer]

    def users_of(self, path: Path, words: Words) -> set[Path]:
        """The files whose analysis may reach `path`, through an import or a table it writes."""
        tables = self._tables_for(words)
        users = {path}
        pending = [path]
        while pending:
            used = pending.pop()
            fresh = (self._importers_of(used) | tables.readers_of(used)) - users
            users |= fresh
            pending += fresh
        return users - {path}

    def _tables_for(self, words: Words) -> _Tables:
        key = words.writers | words.readers
        if key not in self._tables:
            self._tables[key] = _Tables(self._files, self._members, words)
        return self._tables[key]

    def _is_only_in(self, path: Path, name: str) -> bool:
        """Spares a hook, which checks a file or two, the cost of an index. False if unsure."""
        self._scans_left -= 1
        if self._scans_left < 0 or not name.isascii() or self._files.buffers.keys() - {path}:
            return False
        for other in self._members:
            with suppress(UnreadableError):
                if other != path and name.encode() in read_bytes(other):
                    return False
        return True

    def _importers_of(self, module: Path) -> set[Path]:
        name = module.stem
        if name == "__init__":
            name = module.parent.name
        elif module.suffix != ".py" or not name.isidentifier() or self._is_only_in(module, name):
            return set()
        return {
            importer
            for importer, imported, level in self._imports.get(name, ())
            if importer != module and self._files.find_module(imported, importer, level) == module
        }

    @cached_property
    def _imports(self) -> dict[str, list[tuple[Path, str, int]]]:
        """Each import in the project, by the last part of the module's name."""
        index = defaultdict(list)
        for path in self._members:
            for name, level in imports_in(self._files.text(path)):
                last = (
                    name.rpartition(".")[2] or path.parents[min(level, len(path.parents)) - 1].name
                )
                index[last].append((path, name, level))
        return index


class _Tables:
    """Which files name which data files."""

    def __init__(self, files: ProjectFiles, members: list[Path], words: Words) -> None:
        self._mentions: dict[str, set[Path]] = defaultdict(set)
        self._writers: dict[str, set[Path]] = defaultdict(set)
        self._names_written: dict[Path, set[str]] = defaultdict(set)
        variables: dict[str, set[str]] = defaultdict(set)
        writing = []
        for path in members:
            text = files.text(path)
            writes = not words.writers.isdisjoint(words_in(text))
            if writes:
                writing.append(path)
            for name, line in _file_names(text, words.writers if writes else frozenset()):
                self._mentions[name].add(path)
                on_line = words_in(line)
                if words.readers.isdisjoint(on_line) or not words.writers.isdisjoint(on_line):
                    if writes:
                        self._add(name, path)
                    for bound in _BOUND_NAME.findall(line) if not on_line & words.writers else ():
                        variables[bound[0] or bound[1]].add(name)
        for path in writing:
            self._add_variables(files, path, variables)

    def _add_variables(
        self, files: ProjectFiles, path: Path, variables: dict[str, set[str]]
    ) -> None:
        """A name that another file holds can only arrive through an import."""
        text = files.text(path)
        if any(files.find_module(name, path, level) for name, level in imports_in(text)):
            for variable in words_in(text) & variables.keys():
                for name in variables[variable]:
                    self._add(name, path)

    def _add(self, name: str, path: Path) -> None:
        self._writers[name].add(path)
        self._names_written[path].add(name)

    def writers_of(self, file_name: str) -> set[Path]:
        return self._writers.get(_key(file_name), set())

    def mentions_of(self, file_name: str) -> set[Path]:
        return self._mentions.get(_key(file_name), set())

    def readers_of(self, writer: Path) -> set[Path]:
        return {p for name in self._names_written.get(writer, ()) for p in self._mentions[name]}


def _key(file_name: str) -> str:
    """The last run of name characters. NumPy adds its own suffix to a name that lacks it."""
    name = re.split(r"[^\w.-]", file_name)[-1]
    return name.removesuffix(".npy").removesuffix(".npz")


def _file_names(text: str, writers: frozenset[str]) -> Iterator[tuple[str, str]]:
    """Strings that may name a file, each with the line's text before it.

    They end in an extension, or stand on a line that writes or opens something.
    """
    markers = [word for word in (*writers, "open") if writers and word in text]
    for line in text.split("\n"):
        if ('"' in line or "'" in line) and not line.lstrip().startswith("#"):
            pattern = _STRING_END if any(word in line for word in markers) else _EXTENSION
            for found in pattern.finditer(line):
                before = line[max(found.end() - _LONGEST_NAME, 0) : found.end() - 1]
                yield _key(before), before

"""Finds the files of a project that hold a name: by scanning at first, and then from an index."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from splitlint.sources.discovery import STAGES_FILE, is_settings
from splitlint.sources.imports import DYNAMIC_IMPORTS, SCRIPT_LOADERS, imports_in
from splitlint.sources.keys import Keys, keys_in
from splitlint.sources.mentions import (
    Mentions,
    Words,
    mentions_in,
    modules_named_in,
    name_key,
    settings_mentions,
    settings_named_in,
    words_in,
)
from splitlint.sources.project import Members, ProjectFiles

_Key = TypeVar("_Key", bound=Hashable)
# A hook asks about a few words, and a pass over the files' bytes is far cheaper than an index.
_PASSES_BEFORE_INDEXING = 40
# One script names few data files, and far fewer lines hold `train.csv` than `.csv`.
_NAMES_BEFORE_SUFFIXES = 3
# An import, a `%run`, or a line that may go on with the names of an import.
_MAY_IMPORT = re.compile(r"import\b|from\b|run\b|^[\w\s,.()]*(?:[#\\;].*)?$")

_Holders = dict[str, list[tuple[Path, Mentions]]]


class Searches:
    """Any number of searches take time linear in the project's size, plus that of the answers."""

    def __init__(self, files: ProjectFiles, members: Members, words: Words) -> None:
        self._files = files
        self._code, self._settings = members
        self._words = words
        self._passes_left = _PASSES_BEFORE_INDEXING
        self._by_end: dict[str, _Holders] = {}
        self._mentions: dict[Path, Mentions] = {}
        self._keys: dict[Path, Keys] = {}
        self._keyed: dict[str, list[Path]] = {}
        self._library_users: dict[str, list[Path]] = {}
        self._importers: dict[Path, set[Path]] = {}

    def mentions_in(self, path: Path) -> Mentions:
        if path not in self._mentions:
            if is_settings(path):
                self._mentions[path] = settings_mentions(self._files.settings_text(path) or "")
            else:
                self._mentions[path] = mentions_in(self._files.text(path), self._words)
        return self._mentions[path]

    def possible_writers(self, name: str) -> Iterator[Path]:
        """The code and settings that name this data file, other than plainly to read it."""
        return self._holders(name, lambda mentions: name in mentions.unread)

    def possible_readers(self, name: str) -> Iterator[Path]:
        """The code and settings that name this data file, other than plainly to write it."""
        return self._holders(name, lambda mentions: name in mentions.unwritten)

    def data_files(self, suffix: str) -> list[str]:
        return [name for name in self._index_for(suffix) if name.endswith(suffix)]

    def data_files_under(self, keys: set[str]) -> set[str]:
        """Those that some settings file holds under one of these keys."""
        return {name for key in keys for name in self._data_files_by_key.get(key, ())}

    def keyed_by(self, column: str) -> list[tuple[Path, Keys]]:
        """The code that groups, counts or splits rows by this column."""
        if column not in self._keyed:
            if (near := self._scan(column)) is None:
                self._keyed[column] = self._code_by_key.get(column, [])
            else:
                self._keyed[column] = [p for p, _ in near if column in self._keys_in(p).uses]
        return [(path, self._keys_in(path)) for path in self._keyed[column]]

    def _keys_in(self, path: Path) -> Keys:
        if path not in self._keys:
            self._keys[path] = keys_in(self._files.text(path))
        return self._keys[path]

    @cached_property
    def _code_by_key(self) -> dict[str, list[Path]]:
        return _index(self._code, lambda path: self._keys_in(path).uses)

    def importers(self, module: Path) -> set[Path]:
        """The files that import it, or run it with `%run`."""
        if module not in self._importers:
            # `from . import name` does not spell its package.
            near = None if module.stem == "__init__" else self._scan(module.stem)
            if near is None:
                found = set(self._code_by_import.get(module, ()))
            else:
                paths = (path for path, lines in near if self._may_import(path, lines))
                found = {path for path in paths if module in self._files.imported_by(path)}
            self._importers[module] = found - {module}
        return self._importers[module]

    def _may_import(self, path: Path, lines: list[str]) -> bool:
        return any(map(_MAY_IMPORT.search, lines)) or any(
            self._files.lines_with(path, call) for call in (*DYNAMIC_IMPORTS, *SCRIPT_LOADERS)
        )

    def users_of_library(self, library: str) -> list[Path]:
        if library not in self._library_users:
            near = (path for path in self._code if self._files.lines_with(path, library))
            users = [path for path in near if (library, 0) in imports_in(self._files.text(path))]
            self._library_users[library] = users
        return self._library_users[library]

    @cached_property
    def staged_scripts(self) -> dict[Path, set[Path]]:
        """The scripts that each `dvc.yaml` may run."""
        listed = (path for path in self._settings if path.name == STAGES_FILE)
        named = {path: words_in(self._files.settings_text(path) or "") for path in listed}
        return {
            path: {each for each in self._code if each.suffix == ".py" and each.stem in words}
            for path, words in named.items()
        }

    def loaders(self, path: Path) -> set[Path]:
        """The code and settings that may name this settings file."""
        names = (path.name, name_key(path.name), path.suffix.lower(), f"{path.parent.name}/")
        return {user for name in names for user in self._by_settings_name.get(name, ())} - {path}

    def instantiators(self, module: Path) -> set[Path]:
        """The settings files that may name something in this module as a `_target_`."""
        name = module.parent.name if module.stem == "__init__" else module.stem
        return set(self._settings_by_module.get(name, ()))

    @cached_property
    def _settings_by_module(self) -> dict[str, list[Path]]:
        configs = [path for path in self._settings if path.suffix in (".yaml", ".yml")]
        return _index(configs, lambda path: modules_named_in(self._files.settings_text(path) or ""))

    def _holders(self, name: str, counts: Callable[[Mentions], bool]) -> Iterator[Path]:
        if "." in name:
            near = [path for path, seen in self._index_for(name).get(name, ()) if counts(seen)]
        elif (scanned := self._scan(name)) is not None:
            near = [path for path, _ in scanned]
        else:
            near = [path for path, _ in self._code_by_data_file.get(name, ())]
        # A line alone does not show whether it runs, or whether its folder is a temporary one.
        paths = (*near, *self._settings_by_data_file.get(name, ()))
        return (path for path in paths if counts(self.mentions_in(path)))

    def _index_for(self, name: str) -> _Holders:
        """Most names share a suffix, and need only be looked for on the lines where that stands."""
        end = name[name.rindex(".") :]
        is_early = len(self._by_end) < _NAMES_BEFORE_SUFFIXES and name.isascii()
        if end not in self._by_end and (is_early or name in self._by_end):
            end = name
        if end not in self._by_end:
            if (scanned := self._scan(end)) is None:
                return self._code_by_data_file
            self._by_end[end] = _by_data_file(
                (path, mentions_in("\n".join(lines), self._words)) for path, lines in scanned
            )
        return self._by_end[end]

    def _scan(self, word: str) -> list[tuple[Path, list[str]]] | None:
        """The files that may hold it, with its lines; None once an index is the better way."""
        self._passes_left -= 1
        if self._passes_left < 0 or not (word and word.isascii()):
            return None
        found = ((path, self._files.lines_with(path, word)) for path in self._code)
        return [(path, lines) for path, lines in found if lines]

    @cached_property
    def _code_by_data_file(self) -> _Holders:
        return _by_data_file((path, self.mentions_in(path)) for path in self._code)

    @cached_property
    def _settings_by_data_file(self) -> dict[str, list[Path]]:
        return _index(self._settings, lambda path: self.mentions_in(path).names)

    @cached_property
    def _data_files_by_key(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for path in self._settings:
            for name, keys in self.mentions_in(path).unread.items():
                for key in keys:
                    index[key].add(name)
        return index

    @cached_property
    def _code_by_import(self) -> dict[Path, list[Path]]:
        return _index(self._code, self._files.imported_by)

    @cached_property
    def _by_settings_name(self) -> dict[str, list[Path]]:
        def names(path: Path) -> set[str]:
            read = self._files.settings_text if is_settings(path) else self._files.text
            return settings_named_in(read(path) or "")

        return _index([*self._code, *self._settings], names)


def _by_data_file(files: Iterable[tuple[Path, Mentions]]) -> _Holders:
    index = defaultdict(list)
    for path, mentions in files:
        for name in mentions.names:
            index[name].append((path, mentions))
    return index


def _index(paths: list[Path], keys: Callable[[Path], Iterable[_Key]]) -> dict[_Key, list[Path]]:
    index = defaultdict(list)
    for path in paths:
        for key in keys(path):
            index[key].append(path)
    return index

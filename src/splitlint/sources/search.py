"""Finds the files of a project that hold a name: by scanning at first, and then from an index."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from pathlib import Path
from typing import TypeVar

from splitlint.sources.discovery import is_settings
from splitlint.sources.mentions import Mentions, Words, mentions_in, only_reads, settings_mentions
from splitlint.sources.project import Members, ProjectFiles

_Key = TypeVar("_Key", bound=Hashable)
# A hook asks about a few names, and scanning for one is far cheaper than indexing them all.
# Effort counts in searches of excerpts, each of which takes a pass over the files to collect.
_EFFORT_BEFORE_INDEXING = 2000
_EFFORT_OF_A_PASS = 25
_EXCERPT_WIDTH = 48


class Searches:
    """Any number of searches take time linear in the project's size, plus that of the answers."""

    def __init__(self, files: ProjectFiles, members: Members, words: Words) -> None:
        self._files = files
        self._code, self._settings = members
        self._words = words
        self._effort_left = _EFFORT_BEFORE_INDEXING
        self._excerpts: dict[str, list[tuple[Path, bytes]]] = {}
        self._mentions: dict[Path, Mentions] = {}
        self._importers: dict[Path, set[Path]] = {}

    def mentions_in(self, path: Path) -> Mentions:
        if path not in self._mentions:
            if is_settings(path):
                self._mentions[path] = settings_mentions(self._files.settings_text(path) or "")
            else:
                self._mentions[path] = mentions_in(self._files.text(path), self._words)
        return self._mentions[path]

    def holders(self, name: str, *, only_if_unread: bool = False) -> list[Path]:
        """The code and settings that name this data file."""
        settings = self._settings_by_data_file.get(name, [])
        if (scanned := self._scan(name)) is None:
            return self._code_by_data_file.get(name, []) + settings
        if only_if_unread:
            lines = ((path, self._files.lines_with(path, name)) for path in scanned)
            scanned = [path for path, own in lines if not only_reads(own, name, self._words)]
        return [path for path in scanned if name in self.mentions_in(path).names] + settings

    def data_files(self) -> Iterable[str]:
        return self._code_by_data_file

    def data_files_under(self, keys: set[str]) -> set[str]:
        """Those that some settings file holds under one of these keys."""
        return {name for key in keys for name in self._data_files_by_key.get(key, ())}

    def importers(self, module: Path) -> set[Path]:
        """The files that import it, or run it with `%run`."""
        if module not in self._importers:
            # `from . import name` does not spell its package.
            near = None if module.stem == "__init__" else self._scan(module.stem)
            if near is None:
                found = set(self._code_by_import.get(module, ()))
            else:
                found = {path for path in near if module in self._files.imported_by(path)}
            self._importers[module] = found - {module}
        return self._importers[module]

    def namers(self, part: str) -> list[Path]:
        """The code and settings in which this is part of a path: a name, a stem or a suffix."""
        return self._by_path_part.get(part, [])

    def _scan(self, name: str) -> list[Path] | None:
        """The files that may hold `name`; None once an index is the better way."""
        # Most names share a suffix, and need only be looked for where that stands.
        end = Path(name).suffix or name
        self._effort_left -= 1 if end in self._excerpts else _EFFORT_OF_A_PASS
        if self._effort_left < 0 or not (name and name.isascii()):
            return None
        if end not in self._excerpts:
            found = ((p, self._files.excerpts(p, end, _EXCERPT_WIDTH)) for p in self._code)
            self._excerpts[end] = [(path, excerpts) for path, excerpts in found if excerpts]
        wanted = name[-_EXCERPT_WIDTH:].encode()
        return [path for path, excerpts in self._excerpts[end] if wanted in excerpts]

    @cached_property
    def _code_by_data_file(self) -> dict[str, list[Path]]:
        return _index(self._code, lambda path: self.mentions_in(path).names)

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
    def _by_path_part(self) -> dict[str, list[Path]]:
        def parts(path: Path) -> set[str]:
            if is_settings(path):
                text = self._files.settings_text(path) or ""
            else:
                text = " ".join(re.findall(r"""["'].*["']""", self._files.text(path)))
            return set(re.findall(r"[\w.-]+", text))

        return _index([*self._code, *self._settings], parts)


def _index(paths: list[Path], keys: Callable[[Path], Iterable[_Key]]) -> dict[_Key, list[Path]]:
    index = defaultdict(list)
    for path in paths:
        for key in keys(path):
            index[key].append(path)
    return index

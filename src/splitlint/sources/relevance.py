"""Tells from text alone which modules lead to modelling code."""

from __future__ import annotations

from pathlib import Path

from splitlint.sources.imports import imports_in
from splitlint.sources.project import ProjectFiles
from splitlint.sources.search import words_in


class Relevance:
    def __init__(self, files: ProjectFiles, triggers: frozenset[str]) -> None:
        self._files = files
        self._triggers = triggers
        self._known: dict[Path, bool] = {}
        self._imported: dict[Path, list[Path]] = {}

    def reaches_trigger(self, module: Path) -> bool:
        """Whether `module`, or one that it imports however indirectly, holds a trigger word."""
        importers: dict[Path, Path | None] = {module: None}
        queue = [module]
        for path in queue:
            self._read(path)
            if self._known.get(path):
                step: Path | None = path
                while step:
                    self._known[step] = True
                    step = importers[step]
                return True
            for imported in () if path in self._known else self._imported[path]:
                if imported not in importers:
                    importers[imported] = path
                    queue.append(imported)
        self._known.update(dict.fromkeys(queue, False))
        return False

    def _read(self, path: Path) -> None:
        if path in self._known or path in self._imported:
            return
        text = self._files.text(path)
        if self._triggers.isdisjoint(words_in(text)):
            found = (self._files.find_module(name, path, level) for name, level in imports_in(text))
            self._imported[path] = [module for module in found if module]
        else:
            self._known[path] = True

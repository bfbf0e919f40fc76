"""Tells from text alone which modules lead to modelling code."""

from __future__ import annotations

from pathlib import Path

from splitlint.sources.mentions import words_in
from splitlint.sources.project import ProjectFiles


class Relevance:
    def __init__(self, files: ProjectFiles, triggers: frozenset[str]) -> None:
        self._files = files
        self._triggers = triggers
        self._known: dict[Path, bool] = {}
        self._without_trigger: set[Path] = set()

    def reaches_trigger(self, module: Path) -> bool:
        """Whether `module`, or one that it imports however indirectly, holds a trigger word."""
        importers: dict[Path, Path | None] = {module: None}
        queue = [module]
        for path in queue:
            if self._holds_trigger(path):
                step: Path | None = path
                while step:
                    self._known[step] = True
                    step = importers[step]
                return True
            for imported in () if path in self._known else self._files.imported_by(path):
                if imported not in importers:
                    importers[imported] = path
                    queue.append(imported)
        self._known.update(dict.fromkeys(queue, False))
        return False

    def _holds_trigger(self, path: Path) -> bool:
        """Or is already known to reach one."""
        if path not in self._known and path not in self._without_trigger:
            if self._triggers.isdisjoint(words_in(self._files.text(path))):
                self._without_trigger.add(path)
            else:
                self._known[path] = True
        return self._known.get(path, False)

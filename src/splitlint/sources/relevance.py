"""Tells from text alone which modules lead to modelling code."""

from __future__ import annotations

import re
from pathlib import Path

from splitlint.sources.errors import UnreadableError
from splitlint.sources.imports import imports_in
from splitlint.sources.lexing import Span, blank, statement_end
from splitlint.sources.mentions import words_in
from splitlint.sources.project import ProjectFiles

# `early.to_csv(folder / "train.csv")` may be all that shows a split that was cut by hand.
_SAVES_PART = re.compile(r"\.(?:to_(?:csv|parquet|pickle|feather)|savez?|write_\w+)\(.{0,200}train")


def holds_trigger(text: str, triggers: frozenset[str]) -> bool:
    """Whether code can reach one of these names: as an attribute, or through an import.

    Words such as `fit` and `score` are common in prose and as variables, where they mean nothing.
    """
    present = triggers & words_in(text)
    if _SAVES_PART.search(text):
        return True
    if not present:
        return False
    # A call settles it, also in broken code, where a stray quote may turn the rest into a string.
    if any(f".{word}(" in text for word in present):
        return True
    comments: list[Span] = []
    literals: list[Span] = []
    position = 0
    while position < len(text):
        position = statement_end(text, position, comments, literals) + 1
    code = blank(blank(text, comments), literals)
    if re.search(r"import\s*\*", code):
        return not present.isdisjoint(words_in(code))
    attributes = re.findall(r"\.[\s\\]*(\w+)", code)
    imported = (part for name, _ in imports_in(code) for part in name.split("."))
    return not present.isdisjoint([*attributes, *imported])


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
            text = self._files.text(path)
            if not (holds_trigger(text, self._triggers) if text else self._is_unreadable(path)):
                self._without_trigger.add(path)
            else:
                self._known[path] = True
        return self._known.get(path, False)

    def _is_unreadable(self, path: Path) -> bool:
        """Then it may hold anything, and its importers must say so."""
        try:
            self._files.document(path)
        except UnreadableError:
            return path.suffix == ".py"
        return False

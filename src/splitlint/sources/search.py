"""Text searches over a whole project. They name candidates; only the interpreter can be sure."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path

from splitlint.sources.mentions import Mentions, Words, mentions_in, name_key, only_reads, words_in
from splitlint.sources.project import Project, ProjectFiles

# A hook asks about a few names, and scanning for one is far cheaper than indexing them all.
# Effort counts in searches of excerpts, each of which takes a pass over the files to collect.
_EFFORT_BEFORE_INDEXING = 2000
_EFFORT_OF_A_PASS = 25
_EXCERPT_WIDTH = 48


class Searches:
    """Any number of searches take time linear in the project's size, plus that of the answers."""

    def __init__(self, files: ProjectFiles, project: Project, words: Words) -> None:
        self._files = files
        self._members = files.members(project)
        self._words = words
        self._effort_left = _EFFORT_BEFORE_INDEXING
        self._excerpts: dict[str, list[tuple[Path, bytes]]] = {}
        self._mentions: dict[Path, Mentions] = {}
        self._writers: dict[str, set[Path]] = {}
        self._importers: dict[Path, set[Path]] = {}
        self._imported_words: dict[Path, set[str]] = {}

    def writers_of(self, file_name: str) -> set[Path]:
        """Files that can write, and that hold the name or import a variable that does."""
        name = name_key(file_name)
        if name not in self._writers:
            found = set()
            for holder in self._holders(name, only_if_unread=True):
                variables = self._mentions_in(holder).unread.get(name)
                if variables is not None:
                    found.add(holder)
                if variables:
                    importers = _closure(holder, self._importers_of)
                    found |= {path for path in importers if self._uses(path, variables, holder)}
            self._writers[name] = set(filter(self._can_write, found))
        return self._writers[name]

    def is_called_elsewhere(self, function_name: str, definer: Path) -> bool:
        if definer not in self._imported_words:
            texts = [self._files.text(path) for path in self._importers_of(definer)]
            own = words_in(self._files.text(definer)) if texts else set()
            self._imported_words[definer] = {w for text in texts for w in words_in(text) & own}
        return function_name in self._imported_words[definer]

    def users_of(self, path: Path) -> set[Path]:
        """The files whose analysis may reach `path`, through an import or a table it writes."""
        return _closure(path, lambda used: self._importers_of(used) | self._readers_of(used))

    def _readers_of(self, writer: Path) -> set[Path]:
        if not self._can_write(writer):
            return set()
        sources = {writer, *_closure(writer, self._files.imported_by)}
        names = {name for path in sources for name in self._mentions_in(path).unread}
        return {p for name in names if writer in self.writers_of(name) for p in self._holders(name)}

    def _can_write(self, path: Path) -> bool:
        """By itself, or through a helper that it imports."""
        return self._mentions_in(path).has_writer or any(
            self._mentions_in(module).has_writer for module in self._files.imported_by(path)
        )

    def _uses(self, path: Path, variables: set[str], holder: Path) -> bool:
        near = {path, *self._files.imported_by(path)} - {holder}
        return any(
            any(variable in text for variable in variables) and variables & words_in(text)
            for text in map(self._files.text, near)
        )

    def _mentions_in(self, path: Path) -> Mentions:
        if path not in self._mentions:
            self._mentions[path] = mentions_in(self._files.text(path), self._words)
        return self._mentions[path]

    def _holders(self, name: str, *, only_if_unread: bool = False) -> list[Path]:
        if (scanned := self._scan(name)) is None:
            return self._holders_by_name.get(name, [])
        if only_if_unread:
            lines = ((path, self._files.lines_with(path, name)) for path in scanned)
            scanned = [path for path, own in lines if not only_reads(own, name, self._words)]
        return [path for path in scanned if name in self._mentions_in(path).names]

    def _importers_of(self, module: Path) -> set[Path]:
        if module not in self._importers:
            near: Iterable[Path] | None = None
            if module.suffix != ".py" or not module.stem.isidentifier():
                near = ()
            elif module.stem != "__init__":  # `from . import name` does not spell its package.
                near = self._scan(module.stem)
            if near is None:
                near = self._importers_by_module.get(module, [])
            self._importers[module] = {p for p in near if module in self._files.imported_by(p)}
        return self._importers[module] - {module}

    def _scan(self, name: str) -> list[Path] | None:
        """The files that may hold `name`; None once an index is the better way."""
        # Most names share a suffix, and need only be looked for where that stands.
        end = Path(name).suffix or name
        self._effort_left -= 1 if end in self._excerpts else _EFFORT_OF_A_PASS
        if self._effort_left < 0 or not (name and name.isascii()):
            return None
        if end not in self._excerpts:
            found = ((p, self._files.excerpts(p, end, _EXCERPT_WIDTH)) for p in self._members)
            self._excerpts[end] = [(path, excerpts) for path, excerpts in found if excerpts]
        wanted = name[-_EXCERPT_WIDTH:].encode()
        return [path for path, excerpts in self._excerpts[end] if wanted in excerpts]

    @cached_property
    def _holders_by_name(self) -> dict[str, list[Path]]:
        index = defaultdict(list)
        for path in self._members:
            for name in self._mentions_in(path).names:
                index[name].append(path)
        return index

    @cached_property
    def _importers_by_module(self) -> dict[Path, list[Path]]:
        index = defaultdict(list)
        for path in self._members:
            for module in self._files.imported_by(path):
                index[module].append(path)
        return index


def _closure(start: Path, neighbours: Callable[[Path], Iterable[Path]]) -> set[Path]:
    """Everything that can be reached from `start`, less itself."""
    seen = {start}
    pending = [start]
    while pending:
        fresh = set(neighbours(pending.pop())) - seen
        seen |= fresh
        pending += fresh
    return seen - {start}

"""Which files of a project may use which, told from their text. Only the interpreter can be sure.

A file uses the modules that it imports or runs, the settings and queries that it reads, and the
programs that write the tables and models that it reads.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from splitlint.sources.discovery import is_settings
from splitlint.sources.mentions import Words, is_test, name_key, words_in
from splitlint.sources.project import Project, ProjectFiles
from splitlint.sources.search import Searches

# A name that more programs write, such as `submission.csv`, links none of them to a reader.
MOST_WRITERS = 16


class ProjectGraph:
    """Edges are looked for when they are first needed, since most runs need few."""

    def __init__(self, files: ProjectFiles, project: Project, words: Words) -> None:
        self._files = files
        self._search = Searches(files, files.members(project), words)
        self._reading_calls, self._runners = words.readers, words.runners
        self._writers: dict[str, list[Path]] = {}
        self._readers: dict[str, set[Path]] = {}
        self._abilities: dict[Path, bool] = {}
        self._users: dict[Path, set[Path]] = {}
        self._words: dict[Path, set[str]] = {}
        self._imported_words: dict[Path, set[str]] = {}

    def dependants_of(self, paths: Iterable[Path]) -> list[Path]:
        """The other scripts and notebooks whose analysis may reach one of these, nearest first."""
        return [path for path in _closure(paths, self._users_of) if not is_settings(path)]

    def importers_of(self, path: Path) -> list[Path]:
        """The files that import or run it, however indirectly."""
        return _closure([path], self._search.importers)

    def writers_of(self, file_name: str) -> list[Path]:
        """Programs that may write it, sorted. The search ends once there are too many to matter."""
        name = name_key(file_name)
        if name not in self._writers:
            found: set[Path] = set()
            for path in self._possible_writers(name):
                found.add(path)
                if len(found) > MOST_WRITERS + 1:  # One of them may be the reader itself.
                    break
            self._writers[name] = sorted(found)
        return self._writers[name]

    def is_called_elsewhere(self, function_name: str, definer: Path) -> bool:
        if definer not in self._imported_words:
            used = [self._words_in(path) for path in self._search.importers(definer)]
            own = self._words_in(definer) if used else set()
            self._imported_words[definer] = {word for words in used for word in words & own}
        return function_name in self._imported_words[definer]

    def key_uses(self, column: str, reader: Path, names: set[str]) -> dict[str, Path]:
        """For each use that other files make of a key, the first that makes it.

        One that trains its own model counts only if it shares one of the reader's other `names`.
        """
        found: dict[str, Path] = {}
        for path, keys in self._search.keyed_by(column):
            is_related = not keys.trains or not names.isdisjoint(keys.strings)
            if path != reader and is_related and not is_test(path, self._files.text(path)):
                found = dict.fromkeys(keys.uses[column], path) | found
        return found

    def users_of_library(self, library: str, word: str) -> list[Path]:
        """The files, tests aside, that import the library and hold the word."""
        paths = (p for p in self._search.users_of_library(library) if word in self._words_in(p))
        return [path for path in paths if not is_test(path, self._files.text(path))]

    def _possible_writers(self, name: str) -> Iterator[Path]:
        """Those that can write, and that hold the name or use a variable or key that does."""
        for holder in self._search.possible_writers(name):
            if self._can_write(holder):
                yield holder
            if variables := self._search.mentions_in(holder).unread[name]:
                yield from filter(self._can_write, self._users_of_variables(holder, variables))

    def _users_of(self, path: Path) -> set[Path]:
        if path not in self._users:
            self._users[path] = self._loaders_of(path) | self._readers_of_output(path)
            self._users[path].update(self._fellow_steps(path))
        return self._users[path]

    def _fellow_steps(self, path: Path) -> Iterator[Path]:
        """A runner hands tables between files that know nothing of each other."""
        for listing, scripts in self._search.staged_scripts.items():
            if path in scripts or path in (listing, listing.with_name("params.yaml")):
                yield from scripts
        for library in () if is_settings(path) else self._runners & self._words_in(path):
            yield from self._search.users_of_library(library)

    def _loaders_of(self, path: Path) -> set[Path]:
        if is_settings(path):
            return self._search.loaders(path)
        return self._search.importers(path) | self._search.instantiators(path)

    def _readers_of_output(self, writer: Path) -> set[Path]:
        if not self._can_write(writer):
            return set()
        sources = [writer, *_closure([writer], self._files.imported_by)]
        names = {name for path in sources for name in self._search.mentions_in(path).unread}
        names |= self._search.data_files_under(words_in(self._files.text(writer)))
        readers: set[Path] = set()
        for name in names:
            writers = self.writers_of(name)
            # `f"{part}.csv"` leaves only its suffix, and may be any such file that has no writer.
            if name.startswith(".") and writers == [writer]:
                others = (
                    each for each in self._search.data_files(name) if not self.writers_of(each)
                )
                readers.update(*map(self._readers_of, others))
            elif writer in writers and len(writers) <= MOST_WRITERS + 1:
                # `f"{shop}_inputs.csv"` leaves its end.
                is_end = name.startswith(("_", "-")) and "." in name
                readers.update(
                    *map(self._readers_of, self._search.data_files(name) if is_end else [name])
                )
        return readers

    def _readers_of(self, name: str) -> set[Path]:
        if name not in self._readers:
            readers = self._readers[name] = set()
            for holder in self._search.possible_readers(name):
                variables = self._search.mentions_in(holder).unread.get(name)
                if variables and not self._may_read(holder):
                    # A table of paths is imported everywhere, and most users want another path.
                    readers.update(self._users_of_variables(holder, variables))
                else:
                    readers.add(holder)
        return self._readers[name]

    def _can_write(self, path: Path) -> bool:
        """By itself, or through a helper that it imports. What a test writes is not real data."""
        if path not in self._abilities:
            is_program = not (is_settings(path) or is_test(path, self._files.text(path)))
            self._abilities[path] = is_program and (
                self._has_writer(path) or any(map(self._has_writer, self._files.imported_by(path)))
            )
        return self._abilities[path]

    def _has_writer(self, path: Path) -> bool:
        return self._search.mentions_in(path).has_writer

    def _may_read(self, path: Path) -> bool:
        """A file with no function of its own, and no call that reads, only holds paths."""
        calls = self._reading_calls | {"def", "open"}
        return not (is_settings(path) or calls.isdisjoint(self._words_in(path)))

    def _users_of_variables(self, holder: Path, variables: set[str]) -> Iterator[Path]:
        for path in _closure([holder], self._loaders_of):
            near = () if is_settings(path) else {path, *self._files.imported_by(path)} - {holder}
            if any(not variables.isdisjoint(self._words_in(each)) for each in near):
                yield path

    def _words_in(self, path: Path) -> set[str]:
        if path not in self._words:
            self._words[path] = words_in(self._files.text(path))
        return self._words[path]


def _closure(starts: Iterable[Path], neighbours: Callable[[Path], Iterable[Path]]) -> list[Path]:
    """Everything else that can be reached from `starts`, breadth first."""
    queue = list(dict.fromkeys(starts))
    seen, count = set(queue), len(queue)
    for path in queue:
        fresh = set(neighbours(path)) - seen
        seen |= fresh
        queue += sorted(fresh, key=str)
    return queue[count:]

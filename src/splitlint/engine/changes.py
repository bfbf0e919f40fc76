"""Which findings are new since a git revision, or touch code that has changed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from difflib import SequenceMatcher
from functools import cache, cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from splitlint.base.findings import Finding, Location
from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.engine.entries import Entry, entries_of, uncovered
from splitlint.engine.originals import Originals
from splitlint.engine.revision import Revision
from splitlint.engine.run import Progress, Runner, SettingsFor, summarised
from splitlint.sources.discovery import SUFFIXES
from splitlint.sources.document import Document
from splitlint.sources.errors import UnreadableError
from splitlint.sources.project import CheckedPaths, ProjectFiles

# A cell, or None in a script, and a line of it.
_Line = tuple[int | None, int]
_LEAST_SIMILARITY = 0.5  # For a file to count as moved, as in git.


class Changes:
    """The working tree, compared with a revision. Both are checked under today's settings."""

    def __init__(
        self,
        base: Revision,
        originals: Originals,
        settings_for: SettingsFor,
        jobs: int | None,
        progress: Progress,
    ) -> None:
        self._base = base
        self._originals = originals
        self._settings_for = settings_for
        self._jobs = jobs
        self._progress = progress
        self._current_names = {former: now for now, former in base.former_names.items()}
        self._former_name = cache(self._find_former_name)
        self._changed_lines = cache(self._compare)

    def among(self, wanted: Sequence[Finding], found: Sequence[Finding]) -> list[Finding]:
        """Those of `wanted` to report. `found` holds them, and those that a baseline hides."""
        untouched = {finding for finding in wanted if not self._touch(finding)}
        if untouched:
            # Their twins take part, or else a new one could pass for an old one.
            paths = {finding.location.path for finding in untouched}
            untouched -= self._lacking([f for f in found if f.location.path in paths])
        return [finding for finding in wanted if finding not in untouched]

    def _lacking(self, findings: list[Finding]) -> set[Finding]:
        """Those that the base does not have, or has only as warnings."""
        now = [entries_of(finding, self._originals, self._name_in_base) for finding in findings]
        names = {place.path for finding in findings for place in _places(finding)}
        before = self._check_base({path for path in map(self._former_name, names) if path})
        new = uncovered(now, [entry for _, entry in before])
        errors = [index for index, finding in enumerate(findings) if finding.severity == "error"]
        old_errors = [entry for finding, entry in before if finding.severity == "error"]
        new.update(errors[index] for index in uncovered([now[n] for n in errors], old_errors))
        return {findings[index] for index in new}

    def _check_base(self, paths: set[Path]) -> list[tuple[Finding, Entry]]:
        root = self._base.root
        with TemporaryDirectory(prefix="splitlint-") as temporary:
            # The root's own name counts where it is a package.
            copy = Path(temporary).resolve() / root.name
            self._base.export(copy, paths)

            def original(name: str | Path) -> Path:
                path = Path(os.path.realpath(name))
                return root / path.relative_to(copy) if path.is_relative_to(copy) else path

            def settings_for(path: Path) -> Settings:
                return self._settings_for(self._current_name(original(path)))

            files = sorted(copy / path.relative_to(root) for path in paths)
            checker = Checker(ProjectFiles(scope=CheckedPaths((copy,))), plans_fixes=False)
            # The script that sets a leak off need not be among the finding's locations.
            for path in list(files):
                files += checker.inquiry(settings_for(path)).graph(path).dependants_of([path])
            runner = Runner(checker, settings_for, jobs=self._jobs, progress=self._progress)
            result = summarised(runner.results(files, "Comparing"), settings_for)
            originals = Originals()
            return [
                (finding, entry)
                for finding in result.findings
                for entry in entries_of(finding, originals, lambda name: str(original(name)))
            ]

    def _current_name(self, former: Path) -> Path:
        return self._current_names.get(former, former)

    def _name_in_base(self, name: str) -> str:
        return str(self._former_name(name) or os.path.realpath(name))

    def _find_former_name(self, name: str) -> Path | None:
        path = Path(os.path.realpath(name))
        if path in self._base.files:
            return path
        if path in self._base.former_names:
            return self._base.former_names[path]
        # Git sees no rename after a plain `mv`, nor where a notebook's outputs changed too.
        lines = set(_code_lines(self._originals.document(name)).values())
        scores = {
            former: len(lines & old) / max(len(lines), len(old), 1)
            for former, old in self._removed.items()
            if former not in self._current_names
        }
        best = max(scores, key=lambda each: (scores[each], each.name == path.name), default=None)
        if best is None or scores[best] < _LEAST_SIMILARITY:
            return None
        self._current_names[best] = path
        return best

    @cached_property
    def _removed(self) -> dict[Path, set[str]]:
        return {
            path: set(self._lines_in_base(path).values())
            for path in sorted(self._base.differing)
            if path.suffix.lower() in SUFFIXES and not os.path.lexists(path)
        }

    def _lines_in_base(self, path: Path) -> dict[_Line, str]:
        try:
            return _code_lines(Document.from_bytes(path, self._base.read(path)))
        except UnreadableError:
            return {}

    def _touch(self, finding: Finding) -> bool:
        if finding.code == "SPL001":  # Whatever changed in the file went unchecked.
            changed = self._changed_lines(finding.location.path)
            return changed is None or bool(changed)
        return any(map(self._has_changed, _places(finding)))

    def _has_changed(self, place: Location) -> bool:
        changed = self._changed_lines(place.path)
        # Half a line stands for a deletion, which counts only between two lines of the span.
        halves = range(2 * place.line, 2 * place.end_line + 1)
        return changed is None or any((place.cell, half) in changed for half in halves)

    def _compare(self, name: str) -> set[_Line] | None:
        """The changed lines, with their numbers doubled; None if the whole file counts."""
        if (former := self._former_name(name)) is None:
            return None
        if former not in self._base.differing and not self._originals.is_unsaved(name):
            return set()
        before, now = self._lines_in_base(former), _code_lines(self._originals.document(name))
        if not (before and now):
            return None
        places = list(now)
        changed: set[_Line] = set()
        matcher = SequenceMatcher(None, list(before.values()), list(now.values()))
        for operation, _, _, start, end in matcher.get_opcodes():
            if operation == "delete":
                cell, line = places[max(0, start - 1)]
                changed.add((cell, 2 * line + (1 if start else -1)))
            elif operation != "equal":
                changed.update((cell, 2 * line) for cell, line in places[start:end])
        return changed


def _places(finding: Finding) -> list[Location]:
    return [finding.location, *(item.location for item in finding.related)]


def _code_lines(document: Document) -> dict[_Line, str]:
    cells = dict.fromkeys(document.locate(start, start).cell for start, _ in document.cells)
    return {
        (cell, number): line
        for cell in cells
        for number, line in enumerate(document.lines(cell), 1)
    }

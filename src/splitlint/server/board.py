"""Decides which findings are on show, so that they hold still while code is half-typed."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable
from enum import Enum, auto
from pathlib import Path

from splitlint.base.catalog import is_leak
from splitlint.base.findings import Finding, Location
from splitlint.engine.merging import merged
from splitlint.server.analyst import CheckedBuffer
from splitlint.server.buffers import Buffer
from splitlint.server.shifting import Shift


class Moment(Enum):
    """Why a file was checked."""

    TYPING = auto()
    QUIET = auto()  # Typing paused, or something outside the file changed.
    SAVED = auto()


class _Entry:
    """What the checks of one file have found, in it and in the modules that it uses."""

    def __init__(self, outcome: CheckedBuffer) -> None:
        self.outcome = outcome
        self.shown = outcome.findings
        self.is_half_typed = False  # The last edit was to code that does not parse.


class Board:
    def __init__(self) -> None:
        self._entries: dict[Path, _Entry] = {}

    def accept(self, path: Path, outcome: CheckedBuffer, moment: Moment) -> None:
        if (entry := self._entries.get(path)) is None:
            self._entries[path] = _Entry(outcome)
            return
        if outcome.code != entry.outcome.code:
            # A cell that was left broken must not freeze the findings of all the others.
            entry.is_half_typed = not outcome.unparsed <= entry.outcome.unparsed
        entry.outcome = outcome
        involved = (self._entries.get(other) for other in (path, *outcome.reads))
        if moment is Moment.TYPING or any(other and other.is_half_typed for other in involved):
            entry.shown = _steady(entry.shown, outcome, moment)
        else:
            entry.shown = outcome.findings

    def follow(self, old: Buffer, new: Buffer) -> None:
        shift = Shift(old, new)

        def moved(findings: list[Finding]) -> list[Finding]:
            return list(filter(None, map(shift.finding, findings)))

        for owner, entry in self._entries.items():
            entry.shown = moved(entry.shown)
            if owner != old.path:  # A closed file is not checked again until typing pauses.
                entry.outcome = entry.outcome._replace(findings=moved(entry.outcome.findings))

    def forget(self, path: Path) -> None:
        self._entries.pop(path, None)

    def knows(self, path: Path) -> bool:
        return path in self._entries

    def readers_of(self, path: Path) -> list[Path]:
        return [other for other, entry in self._entries.items() if path in entry.outcome.reads]

    def finders_of(self, path: Path) -> list[Path]:
        """The files whose checks have findings that show in this one."""
        name = str(path)
        return [
            owner
            for owner, entry in self._entries.items()
            if owner == path or any(e.location.path == name for e in entry.outcome.findings)
        ]

    def shown_in(self, path: Path) -> list[Finding]:
        return self._gathered(path, lambda entry: entry.shown)

    def current_in(self, path: Path) -> list[Finding]:
        """What the last checks found, without the findings that are only being held."""
        return self._gathered(path, lambda entry: entry.outcome.findings)

    def _gathered(self, path: Path, of: Callable[[_Entry], list[Finding]]) -> list[Finding]:
        name = str(path)
        return merged(
            finding
            for owner, entry in self._entries.items()
            for finding in of(entry)
            if owner == path or finding.location.path == name
        )


def anchor(finding: Finding, buffer: Buffer) -> Location:
    """Where a finding shows in `buffer`: its cause, or else the first step of its path there."""
    name = str(buffer.path)
    for place in (finding.location, *(item.location for item in finding.related)):
        if place.path == name and place.cell in buffer.parts:
            return place
    return Location(name, next(iter(buffer.parts), None), 1, 1, 1, 1)


def _steady(shown: list[Finding], outcome: CheckedBuffer, moment: Moment) -> list[Finding]:
    """Nothing goes unless it is suppressed, and only a save adds a complaint about the text."""
    was_shown = _matcher(shown)
    fresh = [
        finding
        for finding in outcome.findings
        if moment is Moment.SAVED or not _is_tool(finding) or was_shown(finding)
    ]
    is_settled = _matcher([*fresh, *outcome.suppressed])
    return fresh + [
        finding
        for finding in shown
        if not is_settled(finding) and not (moment is Moment.SAVED and _is_tool(finding))
    ]


def _is_tool(finding: Finding) -> bool:
    return not is_leak(finding.code)


def _matcher(findings: Iterable[Finding]) -> Callable[[Finding], bool]:
    """Tells whether one of `findings` has the same rule as a finding, and a line in common."""
    lines: dict[tuple[object, ...], set[int]] = defaultdict(set)
    for finding in findings:
        lines[_group(finding)].update(_lines(finding))
    return lambda finding: not lines[_group(finding)].isdisjoint(_lines(finding))


def _group(finding: Finding) -> tuple[object, ...]:
    return finding.code, finding.location.path, finding.location.cell


def _lines(finding: Finding) -> range:
    return range(finding.location.line, finding.location.end_line + 1)

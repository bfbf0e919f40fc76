"""What is kept of a known finding, and which of a run's findings the known ones cover."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from splitlint.base.findings import Finding
from splitlint.engine.causes import faults_of
from splitlint.engine.fingerprints import context, fingerprint
from splitlint.engine.originals import Originals

# A helper may do its own scoring, so the scripts that call it count too.
_SPOILED_ROLES = ("evaluate", "call")


class Entry(NamedTuple):
    """One cause of a finding. It holds no line number, message or severity."""

    path: str
    code: str
    fingerprint: str
    context: str
    steps: tuple[str, ...] = ()  # With none, it covers any step.
    spoils: tuple[str, ...] | None = None  # With None, as in format 1, it covers any file.
    involves: tuple[str, ...] = ()  # Other files that the finding passes through.
    merged: bool = False  # It was reported as part of another entry's finding.

    @property
    def key(self) -> tuple[str, str, str]:
        return self.path, self.code, self.fingerprint

    @property
    def files(self) -> set[str]:
        return {self.path, *(self.spoils or ()), *self.involves}


def entries_of(finding: Finding, originals: Originals, name: Callable[[str], str]) -> list[Entry]:
    """One for each cause. `name` gives the name under which a file is recorded."""
    faults = faults_of(finding)
    spoils = {name(item.location.path) for item in finding.related if item.role in _SPOILED_ROLES}
    files = {name(item.location.path) for item in finding.related}
    causes = dict.fromkeys((fault.code, fault.location) for fault in faults)
    return [
        Entry(
            name(place.path),
            code,
            fingerprint(place, originals),
            context(place, finding.related, originals),
            tuple(sorted({f.step for f in faults if f.step and f.location == place})),
            tuple(sorted(spoils)),
            tuple(sorted(files - spoils - {name(place.path)})),
            merged=index > 0,
        )
        for index, (code, place) in enumerate(causes)
    ]


def uncovered(found: Sequence[Sequence[Entry]], known: Sequence[Entry]) -> set[int]:
    """The indexes of the findings, each given by its entries, that are new.

    A finding is old if any of its causes is known, and it has no more steps and spoils no other
    files than before.
    """
    claimed = {index for index, _, _ in claims(found, known)}
    alike: dict[object, list[Entry]] = defaultdict(list)
    for entry in known:
        alike[entry.key].append(entry)
    # One training may be given many features that hold the label, and its entry covers them all.
    claimed.update(
        index
        for index, causes in enumerate(found)
        for cause in causes
        if cause.merged and cause.code == "SPL602"
        if any(not each.merged and _has_steps(each, cause.steps) for each in alike[cause.key])
    )
    places = {(entry.path, entry.fingerprint) for entry in known}

    def has_grown(causes: Sequence[Entry]) -> bool:
        before = [entry for cause in causes for entry in alike[cause.key]]
        if any(entry.spoils is None for entry in before):
            return False
        spoiled = {name for entry in before for name in entry.spoils or ()}
        # `x - x.mean()` becomes `x - x.mean() + y.mean()`, which is still one finding.
        steps = (each for each in causes if each.steps and each.code != "SPL602")
        has_new_step = any((each.path, each.fingerprint) not in places for each in steps)
        return has_new_step or not spoiled.issuperset(causes[0].spoils or ())

    return {i for i, causes in enumerate(found) if i not in claimed or has_grown(causes)}


def claims(
    found: Sequence[Sequence[Entry]], known: Sequence[Entry]
) -> list[tuple[int, Entry, int]]:
    """Gives each known entry to at most one cause: a finding's index, its cause, the entry's index.

    Among causes in the same words, the one whose surroundings are the same too comes first.
    """
    causes = [(index, cause) for index, entries in enumerate(found) for cause in entries]
    free = set(range(len(known)))
    made = []
    for fields in (4, 3):  # With the context, then without it.
        waiting: dict[object, list[int]] = defaultdict(list)
        for number in sorted(free):
            waiting[known[number][:fields]].append(number)
        left = []
        for index, cause in causes:
            offers = waiting[cause[:fields]]
            taken = next((n for n in offers if _has_steps(known[n], cause.steps)), None)
            if taken is None:
                left.append((index, cause))
            else:
                offers.remove(taken)
                free.remove(taken)
                made.append((index, cause, taken))
        causes = left
    return made


def _has_steps(entry: Entry, steps: Iterable[str]) -> bool:
    return not entry.steps or set(entry.steps).issuperset(steps)

"""Applies fixes to documents, and keeps only those that a second analysis bears out.

Nothing here writes to disk.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from splitlint.base.catalog import all_rules, is_leak
from splitlint.base.findings import Edit, Finding, Fix, Location
from splitlint.config.settings import Settings
from splitlint.engine.core import Checker, is_wanted
from splitlint.engine.merging import merged
from splitlint.engine.stack import on_deep_stack
from splitlint.sources.document import Document

MOST_PASSES = 30
# A fix goes before those that rewrite what it relies on: a fit, a split's call, a splitter.
_EARLY_STAGES = (("SPL104",), ("SPL101", "SPL102"), ("SPL30", "SPL40"))
_OVERLAP = "SPL202"

# A finding's code, and the path, cell, line and column where it starts.
_Mark = tuple[str, str, "int | None", int, int]
_ANYWHERE = ("", None, 0, 0)  # For code that an edit replaces, and may write again elsewhere.


class FixedTogether(NamedTuple):
    documents: dict[Path, Document]  # Those that changed.
    fixed: list[Finding]
    left: list[Finding]


class Group(NamedTuple):
    """Files that are fixed together: a fix in a helper must hold for each script that uses it."""

    checked: Sequence[tuple[Path, Settings]]
    editable: Mapping[Path, Document]
    checker: Checker


def is_applicable(finding: Finding, *, unsafe: bool) -> bool:
    return finding.fix is not None and (unsafe or finding.fix.applicability == "safe")


def holding(group: Group, findings: Sequence[Finding]) -> list[Finding]:
    """Those whose fix holds when it is applied on its own."""

    def work() -> list[Finding]:
        first = _Version(group, {})
        return [each for each in findings if first.after_only(each)]

    return on_deep_stack(work)


def fix_group(
    group: Group, *, unsafe: bool, only: Callable[[Finding], bool], follows_up: bool = True
) -> FixedTogether:
    """Applies fixes until none is left. `only` is asked about the original findings.

    `follows_up` also fixes those that a fix brings to light.
    """

    def work() -> FixedTogether:
        first = version = _Version(group, {})

        def is_chosen(origin: Finding) -> bool:
            return only(origin) if origin in first.origins else follows_up

        for _ in range(MOST_PASSES):
            wanted = [
                each
                for each in version.fixable
                if is_applicable(each, unsafe=unsafe) and is_chosen(version.origins[each])
            ]
            following = _one_pass(version, wanted)
            if following is None:
                break
            version = following
        left = set(version.origins.values())
        fixed = [each for each in first.reported if each not in left]
        return FixedTogether(version.edited, fixed, version.reported)

    return on_deep_stack(work)


def _one_pass(version: _Version, wanted: list[Finding]) -> _Version | None:
    """Applies as many fixes as go together. A batch that does not hold is halved."""
    while wanted:
        stages = ([f for f in wanted if f.code.startswith(codes)] for codes in _EARLY_STAGES)
        pending = [_compatible(next(filter(None, stages), wanted))]
        while pending:
            batch = pending.pop()
            if following := version.after(batch):
                return following
            if len(batch) > 1:
                pending += (batch[len(batch) // 2 :], batch[: len(batch) // 2])
            else:
                wanted = [each for each in wanted if each.fix != batch[0].fix]
    return None


def _compatible(findings: list[Finding]) -> list[Finding]:
    """Equal fixes merge, and so do equal insertions. A fix that overlaps another waits.

    Two fixes may replace the same code by the same name, and each mean its own thing by it.
    """
    taken: set[Edit] = set()
    batch: list[Finding] = []
    for finding in findings:
        edits = set(_edits([finding]))
        is_same = any(edits == set(_edits([each])) for each in batch)
        shared = {each for each in edits & taken if _inserts(each.location)}
        pairs = product(edits - shared, taken - shared)
        if is_same or not any(_overlap(own.location, other.location) for own, other in pairs):
            taken |= edits
            batch.append(finding)
    return batch


def _overlap(a: Location, b: Location) -> bool:
    """To touch is enough, unless both only insert."""
    is_touching = a[:2] == b[:2] and a[2:4] <= b[4:] and b[2:4] <= a[4:]
    return is_touching and not (_inserts(a) and _inserts(b))


def _inserts(place: Location) -> bool:
    return place[2:4] == place[4:]


def _edits(findings: Iterable[Finding]) -> list[Edit]:
    fixes: Iterable[Fix] = (each.fix for each in findings if each.fix)
    return list(dict.fromkeys(edit for fix in fixes for edit in fix.edits))


class _Version:
    """One state of the files, checked by every rule: a fix must not trade a leak for another."""

    def __init__(self, group: Group, edited: dict[Path, Document]) -> None:
        self._group, self.edited = group, edited
        self._documents = {**group.editable, **edited}
        is_alone = len({*self._documents, *(path for path, _ in group.checked)}) == 1
        checker = group.checker if is_alone else group.checker.with_buffers(self._documents)
        found, suppressed, wanted = [], [], set()
        self._evaluations = self._later_labels = 0
        for path, settings in group.checked:
            strict = settings._replace(
                rules=settings.rules | (all_rules().keys() - {"SPL002"}),
                min_confidence="low" if settings.min_confidence == "low" else "medium",
            )
            document = self._documents.get(path) or checker.files.document(path)
            report = checker.check(document, strict)
            found += report.findings
            suppressed += report.suppressed
            wanted |= {_mark(each) for each in report.findings if is_wanted(each, settings)}
            if report.analysis:
                study = report.analysis.study
                self._evaluations += len({e.evaluation.site.node for e in study.assessments})
                trainings = (each.training for each in study.assessments)
                self._later_labels += len({e.site.node for e in trainings if e.labels_look_ahead})
        found = merged(found)
        self.reported = [each for each in found if _mark(each) in wanted]
        self.fixable = [
            e for e in self.reported if e.fix and Path(e.location.path) in self._documents
        ]
        self._found = [*found, *merged(suppressed)]
        self.origins = {each: each for each in self._found}

    def after_only(self, finding: Finding) -> _Version | None:
        own = [each for each in self.fixable if _mark(each) == _mark(finding)]
        own = [each for each in own if each.location == finding.location]
        return self.after(own) if own else None

    def after(self, findings: list[Finding]) -> _Version | None:
        """The next version, if these findings are gone from it and nothing new is wrong."""
        edits, edited = _edits(findings), {}
        for name in dict.fromkeys(each.location.path for each in edits):
            old = self._documents[Path(name)]
            try:
                new = edited[old.path] = old.edited(e for e in edits if e.location.path == name)
                if not new.is_notebook:
                    new.apply(())  # Its encoding must have every character that a fix writes.
            except UnicodeEncodeError:
                return None
            (faults, unused), (old_faults, old_unused) = _flaws(new), _flaws(old)
            # Of fixes that each replace a use of one import, the last must come alone to remove it.
            if not faults <= old_faults or (len(findings) > 1 and not unused <= old_unused):
                return None
        following = _Version(self._group, self.edited | edited)
        earlier: dict[_Mark, list[Finding]] = {}
        for each in self._found:
            if each not in findings:
                earlier.setdefault(_moved(_mark(each), edits), []).append(each)
        unmatched = []
        for each in following._found:
            if same := earlier.get(_mark(each)) or earlier.get((each.code, *_ANYWHERE)):
                following.origins[each] = self.origins[same.pop(0)]
            else:
                unmatched.append(each)
        for each in unmatched:
            # A leak that stays may now come under another rule of its family.
            kin = [at for at, gone in earlier.items() if gone and _family(gone[0]) == _family(each)]
            in_place = [at for at in kin if at[1:] == _mark(each)[1:]]
            if not (in_place or _was_hidden(each, findings)):
                return None
            if kin:
                following.origins[each] = self.origins[earlier[(in_place or kin)[0]].pop(0)]
        # A leak that the analysis can no longer follow is hidden, not gone.
        is_followed = following._evaluations >= self._evaluations
        # What is a leak among one script's features may be another script's label.
        is_followed &= following._later_labels >= self._later_labels
        if not any(map(_is_of_selection, findings)):
            is_followed &= not any(_is_of_selection(f) for gone in earlier.values() for f in gone)
        return following if is_followed else None


def _flaws(document: Document) -> tuple[set[str | int], set[str]]:
    """Its unbound names with a number for each part that does not parse, and its unused imports."""
    from splitlint.fixes.program.def_use import Outline
    from splitlint.syntax.parsed import parse

    file = parse(document)
    outline = Outline(file.body)
    return {*outline.unbound_names(), *range(len(file.problems))}, outline.unused_imports()


def _is_of_selection(finding: Finding) -> bool:
    """No other kind of fix undoes a choice."""
    return _family(finding) == "selection"


def _family(finding: Finding) -> str:
    return all_rules()[finding.code].family


def _was_hidden(finding: Finding, fixed: list[Finding]) -> bool:
    """Rows that were trained on are no holdout, so other leaks into them show only afterwards."""
    is_other_leak = finding.code != _OVERLAP and is_leak(finding.code)
    return is_other_leak and all(each.code == _OVERLAP for each in fixed)


def _mark(finding: Finding) -> _Mark:
    place = finding.location
    return finding.code, place.path, place.cell, place.line, place.column


def _moved(mark: _Mark, edits: list[Edit]) -> _Mark:
    """Where the same code starts after the edits."""
    code, path, cell, line, column = mark
    for place, text in sorted(edits, key=lambda edit: edit.location[2:], reverse=True):
        if (place.path, place.cell) != (path, cell) or place[2:4] > mark[3:]:
            continue
        if place[4:] > mark[3:]:
            return code, *_ANYWHERE
        lines = text.split("\n")
        if place.end_line == line:
            start = place.column if len(lines) == 1 else 1
            column += start + len(lines[-1]) - place.end_column
        line += len(lines) - 1 - (place.end_line - place.line)
    return code, path, cell, line, column

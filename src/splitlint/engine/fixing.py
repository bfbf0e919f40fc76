"""Applies fixes to a document, and keeps only those that a second analysis bears out.

Nothing here writes to disk. `buffers` are other documents with unsaved changes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import NamedTuple

from splitlint.base.catalog import all_rules
from splitlint.base.findings import Edit, Finding, Fix, Location
from splitlint.config.settings import Settings
from splitlint.engine.core import Checker, is_wanted
from splitlint.engine.stack import on_deep_stack
from splitlint.sources.document import Document
from splitlint.sources.project import ProjectFiles

MOST_PASSES = 30
# Other fixes copy a split's arguments or move a fit, so fixes that rely on those go first.
_EARLY_STAGES = (("SPL30", "SPL40"), ("SPL104",))

Buffers = Mapping[Path, Document]
# A finding's code, and the path, cell, line and column where it starts.
_Mark = tuple[str, str, "int | None", int, int]
_ANYWHERE = ("", None, 0, 0)  # For code that an edit replaces, and may write again elsewhere.


class Fixed(NamedTuple):
    document: Document
    fixed: list[Finding]  # As they were in the original document.
    left: list[Finding]  # What a check of `document` reports.


def is_applicable(finding: Finding, *, unsafe: bool) -> bool:
    return finding.fix is not None and (unsafe or finding.fix.applicability == "safe")


def fix_finding(
    document: Document, finding: Finding, settings: Settings, buffers: Buffers | None = None
) -> Document | None:
    """The document after this finding's fix, safe or not; None if the fix does not hold."""

    def work() -> Document | None:
        version = _Version(document, settings, _checker_for(document, buffers))
        wanted = (finding.code, finding.location)
        own = [
            each for each in version.reported if (each.code, each.location) == wanted and each.fix
        ]
        after = version.after(own) if own else None
        return after.document if after else None

    return on_deep_stack(work)


def fix_document(
    document: Document,
    settings: Settings,
    buffers: Buffers | None = None,
    *,
    unsafe: bool = False,
    only: Callable[[Finding], bool] = lambda _: True,
    checker: Checker | None = None,
) -> Fixed:
    """Applies fixes until none is left. `only` is asked about the original findings.

    To fix many files, give each the same `checker`, so that the project is indexed once.
    """

    def work() -> Fixed:
        first = version = _Version(document, settings, checker or _checker_for(document, buffers))
        for _ in range(MOST_PASSES):
            wanted = [
                each
                for each in version.reported
                if is_applicable(each, unsafe=unsafe) and only(version.origins[each])
            ]
            following = _one_pass(version, wanted)
            if following is None:
                break
            version = following
        left = set(version.origins.values())
        fixed = [each for each in first.reported if each not in left]
        return Fixed(version.document, fixed, version.reported)

    return on_deep_stack(work)


def _checker_for(document: Document, buffers: Buffers | None) -> Checker:
    return Checker(ProjectFiles({**(buffers or {}), document.path: document}))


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
    is_touching = a.cell == b.cell and a[2:4] <= b[4:] and b[2:4] <= a[4:]
    return is_touching and not (_inserts(a) and _inserts(b))


def _inserts(place: Location) -> bool:
    return place[2:4] == place[4:]


def _edits(findings: Iterable[Finding]) -> list[Edit]:
    fixes: Iterable[Fix] = (each.fix for each in findings if each.fix)
    return list(dict.fromkeys(edit for fix in fixes for edit in fix.edits))


class _Version:
    """One state of the document, checked by every rule: a fix must not trade a leak for another."""

    def __init__(self, document: Document, settings: Settings, checker: Checker) -> None:
        self.document, self._settings, self._checker = document, settings, checker
        strict = settings._replace(
            rules=settings.rules | (all_rules().keys() - {"SPL002"}),
            min_confidence="low" if settings.min_confidence == "low" else "medium",
        )
        self._report = checker.check(document, strict)
        self.reported = [each for each in self._report.findings if is_wanted(each, settings)]
        self._found = [*self._report.findings, *self._report.suppressed]
        self.origins = {each: each for each in self._found}

    def after(self, findings: list[Finding]) -> _Version | None:
        """The next version, if these findings are gone from it and nothing new is wrong."""
        edits = _edits(findings)
        try:
            document = self.document.edited(edits)
            if not document.is_notebook:
                document.apply(())  # Its encoding must have every character that a fix writes.
        except UnicodeEncodeError:
            return None
        following = _Version(document, self._settings, self._checker)
        earlier: dict[_Mark, list[Finding]] = {}
        for each in self._found:
            if each not in findings:
                earlier.setdefault(_moved(_mark(each), edits), []).append(each)
        for each in following._found:
            same = earlier.get(_mark(each)) or earlier.get((each.code, *_ANYWHERE))
            if not same:
                return None
            following.origins[each] = self.origins[same.pop(0)]
        # A leak that the analysis can no longer follow is hidden, not gone.
        is_followed = following._evaluations >= self._evaluations
        if not any(map(_is_of_selection, findings)):
            is_followed &= not any(_is_of_selection(f) for gone in earlier.values() for f in gone)
        return following if is_followed and following._unbound <= self._unbound else None

    @cached_property
    def _evaluations(self) -> int:
        studies = self._report.analysis.studies if self._report.analysis else []
        return len({each.evaluation.site.node for study in studies for each in study.assessments})

    @cached_property
    def _unbound(self) -> set[str]:
        from splitlint.fixes.program.def_use import Outline

        file = self._report.file
        return Outline(file.body).unbound_names() if file else set()


def _is_of_selection(finding: Finding) -> bool:
    """No other kind of fix undoes a choice."""
    return all_rules()[finding.code].family == "selection"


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

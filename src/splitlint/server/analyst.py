"""Checks one buffer, with the others standing in for their files. Runs beside the event loop."""

from __future__ import annotations

import time
from bisect import bisect_right
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple, TypeVar

from splitlint.base.catalog import is_leak
from splitlint.base.findings import Finding
from splitlint.config.resolver import Resolver
from splitlint.config.settings import ConfigError
from splitlint.engine.baseline import Baseline
from splitlint.engine.core import Checker, is_wanted, unreadable
from splitlint.engine.originals import Originals
from splitlint.engine.pool import Failure, attempt
from splitlint.engine.stack import on_deep_stack
from splitlint.server.buffers import Buffer
from splitlint.sources.discovery import is_excluded
from splitlint.sources.errors import UnreadableError
from splitlint.sources.inquiry import files_read
from splitlint.sources.project import CheckedPaths, ProjectFiles
from splitlint.syntax.parsed import ParsedFile
from splitlint.syntax.workspace import Trees

_Result = TypeVar("_Result")
# The nearest users of an open file are checked, up to this many.
_MOST_CLOSED_USERS = 50


class CheckedBuffer(NamedTuple):
    findings: list[Finding]
    suppressed: Sequence[Finding] = ()
    code: str = ""  # What was checked.
    reads: frozenset[Path] = frozenset()  # The other files whose code was followed.
    unparsed: frozenset[str] = frozenset()  # The code of each cell that does not parse.


class Analyst:
    """Keeps its indexes of the project between keystrokes: make a new one to see the disk anew."""

    def __init__(self, trees: Trees, scope: CheckedPaths | None = None) -> None:
        self._trees = trees
        self._checker = Checker(ProjectFiles(scope=scope), trees, plans_fixes=False)
        self.slowest_seconds = 0.0

    def check(self, path: Path, buffers: Mapping[Path, Buffer]) -> CheckedBuffer:
        """Never raises: a file that could not be checked gets a finding that says why."""
        outcome = self._timed(lambda: self._check(path, buffers), buffers)
        if isinstance(outcome, Failure):
            advice = "This is a fault in splitlint. Please report it."
            return _refusal(buffers[path], f"internal error: {outcome.message}", advice)
        return outcome

    def closed_users(self, path: Path, buffers: Mapping[Path, Buffer]) -> list[Path]:
        """The files that are not open, and whose check may find a leak in this one."""

        def search() -> list[Path]:
            graph = self._checker.inquiry(Resolver().settings_for(path)).graph(path)
            return [user for user in graph.dependants_of([path]) if user not in buffers]

        users = self._timed(search, buffers)
        return [] if isinstance(users, Failure) else users[:_MOST_CLOSED_USERS]

    def check_closed(self, path: Path, buffers: Mapping[Path, Buffer]) -> CheckedBuffer:
        """Only its leaks matter: whatever else is wrong with it shows once it is open."""
        outcome = self._timed(lambda: self._check(path, buffers), buffers)
        if isinstance(outcome, Failure):
            return CheckedBuffer([])
        leaks = [each for each in outcome.findings if is_leak(each.code)]
        return CheckedBuffer(leaks, outcome.suppressed, reads=outcome.reads)

    def planner(self, buffers: Mapping[Path, Buffer]) -> Checker:
        """A checker that also plans fixes, and shares this one's graph and trees."""
        checker = self._checker.with_buffers({path: b.document for path, b in buffers.items()})
        checker.plans_fixes = True
        return checker

    def _timed(
        self, work: Callable[[], _Result], buffers: Mapping[Path, Buffer]
    ) -> _Result | Failure:
        self._checker.update_buffers({path: buffer.document for path, buffer in buffers.items()})
        started = time.process_time()
        result = attempt(on_deep_stack, work)
        self.slowest_seconds = max(self.slowest_seconds, time.process_time() - started)
        return result

    def _check(self, path: Path, buffers: Mapping[Path, Buffer]) -> CheckedBuffer:
        resolver = Resolver()  # Read each time, since not every client reports changes to files.
        if is_excluded(path, resolver.excluded):
            return CheckedBuffer([])
        files = self._checker.files
        document = files.document(path)
        try:
            settings = resolver.settings_for(path)
            inquiry = self._checker.inquiry(settings)
            report = self._checker.check(document, settings, inquiry)
            findings = [
                finding
                for finding in report.findings
                if is_wanted(finding, resolver.settings_for(finding.location.path))
            ]
            known = _in_baselines(findings, resolver, Originals(buffers=files.buffers))
        except ConfigError as error:
            if path not in buffers:
                raise
            return _refusal(buffers[path], str(error), "Correct the configuration.")
        reads = frozenset(map(Path, files_read(inquiry.records))) - {path}
        # A module without modelling code matters only to the open files that import it.
        file = report.file or (self._trees.checked(document) if len(buffers) > 1 else None)
        unparsed = _unparsed(file) if file and file.problems else frozenset()
        new = [finding for finding in findings if finding not in known]
        new += (each._replace(confidence="low") for each in report.remarks)
        return CheckedBuffer(new, [*report.suppressed, *known], document.text, reads, unparsed)


def _in_baselines(
    findings: list[Finding], resolver: Resolver, originals: Originals
) -> set[Finding]:
    by_baseline: dict[Path, list[Finding]] = {}
    for finding in findings:
        if baseline := resolver.config_of(Path(finding.location.path).parent).baseline:
            by_baseline.setdefault(baseline, []).append(finding)
    known: set[Finding] = set()
    for baseline, own in by_baseline.items():
        known |= set(own).difference(Baseline.read(baseline).new_findings(own, originals))
    return known


def _refusal(buffer: Buffer, cause: str, advice: str) -> CheckedBuffer:
    finding = unreadable(buffer.path, UnreadableError(cause))
    first = next((cell for cell, part in buffer.parts.items() if part.is_code), None)
    place = finding.location._replace(cell=first)
    return CheckedBuffer([finding._replace(location=place, suggestion=advice)])


def _unparsed(file: ParsedFile) -> frozenset[str]:
    document = file.document
    cells = document.cells
    starts = [document.locate(start, start) for start, _ in cells]
    lines = [(start.cell or 0, start.line) for start in starts]
    indexes = (bisect_right(lines, (place.cell or 0, place.line)) - 1 for _, place in file.problems)
    return frozenset(document.text[slice(*cells[index])] for index in indexes)

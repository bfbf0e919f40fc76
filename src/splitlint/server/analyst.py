"""Checks one buffer, with the others standing in for their files. Runs beside the event loop."""

from __future__ import annotations

import time
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from splitlint.base.findings import Finding
from splitlint.config.resolver import Resolver
from splitlint.config.settings import ConfigError
from splitlint.engine.core import Checker, is_wanted, unreadable
from splitlint.engine.pool import Failure, attempt
from splitlint.engine.stack import on_deep_stack
from splitlint.server.buffers import Buffer
from splitlint.sources.discovery import is_excluded
from splitlint.sources.errors import UnreadableError
from splitlint.syntax.parsed import ParsedFile
from splitlint.syntax.workspace import Trees


class Outcome(NamedTuple):
    findings: list[Finding]
    suppressed: Sequence[Finding] = ()
    code: str = ""  # What was checked.
    reads: frozenset[Path] = frozenset()  # The other files whose code was followed.
    unparsed: frozenset[str] = frozenset()  # The code of each cell that does not parse.


class Analyst:
    """Keeps its indexes of the project between keystrokes: make a new one to see the disk anew."""

    def __init__(self, trees: Trees) -> None:
        self._trees = trees
        self._checker = Checker(trees=trees, plans_fixes=False)
        self.slowest_seconds = 0.0

    def check(self, path: Path, buffers: Mapping[Path, Buffer]) -> Outcome:
        """Never raises: a file that could not be checked gets a finding that says why."""
        started = time.process_time()
        outcome = attempt(lambda _: on_deep_stack(lambda: self._check(path, buffers)), path)
        self.slowest_seconds = max(self.slowest_seconds, time.process_time() - started)
        if isinstance(outcome, Failure):
            advice = "This is a fault in splitlint. Please report it."
            return _refusal(buffers[path], f"internal error: {outcome.message}", advice)
        return outcome

    def _check(self, path: Path, buffers: Mapping[Path, Buffer]) -> Outcome:
        resolver = Resolver()  # Read each time, since not every client reports changes to files.
        if is_excluded(path, resolver.excluded):
            return Outcome([])
        files = self._checker.files
        files.buffers = {other: buffer.document for other, buffer in buffers.items()}
        document = files.buffers[path]
        try:
            settings = resolver.settings_for(path)
            inquiry = self._checker.inquiry(settings)
            report = self._checker.check(document, settings, inquiry)
            findings = [
                finding
                for finding in report.findings
                if is_wanted(finding, resolver.settings_for(finding.location.path))
            ]
        except ConfigError as error:
            return _refusal(buffers[path], str(error), "Correct the configuration.")
        reads = (Path(record.path) for record in inquiry.records if record.question == "depend_on")
        # A module without modelling code matters only to the open files that import it.
        file = report.file or (self._trees.checked(document) if len(buffers) > 1 else None)
        unparsed = _unparsed(file) if file and file.problems else frozenset()
        return Outcome(
            findings, report.suppressed, document.text, frozenset(reads) - {path}, unparsed
        )


def _refusal(buffer: Buffer, cause: str, advice: str) -> Outcome:
    finding = unreadable(buffer.path, UnreadableError(cause))
    first = next((cell for cell, part in buffer.parts.items() if part.is_python), None)
    place = finding.location._replace(cell=first)
    return Outcome([finding._replace(location=place, suggestion=advice)])


def _unparsed(file: ParsedFile) -> frozenset[str]:
    document = file.document
    cells = document.cells
    starts = [document.locate(start, start) for start, _ in cells]
    lines = [(start.cell or 0, start.line) for start in starts]
    indexes = (bisect_right(lines, (place.cell or 0, place.line)) - 1 for _, place in file.problems)
    return frozenset(document.text[slice(*cells[index])] for index in indexes)

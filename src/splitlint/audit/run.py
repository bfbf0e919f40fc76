"""Audits many files, in workers where that pays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from splitlint.audit.file_audit import has_models, with_answers
from splitlint.audit.records import Audit, FileAudit, Noted, Point
from splitlint.base.catalog import all_rules
from splitlint.base.findings import Finding
from splitlint.base.paths import shown_path
from splitlint.config.settings import Settings
from splitlint.engine.core import Checker, unreadable
from splitlint.engine.pool import Failure, map_files
from splitlint.engine.run import SettingsFor
from splitlint.engine.stack import on_deep_stack
from splitlint.sources.document import Document
from splitlint.sources.errors import UnreadableError
from splitlint.sources.project import ProjectFiles, Scope

_NOT_ANALYSED, _UNUSED_IGNORE = "SPL001", "SPL002"


class _Job(NamedTuple):
    path: Path
    settings: Settings
    content: bytes | None


class _Worker:
    def __init__(self, scope: Scope | None) -> None:
        self._checker = Checker(ProjectFiles(scope=scope))

    def __call__(self, job: _Job) -> FileAudit | None:
        try:
            if job.content is None:
                document = self._checker.files.document(job.path)
            else:
                document = Document.from_bytes(job.path, job.content)
        except UnreadableError as error:
            return FileAudit(str(job.path), (_problem(unreadable(job.path, error)),))
        return on_deep_stack(lambda: self._audit(document, job.settings))

    def _audit(self, document: Document, settings: Settings) -> FileAudit | None:
        # What a team chooses to be told does not change what its scores are worth.
        rules = frozenset(all_rules()) - {_UNUSED_IGNORE}
        report = self._checker.check(document, settings._replace(rules=rules, min_confidence="low"))
        found = [Noted(finding, "reported") for finding in report.findings]
        found += [Noted(finding, "suppressed") for finding in report.suppressed]
        audit = FileAudit(
            str(document.path),
            tuple(_problem(finding) for finding, _ in found if finding.code == _NOT_ANALYSED),
            findings=tuple(noted for noted in found if noted.finding.code != _NOT_ANALYSED),
        )
        if report.analysis and has_models(report.analysis):
            return with_answers(audit, report.analysis, report.task)
        return audit if audit.problems else None


def _problem(finding: Finding) -> Point:
    text = f"{finding.message[0].upper()}{finding.message[1:]}."
    return Point("unknown", text, (finding.location,), finding.code)


def audit_files(
    files: Sequence[Path],
    settings_for: SettingsFor,
    *,
    contents: Mapping[Path, bytes] | None = None,
    scope: Scope | None = None,
    jobs: int | None = None,
    on_progress: Callable[[], None] = lambda: None,
) -> Audit:
    """`contents` stand in for files, as standard input does."""
    paths = sorted(set(map(Path.absolute, files)))
    work = [_Job(path, settings_for(path), (contents or {}).get(path)) for path in paths]
    results = {}
    with closing(map_files(_Worker(scope), work, jobs)) as finished:
        for job, outcome in finished:
            results[job.path] = outcome
            on_progress()
    audit = Audit([], [], [])
    for path in paths:
        result = results[path]
        if isinstance(result, Failure):
            audit.errors.append(f"{shown_path(path)}: internal error: {result.message}")
            problem = Point("unknown", "This file was not analysed: an internal error occurred.")
            audit.files.append(FileAudit(str(path), (problem,)))
        elif result is None:
            audit.without_models.append(str(path))
        else:
            findings = (_standing(noted, path, settings_for) for noted in result.findings)
            audit.files.append(result._replace(findings=tuple(findings)))
    return audit


def _standing(noted: Noted, path: Path, settings_for: SettingsFor) -> Noted:
    finding = noted.finding
    if all(finding.code in settings_for(p).rules for p in (path, Path(finding.location.path))):
        return noted
    return Noted(finding, "not selected")

"""Audits many files, in workers where that pays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from splitlint.audit.actions import actions_in, numbered, scores_in
from splitlint.audit.display_names import listed
from splitlint.audit.file_audit import with_answers
from splitlint.audit.records import Audit, FileAudit, Noted, Point, Remedy, Verdict, verdict_of
from splitlint.audit.remedies import of_finding
from splitlint.base.catalog import all_rules
from splitlint.base.findings import Finding, Location
from splitlint.base.paths import shown_path
from splitlint.config.settings import Settings
from splitlint.domain.doubts import Reason, has_reason
from splitlint.engine.core import Checker, is_wanted, unreadable
from splitlint.engine.pool import Failure, map_files
from splitlint.engine.run import SettingsFor
from splitlint.engine.stack import on_deep_stack
from splitlint.sources.document import Document
from splitlint.sources.errors import UnreadableError
from splitlint.sources.project import CheckedPaths, ProjectFiles

_NOT_ANALYSED, _UNUSED_IGNORE = "SPL001", "SPL002"


class _Job(NamedTuple):
    path: Path
    settings: Settings
    content: bytes | None


class _Worker:
    def __init__(self, files: ProjectFiles, audited: frozenset[Path]) -> None:
        self._checker, self._audited = Checker(files), audited

    def __call__(self, job: _Job) -> FileAudit | None:
        try:
            if job.content is None:
                document = self._checker.files.document(job.path)
            else:
                document = Document.from_bytes(job.path, job.content)
        except UnreadableError as error:
            return FileAudit(str(job.path), (_point(unreadable(job.path, error)),))
        return on_deep_stack(lambda: self._audit(document, job.settings))

    def _audit(self, document: Document, settings: Settings) -> FileAudit | None:
        # What a team chooses to be told does not change what its scores are worth.
        rules = frozenset(all_rules()) - {_UNUSED_IGNORE}
        settings = settings._replace(
            rules=rules, min_confidence="low", enforced_remarks=frozenset()
        )
        report = self._checker.check(document, settings)
        found = [Noted(finding, "reported") for finding in report.findings]
        found += [Noted(finding, "suppressed") for finding in report.suppressed]
        findings = [noted for noted in found if noted.finding.code != _NOT_ANALYSED]
        audit = FileAudit(
            str(document.path),
            tuple(_point(finding) for finding, _ in found if finding.code == _NOT_ANALYSED),
            findings=tuple(findings),
            remarks=tuple(_point(e) for e, _ in findings if verdict_of(e.confidence) == "leaking"),
        )
        if analysis := report.analysis:
            is_uncalled = any(
                has_reason(Reason.UNCALLED, each.doubts)
                for each in (*analysis.study.evaluations, *analysis.study.presumed)
            )
            users = self._checker.inquiry(settings).users_of(document.path) if is_uncalled else ()
            has_callers = not self._audited.isdisjoint(users)
            audit = with_answers(audit, analysis, has_audited_callers=has_callers)
        is_empty = not (audit.designs or audit.other_uses or audit.remarks or audit.problems)
        return None if is_empty else audit


def _point(finding: Finding) -> Point:
    verdict: Verdict = "unknown" if finding.code == _NOT_ANALYSED else "leaking"
    remedy = of_finding(finding)
    return Point(verdict, remedy.reason, (finding.location,), finding.code, remedy=remedy)


def audit_files(
    files: Sequence[Path],
    settings_for: SettingsFor,
    *,
    contents: Mapping[Path, bytes] | None = None,
    scope: CheckedPaths | None = None,
    jobs: int | None = None,
    on_progress: Callable[[], None] = lambda: None,
) -> Audit:
    """`contents` stand in for files, as standard input does."""
    paths = sorted(set(map(Path.absolute, files)))
    work = [_Job(path, settings_for(path), (contents or {}).get(path)) for path in paths]
    project_files, results = ProjectFiles(scope=scope), {}
    with closing(map_files(_Worker(project_files, frozenset(paths)), work, jobs)) as finished:
        for job, outcome in finished:
            results[job.path] = outcome
            on_progress()
    audited, without_models, errors = [], [], []
    for path in paths:
        result = results[path]
        if isinstance(result, Failure):
            errors.append(f"{shown_path(path)}: internal error: {result.message}")
            audited.append(FileAudit(str(path), (_failure(path),)))
        elif result is None:
            without_models.append(str(path))
        else:
            findings = (_standing(noted, path, settings_for) for noted in result.findings)
            audited.append(result._replace(findings=tuple(findings)))
    audited = numbered(audited)
    scores = scores_in(audited)
    name = _project_name(paths, project_files)
    return Audit(name, audited, scores, actions_in(audited, scores), without_models, errors)


def _failure(path: Path) -> Point:
    text = "This file was not analysed: an internal error occurred."
    remedy = Remedy("repair", "Check this file by hand, and report the error.")
    return Point("unknown", text, (Location(str(path), None, 1, 1, 1, 1),), remedy=remedy)


def _project_name(paths: list[Path], files: ProjectFiles) -> str:
    """That of its folder."""
    roots = {files.project_of(path).root for path in paths} or {Path.cwd()}
    return listed(
        sorted(root.name or str(root) for root in roots if roots.isdisjoint(root.parents))
    )


def _standing(noted: Noted, path: Path, settings_for: SettingsFor) -> Noted:
    finding = noted.finding
    if all(is_wanted(finding, settings_for(p)) for p in (path, Path(finding.location.path))):
        return noted
    is_selected = finding.confidence == "low" and finding.code in settings_for(path).rules
    return noted if is_selected else Noted(finding, "not selected")

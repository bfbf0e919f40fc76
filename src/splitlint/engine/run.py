"""Checks many files: from the cache where it can, in workers where that pays."""

from __future__ import annotations

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from splitlint.base.findings import Finding
from splitlint.config.settings import Settings
from splitlint.engine.cache import ResultCache, cache_folder
from splitlint.engine.core import Checker, is_wanted, load_analyser, unreadable
from splitlint.engine.merging import merged
from splitlint.engine.pool import Failure, attempt, map_files, worker_count
from splitlint.engine.stack import on_deep_stack
from splitlint.sources.document import Document
from splitlint.sources.errors import UnreadableError
from splitlint.sources.inquiry import Record
from splitlint.sources.project import ProjectFiles

SettingsFor = Callable[[Path], Settings]


class InternalError(NamedTuple):
    path: Path
    message: str


class RunResult(NamedTuple):
    findings: list[Finding]  # Sorted, one a cause.
    files_checked: int
    internal_errors: list[InternalError]


class _Job(NamedTuple):
    path: Path
    settings: Settings


class _Checked(NamedTuple):
    findings: list[Finding]
    is_python: bool = True
    records: list[Record] | None = None  # Set for a result that is worth caching.


class _Worker:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker

    def __call__(self, job: _Job) -> _Checked:
        try:
            document = self._checker.files.document(job.path)
        except UnreadableError as error:
            return _Checked([unreadable(job.path, error)])
        if not document.is_python:
            return _Checked([], is_python=False)
        inquiry = self._checker.inquiry(job.settings)
        inquiry.depend_on(job.path)

        def check() -> list[Finding]:
            report = self._checker.check(document, job.settings, inquiry)
            if report.file:  # Before the garbage collector wakes, which would walk the tree.
                report.file.release()
            return report.findings

        return _Checked(on_deep_stack(check), records=inquiry.records)

    def is_modelling(self, job: _Job) -> bool:
        text = self._checker.files.text(job.path)
        return self._checker.inquiry(job.settings).is_modelling(job.path, text)


def check_files(
    files: Sequence[Path],
    settings_for: SettingsFor,
    *,
    jobs: int | None = None,
    use_cache: bool = False,
    on_progress: Callable[[], None] | None = None,
) -> RunResult:
    """The result is the same for any `jobs`, with or without the cache."""
    work = [_Job(path, settings_for(path)) for path in dict.fromkeys(map(Path.absolute, files))]
    cache = ResultCache(cache_folder()) if use_cache else None
    results = []
    with closing(_results(work, jobs, cache)) as finished:
        for job, result in finished:
            if isinstance(result, _Checked) and result.records is not None:
                if cache:
                    cache.store(job.path, job.settings, result.findings, result.records)
                result = _Checked(result.findings)
            results.append((job.path, result))
            if on_progress:
                on_progress()
    return _summary(results, settings_for)


def check_document(document: Document, settings_for: SettingsFor) -> RunResult:
    """Checks text that stands in for the file at `document.path`, such as standard input."""
    worker = _Worker(Checker(ProjectFiles({document.path: document})))
    result = attempt(worker, _Job(document.path, settings_for(document.path)))
    return _summary([(document.path, result)], settings_for)


def check_bytes(path: Path, data: bytes, settings_for: SettingsFor) -> RunResult:
    """As `check_document`, for content that may not even be readable."""
    try:
        document = Document.from_bytes(path, data)
    except UnreadableError as error:
        return _summary([(path, _Checked([unreadable(path.absolute(), error)]))], settings_for)
    return check_document(document, settings_for)


def _results(
    work: list[_Job], jobs: int | None, cache: ResultCache | None
) -> Generator[tuple[_Job, _Checked | Failure], None, None]:
    checker = Checker()
    worker = _Worker(checker)
    fresh = []
    for job in work:
        cached = cache.load(*job, checker.inquiry(job.settings)) if cache else None
        if cached is None:
            fresh.append(job)
        else:
            yield job, _Checked(cached)
    # Files without modelling code are too quick to share out. They are done here, until enough
    # of the others have turned up to keep every worker busy.
    most = worker_count(jobs, len(fresh))
    slow: list[_Job] = []
    for job in fresh:
        if worker_count(jobs, len(slow)) == most or attempt(worker.is_modelling, job):
            slow.append(job)
        else:
            yield job, attempt(worker, job)
    if worker_count(jobs, len(slow)) > 1:
        load_analyser()  # Once here, not once in each worker.
        slow.sort(key=_size, reverse=True)
    yield from map_files(worker, slow, jobs)


def _size(job: _Job) -> int:
    try:
        return job.path.stat().st_size
    except OSError:
        return 0


def _summary(
    results: list[tuple[Path, _Checked | Failure]], settings_for: SettingsFor
) -> RunResult:
    findings: list[Finding] = []
    errors = []
    checked = 0
    for path, result in sorted(results, key=lambda pair: str(pair[0])):
        if isinstance(result, Failure):
            errors.append(InternalError(path, result.message))
        else:
            checked += result.is_python
            findings += result.findings
    # A finding in a shared module also answers to that module's own settings.
    wanted = (f for f in findings if is_wanted(f, settings_for(Path(f.location.path))))
    return RunResult(merged(wanted), checked, errors)

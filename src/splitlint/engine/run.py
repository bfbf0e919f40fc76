"""Checks many files: from the cache where it can, in workers where that pays."""

from __future__ import annotations

import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from pathlib import Path
from typing import NamedTuple

from splitlint.base.findings import Finding
from splitlint.config.settings import Settings
from splitlint.engine.cache import ResultCache, cache_folder
from splitlint.engine.core import Checker, is_wanted, load_analyser, unreadable
from splitlint.engine.merging import merged
from splitlint.engine.pool import Failure, attempt, map_groups, worker_count
from splitlint.engine.remarks import Scores, scores_of
from splitlint.engine.results import FileResult
from splitlint.engine.schedule import schedule
from splitlint.engine.stack import on_deep_stack
from splitlint.sources.errors import UnreadableError
from splitlint.sources.inquiry import Record, files_read
from splitlint.sources.project import CheckedPaths, ProjectFiles

SettingsFor = Callable[[Path], Settings]
# Takes a phase's name and its number of files, and gives a function to call as each is done.
Progress = Callable[[str, int], AbstractContextManager[Callable[[], None]]]
Results = dict[Path, "FileResult | Failure"]


class InternalError(NamedTuple):
    path: Path
    message: str


class RunResult(NamedTuple):
    findings: list[Finding]  # Sorted, one a cause.
    files_checked: int
    internal_errors: list[InternalError]
    has_modelling_code: bool = False
    dependants_checked: int = 0  # Files that were checked only for what the others cause in them.
    seconds: tuple[tuple[Path, float], ...] = ()  # CPU time of each file that was analysed afresh.
    remarks: Sequence[Finding] = ()
    scores: Mapping[str, bool] = {}


class _Job(NamedTuple):
    path: Path
    settings: Settings


class _Checked(NamedTuple):
    result: FileResult
    records: list[Record] | None = None  # Set for a result that is worth caching.
    seconds: float = 0


class _Worker:
    def __init__(self, checker: Checker) -> None:
        self._checker = checker

    def __call__(self, job: _Job) -> _Checked:
        try:
            document = self._checker.files.document(job.path)
        except UnreadableError as error:
            return _Checked(FileResult([unreadable(job.path, error)]))
        if not document.is_python:
            return _Checked(FileResult([], is_python=False))
        inquiry = self._checker.inquiry(job.settings)
        inquiry.depend_on(job.path)

        def check() -> FileResult:
            report = self._checker.check(document, job.settings, inquiry)
            scores = scores_of(report.analysis) if report.analysis else {}
            if report.analysis:
                report.analysis.close()
            if report.file:  # Before the garbage collector wakes, which would walk the tree.
                self._checker.trees.release(report.file)
            return FileResult(report.findings, bool(report.file), True, report.remarks, scores)

        started = time.process_time()
        return _Checked(on_deep_stack(check), inquiry.records, time.process_time() - started)

    def is_modelling(self, job: _Job) -> bool:
        text = self._checker.files.text(job.path)
        return self._checker.inquiry(job.settings).is_modelling(job.path, text)


class Runner:
    """The results are the same for any `jobs` and order of files, with or without the cache."""

    def __init__(
        self,
        checker: Checker,
        settings_for: SettingsFor,
        *,
        jobs: int | None = None,
        use_cache: bool = False,
        progress: Progress = lambda _phase, _total: nullcontext(lambda: None),
    ) -> None:
        self.checker = checker
        self.settings_for = settings_for
        self.progress = progress
        self.seconds: dict[Path, float] = {}  # CPU time, for each file that was analysed afresh.
        self._jobs = jobs
        self._cache = ResultCache(cache_folder()) if use_cache else None

    def with_stand_ins(self, stand_ins: Mapping[Path, bytes | None]) -> Runner:
        """A runner for the project as it would be with other content in some files."""
        files = ProjectFiles(stand_ins=stand_ins, scope=self.checker.files.scope)
        checker = Checker(files, plans_fixes=False)
        return Runner(checker, self.settings_for, jobs=self._jobs, progress=self.progress)

    def results(
        self, files: Iterable[Path], phase: str = "Checking", watched: frozenset[str] = frozenset()
    ) -> Results:
        """Each result tells which of the `watched` files its analysis has read."""
        paths = dict.fromkeys(map(Path.absolute, files))
        work = [_Job(path, self.settings_for(path)) for path in paths]
        results: Results = {}
        with self.progress(phase, len(work)) as advance, closing(self._finished(work)) as finished:
            for job, outcome in finished:
                if isinstance(outcome, Failure):
                    results[job.path] = outcome
                else:
                    reads = watched and watched & files_read(outcome.records or ())
                    results[job.path] = outcome.result._replace(reads=reads)
                advance()
        return results

    def _finished(self, work: list[_Job]) -> Generator[tuple[_Job, _Checked | Failure], None, None]:
        cache, has_fixes = self._cache, self.checker.plans_fixes
        fresh = []
        for job in work:
            inquiry = self.checker.inquiry(job.settings)
            if cached := cache and cache.load(*job, inquiry, with_fixes=has_fixes):
                yield job, _Checked(cached, inquiry.records)
            else:
                fresh.append(job)
        with closing(self._analysed(fresh)) as analysed:
            for job, outcome in analysed:
                if isinstance(outcome, _Checked) and outcome.records is not None:
                    self.seconds[job.path] = outcome.seconds
                    if cache:
                        cache.store(*job, outcome.result, outcome.records, has_fixes=has_fixes)
                yield job, outcome

    def _analysed(self, work: list[_Job]) -> Generator[tuple[_Job, _Checked | Failure], None, None]:
        # Files without modelling code are too quick to share out. They are done here, until enough
        # of the others have turned up to keep every worker busy.
        worker = _Worker(self.checker)
        most = worker_count(self._jobs, len(work))
        slow: list[_Job] = []
        for job in work:
            if worker_count(self._jobs, len(slow)) == most or attempt(worker.is_modelling, job):
                slow.append(job)
            else:
                yield job, attempt(worker, job)
        is_shared = len(slow) > 1 and any(attempt(worker.is_modelling, job) for job in slow)
        groups = self._grouped(slow) if is_shared else [slow]
        characters = sum(len(self.checker.files.text(job.path)) for job in slow)
        yield from map_groups(worker, groups, worker_count(self._jobs, len(slow), characters))

    def _grouped(self, work: list[_Job]) -> list[list[_Job]]:
        load_analyser()  # Once here, not once in each worker.
        by_path = {job.path: job for job in work}
        plan = attempt(lambda paths: schedule(paths, self.checker.files), list(by_path))
        if isinstance(plan, Failure):  # The file at fault will fail again in its own check.
            return [[job] for job in work]
        self.checker.trees.expect(plan.imported)
        return [[by_path[path] for path in group] for group in plan.groups]


def check_files(
    files: Sequence[Path],
    settings_for: SettingsFor,
    *,
    project: ProjectFiles | None = None,
    jobs: int | None = None,
    use_cache: bool = False,
    plans_fixes: bool = True,
) -> RunResult:
    """Checks just these files, with all that they use."""
    checker = Checker(project, plans_fixes=plans_fixes)
    runner = Runner(checker, settings_for, jobs=jobs, use_cache=use_cache)
    return summarised(runner.results(files), settings_for)


def check_bytes(path: Path, data: bytes, settings_for: SettingsFor) -> RunResult:
    """Checks content that stands in for the file at `path`, such as standard input."""
    path = path.absolute()
    project = ProjectFiles(stand_ins={path: data}, scope=CheckedPaths.of([path]))
    return check_files([path], settings_for, project=project)


def summarised(results: Results, settings_for: SettingsFor) -> RunResult:
    findings: list[Finding] = []
    remarks: list[Finding] = []
    scores: Scores = {}
    errors = []
    checked = 0
    has_modelling_code = False
    for path in sorted(results, key=str):
        if isinstance(result := results[path], Failure):
            errors.append(InternalError(path, result.message))
        else:
            checked += result.is_python
            has_modelling_code |= result.is_modelling
            findings += result.findings
            remarks += result.remarks
            scores |= {key: was and scores.get(key, True) for key, was in result.scores.items()}
    # A finding in a shared module also answers to that module's own settings.
    wanted = (f for f in findings if is_wanted(f, settings_for(Path(f.location.path))))
    run = RunResult(merged(wanted), checked, errors, has_modelling_code)
    return run._replace(remarks=merged(remarks), scores=scores)

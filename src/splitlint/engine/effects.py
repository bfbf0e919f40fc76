"""Checking some files of a project also reports what they cause in the others."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from splitlint.base.findings import CONFIDENCES, SEVERITIES, Finding, Location
from splitlint.engine.pool import Failure
from splitlint.engine.results import FileResult
from splitlint.engine.run import Results, Runner, RunResult, summarised
from splitlint.sources.discovery import base_revision, is_settings
from splitlint.sources.document import read_bytes
from splitlint.sources.errors import UnreadableError
from splitlint.sources.git import Repository
from splitlint.sources.mentions import constants_in, words_in
from splitlint.sources.project import Project


def check_with_effects(
    runner: Runner, files: Sequence[Path], named: Sequence[Path], is_skipped: Callable[[Path], bool]
) -> RunResult:
    """Checks `files`, which were found under the `named` paths, and the files that use those.

    Settings and deleted files may be named too. A user's finding is reported if it passes through
    a named file, or if it is not there without the named files' change.
    """
    results = runner.results(files)
    causes, dependants = _dependants(runner, named, lambda p: p in results or is_skipped(p))
    effects = _effects(runner, causes, dependants) if dependants else {}
    result = summarised(results | effects, runner.settings_for)
    count = sum(isinstance(each, FileResult) and each.is_python for each in effects.values())
    return result._replace(
        files_checked=result.files_checked - count,
        dependants_checked=count,
        seconds=tuple(runner.seconds.items()),
    )


def _dependants(
    runner: Runner, named: Sequence[Path], is_skipped: Callable[[Path], bool]
) -> tuple[list[Path], list[Path]]:
    """The files under the named paths, and the others that may use them."""
    # Whoever uses a deleted file is found in the project as it was.
    deleted = _committed([path for path in named if not os.path.lexists(path)])
    checker = (runner.with_stand_ins(deleted) if deleted else runner).checker
    by_project: dict[Project, set[Path]] = {}
    for path in named:
        inside = path / "file" if os.path.isdir(path) else path  # noqa: PTH112
        by_project.setdefault(checker.files.project_of(inside), set()).add(path)
    causes: list[Path] = []
    dependants: list[Path] = []
    for project, paths in by_project.items():
        if project.root in paths:
            continue
        code, settings = checker.files.members(project)
        folders = tuple(f"{path}{os.sep}" for path in paths if os.path.isdir(path))  # noqa: PTH112
        own = {path for path in paths if f"{path}{os.sep}" not in folders}
        under = (path for path in (*code, *settings) if str(path).startswith(folders))
        # As when they are named, the files of a project inside this one have their users there.
        own.update(path for path in under if checker.files.project_of(path) == project)
        causes += own
        if not all(path in own or is_skipped(path) for path in code):
            first = min(own, default=None)
            graph = first and checker.inquiry(runner.settings_for(first)).graph(first)
            dependants += graph.dependants_of(own) if graph else []
    return causes, [path for path in dependants if not is_skipped(path)]


def _effects(runner: Runner, causes: list[Path], dependants: list[Path]) -> Results:
    names = frozenset(map(str, causes))
    results = runner.results(dependants, "Checking users", names)
    has_deletions = not all(map(os.path.lexists, causes))

    def passes_through(finding: Finding) -> bool:
        return not names.isdisjoint(_files_of(finding))

    checked = {path: each for path, each in results.items() if isinstance(each, FileResult)}
    in_doubt = [
        path
        for path, result in checked.items()
        if (result.reads or has_deletions) and not all(map(passes_through, result.findings))
    ]
    before = _results_before(runner, causes, in_doubt, checked) if in_doubt else {}
    for path, result in checked.items():
        earlier = before.get(path, result)
        old = {} if isinstance(earlier, Failure) else {_place(f): f for f in earlier.findings}
        caused = [
            finding
            for finding in result.findings
            if passes_through(finding) or _is_worse(finding, old.get(_place(finding)))
        ]
        remarks = tuple(filter(passes_through, result.remarks))
        results[path] = result._replace(findings=caused, remarks=remarks, scores={})
    return results


def _results_before(
    runner: Runner, causes: list[Path], users: list[Path], now: dict[Path, FileResult]
) -> Results:
    """With each cause as git has it. One with no uncommitted change is taken away instead."""
    committed = _committed(causes)
    changed = {path: old for path, old in committed.items() if _differs(path, old)}
    files = runner.checker.files

    @cache
    def options_in(name: str) -> set[str]:
        path = Path(name)
        text = files.settings_text(path) or "" if is_settings(path) else files.text(path)
        return set() if path in changed else constants_in(text, is_settings=is_settings(path))

    # Without `SCALE = True`, both arms of `if SCALE:` count, so its absence would clear nothing.
    def uses_an_option(user: Path) -> bool:
        options = set().union(*map(options_in, now[user].reads))
        involved = {str(user)}.union(*map(_files_of, now[user].findings)) - now[user].reads
        return any(options & words_in(files.text(Path(name))) for name in involved)

    comparable = [user for user in users if not uses_an_option(user)]
    earlier = runner.with_stand_ins(dict.fromkeys(causes) | changed)
    return dict.fromkeys(users, FileResult([])) | earlier.results(comparable, "Comparing")


def _differs(path: Path, content: bytes) -> bool:
    try:
        return read_bytes(path).splitlines() != content.splitlines()
    except UnreadableError:
        return True


def _files_of(finding: Finding) -> set[str]:
    return {finding.location.path, *(item.location.path for item in finding.related)}


def _place(finding: Finding) -> tuple[str, Location]:
    return finding.code, finding.location


def _is_worse(finding: Finding, old: Finding | None) -> bool:
    return (
        old is None
        or SEVERITIES.index(finding.severity) > SEVERITIES.index(old.severity)
        or CONFIDENCES.index(finding.confidence) > CONFIDENCES.index(old.confidence)
    )


def _committed(paths: Iterable[Path]) -> dict[Path, bytes]:
    by_repository: dict[Repository, list[Path]] = {}
    for path in paths:
        if repository := Repository.of(path.parent):
            by_repository.setdefault(repository, []).append(path)
    contents: dict[Path, bytes] = {}
    for repository, own in by_repository.items():
        contents |= repository.committed(own, base_revision(repository))
    return contents

"""Checking some files of a project also reports what they cause in the others."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from splitlint.base.findings import Finding
from splitlint.engine.pool import Failure
from splitlint.engine.results import FileResult
from splitlint.engine.run import Results, Runner, RunResult, summarised
from splitlint.sources.discovery import base_revision
from splitlint.sources.document import read_bytes
from splitlint.sources.errors import UnreadableError
from splitlint.sources.git import Repository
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
        own.update(path for path in (*code, *settings) if str(path).startswith(folders))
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
        places = (finding.location, *(item.location for item in finding.related))
        return any(place.path in names for place in places)

    in_doubt = [
        path
        for path, result in results.items()
        if isinstance(result, FileResult)
        and (result.reads or has_deletions)
        and not all(map(passes_through, result.findings))
    ]
    before = (
        runner.with_stand_ins(_earlier(causes)).results(in_doubt, "Comparing") if in_doubt else {}
    )
    for path, result in results.items():
        if isinstance(result, FileResult):
            earlier = before.get(path, result)
            old = set() if isinstance(earlier, Failure) else set(map(_identity, earlier.findings))
            caused = [f for f in result.findings if passes_through(f) or _identity(f) not in old]
            results[path] = result._replace(findings=caused)
    return results


def _identity(finding: Finding) -> tuple[object, ...]:
    return finding.code, finding.location, finding.severity


def _earlier(paths: list[Path]) -> dict[Path, bytes | None]:
    """Each file as git has it. One with no uncommitted change is compared with its absence."""
    earlier: dict[Path, bytes | None] = dict.fromkeys(paths)
    for path, content in _committed(paths).items():
        earlier[path] = content
        with suppress(UnreadableError):
            if read_bytes(path).splitlines() == content.splitlines():
                earlier[path] = None
    return earlier


def _committed(paths: Iterable[Path]) -> dict[Path, bytes]:
    by_repository: dict[Repository, list[Path]] = {}
    for path in paths:
        if repository := Repository.of(path.parent):
            by_repository.setdefault(repository, []).append(path)
    contents: dict[Path, bytes] = {}
    for repository, own in by_repository.items():
        contents |= repository.committed(own, base_revision(repository))
    return contents

"""`check --fix` and `--diff`: fixes the files that have fixable findings."""

from __future__ import annotations

import difflib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, TypeVar

import click

from splitlint.base.findings import Finding
from splitlint.base.paths import shown_path
from splitlint.cli.inputs import Inputs
from splitlint.cli.progress import progress_bar
from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.engine.fixing import Group, fix_group, holding, is_applicable
from splitlint.engine.pool import Failure, map_files
from splitlint.output.text import counted, printable
from splitlint.sources.document import Document, read_bytes
from splitlint.sources.errors import UnreadableError
from splitlint.sources.project import CheckedPaths, ProjectFiles
from splitlint.sources.writing import write_atomically

_Result = TypeVar("_Result")
_DIFF_COLORS = {"+": "green", "-": "red", "@": "cyan"}


class Change(NamedTuple):
    path: Path
    before: bytes
    after: bytes
    fixed: list[Finding]
    left: list[Finding]
    together: frozenset[Path]  # The files that were verified with it, itself included.


class _Job(NamedTuple):
    """Files that are fixed together."""

    contents: dict[Path, bytes]  # Of those that may be edited.
    checked: list[tuple[Path, Settings]]
    findings: list[Finding]

    def group(self, checker: Checker) -> Group:
        documents = {path: Document.from_bytes(path, data) for path, data in self.contents.items()}
        return Group(self.checked, documents, checker)


def plan_changes(
    findings: Sequence[Finding],
    inputs: Inputs,
    *,
    unsafe: bool,
    jobs: int | None,
    quiet: bool = False,
) -> list[Change]:
    """Only the findings that would be shown are fixed, and only in the files that were named."""
    checker = Checker(ProjectFiles(scope=CheckedPaths.of(inputs.paths)))
    work = _jobs(findings, inputs, checker, set(inputs.files), unsafe=unsafe)
    results = _run(partial(_fix, checker, unsafe), work, inputs, jobs, quiet=quiet)
    return sorted(results, key=lambda change: change.path)


def verified(findings: list[Finding], inputs: Inputs, *, jobs: int | None) -> list[Finding]:
    """The findings, without the fixes that `--fix` would drop."""
    checker = Checker(ProjectFiles(scope=CheckedPaths.of(inputs.paths)))
    work = _jobs(findings, inputs, checker, set(inputs.files), unsafe=True)
    held = set(_run(partial(_holding, checker), work, inputs, jobs, quiet=True))
    return [each if each in held else each._replace(fix=None) for each in findings]


def _jobs(
    findings: Sequence[Finding], inputs: Inputs, checker: Checker, named: set[Path], *, unsafe: bool
) -> list[_Job]:
    """Each file to edit is checked with the scripts that use it. Jobs have no file in common."""
    by_path: dict[Path, list[Finding]] = {}
    for finding in findings:
        by_path.setdefault(Path(finding.location.path), []).append(finding)
    owners: dict[Path, _Job] = {}
    for path, own in by_path.items():
        entries = {Path(f.fix.entry) for f in own if f.fix and is_applicable(f, unsafe=unsafe)}
        if not entries or path not in named:
            continue
        try:
            content = inputs.contents[path] if inputs.reads_stdin else read_bytes(path)
            Document.from_bytes(path, content)
        except UnreadableError as error:
            _note_failure(inputs, path, str(error))
            continue
        users = checker.inquiry(inputs.settings_for(path)).importers_of(path)
        paths = {path, *entries, *users}
        job = _Job({path: content}, [], own)
        for other in {id(owners[each]): owners[each] for each in paths & owners.keys()}.values():
            job.contents.update(other.contents)
            job.findings.extend(other.findings)
            paths.update(each for each, _ in other.checked)
        job.checked.extend((each, inputs.settings_for(each)) for each in sorted(paths))
        owners.update(dict.fromkeys(paths, job))
    return list({id(job): job for job in owners.values()}.values())


def _run(
    task: Callable[[_Job], list[_Result]],
    work: list[_Job],
    inputs: Inputs,
    jobs: int | None,
    *,
    quiet: bool,
) -> list[_Result]:
    results = []
    with (
        closing(map_files(task, work, jobs)) as finished,
        progress_bar(len(work), quiet=quiet, phase="Fixing") as advance,
    ):
        for job, result in finished:
            advance()
            if isinstance(result, Failure):
                _note_failure(inputs, min(job.contents), f"internal error: {result.message}")
            else:
                results += result
    return results


def _holding(checker: Checker, job: _Job) -> list[Finding]:
    return holding(job.group(checker), [each for each in job.findings if each.fix])


def _fix(checker: Checker, unsafe: bool, job: _Job) -> list[Change]:
    shown = {(finding.code, finding.location) for finding in job.findings}
    documents, fixed, left = fix_group(
        job.group(checker),
        unsafe=unsafe,
        only=lambda finding: (finding.code, finding.location) in shown,
    )
    # A finding may go because another file was mended. The first change counts those.
    first = min(documents, default=None)

    def place(finding: Finding) -> Path | None:
        path = Path(finding.location.path)
        return path if path in documents else first

    return [
        Change(
            path,
            job.contents[path],
            document.apply(()),
            [each for each in fixed if place(each) == path],
            [each for each in left if each.location.path == str(path)],
            frozenset(documents),
        )
        for path, document in documents.items()
    ]


def write_changes(changes: list[Change], inputs: Inputs) -> list[Change]:
    """Gives those that were written. Standard input goes to standard output, changed or not."""
    if inputs.reads_stdin:
        inputs.contents.update((change.path, change.after) for change in changes)
        click.echo(b"".join(inputs.contents.values()), nl=False)
        return changes
    written = []
    for paths in dict.fromkeys(change.together for change in changes):
        written += _write_all([change for change in changes if change.path in paths], inputs)
    return written


def _write_all(changes: list[Change], inputs: Inputs) -> list[Change]:
    """They were verified together, so either all are written or none is."""
    with ExitStack() as undo:
        for change in changes:
            try:
                write_atomically(change.path, change.after, expected=change.before)
            except OSError as error:
                _note_failure(inputs, change.path, str(error.strerror))
                return []
            undo.callback(_restore, change, inputs)
        undo.pop_all()
    return changes


def _restore(change: Change, inputs: Inputs) -> None:
    try:
        write_atomically(change.path, change.before, expected=change.after)
    except OSError as error:
        inputs.errors.append(f"{shown_path(change.path)}: its fix was not undone: {error.strerror}")


@contextmanager
def reporting_interrupts() -> Iterator[list[Change]]:
    """Gives a list for the planned changes. On Ctrl-C, says which of them are on disk."""
    planned: list[Change] = []
    try:
        yield planned
    except KeyboardInterrupt:
        # The disk is asked, as the signal may come between a write and any note of it.
        written = [shown_path(change.path) for change in planned if _is_written(change)]
        count = counted(len(written), "file")
        lead = (
            f"Interrupted after fixing {count}:" if written else "Interrupted: no file was changed."
        )
        click.echo("\n  ".join([lead, *map(printable, written)]), err=True)
        raise


def _is_written(change: Change) -> bool:
    with suppress(UnreadableError):
        return read_bytes(change.path) == change.after
    return False


def findings_after(findings: list[Finding], changes: list[Change]) -> list[Finding] | None:
    """None where a finding spans several files, so that only a new check can tell."""
    changed = {str(change.path) for change in changes}
    left = [finding for change in changes for finding in change.left]
    for finding in (*findings, *left):
        paths = {finding.location.path, *(item.location.path for item in finding.related)}
        if len(paths) > 1 and paths & changed:
            return None
    others = [finding for finding in findings if finding.location.path not in changed]
    return sorted([*others, *left], key=lambda finding: finding.location.path)


def fixed_note(changes: list[Change], verb: str) -> str:
    count = sum(len(change.fixed) for change in changes)
    if not count:
        return "No fix applies."
    return (
        f"{verb} {counted(count, 'finding')} in {counted(len(changes), 'file')}. "
        "Scores will change: run the code again."
    )


def diff(changes: list[Change], *, color: bool, is_seen: bool) -> bytes:
    """For a script it is a patch, unless it is coloured or goes to a terminal."""
    lines = (line for change in changes for line in _diff(change))
    if not (color or is_seen):
        return b"".join(lines)
    texts = (printable(line.decode(errors="replace").rstrip("\r\n")) for line in lines)
    painted = (click.style(t, fg=_DIFF_COLORS.get(t[:1])) if color else t for t in texts)
    return "".join(f"{text}\n" for text in painted).encode()


def _diff(change: Change) -> Iterator[bytes]:
    name = shown_path(change.path)
    before, after = (Document.from_bytes(change.path, each) for each in change[1:3])
    pairs = [(name, change.before, change.after)]
    if before.is_notebook:
        cells = (before.locate(start, start).cell for start, _ in before.cells)
        pairs = [
            (f"{name}:cell {cell}", _cell_bytes(before, cell), _cell_bytes(after, cell))
            for cell in cells
        ]
    for label, old, new in pairs:
        title = printable(label).encode()
        sides = (old.splitlines(keepends=True), new.splitlines(keepends=True))
        for line in difflib.diff_bytes(difflib.unified_diff, *sides, title, title):
            is_open = not line.endswith((b"\n", b"\r"))
            yield from (line + b"\n", b"\\ No newline at end of file\n") if is_open else (line,)


def _cell_bytes(document: Document, cell: int | None) -> bytes:
    return "".join(f"{line}\n" for line in document.lines(cell)).encode()


def _note_failure(inputs: Inputs, path: Path, cause: str) -> None:
    inputs.errors.append(f"{shown_path(path)}: no fix was made: {cause}")

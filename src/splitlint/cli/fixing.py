"""`check --fix` and `--diff`: fixes the files that have fixable findings."""

from __future__ import annotations

import difflib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import click

from splitlint.base.findings import Finding
from splitlint.base.paths import shown_path
from splitlint.cli.inputs import Inputs
from splitlint.cli.progress import progress_bar
from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.engine.fixing import fix_document, is_applicable
from splitlint.engine.pool import Failure, map_files
from splitlint.output.text import counted, printable
from splitlint.sources.document import Document, read_bytes
from splitlint.sources.errors import UnreadableError
from splitlint.sources.project import ProjectFiles, Scope
from splitlint.sources.writing import write_atomically

_DIFF_COLORS = {"+": "green", "-": "red", "@": "cyan"}


class Change(NamedTuple):
    path: Path
    before: bytes
    after: bytes
    fixed: list[Finding]
    left: list[Finding]


class _Job(NamedTuple):
    path: Path
    content: bytes
    settings: Settings
    findings: list[Finding]
    unsafe: bool


def plan_changes(
    findings: Sequence[Finding],
    inputs: Inputs,
    *,
    unsafe: bool,
    jobs: int | None,
    quiet: bool = False,
) -> list[Change]:
    """Only the findings that would be shown are fixed, and only in the files that were named."""
    by_path: dict[Path, list[Finding]] = {}
    for finding in findings:
        by_path.setdefault(Path(finding.location.path), []).append(finding)
    work = []
    for path in inputs.files:
        own = by_path.get(path, [])
        if any(is_applicable(finding, unsafe=unsafe) for finding in own):
            try:
                content = inputs.contents[path] if inputs.reads_stdin else read_bytes(path)
                Document.from_bytes(path, content)
            except UnreadableError as error:
                _note_failure(inputs, path, str(error))
            else:
                work.append(_Job(path, content, inputs.settings_for(path), own, unsafe))
    changes = []
    fix = partial(_fix, Checker(ProjectFiles(scope=Scope.of(inputs.paths))))
    with (
        closing(map_files(fix, work, jobs)) as finished,
        progress_bar(len(work), quiet=quiet, phase="Fixing") as advance,
    ):
        for job, result in finished:
            advance()
            if isinstance(result, Failure):
                _note_failure(inputs, job.path, f"internal error: {result.message}")
            elif result.fixed:
                changes.append(result)
    return sorted(changes, key=lambda change: change.path)


def _fix(checker: Checker, job: _Job) -> Change:
    shown = {(finding.code, finding.location) for finding in job.findings}
    document, fixed, left = fix_document(
        Document.from_bytes(job.path, job.content),
        job.settings,
        unsafe=job.unsafe,
        only=lambda finding: (finding.code, finding.location) in shown,
        checker=checker,
    )
    return Change(job.path, job.content, document.apply(()), fixed, left)


def write_changes(changes: list[Change], inputs: Inputs) -> list[Change]:
    """Gives those that were written. Standard input goes to standard output, changed or not."""
    if inputs.reads_stdin:
        inputs.contents.update((change.path, change.after) for change in changes)
        click.echo(b"".join(inputs.contents.values()), nl=False)
        return changes
    written = []
    for change in changes:
        try:
            write_atomically(change.path, change.after, expected=change.before)
        except OSError as error:
            _note_failure(inputs, change.path, str(error.strerror))
        else:
            written.append(change)
    return written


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

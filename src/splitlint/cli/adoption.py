"""The ways to accept old findings: baselines and `ignore` comments."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from splitlint.base.catalog import all_rules
from splitlint.base.findings import Finding
from splitlint.base.paths import shown_path
from splitlint.cli.inputs import Inputs
from splitlint.config.settings import REMARKS
from splitlint.engine.baseline import Baseline, can_record
from splitlint.engine.originals import Originals
from splitlint.engine.run import RunResult
from splitlint.engine.suppression import add_ignore
from splitlint.output.text import counted
from splitlint.sources.document import Document, read_bytes
from splitlint.sources.errors import UnreadableError
from splitlint.sources.writing import write_atomically

Key = TypeVar("Key")


def outside_baselines(
    findings: Sequence[Finding], baselines: Sequence[Path | None], originals: Originals
) -> list[Finding]:
    """`baselines` holds the baseline of each finding, since each project may have its own."""
    new: set[Finding] = set()
    for path, group in _grouped(baselines, findings).items():
        new.update(Baseline.read(path).new_findings(group, originals) if path else group)
    return [finding for finding in findings if finding in new]


def write_baseline(
    target: Path, result: RunResult, inputs: Inputs, originals: Originals
) -> tuple[list[Finding], str]:
    """Gives the findings that a baseline cannot hold, and a line on what was done."""
    left = [finding for finding in result.findings if not can_record(finding)]
    analysed = set(inputs.files).difference(
        (error.path for error in result.internal_errors),
        (Path(finding.location.path) for finding in left),
    )
    folders = [path for path in inputs.paths if path.is_dir()]

    def was_checked(path: Path, code: str) -> bool:
        if path in analysed:
            settings = inputs.settings_for(path)
            return code in settings.rules - (set(REMARKS) - settings.enforced_remarks)
        return not os.path.lexists(path) and any(map(path.is_relative_to, folders))

    # A device or a pipe, as in `--write-baseline /dev/stdout`, holds no earlier entries.
    baseline = Baseline.read(target) if target.is_file() else Baseline(target)
    updated = baseline.updated(result.findings, originals, was_checked)
    updated.write()
    held = sum(not entry.merged for entry in updated.entries)
    note = f"{shown_path(target)} holds {counted(held, 'finding')}."
    configured = inputs.resolver.config_of(Path.cwd()).baseline
    if configured is None or configured.resolve() != target.resolve():
        note += " Name it with --baseline, or as `baseline` in the configuration, to hide them."
    return left, note


def add_ignore_comments(findings: Sequence[Finding], inputs: Inputs) -> tuple[list[Finding], str]:
    """Gives the findings that got no comment, and a line on what was done."""
    left = {finding for finding in findings if not all_rules()[finding.code].can_be_adopted}
    leaks = [finding for finding in findings if finding not in left]
    named = set(inputs.files)
    comments = files = 0
    for path, group in _grouped((Path(leak.location.path) for leak in leaks), leaks).items():
        if path not in named:  # A module that was only imported is not ours to edit.
            left.update(group)
            continue
        try:
            content = read_bytes(path)
            document = Document.from_bytes(path, content)
            edits = add_ignore(document, group)
            write_atomically(path, document.apply(edits), expected=content)
        except (OSError, UnreadableError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            inputs.errors.append(f"{shown_path(path)}: no comment was added: {cause}")
            left.update(group)
        else:
            comments, files = comments + len(edits), files + 1
    note = f"Added {counted(comments, 'ignore comment')} to {counted(files, 'file')}."
    return [finding for finding in findings if finding in left], note


def _grouped(keys: Iterable[Key], findings: Iterable[Finding]) -> dict[Key, list[Finding]]:
    groups: dict[Key, list[Finding]] = {}
    for key, finding in zip(keys, findings, strict=True):
        groups.setdefault(key, []).append(finding)
    return groups

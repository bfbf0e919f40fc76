"""Wording that all formats share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from splitlint.audit.display_names import listed
from splitlint.audit.records import VERDICTS, Audit, FileAudit, ModelUse, Noted, Point
from splitlint.base.findings import Location
from splitlint.base.paths import shown_path
from splitlint.output.text import counted, width

NO_SCORE = "No score on held-out rows was found in this file, so nothing here can be called sound."
UNDECLARED = "The task is not declared. Put the line that is true in the file:"
OTHER_USES = "These give no score on unseen rows, and have no verdict."


def summary(audit: Audit) -> str:
    counts = Counter(d.verdict for file in audit.files for d in file.designs for _ in d.uses)
    files = counted(len(audit.files) + len(audit.without_models), "file")
    tally = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in reversed(VERDICTS))
    text = f"{counted(counts.total(), 'score')} in {files}{f': {tally}' if counts else ''}."
    if partial := sum(bool(file.problems) for file in audit.files):
        text += f" {counted(partial, 'file')} could not be analysed in full."
    return text


def extent(file: FileAudit) -> str:
    if file.problems and not file.designs:
        return "not analysed"
    scores = counted(file.score_count, "score") if file.designs else "no score found"
    return f"{scores}, partly analysed" if file.problems else scores


def where(location: Location, file: FileAudit) -> str:
    """With a path only if it lies in another file."""
    line = f"line {location.line}"
    line = line if location.cell is None else f"cell {location.cell}, {line}"
    return line if location.path == file.path else f"{shown_path(location.path)}, {line}"


def wheres(locations: Sequence[Location], file: FileAudit) -> str:
    return listed(where(location, file) for location in locations)


def statement(point: Point) -> str:
    only = f" For {listed(f'`{model}`' for model in point.models)}." if point.models else ""
    return point.text + only


def use_text(use: ModelUse) -> str:
    metrics = listed(f"`{name}`" if name.isidentifier() else name for name in use.metrics)
    if use.kind == "training-score":
        return f"`{use.model}`: {metrics} on {use.rows}, seen in training"
    if metrics:
        return f"`{use.model}`: {metrics} on {use.rows}"
    return f"`{use.model}`: predictions for {use.rows}"


def use_place(use: ModelUse, file: FileAudit) -> str:
    caller = f", from {where(use.calls[0], file)}" if use.calls else ""
    codes = f"; see {listed(use.codes)}" if use.codes else ""
    return where(use.location, file) + caller + codes


def qualifiers(noted: Noted) -> str:
    finding = noted.finding
    standing = "" if noted.standing == "reported" else f", {noted.standing}"
    return f"{finding.severity}, {finding.confidence} confidence{standing}"


def spans(text: str) -> list[tuple[str, bool]]:
    """The runs of a text, each with whether it is code."""
    runs = text.split("`")
    if len(runs) % 2 == 0:  # A name holds a backtick of its own.
        return [(text, False)]
    return [(run, index % 2 == 1) for index, run in enumerate(runs) if run]


def shortened(text: str, columns: int) -> str:
    if width(text) <= columns:
        return text
    text = text[: columns - 1]
    while width(text) >= columns:
        text = text[:-1]
    return f"{text}…"

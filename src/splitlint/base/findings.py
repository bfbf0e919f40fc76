"""What splitlint reports, in the coordinates of the user's own file."""

from __future__ import annotations

from typing import Literal, NamedTuple

Severity = Literal["warning", "error"]
Confidence = Literal["low", "medium", "high"]
RelatedKind = Literal["split", "learn", "train", "evaluate", "select", "evidence", "call"]
Applicability = Literal["safe", "unsafe"]

# Each from least to most.
SEVERITIES: tuple[Severity, ...] = ("warning", "error")
CONFIDENCES: tuple[Confidence, ...] = ("low", "medium", "high")


class Location(NamedTuple):
    """Counts from 1, columns in code points, end column exclusive.

    `path` is absolute. In a notebook `cell` counts all cells and lines are within the cell.
    """

    path: str
    cell: int | None
    line: int
    column: int
    end_line: int
    end_column: int


class Related(NamedTuple):
    role: RelatedKind
    message: str
    location: Location


class Edit(NamedTuple):
    """Replaces the text at `location`; an empty location inserts."""

    location: Location
    text: str


class Fix(NamedTuple):
    applicability: Applicability
    title: str
    edits: tuple[Edit, ...]
    entry: str = ""  # The file whose check planned it, which may only import the one to edit.


class NoFix(NamedTuple):
    reason: str
    example: str = ""  # The corrected shape, in the user's names.


class Fault(NamedTuple):
    """One cause of a finding, under the code and at the place where it would stand alone."""

    code: str
    location: Location
    step: str = ""  # The library's name for what learns there, or the column that leaks.


class Resolution(NamedTuple):
    """One way to settle an open question."""

    text: str
    declaration: str  # As it follows `# splitlint: task`.
    leaks: bool  # Whether the split is then a finding.


class Finding(NamedTuple):
    code: str
    severity: Severity
    confidence: Confidence
    message: str
    location: Location
    label: str  # A few words to print under `location`.
    related: tuple[Related, ...]
    suggestion: str
    fix: Fix | None = None
    faults: tuple[Fault, ...] = ()  # Its own, then those of the findings merged into it.
    answers: tuple[Resolution, ...] = ()
    no_fix: NoFix | None = None

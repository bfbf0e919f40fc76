"""What a rule reports, before its sites are turned into positions."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from splitlint.base.findings import Confidence, RelatedKind, Severity
from splitlint.domain.sites import Site

if TYPE_CHECKING:
    from splitlint.analysis.assessments import Assessment, Study


# In public code, half of the findings that rest on an inference and more guesses were false.
FEW_GUESSES = 3
MANY_GUESSES = 5
ANY_GUESSES = sys.maxsize


class Note(NamedTuple):
    role: RelatedKind
    message: str
    site: Site


class Cause(NamedTuple):
    """What fixes and audits need: the event or fact at fault, and the assessments it spoils."""

    culprit: object
    spoiled: tuple[Assessment, ...]
    column: str = ""  # The time, entity or feature column concerned.
    accomplices: tuple[Cause, ...] = ()  # Other statistics on the line that are at fault too.


class Diagnosis(NamedTuple):
    code: str
    severity: Severity
    confidence: Confidence
    message: str
    site: Site
    label: str
    suggestion: str
    notes: tuple[Note, ...]
    cause: Cause
    most_guesses: int = MANY_GUESSES  # With more on every path, its confidence is low.


Rule = Callable[["Study"], Iterable[Diagnosis]]

"""What a rule reports, before its sites are turned into positions."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, NamedTuple

from splitlint.base.findings import Confidence, RelatedKind, Severity
from splitlint.domain.doubts import NO_DOUBTS, Doubts, Reason, doubt
from splitlint.domain.evidence import Evidence, Sign
from splitlint.domain.facts import of_type
from splitlint.domain.sites import Site

if TYPE_CHECKING:
    from splitlint.analysis.assessments import Assessment, Study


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


class Grounds(NamedTuple):
    """What speaks for a finding, and what against it."""

    signs: tuple[Sign, ...]
    doubts: Doubts = NO_DOUBTS

    @staticmethod
    def of(*found: Sign | Evidence) -> Grounds:
        found = tuple(e for each in found for e in getattr(each, "with_support", (each,)))
        signs = (each.sign if isinstance(each, Evidence) else each for each in found)
        return Grounds(tuple(signs), NO_DOUBTS.union(*(e.doubts for e in of_type(Evidence, found))))

    def doubted(
        self, reason: Reason, site: Site | None, subject: str = "", *, when: object = True
    ) -> Grounds:
        return self.with_doubts(doubt(reason, site, subject, when=when))

    def with_doubts(self, doubts: Doubts) -> Grounds:
        return Grounds(self.signs, self.doubts | doubts)


class Diagnosis(NamedTuple):
    code: str
    grounds: Grounds
    message: str
    site: Site
    label: str
    suggestion: str
    notes: tuple[Note, ...]
    cause: Cause
    evidence: tuple[Evidence, ...] = ()  # Of the task, for a finding about a split.
    confidence: Confidence = "low"  # `weighed` sets it, and no rule does.
    severity: Severity = "warning"  # Likewise `graded`.
    absorbed: tuple[Diagnosis, ...] = ()  # Those that were merged into it.


RuleFunction = Callable[["Study"], Iterable[Diagnosis]]

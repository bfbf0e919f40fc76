"""One finding, as a strategy is given it."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeVar

from splitlint.analysis.assessments import Assessment
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.run import Analysis
from splitlint.base.catalog import Rule, all_rules
from splitlint.domain.events import Event, Learn
from splitlint.domain.rows import Split
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.program.preconditions import as_a, known

_Culprit = TypeVar("_Culprit")
_Event = TypeVar("_Event", bound=Event)


class Case(NamedTuple):
    diagnosis: Diagnosis
    analysis: Analysis
    opened: frozenset[object] = frozenset()  # Encoders that the fix lets take new values.

    @property
    def rule(self) -> Rule:
        return all_rules()[self.diagnosis.code]

    @property
    def node(self) -> object:
        return self.diagnosis.site.node

    @property
    def spoiled(self) -> tuple[Assessment, ...]:
        return self.diagnosis.cause.spoiled

    @property
    def splits(self) -> list[Split]:
        """One for each place that splits the spoiled rows off. Declines if some have none."""
        found = (known(each.split) for each in self.spoiled)
        return list({split.site.node: split for split in found}.values())

    @property
    def column(self) -> str:
        return self.diagnosis.cause.column

    @property
    def assessments(self) -> list[Assessment]:
        """All of them, spoiled or not."""
        return list(self.analysis.study.assessments)

    def with_accomplices(self) -> list[Case]:
        """Itself, and a case for each other statistic that the finding covers."""
        causes = self.diagnosis.cause.accomplices
        others = (
            self.diagnosis._replace(site=as_a(Learn, c.culprit).site, cause=c) for c in causes
        )
        return [self, *(self._replace(diagnosis=each) for each in others)]

    def culprit(self, kind: type[_Culprit]) -> _Culprit:
        return as_a(kind, self.diagnosis.cause.culprit)

    def events(self, kind: type[_Event]) -> list[_Event]:
        return list(self.analysis.study.trace.all(kind))

    def others_at(self, split: Split) -> list[Diagnosis]:
        """The other findings that ask for this split to be replaced."""
        return [
            each
            for each in self.analysis.diagnoses
            if isinstance(each.cause.culprit, Split) and each.site.node is split.site.node
            if each is not self.diagnosis and each.confidence != "low"
        ]

    def steps_at(self, node: object) -> list[Learn]:
        """Each time that this code learned something."""
        return [step for step in self.events(Learn) if step.site.node is node]


# Writes the edits and gives the fix's title, or raises `Declined`.
Strategy = Callable[[Draft, Case], str]

"""A trace as rules read it: each assessment of a model, with what keeps its rows apart."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Protocol, TypeVar

from splitlint.base.task import Task
from splitlint.flow.data import Data
from splitlint.flow.facts import Facts
from splitlint.flow.relations import overlap, separating
from splitlint.flow.rows import Part, Rows, Split
from splitlint.flow.sites import Site
from splitlint.flow.trace import Evaluation, Trace, Training
from splitlint.flow.words import Purpose, purpose

_Result = TypeVar("_Result")


class Assessment:
    """An evaluation, with the last training of its model."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.training: Training = evaluation.trainings[-1]
        self.data: Data = evaluation.data
        self.rows: Rows = evaluation.rows
        self.is_held_out = not overlap(self.training.rows, self.rows)
        self.part: Part | None = separating(self.training.rows, self.rows)
        self.split: Split | None = self.part.split if self.part else None

    @property
    def is_scored(self) -> bool:
        return bool(self.evaluation.scores)

    @property
    def is_fold(self) -> bool:
        return self.split is not None and self.split.is_fold

    @property
    def only_tunes(self) -> bool:
        return self.split is not None and self.split.tunes

    @cached_property
    def assesses(self) -> bool:
        """Whether these rows judge the model, as against merely getting its predictions."""
        if not self.is_held_out:
            return False
        if self.is_scored or purpose_of(self.rows) in ("test", "validation"):
            return True
        return self.split is not None and self.split.kind != "unknown" and not self._fills_gaps

    @property
    def _fills_gaps(self) -> bool:
        return self.split is not None and self.split.kind == "mask" and not self.split.by_time

    @cached_property
    def trained_on(self) -> Facts:
        return self.training.features.facts


class Study:
    def __init__(self, trace: Trace, task: Task) -> None:
        self.trace, self.task = trace, task
        self.evaluations = [each for each in trace.all(Evaluation) if not each.is_training_pass]
        self.of = {each: Assessment(each) for each in self.evaluations if each.trainings}
        self.assessments = list(self.of.values())
        self.held_out = [each for each in self.assessments if each.assesses]
        self._answers: dict[object, object] = {}

    def ask(self, question: Callable[[Study], _Result]) -> _Result:
        """The answer to a question that several rules share, worked out once."""
        if question not in self._answers:
            self._answers[question] = question(self)
        return self._answers[question]  # type: ignore[return-value]


def names_of(rows: Rows) -> list[str]:
    """What the program calls these rows, the most specific names first."""
    source, parts = rows.pieces[-1]
    names: list[str] = []
    for part in reversed(parts):
        names += part.names
        if part.split.kind not in ("item", "unknown") and (part.names or part.split.by_chance):
            return names
    return [*names, source.label.rpartition("/")[2], *source.names, source.label]


def purpose_of(rows: Rows) -> Purpose | None:
    """What the author means these rows for, going by their first telling name."""
    return next(filter(None, map(purpose, names_of(rows))), None)


class HasSite(Protocol):
    @property
    def site(self) -> Site: ...


_Culprit = TypeVar("_Culprit", bound=HasSite)


def by_culprit(
    assessments: list[Assessment], culprits: Callable[[Assessment], Iterable[_Culprit]]
) -> list[tuple[_Culprit, list[Assessment]]]:
    """One entry for each place in the code that is at fault, with all that it spoils."""
    found: dict[object, tuple[_Culprit, list[Assessment]]] = {}
    for assessment in assessments:
        for culprit in culprits(assessment):
            found.setdefault(culprit.site.node, (culprit, []))[1].append(assessment)
    return list(found.values())

"""Choices that rest on the rows of the final score: the question behind SPL501 to SPL503."""

from __future__ import annotations

from typing import NamedTuple

from splitlint.base.findings import Confidence
from splitlint.flow.purposes import purpose_of
from splitlint.flow.relations import overlap
from splitlint.flow.rows import TRAIN
from splitlint.flow.trace import Choice, Evaluation
from splitlint.rules.diagnosis import Cause, Diagnosis, Note
from splitlint.rules.study import Study
from splitlint.rules.wording import called


class Spent(NamedTuple):
    """A choice that used up the test rows of `evaluation`."""

    choice: Choice
    evaluation: Evaluation
    confidence: Confidence

    @property
    def rows(self) -> str:
        return called(self.evaluation.rows, "the test rows")

    def diagnosis(
        self, study: Study, code: str, message: str, label: str, suggestion: str
    ) -> Diagnosis:
        choice, rows = self.choice, self.evaluation.rows
        used = [score.evaluation for score in choice.scores if overlap(score.evaluation.rows, rows)]
        later = [e for e in study.evaluations if e.when > choice.when and overlap(e.rows, rows)]
        later = [each for each in later if each not in study.of or study.of[each].is_held_out]
        notes = [Note("select", "this asks for the best", choice.made_at)] if choice.made_at else []
        notes += [Note("evaluate", "this score decides the choice", each.site) for each in used]
        notes += [Note("evaluate", "so this score is optimistic", each.site) for each in later]
        spoiled = tuple(study.of[each] for each in (*used, *later) if each in study.of)
        return Diagnosis(
            code,
            "warning" if self.confidence == "low" else "error",
            self.confidence,
            message,
            choice.site,
            label,
            suggestion,
            tuple(notes),
            Cause(choice, spoiled),
        )


def spent_tests(study: Study) -> list[Spent]:
    found: dict[object, Spent] = {}
    choices = study.trace.all(Choice)
    ends = {(each.scores, each.prefers) for each in choices if each.keeps_figure_only}
    for choice in choices:
        if (
            choice.keeps_figure_only
            and {(choice.scores, "lower"), (choice.scores, "higher")} <= ends
        ):
            continue  # The lowest and the highest together only describe a range.
        is_of_curve = all(score.ranges_over == "thresholds" for score in choice.scores)
        if is_of_curve and choice.keeps_figure_only and not choice.is_applied:
            continue  # The peak of a curve is a metric in its own right.
        for evaluation in dict.fromkeys(score.evaluation for score in choice.scores):
            if confidence := _is_final(study, choice, evaluation):
                confidence = "low" if is_of_curve and not choice.is_applied else confidence
                earlier = found.get(choice.site.node)
                if earlier is None or earlier.confidence == "low":
                    found[choice.site.node] = Spent(choice, evaluation, confidence)
    return list(found.values())


def _is_final(study: Study, choice: Choice, evaluation: Evaluation) -> Confidence | None:
    """How sure we are that these rows, which decided a choice, also give the final score."""
    assessment, rows = study.of.get(evaluation), evaluation.rows
    meant_for = purpose_of(rows)
    if meant_for == "train" and not (assessment and assessment.split and assessment.is_held_out):
        return None
    if assessment is None and meant_for != "test":
        return None
    if assessment and not assessment.is_held_out:
        return None
    split = assessment.split if assessment else None
    if split and split.is_fold and split.loop not in choice.loops:
        return None  # Choosing by cross-validation.
    others = _other_sets(study, evaluation)
    if meant_for in ("validation", "train"):
        return None if others else "low"
    if any(_assesses_choice(study, other, choice, evaluation) for other in others):
        return None
    if meant_for is None and (split is None or not split.by_chance):
        return "low" if split is None or split.kind == "unknown" else "medium"
    return "high" if meant_for == "test" and split else "medium"


def _other_sets(study: Study, used: Evaluation) -> list[Evaluation]:
    """Scores on held-out rows other than these. Cross-validation calls do not assess a choice."""
    found, rows = [], used.rows
    tables = {source for each in used.trainings for source in each.rows.sources}
    for other in study.evaluations:
        assessment = study.of.get(other)
        split = assessment.split if assessment else None
        if assessment and not assessment.is_held_out:
            continue
        if assessment and tables and tables.isdisjoint(assessment.training.rows.sources):
            continue  # Another study, of other data.
        if assessment is None and purpose_of(other.rows) is None:
            continue  # An unknown model on unknown rows, as in a function that nobody calls.
        is_cross_validation = split is not None and split.site.node is other.site.node
        if other.scores and not is_cross_validation and purpose_of(other.rows) != "train":
            found += [] if overlap(other.rows, rows) else [other]
    return found


def _assesses_choice(study: Study, other: Evaluation, choice: Choice, used: Evaluation) -> bool:
    """Whether `other` gives the final score, after the choice that `used` decided."""
    mine, theirs = purpose_of(used.rows), purpose_of(other.rows)
    deciding = [score.evaluation for each in study.trace.all(Choice) for score in each.scores]
    decides_too = any(overlap(each.rows, other.rows) for each in deciding)
    if mine is None and (theirs == "test" or (theirs is None and not decides_too)):
        return True
    outer = [part.complement() for part in used.rows.parts[:-1] if part.side == TRAIN]
    if other.when > choice.when and not decides_too and set(outer) & set(other.rows.parts):
        return True  # The choice was made within the training side of `other`'s split.
    uses = [each for each in study.evaluations if overlap(each.rows, other.rows)]
    uses = [each for each in uses if each.scores and each.site.node is not choice.site.node]
    if any(each.when < choice.when or set(each.loops) & set(choice.loops) for each in uses):
        return False
    if other.is_monitoring or decides_too:
        return False
    later = (each for each in study.evaluations if each.when > other.when and each.scores)
    return theirs != "validation" or not any(overlap(each.rows, used.rows) for each in later)

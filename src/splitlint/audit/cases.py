"""Each application of a model, with the diagnoses that concern it."""

from __future__ import annotations

from collections.abc import Hashable
from functools import cached_property

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.queries.task_evidence import entity_evidence, strongest, time_evidence
from splitlint.analysis.run import Analysis
from splitlint.audit.display_names import (
    at,
    metric_names,
    model_name,
    rows_name,
    source_key,
    source_name,
    split_manner,
    split_name,
)
from splitlint.audit.records import ModelUse, ModelUseKind, Point, verdict_of
from splitlint.domain.events import Choice, Evaluation
from splitlint.domain.evidence import Evidence
from splitlint.domain.row_relations import contains, overlap
from splitlint.domain.rows import Part, Piece, Rows, Span
from splitlint.hints.column_names import entity_in, is_date


class AuditCase:
    def __init__(self, study: Study, evaluation: Evaluation) -> None:
        self.study, self.evaluation, self.rows = study, evaluation, evaluation.rows
        self.scores = study.uses.scores(evaluation)
        self.assessment = study.of.get(evaluation)  # None if the model's training was not seen.
        self.training = self.assessment.training if self.assessment else None
        self.split = self.assessment.split if self.assessment else None
        self.diagnoses: list[Diagnosis] = []

    @property
    def is_set_aside(self) -> bool:
        is_kept_back = self.split is not None and not self.split.tunes
        return is_kept_back and self.assessment is not None and self.assessment.assesses

    @property
    def is_on_training_rows(self) -> bool:
        return self.training is not None and contains(self.training.rows, self.rows)

    @cached_property
    def kind(self) -> ModelUseKind:
        split, assessment = self.split, self.assessment
        if not self.scores and self.evaluation.occasion != "presumed":
            return "predictions"
        if assessment and not assessment.is_held_out:
            return "training-score"
        if split and split.is_fold:
            return "tuning" if split.tunes else "cross-validation"
        return "holdout"

    @cached_property
    def group(self) -> str | None:
        """The entity that the split is meant to keep together; "" if it has no name."""
        split = self.split
        if split is None or split.key is None or split.by_time or is_date(split.key):
            return None
        is_meant = split.by_chance or split.is_fold or split.key in self.study.task.entity_columns
        return split.key if is_meant or entity_in(split.key) else None

    @cached_property
    def time(self) -> Evidence | None:
        return time_evidence(self.assessment, self.study.task) if self.assessment else None

    @cached_property
    def entity(self) -> Evidence | None:
        found = entity_evidence(self.assessment, self.study) if self.assessment else []
        return strongest(found)

    @cached_property
    def use(self) -> ModelUse:
        evaluation, sources = self.evaluation, self.rows.sources
        return ModelUse(
            self.kind,
            model_name(evaluation),
            at(self.training.site)[0] if self.training else None,
            at(evaluation.site)[0],
            at(*evaluation.site.callers()),
            rows_name(self.rows),
            tuple(dict.fromkeys(source_name(source).strip("`") for source in sources)),
            not any(source.guessed for source in sources),
            tuple(dict.fromkeys(metric_names(evaluation, self.scores))),
            tuple(sorted({diagnosis.code for diagnosis in self.diagnoses})),
        )

    @cached_property
    def identity(self) -> Hashable:
        """Equal for what a reader takes for one score, met at each turn of a loop or route."""
        made_at = self.training and self.training.made_at
        pieces = (tuple(map(_side, self.shown_parts(piece))) for piece in self.rows.pieces)
        return self.evaluation.site, made_at, frozenset(pieces)

    def faults(self, *prefixes: str) -> list[Point]:
        return [fault(each) for each in self.diagnoses if each.code.startswith(prefixes)]

    def shown_parts(self, piece: Piece) -> list[Part]:
        """Without batches, and without filters that do not bear on this assessment."""
        axis = self.split.axis if self.split else None
        return [
            part
            for part in piece.parts
            if part.split.kind not in ("item", "unknown", "mask")
            or part.split.by_time
            or part.split.axis == axis
        ]

    def shape(self, rows: Rows) -> Hashable:
        """Equal for rows that were taken in the same way, at whichever line or turn of a loop."""
        return frozenset(
            (source_key(piece.source), *map(part_shape, self.shown_parts(piece)))
            for piece in rows.pieces
        )


def _side(part: Part) -> Hashable:
    side = part.side
    return (side.start is None, side.stop is None) if isinstance(side, Span) else side


def part_shape(part: Part) -> Hashable:
    return split_name(part.split), split_manner(part.split), _side(part)


def fault(diagnosis: Diagnosis) -> Point:
    message, verdict = diagnosis.message, verdict_of(diagnosis.confidence)
    text = f"Possibly, {message}" if verdict == "unknown" else message[0].upper() + message[1:]
    return Point(verdict, f"{text}.", at(diagnosis.site), diagnosis.code)


def cases_of(analysis: Analysis) -> list[AuditCase]:
    cases = {e: AuditCase(s, e) for s in analysis.studies for e in (*s.evaluations, *s.presumed)}
    untrained = [case for case in cases.values() if case.assessment is None]
    for diagnosis in analysis.diagnoses:
        causes = (diagnosis.cause, *diagnosis.cause.accomplices)
        spoiled = [cases[each.evaluation] for cause in causes for each in cause.spoiled]
        if isinstance(choice := diagnosis.cause.culprit, Choice):
            used = {score.evaluation.rows for score in choice.scores}
            spoiled += [case for case in untrained if any(overlap(case.rows, r) for r in used)]
        for case in dict.fromkeys(spoiled):
            case.diagnoses.append(diagnosis)
    return list(cases.values())


def worth_judging(cases: list[AuditCase]) -> list[AuditCase]:
    """Those that claim something about unseen rows, and others that no such case speaks for."""
    scores = [case for case in cases if case.scores and not case.is_on_training_rows]
    scored_rows = {case.rows for case in scores}
    covered = {id(diagnosis) for case in scores for diagnosis in case.diagnoses}
    chosen = set(scores)
    return [
        case
        for case in cases
        if case in chosen
        or any(id(diagnosis) not in covered for diagnosis in case.diagnoses)
        or (case.is_set_aside and not any(contains(rows, case.rows) for rows in scored_rows))
    ]

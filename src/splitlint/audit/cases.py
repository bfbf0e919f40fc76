"""Each application of a model, with the diagnoses that concern it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable
from functools import cached_property

from splitlint.audit.naming import (
    at,
    metric_names,
    model_name,
    rows_name,
    source_key,
    source_name,
    split_manner,
    split_name,
)
from splitlint.audit.records import Point, Use, UseKind, verdict_of
from splitlint.flow.facts import Evidence
from splitlint.flow.relations import contains
from splitlint.flow.rows import Part, Piece, Rows, Span
from splitlint.flow.trace import Evaluation
from splitlint.rules.analysis import Analysis
from splitlint.rules.diagnosis import Diagnosis
from splitlint.rules.evidence import entity_evidence, strongest, time_evidence
from splitlint.rules.study import Study


class Case:
    def __init__(self, study: Study, evaluation: Evaluation) -> None:
        self.study, self.evaluation, self.rows = study, evaluation, evaluation.rows
        self.assessment = study.of.get(evaluation)  # None if the model's training was not seen.
        self.training = self.assessment.training if self.assessment else None
        self.split = self.assessment.split if self.assessment else None
        self.diagnoses: list[Diagnosis] = []

    @cached_property
    def kind(self) -> UseKind:
        split, assessment = self.split, self.assessment
        if not self.evaluation.scores and not (split and assessment and assessment.assesses):
            return "predictions"
        if assessment and not assessment.is_held_out:
            return "training-score"
        if split and split.is_fold:
            return "tuning" if split.tunes else "cross-validation"
        return "holdout"

    @property
    def is_judged(self) -> bool:
        """Whether it claims something about unseen rows, or is at fault all the same."""
        if self.diagnoses or self.kind not in ("predictions", "training-score"):
            return True
        is_on_training_rows = self.training and contains(self.training.rows, self.rows)
        return self.kind == "training-score" and not is_on_training_rows

    @cached_property
    def time(self) -> Evidence | None:
        return time_evidence(self.assessment, self.study.task) if self.assessment else None

    @cached_property
    def entity(self) -> Evidence | None:
        found = entity_evidence(self.assessment, self.study.task) if self.assessment else []
        return strongest(found)

    @cached_property
    def use(self) -> Use:
        evaluation, sources = self.evaluation, self.rows.sources
        return Use(
            self.kind,
            model_name(evaluation),
            at(self.training.site)[0] if self.training else None,
            at(evaluation.site)[0],
            at(*evaluation.site.callers()),
            rows_name(self.rows),
            tuple(dict.fromkeys(source_name(source).strip("`") for source in sources)),
            not any(source.guessed for source in sources),
            tuple(dict.fromkeys(metric_names(evaluation))),
        )

    def faults(self, *prefixes: str) -> list[Point]:
        return [fault(each) for each in self.diagnoses if each.code.startswith(prefixes)]

    def shown_parts(self, piece: Piece) -> list[Part]:
        """Without batches, and without filters that do not bear on this assessment."""
        return [
            part
            for part in piece.parts
            if part.split.kind not in ("item", "unknown") or part.split is self.split
        ]

    def shape(self, rows: Rows) -> Hashable:
        """Equal for rows that were taken in the same way, at whichever line or turn of a loop."""
        return frozenset(
            (source_key(piece.source), *map(part_shape, self.shown_parts(piece)))
            for piece in rows.pieces
        )


def part_shape(part: Part) -> Hashable:
    side = part.side
    ends = (side.start is None, side.stop is None) if isinstance(side, Span) else side
    return split_name(part.split), split_manner(part.split), ends


def fault(diagnosis: Diagnosis) -> Point:
    message, verdict = diagnosis.message, verdict_of(diagnosis.confidence)
    text = f"Possibly, {message}" if verdict == "unknown" else message[0].upper() + message[1:]
    return Point(verdict, f"{text}.", at(diagnosis.site), diagnosis.code)


def cases_of(analysis: Analysis) -> list[Case]:
    cases = {e: Case(study, e) for study in analysis.studies for e in study.evaluations}
    # The turns of a loop and the routes through a program give one reported score.
    folded: dict[Hashable, list[Case]] = defaultdict(list)
    untrained: dict[object, list[Case]] = defaultdict(list)
    keys = {}
    for evaluation, case in cases.items():
        made_at = case.training and case.training.made_at
        keys[case] = (evaluation.site, made_at, case.shape(case.rows))
        folded[keys[case]].append(case)
        if case.assessment is None:
            untrained[evaluation.site.node].append(case)
    for diagnosis in analysis.diagnoses:
        spoiled = [cases[each.evaluation] for each in diagnosis.cause.spoiled]
        for note in diagnosis.notes:
            spoiled += untrained.get(note.site.node, []) if note.role == "evaluate" else []
        for key in {keys[case] for case in spoiled}:
            for case in folded[key]:
                case.diagnoses.append(diagnosis)
    return list(cases.values())

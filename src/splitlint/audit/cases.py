"""Each application of a model, with the diagnoses that concern it."""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property

from splitlint.analysis.assessments import Study
from splitlint.analysis.confidence import is_firm
from splitlint.analysis.coverage import (
    Loss,
    LostTrail,
    is_called_elsewhere,
    limits_met,
    lost_trails,
)
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.queries.task_evidence import entity_evidence, strongest, time_evidence
from splitlint.analysis.questions import Question
from splitlint.analysis.run import Analysis
from splitlint.audit import remedies
from splitlint.audit.display_names import (
    at,
    metric_names,
    model_name,
    rows_name,
    sentence_case,
    source_key,
    source_name,
    split_manner,
    split_name,
)
from splitlint.audit.records import ModelUse, ModelUseKind, Point, Remedy, verdict_of
from splitlint.base.findings import Finding, Location
from splitlint.domain.doubts import Reason, has_reason
from splitlint.domain.events import Choice, Evaluation
from splitlint.domain.evidence import Evidence
from splitlint.domain.row_relations import contains, overlap
from splitlint.domain.rows import Part, Piece, Rows, Span
from splitlint.domain.sites import Site
from splitlint.engine.causes import faults_of
from splitlint.hints.column_names import entity_in, is_date

_OF_THE_TASK = ("SPL301", "SPL302", "SPL401")
# With one of these lost, so is which rows are on which side.
_OF_THE_ROWS = (Loss.CALLER, Loss.TRAINING, Loss.SPLIT, Loss.SPLITTER, Loss.SOURCE, Loss.CALL)


class AuditCase:
    def __init__(
        self,
        study: Study,
        evaluation: Evaluation,
        findings: Mapping[tuple[str, Location], Finding],
        questions: Sequence[Question],
    ) -> None:
        self._findings, self._questions = findings, questions
        self.study, self.evaluation, self.rows = study, evaluation, evaluation.rows
        self.scores = study.uses.scores(evaluation)
        self.assessment = study.of.get(evaluation)  # None if the model's training was not seen.
        self.training = self.assessment.training if self.assessment else None
        self.split = self.assessment.split if self.assessment else None
        self.diagnoses: list[Diagnosis] = []

    @cached_property
    def lost(self) -> dict[LostTrail, Point]:
        lost = lost_trails(self.study, self.evaluation)
        if not any(each.loss is Loss.CAP for each in lost):
            lost += tuple(self.study.ask(limits_met)[:1])
        return {each: remedies.lost_point(each) for each in lost}

    @property
    def is_declared(self) -> bool:
        task = self.study.task
        return bool(task.predicts or task.time_column or task.entity_columns)

    @property
    def is_leaking(self) -> bool:
        return any(self.fault(each).verdict == "leaking" for each in self.diagnoses)

    @cached_property
    def declaration(self) -> Remedy:
        """How to say what the model is for."""
        cuts = {part.split.site.node for part in self.rows.any_parts}
        if asked := [each for each in self._questions if each.site.node in cuts]:
            return remedies.of_questions([e for e in asked if e.site.node is asked[0].site.node])
        entity = None if self.forecasts_known_ones else self.entity
        return remedies.of_undeclared(self.time, entity, self.group)

    @property
    def forecasts_known_ones(self) -> bool:
        leaks = (each.code == "SPL401" and each.confidence != "low" for each in self.diagnoses)
        return is_firm(self.time) and not any(leaks)

    def remedy_for(self, *losses: Loss) -> Remedy | None:
        """That of the first of these losses which the trail has."""
        found = (self.lost[each] for loss in losses for each in self.lost if each.loss is loss)
        return next((point.remedy for point in found), None)

    def unknown(self, text: str, otherwise: Remedy | str | None, *sites: Site | None) -> Point:
        """A doubt about rows is put down to a lost trail where there is one, and so told once."""
        remedy = remedies.by_hand(otherwise) if isinstance(otherwise, str) else otherwise
        return Point("unknown", text, at(*sites), remedy=self.remedy_for(*_OF_THE_ROWS) or remedy)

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
        return [self.fault(each) for each in self.diagnoses if each.code.startswith(prefixes)]

    def fault(self, diagnosis: Diagnosis) -> Point:
        """It leaks only if `check` has a finding for it."""
        code, where, message = diagnosis.code, at(diagnosis.site), diagnosis.message
        finding = self._findings[code, where[0]]
        if verdict_of(diagnosis.confidence) == verdict_of(finding.confidence) == "leaking":
            remedy = remedies.of_finding(finding)
            return Point("leaking", sentence_case(message), where, code, remedy=remedy)
        is_open = code in _OF_THE_TASK and not self.study.task.predicts
        remedy = self.declaration if is_open else remedies.of_finding(finding)
        return Point("unknown", f"Possibly, {message}.", where, code, remedy=remedy)

    def shown_parts(self, piece: Piece) -> list[Part]:
        """Without batches, and without shuffles and filters that do not bear on this assessment."""
        axis = self.split.axis if self.split else None
        return [
            part
            for part in piece.parts
            if not (part.split.is_draw or part.split.kind in ("item", "unknown", "mask"))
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


def cases_of(analysis: Analysis, findings: Sequence[Finding]) -> list[AuditCase]:
    by_fault = {fault[:2]: each for each in findings for fault in faults_of(each)}
    by_fault |= {(each.code, each.location): each for each in findings}
    study = analysis.study
    cases = {
        each: AuditCase(study, each, by_fault, analysis.questions)
        for each in (*study.evaluations, *study.presumed)
    }
    untrained = [case for case in cases.values() if case.assessment is None]
    for merged in analysis.diagnoses:
        told: set[AuditCase] = set()
        for diagnosis in _with_absorbed(merged):
            causes = (diagnosis.cause, *diagnosis.cause.accomplices)
            spoiled = [cases[each.evaluation] for cause in causes for each in cause.spoiled]
            if isinstance(choice := diagnosis.cause.culprit, Choice):
                used = {score.evaluation.rows for score in choice.scores}
                spoiled += [case for case in untrained if any(overlap(case.rows, r) for r in used)]
            for case in spoiled:
                if case not in told:
                    told.add(case)
                    case.diagnoses.append(diagnosis)
    return list(cases.values())


def _with_absorbed(diagnosis: Diagnosis) -> Iterator[Diagnosis]:
    yield diagnosis
    for each in diagnosis.absorbed:
        yield from _with_absorbed(each)


def is_for_others(case: AuditCase, has_audited_callers: bool) -> bool:
    """As in `check`: a unit test's score is none, and a helper's is told where it is called."""
    doubts = case.evaluation.doubts
    if case.is_leaking:
        return False
    return has_reason(Reason.UNIT_TEST, doubts) or bool(
        has_audited_callers and is_called_elsewhere(doubts, case.study.workspace) and case.lost
    )


def _is_training_loss(case: AuditCase) -> bool:
    is_meant_to_judge = case.assessment and case.assessment.meant_for in ("test", "validation")
    return case.kind == "training-score" and not is_meant_to_judge


def worth_judging(cases: list[AuditCase]) -> list[AuditCase]:
    """Those that claim something about unseen rows, and others that no such case speaks for."""
    scores = [case for case in cases if case.scores and not case.is_on_training_rows]
    if any(case.kind != "training-score" for case in scores):
        scores = [case for case in scores if not _is_training_loss(case)]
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

"""SPL202: the model was trained on rows that were set aside to score it."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study, by_culprit
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.analysis.queries.set_aside import is_blurred, offending_trainings
from splitlint.analysis.wording import evaluate_notes, held_out, model_of, split_notes
from splitlint.domain.doubts import Reason
from splitlint.domain.events import Training
from splitlint.domain.evidence import FlowSign
from splitlint.domain.row_purposes import telling_name
from splitlint.domain.row_relations import distinguishing
from splitlint.domain.rows import Split


def _grounds(assessment: Assessment, training: Training) -> Grounds:
    rows, site = assessment.rows, training.site
    is_dealt = assessment.split is not None and assessment.split.by_chance
    return (
        Grounds.of(FlowSign.TRAINED_ACROSS_SPLIT if is_dealt else FlowSign.TRAINED_ON_SCORED_ROWS)
        # `model.fit(concat([a, test]))`, where no split shows that `test` is set aside.
        .doubted(
            Reason.NAME_MATCH,
            site,
            telling_name(rows),
            when=telling_name(rows) and not rows.any_parts,
        )
        .doubted(Reason.MAY_DIFFER, site, when=is_blurred(assessment, training))
        .doubted(Reason.MAY_NOT_TRAIN, site, when=not assessment.uses.changes_weights(training))
    )


def check(study: Study) -> Iterator[Diagnosis]:
    for training, spoiled in by_culprit(study.assessments, offending_trainings):
        first, model = spoiled[0], model_of(spoiled[0])
        splits: list[Split] = [p.split for p in (*first.rows.parts, *training.rows.parts)]
        causes = [
            Note("evidence", "this changes which rows are taken", s.cause)
            for s in splits
            if s.cause
        ]
        causes += [
            Note("split", "the training rows are picked here", part.split.site)
            for part in distinguishing(training.rows, first.rows)[-1:]
            if part.split.kind != "item"
        ]
        if training is not first.training:
            message = f"{model} keeps weights that it learned from {held_out(first)} earlier on"
            remedy = f"Build a new {model} for each fold or split."
        elif any(split.cause for split in splits):
            message = f"{model} is trained on rows that are also in {held_out(first)}"
            remedy = "Take both parts from one fixed order of the rows, before anything changes it."
        else:
            message = f"{model} is trained on rows that are also in {held_out(first)}"
            remedy = f"Fit {model} on the training part of the split that made {held_out(first)}."
        yield Diagnosis(
            "SPL202",
            _grounds(first, training),
            message,
            training.site,
            "trains on held-out rows",
            remedy,
            (*causes, *split_notes(spoiled, "rows are set aside here"), *evaluate_notes(spoiled)),
            Cause(training, tuple(spoiled)),
        )

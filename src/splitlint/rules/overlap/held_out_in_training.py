"""SPL202: the model was trained on rows that were set aside to score it."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study, by_culprit
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.analysis.queries.held_out_edges import edges_left_in_graph
from splitlint.analysis.queries.misnamed_sets import (
    alias_notes,
    fitted_on_test_set,
    notes_on_second_names,
    notes_on_training_names,
)
from splitlint.analysis.queries.set_aside import (
    is_blurred,
    is_cut_from_training_list,
    offending_trainings,
)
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
    sign = FlowSign.TRAINED_ACROSS_SPLIT if is_dealt else FlowSign.TRAINED_ON_SCORED_ROWS
    if is_cut_from_training_list(assessment, training):
        sign = FlowSign.CUT_FROM_TRAINING_ROWS
    return (
        Grounds.of(sign)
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
    yield from edges_left_in_graph(study)

    def culprits(assessment: Assessment) -> list[Training]:
        is_swapped = fitted_on_test_set(study, assessment)
        return [assessment.training] if is_swapped else offending_trainings(assessment)

    for training, spoiled in by_culprit(study.assessments, culprits):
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
        causes += alias_notes(training.features) + alias_notes(first.data)
        causes += notes_on_second_names(study, first)
        if idle := fitted_on_test_set(study, first):
            causes += notes_on_training_names(study, training)
            causes.append(Note("evidence", "no model is trained on these rows", idle))
            message = f"{model} is trained on the rows of {held_out(first)}, which it then predicts"
            remedy = f"Give {model} the inputs of the training set."
        elif training is not first.training:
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

"""SPL203: the only score comes from rows that the model was trained on."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.flow.purposes import purpose_of
from splitlint.flow.relations import contains, distinguishing
from splitlint.flow.rows import TRAIN
from splitlint.flow.words import purpose
from splitlint.rules.diagnosis import Cause, Diagnosis, Note
from splitlint.rules.held_out_in_training import is_blurred, offending_trainings
from splitlint.rules.study import Assessment, Study
from splitlint.rules.wording import evaluate_notes, model_of


def check(study: Study) -> Iterator[Diagnosis]:
    honest = [each for each in study.held_out if each.is_scored]
    judged = {each.training.model for each in honest}
    judged |= {each.training.made_at for each in honest if each.training.made_at}
    judged |= {each.training.model for each in study.assessments if offending_trainings(each)}
    tested = {each.training.model for each in honest if purpose_of(each.rows) != "validation"}
    by_model: dict[object, list[Assessment]] = {}
    for each in study.assessments:
        training = each.training
        if not each.is_scored or each.is_held_out or not training.supervised or not _is_sure(each):
            continue
        is_only_score = training.model not in judged and training.made_at not in judged
        stands_for_test = training.model not in tested and _is_presented_as_test(each)
        if is_only_score or (stands_for_test and not offending_trainings(each)):
            by_model.setdefault(training.site.node, []).append(each)
    for spoiled in by_model.values():
        first = spoiled[0]
        is_mislabelled = any(map(_is_presented_as_test, spoiled))
        splits = [
            p.split for p in first.training.rows.parts if p.split.by_chance and p.side == TRAIN
        ]
        is_unused = (
            bool(splits)
            and not splits[-1].is_draw
            and not any(
                part.split.axis == splits[-1].axis
                for each in study.evaluations
                for part in each.rows.parts
                if part.side != TRAIN
            )
        )
        # A table that is named for testing, yet has the training rows, may have been misread.
        is_whole = not first.rows.whole.parts
        is_unplaced = first.training.by_hand or any(s.guessed for s in first.rows.sources)
        is_in_doubt = (
            first.data.is_collected
            or is_blurred(first, first.training)
            or (is_whole and is_unplaced)
        )
        model = model_of(first)
        which = (
            "the rows behind the test score of" if is_mislabelled else "the only rows that score"
        )
        extent = "are" if contains(first.training.rows.whole, first.rows) else "include"
        yield Diagnosis(
            "SPL203",
            "warning",
            "medium" if (is_mislabelled and not is_in_doubt) or is_unused else "low",
            f"{which} {model} {extent} those that it was trained on",
            first.evaluation.site,
            "scores on training rows",
            f"Score {model} on rows that were held out, or cross-validate it.",
            (
                Note("train", "trained on the same rows", first.training.site),
                *(
                    Note("split", "the other part is never used", s.site)
                    for s in splits[-1:]
                    if is_unused
                ),
                *evaluate_notes(spoiled),
            ),
            Cause(first.training, tuple(spoiled)),
        )


def _is_sure(assessment: Assessment) -> bool:
    """Rows picked in a way that we could not follow may be just those that training left out."""
    trained, scored = assessment.training.rows, assessment.rows
    parts = (*distinguishing(trained, scored), *distinguishing(scored, trained))
    return all(part.split.kind != "unknown" for part in parts)


def _is_presented_as_test(assessment: Assessment) -> bool:
    names = [name for score in assessment.evaluation.scores for name in score.presented_as]
    purposes = set(map(purpose, names))
    return "test" in purposes and "train" not in purposes

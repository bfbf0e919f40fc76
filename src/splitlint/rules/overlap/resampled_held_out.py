"""SPL204: the held-out part itself is resampled."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study, by_culprit
from splitlint.analysis.diagnosis import FEW_GUESSES, MANY_GUESSES, Cause, Diagnosis
from splitlint.analysis.wording import evaluate_notes, held_out, quoted
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.row_relations import overlap
from splitlint.domain.table import Copies, Copying
from splitlint.rules.overlap.resample_before_split import shared_copies


def _own_copies(assessment: Assessment) -> list[Copies]:
    if not assessment.is_scored or (assessment.split and assessment.split.tunes):
        return []
    truth = assessment.truth
    if truth is not None and not truth.copies:
        return []  # Predictions for a row's copies are pooled, and scored against its one label.
    unshared = assessment.data.copies.difference(shared_copies(assessment))
    own = [copies for copies in unshared if copies.how is not Copying.MELTED and copies.are_of_rows]
    if purpose_of(assessment.rows) in ("test", "validation") or assessment.split:
        return own
    # Rows of unknown origin that went through the same step may be the training rows, made anew.
    steps = {copies.site.node for copies in assessment.training.features.copies}
    return [copies for copies in own if copies.site.node not in steps]


def _is_sure(copies: Copies, assessment: Assessment) -> bool:
    is_set_aside = assessment.split is not None or purpose_of(assessment.rows) is not None
    # Views of a row that are stacked by hand may be voted back into one prediction.
    is_scored_by_copy = copies.by_resampler or assessment.truth is not None
    return is_set_aside and not copies.doubts and is_scored_by_copy


def check(study: Study) -> Iterator[Diagnosis]:
    reported = {copies.site.node for each in study.held_out for copies in shared_copies(each)}
    for copies, spoiled in by_culprit(study.held_out, _own_copies):
        if copies.site.node in reported:
            continue
        first = spoiled[0]
        # A bootstrap of the test rows, drawn again and again, estimates the score's spread.
        is_bootstrap = len(first.evaluation.loops) > len(first.training.loops)
        if is_bootstrap:
            continue
        is_aimed_at_it = not overlap(copies.rows, first.training.rows)
        yield Diagnosis(
            "SPL204",
            "warning",
            "medium" if is_aimed_at_it and _is_sure(copies, first) else "low",
            f"{quoted(copies.site.code())} resamples {held_out(first)}, so the score is not "
            "for rows as they really occur",
            copies.site,
            "changes the held-out rows",
            f"Resample only the training rows, and score on {held_out(first)} as it is.",
            (*evaluate_notes(spoiled, "scores on resampled rows"),),
            Cause(copies, tuple(spoiled)),
            MANY_GUESSES if copies.by_resampler else FEW_GUESSES,
        )

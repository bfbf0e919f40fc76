"""SPL204: the held-out part itself is resampled."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study, by_culprit
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds
from splitlint.analysis.queries.copies import shared_copies
from splitlint.analysis.wording import evaluate_notes, held_out, quoted
from splitlint.domain.doubts import Reason
from splitlint.domain.evidence import FlowSign
from splitlint.domain.row_relations import overlap
from splitlint.domain.table import Copies, Copying


def _own_copies(assessment: Assessment) -> list[Copies]:
    if not assessment.is_scored or (assessment.split and assessment.split.tunes):
        return []
    truth = assessment.truth
    if truth is not None and not truth.copies:
        return []  # `accuracy(y_test, vote(predict(copies)))` scores each row once.
    unshared = assessment.data.copies.difference(shared_copies(assessment))
    own = [copies for copies in unshared if copies.how is not Copying.MELTED and copies.are_of_rows]
    if assessment.meant_for in ("test", "validation") or assessment.split:
        return own
    # `fit(balance(load()))`, then `score(balance(load()))`: those may be the training rows.
    steps = {copies.site.node for copies in assessment.training.features.copies}
    return [copies for copies in own if copies.site.node not in steps]


def _grounds(copies: Copies, assessment: Assessment) -> Grounds:
    sign = FlowSign.RESAMPLED_PART if copies.by_resampler else FlowSign.STACKED_PART
    is_set_aside = assessment.split is not None or assessment.meant_for is not None
    # `predict(concatenate([X_test, flip(X_test)]))` may be voted back into one prediction a row.
    is_scored_by_copy = copies.by_resampler or assessment.truth is not None
    is_aimed_at_it = not overlap(copies.rows, assessment.training.rows)
    return (
        Grounds((sign,), copies.doubts)
        .doubted(Reason.UNKNOWN_PURPOSE, copies.site, when=not is_set_aside)
        .doubted(Reason.MAY_BE_POOLED, copies.site, when=not is_scored_by_copy)
        .doubted(Reason.MAY_SUIT_TASK, copies.site, when=not is_aimed_at_it)
    )


def check(study: Study) -> Iterator[Diagnosis]:
    reported = {copies.site.node for each in study.held_out for copies in shared_copies(each)}
    for copies, spoiled in by_culprit(study.held_out, _own_copies):
        if copies.site.node in reported:
            continue
        first = spoiled[0]
        # `for _ in range(999): score(resample(test))` estimates the score's spread.
        is_bootstrap = len(first.evaluation.loops) > len(first.training.loops)
        if is_bootstrap:
            continue
        yield Diagnosis(
            "SPL204",
            _grounds(copies, first),
            f"{quoted(copies.site.code())} resamples {held_out(first)}, so the score is not "
            "for rows as they really occur",
            copies.site,
            "changes the held-out rows",
            f"Resample only the training rows, and score on {held_out(first)} as it is.",
            (*evaluate_notes(spoiled, "scores on resampled rows"),),
            Cause(copies, tuple(spoiled)),
        )

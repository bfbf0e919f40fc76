"""SPL201: copies of a row fall on both sides of a split."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study, by_culprit
from splitlint.analysis.diagnosis import Cause, Diagnosis
from splitlint.analysis.wording import evaluate_notes, held_out, quoted, split_notes, trained
from splitlint.domain.row_relations import overlap
from splitlint.domain.table import Copies


def shared_copies(assessment: Assessment) -> list[Copies]:
    split = assessment.split
    if split is None or split.key is not None or split.kind in ("unknown", "mask"):
        return []
    return [
        copies
        for copies in assessment.training.features.copies & assessment.data.copies
        if copies.adds_rows and copies.are_of_rows and overlap(copies.rows, assessment.rows)
    ]


def _is_sure(copies: Copies, assessment: Assessment) -> bool:
    """Where a loop only seems to repeat rows, their labels must be repeated to match."""
    labels = assessment.training.labels
    has_own_copies = labels is not None and bool(labels.copies - assessment.data.copies)
    return not copies.doubts or has_own_copies


def check(study: Study) -> Iterator[Diagnosis]:
    for copies, spoiled in by_culprit(study.held_out, shared_copies):
        first = spoiled[0]
        remedy = f"Split first, and resample only {trained(first)}."
        if first.is_fold:
            remedy = "Resample inside each fold, with imbalanced-learn's `Pipeline`."
        yield Diagnosis(
            "SPL201",
            "warning" if all(each.only_tunes for each in spoiled) else "error",
            "high" if _is_sure(copies, first) else "low",
            f"{quoted(copies.site.code())} adds copies of rows before {held_out(first)} is "
            "split off, so a row and its copies fall on both sides",
            copies.site,
            "copies or synthesises rows",
            remedy,
            (*split_notes(spoiled, "copies are dealt to both sides"), *evaluate_notes(spoiled)),
            Cause(copies, tuple(spoiled)),
        )

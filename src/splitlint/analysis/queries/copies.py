"""Copies of rows that a split deals to both sides: the question behind SPL201 and SPL204."""

from __future__ import annotations

from splitlint.analysis.assessments import Assessment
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

"""Splitters that are given groups wrongly: the question behind SPL402, which SPL401 yields to."""

from __future__ import annotations

from splitlint.analysis.assessments import Assessment
from splitlint.domain.rows import Deal, Split


def outer_groups(split: Split) -> list[Split]:
    outer = (part.split for part in split.data.rows.parts)
    return [each for each in outer if each.key is not None and each.kind == "folds"]


def misused_splits(assessment: Assessment) -> list[Deal]:
    split = assessment.split
    if not isinstance(split, Deal) or not split.by_chance:
        return []
    is_row_wise_inside = split.is_fold and split.key is None and bool(outer_groups(split))
    return [split] if split.groups_fault or is_row_wise_inside else []

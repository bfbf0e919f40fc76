"""SPL402: groups are meant to stay together, and the splitter does not keep them so."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study, by_culprit
from splitlint.analysis.diagnosis import Cause, Diagnosis, Note
from splitlint.analysis.wording import evaluate_notes
from splitlint.domain.rows import Deal, Split


def _outer_groups(split: Split) -> list[Split]:
    outer = (part.split for part in split.data.rows.parts)
    return [each for each in outer if each.key is not None and each.kind == "folds"]


def misused_splits(assessment: Assessment) -> list[Deal]:
    split = assessment.split
    if not isinstance(split, Deal) or not split.by_chance:
        return []
    is_row_wise_inside = split.is_fold and split.key is None and bool(_outer_groups(split))
    return [split] if split.groups_fault or is_row_wise_inside else []


def check(study: Study) -> Iterator[Diagnosis]:
    for split, spoiled in by_culprit(study.held_out, misused_splits):
        notes = [Note("split", "the folds are set here", split.splitter)] if split.splitter else []
        remedy = (
            "Use a splitter that reads `groups`, such as `GroupKFold` or `StratifiedGroupKFold`."
        )
        if split.lacks_groups:
            message, label = "a group splitter is given no `groups`", "has no `groups=`"
            remedy = "Pass each row's group as `groups=`."
        elif split.groups_fault:
            message = "`groups` is given to a splitter that ignores it, so groups are split up"
            label = "splits row by row"
        else:
            message = "the outer folds keep groups together, but these inner folds split them up"
            label = "splits row by row"
            notes += [Note("split", "groups are kept here", s.site) for s in _outer_groups(split)]
        yield Diagnosis(
            "SPL402",
            "warning" if all(each.only_tunes for each in spoiled) else "error",
            "high",
            message,
            split.site,
            label,
            remedy,
            (*notes, *evaluate_notes(spoiled, "so this is not a score on new groups")),
            Cause(split, tuple(spoiled)),
        )

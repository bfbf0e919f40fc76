"""SPL402: groups are meant to stay together, and the splitter does not keep them so."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study, by_culprit
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.analysis.queries.groups import misused_splits, outer_groups
from splitlint.analysis.wording import evaluate_notes
from splitlint.domain.evidence import FlowSign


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
            notes += [Note("split", "groups are kept here", s.site) for s in outer_groups(split)]
        yield Diagnosis(
            "SPL402",
            Grounds.of(FlowSign.MISUSED_GROUPS),
            message,
            split.site,
            label,
            remedy,
            (*notes, *evaluate_notes(spoiled, "so this is not a score on new groups")),
            Cause(split, tuple(spoiled)),
        )

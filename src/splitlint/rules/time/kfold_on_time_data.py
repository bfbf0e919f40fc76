"""SPL302: time-ordered rows are cut into folds that train on later rows."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.diagnosis import Diagnosis, Note
from splitlint.analysis.queries.time_order import by_time, diagnosis, timed_splits
from splitlint.domain.rows import Split


def _trains_on_other_folds(split: Split, assessment: Assessment) -> bool:
    if split.by_time and split.is_fold and assessment.part:  # Each period is left out in turn.
        is_one_period = isinstance(assessment.part.side, int)
        return is_one_period and assessment.part.complement() in assessment.training.rows.parts
    return split.kind == "folds"


def check(study: Study) -> Iterator[Diagnosis]:
    for found in timed_splits(study, _trains_on_other_folds):
        split, evidence, _ = found
        yield diagnosis(
            "SPL302",
            found,
            "these folds of time-ordered rows train on rows that come after those they hold out",
            "ignores the order in time",
            f"Use `TimeSeriesSplit` on rows sorted by {by_time(evidence)}.",
            *([Note("split", "the folds are set here", split.splitter)] if split.splitter else []),
        )

"""SPL302: time-ordered rows are cut into folds that train on later rows."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.rules.diagnosis import Diagnosis, Note
from splitlint.rules.study import Study
from splitlint.rules.time_order import by_time, diagnosis, timed_splits


def check(study: Study) -> Iterator[Diagnosis]:
    for found in timed_splits(study, lambda split, _: split.kind == "folds"):
        split, evidence, _ = found
        yield diagnosis(
            "SPL302",
            found,
            "these folds of time-ordered rows train on rows that come after those they hold out",
            "ignores the order in time",
            f"Use `TimeSeriesSplit` on rows sorted by {by_time(evidence)}.",
            *([Note("split", "the folds are set here", split.splitter)] if split.splitter else []),
        )

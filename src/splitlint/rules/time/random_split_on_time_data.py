"""SPL301: time-ordered rows are dealt at random."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis, Note
from splitlint.analysis.queries.time_order import (
    by_time,
    diagnosis,
    is_random,
    shares_samples,
    timed_splits,
)
from splitlint.analysis.wording import held_out


def check(study: Study) -> Iterator[Diagnosis]:
    for found in timed_splits(study, is_random):
        split, evidence, spoiled = found
        shuffle = split.data.order.site if split.kind == "position" else None
        message = (
            "time-ordered rows are split at random, so the model trains on rows that come after"
        )
        if shares_samples(split, spoiled[0]):
            message = "overlapping windows are split at random, so training shares values with"
        yield diagnosis(
            "SPL301",
            found,
            f"{message} {held_out(spoiled[0])}",
            "deals rows at random",
            f"Sort by {by_time(evidence)}, and hold out the latest rows.",
            *([Note("evidence", "the order is drawn here", shuffle)] if shuffle else []),
        )

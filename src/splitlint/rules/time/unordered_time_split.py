"""SPL303: a split by position assumes an order in time that the rows do not have."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.diagnosis import Diagnosis, Note
from splitlint.analysis.queries.time_order import by_time, diagnosis, is_random, timed_splits
from splitlint.analysis.wording import held_out, trained
from splitlint.domain.doubts import Reason
from splitlint.domain.events import Choice
from splitlint.domain.row_relations import precedes
from splitlint.domain.rows import TRAIN, Span, Split

_ORDERS = {
    "shuffled": "shuffled",
    "descending": "sorted from newest to oldest",
    "other-key": "not sorted by time first",
    "as-read": "never sorted by time",
}


def _tests_on_the_start(assessment: Assessment) -> bool:
    part = assessment.part
    if part is not None and part.split.kind == "forward":
        return part.side == TRAIN
    return (
        part is not None
        and isinstance(part.side, Span)
        and any(
            other.split.axis == part.split.axis
            and isinstance(other.side, Span)
            and precedes(part.side, other.side)
            for other in assessment.training.rows.any_parts
        )
    )


def _is_unordered(split: Split, assessment: Assessment) -> bool:
    if split.by_time:
        return _tests_on_the_start(assessment)
    if split.kind not in ("position", "forward") or is_random(split, assessment):
        return False
    if split.data.order.kind == "shuffled" and any(
        p.split.by_chance for p in split.data.rows.parts
    ):
        return False  # The random split before it is the cause.
    right_order = "descending" if _tests_on_the_start(assessment) else "ascending"
    return split.data.order.kind != right_order


def _decides(study: Study, assessment: Assessment) -> bool:
    scores = (score for choice in study.trace.all(Choice) for score in choice.scores)
    return any(score.evaluation is assessment.evaluation for score in scores)


def check(study: Study) -> Iterator[Diagnosis]:
    for found in timed_splits(study, _is_unordered):
        split, evidence, spoiled = found
        first, order = spoiled[0], split.data.order
        is_backwards = _tests_on_the_start(first) and order.kind in ("ascending", "as-read")
        if is_backwards or split.by_time:
            message = f"{trained(first)} comes later in time than {held_out(first)}"
        else:
            state = _ORDERS.get(order.kind, "shuffled")
            message = f"this split takes the last rows for the latest, but they are {state}"
        made = diagnosis(
            "SPL303",
            found,
            message,
            "does not hold out the latest rows",
            f"Sort by {by_time(evidence)}, oldest first, and hold out the last rows.",
            *([Note("evidence", "the order is set here", order.site)] if order.site else []),
        )
        is_unsorted = order.kind == "as-read" and not split.by_time
        is_idle = all(each.is_kept_back and not _decides(study, each) for each in spoiled)
        only_watches = is_idle and any(not each.is_kept_back for each in study.held_out)
        grounds = made.grounds.doubted(Reason.MAY_BE_SORTED, split.site, when=is_unsorted)
        grounds = grounds.doubted(Reason.ONLY_WATCHED, split.site, when=only_watches)
        yield made._replace(grounds=grounds)

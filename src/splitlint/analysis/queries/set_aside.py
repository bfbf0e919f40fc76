"""Which rows are meant to be unseen, and which trainings saw them all the same."""

from __future__ import annotations

from splitlint.analysis.assessments import Assessment, Study
from splitlint.domain.doubts import Reason, has_reason
from splitlint.domain.events import Training
from splitlint.domain.linear_forms import ONE
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.row_relations import contains, distinguishing, overlap
from splitlint.domain.rows import TRAIN, Part, Rows, Span, order_of
from splitlint.domain.sites import Site
from splitlint.libraries.tables.row_selection import length


def offending_trainings(assessment: Assessment) -> list[Training]:
    """The last training that saw these rows, if they are meant to be unseen."""
    if not assessment.is_scored or (assessment.evaluation.is_monitoring and _is_whole(assessment)):
        return []
    seen = [each for each in assessment.evaluation.trainings if overlap(each.rows, assessment.rows)]
    return [
        each
        for each in seen[-1:]
        if each.supervised and _is_set_aside(assessment, each) and not _looks_back(assessment, each)
    ]


def _looks_back(assessment: Assessment, training: Training) -> bool:
    """`mse(test, model.predict(train[-60:]))`: the training rows are only the forecast's input."""
    truths = [each.truth for each in assessment.scores if each.truth]
    return (
        (purpose_of(training.rows), assessment.meant_for) == ("train", None)
        and bool(truths)
        and all(purpose_of(e.rows) == "test" and not overlap(e.rows, training.rows) for e in truths)
    )


def set_aside(study: Study) -> list[Assessment]:
    """Held-out rows, and those that still assess a model although some were trained on."""
    return study.held_out + [
        each
        for each in study.assessments
        if not each.is_held_out
        and not contains(each.training.rows.whole, each.rows)
        and offending_trainings(each)
    ]


def is_blurred(assessment: Assessment, training: Training) -> bool:
    """Rows that were picked by unknown rules, or put together by a loop, may only seem alike."""
    may_be_bounded = has_reason(Reason.UNKNOWN_PICK, training.doubts)  # `fit(X, y, end=800)`
    if may_be_bounded or _unknown_picks(assessment.rows) != _unknown_picks(training.rows):
        return True
    parts = distinguishing(assessment.rows.whole, training.rows)
    if any(part.split.is_about_gaps and part.side != TRAIN for part in parts):
        return True  # `fit(df.dropna())` never saw `df[df.y.isna()]`, and we record no `dropna`.
    is_split_afterwards = bool(parts) and parts[-1].split.data.is_collected
    # `[x[i - w : i] for i in range(w, n)]` keeps its range of positions, which we can compare.
    is_slid = training.features.is_windows and not any(part.split.by_chance for part in parts)
    if is_cut_from_training_list(assessment, training):
        return False
    return training.features.is_collected and not is_slid and not is_split_afterwards


def is_cut_from_training_list(assessment: Assessment, training: Training) -> bool:
    """`train = ids[:-5]` and then `val = train[-5:]`, whatever is loaded for each id."""
    if purpose_of(training.rows) != "train" or assessment.meant_for not in ("test", "validation"):
        return False
    cuts = (part.split for part in distinguishing(assessment.rows, training.rows))
    return any(
        cut.kind == "position" and cut.loop is None and cut.data.rows == training.rows.whole
        for cut in cuts
    )


def _unknown_picks(rows: Rows) -> set[Site]:
    return {part.split.site for part in rows.any_parts if part.split.kind == "unknown"}


def _is_whole(assessment: Assessment) -> bool:
    return contains(assessment.rows, assessment.training.rows)


def _is_set_aside(assessment: Assessment, training: Training) -> bool:
    rows, meant_for = assessment.rows, assessment.meant_for
    if meant_for == "train":
        return False
    if contains(rows.whole, training.rows):
        return meant_for == "test" and contains(training.rows.whole, rows) and bool(rows.parts)
    if len(rows.pieces) > 1:  # Judge by the first of the stacked tables that was trained on.
        rows = next(one for piece in rows.pieces if overlap(one := Rows((piece,)), training.rows))
        meant_for = purpose_of(rows)
        if meant_for == "train" or any(part.split.kind == "unknown" for part in rows.parts):
            return False
    parts = [p for p in rows.parts if p not in training.rows.parts and p.split.kind != "item"]
    if parts and all(part.split.kind == "unknown" for part in parts):
        return False
    is_drawn = any(part.split.is_draw for part in training.rows.any_parts)
    is_left_over = any(p.split.cause or (p.split.is_draw and p.side != TRAIN) for p in parts)
    if is_drawn and meant_for is None and not is_left_over:
        return False  # `fit(sample(memory, 64))` is not one side of a split.
    if meant_for is None and any(_is_a_glance(part, training) for part in parts):
        return False
    is_in_part = bool(parts) and not contains(training.rows.whole, rows)
    return (
        meant_for is not None
        or is_in_part
        or any(_looks_held_out(part, training) for part in parts)
    )


def _is_a_glance(part: Part, training: Training) -> bool:
    """`predict(X[-1:])` or `predict(X[:t])` forecasts, and `predict(X_train[:5])` is a check."""
    side, data = part.side, part.split.data
    if part.split.kind != "position" or not isinstance(side, Span):
        return False
    is_latest = side == Span(length(data).minus(ONE), None)
    own = [each.side for each in training.rows.parts if each.split.axis == part.split.axis]
    if side.stop is None and any(isinstance(each, Span) and each.stop is None for each in own):
        return True  # `fit(buffer[-600:])`, and then `predict(buffer[-60:])` for the next step.
    stops = [each.stop for each in own if isinstance(each, Span) and each.start is None]
    goes_on = any(order_of(side.stop, stop) in (None, 1) for stop in stops)
    is_history = goes_on or purpose_of(data.rows) == "train"
    return is_latest or (side.start is None and is_history)


def _looks_held_out(part: Part, training: Training) -> bool:
    if not isinstance(part.side, Span):
        return (part.split.by_chance or part.split.kind == "forward") and part.side != TRAIN
    if any(other.split.axis == part.split.axis for other in training.rows.any_parts):
        return True
    # `score(X_train[-100:])` only shows how the fit went.
    is_training_part = purpose_of(training.rows) == "train" or any(
        other.split.by_chance and other.side == TRAIN for other in training.rows.parts
    )
    is_by_order = part.split.kind == "position" or part.split.by_time
    if part.side == Span(ONE, None):
        return False  # `fitted[1:]`: a recursion has no prediction for its first row.
    is_cut = is_by_order and (part.side.stop is None or part.split.by_chance)
    return is_cut and not is_training_part and part.split.loop is None

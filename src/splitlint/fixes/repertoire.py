"""The strategies that are tried for each rule, and what is said where none fits the code."""

from __future__ import annotations

from splitlint.fixes.edit.case import Strategy
from splitlint.fixes.strategies.choose_on_training_rows import (
    choose_by_folds,
    watch_validation_part,
)
from splitlint.fixes.strategies.drop_feature import drop_features, unlist_feature
from splitlint.fixes.strategies.fill_after_split import fill_after_split
from splitlint.fixes.strategies.fit_on_training_rows import narrow_fit, narrow_statistic
from splitlint.fixes.strategies.group_split import honour_groups, split_by_entity
from splitlint.fixes.strategies.move_below_split import move_below_split
from splitlint.fixes.strategies.move_into_fold_loop import fit_in_loop, resample_in_loop
from splitlint.fixes.strategies.pass_training_part import (
    fit_on_training_part,
    learn_from_training_part,
)
from splitlint.fixes.strategies.renumber_later import renumber_later
from splitlint.fixes.strategies.reuse_statistic import borrow_statistic, share_statistic
from splitlint.fixes.strategies.reuse_transformer import reuse_transformer
from splitlint.fixes.strategies.time_split import (
    fold_forward,
    keep_order,
    sort_by_time,
    split_at_date,
    split_forward,
)
from splitlint.fixes.strategies.trailing_feature import lag_window, make_running, make_trailing
from splitlint.fixes.strategies.wrap_in_pipeline import wrap_in_pipeline

REPERTOIRE: dict[str, tuple[Strategy, ...]] = {
    "SPL101": (
        move_below_split,
        learn_from_training_part,
        narrow_fit,
    ),
    "SPL102": (
        move_below_split,
        learn_from_training_part,
        fill_after_split,
        narrow_statistic,
        share_statistic,
        borrow_statistic,
    ),
    "SPL103": (wrap_in_pipeline, fit_in_loop),
    "SPL104": (reuse_transformer, share_statistic, borrow_statistic),
    "SPL201": (move_below_split, wrap_in_pipeline, resample_in_loop),
    "SPL202": (fit_on_training_part, renumber_later),
    "SPL301": (split_at_date, split_forward, keep_order),
    "SPL302": (fold_forward,),
    "SPL303": (sort_by_time,),
    "SPL304": (make_trailing,),
    "SPL306": (make_running,),
    "SPL401": (split_by_entity,),
    "SPL402": (honour_groups,),
    "SPL501": (choose_by_folds,),
    "SPL503": (watch_validation_part,),
    "SPL601": (drop_features,),
    "SPL602": (lag_window, drop_features, unlist_feature),
    "SPL603": (drop_features,),
}

_REASONS = {
    "SPL101 SPL102 SPL201": "other code stands between the step and the split, and depends on it",
    "SPL103": "the step does not lead straight to the folds, as a step of a pipeline would",
    "SPL104": "the training rows' own step is not at hand here",
    "SPL105": "an encoder in place of this call would give other columns",
    "SPL202": "no variable here holds just the training part of these rows",
    "SPL203 SPL204 SPL505": "only you can say which rows the score should be taken on",
    "SPL301 SPL302 SPL303 SPL401 SPL402": "the rows are not dealt by a call that can be replaced",
    "SPL304": "this call has no form that reads earlier rows only",
    "SPL305 SPL306 SPL307": "only you know when each figure becomes available",
    "SPL501 SPL502 SPL503": "it takes a validation part, and new code to choose on that",
    "SPL504": "nested folds would multiply the time that the search takes",
    "SPL506": "only you can say how much the spread of the folds should count",
    "SPL601 SPL602 SPL603": "the features are not chosen in one place that can leave it out",
}


def reason_for(code: str) -> str:
    found = (reason for codes, reason in _REASONS.items() if code in codes)
    return next(found, "this rule has no edit")

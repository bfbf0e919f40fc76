"""Inputs that reach into the stretch that a model is to forecast."""

from __future__ import annotations

from typing import NamedTuple

from splitlint.analysis.assessments import Assessment
from splitlint.analysis.queries.targets import origins
from splitlint.base.task import Task
from splitlint.domain.events import Training, in_order
from splitlint.domain.facts import Facts, LookAhead, Origin, Written, of_type
from splitlint.domain.linear_forms import ONE, Amount
from splitlint.domain.sites import Site
from splitlint.domain.time_events import WindowCut, WindowStatistic


class ShortLag(NamedTuple):
    site: Site
    feature: str
    steps: int  # From the latest value of the label that it holds to the label itself.


def short_lags(assessment: Assessment, task: Task) -> list[ShortLag]:
    """Features that hold a later value of the label than the declared horizon allows."""
    training = assessment.training
    if not task.horizon or training.labels is None or training.features.is_windows:
        return []
    targets = origins(training.labels.facts)
    found = []
    for name, facts in training.features.columns.items():
        lags = [
            max(at for column, at in targets if column == each.column) - each.offset
            for each in of_type(Origin, facts)
            if each.column and any(column == each.column for column, _ in targets)
        ]
        # A feature that holds the label itself is for SPL602.
        if lags and 0 < min(lags) < task.horizon and name not in task.known_ahead_columns:
            written = (each.site for each in of_type(Written, facts) if each.column == name)
            site = max(written, key=lambda e: e.file.span(e.node), default=training.site)
            found.append(ShortLag(site, name, min(lags)))
    return found


def statistics_over_horizon(assessment: Assessment, cuts: list[WindowCut]) -> list[WindowStatistic]:
    """Those of a window whose start is the model's input, and whose end is its target."""
    training = assessment.training
    target = training.labels or assessment.truth
    heads = (each for each in in_order(WindowCut, assessment.trained_on) if each.side == "head")
    tails = in_order(WindowCut, target.facts) if target else cuts
    return [head.step for head in heads if any(_follows(tail, head) for tail in tails)]


def _follows(tail: WindowCut, head: WindowCut) -> bool:
    """`w[:n]` and `w[n:]`, or `w[:-1]` and `w[1:]`."""
    is_next = tail.at == head.at or (head.at, tail.at) == (Amount(-1), ONE)
    return tail.side == "tail" and tail.step.site.node is head.step.site.node and is_next


def series_among_regressors(training: Training) -> list[str]:
    """`SARIMAX(df.y, exog=df[["y", "x"]])` is handed each value that it is to forecast."""
    series: Facts = training.features.facts
    if not training.forecasts or training.labels or not training.features.is_one_column:
        return []
    if of_type(LookAhead, training.exogenous):
        return []  # SPL304 reports the line that made such a regressor.
    needed = origins(series)
    is_given = needed and all(name for name, _ in needed) and needed <= origins(training.exogenous)
    return [training.features.name] if is_given else []

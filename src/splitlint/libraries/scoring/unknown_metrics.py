"""Figures that are scores only by what goes into them, or by what comes of them."""

from __future__ import annotations

from contextlib import AbstractContextManager

import libcst as cst

from splitlint.domain.doubts import Reason, doubt
from splitlint.domain.events import Evaluation, Score, in_order
from splitlint.domain.facts import NO_FACTS, UNNAMED, Facts, Forecast, Origin, of_type, only
from splitlint.domain.row_relations import relation
from splitlint.domain.rows import Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.callee_names import is_metric
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import (
    Dict,
    Seq,
    Table,
    Unknown,
    Value,
    facts_of,
    settled,
)
from splitlint.libraries.context import Context, Invocation
from splitlint.libraries.library_objects import State
from splitlint.libraries.scoring.metrics import Scorer, scored
from splitlint.libraries.scoring.scores import score, scored_in
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import has_scores


def guessing_a_score(context: Context, site: Site, name: str) -> AbstractContextManager[None]:
    return context.machine.trace.doubting(doubt(Reason.GUESSED_SCORE, site, name))


def is_discarded(context: Context, call: Call) -> bool:
    """Whether the call is a statement of its own, and so is made for its effects."""
    statement = context.machine.frame.statement
    return isinstance(statement, cst.Expr) and statement.value is call.site.node


def as_metric(context: Context, receiver: Value | None, name: str, call: Call) -> Unknown | None:
    """The score that an unknown call gives, which is given predictions. None if it gives none."""
    tally = context.catalogue.method(name, "torchmetrics", "keras-metric", "evaluate")
    meter = receiver if tally and tally.role is Role.TALLY else None
    figure = None
    if is_metric(name.rpartition(".")[2]):
        with guessing_a_score(context, call.site, name):
            figure = scored(context, call)
    elif meter or not is_discarded(context, call):  # `plot(y, predicted)` gives no figure.
        figure = _scored_against_labels(context, name, call)
    if figure and tally and isinstance(meter, Unknown):
        # After `meter.update(y, predicted)`, whatever `meter` gives is that score.
        made = Invocation(context, tally, name, call)
        meter.became = Scorer.holding(State(made, learned=figure.known))
    return figure


def _scored_against_labels(context: Context, name: str, call: Call) -> Unknown | None:
    """`gini(y, predicted)`: a call that is given predictions and the labels of their rows."""
    values = [settled(each) for each in call.values]
    evaluations = [e for v in values if not has_scores(v) for e in of_type(Evaluation, v.facts())]
    if not any(_are_labels_for(each, evaluations) for each in values):
        return None
    with guessing_a_score(context, call.site, name):
        return scored(context, call)


def _are_labels_for(value: Value, evaluations: list[Evaluation]) -> bool:
    if only(value.facts(), Evaluation, Score, Forecast):
        return False
    if isinstance(value, Unknown):  # The `y` of `for x, y in loader`, which nothing has used yet.
        parent = value.parent
        return isinstance(parent, Unknown) and any(
            _is_input(each, evaluations) for each in (parent.children or {}).values()
        )
    return isinstance(value, Table) and any(_are_labels(value.content, e) for e in evaluations)


def _is_input(value: Value, evaluations: list[Evaluation]) -> bool:
    table = settled(value)
    return isinstance(table, Table) and any(table.content.rows == e.rows for e in evaluations)


def _are_labels(data: Data, evaluation: Evaluation) -> bool:
    """Whether `data` may be what the model should have predicted for these rows."""
    if data is evaluation.data or data.form == "positions":
        return False
    labels = next((each.labels for each in evaluation.trainings[-1:] if each.labels), None)
    columns, wanted = (_columns(each.facts) if each else set() for each in (data, labels))
    if columns and wanted:
        return data.rest is None and not columns.isdisjoint(wanted)
    if labels and not only(labels.facts, Source).isdisjoint(data.facts - evaluation.data.facts):
        return True
    if data.exact and data.facts == evaluation.data.facts and not data.is_item:
        return False
    if data.rows.sources == evaluation.rows.sources:
        is_narrow = data.rest is None or data.is_item or data.form != "frame"
        return is_narrow and relation(data.rows, evaluation.rows) != "apart"
    # `X` and `y` were read from two files, and cut alike.
    return bool(data.rows.parts) and data.rows.parts == evaluation.rows.parts


def _columns(facts: Facts) -> set[str]:
    return {origin.column for origin in of_type(Origin, facts) if origin != UNNAMED}


def weighed_by_labels(context: Context, operands: list[Value], site: Site) -> Facts:
    """`y * log(p)` or `sign(predicted) * returns` holds each row's share of a score."""
    tables = [each for each in map(settled, operands) if isinstance(each, Table)]
    if len(tables) < 2:
        return NO_FACTS
    for predicted, truth in (tables, tables[::-1]):
        evaluations = of_type(Evaluation, predicted.facts())
        if not evaluations or of_type(Score, predicted.facts()):
            continue
        # A mask or a weight is multiplied in too, so the training must have shown the labels.
        labelled = [
            e for e in evaluations if any(_has_labels(t.labels, truth) for t in e.trainings)
        ]
        if _are_labels_for(truth, labelled):
            with guessing_a_score(context, site, "this product"):
                found = scored_in(context, predicted, site)
                return frozenset(score(context, e, site, None, truth.content) for e in found)
    return NO_FACTS


def _has_labels(labels: Data | None, truth: Table) -> bool:
    read = only(labels.facts, Origin, Source) - {UNNAMED} if labels else NO_FACTS
    return not read.isdisjoint(truth.facts())


def reduced(invocation: Invocation, summary: Value | None) -> Value | None:
    """A summary of predictions is a score if it takes their labels too: `corrcoef(y, p)`."""
    if not isinstance(summary, Unknown) or summary is invocation.subject:
        return summary
    given = [invocation.subject, *invocation.others]
    if invocation.has(Trait.PAIRWISE) and of_type(Evaluation, facts_of(given)):
        call = invocation.call.passing(*given)
        return _scored_against_labels(invocation.context, invocation.name, call) or summary
    summary.site = summary.site or invocation.site
    return summary


def score_rival_figures(context: Context, values: list[Value]) -> None:
    """`sharpe(signals) > best`: what one line works out for several models, to compare them."""
    figures = [
        each
        for value in values
        for each in _members(settled(value))
        if isinstance(each, Unknown) and _is_unscored(each)
    ]
    lines = {_origin_of(each).node for each in figures}
    for figure in figures if len(figures) > 1 and len(lines) == 1 else ():
        _take_for_score(context, figure)


def _take_for_score(context: Context, figure: Unknown) -> None:
    """Its use has shown it to be a score, which holds on every path."""
    if _is_unscored(figure):
        site = _origin_of(figure)
        with guessing_a_score(context, site, figure.made_by or "this figure"):
            evaluations = in_order(Evaluation, figure.known)
            figure.known |= {score(context, each, site) for each in evaluations}


def _members(value: Value) -> list[Value]:
    if isinstance(value, Dict):
        return list(value.content.values())
    return list(value.content.values) if isinstance(value, Seq) else [value]


def _is_unscored(figure: Unknown) -> bool:
    known = figure.known
    return bool(of_type(Evaluation, known)) and not figure.became and not of_type(Score, known)


def _origin_of(figure: Unknown) -> Site:
    return figure.site or in_order(Evaluation, figure.known)[-1].site

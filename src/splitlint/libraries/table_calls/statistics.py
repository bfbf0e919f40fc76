"""Calls that compute across rows."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Literal

from splitlint.domain.doubts import Doubts, Reason, doubt
from splitlint.domain.events import Evaluation, FoldSummary, Learn, Score, Usage, in_order
from splitlint.domain.evidence import EntitySign
from splitlint.domain.facts import BINNED, NO_FACTS, Facts, Period, of_type, only
from splitlint.domain.table import Data
from splitlint.hints.column_names import entity_in, is_date, is_id, is_individual, is_time
from splitlint.interpreter.python.operators import unknown_result
from splitlint.interpreter.values import (
    Const,
    Quantity,
    Seq,
    Statistic,
    Table,
    Unknown,
    Value,
    constant,
    facts_of,
    items_of,
    key_of,
    text_of,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_values import Results
from splitlint.libraries.scoring.model_selection import pick_best
from splitlint.libraries.scoring.score_tables import ANY
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.groupby import aggregated
from splitlint.libraries.table_calls.periods import on_own_rows, summed_up
from splitlint.libraries.table_calls.time_series import over_window
from splitlint.libraries.tables.arithmetic import combine
from splitlint.libraries.tables.coercion import (
    as_data,
    has_scores,
    influences,
    subject_data,
    tables_in,
)
from splitlint.libraries.tables.column_names import names_in
from splitlint.libraries.tables.entities import note_repeats
from splitlint.libraries.tables.masks import holds_time
from splitlint.libraries.tables.row_selection import length
from splitlint.libraries.tables.window_statistics import of_window


def learn(
    invocation: Invocation,
    data: Data,
    kind: Literal["statistic", "categories"] = "statistic",
    labels: Data | None = None,
) -> Facts:
    """Records a statistic of `data`. One of a single row or batch tells nothing of other rows."""
    if data.form == "positions":
        return frozenset()
    is_one_sample = data.is_item or _is_moving_window(data)
    is_of_window = kind == "statistic" and not data.is_windows
    windowed = of_window(invocation.context, data, invocation.site, 0) if is_of_window else NO_FACTS
    if is_one_sample:
        return windowed
    by = invocation.context.groups_around(data)
    step = Learn(kind, data._replace(by=None), invocation.name, labels, by)
    step.is_total, step.is_pairwise = invocation.has(Trait.TOTAL), invocation.has(Trait.PAIRWISE)
    doubts = _doubts_about(invocation, data, by)
    return windowed | {invocation.context.record(step, invocation.site, doubts)}


def _doubts_about(invocation: Invocation, data: Data, by: tuple[str, ...]) -> Doubts:
    context, site, source = invocation.context, invocation.site, data.rows.pieces[0].source
    # `df.isna().sum()` and `df.nunique()` find out a table's shape more than its content.
    screens = invocation.has(Trait.SCREENS) or any(part.split.is_about_gaps for part in data.mask)
    # `df.date.max()` is a mark in the calendar, and `df.user_id.max()` a count.
    is_end = invocation.has(Trait.BEST) and data.is_one_column
    is_end = is_end and (holds_time(context, data) or is_id(data.name))
    # `np.load(path).mean()` in `__getitem__`
    is_for_one_item = any(each.name == "__getitem__" for each in context.machine.stack)
    is_of_one_row = (
        (is_for_one_item and source.site and site.caller in source.site.callers())
        # `df.groupby(["date", "store"])`
        or (len(by) > 1 and any(map(is_date, by)))
        # `df.explode("tags").groupby(level=0)`
        or (data.by == () and any(each.about == "entity" for each in data.evidence))
    )
    doubts = doubt(Reason.MAY_LEARN_NOTHING, site, when=is_end or (screens and not data.by))
    return doubts | doubt(Reason.MAY_BE_ONE_SAMPLE, site, when=is_of_one_row)


def _is_moving_window(data: Data) -> bool:
    loops = (last.split.loop for last in data.rows.parts[-1:] if last.is_moving)
    return any(loop and not loop.is_over for loop in loops)


@handles(Role.SUMMARY)
def summary(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    if has_scores(subject) or has_scores(Seq(invocation.call.args)) or invocation.given("key"):
        if not tables_in([subject]) or not invocation.has(Trait.BEST):
            return _of_scores(invocation)
    is_plain = invocation.receiver is None and not invocation.has(Trait.TABULAR)
    if (
        not isinstance(subject, (Table, Seq))
        and is_plain
        and not tables_in(subject_inputs(subject))
    ):
        return unknown_result(invocation.name, invocation.call.values or [subject])
    data = subject_data(invocation)
    if data is None:  # `y.value_counts().min()`
        inner = subject.definition if isinstance(subject, Unknown) else None
        return _figure(invocation, inner, facts_of([subject, *invocation.others]))
    if data.window:
        is_opening = invocation.name == "first"  # It is known when its period starts.
        data = data._replace(by_facts=NO_FACTS) if is_opening else data
        paired = tables_in(invocation.others)  # `rolling(9).corr(other)`
        return Table(over_window(combine(data, list(map(Table, paired))) if paired else data))
    if invocation.name == "first" and invocation.context.group_keys and data.by is None:
        if data.order.kind != "descending":  # `col("x").first().over("shop")`
            return Table(over_window(data))
    if data.by is not None:
        if invocation.has(Trait.TALLIES) and len(data.by) == 1:
            note_repeats(data, data.by[0], "has its rows counted", invocation.site)
        return Table(aggregated(invocation, data, learn(invocation, data)))
    if invocation.has(Trait.SIZES):
        return Quantity(length(data))
    if (data.is_item and not of_type(Score, data.facts)) or _is_along_row(invocation, data):
        return _of_each_row(invocation, data)
    if invocation.has(Trait.COUNTS) and entity_in(data.name):
        sign = EntitySign.COUNTED_INDIVIDUALS if is_individual(data.name) else EntitySign.COUNTED
        note_repeats(data, data.name, "is counted", invocation.site, sign)
    facts = influences(facts_of([Table(data), *invocation.others]))
    if of_type(Evaluation, data.facts):
        return Unknown(facts | frozenset(of_type(Evaluation, data.facts)), site=invocation.site)
    paired = tables_in(invocation.others)
    facts |= learn(invocation, data, labels=paired[0] if paired else None)
    return _figure(invocation, (data.rows, data.name, data.facts), facts)


def _figure(invocation: Invocation, subject: Hashable, facts: Facts) -> Unknown:
    """`if y.nunique() > 9:` in a helper goes one way, however often that is given this table."""
    if subject is None or invocation.context.machine.loops:
        return Unknown(facts)
    return Statistic((invocation.site.node, subject, *map(key_of, invocation.others)), facts)


def subject_inputs(subject: Value) -> tuple[Value, ...]:
    return subject.inputs if isinstance(subject, Unknown) else ()


def _is_along_row(invocation: Invocation, data: Data) -> bool:
    axes = items_of(invocation.get("axis"))
    if isinstance(invocation.subject, Seq) and not invocation.subject.content.is_open:
        return True  # `np.mean([a, b], axis=0)` combines them element by element.
    if data.is_transposed:
        return any(constant(axis) == 0 for axis in axes) or (not axes and data.form == "frame")
    return bool(axes) and all(
        isinstance(axis, Const)
        and axis.value not in (0, "index", "rows")
        and not is_time(text_of(axis) or "")
        for axis in axes
    )


def _of_each_row(invocation: Invocation, data: Data) -> Value:
    data = combine(data, [each for each in invocation.others if each.facts()])
    facts = data.facts if data.rest is None and data.exact else data.blurred_facts()
    is_one_series = data.form == "array" and not isinstance(invocation.subject, Seq)
    if data.is_windows or (is_one_series and not of_type(Evaluation, facts)):
        facts |= of_window(invocation.context, data, invocation.site, 1)
    return Table(data.series(facts, data.name))


def _of_scores(invocation: Invocation) -> Value:
    if invocation.has(Trait.BEST):
        return pick_best(invocation)
    subject = invocation.subject
    facts = influences(facts_of([subject, *invocation.others]))
    facts |= frozenset(of_type(Evaluation, subject.facts()))
    scores = in_order(Score, facts)
    if invocation.has(Trait.SPREAD):
        invocation.context.use(scores, Usage.SPREAD, invocation.site)
    in_folds = scores and any(part.split.is_fold for part in scores[0].evaluation.rows.parts)
    facts |= frozenset(of_type(FoldSummary, subject.facts()))
    if in_folds and (invocation.has(Trait.MEAN) or invocation.has(Trait.SPREAD)):
        made = FoldSummary("mean" if invocation.has(Trait.MEAN) else "spread")
        facts |= {invocation.context.record(made, invocation.site)}
    return (
        Results({ANY: facts})
        if isinstance(subject, Results)
        else Unknown(facts, site=invocation.site)
    )


@handles(Role.RESCALE)
def rescale(invocation: Invocation) -> Value | None:
    """Each row's new value depends on the other rows: ranks, quantile bins, z-scores."""
    if has_scores(invocation.subject) or (data := subject_data(invocation)) is None:
        return None
    if data.window:  # `rolling(20).rank()`
        return Table(over_window(data))
    bins = invocation.get("bins")
    if invocation.name.endswith("cut") and invocation.constant("labels") is not False:
        data = data.influenced(frozenset({BINNED}))
    is_fixed = invocation.has(Trait.BINNING) and not isinstance(bins, Const)
    if is_fixed or _is_along_row(invocation, data) or invocation.given("fixed"):
        others = (_deciding_edges(o) if o is bins else o for o in invocation.others)
        return Table(combine(data, [o for o in others if o.facts()]))
    labels = as_data(invocation.context, invocation.given("labels"), invocation.site)
    steps = learn(invocation, data, labels=labels)
    periods = only(summed_up(on_own_rows(data.by_facts), steps), Period)
    result = Table(data.influenced(steps | periods)._replace(by=None))
    with_extra = invocation.has(Trait.WITH_PARAMETERS) or invocation.constant("with_edges")
    return Seq([result, Unknown(influences(result.facts()))], "tuple") if with_extra else result


def _deciding_edges(bins: Value) -> Value:
    """In `cut(x, [x.min(), 10, x.max()])` the outer edges move no row."""
    if not isinstance(bins, Seq):
        return bins
    edges = list(bins.content.values)
    for end, extreme in ((0, "min"), (-1, "max")):
        if len(edges) > 1 and {s.name for s in of_type(Learn, edges[end].facts())} == {extreme}:
            del edges[end]
    return bins if len(edges) == len(bins.content.values) else Seq(edges, "list")


@handles(Role.ENCODE)
def encode(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    categories = learn(invocation, data, "categories")
    names, is_complete = names_in(invocation.given("columns"))
    if data.name and not invocation.has(Trait.WITH_PARAMETERS):  # The dummies outlive their column.
        names, is_complete = [data.name], True
    if names and is_complete:
        for name in names:
            data = data.dropping([name]).setting(f"{name}_*", data.column_facts(name) | categories)
    else:
        data = data.influenced(categories)
    if invocation.has(Trait.WITH_PARAMETERS):
        return Seq([Table(data), Unknown(categories)], "tuple")
    return Table(data._replace(form="frame"))

"""Grouped tables, and the tables of one row a group that summaries of them give."""

from __future__ import annotations

from splitlint.domain.doubts import Doubt, Reason
from splitlint.domain.events import Learn
from splitlint.domain.evidence import EntitySign, Evidence, TimeSign
from splitlint.domain.facts import NO_FACTS, SUMMARISED, Facts, LookAhead, Origin, only, without
from splitlint.domain.loop_counters import Counter, Loop
from splitlint.domain.rows import Family, Rows, Source
from splitlint.domain.table import AS_READ, Data, Order
from splitlint.hints.column_names import is_date, is_known_entity
from splitlint.interpreter.objects import Bound, Function
from splitlint.interpreter.values import (
    Const,
    Dict,
    Member,
    Seq,
    Table,
    Unknown,
    Value,
    items_of,
    settled,
)
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import influences, subject_data, tables_in
from splitlint.libraries.tables.column_names import mention, names_in
from splitlint.libraries.tables.entities import note_repeats
from splitlint.libraries.tables.masks import comparison, holds_time
from splitlint.libraries.tables.row_selection import take_mask, take_unknown


@handles(Role.GROUP)
def group(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    keys = Seq(items_of(invocation.given("by")) or invocation.call.args)
    if invocation.has(Trait.VARIADIC):
        keys = Seq(item for each in invocation.call.args for item in items_of(each))
    named = names_in(keys)[0]
    given = tables_in([keys])
    # `groupby(df.date.dt.hour)` groups by a part of the date, and not by `date`.
    names = [*named, *("" if is_date(column.name) else column.name for column in given)]
    mention(data, named, invocation.site)
    for name in names:
        sign = EntitySign.GROUPED_ID if len(names) == 1 else EntitySign.GROUPED_AMONG_KEYS
        sign = EntitySign.GROUPED if is_known_entity(name) else sign
        note_repeats(data, name, "is grouped by", invocation.site, sign)
    facts = NO_FACTS.union(*map(data.column_facts, named), *(column.facts for column in given))
    grouped = Table(data._replace(by=tuple(names), by_facts=without(facts, Source)))
    return (
        grouped
        if not invocation.has(Trait.AGGREGATES)
        else _aggregate_all(invocation, grouped.content)
    )


def _aggregate_all(invocation: Invocation, data: Data) -> Table:
    step = Learn("statistic", data._replace(by=None), invocation.name, by=data.by or ())
    step.is_total = invocation.model.role is Role.AGGREGATE  # Its functions are not followed.
    learned = frozenset({invocation.context.record(step, invocation.site)})
    return Table(aggregated(invocation, data, learned))


def aggregated(invocation: Invocation, data: Data, learned: Facts) -> Data:
    """New rows, one a group. Joined back to the old rows, they bring what they learned."""
    keys, site = data.by or (), invocation.site
    source = Source(site, key=keys[0] if len(keys) == 1 else None)
    summary = data.changing(lambda facts: without(facts, Origin, Source) | {SUMMARISED})
    if keys and all(key and not holds_time(invocation.context, data.column(key)) for key in keys):
        summary = summary.changing(timeless)
    summary = summary.influenced(learned | data.by_facts)
    if data.form == "frame":
        for key in keys:
            summary = summary.setting(key, frozenset({Origin(key)}))
    order, evidence = AS_READ, frozenset[Evidence]()
    if any(holds_time(invocation.context, data.column(key)) for key in keys[1:]):
        order = Order("other-key", site, keys[0])
    if keys and holds_time(invocation.context, data.column(keys[0])):
        order = Order("ascending", site, keys[0])
        if is_date(keys[0]):
            reason = f"there is one row for each `{keys[0]}`"
            evidence = frozenset({Evidence(TimeSign.ROW_FOR_EACH_DATE, site, reason, keys[0])})
    summary = Data(
        Rows.of(source),
        summary.columns,
        summary.rest,
        summary.dropped,
        column_doubt=Doubt(Reason.UNKNOWN_COLUMNS, site),
        doubts=data.caps,
        order=order,
        evidence=evidence,
        unique_by=frozenset(keys if len(keys) == 1 else ()),
        form=data.form,
    )
    for key in filter(is_known_entity, keys) if len(keys) > 1 else ():
        note_repeats(summary, key, "has a row for each of several groups", site)
    return summary


def timeless(facts: Facts) -> Facts:
    """The rows of `df.groupby("id").mean()` are neither earlier nor later than each other."""
    return without(facts, Evidence, LookAhead)


@handles(Role.AGGREGATE)
def aggregate(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    if data.window:
        return invocation.context.machine.call_method(
            Table(data), "mean", invocation.call.passing()
        )
    call = invocation.call
    if invocation.constant("axis") in (1, "columns"):
        return Table(data.series(data.facts if data.rest is None else data.blurred_facts()))
    named = [*call.kwargs, *(k for a in call.args if isinstance(a, Dict) for k in a.content)]
    if call.kwargs and not call.is_open:
        data = data._replace(
            columns=dict.fromkeys(call.kwargs, influences(data.facts)), rest=None, form="frame"
        )
    elif named and all(isinstance(name, str) for name in named):
        data = data.selecting(map(str, named))
    result = _aggregate_all(invocation, data)
    return result if data.by is not None else Unknown(influences(result.facts()))


@handles(Role.TRANSFORM_GROUPS)
def transform_groups(invocation: Invocation) -> Value | None:
    context, function = invocation.context, invocation.given("function")
    if (data := subject_data(invocation)) is None or function is None:
        return None
    # `pipeline.transform(df)`, taken for a table's.
    if isinstance(given := settled(function), Table):
        return Table(given.content.influenced(influences(data.facts)).vague(invocation.site))
    if data.window:
        return context.machine.call_method(Table(data), "mean", invocation.call.passing())
    rows = Table(data._replace(by=None, by_facts=NO_FACTS))
    outer, context.group_keys = context.group_keys, data.by or ()
    if isinstance(function, Const):
        result = context.machine.call_method(rows, str(function.value), invocation.call.passing())
    else:
        result = context.machine.call(function, invocation.call.passing(rows))
    context.group_keys = outer
    result = settled(result)
    by_facts = data.by_facts if only(result.facts() - data.facts, Learn) else NO_FACTS
    if isinstance(result, Table):
        order = result.content.order
        if order != data.order:  # Sorted within each group, one group after another.
            order = Order("other-key", invocation.site, next(iter(data.by or ()), ""))
        return Table(result.content.influenced(by_facts)._replace(rows=data.rows, order=order))
    is_followed = isinstance(function, (Const, Function, Bound)) or result.facts()
    shared = rows.content.influenced(influences(result.facts()) | by_facts)
    return Table(shared if is_followed else shared.vague(invocation.site))


@handles(Role.PIVOT)
def pivot(invocation: Invocation) -> Value | None:
    """New rows that each gather several of the old ones, and compute nothing from them."""
    if (data := subject_data(invocation)) is None:
        return None
    keys = tuple(names_in(invocation.given("by"))[0])
    wide = aggregated(invocation, data._replace(by=keys, form="frame"), NO_FACTS)
    return Table(wide._replace(rest=without(wide.facts, Origin), columns={}))


@handles(Role.ONE_GROUP)
def one_group(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    key = tuple(getattr(each, "value", each) for each in invocation.call.args)
    return Table(take_unknown(data._replace(by=None), invocation.site, (data.by, key)))


def group_at(context: Context, data: Data, loop: Loop) -> Value:
    """The key and rows that a loop over groups is at."""
    if data.by and len(data.by) == 1:
        note_repeats(data, data.by[0], "has its rows taken together", loop.site)
    key = Member(None, Counter(loop, loop.turn))
    rows = data._replace(by=None, by_facts=NO_FACTS)
    mask = comparison(context, "Equal", rows.column(next(iter(data.by or ()), "")), key, loop.site)
    mask[0].split.family = Family.EVERY_VALUE
    return Seq([key, Table(take_mask(rows, mask, loop.site))], "tuple")

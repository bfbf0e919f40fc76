"""Grouped tables, and the tables of one row a group that summaries of them give."""

from __future__ import annotations

from splitlint.domain.doubts import Doubt, Reason
from splitlint.domain.events import Learn
from splitlint.domain.evidence import EntitySign, Evidence, TimeSign
from splitlint.domain.facts import (
    NO_FACTS,
    SUMMARISED,
    Facts,
    LookAhead,
    Origin,
    Period,
    Timestamps,
    only,
    without,
)
from splitlint.domain.loop_counters import Counter, Loop
from splitlint.domain.rows import Family, Rows, Source
from splitlint.domain.table import AS_READ, DATES, Data, Order
from splitlint.hints.column_names import is_date, is_known_entity, is_moment, is_time
from splitlint.interpreter.objects import Bound, Function
from splitlint.interpreter.values import (
    Const,
    Dict,
    Member,
    Seq,
    Table,
    Unknown,
    Value,
    constant,
    items_of,
    settled,
    text_of,
)
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.library_objects import LibraryObject, object_of
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.periods import (
    bars_of,
    named_periods,
    on_own_rows,
    resampled,
    summed_up,
)
from splitlint.libraries.table_calls.time_series import over_window
from splitlint.libraries.tables.coercion import as_data, influences, subject_data, tables_in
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
    data, timed, periods = _by_period(data, keys)
    named = [*names_in(keys)[0], *timed]
    given = tables_in([keys])
    names = [*named, *map(_key_name, given), *_levels(invocation, data)]
    if names and len(names) < len(keys.content.values):
        names.append("")  # An unknown key may divide each group further.
    mention(data, named, invocation.site)
    periods = periods or named_periods(invocation, data, names)
    for name in names:
        sign = EntitySign.GROUPED_ID if len(names) == 1 else EntitySign.GROUPED_AMONG_KEYS
        sign = EntitySign.GROUPED if is_known_entity(name) else sign
        note_repeats(data, name, "is grouped by", invocation.site, sign)
    facts = NO_FACTS.union(*map(data.column_facts, named), *(column.facts for column in given))
    grouped = Table(data._replace(by=tuple(names), by_facts=without(facts, Source) | periods))
    return (
        grouped
        if not invocation.has(Trait.AGGREGATES)
        else _aggregate_all(invocation, grouped.content)
    )


def _by_period(data: Data, keys: Seq) -> tuple[Data, list[str], Facts]:
    """For keys such as `Grouper(freq="W")`: the table, the keys' columns, and their periods."""
    names, periods = [], NO_FACTS
    for key in filter(None, (object_of(each, LibraryObject) for each in keys.content.values)):
        if key.made.model.role is Role.PERIOD_KEY:
            name = text_of(key.made.given("on")) or data.date_index or DATES
            data = resampled(key.made, data, name)
            if name in data.columns or not is_time(name):
                data = data.setting(name, data.column_facts(name) | {Timestamps(key.made.site)})
            names.append(name)
            periods |= bars_of(key.made, data)
    return data, names, periods


def _key_name(column: Data) -> str:
    if column.form == "positions" and column.exact and column.name == column.date_index:
        return _moment(column.name)  # `groupby(df.index)`
    # `groupby(df.date.dt.hour)` groups by a part of the date, and not by `date`.
    return "" if is_date(column.name) else column.name


def _levels(invocation: Invocation, data: Data) -> list[str]:
    """The names of the index levels that `level=` picks."""
    levels = data.levels or ((_moment(data.date_index),) if data.date_index else ())
    by_number = dict(enumerate(levels))
    picked = (constant(each) for each in items_of(invocation.given("level")))
    names = (each if isinstance(each, str) else by_number.get(each) for each in picked)
    return [name for name in names if name]


def _moment(date_index: str) -> str:
    return date_index if is_moment(date_index) else DATES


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
    summary = summary.influenced(learned | summed_up(data.by_facts, learned))
    if data.form == "frame":
        for key in keys:
            marks = {SUMMARISED} if only(data.by_facts, Period) else set()
            summary = summary.setting(key, frozenset({Origin(key), *marks}))
    order, evidence = AS_READ, frozenset[Evidence]()
    if any(holds_time(invocation.context, data.column(key)) for key in keys[1:]):
        order = Order("other-key", site, keys[0])
    if keys and holds_time(invocation.context, data.column(keys[0])):
        order = Order("ascending", site, keys[0])
        if is_date(keys[0]):
            reason = f"there is one row for each `{keys[0]}`"
            evidence = frozenset({Evidence(TimeSign.ROW_FOR_EACH_DATE, site, reason, keys[0])})
    if order.site:  # Rows for each period are still a series.
        evidence |= {each for each in data.evidence if each.sign is TimeSign.RESAMPLED}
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
    call, machine = invocation.call, invocation.context.machine
    if data.window:
        summed = machine.call_method(Table(data), "mean", call.passing())
        # `agg(level=col("x").mean())`: each expression has been computed over the window.
        is_computed = tables_in(call.values)
        return machine.call_method(summed, "with_columns", call) if is_computed else summed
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
    if text_of(function) == "first" and data.order.kind != "descending":
        return Table(over_window(data._replace(by=None, by_facts=NO_FACTS)))
    if data.window:
        data = data._replace(by_facts=on_own_rows(data.by_facts))
        return context.machine.call_method(Table(data), "mean", invocation.call.passing())
    rows = Table(data._replace(by=None, by_facts=NO_FACTS))
    outer, context.group_keys = context.group_keys, data.by or ()
    call = invocation.call  # `transform("shift", -1)` passes its other arguments on.
    options = {k: v for k, v in call.kwargs.items() if v is not function}
    qualified = function.qualified or "" if isinstance(function, Unknown) else ""
    owner, _, method = qualified.rpartition(".")
    if owner in ("pandas.Series", "pandas.DataFrame"):
        function = Const(method)
    if isinstance(function, Const):
        rest = call.passing(*call.args[1:], **options)
        result = context.machine.call_method(rows, str(function.value), rest)
    else:
        result = context.machine.call(function, call.passing(rows, *call.args[1:], **options))
    context.group_keys = outer
    result = settled(result)
    steps = only(result.facts() - data.facts, Learn)
    by_facts = summed_up(on_own_rows(data.by_facts), steps) if steps else NO_FACTS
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
    wide = wide._replace(rest=without(wide.facts, Origin), columns={})
    if labels := as_data(invocation.context, invocation.given("labels"), invocation.site):
        step = Learn("statistic", wide, invocation.name, labels)  # It keeps the telling columns.
        wide = wide.influenced(frozenset({invocation.context.record(step, invocation.site)}))
    return Table(wide)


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

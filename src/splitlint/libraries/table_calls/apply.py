"""Calls that hand rows or columns to one of the user's functions."""

from __future__ import annotations

from splitlint.domain.doubts import Cap
from splitlint.domain.facts import UNNAMED, Origin, of_type, without
from splitlint.domain.loop_counters import Loop
from splitlint.domain.rows import Source
from splitlint.domain.table import Data
from splitlint.interpreter.objects import Bound, Function, Instance
from splitlint.interpreter.values import (
    Dict,
    Seq,
    Table,
    Text,
    Unknown,
    Value,
    facts_of,
    settled,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.elementwise import elementwise
from splitlint.libraries.tables.arithmetic import combine
from splitlint.libraries.tables.coercion import subject_data, tables_in
from splitlint.libraries.tables.row_selection import take_item

_MOST_MAPPED = Cap(12, "items that a function is mapped over")


@handles(Role.PIPE)
def pipe(invocation: Invocation) -> Value | None:
    call = invocation.call
    if not call.args:
        return None
    rest = call._replace(args=[invocation.subject, *call.args[1:]])
    return invocation.context.machine.call(call.args[0], rest)


@handles(Role.APPLY)
def apply(invocation: Invocation) -> Value | None:
    context, function = invocation.context, invocation.given("function")
    subject = invocation.subject
    if isinstance(subject, Dict):  # Named parts, each treated alike.
        parts = subject.content.items()
        method = context.machine.call_method
        return Dict({key: method(part, invocation.name, invocation.call) for key, part in parts})
    if isinstance(subject, Seq) and invocation.receiver is None and function is not None:
        values, is_open = subject.content
        if not is_open or not tables_in([subject]):
            trace = context.machine.trace
            doubts = _MOST_MAPPED.doubts(len(values), invocation.site)
            calls = map(invocation.call.passing, values[: _MOST_MAPPED.limit])
            with trace.doubting(trace.note(doubts)):
                results = [context.machine.call(function, call) for call in calls]
            results = [
                Table(e.content.doubted(doubts)) if doubts and isinstance(e, Table) else e
                for e in results
            ]
            return Seq(results, is_open=is_open or bool(doubts))
    data = subject_data(invocation)
    if data is None or function is None:
        return elementwise(invocation)
    if data.window:
        return context.machine.call_method(subject, "mean", invocation.call.passing())
    if data.by is not None:
        return context.machine.call_method(subject, "transform", invocation.call.passing(function))
    is_callable = isinstance(function, (Function, Bound, Instance)) or (
        isinstance(function, Unknown) and function.qualified is not None
    )
    if not is_callable:
        return Table(combine(data, [function] if function.facts() else []))
    by_column = invocation.has(Trait.BY_COLUMN) and data.form in ("frame", "array")
    by_column = by_column and invocation.constant("axis", 0) in (0, "index")
    return Table(applied(invocation, data, function, by_column))


def applied(invocation: Invocation, data: Data, function: Value, whole: bool) -> Data:
    """What `function` makes of each row of `data`, or of each `whole` column."""
    machine, loop = invocation.context.machine, Loop(invocation.site)
    given = data._replace(form="series") if whole else take_item(data, loop)
    extra = invocation.given("arguments")
    kwargs = {
        k: v for k, v in invocation.call.kwargs.items() if k not in invocation.model.parameters
    }
    args = extra.content.values if isinstance(extra, Seq) else ()
    tested = len(machine.tested)
    result = machine.call(function, invocation.call.passing(Table(given), *args, **kwargs))
    loop.is_over = True
    computed = result.inputs if isinstance(result, Text) else (result,)
    facts = without(facts_of([*computed, *machine.tested[tested:]]), Source)
    result = settled(result)
    if isinstance(result, Table) and result.content.rest is not None:
        return result.content._replace(rows=data.rows, form=data.form).as_item(data.is_item)
    if data.rest is None and len(data.columns) == 1:
        return data.influenced(facts)
    if whole or invocation.has(Trait.KEEPS_COLUMNS) or not of_type(Origin, facts):
        return data.influenced(without(facts, Origin)).vague(invocation.site)
    return data.series(facts | (data.facts & {UNNAMED}))

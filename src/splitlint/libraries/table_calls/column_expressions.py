"""Functions of a named column, and expressions that are computed within groups or windows."""

from __future__ import annotations

from typing import Literal

from splitlint.domain.events import Learn
from splitlint.domain.facts import LookAhead, of_type
from splitlint.domain.table import Data
from splitlint.interpreter.values import (
    FALSE,
    Const,
    Dict,
    Seq,
    Table,
    Unknown,
    Value,
    amount_of,
    items_of,
    settled,
    text_of,
)
from splitlint.libraries.context import HANDLERS, Invocation, handles
from splitlint.libraries.library_objects import LibraryObject, object_of
from splitlint.libraries.library_values import Deferred
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables import column_names
from splitlint.libraries.tables.coercion import subject_data
from splitlint.libraries.tables.entities import note_repeats
from splitlint.libraries.tables.look_ahead import looking_ahead

_CLAUSES = (Trait.PARTITION, Trait.ORDER, Trait.FRAME)


@handles(Role.COLUMN_FUNCTION)
def column_function(invocation: Invocation) -> Value | None:
    """`mean("a")` is `col("a").mean()`."""
    context, name, call = invocation.context, invocation.name, invocation.call
    model = context.catalogue.method(name, invocation.model.interface, "table")
    if model is None or not call.args:
        return None

    def of_column(column: Value) -> Value:
        method = Invocation(context, model, name, call._replace(args=call.args[1:]), column)
        return HANDLERS[model.role](method) or column

    first = settled(call.args[0])
    if text_of(first) is None and not isinstance(first, Unknown):
        return of_column(first)
    return Deferred(lambda t: of_column(Table(column_names.select(t.content, first, call.site))))


@handles(Role.DROP_COLUMNS)
def drop_columns(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    call = invocation.call
    for key in call.values:
        names = Seq(map(Const, key.content.columns)) if isinstance(key, Table) else key
        data = column_names.drop(data, names, call.site)
    return Table(data.vague(call.site, unless=not call.is_open))


@handles(Role.ASSIGN_EACH)
def assign_each(invocation: Invocation) -> Value | None:
    """`withColumns({"a": ..., "b": ...})`"""
    table, columns = invocation.subject, next(iter(invocation.others), None)
    if not isinstance(columns, Dict) or not isinstance(table, Table):
        return None
    named = {
        name: each.compute(table) if isinstance(each, Deferred) else each
        for name, each in columns.content.items()
        if isinstance(name, str)
    }
    call = invocation.call._replace(args=[], kwargs=named, is_open=columns.is_open)
    return invocation.context.machine.call_method(table, "with_columns", call)


@handles(Role.WINDOW_CLAUSE)
def window_clause(invocation: Invocation) -> Value:
    """Each call adds one clause to a description of a window."""
    earlier = object_of(invocation.receiver, LibraryObject)
    clauses = dict(earlier.made.call.kwargs) if earlier else {}
    given = Seq(item for each in invocation.call.values for item in items_of(each))
    clauses |= {clause.value: given for clause in _CLAUSES if invocation.has(clause)}
    call = invocation.call.passing(**clauses)
    return LibraryObject(Invocation(invocation.context, invocation.model, invocation.name, call))


@handles(Role.OVER)
def over(invocation: Invocation) -> Value | None:
    expression = invocation.receiver
    if not isinstance(expression, Deferred):
        return None
    if not invocation.has(Trait.FRAME):
        return Deferred(lambda table: _computed_over(invocation, expression, table))
    method, name, call = invocation.context.machine.call_method, invocation.name, invocation.call
    if invocation.given("period"):  # `col("a").mean().rolling("day", period="7d")`
        return Deferred(lambda table: _in_window(expression, method(table, name, call)))
    return Deferred(lambda table: method(expression.compute(table), name, call))


def _in_window(expression: Deferred, windowed: Value) -> Value:
    return expression.compute(windowed) if isinstance(windowed, Table) else windowed


def _computed_over(invocation: Invocation, expression: Deferred, table: Table) -> Value:
    context, site, data = invocation.context, invocation.site, table.content
    clauses = _clauses(invocation, table)
    if clauses is None:
        return Table(data.series(data.blurred_facts()).vague(invocation.site))
    keys = [_column(data, key).name for key in items_of(clauses.get("partition"))]
    column_names.mention(data, list(filter(None, keys)), site)
    for key in filter(None, keys):
        note_repeats(data, key, "is grouped by", site)
    if order := items_of(clauses.get("order")):
        first = _column(data, order[0])
        if first.order.kind == "descending" and first.order != data.order:
            data = data._replace(order=first.order)
        else:
            options = {"descending": clauses["descending"]} if "descending" in clauses else {}
            sort = invocation.call.passing(Table(first), **options)
            ordered = context.machine.call_method(Table(data), "sort", sort)
            data = ordered.content if isinstance(ordered, Table) else data
        if window := "frame" in clauses and _window(items_of(clauses["frame"]), data):
            data = data._replace(window=window)
    outer, context.group_keys = context.group_keys, tuple(keys)
    result = settled(expression.compute(Table(data)))
    context.group_keys = outer
    if isinstance(result, Table):
        column = result.content
        if data.window == "centred" and column.window is None:  # `lag` and `lead` ignore the frame.
            column = looking_ahead(context.task, column, LookAhead(site, "window", None))
        return Table(column._replace(window=None, order=table.content.order))
    # A statistic, which each row of its group gets under the name of its column.
    names = [step.data.name for step in of_type(Learn, result.facts())]
    return Table(table.content.series(result.facts(), min(names, default="")))


def _clauses(invocation: Invocation, table: Table) -> dict[str, Value] | None:
    """None where the window is not known."""
    call = invocation.call
    given = [*call.args, *items_of(call.kwargs.get("partition_by"))]
    given = [e.compute(table) if isinstance(e, Deferred) else e for v in given for e in items_of(v)]
    if given and (described := object_of(given[0], LibraryObject)):
        clauses = dict(described.made.call.kwargs)
        if "order" in clauses:  # Such a window ends at its own row unless it says otherwise.
            clauses.setdefault("frame", Seq(()))
        return clauses
    if any(isinstance(settled(each), Unknown) for each in given):
        return None
    order = Seq(items_of(call.kwargs.get("order_by")))
    return {
        "partition": Seq(given),
        "order": order,
        "descending": call.kwargs.get("descending", FALSE),
    }


def _column(data: Data, key: Value) -> Data:
    return key.content if isinstance(key, Table) else data.column(text_of(key) or "")


def _window(bounds: tuple[Value, ...], data: Data) -> Literal["trailing", "earlier", "centred"]:
    signs = [_sign(bound) for bound in bounds] or [-1, 0]
    latest = -signs[0] if data.order.kind == "descending" else signs[-1]
    return "centred" if latest > 0 else "trailing" if latest == 0 else "earlier"


def _sign(bound: Value) -> int:
    """A bound that is not known is taken to lie before the row."""
    if isinstance(bound, Unknown) and bound.key in ("currentRow", "unboundedFollowing", "maxsize"):
        return int(bound.key != "currentRow")
    sign = amount_of(bound).sign() if not isinstance(bound, Unknown) else None
    return -1 if sign is None else sign

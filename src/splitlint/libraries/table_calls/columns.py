"""Calls that pick, drop, add or rename columns."""

from __future__ import annotations

import re

from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.objects import Function
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    Seq,
    Table,
    Unknown,
    Value,
    items_of,
    settled,
    text_of,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_values import AnyColumn, ColumnNames, Deferred
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.sampling import drop_rows
from splitlint.libraries.tables import column_names
from splitlint.libraries.tables.assignment import stored_data, update, with_columns
from splitlint.libraries.tables.coercion import require_data, subject_data
from splitlint.libraries.tables.column_screens import are_numbers
from splitlint.libraries.tables.concatenation import is_guessed
from splitlint.libraries.tables.name_lists import numbers_only
from splitlint.libraries.tables.query_strings import formula_columns


def _listed(invocation: Invocation) -> Value:
    """The names that a call is given, as one list or one after another."""
    if not invocation.has(Trait.VARIADIC):
        return invocation.given("columns") or NONE
    values = invocation.call.args or invocation.call.values
    return values[0] if len(values) == 1 else Seq(values, is_open=invocation.call.is_open)


@handles(Role.COLUMN_NAMES)
def names(invocation: Invocation) -> Value | None:
    data = subject_data(invocation)
    if data and invocation.has(Trait.FEATURES_ONLY):
        data = data.dropping(["target"])
    return data and ColumnNames(data._replace(by=None))


@handles(Role.EACH_COLUMN)
def each_column(invocation: Invocation) -> Value | None:
    table = invocation.subject
    if not isinstance(table, Table) or table.content.form != "frame" or table.content.is_item:
        return None
    if is_guessed(table.content):  # As likely a dictionary.
        return None
    name = AnyColumn(ColumnNames(table.content))
    values = invocation.context.machine.semantics.item(table, name, invocation.site)
    return Seq([Seq([name, values], "tuple")], is_open=True)


@handles(Role.DROP)
def drop(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    site, labels = invocation.site, invocation.given("labels")
    key = invocation.given("columns")
    axis = invocation.constant("axis")
    by_name = bool(column_names.names_in(labels)[0]) and axis not in (0, "index")
    if (
        key is None
        and labels
        and (axis in (1, "columns") or by_name or isinstance(labels, ColumnNames))
    ):
        key = Seq([*items_of(labels), *filter(text_of, invocation.call.args[1:])])
        key = key if isinstance(labels, Const) and axis is None else labels
    if key is not None:
        is_complete = not invocation.call.is_open
        return Table(column_names.drop(data.vague(site, unless=is_complete), key, site))
    return Table(drop_rows(invocation, data, invocation.given("rows") or labels or Unknown()))


@handles(Role.POP)
def pop(invocation: Invocation) -> Value | None:
    data, key = subject_data(invocation), invocation.given("columns")
    table = invocation.subject
    if data is None or key is None or not isinstance(table, Table):
        return None
    update(invocation.context, table, column_names.drop(data, key, invocation.site))
    return Table(column_names.select(data, key, invocation.site))


@handles(Role.SELECT)
def select(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    key = _listed(invocation)
    computed = [each.content for each in items_of(key) if isinstance(each, Table)]
    if not computed:
        listed = key if isinstance(key, (ColumnNames, Seq)) else Seq([key])
        return Table(column_names.select(data, listed, invocation.site))
    result = data.selecting(column_names.names_in(key)[0])
    for column in computed:
        result = result.beside(column)
    return Table(result._replace(form="frame"))


@handles(Role.ONE_COLUMN)
def one_column(invocation: Invocation) -> Value | None:
    key = invocation.get("columns")
    if key is None:
        return None
    return invocation.context.machine.semantics.item(invocation.subject, key, invocation.site)


@handles(Role.SOME_COLUMNS)
def some_columns(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    wanted, unwanted = invocation.given("types"), invocation.given("exclude")
    if are_numbers(wanted) if wanted else are_numbers(unwanted) is False:
        return Table(numbers_only(data))
    return Table(data.vague(invocation.site))


@handles(Role.ALIGN)
def align(invocation: Invocation) -> Value:
    given = (invocation.subject, invocation.given("other"))
    tables = (require_data(invocation.context, each, invocation.site) for each in given)
    return Seq([Table(data.vague(invocation.site)) for data in tables], "tuple")


@handles(Role.ASSIGN)
def assign(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    call = invocation.call
    pairs: list[tuple[Value, Value]]
    if (name := invocation.given("name")) and (value := invocation.given("value")):
        pairs = [(name, value)]
    else:
        unnamed = [settled(item) for each in call.args for item in items_of(each)]
        pairs = [(Const(e.content.name or "?"), e) for e in unnamed if isinstance(e, Table)]
        pairs += [(Const(key), each) for key, each in call.kwargs.items()]
    data = data.vague(call.site, unless=not call.is_open)
    for key, each in pairs:
        if isinstance(each, Function):
            each = invocation.context.machine.call(each, call.passing(Table(data)))
        stored = stored_data(invocation.context, data, key, each, call.site)
        data = with_columns(data, key, stored, call.site)
    if invocation.has(Trait.IN_PLACE) and isinstance(table := invocation.subject, Table):
        update(invocation.context, table, data)
    return Table(data)


@handles(Role.FORMULA)
def formula(invocation: Invocation) -> Value | None:
    """`eval("a = b / c")`, or an expression with no name."""
    text = text_of(invocation.given("formula"))
    if text is None or (data := subject_data(invocation)) is None:
        return None
    named, inputs = formula_columns(re.sub(r"^(\s*\w+\s*)=(?!=)|^", r"\1~", text, count=1))
    computed = data.series(data.selecting(inputs).facts)
    if not named:
        return Table(computed)
    return Table(with_columns(data, Const(named[0]), computed, invocation.site))


@handles(Role.RENAME)
def rename(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    mapping, new = invocation.given("columns"), invocation.given("new")
    if text_of(mapping) is not None and new is not None:
        mapping = Dict({text_of(mapping): new})
    if isinstance(mapping, Dict):
        return Table(_renamed(data, mapping, invocation.site))
    if (name := text_of(mapping)) is not None and data.rest is None:
        return Table(data.series(data.facts, name)._replace(mask=data.mask))
    return Table(data.vague(invocation.site))


def _renamed(data: Data, mapping: Dict, site: Site) -> Data:
    pairs = [
        (old, new)
        for old, value in mapping.content.items()
        if isinstance(old, str) and data.may_have(old) and (new := text_of(value)) is not None
    ]
    result = data.dropping(old for old, _ in pairs)
    for old, new in pairs:
        result = result.setting(new, data.column_facts(old))
    return result.vague(site, unless=not mapping.is_open)


@handles(Role.COLUMN_EXPRESSION)
def column_expression(invocation: Invocation) -> Value:
    key, site = _listed(invocation), invocation.site
    if invocation.has(Trait.NEGATED):
        return Deferred(lambda table: Table(column_names.drop(table.content, key, site)))
    if key is NONE or text_of(key) == "*" or not invocation.call.values:
        return Deferred(lambda table: Table(table.content))
    return Deferred(lambda table: Table(column_names.select(table.content, key, site)))

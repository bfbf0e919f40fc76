"""Calls that are given SQL, name a table for it, or fetch its result."""

from __future__ import annotations

import re

from splitlint.domain.doubts import Doubts, Reason, doubt
from splitlint.domain.rows import Source
from splitlint.domain.table import Data
from splitlint.interpreter.python.operators import LONGEST_TEXT, formatted
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    Returned,
    Seq,
    Table,
    Unknown,
    Value,
    items_of,
    picked,
    settled,
    text_of,
)
from splitlint.libraries.context import HANDLERS, Invocation, handles
from splitlint.libraries.io.readers import as_asked
from splitlint.libraries.library_values import Deferred
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.sql.databases import Database, database_of
from splitlint.libraries.sql.query_text import is_statement, query_text, unwrapped
from splitlint.libraries.tables.coercion import as_data, subject_data
from splitlint.libraries.tables.loaded_rows import spelling

_LAST_RESULT = "last result"  # No attribute has this name.
_TABLE_NAME = re.compile(r"[\w.\ufffd-]+")


def _database(invocation: Invocation) -> Database:
    connection = invocation.given("connection") or invocation.receiver
    key = None if isinstance(connection, Table) else database_of(connection)
    return Database(invocation.context, key, sees_variables=invocation.has(Trait.SEES_VARIABLES))


@handles(Role.QUERY)
def query(invocation: Invocation) -> Value | None:
    given, receiver = invocation.given("query") or NONE, invocation.receiver
    text = text_of(given) or ""
    if receiver is None and _TABLE_NAME.fullmatch(text) and any(map(str.isalpha, text)):
        given = formatted([Const('SELECT * FROM "'), given, Const('"')])
    if is_statement(given):
        data = _result(invocation, given, {})
    elif receiver is None:
        is_known = isinstance(given, Const)
        why = "it could not be parsed" if is_known else "its text is unknown"
        data = _unread(invocation, given, why)
    else:  # `rows.query("age > 30")` is no SQL.
        model = invocation.context.catalogue.method(invocation.name, "table")
        return model and HANDLERS[model.role](
            Invocation(invocation.context, model, invocation.name, invocation.call, receiver)
        )
    if data is None:
        return receiver or Unknown()
    result = Table(as_asked(invocation, data))
    if isinstance(receiver, Unknown):
        invocation.context.write(receiver.member(_LAST_RESULT), result)
        names = Seq(Seq([Const(name)], "tuple") for name in data.columns)
        invocation.context.write(
            receiver.member("description"), names if data.rest is None else Unknown()
        )
    return result


def _result(invocation: Invocation, given: Value, views: dict[str, Data]) -> Data | None:
    if len(text_of(unwrapped(given)) or "") >= LONGEST_TEXT:
        return _unread(invocation, given, f"it has {LONGEST_TEXT:,} characters or more")
    from splitlint.libraries.sql.statements import UnreadQueryError, run

    if isinstance(receiver := invocation.receiver, Table):
        views = {"self": receiver.content}
    text = query_text(given, _parameters(invocation))
    try:
        return run(_database(invocation), text, invocation.site, views)
    except UnreadQueryError as error:
        return _unread(invocation, given, str(error))


def _parameters(invocation: Invocation) -> Value:
    """As in `execute(query, {"day": day})` and `spark.sql(query, day=day)`."""
    return invocation.given("parameters") or Dict(dict(invocation.call.kwargs.items()))


def _not_read(invocation: Invocation, why: str) -> Doubts:
    return invocation.context.machine.trace.note(doubt(Reason.UNREAD_QUERY, invocation.site, why))


def _unread(invocation: Invocation, given: Value, why: str) -> Data:
    parameters = invocation.given("parameters")
    identity = ("query", _database(invocation).key, spelling(given), parameters)
    source = invocation.context.sources.setdefault(
        identity, Source(invocation.site, invocation.name)
    )
    return Data.from_source(source).doubted(_not_read(invocation, why))


@handles(Role.QUERY_COLUMNS)
def query_columns(invocation: Invocation) -> Value | None:
    """`selectExpr("day", "lead(units) over (order by day) as next")`"""
    items = [item for each in invocation.call.args for item in items_of(each)]
    if not items or subject_data(invocation) is None or not isinstance(invocation.subject, Table):
        return None
    listed = [piece for each in items for piece in (Const(", "), each)][1:]
    given = formatted([Const("SELECT "), *listed, Const(" FROM self")])
    data = _result(invocation, given, {"self": invocation.subject.content})
    return data and Table(data)


@handles(Role.QUERY_EXPRESSION)
def query_expression(invocation: Invocation) -> Value | None:
    given = formatted([Const("SELECT "), invocation.subject])

    def compute(table: Table) -> Value:
        from splitlint.libraries.sql.statements import UnreadQueryError, computed

        data = table.content
        try:
            return computed(_database(invocation), query_text(given, None), invocation.site, data)
        except UnreadQueryError as error:
            return Table(data.series(data.blurred_facts() | _not_read(invocation, str(error))))

    return Deferred(compute) if text_of(invocation.subject) else None


@handles(Role.NAME_TABLE)
def name_table(invocation: Invocation) -> Value | None:
    context, site, database = invocation.context, invocation.site, _database(invocation)
    name, frame = text_of(invocation.given("name")), invocation.given("table")
    if invocation.has(Trait.NAMED_MEMBERS):  # `SQLContext(sales=df)`
        frames = frame.content if isinstance(frame, Dict) else {}
        for key, each in (*frames.items(), *invocation.call.kwargs.items()):
            if isinstance(key, str) and isinstance(table := settled(each), Table):
                Database(context, None).store(key, table.content)
        return Returned(invocation.model.names[0], site=site)
    frame = frame or invocation.receiver
    if name is None or not isinstance(frame and settled(frame), Table):
        return None
    if invocation.constant("mode") == "append":
        database.forget(name, site)
    elif data := as_data(context, frame, site):
        database.store(name, data)
    return (invocation.given("table") and invocation.receiver) or Unknown()


@handles(Role.FETCH)
def fetch(invocation: Invocation) -> Value | None:
    cursor = invocation.subject
    if isinstance(cursor, Unknown) and cursor.has_member(_LAST_RESULT):
        cursor = picked(cursor.child(_LAST_RESULT))
    return Table(cursor.content) if isinstance(cursor, Table) else None

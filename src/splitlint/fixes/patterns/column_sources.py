"""Finds the table that still has a column which the features have lost."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from splitlint.domain.facts import PERHAPS_ABSENT, Timestamps, of_type
from splitlint.domain.table import Data
from splitlint.fixes.patterns.split_calls import SplitCall, is_split_call
from splitlint.fixes.program.column_access import columns_of
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    attribute_of,
    callee,
    string,
)
from splitlint.fixes.program.preconditions import because, known, require
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement
from splitlint.libraries.specs.roles import Role
from splitlint.syntax.descent import walk


def table_with(script: Script, node: Expression, column: str) -> cst.Name:
    """The last variable on the way to `node` that has the same rows and surely has the column."""
    require(column, "the code does not show which column to go by")
    tables = (name for name in script.lineage(node).names if script.form(name) == "pandas")
    having = (name for name in tables if _always_has(script.seen.tables(name), column))
    return known(next(having, None), _out_of_reach(column))


def _out_of_reach(column: str) -> str:
    return f"no table here is seen to have `{column}` for just the rows that are split"


def _always_has(tables: list[Data], column: str) -> bool:
    def has(table: Data) -> bool:
        if column in (table.date_index, *table.levels) or table.form != "frame":
            return False
        if column in table.columns:
            return PERHAPS_ABSENT not in table.columns[column]
        return table.exact and table.may_have(column)

    return bool(tables) and all(map(has, tables))


def holds_dates(script: Script, table: cst.Name, column: str) -> bool:
    """Whether the column has surely been parsed. Text has no quantile, and sorts wrongly."""

    def is_parsed(data: Data) -> bool:
        files = {each.site.file for each in of_type(Timestamps, data.column_facts(column))}
        return files == {script.file} and len(data.rows.sources) == 1

    # The fact comes also from one arm of a branch, and outlives `.dt.strftime(...)`.
    user, tables = script.outline.statement(table), script.seen.tables(table)
    for statement, value in _written_to(script, column):
        always_runs = statement.parent is statement.scope or statement.precedes(user)
        if not (always_runs and script.seen.role(value) is Role.TIMESTAMP):
            return False
    return bool(tables) and all(map(is_parsed, tables))


def _written_to(script: Script, column: str) -> Iterator[tuple[Statement, Expression | None]]:
    """The values that the file may give to a column of this name."""
    for statement in script.outline.statements:
        if any(string(each) in (column, None) for each in columns_of(statement.target) or ()):
            yield statement, statement.value
        for node in walk(statement.node):
            if isinstance(node, cst.Call) and callee(node) == "assign":
                if value := argument(node, None, column):
                    yield statement, value


def _removes(statement: Statement, change: cst.CSTNode, column: str) -> bool:
    if isinstance(statement.small, cst.Del) or callee(change) == "drop":
        return column in [string(each) or column for each in columns_of(change) or [change]]
    return callee(change) in ("set_index", "pop", "rename") or attribute_of(change) == "columns"


def column_at(script: Script, node: Expression, column: str, at: Statement) -> str:
    """Code for the column's value in each row of `node`."""
    rows = script.lineage(node)
    table = table_with(script, node, column)
    user = script.outline.statement(table)
    with because(_out_of_reach(column)):
        require(script.outline.is_steady(table.value, user, at))
        require(script.lineage(table, at).anchor == rows.anchor)
        changes = script.outline.changes(table.value, user, at)
        require(not any(_removes(*change, column) for change in changes))
    return f"{table.value}[{script.quoted(column)}]"


@because("another split with the same seed may be there to get the same rows")
def require_no_copy(
    script: Script, split: SplitCall, edited: frozenset[object] = frozenset()
) -> None:
    """`edited` are the calls that get the same edit."""
    own = {name: script.code(value) for name, value in split.settings.items() if name != "stratify"}
    for statement in script.outline.statements:
        call = statement.value
        if isinstance(call, cst.Call) and call is not split.call and call not in edited:
            theirs = {name: argument(call, None, name) for name in own}
            is_same = all(
                value and script.code(value) == own[name] for name, value in theirs.items()
            )
            require(not (is_same and split.is_repeatable and is_split_call(script, call)))

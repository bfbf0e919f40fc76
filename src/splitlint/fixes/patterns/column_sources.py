"""Finds the table that still has a column which the features have lost."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.patterns.split_calls import SplitCall, is_split_call
from splitlint.fixes.program.column_access import columns_of
from splitlint.fixes.program.def_use import assigned
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    attribute_of,
    callee,
    elements,
    indexed,
    indices,
    is_across_columns,
    keywords,
    positional,
    receiver,
    string,
    strings,
    word_set,
)
from splitlint.fixes.program.preconditions import known, require
from splitlint.fixes.program.row_identity import table_behind
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement

_KEEP_COLUMNS = word_set(
    "copy fillna ffill assign astype reset_index dropna drop drop_duplicates query sample "
    "sort_values sort_index head tail"
)


def table_with(script: Script, node: Expression, column: str) -> cst.Name:
    """The last variable on the way to `node` that has the same rows and surely has the column."""
    require(column)
    tables = (name for name in script.lineage(node).names if script.form(name) == "pandas")
    return known(next((name for name in tables if _has(script, name, column)), None))


def _has(script: Script, node: Expression | None, column: str) -> bool:
    if isinstance(node, cst.Name):
        return _variable_has(script, node, column)
    if isinstance(node, cst.Subscript):
        index = script.outline.value(indices(node)[-1])
        takes_rows = len(node.slice) == 1 and script.lineage(node).end is node
        is_listed = column in map(string, elements(index))
        return (takes_rows or is_listed) and _has(script, indexed(node), column)
    if not isinstance(node, cst.Call):
        return False
    if callee(node).startswith("read_"):
        return not {"index_col", "usecols", "columns"} & keywords(node).keys()
    if callee(node) == "drop" and is_across_columns(node):
        named = argument(node, None, "columns") or next(iter(positional(node)), None)
        if column in (strings(script.outline.value(named)) or [column]):
            return False
    return callee(node) in _KEEP_COLUMNS and _has(script, receiver(node), column)


def _variable_has(script: Script, name: cst.Name, column: str) -> bool:
    outline, at = script.outline, script.outline.statement(name)
    made, others = outline.bindings(name.value, at)
    if others or any(_removes(*change, column) for change in outline.changes(name.value, made, at)):
        return False
    for statement in outline.statements[made.index + 1 if made else 0 : at.index + 1]:
        for read in statement.reads if statement.scope is at.scope else ():
            user = outline.parent(read) if read.value == name.value else None
            if isinstance(user, cst.Subscript) and column in (strings(indices(user)[0]) or ()):
                return True
    if made is None:
        return False
    return _has(script, table_behind(name.value, made) or assigned(made, name.value), column)


def _removes(statement: Statement, change: cst.CSTNode, column: str) -> bool:
    if isinstance(statement.small, cst.Del) or callee(change) == "drop":
        return column in [string(each) or column for each in columns_of(change) or [change]]
    return callee(change) in ("set_index", "pop", "rename") or attribute_of(change) == "columns"


def column_at(script: Script, node: Expression, column: str, at: Statement) -> str:
    """Code for the column's value in each row of `node`."""
    rows = script.lineage(node)
    table = table_with(script, node, column)
    user = script.outline.statement(table)
    require(script.outline.is_steady(table.value, user, at))
    require(script.lineage(table, at).anchor == rows.anchor)
    changes = script.outline.changes(table.value, user, at)
    require(not any(_removes(*change, column) for change in changes))
    return f"{table.value}[{script.quoted(column)}]"


def require_no_copy(script: Script, split: SplitCall) -> None:
    """Another call with the same settings may be there to get the same rows."""
    own = {name: script.code(value) for name, value in split.settings.items() if name != "stratify"}
    for statement in script.outline.statements:
        call = statement.value
        if isinstance(call, cst.Call) and is_split_call(call) and call is not split.call:
            theirs = {name: argument(call, None, name) for name in own}
            is_same = all(
                value and script.code(value) == own[name] for name, value in theirs.items()
            )
            require(not (is_same and split.is_repeatable))

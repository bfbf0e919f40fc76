"""Finds the table that still has a column which the features have lost."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.lineage import columns_of
from splitlint.fixes.nodes import (
    Expression,
    argument,
    callee,
    elements,
    indices,
    is_across_columns,
    positional,
    string,
    strings,
)
from splitlint.fixes.preconditions import known, require
from splitlint.fixes.script import Script
from splitlint.fixes.splits import SplitCall, is_split_call
from splitlint.fixes.statements import Statement

_KEEP_COLUMNS = ("copy", "fillna", "ffill", "assign", "astype", "reset_index", "dropna", "merge")


def table_with(script: Script, node: Expression, column: str) -> cst.Name:
    """The last variable on the way to `node` that has the same rows and surely has the column."""
    require(column)
    found = None
    path = script.lineage(node).path
    require(not _loses(script, path[-1], column, at_end=True))
    for each in reversed(path):
        if not isinstance(each, cst.Name):
            if each is not path[-1] and _loses(script, each, column):
                break
        elif _is_dropped_in_place(script, each, column):
            break
        elif script.form(each) == "pandas":
            found = each
    return known(found)


def _loses(script: Script, node: Expression, column: str, *, at_end: bool = False) -> bool:
    if isinstance(node, cst.Call):
        if callee(node).startswith("read_"):
            return column in (strings(argument(node, None, "index_col")) or ())
        if callee(node) == "drop" and is_across_columns(node):
            named = argument(node, None, "columns") or next(iter(positional(node)), None)
            return column in (strings(script.outline.value(named)) or [column])
        return not at_end and callee(node) not in _KEEP_COLUMNS
    if isinstance(node, cst.Subscript) and not at_end:
        listed = script.outline.value(indices(node)[-1])
        return column not in map(string, elements(listed))
    return not at_end


def _is_dropped_in_place(script: Script, name: cst.Name, column: str) -> bool:
    outline, at = script.outline, script.outline.statement(name)
    for statement, change in outline.changes(name.value, outline.bindings(name.value, at)[0], at):
        is_removal = isinstance(statement.small, cst.Del) or callee(change) == "drop"
        if callee(change) in ("set_index", "pop", "rename"):
            return True
        if is_removal and column in [
            string(each) or column for each in columns_of(change) or [change]
        ]:
            return True
    return False


def column_at(script: Script, node: Expression, column: str, at: Statement) -> str:
    """Code for the column's value in each row of `node`."""
    rows = script.lineage(node)
    table = table_with(script, node, column)
    user = script.outline.statement(table)
    require(script.outline.is_steady(table.value, user, at))
    require(script.lineage(table, at).anchor == rows.anchor)
    changes = script.outline.changes(table.value, user, at)
    require(all(columns_of(change) and callee(change) != "drop" for _, change in changes))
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

"""Writes an expression so that it has the same value at another statement."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.program.column_access import may_touch
from splitlint.fixes.program.expressions import (
    Expression,
    attribute_of,
    callee,
    indices,
    is_atom,
    literal,
)
from splitlint.fixes.program.preconditions import known, require
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement, reads_in
from splitlint.syntax.descent import walk

# Calls that cost little and give the same result each time.
_PURE = ("int", "len", "round", "astype", "to_numpy", "ravel", "copy", "array", "drop", "Timestamp")
_DEEPEST = 4


def is_unchanged(script: Script, node: Expression, at: Statement) -> bool:
    """Whether the expression, as it is written, would give the same just before `at`."""
    return all(_holds_the_same(script, name, at) for name in _reads(script, node))


def portable(
    script: Script, node: Expression, at: Statement, table: cst.Name | None = None, depth: int = 0
) -> str:
    """Names that are bound only later give way to their values.

    A count of rows is taken from `table`, if that has the same rows.
    """
    require(depth < _DEEPEST)
    require(all(callee(each) in _PURE for each in walk(node) if isinstance(each, cst.Call)))
    changes: dict[cst.CSTNode, str] = {}
    for name in _reads(script, node):
        if _is_counted(script, name):
            rows = script.lineage(name).anchor
            if rows == script.lineage(name, at).anchor:
                continue
            if table is not None and rows == script.lineage(table, at).anchor:
                changes[name] = table.value
                continue
        if _holds_the_same(script, name, at):
            continue
        value, user = known(script.outline.value(name)), script.outline.statement(name)
        require(not script.outline.changes(name.value, script.outline.statement(value), user))
        code = portable(script, value, at, table, depth + 1)
        is_bare = name is node or is_atom(value) or literal(value) is not None
        changes[name] = code if is_bare else f"({code})"
    return script.rewritten(node, changes)


def _reads(script: Script, node: Expression) -> list[cst.Name]:
    return reads_in(script.outline.statement(node), node)


def _holds_the_same(script: Script, name: cst.Name, at: Statement) -> bool:
    outline = script.outline
    early, late = sorted((outline.statement(name), at), key=lambda each: each.index)
    if not outline.is_steady(name.value, early, late):
        return False
    read = outline.parent(name)
    is_method = isinstance(read, cst.Attribute) and isinstance(outline.parent(read), cst.Call)
    if is_method or not isinstance(read, cst.Attribute | cst.Subscript):
        read = name
    changes = [change for _, change in outline.changes(name.value, early, late)]
    if early is not late:
        changes += [change for changed, change in early.changes if changed == name.value]
    return not any(may_touch(change, read) for change in changes)


def _is_counted(script: Script, name: cst.Name) -> bool:
    """For the name in `len(name)` or `name.shape[0]`."""
    parent = known(script.outline.parent(name))
    outer = script.outline.parent(parent)
    if attribute_of(parent) == "shape":
        return isinstance(outer, cst.Subscript) and literal(indices(outer)[0]) == 0
    return isinstance(parent, cst.Arg) and callee(outer) == "len"

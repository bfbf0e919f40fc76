"""Tells whether an expression has the same value at another statement."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.program.column_access import may_touch
from splitlint.fixes.program.expressions import (
    Expression,
)
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement, reads_in


def is_unchanged(script: Script, node: Expression, at: Statement) -> bool:
    """Whether the expression, as it is written, would give the same just before `at`."""
    return all(_holds_the_same(script, name, at) for name in _reads(script, node))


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

"""Columns that are taken by what a selector of scikit-learn has chosen."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from splitlint.fixes.program.def_use import Outline
from splitlint.fixes.program.expressions import (
    Expression,
    attribute_of,
    callee,
    indexed,
    indices,
    is_whole_slice,
    name_of,
    receiver,
)
from splitlint.fixes.program.statements import Statement


class Selection(NamedTuple):
    table: Expression
    selector: Expression
    statements: list[Statement]  # Those that give the choice a name.


def selection_in(outline: Outline, node: object) -> Selection | None:
    """For `X.loc[:, selector.get_support()]` and `X[X.columns[selector.get_support()]]`."""
    if not isinstance(node, cst.Subscript):
        return None
    *rows, index = indices(node)
    statements: list[Statement] = []
    choice = _named_value(outline, index, statements)
    if isinstance(choice, cst.Subscript) and attribute_of(choice.value) == "columns":
        choice = _named_value(outline, indices(choice)[0], statements)
    elif not rows:
        return None
    selector = receiver(choice)
    if callee(choice) != "get_support" or not isinstance(selector, cst.Name):
        return None
    return (
        Selection(indexed(node), selector, statements) if all(map(is_whole_slice, rows)) else None
    )


def _named_value(outline: Outline, node: cst.CSTNode, statements: list[Statement]) -> object:
    value = outline.value(node)
    if name_of(node) and value is not None:
        made = outline.statement(value)
        if made.value is not value or outline.changes(name_of(node), made, outline.statement(node)):
            return None
        statements.insert(0, made)
    return value

"""Follows a value forward, through variables, lists, loops and the file's own functions."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import libcst as cst

from splitlint.fixes.program.def_use import Outline, parameters
from splitlint.fixes.program.expressions import callee, elements, has_stars, name_of, positional
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.fixes.program.statements import Statement

# Judges one use. Gives the expressions that carry the value on, or declines.
Judge = Callable[[cst.CSTNode], Sequence[cst.CSTNode]]


def follow(outline: Outline, starts: Sequence[cst.CSTNode], judge: Judge) -> None:
    pending, seen = list(starts), set()
    while pending:
        node = pending.pop()
        if id(node) not in seen:
            seen.add(id(node))
            reads = _handed_to(outline, node)
            pending += judge(node) if reads is None else reads


def reads_of(outline: Outline, target: cst.CSTNode) -> list[cst.Name]:
    """For a name that is assigned to."""
    return outline.uses(known(name_of(target) or None), outline.statement(target))


def _handed_to(outline: Outline, node: cst.CSTNode) -> Sequence[cst.CSTNode] | None:
    """None if this use does more than hand the value on."""
    statement, parent = outline.statement(node), known(outline.parent(node))
    if statement.value is node and name_of(statement.target):
        return reads_of(outline, known(statement.target))
    if isinstance(parent, cst.Return):
        return calls_of(outline, known(statement.scope))
    values, targets = elements(statement.value), elements(statement.target)
    for value, target in zip(values, targets if len(values) == len(targets) else (), strict=False):
        if value is node:
            return reads_of(outline, target)
    call = outline.parent(parent)
    if not (isinstance(parent, cst.Arg) and isinstance(call, cst.Call) and name_of(call.func)):
        return None
    function = outline.definition(callee(call), statement)
    if function is None or not isinstance(function.node, cst.FunctionDef):
        return None
    names, given = parameters(function), positional(call)
    require(not has_stars(call) and len(given) <= len(names))
    require(not isinstance(function.node.params.star_arg, cst.Param))
    name = name_of(parent.keyword) or names[given.index(parent.value)]
    require(name in names)
    return [read for each, read in outline.readers.get(name, ()) if function.holds(each)]


def calls_of(outline: Outline, function: Statement) -> list[cst.Call]:
    require(function.scope is None and not function.node.decorators)
    reads = outline.readers.get(function.node.name.value, ())
    return [as_a(cst.Call, outline.parent(read)) for _, read in reads]

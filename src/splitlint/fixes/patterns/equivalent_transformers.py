"""Steps written by hand that a scikit-learn transformer can stand in for."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from splitlint.fixes.program.expressions import (
    Expression,
    callee,
    literal,
    name_of,
    receiver,
    root,
    shape,
)
from splitlint.fixes.program.movability import is_unchanged
from splitlint.fixes.program.script import Script

_SCALING = "sklearn.preprocessing"
_DOWN = cst.Arg(cst.Integer("0"))


class StandIn(NamedTuple):
    module: str
    name: str
    arguments: str
    source: Expression
    gives_array: bool  # As the transformer does.
    statistics: tuple[cst.Call, ...] = ()


def stand_in_for(script: Script, node: Expression | None) -> StandIn | None:
    if isinstance(node, cst.BinaryOperation):
        return _standardising(script, node)
    if not isinstance(node, cst.Call) or len(node.args) != 1 or node.args[0].star:
        return None
    given, table = node.args[0].value, receiver(node)
    for kind in ("mean", "median") if callee(node) == "fillna" else ():
        if table and (statistic := _of_each_column(script, given, kind, table)):
            strategy = f"strategy={script.quoted(kind)}"
            return StandIn("sklearn.impute", "SimpleImputer", strategy, table, False, (statistic,))
    return None


def is_from_scikit_learn(script: Script, call: cst.Call) -> bool:
    name = name_of(root(call.func))
    definition = script.outline.definition(name, script.outline.statement(call))
    small = definition.small if definition else None
    return isinstance(small, cst.Import | cst.ImportFrom) and "sklearn" in script.code(small)


def _standardising(script: Script, node: cst.BinaryOperation) -> StandIn | None:
    """`(X - X.mean()) / X.std()`"""
    centred = node.left
    if not isinstance(node.operator, cst.Divide) or not isinstance(centred, cst.BinaryOperation):
        return None
    table = centred.left
    mean = _of_each_column(script, centred.right, "mean", table)
    spread = _of_each_column(script, node.right, "std", table)
    if not (isinstance(centred.operator, cst.Subtract) and mean and spread):
        return None
    is_array = script.form(table) in ("array", "matrix")
    return StandIn(_SCALING, "StandardScaler", "", table, is_array, (mean, spread))


def _of_each_column(
    script: Script, node: Expression, kind: str, table: Expression
) -> cst.Call | None:
    """The call behind `node`, if it takes this statistic of each column of the table."""
    call, at = script.outline.value(node), script.outline.statement(node)
    if not isinstance(call, cst.Call) or callee(call).removeprefix("nan") != kind:
        return None
    operand, options = receiver(call), list(call.args)
    if (seen := script.seen.call(call)) and not seen.model.of and options:
        operand = options.pop(0).value
    elif not options and script.form(table) == "pandas":
        options = [_DOWN]
    is_down = [(name_of(o.keyword) or "axis", literal(o.value)) for o in options] == [("axis", 0)]
    if not is_down or operand is None or shape(operand) != shape(table):
        return None
    made = script.outline.statement(call)
    is_same = not name_of(node) or not script.outline.changes(name_of(node), made, at)
    return call if is_same and is_unchanged(script, operand, at) else None

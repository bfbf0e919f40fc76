"""Steps written by hand that a scikit-learn transformer can stand in for."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from splitlint.fixes.nodes import Expression, argument, callee, literal, name_of, receiver, shape
from splitlint.fixes.script import Script

_SCALING = "sklearn.preprocessing"
_FUNCTIONS = {
    "scale": "StandardScaler",
    "minmax_scale": "MinMaxScaler",
    "maxabs_scale": "MaxAbsScaler",
    "robust_scale": "RobustScaler",
    "power_transform": "PowerTransformer",
}


class StandIn(NamedTuple):
    module: str
    name: str
    arguments: str
    source: Expression
    gives_array: bool  # As the transformer does.


def stand_in_for(script: Script, node: Expression | None) -> StandIn | None:
    if isinstance(node, cst.BinaryOperation):
        return _standardising(script, node)
    if not isinstance(node, cst.Call) or len(node.args) != 1 or node.args[0].star:
        return None
    given, table = node.args[0].value, receiver(node)
    if callee(node) in _FUNCTIONS and _is_from_scikit_learn(script, node):
        return StandIn(_SCALING, _FUNCTIONS[callee(node)], "", given, gives_array=True)
    if callee(node) == "fillna" and table and callee(given) in ("mean", "median"):
        if _is_of_each_column(script, given, callee(given), table):
            strategy = f"strategy={script.quoted(callee(given))}"
            return StandIn("sklearn.impute", "SimpleImputer", strategy, table, gives_array=False)
    return None


def _is_from_scikit_learn(script: Script, call: cst.Call) -> bool:
    name = name_of(receiver(call)) or name_of(call.func)
    definition = script.outline.definition(name, script.outline.statement(call))
    small = definition.small if definition else None
    return isinstance(small, cst.Import | cst.ImportFrom) and "sklearn" in script.code(small)


def _standardising(script: Script, node: cst.BinaryOperation) -> StandIn | None:
    """`(X - X.mean()) / X.std()`"""
    centred = node.left
    if not isinstance(node.operator, cst.Divide) or not isinstance(centred, cst.BinaryOperation):
        return None
    table = centred.left
    is_standard = (
        isinstance(centred.operator, cst.Subtract)
        and _is_of_each_column(script, centred.right, "mean", table)
        and _is_of_each_column(script, node.right, "std", table)
    )
    return StandIn(_SCALING, "StandardScaler", "", table, False) if is_standard else None


def _is_of_each_column(script: Script, node: Expression, kind: str, table: Expression) -> bool:
    operand = receiver(node)
    if not isinstance(node, cst.Call) or callee(node) != kind or operand is None:
        return False
    is_down = len(node.args) == 1 and literal(argument(node, 0, "axis")) == 0
    is_by_column = is_down or (not node.args and script.form(table) == "pandas")
    return is_by_column and shape(operand) == shape(table)

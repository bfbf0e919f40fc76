"""Conditions and formulas that are written as strings."""

from __future__ import annotations

import re

from splitlint.domain.text_patterns import GAP
from splitlint.interpreter.objects import Scope
from splitlint.interpreter.values import Const, Value

_OPERATORS = {
    "<=": "LessThanEqual",
    ">=": "GreaterThanEqual",
    "==": "Equal",
    "!=": "NotEqual",
    "<": "LessThan",
    ">": "GreaterThan",
    "not in": "NotIn",
    "in": "In",
}
_CONDITION = re.compile(
    rf"\s*`?(\w+)`?\s*({'|'.join(_OPERATORS)})\s*(?:@(\w+)|'([^']*)'|\"([^\"]*)\"|(-?\d+\.?\d*))\s*"
)


def conditions_in(query: str, scope: Scope) -> list[tuple[str, str, Value]]:
    """The column, operator and value of each condition; none unless all of them are plain."""
    conditions: list[tuple[str, str, Value]] = []
    for clause in re.split(r"&|\band\b", query):
        if GAP in clause or not (match := _CONDITION.fullmatch(clause)):
            return []
        column, operator, variable, single, double, number = match.groups()
        value: Value | None = Const(float(number) if number else single or double)
        if variable:
            value = scope.get(variable) or scope.outermost.get(variable)
        if value is None:
            return []
        conditions.append((column, _OPERATORS[operator], value))
    return conditions


def formula_columns(formula: str) -> tuple[list[str], list[str]]:
    """The columns on each side of `y ~ a + log(b)`."""
    left, _, right = formula.partition("~")
    label, features = (re.findall(r"[A-Za-z_]\w*\b(?![(.])", side) for side in (left, right))
    return label, features

"""What a test of a column's type or fullness says of a usual feature: a full column of numbers."""

from __future__ import annotations

import re
from collections.abc import Iterable

import libcst as cst

from splitlint.interpreter.machine import Machine
from splitlint.interpreter.values import Value, constant, items_of, operand, text_of
from splitlint.syntax.descent import walk

_TYPE_TESTS = {
    "is_numeric_dtype": True,
    "is_object_dtype": False,
    "is_string_dtype": False,
    "is_categorical_dtype": False,
    "is_datetime64_any_dtype": False,
}
_NO_NUMBERS = re.compile(r"o$|object|str|categor|datetime|timedelta|bool|utf8")
# With the highest bound that only a constant column fails to pass.
_VARIETY = {"nunique": 1, "n_unique": 1, "std": 1e-3, "var": 1e-3}
_FILLED, _MISSING = frozenset({"notna", "notnull", "count"}), frozenset({"isna", "isnull"})


def are_numbers(types: Value | None) -> bool | None:
    """True for types that cover whole and real numbers, and False for those that cover neither."""
    spelled = (text_of(each) or getattr(each, "qualified", None) or "" for each in items_of(types))
    names = [name.rpartition(".")[2].lower() for name in spelled]
    if names and all(map(_NO_NUMBERS.match, names)):
        return False
    has_both = all(any(name.startswith(kind) for name in names) for kind in ("int", "float"))
    is_kinds = len(names) == 1 and {"i", "f"} <= set(names[0]) <= set("biufc")  # `dtype.kind`
    return True if "number" in names or has_both or is_kinds else None


def _names_in(node: cst.CSTNode) -> set[str]:
    return {each.value for each in walk(node) if isinstance(each, cst.Name)}


def type_test(machine: Machine, test: cst.BaseExpression) -> bool | None:
    """The outcome of `df[c].dtype != object` and its kin for a column of numbers."""
    if isinstance(test, cst.Call):
        called = _names_in(test.func)
        if "issubdtype" in called and len(test.args) == 2:
            return are_numbers(operand(machine.evaluate(test.args[1].value)))
        return next((_TYPE_TESTS[name] for name in called if name in _TYPE_TESTS), None)
    if not isinstance(test, cst.Comparison) or not _names_in(test.left) & {"dtype", "dtypes"}:
        return None
    target = test.comparisons[0]
    matches = are_numbers(operand(machine.evaluate(target.comparator)))
    is_negated = isinstance(target.operator, (cst.NotEqual, cst.NotIn, cst.IsNot))
    return None if matches is None else matches != is_negated


def fullness_test(machine: Machine, test: cst.BaseExpression) -> bool | None:
    """The outcome of `df[c].notna().any()` or `df[c].nunique() > 1` for a usual column."""
    if not isinstance(test, cst.Comparison):
        called = _names_in(test)
        if _calls(test, ["any"]) and called & _FILLED:
            return True
        return False if _calls(test, ["all"]) and called & _MISSING else None
    called, target = _names_in(test.left), test.comparisons[0]
    bound = constant(operand(machine.evaluate(target.comparator)))
    is_number = isinstance(bound, (int, float))
    is_above = isinstance(target.operator, (cst.GreaterThan, cst.GreaterThanEqual))
    is_below = isinstance(target.operator, (cst.LessThan, cst.LessThanEqual))
    for name, highest in _VARIETY.items():
        if _calls(test.left, [name]) and is_number and bound <= highest:
            return is_above or isinstance(target.operator, cst.NotEqual)
    if not _calls(test.left, ["sum", "mean", "count"]) or not (is_above or is_below):
        return None
    if called & _FILLED:
        return is_above
    return is_below if called & _MISSING and (not is_number or bound >= 0.2) else None


def _calls(node: cst.BaseExpression, methods: Iterable[str]) -> bool:
    function = node.func if isinstance(node, cst.Call) else None
    return isinstance(function, cst.Attribute) and function.attr.value in methods

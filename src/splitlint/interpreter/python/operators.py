"""Operators on plain Python values. Each returns None for operands that are something more."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from splitlint.domain.linear_forms import Amount
from splitlint.domain.text_patterns import GAP
from splitlint.interpreter.conditions import truth
from splitlint.interpreter.values import (
    Condition,
    Const,
    Dict,
    Option,
    Quantity,
    Seq,
    Table,
    Text,
    Unknown,
    Value,
    amount_of,
    constant,
    facts_of,
    is_none,
    items_of,
    key_of,
    settled,
    text_of,
)

_ON_CONSTANTS: dict[str, Callable[..., Any]] = {
    "Add": operator.add,
    "Subtract": operator.sub,
    "Multiply": operator.mul,
    "Divide": operator.truediv,
    "FloorDivide": operator.floordiv,
    "Modulo": operator.mod,
    "Minus": operator.neg,
    "Plus": operator.pos,
    "Equal": operator.eq,
    "NotEqual": operator.ne,
    "LessThan": operator.lt,
    "LessThanEqual": operator.le,
    "GreaterThan": operator.gt,
    "GreaterThanEqual": operator.ge,
    "In": lambda item, container: item in container,
    "NotIn": lambda item, container: item not in container,
}
ORDERINGS = frozenset({"LessThan", "LessThanEqual", "GreaterThan", "GreaterThanEqual"})
COMPARISONS = ORDERINGS | {"Equal", "NotEqual", "In", "NotIn", "Is", "IsNot"}
# Constants may double at each line, so they are folded only while they are small.
LONGEST_TEXT = 50_000  # Long enough for a query.
_LARGEST_NUMBER = 1e18
_MOST_REPEATED = 50
MOST_ITEMS = 1_000


def plain_result(name: str, operands: list[Value]) -> Value | None:
    left, right = operands[0], operands[-1]
    if _tests_option(name, left, right):
        by_default = [Const(each.value) if type(each) is Option else each for each in operands]
        answer, test = plain_result(name, by_default), unknown_result(name, operands)
        return Option(answer.value, test) if isinstance(answer, Const) else test
    if name in ("Is", "IsNot"):
        return _identity(name, left, right)
    if name in ("Add", "Divide", "Modulo") and (text := _text(name, left, right)):
        return text
    if isinstance(left, Const) and isinstance(right, Const):
        return _folded(name, [value.value for value in (left, right)][: len(operands)])
    if name in ("In", "NotIn") and isinstance(left, Const) and isinstance(right, (Seq, Dict)):
        return _membership(name, left, right)
    if isinstance(left, Seq) and isinstance(right, Seq):
        return _on_lists(name, left, right)
    if name == "Multiply" and isinstance(left, Seq) and not isinstance(right, Table):
        return _repeated(left, right)
    if name == "BitOr" and isinstance(left, Dict) and isinstance(right, Dict):
        return Dict({**left.content, **right.content})
    return None


def _tests_option(name: str, left: Value, right: Value) -> bool:
    """`args.scaling == "none"` goes as the user says. A size or a rate is taken as it stands."""
    if name not in COMPARISONS or name in ORDERINGS:
        return False
    option, other = (left, right) if type(left) is Option else (right, left)
    if type(option) is not Option:
        return False
    if name in ("In", "NotIn"):
        return isinstance(other, Seq) and option is left
    return isinstance(other, Const) and (isinstance(option.value, str) or other.value in (0, 1))


def negation(value: Value) -> Value:
    if (decided := truth(value)) is not None:
        return Const(not decided)
    test = Condition("Not", value)
    return Option(not value.value, test) if type(value) is Option else test


def unknown_result(name: str, operands: list[Value]) -> Unknown:
    if name in COMPARISONS:
        return Condition(name, *operands)
    amount = _amount(name, [amount_of(operand) for operand in operands])
    return Quantity(amount, facts_of(operands), tuple(operands))


def formatted(parts: list[Value]) -> Value:
    """The string that the parts make when they are written one after another."""
    pattern = "".join(
        str(part.value) if isinstance(part, Const) else text_of(part) or GAP for part in parts
    )[:LONGEST_TEXT]
    gaps = tuple(part for part in parts if not isinstance(part, Const))
    return Text(pattern, gaps) if gaps else Const(pattern)


def _amount(name: str, amounts: list[Amount]) -> Amount | None:
    left, right = amounts[0], amounts[-1]
    if len(left.terms) + len(right.terms) > 8:
        return None
    if name == "Add":
        return left.plus(right)
    if name == "Subtract":
        return left.minus(right)
    if name == "Minus":
        return left.scaled(-1)
    if name == "Multiply":
        return left.times(right)
    if name in ("Divide", "FloorDivide") and right.constant and not right.terms:
        return left.scaled(1 / right.constant)
    return Amount.of((name, left, right))


def _folded(name: str, constants: list[Any]) -> Value:
    numeric = all(isinstance(each, (int, float)) for each in constants)
    if name in _ON_CONSTANTS and (numeric or name in COMPARISONS):
        try:
            result = _ON_CONSTANTS[name](*constants)
        except (TypeError, ArithmeticError):
            return Unknown()
        if abs(result) < _LARGEST_NUMBER:
            return Const(result)
    return Unknown()


def _identity(name: str, left: Value, right: Value) -> Value:
    other = settled(left if isinstance(right, Const) else right)
    if isinstance(left, Const) and isinstance(right, Const):
        return Const((left.value is right.value) == (name == "Is"))
    if (is_none(left) or is_none(right)) and _is_never_none(other):
        return Const(name == "IsNot")
    return unknown_result(name, [left, right])


def _is_never_none(value: Value) -> bool:
    return bool(value.known) if isinstance(value, Unknown) else not isinstance(value, Text)


def _text(name: str, left: Value, right: Value) -> Value | None:
    first, second = text_of(left), text_of(right)
    if first is None and (second is None or name == "Modulo"):
        return None
    if any(_is_whole_column(settled(operand)) for operand in (left, right)):
        return None
    if name == "Add":
        return formatted([left, right])
    if name == "Divide":  # Paths.
        return formatted([left, Const("/"), right])
    head, *tails = (first or "").split("%")
    values = [*items_of(right), *[Unknown()] * len(tails)]
    filled = [
        p for value, tail in zip(values, tails, strict=False) for p in (value, Const(tail[1:]))
    ]
    return formatted([Const(head), *filled])


def _is_whole_column(value: Value) -> bool:
    return isinstance(value, Table) and not value.content.is_item


def _membership(name: str, item: Const, container: Seq | Dict) -> Value | None:
    if isinstance(container, Dict):
        members, is_open = container.keys(), False
    else:
        members, is_open = list(container.content.values), container.content.is_open
    if any(isinstance(member, Const) and member.value == item.value for member in members):
        return Const(name == "In")
    if not is_open and all(isinstance(member, Const) for member in members):
        return Const(name == "NotIn")
    return None


def _repeated(items: Seq, count: Value) -> Seq:
    """A table that is listed several times is stacked as copies; other items stand for many."""
    values, is_open = items.content
    times = constant(count)
    if len(values) == 1 and _is_whole_column(settled(values[0])):
        is_few = isinstance(times, int) and 0 < times <= _MOST_REPEATED
        return Seq(values * (times if is_few else 2), items.kind, is_open)
    return Seq(values, items.kind, is_open=True)


def _on_lists(name: str, left: Seq, right: Seq) -> Value | None:
    first, second = left.content, right.content
    is_open = first.is_open or second.is_open
    if name in ("Add", "BitOr"):
        values = first.values + second.values
        return Seq(values[:MOST_ITEMS], left.kind, is_open or len(values) > MOST_ITEMS)
    if name == "Subtract" and left.kind == "set":
        removed = {key_of(value) for value in second.values}
        return Seq((v for v in first.values if key_of(v) not in removed), "set", is_open)
    if name == "BitAnd" and left.kind == "set" and not is_open:
        if all(isinstance(value, Const) for value in (*first.values, *second.values)):
            shared = {key_of(value) for value in second.values}
            return Seq((value for value in first.values if key_of(value) in shared), "set")
    return None

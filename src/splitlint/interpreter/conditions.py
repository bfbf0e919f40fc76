"""The guard under which a value is true. Tests of one value share their atoms, however spelled."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from splitlint.domain.facts import Noise, of_type
from splitlint.domain.guards import ALWAYS, NEVER, Diagram, Guard, any_of
from splitlint.interpreter.journal import Slot, stored
from splitlint.interpreter.values import (
    Const,
    Dict,
    Either,
    Option,
    Seq,
    Text,
    Unknown,
    Value,
    is_none,
)

_DEEPEST = 6
_MOST_MEMBERS = 20
_LARGEST_FORMULA = 60
_NEGATED = {"NotEqual": "Equal", "IsNot": "Is", "NotIn": "In"}


def truth(value: Value) -> bool | None:
    """Whether a value is true on every path, or on none."""
    if isinstance(value, Const):
        return None if type(value) is Option else bool(value.value)
    if isinstance(value, Slot) and value.alternatives:
        return None
    if isinstance(value, Seq):
        return None if value.content.is_open else bool(value.content.values)
    if isinstance(value, Dict):
        return True if value.content and not value.is_open else None
    return True if value.is_always_true else None


def guard_of(diagram: Diagram, value: Value, depth: int = 0) -> Guard:
    if (decided := truth(value)) is not None:
        return ALWAYS if decided else NEVER
    if guard := _over_paths(value, depth, lambda each: guard_of(diagram, each, depth + 1)):
        return guard
    if isinstance(value, Unknown) and value.operator and depth < _DEEPEST and not value.joined:
        guard = _of_test(diagram, value.operator, value.inputs, depth + 1)
        return guard if guard.size <= _LARGEST_FORMULA else diagram.ask(value)
    symbol = _symbol(value)
    if isinstance(value, Option):
        if value.test:
            return guard_of(diagram, value.test, depth + 1)
        return diagram.ask(symbol, bool(value.value), bool(value.value))
    return diagram.ask(symbol, usual=True) & ~diagram.equals(symbol, None, usual=False)


def _over_paths(value: Value, depth: int, test: Callable[[Value], Guard]) -> Guard | None:
    """For a value that a join made: the test of what each path had."""
    joined = value.joined if isinstance(value, (Either, Unknown, Text)) else None
    if joined is None or depth >= _DEEPEST:
        return None
    # A counter that many branches have changed gives a formula that grows with each of them.
    if sum(guard.size for guard, _ in joined.options) > _LARGEST_FORMULA:
        return None
    return any_of(guard & test(each) for guard, each in joined.options)


def _of_test(diagram: Diagram, operator: str, operands: tuple[Value, ...], depth: int) -> Guard:
    left, right = operands[0], operands[-1]
    if operator in _NEGATED:
        return ~_of_test(diagram, _NEGATED[operator], operands, depth)
    match operator:
        case "Not":
            return ~guard_of(diagram, left, depth)
        case "And":
            return guard_of(diagram, left, depth) & guard_of(diagram, right, depth)
        case "Or":
            return guard_of(diagram, left, depth) | guard_of(diagram, right, depth)
        case "Equal" | "Is":
            left, right = (right, left) if _is_literal(left) else (left, right)
            if isinstance(right, Const):
                return _equals(diagram, left, right, depth)
            return diagram.ask(frozenset({_symbol(left), _symbol(right)}), usual=True)
        case "In":
            if members := _literals_in(right):
                return any_of(_equals(diagram, left, each, depth) for each in members)
            return diagram.ask(("In", _symbol(left), _symbol(right)), usual=True)
    is_swapped = operator in ("GreaterThan", "LessThanEqual")
    low, high = (right, left) if is_swapped else (left, right)
    # `len(groups) > 1` and `n < 5` most often ask whether there is enough to work with.
    usual = True if _is_literal(low) else False if _is_literal(high) else None
    is_less = diagram.ask(("LessThan", _symbol(low), _symbol(high)), usual)
    return ~is_less if operator.endswith("Equal") else is_less


def _is_literal(value: Value) -> bool:
    return isinstance(value, Const) and type(value) is not Option


def _literals_in(container: Value) -> list[Const]:
    if not isinstance(container, Seq) or container.alternatives or container.content.is_open:
        return []
    members = container.content.values
    literals = [each for each in members[:_MOST_MEMBERS] if isinstance(each, Const)]
    return literals if len(literals) == len(members) else []


def _equals(diagram: Diagram, value: Value, literal: Const, depth: int) -> Guard:
    if guard := _over_paths(value, depth, lambda each: _equals(diagram, each, literal, depth + 1)):
        return guard
    if isinstance(value, Const):
        matches = value.value == literal.value
        if type(value) is not Option or is_none(literal):
            return ALWAYS if matches else NEVER
        if not isinstance(value.value, str):
            return guard_of(diagram, value) if literal.value else ~guard_of(diagram, value)
        return diagram.equals(value, literal.value, matches, matches)
    if isinstance(literal.value, bool):
        holds = guard_of(diagram, value, depth)
        return holds if literal.value else ~holds
    if is_none(literal) and not isinstance(value, Unknown):
        return NEVER
    usual = False if literal.value in (None, 0) else None
    return diagram.equals(_symbol(value), literal.value, usual)


def _symbol(value: Value, depth: int = 0) -> Hashable:
    """Equal for values that are computed in one way from the same values."""
    if isinstance(value, Const):
        return value if type(value) is Option else (value.value,)
    if isinstance(value, Slot):  # A list or a table is another one after each change.
        return value, Identity(stored(value))
    if depth >= _DEEPEST or not isinstance(value, (Unknown, Text)) or value.joined:
        return value
    inputs = tuple(_symbol(each, depth + 1) for each in value.inputs)
    if isinstance(value, Text):
        return (value.pattern, inputs) if inputs else value
    if value.parent is not None:
        return _symbol(value.parent, depth + 1), value.key
    if value.made_by and inputs and not of_type(Noise, value.known):
        return value.made_by, inputs
    return value.qualified or value.amount or value.definition or value


class Identity:
    """Compares by `is`. A bare `id` would pass to the next object at that address."""

    __slots__ = ("content",)

    def __init__(self, content: object) -> None:
        self.content = content

    def __hash__(self) -> int:
        return id(self.content)

    def __eq__(self, other: object) -> bool:
        return type(other) is Identity and other.content is self.content

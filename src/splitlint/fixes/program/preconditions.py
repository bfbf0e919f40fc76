"""How a strategy says that it does not apply."""

from __future__ import annotations

from typing import TypeVar

_Value = TypeVar("_Value")


class Declined(Exception):
    """Something that the edit relies on is false, or is not known."""


def require(condition: object) -> None:
    if not condition:
        raise Declined


def known(value: _Value | None) -> _Value:
    if value is None:
        raise Declined
    return value


def as_a(kind: type[_Value], value: object) -> _Value:
    if not isinstance(value, kind):
        raise Declined
    return value


def single(values: list[_Value]) -> _Value:
    require(len(values) == 1)
    return values[0]

"""How a strategy says that it does not apply, and why."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

_Value = TypeVar("_Value")


class Declined(Exception):
    """Something that the edit relies on is false, or is not known.

    There is no `reason` where the code merely has another shape than the strategy edits.
    """

    def __init__(self, reason: str = "") -> None:
        self.reason = reason


@contextmanager
def because(reason: str) -> Iterator[None]:
    """Gives this reason to each decline inside that has none. It also decorates a function."""
    try:
        yield
    except Declined as declined:
        declined.reason = declined.reason or reason
        raise


def require(condition: object, reason: str = "") -> None:
    if not condition:
        raise Declined(reason)


def known(value: _Value | None, reason: str = "") -> _Value:
    if value is None:
        raise Declined(reason)
    return value


def as_a(kind: type[_Value], value: object) -> _Value:
    if not isinstance(value, kind):
        raise Declined
    return value


def single(values: list[_Value]) -> _Value:
    require(len(values) == 1)
    return values[0]

"""Whole numbers as linear formulas, so that slice bounds can be compared without being known."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

_TOLERANCE = 1e-9


class Amount(NamedTuple):
    """`constant` plus each symbol times its weight. Symbols are taken to be positive."""

    constant: float = 0
    terms: frozenset[tuple[Hashable, float]] = frozenset()

    @staticmethod
    def of(symbol: Hashable) -> Amount:
        return Amount(0, frozenset({(symbol, 1)}))

    def plus(self, other: Amount) -> Amount:
        if not other.terms:
            return Amount(self.constant + other.constant, self.terms)
        weights = dict(self.terms)
        for symbol, weight in other.terms:
            weights[symbol] = weights.get(symbol, 0) + weight
        terms = frozenset((s, round(w, 9)) for s, w in weights.items() if abs(w) > _TOLERANCE)
        return Amount(self.constant + other.constant, terms)

    def minus(self, other: Amount) -> Amount:
        if self.terms == other.terms:
            return Amount(self.constant - other.constant)
        return self.plus(other.scaled(-1))

    def scaled(self, factor: float) -> Amount:
        if not factor:
            return ZERO
        return Amount(self.constant * factor, frozenset((s, w * factor) for s, w in self.terms))

    def times(self, other: Amount) -> Amount:
        if not other.terms:
            return self.scaled(other.constant)
        if not self.terms:
            return other.scaled(self.constant)
        return Amount.of(frozenset({self, other}))

    def sign(self) -> int | None:
        """-1, 0 or 1, or None where it depends on the symbols."""
        signs = {weight > 0 for _, weight in self.terms}
        if not signs:
            return (self.constant > 0) - (self.constant < 0)
        if len(signs) > 1:
            return None
        positive = signs.pop()
        # A count is at least 1, but `n - 100` may fall either way.
        if (self.constant < -1) if positive else (self.constant > 1):
            return None
        return 1 if positive else -1

    def symbols(self) -> list[Hashable]:
        return [symbol for symbol, _ in self.terms]


ZERO = Amount()
ONE = Amount(1)

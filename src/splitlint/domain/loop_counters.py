"""A loop that is too long to unroll, and is summed up by two turns with symbolic values."""

from __future__ import annotations

from typing import NamedTuple

from splitlint.domain.clock import now
from splitlint.domain.linear_forms import Amount
from splitlint.domain.sites import Site


class Loop:
    __slots__ = ("born", "ended", "is_over", "site", "turn", "variable")

    def __init__(self, site: Site, variable: str = "") -> None:
        self.site = site
        self.variable = variable
        self.born = now()
        self.ended: int | None = None  # By the same clock, for a loop in the program's text.
        self.turn = 0
        self.is_over = False


class Counter(NamedTuple):
    """The symbol for a loop's counter at one turn. None stands for an unknown bound."""

    loop: Loop
    turn: int
    start: Amount | None = None
    stop: Amount | None = None
    step: Amount | None = None


def counter_in(amount: Amount) -> Counter | None:
    for symbol in amount.symbols():
        if isinstance(symbol, Counter):
            return symbol
        if isinstance(symbol, frozenset):  # A product.
            for factor in symbol:
                if counter := counter_in(factor):
                    return counter
    return None

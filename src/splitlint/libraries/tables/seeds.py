"""Which random draws come out the same."""

from __future__ import annotations

from collections.abc import Hashable
from math import inf

from splitlint.domain.facts import Noise, of_type
from splitlint.domain.loop_counters import Counter, counter_in
from splitlint.domain.sites import Site
from splitlint.interpreter.journal import Slot
from splitlint.interpreter.values import Returned, Unknown, Value, constant, each_value
from splitlint.libraries.context import Context


class Generator(Returned):
    """A random generator object. It is no seed: each draw moves it on."""

    __slots__ = ("random_state",)

    def __init__(self, made_by: str, seed: Value | None, site: Site) -> None:
        super().__init__(made_by, site=site)
        self.random_state: Slot[Value | None] = Slot(seed)


class Advanced(Value):
    """The state of a seeded generator that has been drawn from. Before that, it is the seed."""

    __slots__ = ("draws", "seed")

    def __init__(self, seed: Value, draws: int) -> None:
        self.seed, self.draws = seed, draws


def seed_family(context: Context, seed: Value | None) -> Hashable:
    """Equal for draws that may well come out the same; None for one that is its own."""
    slot = seed.random_state if isinstance(seed, Generator) else context.random_state
    if state := _present(slot):
        origin, draws = (state.seed, state.draws) if isinstance(state, Advanced) else (state, 0)
        context.write(slot, Advanced(origin, draws + 1))
    return family_of(state if seed is None or isinstance(seed, Generator) else seed)


def _present(state: Slot[Value | None]) -> Value | None:
    """Where paths differ: a seed that one has not drawn from, or else the furthest state."""
    options = each_value(state.content) if state.content else []
    return max(options, key=lambda each: getattr(each, "draws", inf), default=None)


def family_of(seed: Value | None) -> Hashable:
    """Seeds that we do not know may be equal, unless they are drawn or change with a loop."""
    if isinstance(seed, Generator):
        return family_of(_present(seed.random_state))
    if isinstance(seed, Advanced):
        return family_of(seed.seed), seed.draws
    if seed is None:
        return None
    if isinstance(seed, Unknown) and of_type(Noise, seed.known):
        return ("seed", seed)
    # Only the turn counts, since a later loop over the same seeds makes the same splits again.
    turn = _turn_of(seed)
    return ("seed", None, turn) if turn else ("seed", constant(seed))


def _turn_of(seed: Value) -> int:
    if not isinstance(seed, Unknown):
        return 0
    counter = seed.key if isinstance(seed.key, Counter) else seed.amount and counter_in(seed.amount)
    return counter.turn if counter else 0

"""Which random draws come out the same."""

from __future__ import annotations

from collections.abc import Hashable

from splitlint.domain.facts import Noise, of_type
from splitlint.domain.loop_counters import Counter, counter_in
from splitlint.domain.sites import Site
from splitlint.interpreter.journal import Slot
from splitlint.interpreter.values import Returned, Unknown, Value, constant
from splitlint.libraries.context import Context


class Generator(Returned):
    """A random generator object. It is no seed: each draw moves it on."""

    __slots__ = ("fresh_seed",)

    def __init__(self, made_by: str, seed: Value | None, site: Site) -> None:
        super().__init__(made_by, site=site)
        self.fresh_seed: Slot[Value | None] = Slot(seed)  # Until it is drawn from.


class Stream(Value):
    """A generator's state: a constant seed, and the statements that have drawn since."""

    __slots__ = ("history",)

    def __init__(self, history: Hashable) -> None:
        self.history = history


def seed_family(context: Context, seed: Value | None) -> Hashable:
    """Equal for draws that may well come out the same; None for one that is its own."""
    state = seed.fresh_seed if isinstance(seed, Generator) else context.fresh_seed
    if fresh := state.content:
        context.write(state, None)
    if seed is None:
        history = _drawn_from_stream(context)
        return family_of(fresh) or history
    return family_of(fresh if isinstance(seed, Generator) else seed)


def _drawn_from_stream(context: Context) -> Hashable:
    """After one seed, the same code makes the same draws. None once paths have drawn apart."""
    if not isinstance(stream := context.stream.content, Stream):
        return None
    history = stream.history, context.machine.frame.statement
    context.write(context.stream, Stream(history))
    return history


def family_of(seed: Value | None) -> Hashable:
    """Seeds that we do not know may be equal, unless they are drawn or change with a loop."""
    if isinstance(seed, Generator):
        return family_of(seed.fresh_seed.content)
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

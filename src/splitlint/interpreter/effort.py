"""How long code is followed while it works on no table. A plot can cost more than the study."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from splitlint.domain.doubts import Cap
from splitlint.domain.events import Evaluation
from splitlint.domain.facts import Written
from splitlint.hints.row_names import purpose
from splitlint.interpreter.objects import Call, Function
from splitlint.interpreter.values import Const, Table, Value

IDLE_STEPS = Cap(600, "steps in code that works on no table")
_LEADING_STEPS = 2_500  # For a function whose text may lead to a model.
_AGAIN = 60  # For a function that has run out of steps before.
# A small program is followed whole, which is quicker than finding out what to leave.
_FREE_STEPS = 3_000
# A run in which so many calls came to nothing is in a library's plumbing, and gets a quarter.
_MOST_FRUITLESS = 4
# As a run grows it follows a costly function three times, then twice, then once.
REPEATS = Cap(3, "calls of one costly function from one place, or fewer in a long program")
_COSTLY_STEPS = 700
_STEPS_PER_REPEAT = 25_000


class Allowance(NamedTuple):
    """The steps that a call and those inside it may take, from its start or the last progress."""

    began: int
    steps: int
    leads: bool


class Effort:
    def __init__(self, leading_names: Callable[[Path], frozenset[str]]) -> None:
        self._leading_names = leading_names
        self._fruitless: set[object] = set()
        self._costly_calls: Counter[object] = Counter()
        self._progress = 0  # The step at which a table or a model was last worked on.
        self.allowance: Allowance | None = None

    def is_spent(self, steps: int) -> bool:
        own = self.allowance
        return own is not None and steps > max(own.began, self._progress) + own.steps

    def repeats(self, function: Function, call: Call, steps: int) -> int:
        """Keeps a run in proportion to its code, however often that calls one pipeline."""
        if steps < _STEPS_PER_REPEAT:
            return 0
        earlier = self._costly_calls[_variant(function, call)]
        return earlier + min(steps // _STEPS_PER_REPEAT, REPEATS.limit)

    def charge(self, function: Function, call: Call, cost: int) -> None:
        if cost > _COSTLY_STEPS:
            self._costly_calls[_variant(function, call)] += 1

    def enter(self, function: Function, steps: int) -> None:
        """A call shares its caller's allowance, if both may lead to a model or neither does."""
        if steps < _FREE_STEPS:
            return
        leads = self.leads(function)
        if self.allowance is None or self.allowance.leads != leads:
            allowed = _LEADING_STEPS if leads else IDLE_STEPS.limit
            if function.node in self._fruitless:
                allowed = _AGAIN
            elif len(self._fruitless) >= _MOST_FRUITLESS:
                allowed //= 4
            self.allowance = Allowance(steps, allowed, leads)

    def leave(self, function: Function, outer: Allowance | None, steps: int) -> None:
        """`outer` is the allowance that its caller had."""
        own = self.allowance
        if own is not None and own.leads != (outer and outer.leads):
            if self.is_spent(steps):
                self._fruitless.add(function.node)
            # Setting up a logger takes little from the steps of the function that does so.
            refund = (steps - max(own.began, self._progress)) * 3 // 4
            if outer and outer.leads:
                outer = outer._replace(began=max(outer.began, self._progress) + refund)
            self.allowance = outer

    def note(self, value: Value, steps: int) -> None:
        """Work on rows that were read, dealt or predicted, or on new columns, is progress."""
        if self.allowance and type(value) is Table and not value.alternatives:
            data = value.content
            source, parts = data.rows.pieces[0]
            if (
                not (source.guessed or source.numbers_rows)
                or any(part.split.by_chance for part in parts)
                or any(type(fact) in (Written, Evaluation) for fact in data.facts)
            ):
                self._progress = steps

    def leads(self, function: Function) -> bool:
        """Whether it may train or apply a model, or split rows for one."""
        name = function.name
        name = function.owner.name if function.owner and name.startswith("__") else name
        return name in self._leading_names(function.file.path)


def _variant(function: Function, call: Call) -> object:
    """A call from another place, or with `scale=True` or `"test"`, may go another way."""
    given = (*enumerate(call.args), *call.kwargs.items())
    constants = ((slot, each.value) for slot, each in given if type(each) is Const)
    return (
        function.node,
        call.site.node,
        frozenset(
            (slot, value)
            for slot, value in constants
            if isinstance(value, bool) or (isinstance(value, str) and purpose(value))
        ),
    )

"""Running a loop's body: item by item where that is short, otherwise for two symbolic turns."""

from __future__ import annotations

from collections.abc import Callable

import libcst as cst

from splitlint.domain.clock import now
from splitlint.domain.doubts import Cap
from splitlint.domain.events import Evaluation, Score, Training
from splitlint.domain.linear_forms import ONE, Amount
from splitlint.domain.loop_counters import Counter, Loop
from splitlint.domain.sites import Site
from splitlint.interpreter.branches import jump, land
from splitlint.interpreter.journal import Contents, stored
from splitlint.interpreter.machine import Exit, Machine
from splitlint.interpreter.nodes import names_columns_by
from splitlint.interpreter.values import (
    Const,
    Dict,
    Items,
    Length,
    Quantity,
    Seq,
    Slice,
    Unknown,
    Value,
    Zipped,
    amount_of,
    constant,
    is_none,
    is_tracked,
    settled,
)

_MOST_UNROLLED = 60
_MOST_NUMBERS_UNROLLED = 4
_MOST_NAMED_BY_NUMBER = 12
# Nested loops multiply; past this many runs of a body, each further loop gets one turn.
_MOST_REPETITION = 128

_UNROLLED_STEPS = Cap(12_000, "steps for the turns of one loop")

Body = Callable[[Value], Exit | None]


def known_items(machine: Machine, iterable: Value) -> list[Value] | None:
    iterable = settled(iterable)
    if isinstance(iterable, Seq):
        return None if iterable.content.is_open else list(iterable.content.values)
    if isinstance(iterable, Dict):
        return None if iterable.is_open else iterable.keys()
    if isinstance(iterable, Slice):
        bounds = [constant(bound) for bound in (iterable.start, iterable.stop, iterable.step)]
        if not all(isinstance(bound, int) for bound in bounds) or not bounds[2]:
            return None
        numbers = range(*bounds)
        # A symbolic counter is taken to be positive.
        must_unroll = isinstance(iterable.stop, Length) or numbers.start < 0
        most = _MOST_UNROLLED if must_unroll else _MOST_NUMBERS_UNROLLED
        return None if numbers[most:] else [Length(number) for number in numbers]
    return machine.semantics.known_items(iterable)


def element(machine: Machine, iterable: Value, loop: Loop) -> Value:
    iterable = settled(iterable)
    if isinstance(iterable, Slice):
        start, stop, step = (
            None if is_none(bound) else amount_of(bound)
            for bound in (iterable.start, iterable.stop, iterable.step)
        )
        counter = Counter(loop, loop.turn, start, stop, step or ONE)
        return Quantity(Amount.of(counter))
    if isinstance(iterable, Zipped):
        return Seq([element(machine, each, loop) for each in iterable.iterables], "tuple")
    if isinstance(iterable, (Seq, Dict)):
        values = iterable.keys() if isinstance(iterable, Dict) else iterable.content.values
        if values and not isinstance(sample := values[loop.turn % len(values)], Const):
            return sample
        return Quantity(Amount.of(Counter(loop, loop.turn)))
    return machine.semantics.element(iterable, loop)


def run_loop(
    machine: Machine, iterable: Value, body: Body, site: Site, variable: str = ""
) -> tuple[Exit | None, bool]:
    """Returns how the loop ended, and whether it was unrolled."""
    if type(site.node) is cst.For and machine.semantics.pick_names(site.node, iterable):
        return None, True
    jumps = machine.frame.jumps
    outer = {ended: jumps.pop(ended, []) for ended in (Exit.BREAK, Exit.CONTINUE)}
    items, loop, repeats = known_items(machine, iterable), Loop(site, variable), machine.repeats
    if items is not None and _worth_unrolling(items, machine.repetition, loop):
        machine.repeats += (loop,) if isinstance(iterable, Slice) and len(items) > 1 else ()
        result = _unroll(machine, items, body), True
    else:
        machine.repeats += (loop,)
        _summarise(machine, iterable, body, loop)
        result = None, False
    machine.repeats = repeats
    jumps.update(outer)
    return result


def _unroll(machine: Machine, items: list[Value], body: Body) -> Exit | None:
    outer_repetition, ended = machine.repetition, None
    machine.repetition *= max(1, len(items))
    start = machine.steps_taken
    for index, item in enumerate(items):
        steps = machine.steps_taken
        if index > 1 and (
            machine.effort.is_spent(steps) or machine.note_cap(_UNROLLED_STEPS, steps - start)
        ):
            break
        if ended := _resume(machine, Exit.CONTINUE, _run_body(machine, body, item)):
            break
    machine.repetition = outer_repetition
    return _resume(machine, Exit.BREAK, ended)


def _run_body(machine: Machine, body: Body, item: Value) -> Exit | None:
    """What the body reads is no reason to run the whole loop again."""
    case, machine.path.case = machine.path.case, None
    ended = body(item)
    machine.path.case = case
    return ended


def _resume(machine: Machine, jumped: Exit, ended: Exit | None) -> Exit | None:
    """Goes on with the paths that jumped here, and with those that simply came."""
    if not (jumps := machine.frame.jumps.pop(jumped, None)):
        return None if ended is jumped else ended
    land(machine, jumps if ended else [*jumps, jump(machine)])
    return None


def _summarise(machine: Machine, iterable: Value, body: Body, loop: Loop) -> None:
    outer_repetition = machine.repetition
    machine.loops += (loop,)
    machine.repetition *= 2
    may_differ = _run_turn(machine, iterable, body, loop) or _has_several_samples(iterable)
    may_differ = may_differ and not machine.effort.is_spent(machine.steps_taken)
    if may_differ and machine.repetition <= _MOST_REPETITION:
        loop.turn = 1
        _run_turn(machine, iterable, body, loop)
    machine.loops = machine.loops[:-1]
    machine.repetition = outer_repetition
    loop.is_over, loop.ended = True, now()


def _has_several_samples(iterable: Value) -> bool:
    if isinstance(iterable, Zipped):
        return any(map(_has_several_samples, iterable.iterables))
    if isinstance(iterable, Dict):
        return len(iterable.content) > 1
    return isinstance(iterable, Seq) and sum(map(is_tracked, iterable.content.values[:4])) > 1


def _worth_unrolling(items: list[Value], repetition: int, loop: Loop) -> bool:
    if len(items) > _MOST_NUMBERS_UNROLLED and all(
        type(item) is Const and isinstance(item.value, (int, float)) for item in items
    ):
        if len(items) > _MOST_NAMED_BY_NUMBER or not names_columns_by(
            loop.site.node, loop.variable
        ):
            return False
    if all(isinstance(item, Const) for item in items) and repetition == 1:
        return len(items) <= 5 * _MOST_UNROLLED  # Column names, each of which matters.
    return len(items) <= _MOST_UNROLLED and len(items) * repetition <= 4 * _MOST_REPETITION


def _run_turn(machine: Machine, iterable: Value, body: Body, loop: Loop) -> bool:
    """Returns whether another turn could go differently."""
    events, decisions = len(machine.trace.events), machine.decisions
    guard, before = machine.path.guard, machine.journal.snapshot()
    ended = _run_body(machine, body, element(machine, iterable, loop))
    ended = _resume(machine, Exit.CONTINUE, ended)
    _resume(machine, Exit.BREAK, ended)
    machine.path.guard = guard  # The loop may have no turns at all.
    machine.journal.release(before)
    widened = _widen(machine, before.contents, loop)
    if ended:
        return False
    scored = any(
        isinstance(e, (Evaluation, Score, Training)) for e in machine.trace.events[events:]
    )
    return scored or (widened and machine.decisions > decisions)


def _widen(machine: Machine, earlier: Contents, loop: Loop) -> bool:
    """Forgets the exact value of whatever each turn changes anew."""
    widened = False
    for cell, before in earlier.items():
        content = stored(cell)
        if isinstance(content, Items):
            content = Items(content.values, True)
        elif isinstance(content, Const) and before is not None:
            if not isinstance(before, Const) or before.value != content.value:
                content = before if is_tracked(before) else _varying(loop)
        machine.journal.write(cell, content)
        widened = widened or (isinstance(before, Const) and content is not before)
    return widened


def _varying(loop: Loop) -> Unknown:
    value = Quantity(None)
    # The second term tells the variables of one loop apart.
    value.amount = Amount.of(Counter(loop, loop.turn + 1)).plus(Amount.of(value))
    return value

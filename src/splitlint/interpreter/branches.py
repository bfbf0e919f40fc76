"""Conditions: deciding those that are constant, and joining the arms of the others."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, Any, NamedTuple

from splitlint.domain.events import Learn
from splitlint.interpreter.journal import Cell, Changes
from splitlint.interpreter.machine import Exit, Machine
from splitlint.interpreter.objects import Function, Instance
from splitlint.interpreter.values import (
    Const,
    Dict,
    Items,
    Seq,
    Table,
    Text,
    Unknown,
    Value,
    facts_of,
    is_none,
    settled,
    text_of,
)

if TYPE_CHECKING:
    import libcst as cst


class Arm(NamedTuple):
    run: Callable[[], Exit | None]
    conditions: tuple[tuple[Value, bool], ...] = ()


def truth(value: Value) -> bool | None:
    if isinstance(value, Const):
        return bool(value.value)
    if isinstance(value, Seq):
        return None if value.content.is_open else bool(value.content.values)
    if isinstance(value, Dict):
        return True if value.content and not value.is_open else None
    return True if value.is_always_true else None


def question(condition: Value) -> tuple[Hashable, bool]:
    """What a condition asks, and the answer for which it holds."""
    if isinstance(condition, Unknown) and condition.test:
        return condition.test
    return condition, True


def decide(machine: Machine, condition: Value) -> bool | None:
    decided = truth(condition)
    if decided is not None:
        machine.decisions += 1
        return decided
    asked, holds_for = question(condition)
    if assumed := machine.route.assumed.get(asked):
        answer, first_asked_at = assumed
        machine.route.retested.add(first_asked_at)
        return answer == holds_for
    machine.tested.append(condition)
    return None


def is_tracked(value: Value | None) -> bool:
    """Whether losing this value could lose a finding."""
    value = None if value is None else settled(value)
    if isinstance(value, Seq):
        return any(not isinstance(item, (Const, Text)) for item in value.content.values)
    if isinstance(value, Unknown):
        return bool(value.known)
    return value is not None and not isinstance(value, (Const, Text))


def join(preferred: Value | None, other: Value | None) -> Value | None:
    """One value for two paths: the preferred path's, unless that says nothing."""
    if preferred is None or other is None or preferred is other:
        return preferred or other
    if isinstance(preferred, Const):
        if isinstance(other, Const) and preferred.value == other.value:
            return preferred
        if (text := text_of(preferred)) is not None:
            return Text(text)
        if is_tracked(other) or (is_none(preferred) and not isinstance(other, Const)):
            return other
        return Unknown(facts_of([other]))
    return preferred


def choose(machine: Machine, values: list[Value]) -> Value:
    """One of the values that different paths gave."""
    tracked = list(dict.fromkeys(value for value in values if is_tracked(value)))
    if sum(_is_material(value) for value in tracked) > 1:
        route = machine.route
        route.arms_that_matter = max(route.arms_that_matter, len(tracked))
        return tracked[min(route.arm, len(tracked) - 1)]
    if len(tracked) > 1 and all(map(_is_statistic, tracked)):
        return Unknown(facts_of(tracked), inputs=tuple(tracked))
    chosen = tracked[0] if tracked else values[0]
    for value in values:
        chosen = join(chosen, value) or chosen
    return chosen


def _is_statistic(value: Value) -> bool:
    is_figure = isinstance(value, Unknown) and not (value.became or value.inputs)
    return is_figure and all(isinstance(fact, Learn) for fact in value.facts())


def run_arms(
    machine: Machine, arms: list[Arm], node: cst.CSTNode, *, is_exhaustive: bool
) -> Exit | None:
    """Runs every arm from the same state, and goes on from the one that the route prefers."""
    outcomes = [_try(machine, arm) for arm in arms]
    going_on = [index for index, (ended, _) in enumerate(outcomes) if ended is None]
    if not is_exhaustive and len(going_on) > 1 and node not in machine.route.doubted:
        going_on.pop()  # The arm that does nothing.
    ends = [ended for ended, _ in outcomes if ended is not None]
    ended = None if going_on else min(ends, key=lambda each: each.value)
    going_on = going_on or [[each for each, _ in outcomes].index(ended)]
    preferred = going_on[min(machine.route.arm, len(going_on) - 1)]

    kept = dict(outcomes[preferred][1])
    for index, (how, changes) in enumerate(outcomes):
        if index != preferred and how is not Exit.RAISE:
            for cell, content in changes.items():
                kept[cell] = _merge(cell, kept.get(cell, cell.content), content)
    for cell, content in outcomes[preferred][1].items():
        if any(cell not in changes for how, changes in outcomes if how is None):
            kept[cell] = _merge(cell, kept[cell], cell.content) if content is not None else None

    mattering = [i for i in going_on if any(map(_is_material, outcomes[i][1].values()))]
    if mattering and not machine.loops:
        for condition, answer in arms[preferred].conditions:
            if isinstance(condition, Unknown) and not condition.known:
                asked, holds_for = question(condition)
                machine.route.assumed[asked] = (answer == holds_for, node)
    if mattering and len(going_on) > 1 and not _depends_on_rows(arms):
        machine.route.arms_that_matter = max(machine.route.arms_that_matter, len(going_on))
    for cell, content in kept.items():
        machine.journal.write(cell, content)
    return ended


def run_aside(machine: Machine, run: Callable[[], Exit | None]) -> None:
    """Runs an unlikely path, such as an exception handler, and keeps only what it adds."""
    _, changes = _try(machine, Arm(run))
    for cell, content in changes.items():
        if cell.content is None:
            machine.journal.write(cell, content)


def _try(machine: Machine, arm: Arm) -> tuple[Exit | None, Changes]:
    depth = len(machine.conditions)
    machine.conditions.extend(arm.conditions)
    machine.journal.begin()
    ended = arm.run()
    del machine.conditions[depth:]
    return ended, machine.journal.roll_back()


def _merge(cell: Cell[Any], preferred: Any, other: Any) -> Any:
    if isinstance(cell, Seq):
        if preferred is other:
            return preferred
        before = cell.content.values
        if len(preferred.values) < len(before):  # What one path removes, we take to be gone.
            return preferred
        added = [value for value in other.values[len(before) :] if value not in preferred.values]
        kept, own = preferred.values[: len(before)], preferred.values[len(before) :]
        return Items((*kept, *_either(own, added)), True)
    if isinstance(cell, Dict):
        return {**other, **preferred}
    if isinstance(cell, Table) or not isinstance(preferred or other, Value):
        return preferred or other
    if preferred is cell.content and isinstance(preferred, Unknown) and is_tracked(other):
        return preferred if preferred.became else other
    return join(preferred, other)


def _either(own: tuple[Value, ...], others: list[Value]) -> list[Value]:
    """What two paths add to a list. If each adds a table of the same rows, it gets them once."""
    match [*map(settled, own)], [*map(settled, others)]:
        case [Table() as first], [Table() as second] if first.content.rows == second.content.rows:
            return [Table(first.content.beside(second.content))]
    return [*own, *others]


def _is_material(content: object) -> bool:
    """Whether another run, with this in place of its rival, could find something new."""
    if isinstance(content, Seq):
        return any(isinstance(item, Table) for item in content.content.values)
    if isinstance(content, Table):
        return not content.content.is_item
    if isinstance(content, Value):
        return not isinstance(content, (Const, Text, Unknown, Dict, Function, Instance))
    return isinstance(content, tuple) and not isinstance(content, Items)


def _depends_on_rows(arms: list[Arm]) -> bool:
    return any(
        isinstance(condition, Table) or bool(condition.facts())
        for arm in arms
        for condition, _ in arm.conditions
    )

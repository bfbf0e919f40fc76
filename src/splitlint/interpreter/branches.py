"""Running code once for each set of paths: the arms of a branch, and the cases of an operation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Container
from typing import Any, NamedTuple, TypeVar

from splitlint.domain.clock import now
from splitlint.domain.doubts import Cap
from splitlint.domain.guards import ALWAYS, NEVER, Guard, any_of
from splitlint.interpreter.conditions import guard_of, truth
from splitlint.interpreter.joins import Join
from splitlint.interpreter.journal import Contents, Slot, Snapshot
from splitlint.interpreter.machine import Exit, Jump, Machine, Outcome
from splitlint.interpreter.objects import Scope
from splitlint.interpreter.paths import OperationCase
from splitlint.interpreter.values import Value

_CASES = Cap(8, "combinations of alternatives for one operation")
_REPLAYED = Cap(20_000, "steps for further combinations of alternatives")
_STEPS_FOR_A_CASE = 10
_LARGEST_PATH = 80

# What an expression gives, how a statement ends, or None for one that runs off its end.
_Result = TypeVar("_Result", bound=Value | Exit | None)


class Arm(NamedTuple):
    guard: Guard
    run: Callable[[], Any]
    conditions: tuple[tuple[Value, bool], ...] = ()


def decide(machine: Machine, condition: Value, among: Guard) -> Guard:
    """Those of the paths `among` on which the condition holds."""
    diagram = machine.path.diagram
    is_related = not diagram.is_full or truth(condition) is not None
    holds = among & guard_of(diagram, condition) if is_related else among
    if not is_related or holds.size > among.size + _LARGEST_PATH:
        holds = among & diagram.ask(object())  # How it bears on earlier tests is forgotten.
    if holds is NEVER or holds is among:
        machine.decisions += 1
    else:
        machine.tested.append(condition)
    return holds


def run_arms(machine: Machine, arms: list[Arm]) -> Any:
    """Runs every arm from the same state. Returns their values joined, or how they all ended."""
    path, entry = machine.path, machine.path.guard
    arms = [arm for arm in arms if arm.guard is not NEVER]
    if len(arms) == 1:
        return arms[0].run()
    outcomes = []
    for arm in arms:
        depth, snapshot = len(machine.conditions), machine.journal.snapshot()
        machine.conditions.extend(arm.conditions)
        path.guard = arm.guard
        outcomes.append(_undo(machine, snapshot, arm.run()))
        del machine.conditions[depth:]
    path.guard = entry
    left = [
        arm.guard if isinstance(each.result, Exit) else arm.guard & ~each.guard
        for arm, each in zip(arms, outcomes, strict=True)
    ]
    going_on = entry & ~any_of(left)
    # To forget which paths have left only adds paths.
    path.guard = (
        entry if going_on is NEVER or going_on.size > entry.size + _LARGEST_PATH else going_on
    )
    return _converge(Join(machine, are_turns=bool(machine.loops)), outcomes)


def each_case(machine: Machine, operation: Callable[[], _Result]) -> _Result:
    """Runs an operation once for each combination of the alternatives that it turns out to read."""
    path, journal = machine.path, machine.journal
    outer, events, snapshot = path.case, len(machine.trace.events), journal.snapshot()
    case = path.case = OperationCase(path.guard, snapshot.taken)
    result = operation()
    if case.chosen is ALWAYS:
        journal.release(snapshot)
    else:
        result = _further_cases(machine, operation, case, (snapshot, events, result))
    path.case = outer
    return result


def _further_cases(
    machine: Machine,
    operation: Callable[[], Any],
    case: OperationCase,
    run: tuple[Snapshot, int, Any],
) -> Any:
    path, entry = machine.path, case.entry
    snapshot, events, result = run
    outcomes: list[Outcome] = []
    remaining, count, questions = entry, 1, None
    while True:
        remaining &= case.wanted & ~case.chosen
        # A test of a value that each run makes anew would offer its first arm again and again.
        is_stuck = case.read_own and questions not in (None, path.diagram.questions)
        is_last = remaining is NEVER or is_stuck or _is_capped(machine, count)
        if is_last and not outcomes:
            machine.journal.release(snapshot)
            path.guard = entry
            return result
        outcome = _undo(machine, snapshot, result)
        if case.is_void:
            del machine.trace.events[events:]
        else:
            outcomes.append(outcome)
        if is_last:
            break
        count, questions = count + 1, path.diagram.questions
        events, snapshot = len(machine.trace.events), machine.journal.snapshot()
        case = path.case = OperationCase(entry, snapshot.taken, case.taken)
        path.guard = remaining
        replayed, steps = machine.steps_replayed, machine.steps_taken
        result = operation()
        machine.steps_replayed = replayed + machine.steps_taken - steps + _STEPS_FOR_A_CASE
    path.case, path.guard = None, entry
    return _converge(Join(machine), outcomes)


def _is_capped(machine: Machine, cases: int) -> bool:
    return (
        machine.note_cap(_CASES, cases + 1)
        or machine.note_cap(_REPLAYED, machine.steps_replayed)
        or machine.path.diagram.is_full
        or machine.effort.is_spent(machine.steps_taken)
    )


def _undo(machine: Machine, snapshot: Snapshot, result: Any) -> Outcome:
    return Outcome(machine.path.guard, machine.journal.restore(snapshot), now(), result)


def _converge(
    join: Join,
    outcomes: list[Outcome],
    dead: Container[Slot[Any]] = (),
    start: Contents | None = None,
) -> Any:
    going_on = [each for each in outcomes if not isinstance(each.result, Exit)]
    if not going_on:
        return min((each.result for each in outcomes), key=lambda ended: ended.value)
    path = join.machine.path
    case, path.case = path.case, None  # Nothing that a join reads is a choice of a path.
    is_full = path.diagram.is_full
    going_on = [
        e._replace(guard=ALWAYS if is_full else e.guard.among(path.guard)) for e in going_on
    ]
    join.states(going_on, dead, start or {})
    values = [(each.guard, each.result) for each in going_on if each.result is not None]
    result = join.values(values) if values else None
    path.case = case
    return result


def jump(machine: Machine, value: Value | None = None) -> Jump:
    """Sets the present paths aside, with their state, until the run gets to where they go."""
    return Jump(machine.path.guard, machine.journal.snapshot(), value)


def land(machine: Machine, jumps: list[Jump], left: Scope | None = None) -> Value | None:
    """Goes on from the paths that jumped here, and returns the values that they brought.

    `left` is a scope that nothing can read any more.
    """
    for each in reversed(jumps):
        machine.journal.release(each.state)
    if len(jumps) == 1 and not jumps[0].state.contents:
        machine.path.guard = jumps[0].guard
        return jumps[0].value
    outcomes = [Outcome(e.guard, e.state.contents, e.state.taken, e.value) for e in jumps]
    machine.path.guard = any_of(each.guard for each in jumps)
    join = Join(machine, are_turns=bool(machine.loops))
    dead = set(left.cells.values()) if left else ()
    return _converge(join, outcomes, dead, outcomes[0].contents)  # type: ignore[no-any-return]


def run_aside(machine: Machine, run: Callable[[], Exit | None]) -> None:
    """Runs a path that is taken not to happen, and keeps only the names that it adds."""
    frame, guard, snapshot = machine.frame, machine.path.guard, machine.journal.snapshot()
    jumps = frame.jumps
    frame.jumps = defaultdict(list)
    run()
    for each in (each for pending in frame.jumps.values() for each in pending):
        machine.journal.release(each.state)
    frame.jumps, machine.path.guard = jumps, guard
    for slot, content in machine.journal.restore(snapshot).items():
        if slot.alternatives is None and slot.content is None:
            machine.journal.write(slot, content)

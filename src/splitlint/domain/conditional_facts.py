"""Facts that reach a value on some paths only."""

from __future__ import annotations

from splitlint.domain.events import Event, Learn
from splitlint.domain.facts import UNNAMED, Conditional, Fact, Facts, LookAhead, Origin, without
from splitlint.domain.guards import ALWAYS, NEVER, Guard

# The facts that can be the cause of a finding. Others are simply kept at a join.
_GUARDED = (Conditional, Learn, LookAhead, Origin)


def guards_in(facts: Facts) -> dict[Fact, Guard]:
    """Where each fact holds, for those that do not hold everywhere."""
    stated: dict[Fact, Guard] = {}
    recorded: dict[Fact, Guard] = {}
    for each in facts:
        if type(each) is Conditional:
            if (earlier := stated.setdefault(each.fact, each.guard)) is not each.guard:
                stated[each.fact] = earlier | each.guard
        elif isinstance(each, Event) and each.guard is not ALWAYS:
            recorded[each] = each.guard
    return recorded | stated


def holding(facts: Facts, guard: Guard) -> Facts:
    """Without those that no path which meets the guard has."""
    if guard is ALWAYS:
        return facts
    absent = [fact for fact, own in guards_in(facts).items() if not own.agrees(guard)]
    return facts.difference(absent) if absent else facts


def unconditional(facts: Facts) -> Facts:
    """For what another run left in a file: this run's conditions say nothing of that one's."""
    events = (each for each in facts if isinstance(each, Event) and each.guard is not ALWAYS)
    return without(facts, Conditional).union(Conditional(each, ALWAYS) for each in events)


def join_facts(first: tuple[Guard, Facts], second: tuple[Guard, Facts]) -> Facts:
    """The facts of both paths, each with the guard under which the value has it."""
    if first[1] is second[1] or first[1] == second[1]:
        return first[1]
    differing = {
        each.fact if type(each) is Conditional else each
        for each in first[1] ^ second[1]
        if isinstance(each, _GUARDED) and each != UNNAMED
    }
    both = first[1] | second[1]
    if not differing:
        return both
    guards = dict.fromkeys(differing, NEVER)
    for path, facts in (first, second):
        own = guards_in(facts)
        for fact in differing & facts:
            guards[fact] |= path & own.get(fact, ALWAYS)
    outdated = [each for each in both if type(each) is Conditional and each.fact in differing]
    return both.difference(outdated).union(map(Conditional._make, guards.items()))

"""Objects that matter only through their methods, and calls that hand values on."""

from __future__ import annotations

from splitlint.flow.containers import entries_of
from splitlint.flow.values import Dict, Seq, Unknown, Value
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.kinds import Thing, thing_of
from splitlint.libraries.roles.metrics import scored


@handles("object")
def make_object(invocation: Invocation) -> Value:
    return Thing(invocation)


@handles("pass-through")
def pass_through(invocation: Invocation) -> Value:
    given = invocation.call.args
    return given[0] if len(given) == 1 else Seq(given, "tuple", invocation.call.is_open)


@handles("mapping")
def mapping(invocation: Invocation) -> Value:
    return Dict(entries_of(invocation.context.machine, invocation.call))


@handles("tally")
def tally(invocation: Invocation) -> Value | None:
    """A metric object is given batches of predictions, and is later asked for their score."""
    if (scorer := thing_of(invocation.subject)) is None:
        return None
    context = invocation.context
    result = scored(context, invocation.call, "lower" if scorer.made.has("lower") else "higher")
    if result.known:
        context.write(scorer.learned, result.known)
    return Unknown(scorer.facts())

"""Calls that hand values on."""

from __future__ import annotations

from splitlint.interpreter.objects import Bound
from splitlint.interpreter.python.containers import entries_of
from splitlint.interpreter.values import Dict, Seq, Value
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.specs.roles import Role, Trait


@handles(Role.SCORE_MODEL)
def score_model(invocation: Invocation) -> Value | None:
    model, features = invocation.given("model"), invocation.given("features")
    if model is None or features is None:
        return None
    machine, call = invocation.context.machine, invocation.call.passing(features)
    if invocation.has(Trait.PREDICTS):
        return machine.call(model, call)
    return machine.call_method(model, "score", call)


@handles(Role.PARTIAL)
def partial(invocation: Invocation) -> Value:
    return Bound(invocation.subject, [], dict(invocation.call.kwargs))


@handles(Role.PASS_THROUGH)
def pass_through(invocation: Invocation) -> Value:
    given = invocation.call.args
    return given[0] if len(given) == 1 else Seq(given, "tuple", invocation.call.is_open)


@handles(Role.MAPPING)
def mapping(invocation: Invocation) -> Value:
    return Dict(entries_of(invocation.context.machine, invocation.call))

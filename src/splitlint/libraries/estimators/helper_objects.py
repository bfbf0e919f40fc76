"""Calls that hand values on."""

from __future__ import annotations

from splitlint.interpreter.python.containers import entries_of
from splitlint.interpreter.values import Dict, Seq, Value
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.specs.roles import Role


@handles(Role.SCORE_MODEL)
def score_model(invocation: Invocation) -> Value | None:
    model, features = invocation.given("model"), invocation.given("features")
    if model is None or features is None:
        return None
    return invocation.context.machine.call_method(model, "score", invocation.call.passing(features))


@handles(Role.PASS_THROUGH)
def pass_through(invocation: Invocation) -> Value:
    given = invocation.call.args
    return given[0] if len(given) == 1 else Seq(given, "tuple", invocation.call.is_open)


@handles(Role.MAPPING)
def mapping(invocation: Invocation) -> Value:
    return Dict(entries_of(invocation.context.machine, invocation.call))

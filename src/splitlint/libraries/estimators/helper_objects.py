"""Objects that matter only through their methods, and calls that hand values on."""

from __future__ import annotations

from splitlint.interpreter.python.containers import entries_of
from splitlint.interpreter.values import Dict, Seq, Unknown, Value
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.transformers import make
from splitlint.libraries.library_values import Thing, thing_of
from splitlint.libraries.scoring.metrics import scored
from splitlint.libraries.specs.roles import Role, Trait


@handles(Role.OBJECT)
def make_object(invocation: Invocation) -> Value:
    return Thing(invocation)


@handles(Role.SETTER)
def setter(invocation: Invocation) -> Value | None:
    thing, name = thing_of(invocation.subject), invocation.name.removeprefix("set")
    if thing is None or not invocation.call.values:
        return None
    made, given = thing.made, {name[:1].lower() + name[1:]: invocation.call.values[0]}
    call = made.call._replace(kwargs=made.call.kwargs | given)
    if remade := thing_of(make(Invocation(made.context, made.model, made.name, call))):
        thing.made, thing.steps = remade.made, remade.steps or thing.steps
    return invocation.subject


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


@handles(Role.TALLY)
def tally(invocation: Invocation) -> Value | None:
    """A metric object is given batches of predictions, and is later asked for their score."""
    if (scorer := thing_of(invocation.subject)) is None:
        return None
    context = invocation.context
    result = scored(context, invocation.call, "lower" if scorer.made.has(Trait.LOWER) else "higher")
    if not invocation.call.values:
        return Unknown(scorer.facts())
    context.write(scorer.learned, result.known)
    return result

"""Training by the gradient of a function, as in JAX."""

from __future__ import annotations

from splitlint.domain.events import Score, in_order
from splitlint.interpreter.values import Seq, Unknown, Value, items_of
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.hand_written_models import WeightArrays
from splitlint.libraries.estimators.networks import apply_gradients, gradient_step
from splitlint.libraries.estimators.training import evaluations_in
from splitlint.libraries.library_objects import LibraryObject, State, object_of
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import tables_in


@handles(Role.GRADIENT_OF)
def gradient_of(invocation: Invocation) -> Value | None:
    """`grad(loss)(weights, X, y)` is taken to train whatever `loss` applies to the rows."""
    context, call = invocation.context, invocation.call
    owner = object_of(invocation.receiver, LibraryObject)
    if owner is None or (function := owner.made.given("objective")) is None:
        return None
    result = context.machine.call(function, call)
    loss = next(iter(items_of(result)), result)  # The rest of a tuple is only passed along.
    step = Invocation(context, invocation.model, invocation.name, call.passing(), loss)
    gradient_step(step)
    apply_gradients(step)
    models = [each.evaluation.model for each in in_order(Score, loss.facts())]
    models += [each.model for each in evaluations_in(loss)]
    if not models and (given := tables_in(call.args[1:])):  # The weights are plain arrays.
        models = [weights := WeightArrays.holding(State(step))]
        weights.train(call.site, given[0], given[1] if len(given) > 1 else None)
    # As a fact, a training marks the arrays that these gradients go into.
    arrays = (each for each in models if isinstance(each, WeightArrays))
    gradients = Unknown(frozenset(last for each in arrays for last in each.trainings[-1:]))
    if invocation.has(Trait.WITH_PARAMETERS):
        return Seq([result, gradients], "tuple")
    return Seq([gradients, Unknown()], "tuple") if owner.made.constant("with_extra") else gradients

"""Cross-validation whose own folds can move forward in time."""

from __future__ import annotations

from splitlint.interpreter.values import Table, Value
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.cross_validation import cross_validate
from splitlint.libraries.estimators.training import Predictor
from splitlint.libraries.library_objects import Splitter, object_of
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.specs.schema import CallModel

_FORWARD = CallModel((), Role.SPLITTER, traits=(Trait.FORWARD,))


@handles(Role.BACKTEST)
def backtest(invocation: Invocation) -> Value | None:
    context, name, call = invocation.context, invocation.name, invocation.call
    added: dict[str, Value] = {}
    scheme = invocation.constant("scheme", "TimeSeries")
    if invocation.given("folds") is None and scheme == "TimeSeries":
        splitter = Splitter(Invocation(context, _FORWARD, name, call.passing()))
        added[invocation.parameters_of("folds")[0]] = splitter
    model = object_of(invocation.given("model"), Predictor)
    if invocation.given("features") is None and model and model.trainings:
        added[invocation.parameters_of("features")[0]] = Table(model.trainings[-1].features)
    call = call._replace(kwargs=call.kwargs | added)
    # A forecaster is not given the rows that it predicts, so a plain model stands in for it.
    plain = invocation.model._replace(arguments=(("model", ()), *invocation.model.arguments))
    return cross_validate(Invocation(context, plain, name, call))

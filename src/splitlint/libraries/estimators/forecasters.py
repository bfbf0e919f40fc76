"""What forecasters do beyond `fit` and `predict`."""

from __future__ import annotations

from splitlint.domain.facts import Forecast
from splitlint.interpreter.values import Unknown, Value
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.training import Predictor
from splitlint.libraries.library_objects import object_of
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import as_data


@handles(Role.UPDATE)
def update(invocation: Invocation) -> Value | None:
    """A walk forward hands over each row once it is forecast, so only other calls count."""
    context, model = invocation.context, object_of(invocation.subject, Predictor)
    data = as_data(context, invocation.given("features"), invocation.site)
    is_walking = bool(context.machine.loops) or data is None or data.is_item
    if model is None or data is None or is_walking or not invocation.constant("enabled", True):
        return invocation.subject
    model = model.clone(fitted=True) if invocation.has(Trait.FIT_COPIES) else model
    model.train(invocation.site, data, None, continues=True)
    return model


@handles(Role.FIT_AND_FORECAST)
def fit_and_forecast(invocation: Invocation) -> Value | None:
    model = object_of(invocation.subject, Predictor)
    data = as_data(invocation.context, invocation.given("features"), invocation.site)
    if model is None:
        return None
    if data is not None:
        model.train(invocation.site, data, None)
    return Unknown(frozenset({Forecast(model, model.trainings, invocation.site)}))


@handles(Role.PREDICT_IN_SAMPLE)
def predict_in_sample(invocation: Invocation) -> Value | None:
    model = object_of(invocation.subject, Predictor)
    if model is None or not model.trainings:
        return None
    return model.predict(invocation, model.trainings[-1].features)

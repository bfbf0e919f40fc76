"""The methods of estimators: fitting, transforming, predicting and scoring."""

from __future__ import annotations

from splitlint.domain.facts import Forecast
from splitlint.interpreter.values import NONE, Dict, Seq, Table, Unknown, Value, facts_of
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.early_stopping import watched_sets
from splitlint.libraries.estimators.estimator import Estimator
from splitlint.libraries.estimators.models import Model
from splitlint.libraries.estimators.training import features_and_labels
from splitlint.libraries.estimators.unknown_estimators import estimator_of
from splitlint.libraries.library_objects import Component, object_of
from splitlint.libraries.library_values import Holdout
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import as_data


@handles(Role.FIT)
def fit(invocation: Invocation) -> Value | None:
    if (estimator := estimator_of(invocation)) is None:
        return None
    call = invocation if invocation.given("features") else estimator.made  # `OLS(y, X).fit()`
    if (features := call.given("features")) is None:
        return None
    data, labels = features_and_labels(
        invocation.context, features, call.given("labels"), invocation.site
    )
    if call is invocation and call.given("label_column"):  # `train(x=names, y="price", ...)`
        estimator.set_options(
            {slot: call.given(slot) or NONE for slot in ("label_column", "inputs")}
        )
    result = invocation.subject
    if estimator.made.has(Trait.FIT_COPIES) and result is estimator:
        result = estimator = estimator.clone()
    result = estimator.fit(invocation, data, labels) or result
    if invocation.has(Trait.TRANSFORMS):
        return estimator.transform(invocation, data)
    return estimator.predict(invocation, data) if invocation.has(Trait.PREDICTS) else result


@handles(Role.TRAIN)
def train_function(invocation: Invocation) -> Value | None:
    """A function that makes a model and trains it."""
    if (features := invocation.given("features")) is None:
        return None
    model = Model(invocation)
    model.fit_weights(
        invocation, *features_and_labels(invocation.context, features, None, invocation.site)
    )
    return model


@handles(Role.TRANSFORM)
def transform(invocation: Invocation) -> Value | None:
    if isinstance(invocation.subject, Table) or invocation.given("features") is None:
        return None
    estimator = estimator_of(invocation)
    data = as_data(invocation.context, invocation.given("features"), invocation.site)
    if estimator is None or data is None:
        return None
    return Table(data) if invocation.has(Trait.INVERSE) else estimator.transform(invocation, data)


@handles(Role.PREDICT, Role.SCORE)
def predict(invocation: Invocation) -> Value | None:
    if isinstance(invocation.subject, Table) or (estimator := estimator_of(invocation)) is None:
        return None
    made, scores = estimator.made, invocation.model.role is Role.SCORE
    given = invocation.given("features")
    if given is None and made is not invocation:
        watched = made.given("watched")  # `Trainer(eval_dataset=...).evaluate()`
        given = watched.held_out if isinstance(watched, Holdout) else watched if scores else None
    if made.has(Trait.FORECASTS) and not isinstance(given, Table):
        forecast = Forecast(estimator, estimator.content.trainings, invocation.site)
        return Unknown(frozenset({forecast}))
    if given is None:
        return Unknown(estimator.facts())
    if scores and isinstance(given, Dict) and made.given("watched"):  # Several sets, by name.
        sets = watched_sets(invocation, given)
        return Unknown(facts_of(estimator.score(invocation, each) for each in sets))
    data, labels = features_and_labels(invocation.context, given, None, invocation.site)
    result = estimator.score(invocation, data) if scores else estimator.predict(invocation, data)
    if invocation.has(Trait.WITH_LABELS):
        return Seq([result, Table(labels or data.selecting(()))], "tuple")
    return Seq([result], is_open=True) if invocation.has(Trait.BY_STAGE) else result


@handles(Role.ADD_STEP)
def add_step(invocation: Invocation) -> Value:
    if (model := object_of(invocation.subject, Estimator)) and (step := invocation.given("step")):
        model.update(steps=(*model.steps, Component(step)))
    return invocation.subject

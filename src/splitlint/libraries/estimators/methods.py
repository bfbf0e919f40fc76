"""The methods of estimators: fitting, transforming, predicting and scoring."""

from __future__ import annotations

from splitlint.domain.events import Choice, Direction
from splitlint.domain.facts import NO_FACTS, Facts, Origin, Written, of_type, only, without
from splitlint.domain.table import Data
from splitlint.domain.text_patterns import GAP
from splitlint.hints import words
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import NONE, Dict, Seq, Table, Unknown, Value, facts_of, text_of
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.cross_validation import calibrate, search, tune_inside
from splitlint.libraries.estimators.early_stopping import (
    hold_back_tail,
    log_curves,
    run_own_callbacks,
    watch,
    watched_sets,
)
from splitlint.libraries.estimators.networks import learned_by_layers
from splitlint.libraries.estimators.training import (
    evaluate,
    evaluations_in,
    features_and_labels,
    predictions,
    train,
)
from splitlint.libraries.estimators.transformers import (
    fit_step,
    fit_transformer,
    make,
    step_call,
    through_branches,
    through_step,
    transformed,
)
from splitlint.libraries.library_values import Forecast, Packed, Thing, thing_of
from splitlint.libraries.scoring.scores import score
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables import column_names
from splitlint.libraries.tables.coercion import as_data, influences
from splitlint.libraries.tables.query_strings import formula_columns

_CURVES = ("loss", "acc", "accuracy", "auc", "mae", "mse", "f1")
_TRANSFORMING = (Role.TRANSFORMER, Role.SIDE_BY_SIDE)


def estimator(invocation: Invocation) -> Thing | None:
    """The receiver, which is taken to be an estimator of some kind if it is unknown."""
    subject = invocation.subject
    if thing := thing_of(subject):
        return thing
    thing = Thing(invocation, Role.UNKNOWN)
    if isinstance(subject, Unknown):
        thing.settings = only(subject.known, Choice)
        subject.became = thing
    elif isinstance(subject, Instance):
        subject.delegate = thing
    else:
        return None
    return thing


def _given_data(thing: Thing, invocation: Invocation) -> tuple[Data, Data | None] | None:
    call = invocation if invocation.given("features") else thing.made
    features = call.given("features")
    if features is None or (call is thing.made and invocation.model.role is not Role.FIT):
        return None
    context, site = invocation.context, invocation.site
    return features_and_labels(context, features, call.given("labels"), site)


def _named_columns(thing: Thing, data: Data, labels: Data | None) -> tuple[Data, Data | None]:
    """For a model that is given one table, and told which of its columns are which."""
    made = thing.made
    if made.has(Trait.IGNORES_FEATURES):
        return data.selecting(()), labels
    if formula := text_of(made.given("formula")):
        label, features = formula_columns(formula)
        selected = data.selecting(features).vague(None, unless=GAP not in formula)
        return selected, data.selecting(label)
    if name := text_of(made.get("feature_column")):
        column = data.column(name)
        packed = of_type(Packed, column.facts)
        features_data = column
        if packed:
            features_data = packed[0].data.influenced(influences(column.facts))
            features_data = features_data._replace(rows=data.rows, copies=data.copies)
        label_name = text_of(made.get("label_column"))
        return features_data, data.column(label_name) if label_name else None
    if made.has(Trait.LISTED_INPUTS) and (label_name := text_of(made.get("label_column"))):
        listed = Seq(name for name, _ in thing.steps)
        past = without(data.column_facts(label_name), Origin, Written)
        inputs = column_names.select(data, listed, made.site) if thing.steps else data.selecting(())
        return inputs.setting("", past), data.column(label_name)
    if label_name := text_of(made.given("label_column")):
        return column_names.drop(data, made.given("label_column") or NONE, made.site), data.column(
            label_name
        )
    return data, labels


@handles(Role.ADD_INPUT)
def add_input(invocation: Invocation) -> Value:
    if (model := thing_of(invocation.subject)) and (name := invocation.given("name")):
        model.steps.append((name, None))
    return invocation.subject


@handles(Role.FIT)
def fit(invocation: Invocation) -> Value | None:
    thing = estimator(invocation)
    if thing is None or (given := _given_data(thing, invocation)) is None:
        return None
    data, labels = given
    result: Value = invocation.subject
    if thing.made.has(Trait.FIT_COPIES) and isinstance(result, Thing):
        result = thing = thing.clone()
    if thing.role is Role.PIPELINE:
        _fit_pipeline(thing, invocation, data, labels)
    elif thing.role is Role.SIDE_BY_SIDE:
        through_branches(thing, invocation, data, labels, fits=True)
    elif thing.role is Role.SEARCH:
        search(thing, invocation, data, labels)
    elif thing.role is Role.TRANSFORMER:
        tune_inside(thing, invocation, data, labels)
        fit_transformer(thing, invocation, data, labels)
    elif thing.role is Role.UNKNOWN and invocation.has(Trait.TRANSFORMS):
        fit_transformer(thing, invocation, data, labels)
    elif thing.role is Role.CALIBRATOR and thing.steps:
        if not calibrate(thing, invocation, data):
            _fit_pipeline(thing, invocation, data, labels)
    elif thing.role is not Role.RESAMPLER:
        tune_inside(thing, invocation, data, labels)
        history = _fit_model(thing, invocation, data, labels)
        result = history if thing.made.has(Trait.GIVES_HISTORY) else result
    if invocation.has(Trait.TRANSFORMS):
        return _transform(thing, invocation, data)
    return _predict(thing, invocation, data) if invocation.has(Trait.PREDICTS) else result


def _fit_pipeline(thing: Thing, invocation: Invocation, data: Data, labels: Data | None) -> None:
    context, steps = invocation.context, [step for step, _ in thing.steps]
    for step in steps[:-1]:
        data = through_step(invocation, step, data, labels, fits=True)
    if steps:
        if last := thing_of(steps[-1]):
            last.settings |= thing.settings
        fit_step(context, steps[-1], invocation.call, data, labels)
    context.write(thing.learned, facts_of(steps))


def _fit_model(thing: Thing, invocation: Invocation, data: Data, labels: Data | None) -> Value:
    data, labels = _named_columns(thing, data, labels)
    data, tail = hold_back_tail(invocation, data.influenced(learned_by_layers(thing)))
    context, site = invocation.context, invocation.site
    if earlier := thing_of(invocation.given("earlier")):
        context.write(thing.trainings, earlier.trainings.content)
    continues = invocation.has(Trait.CONTINUES) or bool(earlier)
    training = train(thing, context, site, data, labels, continues=continues)
    if training.forecasts:
        training.exogenous = _beside_series(data, labels, invocation, thing.made)
    training.may_be_bounded = not training.is_known and (
        len(invocation.call.args) > 3 or any(map(words.is_bound, invocation.call.kwargs))
    )
    # A model of unknown origin counts as made by its first training, whose rows do not carry over.
    is_constructed = thing.made.model.role != invocation.model.role
    watched = invocation.given("watched") or (
        thing.made.given("watched") if is_constructed else None
    )
    sets = [tail] if tail and watched is None else watched_sets(invocation, watched)
    thing.curves = watch(thing, invocation, sets)
    log_curves(invocation, watched, thing.curves)
    run_own_callbacks(thing, invocation, data, labels)
    curves = Unknown(frozenset(thing.curves))
    history = Unknown()
    history.children = {"history": Dict({f"val_{name}": curves for name in _CURVES})}
    return history


def _beside_series(data: Data, labels: Data | None, *calls: Invocation) -> Facts:
    """The regressors of a forecaster: its named columns, and the calls' other arguments."""
    others = [v for each in calls for v in each.call.values if v is not each.given("features")]
    named = data.dropping([""]).facts if labels else NO_FACTS  # The series' own past has no name.
    return facts_of(others) | named


@handles(Role.TRAIN)
def train_function(invocation: Invocation) -> Value | None:
    """A function that makes a model and trains it."""
    thing = make(invocation)
    if not isinstance(thing, Thing) or invocation.given("features") is None:
        return None
    thing.role = Role.MODEL
    given = features_and_labels(
        invocation.context, invocation.given("features"), None, invocation.site
    )
    _fit_model(thing, invocation, *given)
    return thing


@handles(Role.TRANSFORM)
def transform(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    if isinstance(subject, Table) or invocation.given("features") is None:
        return None
    thing = estimator(invocation)
    data = as_data(invocation.context, invocation.given("features"), invocation.site)
    if thing is None or data is None:
        return None
    if invocation.has(Trait.INVERSE):
        return Table(data)
    return _transform(thing, invocation, data)


def _transform(thing: Thing, invocation: Invocation, data: Data) -> Value:
    if thing.role in (Role.PIPELINE, Role.SEARCH):
        for step, _ in thing.steps:
            data = through_step(invocation, step, data, None, fits=False)
        return Table(data)
    if thing.role is Role.SIDE_BY_SIDE:
        return Table(through_branches(thing, invocation, data, None, fits=False))
    if thing.role is Role.UNKNOWN and (trainings := thing.trainings.content):
        # It was fitted as if it were a model, and now turns out to transform.
        as_fitted = Invocation(
            invocation.context,
            invocation.model,
            "fit",
            invocation.call._replace(site=trainings[-1].site),
        )
        fit_transformer(thing, as_fitted, trainings[-1].features, None)
        invocation.context.write(thing.trainings, ())
    if thing.role is Role.MODEL and thing.made.get("feature_column"):
        predicted = _predict(thing, invocation, data)
        return Table(data.setting("prediction", predicted.facts()))
    result = transformed(thing, invocation, data)
    is_own_function = thing.made.given("function") is not None
    keeps_frame = thing.made.has(Trait.KEEPS_FRAME) or data.form == "series" or is_own_function
    return Table(result if keeps_frame else result._replace(form="array"))


def _last_step(thing: Thing, invocation: Invocation, data: Data) -> tuple[Value, Data]:
    for step, _ in thing.steps[:-1]:
        data = through_step(invocation, step, data, None, fits=False)
    return thing.steps[-1][0], data


def _predict(thing: Thing, invocation: Invocation, data: Data, *, scores: bool = False) -> Value:
    context = invocation.context
    if (
        thing.role in (Role.PIPELINE, Role.SEARCH, Role.CALIBRATOR)
        and thing.steps
        and not thing.trainings.content
    ):
        step, data = _last_step(thing, invocation, data)
        return step_call(context, step, "score" if scores else "predict", invocation.call, data)
    if thing.role in _TRANSFORMING:
        return Unknown(thing.facts())
    evaluation = evaluate(thing, context, invocation.site, _named_columns(thing, data, None)[0])
    if scores:
        better: Direction | None = "higher" if invocation.name == "score" else None
        return Unknown(frozenset({score(context, evaluation, invocation.site, better)}))
    return Table(predictions(thing, evaluation))


@handles(Role.PREDICT, Role.SCORE)
def predict(invocation: Invocation) -> Value | None:
    if isinstance(invocation.subject, Table) or (thing := estimator(invocation)) is None:
        return None
    context, scores = invocation.context, invocation.model.role is Role.SCORE
    given = invocation.given("features")
    if given is None and scores:
        given = thing.made.given("watched") if thing.made is not invocation else None
    if thing.made.has(Trait.FORECASTS) and not isinstance(given, Table):
        return Unknown(frozenset({Forecast(thing, thing.trainings.content, invocation.site)}))
    if given is None or (thing.role is Role.SCORER and scores):
        return context.machine.call(thing, invocation.call) if given else Unknown(thing.facts())
    data, _ = features_and_labels(context, given, None, invocation.site)
    result = _predict(thing, invocation, data, scores=scores)
    if invocation.has(Trait.BY_STAGE):
        for evaluation in evaluations_in(result):
            evaluation.is_staged = True
        return Seq([result], is_open=True)
    return result

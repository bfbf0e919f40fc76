"""Calls that no model describes, and that train or apply a model by what they are given."""

from __future__ import annotations

from splitlint.domain.doubts import Reason, doubt
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.table import Data
from splitlint.hints.callee_names import is_assessing, is_optimiser, is_predicting, is_training
from splitlint.hints.row_names import purpose
from splitlint.hints.word_lists import words
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import Table, Unknown, Value, settled
from splitlint.libraries.context import Context
from splitlint.libraries.estimators.training import Predictor, features_and_labels
from splitlint.libraries.library_objects import object_of
from splitlint.libraries.library_values import Labelled
from splitlint.libraries.scoring.scores import score
from splitlint.libraries.scoring.unknown_metrics import guessing_a_score
from splitlint.libraries.specs.catalogue import Catalogue
from splitlint.libraries.specs.roles import Role
from splitlint.libraries.specs.schema import CallModel
from splitlint.libraries.tables.coercion import tables_in


def method_like(catalogue: Catalogue, name: str, call: Call) -> CallModel | None:
    """`learner.train(X, y)` is its `fit`, and `learner.classify(X)` its `predict`."""
    given = [settled(each) for each in (call.args[:1] or call.kwargs.values())]
    if not any(isinstance(each, (Table, Labelled)) for each in given):
        return None
    if is_predicting(name):
        return catalogue.method("predict", "estimator")
    # `train_test_split` and `get_train_set` only mention training.
    trains = is_training(name) and is_training(words(name)[0])
    return catalogue.method("fit", "estimator") if trains else None


def with_data_by_position(model: CallModel, call: Call) -> Call:
    """`fit(X_train=a, y_train=b)`: under any keywords, features come first and labels second."""
    if model.role not in (Role.FIT, Role.PREDICT, Role.SCORE, Role.TRANSFORM):
        return call
    known = {name for _, names in model.arguments for name in names} | {*model.parameters}
    given = {
        name: value
        for name, value in call.kwargs.items()
        if name not in known and isinstance(settled(value), (Table, Labelled))
    }
    features = dict(model.arguments).get("features", ())
    if not given or call.args or not call.kwargs.keys().isdisjoint(features):
        return call
    # `fit(valid_data=v, train_data=t)` only watches `v`.
    own = [name for name in given if purpose(name) in (None, "train")] or list(given)
    first, *others = tables_in(given[name] for name in own)
    labels = [name for name, data in zip(own[1:], others, strict=True) if _are_twins(first, data)]
    names = sorted([own[0], *labels[:1]], key=lambda name: name.lower().startswith("y"))
    kwargs = {name: value for name, value in call.kwargs.items() if name not in names}
    return call._replace(args=[given[name] for name in names], kwargs=kwargs)


def _are_twins(features: Data, labels: Data) -> bool:
    return features.rows.parts == labels.rows.parts and purpose_of(features.rows) in (
        purpose_of(labels.rows),
        None,
    )


def train_or_assess(context: Context, name: str, call: Call) -> Value | None:
    """`run_epoch(net, loader, optimizer)` trains `net`, and `evaluate(net, loader)` scores it."""
    model = next(filter(None, (object_of(each, Predictor) for each in call.values)), None)
    given = [each for each in call.values if _is_data(each)] if model else []
    if model is None or not given:
        return None
    site, short = call.site, name.rpartition(".")[2]
    # `plot_training_curve(model, X)` only mentions training, and a fitted estimator is done.
    is_named = is_training(short) and any(map(is_training, (words(short)[0], words(short)[-1])))
    is_open = model.keeps_weights or not model.trainings
    trains = is_open and (is_named or any(map(_is_optimiser, call.values)))
    if not trains and not (model.trainings and is_assessing(short)):
        return None
    data, labels = features_and_labels(context, given[0], None, site)
    if not trains:
        with guessing_a_score(context, site, name):
            return Unknown(frozenset({score(context, model.evaluate(site, data), site)}))
    # `run_epoch(net, test_loader, optimizer, train=False)` may well change nothing.
    if purpose_of(data.rows) in ("test", "validation"):
        return None
    labels = labels or next((e for e in tables_in(given[1:2]) if _are_twins(data, e)), None)
    model.train(site, data, labels, doubts=doubt(Reason.GUESSED_TRAINING, site, name))
    return None


def _is_data(value: Value) -> bool:
    value = settled(value)
    if isinstance(value, Unknown):  # A loader of a dataset that we do not know.
        return value.made_by is not None and purpose(value.name) is not None
    return isinstance(value, (Table, Labelled))


def _is_optimiser(value: Value) -> bool:
    return isinstance(value, Unknown) and is_optimiser(value.name)

"""Objects that keep a training and a held-out part together, and the calls that use both.

PyCaret's `setup` makes one for its later calls, and fastai's `DataLoaders` are one.
"""

from __future__ import annotations

from splitlint.domain.table import Data
from splitlint.interpreter.values import Table, Value, items_of
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.folds import one_fold, stand_in_fold
from splitlint.libraries.estimators.models import Model, named_label
from splitlint.libraries.estimators.training import features_and_labels
from splitlint.libraries.library_objects import Component, LibraryObject, Splitter, State, object_of
from splitlint.libraries.library_values import Holdout, Labelled
from splitlint.libraries.scoring.scores import score
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.specs.schema import CallModel
from splitlint.libraries.table_calls.sampling import drop_rows
from splitlint.libraries.table_calls.splits import dealt
from splitlint.libraries.tables.coercion import as_data, require_data, tables_in
from splitlint.libraries.tables.concatenation import row_on_row
from splitlint.libraries.tables.indexing import take_rows

_UNKNOWN_RULE = CallModel((), Role.SPLITTER, traits=(Trait.AS_TOLD,))


@handles(Role.HOLDOUT)
def holdout(invocation: Invocation) -> Value | None:
    context, site, given = invocation.context, invocation.site, invocation.given("features")
    if given is None:
        return None
    data, labels = features_and_labels(context, given, None, site)
    parts = [_labelled(invocation, part, labels) for part in _parts(invocation, data)]
    made = Holdout(parts[0], parts[1], invocation)
    if not invocation.has(Trait.CURRENT):
        return made
    context.write(context.experiment, made)
    if owner := object_of(invocation.receiver, LibraryObject):
        owner.update(steps=(Component(made),))
    return owner or LibraryObject.holding(State(invocation, (Component(made),)))


def _parts(invocation: Invocation, data: Data) -> list[Data]:
    context, site = invocation.context, invocation.site
    if held_out := invocation.given("held_out"):
        return [data, require_data(context, held_out, site)]
    owner = object_of(invocation.receiver, LibraryObject)  # `DataBlock(splitter=...)`
    rule = invocation.given("splitter") or (owner and owner.made.given("splitter"))
    if len(pair := items_of(rule)) == 2:
        return [take_rows(context, data, rows, site) for rows in pair]
    if rows := invocation.given("rows"):
        return [drop_rows(invocation, data, rows), take_rows(context, data, rows, site)]
    splitter = object_of(rule, Splitter)
    if rule and not splitter:
        splitter = Splitter(Invocation(context, _UNKNOWN_RULE, invocation.name, invocation.call))
    return dealt(invocation, [data], splitter, Table(data))[:2]


def _labelled(invocation: Invocation, part: Data, labels: Data | None) -> Labelled:
    given = invocation.given("label_column")  # `setup(X, target=y)`
    labels = next(iter(tables_in([given] if given else [])), labels)
    return Labelled(
        *named_label(invocation, part) or (part, labels and labels._replace(rows=part.rows))
    )


@handles(Role.HOLDOUT_PART)
def holdout_part(invocation: Invocation) -> Value | None:
    if not isinstance(both := invocation.subject, Holdout):
        return None
    return both.held_out if invocation.has(Trait.NEGATED) else Labelled(both.features, both.labels)


def _experiment(invocation: Invocation) -> Holdout | None:
    """That of the model which the call is given, of its receiver, or else the latest."""
    owners = (
        object_of(each, LibraryObject) for each in (invocation.given("model"), invocation.receiver)
    )
    held = [step.value for owner in owners if owner for step in owner.content.steps]
    candidates = (*held, invocation.context.experiment.content)
    return next((each for each in candidates if isinstance(each, Holdout)), None)


@handles(Role.EXPERIMENT_FIT)
def experiment_fit(invocation: Invocation) -> Value | None:
    if (both := _experiment(invocation)) is None:
        return None
    site, data, setup = invocation.site, both.features, both.made
    if invocation.has(Trait.WHOLE):
        data = row_on_row([data, both.held_out.features], site, may_copy=False)
    else:
        asked = invocation if isinstance(invocation.given("folds"), LibraryObject) else setup
        folds = one_fold(setup, asked, data, tunes=True)
        score(invocation.context, stand_in_fold(invocation, site, folds, both.labels), site)
    model = Model.holding(State(invocation, (Component(both),)))
    model.train(site, data, both.labels and both.labels._replace(rows=data.rows))
    return model


@handles(Role.EXPERIMENT_SCORE)
def experiment_score(invocation: Invocation) -> Value | None:
    """It shows a score too, wherever the rows have their labels."""
    context, site = invocation.context, invocation.site
    model, both = object_of(invocation.given("model"), Model), _experiment(invocation)
    if model is None or both is None:
        return None
    rows, has_labels = both.held_out.features, True
    if given := as_data(context, invocation.given("features"), site):
        rows = _labelled(both.made, given, None).features
        has_labels = both.labels is None or given.may_have(both.labels.name)
    evaluation = model.evaluate(site, rows)
    if has_labels:
        score(context, evaluation, site)
    predicted = model.predictions(evaluation).facts
    table = given or rows.beside(both.held_out.labels or rows)
    return Table(
        table.setting("prediction_label", predicted).setting("prediction_score", predicted)
    )

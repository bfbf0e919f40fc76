"""Cross-validation, searches and calibration: calls that split, train and score by themselves."""

from __future__ import annotations

from splitlint.domain.doubts import Reason, doubt
from splitlint.domain.events import Choice, Direction, Score
from splitlint.domain.facts import of_type
from splitlint.domain.rows import HELD_OUT, TRAIN, Part
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import Dict, Seq, Table, Unknown, Value, constant, items_of
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.training import (
    evaluate,
    evaluations_in,
    features_and_labels,
    train,
)
from splitlint.libraries.estimators.transformers import fit_step, step_call
from splitlint.libraries.library_values import Folds, Thing, thing_of
from splitlint.libraries.scoring.scores import score
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.splits import fold_split
from splitlint.libraries.tables.coercion import tables_in
from splitlint.libraries.tables.concatenation import without_cross_fitted
from splitlint.libraries.tables.row_selection import take_like


def _one_fold(
    invocation: Invocation, asked: Invocation, data: Data, *, tunes: bool
) -> tuple[Data, Data]:
    """The training and held-out rows of a fold, as the `folds` argument of `asked` deals them."""
    splitter, groups = asked.get("folds"), invocation.given("groups")
    if isinstance(splitter, Seq) and (listed := tables_in(items_of(splitter)[:1])[:2]):
        first, second = (take_like(data, each, invocation.site) for each in (listed[0], listed[-1]))
        if first.rows != second.rows:  # Else we lost track of what they pick.
            return first, second
    if isinstance(splitter, Folds):
        folds = Folds(invocation, splitter.splitter, data, splitter.groups)
    else:
        folds = Folds(invocation, splitter, data, groups)
    split = fold_split(folds, None, repeats=True)
    split.tunes = tunes
    split.doubts |= doubt(
        Reason.UNKNOWN_SPLITTER, asked.site, when=splitter is None and asked.call.is_open
    )
    if split.splitter is None and asked is not invocation:
        split.splitter = asked.site
    return data.taking(Part(split, TRAIN)), data.taking(Part(split, HELD_OUT))


def _assess(
    invocation: Invocation, model: Value, parts: tuple[Data, Data], labels: Data | None
) -> Value:
    """Fits a copy of the model on one part, and returns its predictions for the other."""
    context, call = invocation.context, invocation.call
    thing = thing_of(model)
    if thing is model and thing is not None:
        model = thing.clone()
    elif isinstance(model, Unknown):
        model = Thing(invocation, Role.UNKNOWN)
    trained, held_out = parts
    labels = labels and labels.taking(*trained.rows.parts[-1:])
    options = invocation.given("options")
    groups = options.content.get("groups") if isinstance(options, Dict) else options
    fitting = call.passing(groups=groups) if groups else call.passing()
    context.machine.journal.begin()
    if isinstance(model, Instance) and (inner := thing_of(model)):  # Its copy starts afresh.
        context.write(inner.trainings, ())
    fit_step(context, model, fitting, trained, labels)
    predicted = step_call(context, model, "predict", call, held_out)
    context.machine.journal.roll_back()
    return predicted


def _scores(invocation: Invocation, predicted: Value) -> list[Score]:
    better: Direction | None = "higher" if not invocation.has(Trait.OWN_METRIC) else None
    context = invocation.context
    return [score(context, each, invocation.site, better) for each in evaluations_in(predicted)]


@handles(Role.CROSS_VALIDATE)
def cross_validate(invocation: Invocation) -> Value | None:
    context, site = invocation.context, invocation.site
    if invocation.given("features") is None:
        return None
    given = invocation.given("features"), invocation.given("labels")
    data, labels = features_and_labels(context, *given, site)
    parts = _one_fold(invocation, invocation, data, tunes=False)
    predicted = _assess(invocation, invocation.given("model") or Unknown(), parts, labels)
    if invocation.has(Trait.PREDICTS) and isinstance(predicted, Table):
        out_of_fold = without_cross_fitted(predicted.content, parts[1].rows.parts[-1])
        return Table(out_of_fold._replace(rows=data.rows))
    return Unknown(frozenset(_scores(invocation, predicted)))


def search(thing: Thing, invocation: Invocation, data: Data, labels: Data | None) -> None:
    context = invocation.context
    if not thing.steps:
        thing.steps = [(Thing(invocation, Role.UNKNOWN), None)]
    model = thing.steps[-1][0]
    if inner := thing_of(model):
        _forget(inner, thing.made.site)
    parts = _one_fold(invocation, thing.made, data, tunes=True)
    scores = _scores(invocation, _assess(invocation, model, parts, labels))
    chosen = context.record(
        Choice("search", tuple(scores), made_at=thing.made.site), invocation.site
    )
    if inner:
        inner.settings |= thing.settings | {chosen}
    fit_step(context, model, invocation.call, data, labels)
    context.write(thing.learned, frozenset({chosen}))


def _forget(thing: Thing, search_site: Site) -> None:
    """A search that is fitted again starts afresh."""
    thing.settings -= {c for c in of_type(Choice, thing.settings) if c.made_at == search_site}
    for step in filter(None, (thing_of(step) for step, _ in thing.steps)):
        _forget(step, search_site)


def tune_inside(thing: Thing, invocation: Invocation, data: Data, labels: Data | None) -> None:
    """A model or selector that is handed a splitter runs folds of its own."""
    folds = thing.made.given("folds")
    if thing.role in (Role.CALIBRATOR, Role.UNKNOWN):
        return  # A calibrator's folds choose nothing, and a stand-in's are those of its caller.
    if thing_of(folds) is not None or (isinstance(constant(folds), int) and constant(folds) > 1):
        trained, held_out = _one_fold(invocation, thing.made, data, tunes=True)
        stand_in = Thing(thing.made, Role.MODEL)
        train(stand_in, invocation.context, invocation.site, trained, labels)
        evaluate(stand_in, invocation.context, invocation.site, held_out)


def calibrate(thing: Thing, invocation: Invocation, data: Data) -> bool:
    """Whether this fits only a calibration, on top of a model that is already trained."""
    inner = thing_of(thing.steps[-1][0])
    if inner is None or not (
        inner.made.has(Trait.FROZEN) or thing.made.constant("folds") == "prefit"
    ):
        return False
    context = invocation.context
    scores = _scores(invocation, step_call(context, inner, "predict", invocation.call, data))
    context.record(Choice("calibration", tuple(scores), made_at=thing.made.site), invocation.site)
    return True

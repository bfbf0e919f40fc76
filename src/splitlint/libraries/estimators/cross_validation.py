"""Cross-validation: calls that split, train and score by themselves."""

from __future__ import annotations

from splitlint.domain.events import Candidates, Choice, Direction, Score
from splitlint.domain.table import Data
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import Dict, Table, Unknown, Value
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.early_stopping import stops_early
from splitlint.libraries.estimators.estimator import Estimator, fit_step, step_call
from splitlint.libraries.estimators.folds import one_fold
from splitlint.libraries.estimators.training import evaluations_in, features_and_labels
from splitlint.libraries.estimators.unknown_estimators import UnknownEstimator
from splitlint.libraries.library_objects import object_of
from splitlint.libraries.scoring.scores import score
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.concatenation import without_cross_fitted


def predict_fold(
    invocation: Invocation, model: Value, parts: tuple[Data, Data], labels: Data | None
) -> Value:
    """Fits a copy of the model on one part, and returns its predictions for the other."""
    context, call = invocation.context, invocation.call
    if isinstance(model, Estimator):
        model = model.clone()
    elif isinstance(model, Unknown):
        model = UnknownEstimator(invocation)
    trained, held_out = parts
    labels = labels and labels.taking(*trained.rows.parts[-1:])
    options = invocation.given("options")
    groups = options.content.get("groups") if isinstance(options, Dict) else options
    fitting = call.passing(groups=groups) if groups else call.passing()
    before = context.machine.journal.snapshot()
    if isinstance(model, Instance) and (
        inner := object_of(model, Estimator)
    ):  # Its copy starts afresh.
        inner.update(trainings=())
    fit_step(context, model, fitting, trained, labels)
    predicted = step_call(context, model, "predict", call, held_out)
    context.machine.journal.restore(before)
    return predicted


def fold_scores(
    invocation: Invocation, predicted: Value, ranges_over: Candidates | None = None
) -> tuple[Score, ...]:
    better: Direction | None = "higher" if not invocation.has(Trait.OWN_METRIC) else None
    context = invocation.context
    return tuple(
        score(context, each, invocation.site, better, None, ranges_over)
        for each in evaluations_in(predicted)
    )


@handles(Role.CROSS_VALIDATE)
def cross_validate(invocation: Invocation) -> Value | None:
    context, site = invocation.context, invocation.site
    if invocation.given("features") is None:
        return None
    given = invocation.given("features"), invocation.given("labels")
    data, labels = features_and_labels(context, *given, site)
    parts = one_fold(invocation, invocation, data, tunes=False)
    predicted = predict_fold(invocation, invocation.given("model") or Unknown(), parts, labels)
    if invocation.has(Trait.PREDICTS) and isinstance(predicted, Table):
        out_of_fold = without_cross_fitted(predicted.content, parts[1].rows.parts[-1])
        return Table(out_of_fold._replace(rows=data.rows))
    if not invocation.has(Trait.BY_STAGE):
        return Unknown(frozenset(fold_scores(invocation, predicted)))
    if not stops_early(invocation):
        return Unknown(frozenset(fold_scores(invocation, predicted, "epochs")))
    scores = fold_scores(invocation, predicted)  # `len(xgb.cv(...))` is the best number of rounds.
    return Unknown(frozenset({*scores, context.record(Choice("search", scores), site)}))

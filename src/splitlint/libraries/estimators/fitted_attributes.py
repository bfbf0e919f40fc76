"""What a fitted estimator can be asked for."""

from __future__ import annotations

from splitlint.domain.events import Choice, FoldSummary, Learn, Score, SearchScore, in_order
from splitlint.domain.facts import of_type, without
from splitlint.interpreter.values import Dict, Table, Unknown, Value
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.estimators.estimator import Estimator
from splitlint.libraries.estimators.folds import one_fold, stand_in_fold
from splitlint.libraries.estimators.pipelines import named_steps
from splitlint.libraries.estimators.searches import Search
from splitlint.libraries.estimators.training import Predictor
from splitlint.libraries.library_objects import LibraryObject, object_of
from splitlint.libraries.scoring.scores import score
from splitlint.libraries.specs.roles import Role


@handles(Role.NAMED_STEPS)
def steps_by_name(invocation: Invocation) -> Value | None:
    estimator = object_of(invocation.subject, Estimator)
    steps = named_steps(estimator) if estimator else {}
    return Dict(dict(steps.items())) if steps else None


@handles(Role.BEST_MODEL)
def best_model(invocation: Invocation) -> Value | None:
    search = object_of(invocation.subject, Search)
    return search.steps[-1].value if search and search.steps else None


@handles(Role.BEST_SCORE)
def best_score(invocation: Invocation) -> Value | None:
    if (search := object_of(invocation.subject, Search)) is None:
        curves = _curves(invocation)  # A booster's is that of the last set that it watched.
        return Unknown(frozenset(curves[-1:])) if curves else None
    choices = of_type(Choice, search.facts())
    for each in choices:
        invocation.context.record(SearchScore(each), invocation.site)
    return Unknown(frozenset(score for each in choices for score in each.scores))


@handles(Role.SEARCH_RESULTS)
def search_results(invocation: Invocation) -> Value | None:
    search = object_of(invocation.subject, LibraryObject)
    if search is None or not (choices := in_order(Choice, search.facts())):
        return None
    context, site, chosen = invocation.context, invocation.site, choices[0]
    fold_scores = [Score(each.evaluation, "higher", "candidates") for each in chosen.scores]
    scores = frozenset(context.record(each, chosen.site) for each in fold_scores)
    mean, spread = FoldSummary("mean", chosen), FoldSummary("spread", chosen)
    return Dict(
        {
            "mean_test_score": Unknown(scores | {context.record(mean, site)}),
            "std_test_score": Unknown(scores | {context.record(spread, site)}),
            "params": Unknown(search.facts()),
        }
    )


@handles(Role.CURVES)
def training_curves(invocation: Invocation) -> Value | None:
    curves = [Unknown(frozenset({each})) for each in _curves(invocation)]
    names = ("validation_{}", "valid_{}")
    return Dict({name.format(n): each for n, each in enumerate(curves) for name in names})


def _curves(invocation: Invocation) -> tuple[Score, ...]:
    model = object_of(invocation.subject, Predictor)
    return model.content.curves if model else ()


@handles(Role.FITTED_VALUES)
def fitted_values(invocation: Invocation) -> Value | None:
    """What a model made of its own training rows, such as their clusters."""
    model = object_of(invocation.subject, Predictor)
    if model is None or not model.trainings:
        return None
    data = model.trainings[-1].features
    return Table(data.series(model.facts())._replace(form="array").vague(invocation.site))


@handles(Role.OUT_OF_BAG)
def out_of_bag(invocation: Invocation) -> Value | None:
    """Each row is scored by the trees that did not draw it, but may have drawn its copies."""
    model, site = object_of(invocation.subject, Predictor), invocation.site
    last = model.trainings[-1] if model and model.trainings else None
    if not model or not last or not any(each.adds_rows for each in last.features.copies):
        return None
    data = last.features.changing(lambda facts: without(facts, Learn))
    parts = one_fold(invocation, invocation, data, tunes=False)
    evaluation = stand_in_fold(model.made, site, parts, last.labels)
    return Unknown(frozenset({score(invocation.context, evaluation, site, "higher")}))

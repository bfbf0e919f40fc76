"""What a fitted estimator can be asked for, and told."""

from __future__ import annotations

from splitlint.domain.events import Choice, FoldSummary, Score, SearchScore
from splitlint.domain.facts import Facts, of_type, only
from splitlint.interpreter.values import Dict, Table, Unknown, Value, facts_of
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_values import thing_of
from splitlint.libraries.specs.roles import Role


@handles(Role.SET_OPTIONS)
def set_options(invocation: Invocation) -> Value | None:
    if thing := thing_of(invocation.subject):
        thing.settings |= only(facts_of(invocation.call.values), Choice)
        made = thing.made
        call = made.call._replace(kwargs=made.call.kwargs | invocation.call.kwargs)
        thing.made = Invocation(made.context, made.model, made.name, call)
    return invocation.subject


@handles(Role.NAMED_STEPS)
def named_steps(invocation: Invocation) -> Value | None:
    thing = thing_of(invocation.subject)
    return Dict(dict(thing.named_steps.items())) if thing and thing.named_steps else None


@handles(Role.BEST_MODEL)
def best_model(invocation: Invocation) -> Value | None:
    thing = thing_of(invocation.subject)
    return thing.steps[-1][0] if thing and thing.role is Role.SEARCH and thing.steps else None


@handles(Role.BEST_SCORE)
def best_score(invocation: Invocation) -> Value | None:
    thing = thing_of(invocation.subject)
    if thing is None or thing.role is not Role.SEARCH:
        return Unknown(frozenset(thing.curves[-1:])) if thing and thing.curves else None
    facts: Facts = frozenset()
    for made in of_type(Choice, thing.facts()):
        invocation.context.record(SearchScore(made), invocation.site)
        facts |= frozenset(of_type(Score, made.scores))
    return Unknown(facts)


@handles(Role.SEARCH_RESULTS)
def search_results(invocation: Invocation) -> Value | None:
    thing = thing_of(invocation.subject)
    if thing is None or not (choices := of_type(Choice, thing.facts())):
        return None
    context, site = invocation.context, invocation.site
    fold_scores = [Score(each.evaluation, "higher", "candidates") for each in choices[0].scores]
    scores = frozenset(context.record(each, choices[0].site) for each in fold_scores)
    mean, spread = FoldSummary("mean", is_given=True), FoldSummary("spread")
    return Dict(
        {
            "mean_test_score": Unknown(scores | {context.record(mean, site)}),
            "std_test_score": Unknown(scores | {context.record(spread, site)}),
            "params": Unknown(thing.facts()),
        }
    )


@handles(Role.CURVES)
def training_curves(invocation: Invocation) -> Value | None:
    thing = thing_of(invocation.subject)
    curves = [Unknown(frozenset({each})) for each in thing.curves] if thing else []
    names = ("validation_{}", "valid_{}")
    return Dict({name.format(n): each for n, each in enumerate(curves) for name in names})


@handles(Role.FITTED_VALUES)
def fitted_values(invocation: Invocation) -> Value | None:
    """What a model made of its own training rows, such as their clusters."""
    thing = thing_of(invocation.subject)
    if thing is None or not thing.trainings.content:
        return None
    data = thing.trainings.content[-1].features
    return Table(data.series(thing.facts())._replace(form="array").vague(invocation.site))

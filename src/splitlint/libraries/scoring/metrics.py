"""Calls that score predictions."""

from __future__ import annotations

from splitlint.domain.events import Direction, Evaluation, Score
from splitlint.domain.facts import of_type
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import Unknown, Value, facts_of
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.scoring.scores import forecasts_against, score, scored_in
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import tables_in


@handles(Role.METRIC)
def metric(invocation: Invocation) -> Value:
    better: Direction | None = None
    if invocation.has(Trait.HIGHER) or invocation.has(Trait.LOWER):
        better = "higher" if invocation.has(Trait.HIGHER) else "lower"
    result = scored(invocation.context, invocation.call, better)
    if invocation.has(Trait.BY_THRESHOLD):
        for each in of_type(Score, result.known):
            each.ranges_over = "thresholds"
    return result


def scored(context: Context, call: Call, better: Direction | None = None) -> Unknown:
    """The score of whatever predictions are among the arguments."""
    evaluations = list(dict.fromkeys(e for each in call.values for e in scored_in(context, each)))
    evaluations += forecasts_against(context, call.values, call.site)
    if not evaluations:  # Such as the area under a curve of scores.
        return Unknown(frozenset(of_type(Score, facts_of(call.values))))
    truths = [data for data in tables_in(call.values) if not of_type(Evaluation, data.facts)]
    truth = next(iter(truths), None)
    for each in evaluations:
        each.truth = each.truth or truth
    scores = [score(context, each, call.site, better, truth) for each in evaluations]
    # A loss keeps the passes that it came from, since a gradient step may follow.
    passes = [each for each in evaluations if getattr(each.model, "role", None) is Role.NETWORK]
    return Unknown(frozenset({*scores, *passes}))

"""Calls that score predictions."""

from __future__ import annotations

from splitlint.domain.events import Candidates, Direction, Evaluation, Score
from splitlint.domain.facts import of_type
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import Unknown, Value, facts_of
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.library_objects import LibraryObject, object_of
from splitlint.libraries.scoring.scores import forecasts_against, score, scored_in
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import tables_in


class Scorer(LibraryObject):
    """A loss or metric object. It keeps the scores of the batches that it is given."""

    __slots__ = ()
    role = Role.SCORER

    def call(self, invocation: Invocation) -> Unknown:
        better: Direction = "lower" if self.made.has(Trait.LOWER) else "higher"
        return scored(invocation.context, invocation.call, better)

    def call_unknown_method(self, invocation: Invocation) -> Value:
        return self.call(invocation) if invocation.call.values else Unknown(self.facts())


@handles(Role.TALLY)
def tally(invocation: Invocation) -> Value | None:
    """`metric.update(predicted, truth)` for each batch, and then `metric.compute()`."""
    if (scorer := object_of(invocation.subject, Scorer)) is None:
        return None
    if not invocation.call.values:
        return Unknown(scorer.facts())
    result = scorer.call(invocation)
    scorer.update(learned=result.known)
    return result


@handles(Role.METRIC)
def metric(invocation: Invocation) -> Value:
    better: Direction | None = None
    if invocation.has(Trait.HIGHER) or invocation.has(Trait.LOWER):
        better = "higher" if invocation.has(Trait.HIGHER) else "lower"
    ranges_over: Candidates | None = "thresholds" if invocation.has(Trait.BY_THRESHOLD) else None
    return scored(invocation.context, invocation.call, better, ranges_over)


def scored(
    context: Context,
    call: Call,
    better: Direction | None = None,
    ranges_over: Candidates | None = None,
) -> Unknown:
    """The score of whatever predictions are among the arguments."""
    evaluations = list(
        dict.fromkeys(e for each in call.values for e in scored_in(context, each, call.site))
    )
    evaluations += forecasts_against(context, call.values, call.site)
    if not evaluations:  # `auc(fpr, tpr)` sums up a curve of scores.
        return Unknown(frozenset(of_type(Score, facts_of(call.values))))
    truths = [data for data in tables_in(call.values) if not of_type(Evaluation, data.facts)]
    truth = next(iter(truths), None)
    scores = [score(context, each, call.site, better, truth, ranges_over) for each in evaluations]
    # A loss keeps the passes that it came from, since a gradient step may follow.
    passes = [each for each in evaluations if each.occasion == "forward"]
    return Unknown(frozenset({*scores, *passes}))

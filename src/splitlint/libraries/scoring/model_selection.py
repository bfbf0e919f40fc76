"""Taking the best of several scores, by hand or through an optimiser."""

from __future__ import annotations

from collections.abc import Sequence

from splitlint.domain.events import Choice, Direction, Score, Usage, in_order
from splitlint.domain.facts import Facts, of_type
from splitlint.domain.row_purposes import purpose_of
from splitlint.interpreter.loops import run_loop
from splitlint.interpreter.machine import Exit
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import (
    NONE,
    Dict,
    Seq,
    Unknown,
    Value,
    constant,
    facts_of,
    is_tracked,
    items_of,
    settled,
)
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.library_objects import LibraryObject, object_of
from splitlint.libraries.library_values import Results
from splitlint.libraries.scoring.score_tables import choice, column, first_of, ranking, results_from
from splitlint.libraries.scoring.scores import rivals
from splitlint.libraries.specs.roles import Role, Trait


def compared(invocation: Invocation) -> Value:
    """The figures that a call such as `max` or `sorted` compares."""
    subject, key = invocation.subject, invocation.given("key")
    if isinstance(subject, Results):
        return Unknown(column(subject, invocation.given("by")))
    if key is None:
        others = [each for each in invocation.call.args if each is not subject]
        return Unknown(facts_of([subject, *others])) if others else subject
    if isinstance(key, Unknown) and (key.parent is not None or key.made_by) and not key.qualified:
        return key.parent or subject  # Such as `scores.get`.
    machine = invocation.context.machine
    figures: list[Value] = []

    def measure(candidate: Value) -> Exit | None:
        figure = machine.call(key, invocation.call.passing(candidate))
        figures.extend(items_of(figure)[:1])  # The rest of a tuple only breaks ties.
        return None

    run_loop(machine, subject, measure, invocation.site)
    return Seq(figures)


def pick_best(invocation: Invocation) -> Value:
    subject, figures = invocation.subject, compared(invocation)
    facts = figures.facts()
    arguments = invocation.call.args if invocation.receiver is None else []
    if _is_clamped(arguments):
        return Unknown(facts)
    prefers: Direction = "lower" if "min" in invocation.name else "higher"
    is_figure = not invocation.has(Trait.POSITION) and not invocation.given("key")
    context, site = invocation.context, invocation.site
    chosen = choice(
        context,
        rivals(context, facts, site),
        facts,
        site,
        prefers,
        "figure" if is_figure else "candidate",
    )
    if _is_the_worst(figures, prefers):
        context.use(of_type(Choice, chosen), Usage.DESCRIBED, site)
    candidates = [item for item in items_of(subject) if not isinstance(settled(item), Unknown)]
    # `array(pairs).max()` is one number, whereas `max(pairs)` is one of the pairs.
    is_number = is_figure and (invocation.receiver is not None or invocation.has(Trait.TABULAR))
    if is_number and all(isinstance(each, Seq) for each in candidates):
        candidates = []
    if not invocation.has(Trait.POSITION) and (tracked := list(filter(is_tracked, candidates))):
        if not isinstance(tracked[-1], (Results, Dict)) or isinstance(subject, Seq):
            return tracked[-1]
    return Unknown(facts | chosen)


def _is_clamped(arguments: Sequence[Value]) -> bool:
    """`max(score, 0.5)` and `max(0, gain)`, but not `np.max(scores, 0)`, which names an axis."""
    if len(arguments) != 2:
        return False
    first, second = map(constant, arguments)
    return isinstance(first, int | float) or isinstance(second, float)


def _is_the_worst(figures: Value, end: Direction) -> bool:
    """`min(accuracies)` takes the worst, but `min(1 - a for a in accuracies)` the best."""
    listed = figures.content.values() if isinstance(figures, Dict) else items_of(figures)
    are_plain = all(isinstance(each, Unknown) and not each.inputs for each in listed)
    better = {each.better for each in of_type(Score, figures.facts())}
    return isinstance(figures, Seq | Dict) and are_plain and better.isdisjoint({end, None})


def rank(invocation: Invocation) -> Value:
    subject, context = invocation.subject, invocation.context
    if isinstance(subject, (Seq, Dict)) and not invocation.has(Trait.POSITION):
        ranked_by = ranking(context, compared(invocation).facts(), invocation.site)
        if isinstance(subject, Dict):
            subject = Seq(subject.keys(), is_open=subject.is_open)
        elif invocation.receiver is None:
            subject = Seq(subject.content.values, is_open=subject.content.is_open)
        if ranked_by:
            context.write(subject.ranking, ranked_by)
        return subject
    results = subject if isinstance(subject, Results) else results_from(subject)
    ranked_by = ranking(context, column(results, invocation.given("by")), invocation.site)
    if invocation.constant("count") == 1:
        return Unknown(first_of(context, ranked_by))
    if invocation.constant("inplace"):
        context.write(results, results.content._replace(ranked_by=ranked_by))
    return Results(results.columns, ranked_by)


@handles(Role.OPTIMISE)
def optimise(invocation: Invocation) -> Value | None:
    context, study = invocation.context, object_of(invocation.receiver, LibraryObject)
    objective = invocation.given("objective") or (study and study.made.given("objective"))
    if objective is None:
        return None
    results: list[Value] = []
    extra = items_of(invocation.given("arguments"))

    def trial(_: Value) -> Exit | None:
        call = invocation.call.passing(Unknown(), *extra)
        results.append(context.machine.call(objective, call._replace(is_open=bool(study))))
        return Exit.BREAK

    run_loop(context.machine, Unknown(), trial, invocation.site)
    result = results[0]
    figure = result.content.get("loss", result) if isinstance(result, Dict) else result
    facts = figure.facts()
    chosen: Facts = frozenset()
    if scores := tuple(in_order(Score, facts)):
        chosen = frozenset({context.record(Choice("objective", scores, facts), invocation.site)})
    if study:
        study.update(learned=chosen)
    return Unknown(chosen)


@handles(Role.REPORT_TRIAL)
def report_trial(invocation: Invocation) -> Value:
    """`tune.report(scores)`. A test score beside a validation score is taken to be only logged."""
    facts = facts_of(invocation.call.values)
    scores = in_order(Score, facts)
    validating = [each for each in scores if purpose_of(each.evaluation.rows) == "validation"]
    if deciding := tuple(validating or scores):
        invocation.context.record(Choice("objective", deciding, facts), invocation.site)
    return NONE


class Callback(LibraryObject):
    __slots__ = ()
    role = Role.CALLBACK

    def call(self, invocation: Invocation) -> Value:
        return steered(invocation.context, invocation.call)


@handles(Role.STEER)
def steer(invocation: Invocation) -> Value:
    return steered(invocation.context, invocation.call)


def steered(context: Context, call: Call) -> Value:
    """A scheduler or stopper that is told a score acts on it."""
    facts = facts_of(call.args[:1])
    if scores := tuple(in_order(Score, facts)):
        context.record(Choice("stopping", scores, facts), call.site)
    return NONE

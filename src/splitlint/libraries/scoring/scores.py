"""Scores, and when several of them compete."""

from __future__ import annotations

from itertools import combinations, product

from splitlint.domain.doubts import Cap
from splitlint.domain.events import (
    Candidates,
    Choice,
    Direction,
    Evaluation,
    FoldSummary,
    Score,
    Usage,
    in_order,
)
from splitlint.domain.facts import (
    NO_FACTS,
    SCRAMBLED,
    Facts,
    Forecast,
    Origin,
    PickedBy,
    Rivalry,
    of_type,
)
from splitlint.domain.row_relations import overlap
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.python.operators import ORDERINGS
from splitlint.interpreter.values import Table, Unknown, Value, facts_of, settled
from splitlint.libraries.context import Context
from splitlint.libraries.tables.coercion import as_data

_COMPARED = Cap(40, "scores in one comparison")


def score(
    context: Context,
    evaluation: Evaluation,
    site: Site,
    better: Direction | None = None,
    truth: Data | None = None,
    ranges_over: Candidates | None = None,
) -> Score:
    if ranges_over is None and evaluation.occasion in ("stages", "monitoring"):
        ranges_over = "epochs"
    return context.record(Score(evaluation, better, ranges_over, truth), site)


def scored_in(context: Context, value: Value, site: Site) -> list[Evaluation]:
    """The evaluations behind some predictions.

    `model.predict(X)[is_test]` is scored on the test rows alone.
    """
    value, found = settled(value), []
    context.use(in_order(Choice, value.facts()), Usage.APPLIED, site)
    for each in in_order(Evaluation, value.facts()):
        picked = value.content.rows if isinstance(value, Table) else each.rows
        parts = [p for p in picked.parts if p not in each.rows.parts and p.split.kind != "item"]
        parts = [part for part in parts if not part.is_one_row]
        if (
            parts
            and picked.sources == each.rows.sources
            and not each.data.is_windows  # In `predict(windows)[cut:]`, `cut` counts windows.
            and all(overlap(training.rows, each.rows) for training in each.trainings[-1:])
        ):
            narrowed = Evaluation(
                each.trainings, each.data.taking(*parts), each.model, each.occasion
            )
            each = context.record(narrowed, each.site)
        found.append(each)
    return found


def forecasts_against(context: Context, values: list[Value], site: Site) -> list[Evaluation]:
    """A forecast is for the rows that it is compared with."""
    forecasts = sorted(
        of_type(Forecast, facts_of(values)), key=lambda f: [t.when for t in f.trainings]
    )
    truths = (each for each in values if not of_type(Forecast, each.facts()))
    data = as_data(context, next(truths, None), site) if forecasts else None
    return [
        context.record(Evaluation(f.trainings, _foreseen(f, forecasts, data), f.model), f.site)
        for f in forecasts
        if data
    ]


def _foreseen(forecast: Forecast, pooled: list[Forecast], truth: Data) -> Data:
    """In `for t in ...: fit(y[:t]).forecast()`, each forecast is for the rows from its `t` on."""
    is_one_of_many = sum(each.site.node is forecast.site.node for each in pooled) > 1
    for training in forecast.trainings[-1:] if is_one_of_many else ():
        for cut in training.rows.parts[-1:]:
            if cut.split.kind == "position" and overlap(training.rows, truth.rows):
                return truth.taking(cut.complement())
    return truth


def scored_by_hand(context: Context, left: Value, right: Value, operator: str, site: Site) -> Facts:
    """`predicted == y` or `predicted - y` scores the predictions."""
    if evaluations := forecasts_against(context, [left, right], site):
        return frozenset(
            fact for e in evaluations for fact in (e, score(context, e, site, "lower"))
        )
    for predicted, truth in ((left, right), (right, left)):
        is_truth = isinstance(truth, Table) or (isinstance(truth, Unknown) and not truth.known)
        if is_truth and isinstance(predicted, Table):
            facts = predicted.facts()
            if not of_type(Score, facts) and not of_type(Evaluation, truth.facts()):
                better: Direction = "higher" if operator == "Equal" else "lower"
                evaluations = scored_in(context, predicted, site)
                actual = truth.content if isinstance(truth, Table) else None
                return frozenset(score(context, e, site, better, actual) for e in evaluations)
    return NO_FACTS


def _latest_scores(context: Context, facts: Facts, site: Site) -> list[Score]:
    scores = in_order(Score, facts)
    context.machine.trace.note(_COMPARED.doubts(len(scores), site))
    return scores[-_COMPARED.limit :]


def rivals(context: Context, facts: Facts, site: Site) -> tuple[Score, ...]:
    """Those of the scores among `facts` that compete with each other."""
    scores = _latest_scores(context, facts, site)
    pairs = [pair for pair in combinations(scores, 2) if _compete(*pair)]
    curves = [each for each in scores if each.ranges_over]
    return tuple(dict.fromkeys([*curves, *(each for pair in pairs for each in pair)]))


def rivalry(context: Context, operator: str, operands: list[Value], site: Site) -> Facts:
    """What an operation on two scores adds to its result."""
    left, right = operands[0].facts(), operands[-1].facts()
    if operator in ("Add", "Subtract"):
        kinds = [{each.kind for each in of_type(FoldSummary, side)} for side in (left, right)]
        if kinds == [{"mean"}, {"spread"}]:
            made = FoldSummary("mean-plus-spread" if operator == "Add" else "mean-minus-spread")
            return frozenset({context.record(made, site)})
    if operator in ("Subtract", "Divide"):
        for best in in_order(Choice, right - left):  # `ours - max(baselines)` is a margin.
            own = set(of_type(Score, left)).difference(best.scores)
            if any(_compete(each, best.scores[0]) for each in own):
                context.use([best], Usage.DESCRIBED, site)
    if operator not in ORDERINGS:
        return NO_FACTS
    sides = [_latest_scores(context, side, site) for side in (left, right)]
    context.use((each for side in sides for each in side[-1:]), Usage.COMPARED, site)
    scores = dict.fromkeys(each for pair in product(*sides) if _compete(*pair) for each in pair)
    if not scores:
        return NO_FACTS
    # In `acc > best` and `best < acc` the later score wins where the comparison holds.
    is_new_on_left = max(scores, key=lambda each: each.when) in left
    prefers: Direction = "higher" if operator.startswith("Greater") == is_new_on_left else "lower"
    return frozenset({Rivalry(tuple(scores), left | right, prefers)})


def _are_same(first: Data | None, second: Data | None) -> bool:
    if first is None or second is None or first is second:
        return True
    # `y[pick(k)]`, which we cannot follow, may be another column each time.
    is_known = first.exact and second.exact
    return is_known and (first.rows, first.name, first.mask) == (
        second.rows,
        second.name,
        second.mask,
    )


def _predicted_columns(evaluation: Evaluation) -> set[object]:
    facts = [fact for t in evaluation.trainings[-1:] if t.labels for fact in t.labels.facts]
    named: set[object] = {origin.column for origin in of_type(Origin, facts) if origin.column}
    return named or set(of_type(PickedBy, facts))


def _has_shuffled_labels(evaluation: Evaluation) -> bool:
    return any(
        each.labels
        and each.labels.order.kind == "shuffled"
        and each.labels.order != each.features.order
        for each in evaluation.trainings[-1:]
    )


def _compete(first: Score, second: Score) -> bool:
    a, b = first.evaluation, second.evaluation
    if first is second or not first.guard.agrees(second.guard):
        return False
    if a.trainings[-1:] == b.trainings[-1:] and a.model is b.model:
        # `f1(y, p > t)` for each `t` competes. `f1(y[g], p[g])` for each group or class does not.
        is_same_test = _are_same(a.data, b.data) and _are_same(first.truth, second.truth)
        is_same_test = is_same_test and SCRAMBLED not in a.data.facts
        return is_same_test and first.site.node is second.site.node
    targets = [_predicted_columns(each) for each in (a, b)]
    if all(targets) and targets[0].isdisjoint(targets[1]):
        return False  # `for target in ("price", "volume")`: each has a task of its own.
    if _has_shuffled_labels(a) != _has_shuffled_labels(b):
        return False  # `fit(X, shuffle(y))` is a permutation test.
    mine, theirs = a.rows.whole.pieces, b.rows.whole.pieces
    if mine == theirs:
        return True
    # `for seed in seeds: train_test_split(X, random_state=seed)` competes on other rows.
    if not mine[0].parts or not theirs[0].parts:
        return False
    own, other = mine[0].parts[-1], theirs[0].parts[-1]
    if own == other.complement():
        return False  # `score(treated) > score(control)`.
    p, q = own.split, other.split
    is_other_fold = p.loop is not None and p.loop is q.loop
    return p.by_chance and p.site.node is q.site.node and not is_other_fold

"""Tables of scores, and picking their best row."""

from __future__ import annotations

from collections.abc import Hashable

from splitlint.domain.events import Choice, Direction, Kept, Score
from splitlint.domain.facts import NO_FACTS, Facts
from splitlint.domain.sites import Site
from splitlint.domain.text_patterns import fits
from splitlint.hints.row_names import purpose
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import (
    Const,
    Dict,
    Seq,
    Slice,
    Text,
    Unknown,
    Value,
    constant,
    facts_of,
    items_of,
    key_of,
    settled,
    text_of,
)
from splitlint.libraries.context import Context
from splitlint.libraries.library_values import Ranking, Results
from splitlint.libraries.scoring.scores import rivals
from splitlint.libraries.tables.column_names import names_in

ANY = "<any column>"


def results_from(given: Value, names: Value | None = None) -> Results:
    columns: dict[Hashable, Facts] = {}
    listed = names_in(names)[0]

    def add(name: Hashable, value: Value) -> None:
        name = ANY if isinstance(name, Value) else name
        columns[name] = columns.get(name, NO_FACTS) | value.facts()

    given = settled(given)
    rows = items_of(given)
    if isinstance(given, Dict) and all(isinstance(row, Dict) for row in given.content.values()):
        rows = tuple(given.content.values())  # By model, then by metric.
    for row in map(settled, rows):
        if isinstance(row, Results):
            for name, facts in row.columns.items():
                add(name, Unknown(facts))
        elif isinstance(row, Dict):
            for name, value in row.content.items():
                add(name, value)
        elif isinstance(row, Seq) and len(row.content.values) == len(listed):
            for name, value in zip(listed, row.content.values, strict=True):
                add(name, value)
        else:
            add(ANY, row)
    return Results(columns)


def column(results: Results, key: Value | None) -> Facts:
    """The figures under the first of the names in `key`."""
    for first in items_of(key)[:1]:
        if isinstance(first, Text):  # `results[f"test_{metric}"]`
            named = (name for name in results.columns if isinstance(name, str))
            if alike := [name for name in named if fits(name, first.pattern)]:
                return NO_FACTS.union(*(results.columns[name] for name in alike))
        name = key_of(first)
        if name in results.columns:
            return results.columns[name]
        if purpose(text_of(first) or "") == "validation":
            return NO_FACTS  # `results["val_auc"]`: a column whose name we lost may be the test's.
        if isinstance(name, str):
            return results.columns.get(ANY, NO_FACTS)
    return results.facts()


def choice(
    context: Context,
    scores: tuple[Score, ...],
    facts: Facts,
    site: Site,
    prefers: Direction | None = None,
    keeps: Kept = "candidate",
) -> Facts:
    """Records that the best of competing scores was picked."""
    if not scores:
        return NO_FACTS
    first = scores[0].evaluation
    is_one_model = all(
        (s.evaluation.model, s.evaluation.trainings) == (first.model, first.trainings)
        for s in scores
    )
    is_threshold = is_one_model and scores[0].ranges_over in (None, "thresholds")
    made = Choice("threshold" if is_threshold else "best", scores, facts, prefers, keeps)
    return frozenset({context.record(made, site)})


def first_of(context: Context, ranking: Value | None) -> Facts:
    """Sorting is a choice once the program takes an end: `sorted(scores)[-1]`."""
    if not isinstance(ranking, Ranking):
        return NO_FACTS
    return choice(context, ranking.scores, ranking.figures, ranking.site)


def takes_an_end(key: Value) -> bool:
    if isinstance(key, Slice):
        return (constant(key.start), constant(key.stop)) in ((None, 1), (0, 1), (-1, None))
    return constant(items_of(key)[0] if items_of(key) else None) in (0, -1)


def results_item(context: Context, results: Results, key: Value) -> Value:
    if results.ranked_by and takes_an_end(key):
        return Unknown(first_of(context, results.ranked_by))
    if isinstance(key, Const) and isinstance(key.value, str):
        return Results({ANY: column(results, key)}, results.ranked_by)
    if isinstance(key, Unknown) and key.known:  # `results.loc[best]`
        return Unknown(key.known)
    return Results(results.columns, results.ranked_by)


def store(context: Context, results: Results, key: Value, value: Value) -> None:
    name = key_of(items_of(key)[-1]) if items_of(key) else ANY
    added = results_from(value if isinstance(value, Dict) else Dict({name: value}))
    if not isinstance(name, str) and not isinstance(value, Dict):
        added = Results({ANY: value.facts()})
    columns = results_from(Seq([results, added])).columns
    context.write(results, results.content._replace(columns=columns))


def results_method(results: Results, call: Call) -> Results:
    """Any other method is taken to keep the scores, and to add those that it is given."""
    if not facts_of(call.values):
        return Results(results.columns, results.ranked_by)
    return results_from(Seq([results, *call.values]))


def ranking(context: Context, facts: Facts, site: Site) -> Ranking | None:
    scores = rivals(context, facts, site)
    return Ranking(scores, facts, site) if scores else None

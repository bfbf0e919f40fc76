"""Set algebra on lists of column names, each held as the table that selecting it would give.

Such a list has its known names, and may have a tail of others. The tail is whole where it is all of
a source's other columns, and narrowed where a test of names has kept only some of them.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from splitlint.domain.events import Learn
from splitlint.domain.facts import (
    BINNED,
    NO_FACTS,
    NUMBERS_ONLY,
    Facts,
    Origin,
    Written,
    of_type,
    only,
    without,
)
from splitlint.domain.rows import Source
from splitlint.domain.table import Data
from splitlint.interpreter.values import Const, Seq, Value, facts_of, text_of
from splitlint.libraries.library_values import ColumnNames


def is_narrowed(names: Data) -> bool:
    return names.exact and names.rest is not None and not only(names.rest, Source)


def narrow(data: Data, unsure: Iterable[str] = ()) -> Data:
    """With only some of its unnamed columns, among which the `unsure` ones now count."""
    doubtful = data.selecting(unsure)
    if data.rest is None and not doubtful.columns:
        return data
    rest = without(data.rest or NO_FACTS, Source)
    columns = {name: facts for name, facts in data.columns.items() if name not in doubtful.columns}
    return data._replace(
        columns=columns, rest=rest | doubtful.blurred_facts() if doubtful.columns else rest
    )


def is_computed(name: str, data: Data) -> bool:
    """Whether the program made this column, and did not merely rewrite one that it read."""
    return not any(type(fact) is Origin and fact.column == name for fact in data.columns[name])


def _undecided(data: Data, listed: Data) -> list[str]:
    """The columns that may be in a list's tail. One that was computed after the listing is not."""
    unlisted = (name for name in data.columns if name not in listed.columns)
    return [name for name in unlisted if listed.may_have(name) and not is_computed(name, data)]


def only_narrowed(data: Data, listed: Data) -> Data:
    """The columns of `data` that a list with a narrowed tail picks."""
    sure = [
        name
        for name, facts in listed.columns.items()
        if name in data.columns or (data.may_have(name) and not of_type(Written, facts))
    ]
    unsure = _undecided(data, listed)
    left_out = listed.dropped.union(data.columns).difference(sure, unsure)
    kept = data._replace(columns=data.selecting([*sure, *unsure]).columns, column_doubt=None)
    return narrow(kept.dropping(left_out), unsure)


def without_narrowed(data: Data, listed: Data) -> Data:
    return narrow(data.dropping(listed.columns), _undecided(data, listed))


def is_whole_tail_of(listed: Data, data: Data) -> bool:
    """Whether the list holds every unnamed column of `data`."""
    rest = listed.rest or NO_FACTS
    own = only(data.rest or NO_FACTS, Source)
    return listed.exact and data.exact and bool(own) and own <= rest and NUMBERS_ONLY not in rest


def without_whole_tail(data: Data, listed: Data) -> Data:
    later = (name for name in data.columns if is_computed(name, data))
    left = (*later, *sorted(listed.dropped))
    return data.selecting(e for e in left if e not in listed.columns and data.may_have(e))


def union(first: Data, second: Data) -> Data:
    both = first.beside(second)
    gone = (name for name in first.dropped | second.dropped if name not in both.columns)
    dropped = frozenset(
        name for name in gone if not (first.may_have(name) or second.may_have(name))
    )
    return both._replace(dropped=dropped)


def spliced(value: Value) -> Value:
    """One list of names for `["age", *others]`, or for a list that `others` has extended."""
    if not isinstance(value, Seq) or not value.content.is_open:
        return value
    items = value.content.values
    lists = [each for each in items if isinstance(each, ColumnNames)]
    names = [name for each in items if type(each) is Const and (name := text_of(each))]
    if not lists or len(lists) + len(names) < len(items):
        return value
    data = reduce(union, (each.content for each in lists))
    return ColumnNames(with_names(data, names), facts_of(lists))


def with_names(data: Data, names: list[str]) -> Data:
    columns = {**dict.fromkeys(names, NO_FACTS), **data.columns}
    return data._replace(columns=columns, dropped=data.dropped.difference(names))


def _are_intervals(facts: Facts) -> bool:
    """As `pd.cut` leaves them, before an encoder has numbered them."""
    return BINNED in facts and all(step.kind == "statistic" for step in of_type(Learn, facts))


def numbers_only(data: Data) -> Data:
    """Which columns hold numbers is unknown, so all but named intervals stay, under a mark."""
    data = data.dropping(name for name, facts in data.columns.items() if _are_intervals(facts))
    if data.rest is None:
        return data.influenced(frozenset({NUMBERS_ONLY}))
    return data._replace(rest=data.rest | {NUMBERS_ONLY})

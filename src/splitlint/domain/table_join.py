"""One table for two paths, where they differ only in what a branch added or thinned out."""

from __future__ import annotations

from collections.abc import Sequence

from splitlint.domain.conditional_facts import join_facts
from splitlint.domain.facts import NO_FACTS, Facts, Origin
from splitlint.domain.guards import Guard
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.row_relations import contains, distinguishing
from splitlint.domain.rows import Draw, Filter, Rows
from splitlint.domain.table import Data

_Guarded = tuple[Guard, Data]


def join_tables(first: _Guarded, second: _Guarded, unchanged: Sequence[object]) -> Data | None:
    """None where one table cannot stand for both. `unchanged` is what they were before."""

    def is_unchanged(each: _Guarded) -> bool:
        return any(each[1] is earlier for earlier in unchanged)

    pair = sorted((first, second), key=lambda each: (not is_unchanged(each), each[1].form))
    for wide, narrow in (pair, pair[::-1]):
        if _stands_for(narrow[1], wide[1], may_drop=is_unchanged(wide)):
            return _with_facts_of_both(narrow, wide)
    return None


def _stands_for(narrow: Data, wide: Data, *, may_drop: bool) -> bool:
    if _shape(narrow) != _shape(wide) or _alias_name(narrow) != _alias_name(wide):
        return False
    if narrow.rows != wide.rows and not _is_filtered(narrow.rows, wide.rows):
        return False
    is_sorted = wide.order.kind == "as-read" and narrow.order.kind in ("ascending", "other-key")
    if narrow.order.kind != wide.order.kind and not is_sorted:
        return False
    keeps_columns = narrow.dropped <= wide.dropped and all(map(narrow.may_have, wide.columns))
    if keeps_columns and (narrow.rest is not None or wide.rest is None):
        return True
    # `if "id" in names: df = df.drop(columns="id")` leaves no path with that column.
    return may_drop and all(map(wide.may_have, narrow.columns))


def _shape(data: Data) -> tuple[object, ...]:
    return (
        data.copies,
        data.is_item,
        data.first_axis,
        data.mask,
        data.by,
        data.window,
        data.interface,
    )


def _alias_name(data: Data) -> str:
    return data.alias.name if data.alias else ""


def _is_filtered(narrow: Rows, wide: Rows) -> bool:
    """As by `if start: df = df[df.day >= start]`, which sets no rows aside."""
    return (
        narrow.sources == wide.sources
        and all(isinstance(part.split, (Filter, Draw)) for part in distinguishing(narrow, wide))
        and contains(wide, narrow)
        and purpose_of(narrow) == purpose_of(wide)
    )


def _with_facts_of_both(kept: _Guarded, other: _Guarded) -> Data:
    (mine, a), (theirs, b) = kept, other
    columns = {
        name: facts
        if (facts := a.columns.get(name)) is not None and facts is b.columns.get(name)
        else join_facts((mine, _column(a, name, b)), (theirs, _column(b, name, a)))
        for name in (*a.columns, *(e for e in b.columns if e not in a.columns and a.may_have(e)))
    }
    rest = None if a.rest is None else join_facts((mine, a.rest), (theirs, b.rest or NO_FACTS))
    return a._replace(
        columns=columns,
        rest=rest,
        column_doubt=a.column_doubt or b.column_doubt,
        doubts=a.doubts | b.doubts,
        evidence=a.evidence | b.evidence,
        joined=a.joined | b.joined,
        unique_by=a.unique_by | b.unique_by,
        date_index=a.date_index or b.date_index,
    )


def _column(data: Data, name: str, other: Data) -> Facts:
    """A column that only the other path names is there too if that path merely rewrote it."""
    if name in data.columns:
        return data.columns[name]
    was_read = any(type(fact) is Origin and fact.column == name for fact in other.columns[name])
    return data.column_facts(name) if was_read and data.may_have(name) else NO_FACTS

"""Sorting, and the labels of rows."""

from __future__ import annotations

from typing import Literal

from splitlint.domain.evidence import Evidence, TimeSign
from splitlint.domain.facts import NO_FACTS, Timestamps, of_type
from splitlint.domain.table import Data, Order
from splitlint.hints.column_names import entity_in, is_date, is_time
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    Seq,
    Slice,
    Table,
    Unknown,
    Value,
    constant,
    items_of,
    settled,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_values import Indexer, Results
from splitlint.libraries.scoring.model_selection import rank
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.time_series import indexed_by
from splitlint.libraries.tables.coercion import has_scores, subject_data, tables_in
from splitlint.libraries.tables.column_names import mention, names_in
from splitlint.libraries.tables.indexing import row_labels, take_rows
from splitlint.libraries.tables.masks import holds_time
from splitlint.libraries.tables.row_selection import take_slice, take_unknown


@handles(Role.SORT)
def sort(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    is_list = isinstance(subject, (Seq, Dict)) and not tables_in([subject])
    if isinstance(subject, Results) or has_scores(subject) or is_list:
        return rank(invocation)
    if (data := subject_data(invocation)) is None:
        return Unknown(subject.facts())
    given = Seq(invocation.call.args) if invocation.has(Trait.VARIADIC) else invocation.given("by")
    listed = Seq(item for each in items_of(given) for item in items_of(each))
    mention(data, names_in(listed)[0], invocation.site)
    keys = [*map(data.column, names_in(listed)[0]), *tables_in([listed])]
    if invocation.has(Trait.BY_INDEX):
        if data.date_index is None:
            return Table(data._replace(order=Order("as-read")))
        keys = [row_labels(data, invocation.site)]
    elif given is None and data.rest is None:
        keys = [data]
    data = _sorted(invocation, data, keys)
    if invocation.has(Trait.POSITION):
        data = data._replace(form="positions")
    return Table(take_unknown(data, invocation.site) if invocation.given("count") else data)


def _sorted(invocation: Invocation, data: Data, keys: list[Data]) -> Data:
    site = invocation.site
    times = [key for key in keys if holds_time(invocation.context, key)]
    flags = [constant(each) for each in items_of(invocation.get("ascending"))[:1]]
    flags += [not constant(each) for each in items_of(invocation.get("descending"))[:1]]
    kind: Literal["as-read", "ascending", "descending", "other-key"] = "other-key"
    is_time_known = bool(times) or bool(invocation.context.task.time_column)
    if not keys or None in flags or (not is_time_known and _may_be_time(data, keys)):
        kind = "as-read"
    elif times and times[0] is keys[0]:
        kind = "ascending" if all(flags) else "descending"
    data = data._replace(order=Order(kind, site, keys[0].name if keys else ""))
    for key in times[:1]:
        is_sure = is_date(key.name) or len(keys) > 1 or bool(of_type(Timestamps, key.facts))
        reason = f"rows are sorted by `{key.name}`" if key.name else "rows are sorted by date"
        data = data.with_evidence(
            Evidence(
                TimeSign.SORTED if is_sure else TimeSign.SORTED_BY_PERIOD, site, reason, key.name
            )
        )
    return data


def _may_be_time(data: Data, keys: list[Data]) -> bool:
    """`sort_values("step")`, in a table that names no time, may sort by time all the same."""
    named = (name for source in data.rows.sources for name in source.mentions)
    is_plain = len(keys) == 1 and bool(keys[0].name) and not entity_in(keys[0].name)
    return is_plain and not data.date_index and not any(map(is_time, named))


@handles(Role.REVERSE)
def reverse(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    if not isinstance(subject, Table):
        return subject
    if invocation.constant("axis", 0) != 0 or subject.content.is_item:
        return Table(subject.content)
    return Table(take_slice(subject.content, Slice(NONE, NONE, Const(-1)), invocation.site))


@handles(Role.SET_INDEX)
def set_index(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    keys = invocation.given("keys")
    names = names_in(keys)[0]
    mention(data, names, invocation.site)
    if not all(map(data.may_have, names)):
        data = data.vague(invocation.site)  # Its columns are not those that we took them for.
    columns = [*map(data.column, names), *tables_in([keys or NONE])]
    times = [column for column in columns if holds_time(invocation.context, column)]
    if columns:
        data = indexed_by(invocation.context, data, (times or columns)[0], invocation.site)
    if len(columns) > 1:
        data = data._replace(date_index=None, levels=tuple(each.name for each in columns))
    return Table(data.dropping(names) if invocation.constant("drop", True) else data)


@handles(Role.RESET_INDEX)
def reset_index(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    if not invocation.constant("drop") and data.form == "series":
        data = data._replace(form="frame").vague(invocation.site)
    return Table(data._replace(renumbered=invocation.site, date_index=None, levels=()))


@handles(Role.ROW_LABELS)
def labels_of_rows(invocation: Invocation) -> Value | None:
    data = subject_data(invocation)
    if data and (level := invocation.constant("level")) is not None:
        name = level if isinstance(level, str) else dict(enumerate(data.levels)).get(level)
        if name and name != data.date_index:
            data = indexed_by(
                invocation.context, data, data.series(NO_FACTS, name), invocation.site
            )
    return data and Table(row_labels(data, invocation.site))


@handles(Role.BY_DIMENSION)
def by_dimension(invocation: Invocation) -> Value | None:
    """`sel(time=slice(a, b), lat=0)`. Only the dimension of time counts as rows."""
    if (data := subject_data(invocation)) is None:
        return None
    for name, key in invocation.call.kwargs.items():
        if is_time(name):
            data = take_rows(invocation.context, data, settled(key), invocation.site)
    return Table(data)


@handles(Role.INDEXER)
def indexer(invocation: Invocation) -> Value | None:
    subject_data(invocation)
    table = invocation.subject
    return Indexer(table) if isinstance(table, Table) else None

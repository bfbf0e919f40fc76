"""Writing to a table with square brackets."""

from __future__ import annotations

from splitlint.domain.evidence import EntitySign, Evidence
from splitlint.domain.facts import (
    NO_FACTS,
    REARRANGED,
    SCRAMBLED,
    SUMMARISED,
    UNNAMED,
    Facts,
    Origin,
    Written,
    of_type,
    without,
)
from splitlint.domain.row_relations import distinguishing
from splitlint.domain.rows import Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.column_names import entity_in
from splitlint.interpreter.values import Seq, Slice, Table, Text, Value, items_of, settled, text_of
from splitlint.libraries.context import Context
from splitlint.libraries.library_values import AnyColumn, ColumnNames, Indexer
from splitlint.libraries.tables.coercion import as_data, tables_in
from splitlint.libraries.tables.column_names import drop, names_in
from splitlint.libraries.tables.concatenation import without_cross_fitted
from splitlint.libraries.tables.indexing import rows_and_columns, take_rows, with_named_columns
from splitlint.libraries.tables.row_conditions import tested_in_row


def update(context: Context, table: Table, data: Data) -> None:
    """Changes a table in place, and with it the frame that it is a column of."""
    name, frame = table.content.name, table.view_of
    context.write(table, data)
    if frame is not None:
        whole = frame.content
        update(context, frame, whole.setting(name, data.facts) if name else _spread(whole, data))


def set_item(
    context: Context, owner: Table | Indexer, key: Value, value: Value | None, site: Site
) -> None:
    table = owner if isinstance(owner, Table) else owner.table
    data = table.content
    if value is None:
        update(context, table, drop(data, key, site))
        return
    rows, columns = rows_and_columns(owner, key)
    data = with_named_columns(context, data, columns, site)
    stored = stored_data(context, data, columns, value, site)
    is_partial = not (isinstance(rows, Slice) and rows.is_whole)
    # `df.loc[i, "held"] = signal[i - 1]`, or an array that was filled in from slices.
    is_cut = any(p.split.kind == "position" for p in distinguishing(stored.rows, data.rows))
    if is_cut or stored.is_collected or (is_partial and not isinstance(rows, Table)):
        stored = stored.influenced(frozenset({REARRANGED}))
    if is_partial:
        stored = _in_some_rows(context, data, rows, stored, site)
    changed = with_columns(data, columns, stored, site, keep_old=is_partial)
    if table.view_of and changed.name:  # `df["a"][mask] = 0`
        changed = changed.changing(lambda facts: _written(facts, changed.name, site))
    update(context, table, changed)


def stored_data(context: Context, target: Data, key: Value, value: Value, site: Site) -> Data:
    value = settled(value)
    if isinstance(value, Table) or (isinstance(value, Seq) and tables_in([value])):
        if data := as_data(context, value, site):
            picks = distinguishing(data.rows, target.rows) if data.form == "array" else []
            if any(part.split.kind == "unknown" for part in picks):  # Values of other rows.
                data = data.changing(lambda facts: without(facts, Origin) | {UNNAMED})
            is_scrambled = data.order.kind == "shuffled" and data.order != target.order
            return data.influenced(frozenset({SCRAMBLED})) if is_scrambled else data
    if context.machine.repetition > 1 and not value.facts():
        for name in names_in(key)[0]:
            if entity_in(name):
                evidence = Evidence(
                    EntitySign.POOLED, site, f"tables are pooled over `{name}`", name
                )
                target.rows.pieces[0].source.if_pooled.append(evidence)
    return target.series(value.facts())


def with_columns(
    data: Data, key: Value, stored: Data, site: Site, *, keep_old: bool = False
) -> Data:
    names, is_complete = names_in(key)
    data = data._replace(evidence=data.evidence | stored.evidence)
    if data.form != "frame" and data.rest is None and not names:
        return data.influenced(without(stored.facts, Source))
    for name in names:
        is_matched = (len(names) > 1 or not is_complete) and (
            name in stored.columns or stored.rest is not None
        )
        facts = stored.column_facts(name) if is_matched else without(stored.facts, Source)
        if keep_old and data.may_have(name):
            facts |= data.column_facts(name)
        is_vague = stored.rest is not None or not (stored.exact or stored.is_one_column)
        if is_vague and not is_matched:
            facts = stored.blurred_facts()
        facts = _written(facts - {SUMMARISED}, name, site)
        data = data.setting(name, facts if of_type(Origin, facts) else facts | {Origin(name)})
    if is_complete and names:
        return data
    listed = next((each for each in items_of(key) if isinstance(each, AnyColumn)), key)
    listed = listed.names if isinstance(listed, AnyColumn) else listed
    spared = listed.content.dropped if isinstance(listed, ColumnNames) else frozenset()
    if isinstance(key, Text) and text_of(key):
        return data.setting(key.pattern, stored.blurred_facts())
    spread = _spread(data, stored)
    for name in spared & data.columns.keys():
        spread = spread.setting(name, data.columns[name])
    return spread


def _written(facts: Facts, name: str, site: Site) -> Facts:
    """A write that brings in no further column, such as scaling, leaves the blame where it was."""
    inputs = frozenset(each.column for each in of_type(Origin, facts) if not each.offset)
    earlier = of_type(Written, facts)
    facts = facts.difference(each for each in earlier if not each.inputs <= inputs)
    if inputs == {name} or any(each.column == name and each.inputs == inputs for each in earlier):
        return facts
    return facts | {Written(site, name, inputs)}


def _spread(data: Data, stored: Data) -> Data:
    """Some columns were overwritten, and we do not know which."""
    new = stored.blurred_facts() - data.facts - {UNNAMED}
    return data.influenced(without(new, Written))


def _in_some_rows(context: Context, data: Data, rows: Value, stored: Data, site: Site) -> Data:
    """After `df.loc[df.y > 0, "flag"] = 1`, `flag` depends on `y`."""
    picked_by: Facts = NO_FACTS
    if isinstance(rows, Table) and rows.content.form != "positions":
        picked_by = without(rows.facts(), Source)
    picked_by |= tested_in_row(context.machine.conditions)
    for part in distinguishing(take_rows(context, data, rows, site).rows, data.rows):
        if part.split.is_fold:
            stored = without_cross_fitted(stored, part)
        if part.split.kind in ("random", "folds", "forward"):
            picked_by |= {part.split}
    return stored.influenced(picked_by)

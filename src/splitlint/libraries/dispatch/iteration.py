"""Looping over data, and collecting what the turns give."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.events import Score
from splitlint.domain.facts import NO_FACTS, Noise, of_type
from splitlint.domain.loop_counters import Counter, Loop
from splitlint.domain.rows import HELD_OUT, TRAIN, Part, RandomSplit
from splitlint.domain.sites import Site
from splitlint.hints.column_names import walks_columns
from splitlint.interpreter.loops import element
from splitlint.interpreter.objects import Call, Instance
from splitlint.interpreter.values import (
    Const,
    Returned,
    Seq,
    Table,
    Text,
    Unknown,
    Value,
    constant,
    facts_of,
    items_of,
    settled,
)
from splitlint.libraries.dispatch.library_calls import Calling
from splitlint.libraries.library_objects import Splitter
from splitlint.libraries.library_values import (
    AnyColumn,
    ColumnNames,
    Folds,
    Labelled,
)
from splitlint.libraries.table_calls.groupby import group_at
from splitlint.libraries.table_calls.splits import fold_at, is_single
from splitlint.libraries.tables import column_names, name_filters
from splitlint.libraries.tables.coercion import as_data, has_scores, influences, tables_in
from splitlint.libraries.tables.concatenation import beyond_loops
from splitlint.libraries.tables.entities import note_listing
from splitlint.libraries.tables.loaded_rows import Loaded
from splitlint.libraries.tables.masks import loop_of
from splitlint.libraries.tables.pooled_rows import pooled, pooled_by_comprehension
from splitlint.libraries.tables.row_conditions import tested_in_row
from splitlint.libraries.tables.row_selection import (
    opposite,
    positions,
    take_item,
    take_mask,
    take_unknown,
)


class Walking(Calling):
    def known_items(self, iterable: Value) -> list[Value] | None:
        if isinstance(iterable, Folds) and is_single(iterable):
            return [fold_at(iterable, None)]
        if isinstance(iterable, ColumnNames):
            data = iterable.content
            if data.rest is None and data.exact and not iterable.facts():
                return [Const(name) for name in data.columns]
        return None

    def element(self, iterable: Value, loop: Loop) -> Value:
        context, iterable = self.context, settled(iterable)
        if isinstance(iterable, Folds):
            return fold_at(iterable, loop)
        if isinstance(iterable, ColumnNames):
            return AnyColumn(iterable)
        if isinstance(iterable, Splitter):
            return fold_at(Folds(iterable.made, iterable, positions(loop.site), None), loop)
        if isinstance(iterable, Labelled) and iterable.labels:
            features = take_item(iterable.features, loop)
            labels = iterable.labels._replace(rows=features.rows).as_item()
            return Seq([Table(features), Table(labels)], "tuple")
        if isinstance(iterable, Instance) and iterable.cls.find("__iter__"):
            items = context.machine.call_method(iterable, "__iter__", Call(loop.site, [], {}))
            if items is iterable and iterable.cls.find("__next__"):
                return context.machine.call_method(iterable, "__next__", Call(loop.site, [], {}))
            return element(context.machine, Unknown() if items is iterable else items, loop)
        if isinstance(iterable, Text):  # A file stands for its path, and gives its lines.
            iterable = Loaded("readlines", Call(loop.site, [iterable], {}), NO_FACTS)
        if isinstance(iterable, Unknown):
            return iterable.child(Counter(loop, loop.turn), loop.site)
        data = as_data(context, iterable, loop.site)
        if data is None:
            return Unknown(iterable.facts())
        note_listing(data.rows.pieces[0].source)
        if data.by is not None:
            return group_at(context, data, loop)
        # A frame gives its columns' names, but a dataset that we take for one gives its rows.
        if data.form == "frame" and walks_columns(loop.variable):
            return AnyColumn(ColumnNames(data))
        return Table(take_item(data, loop))

    def unpack(self, value: Value, count: int, site: Site) -> list[Value]:
        value = settled(value)
        if isinstance(value, Seq) and value.content.is_open and len(value.content.values) >= count:
            if value.kind == "tuple":
                return list(value.content.values[:count])
        if isinstance(value, Unknown):
            return [value.child(index, site) for index in range(count)]
        if isinstance(value, Labelled) and value.labels and count == 2:
            return [Table(value.features), Table(value.labels)]
        if isinstance(value, Table):
            return [Table(value.content.vague(site)) for _ in range(count)]
        whole = Returned("", value.facts(), inputs=(value,))
        return [whole.child(index, site) for index in range(count)]

    def collect(self, items: Value, iterable: Value, site: Site) -> Value:
        items = pooled_by_comprehension(self.context, items, site)
        values = items_of(items)
        if values and all(isinstance(value, AnyColumn) for value in values):
            return next(value.names for value in values if isinstance(value, AnyColumn))
        iterable = settled(iterable)
        is_per_row = isinstance(iterable, Table) and iterable.content.by is None
        if is_per_row and isinstance(iterable, Table) and not has_scores(items):
            if all(isinstance(v, Table) and v.content.is_item for v in values) and values:
                return Table(as_data(self.context, items, site) or iterable.content, is_list=True)
            are_lengths = all(isinstance(v, Unknown) and v.amount and not v.known for v in values)
            if not are_lengths and all(isinstance(v, (Const, Text, Unknown)) for v in values):
                data = iterable.content
                # `[1 if each else 0 for each in df.y]`
                is_chosen = data.is_one_column and all(getattr(v, "joined", None) for v in values)
                facts = data.facts if is_chosen else data.blurred_facts()
                return Table(data.series(facts | influences(items.facts())))
        return items

    def pick_names(self, loop: cst.CSTNode, iterable: Value) -> Value | None:
        return name_filters.pick_names(self.context.machine, loop, iterable)

    def gathered(self, value: Value, loops: list[Loop], site: Site) -> Value:
        return pooled(self.context, value, loops, site)

    def kept_if(self, value: Value, conditions: list[tuple[Value, bool]], site: Site) -> Value:
        if not conditions:
            return value
        value = settled(value)
        if isinstance(value, Seq) and tables_in(value.content.values, depth=3):
            items = (
                self.kept_if(v, conditions, site) if isinstance(settled(v), Table) else v
                for v in value.content.values
            )
            return Seq(items, value.kind, value.content.is_open)
        if isinstance(value, AnyColumn):
            return AnyColumn(column_names.narrowed(value.names, conditions))
        if isinstance(value, Const) and (facts := influences(facts_of(c for c, _ in conditions))):
            return Unknown(facts) if not of_type(Score, facts) else value
        if isinstance(constant(value), (int, float)) and (facts := tested_in_row(conditions)):
            return Unknown(facts)
        if isinstance(value, Unknown) and (value.parent is not None or value.amount is not None):
            if value.amount is not None and not value.known:
                return value
            as_data(self.context, value, site)
            value = settled(value)
        if not isinstance(value, Table) or not self.context.machine.loops:
            return value
        is_per_turn = any(part.split.loop for part in value.content.rows.parts)
        if not is_per_turn and not any(map(_depends_on_turn, (each for each, _ in conditions))):
            return value
        data = value.content
        for condition, answer in conditions:
            condition = settled(condition)
            if isinstance(condition, Table) and condition.content.mask:
                mask = condition.content.mask
                data = take_mask(data, mask if answer else opposite(mask, data, site), site)
                continue
            where = condition.site if isinstance(condition, Unknown) and condition.site else site
            side = TRAIN if answer else HELD_OUT
            if isinstance(condition, Unknown) and any(
                of_type(Noise, each.facts()) and isinstance(each, Unknown)
                for each in condition.inputs
            ):
                data = data.taking(Part(RandomSplit(where, beyond_loops(data), where), side))
            else:
                data = take_unknown(data, site, where, side)
        return Table(data)


def _depends_on_turn(condition: Value) -> bool:
    return isinstance(condition, Unknown) and any(map(loop_of, condition.inputs))

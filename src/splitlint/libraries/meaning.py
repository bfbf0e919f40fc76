"""The interpreter's questions, answered from the library models."""

from __future__ import annotations

from splitlint.base.task import Task
from splitlint.flow import words
from splitlint.flow.facts import Noise, of_type
from splitlint.flow.iteration import element
from splitlint.flow.loops import Counter, Loop
from splitlint.flow.machine import Machine
from splitlint.flow.objects import Call, Instance
from splitlint.flow.rows import HELD_OUT, TRAIN, Part, Split
from splitlint.flow.sites import Site
from splitlint.flow.trace import Choice, Evaluation, Score, in_order
from splitlint.flow.values import (
    NONE,
    Const,
    Dict,
    Seq,
    Slice,
    Table,
    Text,
    Unknown,
    Value,
    facts_of,
    items_of,
    key_of,
    settled,
)
from splitlint.libraries import arithmetic, column_names, indexing, results, storing
from splitlint.libraries.calling import Calling
from splitlint.libraries.catalogue import Catalogue, library_names
from splitlint.libraries.coercion import EMPTY, as_data, has_scores, influences, tables_in
from splitlint.libraries.context import Context
from splitlint.libraries.kinds import (
    Accessor,
    AnyColumn,
    ColumnNames,
    Deferred,
    Folds,
    Indexer,
    Labelled,
    Results,
    Thing,
    thing_of,
)
from splitlint.libraries.masks import loop_of
from splitlint.libraries.parts import opposite, positions, take_item, take_mask, take_unknown
from splitlint.libraries.roles.grouping import group_at
from splitlint.libraries.roles.splitting import fold_at, is_single
from splitlint.libraries.roles.timeseries import indexed_by
from splitlint.libraries.scores import Rivalry
from splitlint.libraries.stacking import beyond_loops

_MOST_NAMES = 6
_COLUMN_WORDS = frozenset({"c", "col", "column", "f", "feat", "feature", "name", "var"})


class Meaning(Calling):
    def __init__(self, machine: Machine, catalogue: Catalogue, task: Task) -> None:
        self.context = Context(machine, catalogue, task)

    def is_known(self, qualified: str) -> bool:
        return self.context.catalogue.lists(qualified)

    def is_library(self, module: str) -> bool:
        return module.partition(".")[0] in library_names()

    def attribute(self, owner: Value, name: str, site: Site) -> Value:
        owner = settled(owner)
        if isinstance(owner, Unknown) and (owner.qualified or name in (owner.children or ())):
            return owner.child(name, site)
        if isinstance(owner, Deferred):
            inner = owner
            return Deferred(lambda table: self.attribute(inner.compute(table), name, site))
        if isinstance(owner, (Results, ColumnNames, Accessor)):
            return Table(owner.data) if isinstance(owner, Accessor) else owner
        thing = thing_of(owner)
        model = self.context.catalogue.method(
            name, "estimator-attribute" if thing else "table-attribute"
        )
        if model and not isinstance(owner, Dict) and (not has_scores(owner) or thing):
            if result := self.invoke(model, name, Call(site, [], {}), owner):
                return result
        if isinstance(owner, Unknown):
            return owner.child(name, site)
        if isinstance(owner, Labelled):
            return owner
        if isinstance(owner, Table):
            data = owner.content
            if data.form == "frame" or (data.rest is not None and not data.is_item):
                return indexing.get_item(self.context, owner, Const(name), site)
            return Table(data._replace(mask=()))
        member = Unknown((thing or owner).facts(), site=site, name=name)
        if isinstance(owner, Instance) and thing is None:
            owner.scope.cell(name).content = member
        else:
            member.parent, member.key = owner, name
        return member

    def set_attribute(self, owner: Value, name: str, value: Value, site: Site) -> None:
        context, value = self.context, settled(value)
        model = context.catalogue.method(name, "table-attribute")
        if isinstance(owner, Unknown) and model and not owner.qualified:
            as_data(context, owner, site)
        owner = settled(owner)
        if isinstance(owner, Unknown):
            self.name(value, name)
            owner.children = {**(owner.children or {}), name: value}
        elif isinstance(owner, Table):
            data = owner.content
            if model is None:
                storing.set_item(context, owner, Const(name), value, site)
            elif model.role == "column-names":
                storing.update(context, owner, column_names.renamed(data, value))
            elif model.role == "row-labels" and isinstance(value, Table):
                storing.update(context, owner, indexed_by(context, data, value.content, site))

    def item(self, owner: Value, key: Value, site: Site) -> Value:
        context, owner, key = self.context, settled(owner), settled(key)
        if isinstance(owner, Unknown) and (result := self._item_of_unknown(owner, key, site)):
            return result
        if isinstance(key, Deferred) and isinstance(owner, Table):
            key = key.compute(owner)
        if isinstance(owner, Seq) and owner.kind == "ranking":
            if results.takes_an_end(key) or (isinstance(key, Slice) and key_of(key.stop) == 1):
                results.first_of(context, context.rankings[owner])
            return owner if isinstance(key, Slice) else next(reversed(owner.content.values), NONE)
        if isinstance(owner, Results):
            return results.results_item(context, owner, key)
        if isinstance(owner, ColumnNames):
            data = indexing.take_columns(owner.content, key, site)
            if isinstance(key, Const) or (
                isinstance(key, Unknown) and key.amount and not key.known
            ):
                return AnyColumn(ColumnNames(owner.content, owner.chosen_by))
            return ColumnNames(data, owner.chosen_by | column_names.chosen_by(key))
        if isinstance(owner, Folds):
            return fold_at(owner, None)
        if isinstance(owner, Thing) and (steps := owner.steps_at(key)):
            return steps
        if isinstance(owner, Accessor):
            return Table(owner.data)
        if isinstance(owner, Deferred):
            return owner
        if not isinstance(owner, (Table, Indexer, Thing, Text, Const)):
            owner = Table(rows) if (rows := as_data(context, owner, site)) else owner
        if isinstance(owner, (Table, Indexer)):
            return indexing.get_item(context, owner, key, site)
        if isinstance(key, Table) and isinstance(owner, (Unknown, Seq)) and not key.content.mask:
            return Table(key.content.influenced(influences(owner.facts())))
        return Unknown(facts_of([owner, key]))

    def _item_of_unknown(self, owner: Unknown, key: Value, site: Site) -> Value | None:
        """None where the key shows that the owner is a table."""
        if owner.qualified and (model := self.context.catalogue.call(owner.qualified)):
            return self.invoke(model, owner.qualified, Call(site, [key], {}))
        if isinstance(key, (Slice, Seq, Table, ColumnNames, AnyColumn, Deferred)):
            return None
        if isinstance(key, Unknown) and key.known:
            return None if not owner.known else Unknown(owner.known | key.known)
        if isinstance(key, Unknown) and key.amount is not None and not owner.known:
            return None
        return owner.child(key_of(key), site)

    def set_item(self, owner: Value, key: Value, value: Value | None, site: Site) -> None:
        context = self.context
        if isinstance(owner, Unknown) and not owner.became and value is not None:
            frame = owner.parent if owner.key in ("loc", "at", "iloc") else owner
            if has_scores(value) and isinstance(frame, Unknown):
                owner.became = frame.became = Results({})
            elif owner.made_by == EMPTY and (stored := tables_in([value])):
                data = as_data(context, value, site) or stored[0]
                owner.became = Table(data._replace(columns={}, rest=None, form="frame"))
            elif (
                tables_in([value])
                or value.facts()
                or isinstance(key, Table)
                or (isinstance(value, Unknown) and value.inputs and as_data(context, value, site))
            ):
                as_data(context, owner, site)
            else:
                owner.children = {**(owner.children or {}), key_of(key): value}
        elif isinstance(owner, Unknown) and value is None:
            as_data(context, owner, site)
        owner = settled(owner)
        if isinstance(owner, Results) and value is not None:
            results.store(context, owner, key, value)
        elif isinstance(owner, (Table, Indexer)):
            storing.set_item(context, owner, key, value, site)

    def operate(self, operator: str, operands: list[Value], site: Site) -> Value:
        if any(isinstance(operand, Deferred) for operand in operands):
            return Deferred(
                lambda table: self.operate(operator, self.resolved(operands, table), site)
            )
        return arithmetic.operate(self.context, operator, operands, site)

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
        if isinstance(iterable, Thing) and iterable.role == "splitter":
            return fold_at(Folds(iterable.made, iterable, positions(loop.site), None), loop)
        if isinstance(iterable, Labelled) and iterable.labels:
            features = take_item(iterable.features, loop)
            labels = iterable.labels._replace(rows=features.rows, is_item=True)
            return Seq([Table(features), Table(labels)], "tuple")
        if isinstance(iterable, Instance) and iterable.cls.find("__iter__"):
            items = context.machine.call_method(iterable, "__iter__", Call(loop.site, [], {}))
            return Unknown() if items is iterable else element(context.machine, items, loop)
        if isinstance(iterable, Unknown):
            return iterable.child(Counter(loop, loop.turn), loop.site)
        data = as_data(context, iterable, loop.site)
        if data is None:
            return Unknown(iterable.facts())
        if data.by is not None:
            return group_at(context, data, loop)
        # A frame gives its columns' names, but a dataset that we take for one gives its rows.
        if data.form == "frame" and _COLUMN_WORDS.intersection(words.words(loop.variable)):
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
            return [Table(value.content._replace(exact=False)) for _ in range(count)]
        whole = Unknown(value.facts(), inputs=(value,), made_by="")
        return [whole.child(index, site) for index in range(count)]

    def collect(self, items: Value, iterable: Value, site: Site) -> Value:
        values = items_of(items)
        if values and all(isinstance(value, AnyColumn) for value in values):
            return next(value.names for value in values if isinstance(value, AnyColumn))
        iterable = settled(iterable)
        is_per_row = isinstance(iterable, Table) and iterable.content.by is None
        if is_per_row and isinstance(iterable, Table) and not has_scores(items):
            if all(isinstance(v, Table) and v.content.is_item for v in values) and values:
                return Table(as_data(self.context, items, site) or iterable.content)
            are_lengths = all(isinstance(v, Unknown) and v.amount and not v.known for v in values)
            if not are_lengths and all(isinstance(v, (Const, Text, Unknown)) for v in values):
                data = iterable.content
                return Table(data.series(data.blurred_facts() | influences(items.facts())))
        return items

    def kept_if(self, value: Value, conditions: list[tuple[Value, bool]], site: Site) -> Value:
        if not conditions:
            return value
        value = settled(value)
        if isinstance(value, AnyColumn):
            return AnyColumn(column_names.narrowed(value.names, conditions))
        if isinstance(value, Const) and (facts := influences(facts_of(c for c, _ in conditions))):
            return Unknown(facts) if not of_type(Score, facts) else value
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
            if of_type(Noise, condition.facts()):
                data = data.taking(Part(Split("random", where, beyond_loops(data), where), side))
            else:
                data = take_unknown(data, site, where, side)
        return Table(data)

    def name(self, value: Value, name: str) -> None:
        value = settled(value)
        if isinstance(value, Unknown):
            value.name = value.name or name
            for score in of_type(Score, value.known) if value.known else ():
                score.presented_as.append(name)
        elif isinstance(value, Instance):
            if value.scope.get("<name>") is None and words.purpose(name):
                value.scope.cell("<name>").content = Const(name)
        elif isinstance(value, (Table, Labelled)):
            data = value.content if isinstance(value, Table) else value.features
            source, parts = data.rows.pieces[0]
            is_one_part = all(each.parts[-1:] == parts[-1:] for each in data.rows.pieces)
            if is_one_part and (parts or len(data.rows.pieces) == 1) and not data.is_item:
                names = parts[-1].names if parts else source.names
                is_predicted = data.is_one_column and of_type(Evaluation, data.facts)
                if len(names) < _MOST_NAMES and name not in names and not is_predicted:
                    names.append(name)

    def act_on(self, condition: Value, site: Site, *, ends_loop: bool = False) -> None:
        context, facts = self.context, condition.facts()
        rivalries = of_type(Rivalry, facts)
        for each in rivalries:
            results.choice(context, each.scores, each.facts, site, each.prefers)
        # Training again and again until a score is good enough picks the best so far.
        loops = context.machine.loops
        scores = tuple(
            each
            for each in in_order(Score, facts)
            if loops and any(loops[-1] in t.loops for t in each.evaluation.trainings[-1:])
        )
        if ends_loop and scores and not rivalries and not of_type(Choice, facts):
            context.record(Choice("stopping", scores, facts), site)


def _depends_on_turn(condition: Value) -> bool:
    return isinstance(condition, Unknown) and any(map(loop_of, condition.inputs))

"""Attributes and items of whatever is more than plain Python."""

from __future__ import annotations

from splitlint.domain.sites import Site
from splitlint.interpreter.objects import Call, Instance
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    Member,
    Seq,
    Slice,
    Table,
    Text,
    Unknown,
    Value,
    facts_of,
    is_none,
    key_of,
    settled,
)
from splitlint.libraries.dispatch.library_calls import Calling
from splitlint.libraries.estimators.hand_written_models import looked_up, stored_in
from splitlint.libraries.estimators.networks import embedding_of
from splitlint.libraries.library_objects import LibraryObject, object_of
from splitlint.libraries.library_values import (
    Accessor,
    AnyColumn,
    ColumnNames,
    Deferred,
    Folds,
    Indexer,
    Labelled,
    Results,
)
from splitlint.libraries.scoring import score_tables
from splitlint.libraries.specs.roles import Role
from splitlint.libraries.table_calls.splits import fold_at
from splitlint.libraries.table_calls.time_series import indexed_by
from splitlint.libraries.tables import assignment, column_names, indexing
from splitlint.libraries.tables.coercion import (
    as_data,
    has_scores,
    influences,
    is_empty_table,
    tables_in,
)
from splitlint.libraries.tables.concatenation import is_guessed
from splitlint.libraries.tables.interfaces import interface_of


class AttributeAccess(Calling):
    def attribute(self, owner: Value, name: str, site: Site) -> Value:
        owner = settled(owner)
        if isinstance(owner, Unknown) and (owner.qualified or owner.has_member(name)):
            return owner.child(name, site)
        if isinstance(owner, Deferred):
            inner = owner
            return Deferred(lambda table: self.attribute(inner.compute(table), name, site))
        if isinstance(owner, (Results, ColumnNames, Accessor)):
            return Table(owner.data) if isinstance(owner, Accessor) else owner
        known = object_of(owner, LibraryObject)
        catalogue = self.context.catalogue
        model = catalogue.method(name, "estimator-attribute" if known else "table-attribute")
        if interface := known.made.model.interface if known else interface_of(owner):
            model = catalogue.method(name, f"{interface}-attribute") or model
        if model and not isinstance(owner, Dict) and (not has_scores(owner) or known):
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
            if name == "name" and data.form == "series" and data.name and not data.is_item:
                return Const(data.name)
            if data.form == "positions" and name != "date":  # `df.index.month` is no date.
                data = data._replace(date_index=None)
            # What we took for a column may be a record, whose fields differ.
            return Table(data._replace(mask=()).vague(site, unless=not is_guessed(data)))
        # `model.best_iteration` comes of what stopped its training.
        chosen = {stop} if known and (stop := known.content.stopped_by) else set()
        facts = (known or owner).facts() | chosen
        if isinstance(owner, Instance) and known is None:
            member = owner.scope.cell(name).content = Unknown(facts, site=site)
        else:
            member = Member(owner, name, facts, site)
        member.name = name
        return member

    def set_attribute(self, owner: Value, name: str, value: Value, site: Site) -> None:
        context, value = self.context, settled(value)
        model = context.catalogue.method(name, "table-attribute")
        if isinstance(owner, Unknown) and model and not owner.qualified:
            as_data(context, owner, site)
        owner = settled(owner)
        if isinstance(owner, Unknown):
            context.machine.semantics.name(value, name)
            context.write(owner.member(name), value)
        elif isinstance(owner, Table):
            data = owner.content
            if model is None:
                assignment.set_item(context, owner, Const(name), value, site)
            elif model.role is Role.COLUMN_NAMES:
                assignment.update(context, owner, column_names.renamed(data, value))
            elif model.role is Role.ROW_LABELS and isinstance(value, Table):
                assignment.update(context, owner, indexed_by(context, data, value.content, site))

    def item(self, owner: Value, key: Value, site: Site) -> Value:
        context, owner, key = self.context, settled(owner), settled(key)
        if embedded := embedding_of(owner, key, site) or looked_up(context, owner, key, site):
            return embedded
        if isinstance(owner, Unknown) and (result := self._item_of_unknown(owner, key, site)):
            return result
        if isinstance(key, Deferred) and isinstance(owner, Table):
            key = key.compute(owner)
        if isinstance(owner, Seq) and owner.is_ranked:
            if score_tables.takes_an_end(key) or (isinstance(key, Slice) and key_of(key.stop) == 1):
                score_tables.first_of(context, owner.ranking.content)
            return owner if isinstance(key, Slice) else next(reversed(owner.content.values), NONE)
        if isinstance(owner, Slice) and owner.is_range and isinstance(key, Slice):
            if is_none(key.start) and is_none(key.stop) and key_of(owner.step) == 1:
                return Slice(owner.start, owner.stop, key.step, is_range=True)  # `range(n)[::32]`
        if isinstance(owner, Results):
            return score_tables.results_item(context, owner, key)
        if isinstance(owner, ColumnNames):
            data = indexing.take_columns(owner.content, key, site)
            if isinstance(key, Const) or (
                isinstance(key, Unknown) and key.amount and not key.known
            ):
                return AnyColumn(ColumnNames(owner.content, owner.chosen_by))
            return ColumnNames(data, owner.chosen_by | column_names.chosen_by(key))
        if isinstance(owner, Folds):
            return owner if isinstance(key, Slice) else fold_at(owner, None)
        if isinstance(owner, LibraryObject) and (member := owner.item(key)):
            return member
        if isinstance(owner, Accessor):
            return Table(owner.data)
        if isinstance(owner, Deferred):
            return owner
        if not isinstance(owner, (Table, Indexer, LibraryObject, Text, Const)):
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
        if value and stored_in(context, owner, key, value, site):
            return
        if isinstance(owner, Unknown) and not owner.became and value is not None:
            frame = owner.parent if owner.key in ("loc", "at", "iloc") else owner
            if has_scores(value) and isinstance(frame, Unknown):
                owner.became = frame.became = Results({})
            elif is_empty_table(owner) and (stored := tables_in([value])):
                data = as_data(context, value, site) or stored[0]
                owner.became = Table(data._replace(columns={}, rest=None, form="frame"))
            elif not _is_whole_table(value, key) and (
                tables_in([value])
                or value.facts()
                or isinstance(key, Table)
                or (isinstance(value, Unknown) and value.inputs and as_data(context, value, site))
            ):
                as_data(context, owner, site)
            else:
                context.write(owner.member(key_of(key)), value)
        elif isinstance(owner, Unknown) and value is None:
            as_data(context, owner, site)
        owner = settled(owner)
        if isinstance(owner, Results) and value is not None:
            score_tables.store(context, owner, key, value)
        elif isinstance(owner, (Table, Indexer)):
            assignment.set_item(context, owner, key, value, site)


def _is_whole_table(value: Value, key: Value) -> bool:
    """`store["X"] = X` puts a table in a mapping, since it would not fit in one column."""
    data = value.content if isinstance(value, Table) and isinstance(key, Const) else None
    return data is not None and data.rest is not None and data.exact and not is_guessed(data)

"""What a name does to the table that is bound to it.

Rows keep the names that they get on every path. A name that holds in one arm only, or that says
something else than the rows' own, stays with the value: `test_loader = DataLoader(train_set)`.
"""

from __future__ import annotations

from splitlint.domain.events import Evaluation
from splitlint.domain.facts import of_type
from splitlint.domain.row_purposes import alias_of, purpose_of
from splitlint.domain.rows import Part, Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Alias, Data
from splitlint.hints.row_names import purpose, purpose_ending
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.values import Seq, Table, Value, settled
from splitlint.libraries.library_values import Labelled
from splitlint.libraries.tables.coercion import tables_in

_MOST_PLAIN_NAMES = 6  # They serve only for wording. Those that tell a purpose are all kept.
_MOST_INPUTS = 8


def named_table(machine: Machine, value: Table | Labelled, name: str) -> Value:
    data = value.content if isinstance(value, Table) else value.features
    if data.is_item or (data.is_one_column and of_type(Evaluation, data.facts)):
        return value
    source, parts = data.rows.pieces[0]
    is_one_part = all(each.parts[-1:] == parts[-1:] for each in data.rows.pieces)
    if is_one_part and (parts or len(data.rows.pieces) == 1):
        _name_rows(machine, parts[-1] if parts else source, name)
    return _aliased(machine, value, data, name) if purpose(name) else value


def named_inputs(machine: Machine, inputs: Seq, name: str) -> Value:
    """`train_inputs = [left_test, right_test]`"""
    statement = machine.frame.statement
    if not purpose(name) or inputs.alternatives or statement is None:
        return inputs
    members = [settled(each) for each in inputs.content.values[:_MOST_INPUTS]]
    tables = of_type(Table, members)
    if any(each.alternatives for each in members if isinstance(each, Table | Seq)):
        return inputs
    held = tables_in(members)
    if held and inputs.content.is_open:  # Samples of its rows.
        _note_name(machine, Alias(name, machine.site(statement), held[0].rows.whole))
    if (
        not held
        or inputs.content.is_open
        or any(purpose_of(each.rows) in (None, purpose(name)) for each in held)
    ):
        return inputs
    if len(tables) < len(inputs.content.values):
        _aliased(machine, Table(held[0]), held[0], name)  # A list of rows has no place for it.
        return inputs
    return Seq((_aliased(machine, each, each.content, name) for each in tables), inputs.kind)


def with_alias(data: Data, name: str, site: Site) -> Data:
    """The first name that departs from the rows' own is kept, as that is where they went astray."""
    meant_for, earlier = purpose(name), alias_of(data)
    if meant_for == purpose_of(data.rows):
        return data._replace(alias=None) if earlier else data
    if earlier and purpose(earlier.name) == meant_for:
        return data
    return data._replace(alias=Alias(name, site, data.rows))


def _aliased(machine: Machine, value: Table | Labelled, data: Data, name: str) -> Value:
    statement = machine.frame.statement
    if statement is None:  # `def accuracy(test_loader)` may be given any set.
        return value
    site = machine.site(statement)
    _note_name(machine, Alias(name, site, data.rows))
    renamed = with_alias(data, name, site)
    if renamed is data or (isinstance(value, Table) and value.alternatives):
        return value
    if renamed.alias:
        machine.trace.aliases.setdefault(site, renamed.alias)
    if isinstance(value, Labelled):
        return Labelled(renamed, value.labels)
    return Table(renamed, value.view_of, is_list=value.is_list)


def _note_name(machine: Machine, given: Alias) -> None:
    """`X_train = load(path)` and `X_test = load(path)` give one set two purposes."""
    first = machine.trace.named_sets.setdefault(given.rows, given)
    if purpose(first.name) == "train" and purpose(given.name) != "train":
        machine.trace.aliases.setdefault(given.site, given)


def _name_rows(machine: Machine, rows: Source | Part, name: str) -> None:
    names, depth = rows.names, len(machine.stack)
    if isinstance(rows, Part) and not names:
        machine.trace.named_parts.append(rows)
    meant_for = purpose(name)
    if not meant_for and isinstance(rows, Part) and (word := purpose_ending(name)):
        sibling = name.removesuffix(word) + "train"  # `blendtrain, blendval = split(df)`
        if any(sibling in each.names for each in machine.trace.named_parts[-3:]):
            _name_rows(machine, rows, word)
    if rows.named_under is None:
        rows.named_under = tuple(machine.conditions)
    elif meant_for and any(each not in rows.named_under for each in machine.conditions):
        return
    if meant_for in ("test", "validation"):
        # In `train, val = split(df)`, the caller's name overrules the helper's own `test`.
        if rows.named_at_depth is not None and depth < rows.named_at_depth:
            names.insert(0, name)
        if rows.named_at_depth is None or depth < rows.named_at_depth:
            rows.named_at_depth = depth
    if name not in names and (len(names) < _MOST_PLAIN_NAMES or meant_for):
        names.append(name)

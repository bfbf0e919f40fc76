"""Seeing a value as data: a list of rows, a dataset object, or something of unknown origin."""

from __future__ import annotations

from collections.abc import Iterable

from splitlint.domain.doubts import Cap, Doubt, Reason, doubt
from splitlint.domain.events import Choice, Evaluation, Learn, Score
from splitlint.domain.facts import NO_FACTS, NO_ROWS, UNNAMED, Facts, Origin, of_type, only, without
from splitlint.domain.linear_forms import ONE, ZERO, Amount
from splitlint.domain.loop_counters import Counter, Loop
from splitlint.domain.row_relations import contains
from splitlint.domain.rows import Provenance, Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.loader_names import is_look_back
from splitlint.hints.row_names import purpose
from splitlint.interpreter.objects import Call, Instance
from splitlint.interpreter.values import (
    Const,
    Dict,
    Member,
    Quantity,
    Seq,
    Slice,
    Table,
    Unknown,
    Value,
    Zipped,
    amount_of,
    facts_of,
    settled,
)
from splitlint.libraries.context import Context, Invocation
from splitlint.libraries.library_values import Accessor, Labelled
from splitlint.libraries.tables.concatenation import (
    beyond_loops,
    row_on_row,
    side_by_side,
    without_look_back,
)
from splitlint.libraries.tables.entities import rejoined
from splitlint.libraries.tables.loaded_rows import dataset_source, source_of
from splitlint.libraries.tables.row_selection import positions, take_item, take_slice, take_unknown

_DEEPEST = Cap(12, "levels of nested values")
_MOST_GATHERED = Cap(50, "items of a list")


def empty_table(site: Site) -> Unknown:
    """`pd.DataFrame()`, which has no rows until something is stored in it or stacked on it."""
    return Member(None, NO_ROWS, site=site)


def is_empty_table(value: Value) -> bool:
    return isinstance(value, Unknown) and value.key is NO_ROWS


def influences(facts: Facts) -> Facts:
    """The facts that outlive a summary across rows."""
    return only(facts, Learn, Choice, Score, Doubt)


def has_scores(value: Value) -> bool:
    return not isinstance(settled(value), Table) and bool(of_type(Score, value.facts()))


def tables_in(values: Iterable[Value], depth: int = 0) -> list[Data]:
    """The data among some values that is already known to be data."""
    found: list[Data] = []
    for value in map(settled, values):
        if isinstance(value, Table):
            found.append(value.content)
        elif isinstance(value, Labelled):
            found.append(value.features)
        elif isinstance(value, Seq) and depth < 3:
            found.extend(tables_in(value.content.values[: _MOST_GATHERED.limit], depth + 1))
    return found


def subject_data(invocation: Invocation) -> Data | None:
    return as_data(invocation.context, invocation.subject, invocation.site)


def as_data(context: Context, value: Value | None, site: Site, depth: int = 0) -> Data | None:
    """The data in a value, or None for a constant, a statistic or a score."""
    value = None if value is None else settled(value)
    if isinstance(value, Table):
        return value.content
    if depth > _DEEPEST.limit:
        context.machine.trace.note(_DEEPEST.doubts(depth, site))
        return None
    if isinstance(value, Unknown):
        return _promote(context, value, site, depth).content if _may_hold_rows(value) else None
    if isinstance(value, Labelled):
        return value.features
    if isinstance(value, Accessor):
        return value.data
    if isinstance(value, Seq):
        return _gather(context, value, site, depth)
    if isinstance(value, (Zipped, Dict)):
        return _columns(context, value, site, depth)
    if isinstance(value, Slice) and value.is_range:
        return take_slice(positions(site), value, site)
    if isinstance(value, Instance):
        return _dataset(context, value, site, depth)
    return None


def require_data(context: Context, value: Value | None, site: Site) -> Data:
    """For an argument that must be data: where nothing is known of it, its rows start here."""
    if data := as_data(context, value, site):
        return data
    facts = NO_FACTS if value is None else only(value.facts(), Learn, Choice)
    source = context.sources.setdefault(
        value or object(), Source(site, provenance=Provenance.UNKNOWN)
    )
    return Data.from_source(source, facts)


def _may_hold_rows(value: Unknown, depth: int = 0) -> bool:
    if is_empty_table(value):
        return False
    if not value.known:
        return True
    if depth > _DEEPEST.limit or of_type(Score, value.known):
        return False
    return bool(tables_in(value.inputs)) or any(
        isinstance(each, Unknown) and _may_hold_rows(each, depth + 1)
        for each in (value.parent, *value.inputs)
    )


def _promote(context: Context, value: Unknown, site: Site, depth: int) -> Table:
    data = _inherited(context, value, site, depth + 1)
    if data is None:
        source = value.source or source_of(context, value, site)
        data = Data.from_source(source, only(value.known, Learn, Choice, Evaluation))
    table = value.became = Table(data)
    table.born = 0  # It stands for a value that may be older than the branch that we are in.
    if value.name:
        context.machine.semantics.name(table, value.name)
    return table


def _inherited(context: Context, value: Unknown, site: Site, depth: int) -> Data | None:
    parent, key = value.parent, value.key
    if isinstance(parent, Unknown) and not parent.qualified:
        meant_for = purpose(key if isinstance(key, str) else "") or purpose(value.name)
        is_unpacked = isinstance(key, int) and not isinstance(parent.key, Counter)
        if is_unpacked:
            return _lost(context, value, parent, site)
        if meant_for and meant_for != purpose(parent.name) and not tables_in(parent.inputs):
            return None
        whole = as_data(context, parent, site, depth)
        if whole is None or isinstance(key, int):
            return whole and whole.vague(site)
        if isinstance(key, Counter):
            return take_item(whole, key.loop)
        index = key if isinstance(key, Value) else Const(key)
        return as_data(context, context.machine.semantics.item(Table(whole), index, site), site)
    if value.made_by in ("items", "values") and any(map(_is_a_turn, value.inputs[:1])):
        return as_data(context, value.inputs[0], site, depth)  # The fields of a batch.
    if value.made_by is not None:
        return _lost(context, value, value, site)
    for operand in value.inputs:
        if isinstance(operand, Unknown) and (data := as_data(context, operand, site, depth)):
            return data.influenced(influences(value.known))
    return None


def _is_a_turn(value: Value) -> bool:
    return isinstance(value, Unknown) and isinstance(value.key, Counter)


def _lost(context: Context, value: Unknown, result: Unknown, site: Site) -> Data | None:
    """What an unknown call returns is taken to hold some of the rows that it was given."""
    given = [beyond_loops(d) if not d.is_item else d for d in tables_in(result.inputs)]
    if not given or any(data.rows != given[0].rows for data in given):
        return None
    facts = without(result.known, Origin, Source) | {UNNAMED}
    data = given[0]._replace(columns={}, rest=facts, mask=(), by=None, window=None).vague(site)
    if data.form != "frame":
        data = data._replace(form="array")
    return data if data.is_item else take_unknown(data, result.site or site, value)


def _gather(context: Context, items: Seq, site: Site, depth: int) -> Data | None:
    values, limit = items.content.values, _MOST_GATHERED.limit
    data = _put_together(context, items, values[:limit], site, depth)
    if len(values) <= limit or not facts_of(values[limit:]):
        return data
    doubts = context.machine.trace.note(_MOST_GATHERED.doubts(len(values), site))
    return data and data.doubted(doubts)


def _put_together(
    context: Context, items: Seq, values: tuple[Value, ...], site: Site, depth: int
) -> Data | None:
    is_open = items.content.is_open
    found = _holding_rows(context, values, site, depth)
    if not found:
        return None
    extra = influences(facts_of(v for v in values if isinstance(settled(v), Unknown)))
    # The inner list of `[[row.a, row.b] for row in rows]` is one row's features.
    is_one_row = found[0].is_item and (depth > 0 or beyond_loops(found[0]).is_item)
    is_row_of_parts = is_open and depth > 0 and all(data.is_item for data in found)
    found = [rejoined(data, items.born) for data in found] if is_row_of_parts else found
    if (not is_open or is_one_row) and all(data.rows == found[0].rows for data in found):
        return side_by_side(found).influenced(extra)
    if all(beyond_loops(data).is_item and data.is_item for data in found):
        # `if row.a > 0: features.append(row.b)` still adds to the row that the loop is at.
        widest = min(found, key=lambda data: len(data.rows.any_parts))
        if all(contains(widest.rows, data.rows) for data in found):
            return side_by_side(found)._replace(rows=widest.rows).influenced(extra)
    is_per_row = not is_one_row and all(data.is_item for data in found)
    # `[heat[i], volts[i]]` lists the fields of one row. Only a list that grows collects rows.
    may_copy = is_per_row and is_open and items.kind != "array"
    return row_on_row(found, site, may_copy=may_copy, is_collected=is_open).influenced(extra)


def _holding_rows(
    context: Context, values: tuple[Value, ...], site: Site, depth: int
) -> list[Data]:
    """The data among the items of a container, without guessing that bare unknowns are data."""
    candidates = [
        value
        for value in map(settled, values)
        if not isinstance(value, (Unknown, Instance, Slice)) or _derives_from_data(value)
    ]
    return [data for each in candidates if (data := as_data(context, each, site, depth + 1))]


def _derives_from_data(value: Value) -> bool:
    return isinstance(value, Unknown) and bool(value.known) and _may_hold_rows(value)


def _columns(context: Context, value: Zipped | Dict, site: Site, depth: int) -> Data | None:
    entries = value.content if isinstance(value, Dict) else dict(enumerate(value.iterables))
    if isinstance(value, Dict) and value.is_open:
        return _gather(context, Seq(entries.values(), is_open=True), site, depth)
    found = [
        data.series(data.facts, name) if isinstance(name, str) and data.rest is None else data
        for name, each in entries.items()
        for data in _holding_rows(context, (each,), site, depth)
    ]
    return side_by_side(found)._replace(form="frame") if found else None


def labelled_items(context: Context, value: Value, site: Site) -> Value:
    """A dataset class as its features and labels, where each of its items is such a pair."""
    if isinstance(value, Instance) and as_data(context, value, site):
        return value.as_pairs or value
    return value


def _own_size(context: Context, instance: Instance, site: Site) -> Amount | None:
    """A dataset's length, where that is a number or a share and not just its table's length."""
    if not instance.cls.find("__len__"):
        return None
    size = amount_of(context.machine.call_method(instance, "__len__", Call(site, [], {})))
    is_part = size and size.sign() == 1 and all(0 < weight < 1 for _, weight in size.terms)
    return size if is_part and (size.terms or size.constant > 1) else None


def _dataset(context: Context, instance: Instance, site: Site, depth: int) -> Data | None:
    """A dataset class holds the rows that its `__getitem__` takes from."""
    if cached := instance.as_table:
        return as_data(context, cached, site)
    machine, found = context.machine, None
    if instance.cls.find("__getitem__"):
        loop, size = Loop(site), _own_size(context, instance, site)
        index = Quantity(Amount.of(Counter(loop, 0, ZERO, size, ONE)))
        before = len(machine.trace.events)
        item = machine.call_method(instance, "__getitem__", Call(site, [index], {}))
        loop.is_over = True
        parts = item.content.values if isinstance(item, Seq) else (item,)
        held = _holding_rows(context, parts, site, depth)
        if not any(data.is_item for data in held):
            # In `x = self.load(i); x - x.mean()` we lost the index, but `x` is likely one item.
            for step in of_type(Learn, machine.trace.events[before:]):
                machine.trace.note(doubt(Reason.MAY_BE_ONE_SAMPLE, step.site))
        held = list(map(beyond_loops, held))
        found = side_by_side(held).vague(site) if held else None
        if len(held) == len(parts) == 2 and held[1].exact and held[1].is_one_column:
            if held[0].rows == held[1].rows and not held[0].is_windows:
                instance.as_pairs = Labelled(*held)
    if found is None and (given := tables_in(instance.call.values)):
        found = given[0].vague(site)
        # `Windows(df[n - 96 :], seq_len=96)`, whose items were not followed.
        if width := next(filter(is_look_back, instance.scope.cells), None):
            found = without_look_back(found, amount_of(instance.scope.get(width) or Const(0)))
    if found is None:
        found = Data.from_source(dataset_source(context, instance.cls.name, instance.call))
    instance.as_table = table = Table(found)
    if name := instance.name:
        machine.semantics.name(table, name)
        for last in (part for piece in found.rows.pieces for part in piece.parts[-1:]):
            if last.split.kind == "unknown" and not last.names:  # Such as crops of each image.
                last.names.append(name)
    return found

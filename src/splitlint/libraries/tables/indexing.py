"""Reading from a table with square brackets."""

from __future__ import annotations

from splitlint.domain.doubts import Cap
from splitlint.domain.events import Evaluation
from splitlint.domain.evidence import Evidence
from splitlint.domain.facts import (
    NO_FACTS,
    Facts,
    Origin,
    PickedBy,
    Timestamps,
    Written,
    of_type,
    without,
)
from splitlint.domain.row_purposes import meant_as
from splitlint.domain.rows import Provenance, Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.row_names import picks_rows, purpose
from splitlint.hints.word_lists import ends_in_word
from splitlint.interpreter.values import (
    NONE,
    Const,
    Seq,
    Slice,
    Table,
    Text,
    Unknown,
    Value,
    constant,
    is_none,
    key_of,
    settled,
    text_of,
)
from splitlint.libraries.context import Context
from splitlint.libraries.estimators.graphs import ask_about_links
from splitlint.libraries.library_values import AnyColumn, ColumnNames, Indexer, NameTest
from splitlint.libraries.tables.coercion import as_data, tables_in
from splitlint.libraries.tables.column_names import chosen_by, names_in, select
from splitlint.libraries.tables.entities import cut_up
from splitlint.libraries.tables.masks import as_mask, loop_of
from splitlint.libraries.tables.name_lists import is_computed
from splitlint.libraries.tables.named_picks import is_named_pick, take_named
from splitlint.libraries.tables.row_selection import (
    is_member,
    take_item,
    take_like,
    take_mask,
    take_row,
    take_slice,
    take_unknown,
)
from splitlint.libraries.tables.window_statistics import cuts_of

WHOLE = Slice(NONE, NONE, NONE)
_WIDEST = Cap(40, "columns that a slice names by number")


def rows_and_columns(owner: Table | Indexer, key: Value) -> tuple[Value, Value]:
    """A subscript as the rows and the columns that it asks for."""
    key = settled(key)
    if isinstance(key, Seq) and key.kind == "tuple" and len(key.content.values) > 1:
        return settled(key.content.values[0]), settled(key.content.values[1])
    if isinstance(owner, Table) and _picks_columns(owner.content, key):
        return WHOLE, key
    return key, WHOLE


def _picks_columns(data: Data, key: Value) -> bool:
    if isinstance(key, (ColumnNames, AnyColumn, NameTest)) or text_of(key) is not None:
        return True
    if is_named_pick(key):
        return False
    if data.is_item:  # `for trials in subjects: trials[train_idx]` still picks rows.
        return not (isinstance(key, Table) and key.content.form == "positions")
    if isinstance(key, Seq):
        return not tables_in([key]) and (data.form == "frame" or bool(names_in(key)[0]))
    if isinstance(key, Table):
        return data.form == "frame" and _is_list_of_names(key.content, data)
    if not isinstance(key, Unknown) or data.form != "frame":
        return False
    if any(isinstance(each, Unknown) and each.operator for each in (key, *key.inputs[:1])):
        return False  # A condition, or its inverse.
    is_number = key.amount is not None and loop_of(key) is not None
    return not is_number and not picks_rows(key.name)


def _is_list_of_names(key: Data, frame: Data) -> bool:
    """Whether a table used as a key is more likely to hold column names than to pick rows."""
    if key.mask or key.form == "positions":
        return False
    is_foreign = set(key.rows.sources).isdisjoint(frame.tables) and not _may_be_anything(frame)
    # `df[ranking.feature]` picks columns, and `df[flags.is_test]` rows.
    return key.rows.pieces[0].source.guessed or (is_foreign and not purpose(key.name))


def get_item(context: Context, owner: Table | Indexer, key: Value, site: Site) -> Value:
    table = owner if isinstance(owner, Table) else owner.table
    data = table.content
    if isinstance(key, Slice) and is_member(data):
        return Table(take_slice(data.as_item(False), key, site))
    rows, columns = rows_and_columns(owner, key)
    data = with_named_columns(context, data, columns, site)
    if named := named_part(context, data, columns, site):
        return Table(named)
    if isinstance(constant(rows), int) and data.is_one_column and of_type(Evaluation, data.facts):
        return Table(data)  # `model(X)[0]` is as likely one of several outputs as one row.
    if data.form == "frame" and isinstance(owner, Table) and isinstance(constant(rows), int):
        data = data.vague(site)  # A column's number, or an item of a tuple.
        return Table(data if _may_be_anything(data) else take_row(data, rows, site))
    result = take_columns(take_rows(context, data, rows, site), columns, site)
    result = result.influenced(cuts_of(context, data, rows, columns, site))
    if _has_further_axes(key) and not (isinstance(columns, Slice) and columns.is_whole):
        result = result.vague(site)  # In `X[:, -1, 0]`, -1 may be a step of a window.
    is_view = rows is WHOLE and not isinstance(columns, (Seq, ColumnNames, NameTest))
    return Table(result, view_of=table if is_view else None)


def with_named_columns(context: Context, data: Data, key: Value, site: Site) -> Data:
    """In `session.results[["a", "b"]]`, what we took for one column is a table."""
    if (
        not data.is_one_column
        or data.form not in ("series", "array")
        or of_type(Evaluation, data.facts)
    ):
        return data
    names, is_complete = names_in(key)
    if not is_complete or not names or data.name in names or data.by is not None:
        return data
    is_opaque = _may_be_anything(data) or ends_in_word(data.name, "columns", "tables")
    is_opaque = is_opaque and not data.is_item and not of_type(Written, data.facts)
    if not is_opaque and not (isinstance(key, Seq) and key.kind == "list"):
        return data
    # Another member, or that of another call, may have other columns of the same names.
    own = context.sources.setdefault(data.facts, Source(site, data.name, Provenance.UNKNOWN))
    rest = without(data.facts, Origin, Source) | {own}
    return data._replace(columns={}, rest=rest, form="frame", column_doubt=None)


def _has_further_axes(key: Value) -> bool:
    return isinstance(key, Seq) and key.kind == "tuple" and len(key.content.values) > 2


def _may_be_anything(data: Data) -> bool:
    source = data.rows.pieces[0].source
    return bool(source.doubts)


def named_part(context: Context, data: Data, key: Value, site: Site) -> Data | None:
    """`archive["X_test"]`: members that are named for a purpose have their own rows."""
    name, (source, parts) = text_of(key) or "", data.rows.pieces[0]
    if data.form != "array" and not _may_be_anything(data):
        return None
    if not (meant_for := purpose(name)) or parts or name in data.columns or data.rest is None:
        return None
    provenance = Provenance.UNKNOWN if source.guessed else Provenance.READ
    part = context.sources.setdefault((source, meant_for), Source(site, name, provenance))
    return Data.from_source(part, without(data.rest, Source))._replace(form=data.form).vague(site)


def take_rows(context: Context, data: Data, key: Value, site: Site) -> Data:
    if isinstance(key, Slice):
        return data if data.is_item else take_slice(data, key, site)
    if is_none(key):
        return data
    if isinstance(key, Table) or tables_in([key]):
        selector = as_data(context, key, site)
        if selector:
            ask_about_links(context, data, selector, site)
        if selector and (mask := as_mask(selector)):
            return take_mask(data, mask, site)
        if selector and selector.form == "positions":
            return take_like(data, selector, site)
        if selector and not selector.is_item and selector.rows.sources != data.rows.sources:
            if not selector.rows.pieces[0].source.guessed:  # A look-up, row by row of the key.
                return selector.influenced(without(data.facts, Origin, Source))
        return take_named(data, key, site) or take_unknown(data, site, key)
    if isinstance(constant(key), int) or (isinstance(key, Unknown) and key.amount and loop_of(key)):
        return take_row(data, key, site)
    if isinstance(key, (Const, Text)):
        if rows := meant_as(data.rows, text_of(key) or ""):
            return data._replace(rows=rows)
        return take_unknown(data, site, key_of(key))
    return take_named(data, key, site) or take_unknown(data, site, key)


def take_columns(data: Data, key: Value, site: Site) -> Data:
    if is_none(key) or (isinstance(key, Slice) and key.is_whole):
        return data
    position = constant(key)
    if isinstance(position, int):
        return _column_at(data, position, site)
    if isinstance(key, Slice):
        if data.is_item and loop_of(key.start) and loop_of(key.stop):
            data = cut_up(data, site)
        elif data.form == "array" and loop_of(key.stop) and (loop := loop_of(key.start)):
            return take_item(data, loop)  # `signal[:, i : i + w]`, whose rows are channels.
        return _columns_at(data, key, site)
    if isinstance(key, Unknown):
        data = data.influenced(frozenset({PickedBy(key)}))
    if data.rest is None and len(data.columns) == 1 and data.form != "frame":
        return _within_column(data, key, site).influenced(chosen_by(key))
    return select(data, key, site)


def _within_column(data: Data, key: Value, site: Site) -> Data:
    """What we took for one column may hold records, or a matrix."""
    field = text_of(key)
    if data.is_item and field and field != data.name:
        inner = {o._replace(column=f"{o.column}.{field}") for o in of_type(Origin, data.facts)}
        return data.changing(lambda facts: without(facts, Origin) | inner)
    return data.vague(site) if loop_of(key) else data


def _column_at(data: Data, position: int, site: Site) -> Data:
    names = list(data.columns)
    if data.rest is None and data.exact and -len(names) <= position < len(names):
        return data.column(names[position])
    facts = data.blurred_facts()
    if data.exact and not data.dropped and not data.columns and data.rest is not None:
        return data.column(f"#{position}")
    return data.series(facts).vague(site)


def _columns_at(data: Data, key: Slice, site: Site) -> Data:
    bounds = [constant(bound, "") for bound in (key.start, key.stop)]
    is_known = all(bound is None or isinstance(bound, int) for bound in bounds)
    if data.rest is None and data.exact and is_known and len(data.columns) > 1:
        return data.selecting(list(data.columns)[slice(*bounds)] or data.columns)
    start, stop = bounds[0] or 0, bounds[1]
    if is_known and stop is not None and stop < 0:  # `df.iloc[:, :-1]` after `df["y"] = ...`
        data = _without_appended(data, -stop, site)
    if data.exact and not data.columns and not data.dropped and is_known and is_none(key.step):
        if stop is not None and 0 <= start < stop <= _WIDEST.limit and data.form == "array":
            return data.selecting(f"#{number}" for number in range(start, stop))
        if 0 <= start <= _WIDEST.limit and -_WIDEST.limit <= (stop or 0) <= 0:
            return data.dropping(f"#{number}" for number in (*range(start), *range(stop or 0, 0)))
        data = data.doubted(
            _WIDEST.doubts(max(start, -(stop or 0), (stop or 0) * (data.form == "array")), site)
        )
    return data.vague(site).influenced(chosen_by(key.start) | chosen_by(key.stop))


def _without_appended(data: Data, count: int, site: Site) -> Data:
    """Columns that the program made stand last, in the order in which it made them."""
    made = [name for name in data.columns if is_computed(name, data)][-count:]
    if not made or data.form != "frame" or any(name.endswith("*") for name in made):
        return data
    return data.dropping(made).vague(site)


def row_labels(data: Data, site: Site) -> Data:
    """A table's index."""
    facts: Facts = NO_FACTS
    if data.date_index:
        facts = frozenset({Origin(data.date_index), Timestamps(site)})
    if signs := [each for each in of_type(Evidence, data.facts) if each.about == "time"]:
        data = data._replace(evidence=data.evidence.union(signs))  # They hold for the rows.
    return data.series(facts, data.date_index or "")._replace(form="positions", column_doubt=None)

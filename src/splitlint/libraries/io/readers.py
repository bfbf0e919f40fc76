"""Where rows come from: files, and the datasets that libraries ship."""

from __future__ import annotations

import re

from splitlint.domain.evidence import EntitySign, Evidence, TimeSign
from splitlint.domain.facts import Origin, Timestamps
from splitlint.domain.linear_forms import ZERO, Amount
from splitlint.domain.loop_counters import Counter
from splitlint.domain.rows import Part, PositionSplit, Provenance, Source, Span
from splitlint.domain.table import Data, Order
from splitlint.domain.text_patterns import GAP
from splitlint.hints.column_names import entity_in, is_individual
from splitlint.hints.word_lists import words
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    Returned,
    Seq,
    Table,
    Text,
    Unknown,
    Value,
    items_of,
    key_of,
    settled,
    text_of,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.io.stubs import note_file
from splitlint.libraries.io.written_files import handed_over, writers_passed_over
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.time_series import indexed_by
from splitlint.libraries.tables.coercion import as_data, tables_in
from splitlint.libraries.tables.column_names import mention, names_in, renamed
from splitlint.libraries.tables.loaded_rows import listed_path, spelling
from splitlint.libraries.tables.row_selection import length, take_span

# Some rows of a named part, as in "train[:90%]".
_SLICED = re.compile(r"(\w+)\[(-?\d{1,12}%?)?:(-?\d{1,12}%?)?\]")


@handles(Role.READ)
def read(invocation: Invocation) -> Value | None:
    context, given = invocation.context, invocation.given("path")
    if invocation.has(Trait.ARRAY):  # `for f in files: imread(f)` reads one row of `files`.
        for each in _loop_values(given):
            as_data(context, each, invocation.site)
    if listed := [data for data in _path_items(given) if data.is_item]:
        facts = frozenset({listed[0].rows.pieces[0].source})
        one = listed[0]._replace(columns={}, rest=facts)
        # `read_csv(f)` has all the columns of its file, whichever file that is.
        return Table(one.vague(invocation.site, unless=not invocation.has(Trait.ARRAY)))
    path = text_of(given)
    stored = handed_over(context, given)
    if stored is not None and not isinstance(stored, (Unknown, Const)):
        data = as_data(context, stored, invocation.site) if tables_in([stored]) else None
        if not isinstance(stored, Table) or data is None:
            return stored
        # What a turn of a loop wrote is read back as a whole table.
        for part in data.rows.any_parts:
            if part.split.kind == "item" and part.split.loop and part.split.loop.is_over:
                data = data._replace(rows=data.rows.leaving(part))
        data = data._replace(renumbered=None, date_index=None).as_item(False)
        return Table(as_asked(invocation, data))
    if invocation.has(Trait.ANYTHING):
        unknown = Returned(path or invocation.name, site=invocation.site)
        unknown.source = _new_rows(invocation, given, path or "").rows.pieces[0].source
        unknown.known = stored.facts() if stored else unknown.known
        return unknown
    data = _new_rows(invocation, given, path or "")
    note_file(invocation, data, path or "")
    return Table(as_asked(invocation, data).doubted(writers_passed_over(context)))


def _path_items(path: Value | None) -> list[Data]:
    path = path and settled(path)
    if isinstance(path, (Text, Unknown)):
        return [data for each in path.inputs for data in _path_items(each)]
    return tables_in([path]) if path else []


def _new_rows(invocation: Invocation, given: Value | None, label: str, part: str = "") -> Data:
    context, site = invocation.context, invocation.site
    provenance = Provenance.ANY_OBJECT if invocation.has(Trait.ANYTHING) else Provenance.READ
    source = Source(site, f"{label} {part}".strip(), provenance)
    if given is not None or invocation.model.role is Role.DATASET:
        options = [each for each in invocation.all_given("variant") if not isinstance(each, Dict)]
        path = listed_path(context, given or NONE)
        identity = (invocation.name, path, label, part, *map(key_of, options))
        # `for f in files: if "test" in f: read(f)` reads other files than its `else` does.
        tests = tuple(context.machine.conditions) if _loop_values(given) else ()
        source = context.sources.setdefault((identity, tests), source)
    for variable in _names_of_turns(invocation, given):
        if entity_in(variable):
            reason = f"rows are pooled from one file for each `{variable}`"
            source.if_pooled.append(Evidence(EntitySign.POOLED, site, reason, variable))
    data = Data.from_source(source)
    if invocation.has(Trait.MARKET):
        evidence = Evidence(TimeSign.MARKET_PRICES, site, "rows are market prices, by date")
        data = data.with_evidence(evidence)._replace(
            order=Order("ascending", site), date_index="Date"
        )
    return data._replace(form="array") if invocation.has(Trait.ARRAY) else data


def _names_of_turns(invocation: Invocation, path: Value | None) -> list[str]:
    """What the loop variables in a path are called: by the loop, by this function, by the path."""
    values = _loop_values(path)
    cells = invocation.context.machine.frame.scope.cells.items() if values else ()
    local = [name for name, cell in cells if any(cell.content is each for each in values)]
    before = words((text_of(path) or "").rpartition(GAP)[0])[-1:] if values else ()
    return [*(each.name for each in values), *local, *filter(is_individual, before)]


def _loop_values(path: Value | None) -> list[Unknown]:
    """The loop variables that a path is made from."""
    if isinstance(path, Unknown) and (isinstance(path.key, Counter) or path.amount):
        return [path]
    inputs = path.inputs if isinstance(path, Text) else ()
    return [value for each in inputs for value in _loop_values(each)]


def as_asked(invocation: Invocation, data: Data) -> Data:
    """`data` with the columns, dates and index that the reading call asks for."""
    site = invocation.site
    if names := invocation.given("names"):
        data = renamed(data, names)
    if wanted := invocation.given("columns"):
        listed, is_complete = names_in(wanted)
        mention(data, listed, site)
        data = data.selecting(listed) if is_complete else data.vague(invocation.site)
    dates = names_in(invocation.given("dates"))[0]
    mention(data, dates, site)
    for name in dates:
        data = data.setting(name, data.column_facts(name) | {Timestamps(site)})
    if index := invocation.given("index"):
        name = next(iter(names_in(index)[0]), "")
        column = data.column(name)
        if invocation.constant("dates") is True or (not name and invocation.given("dates")):
            column = data.series(frozenset({Origin(name), Timestamps(site)}), name)
        data = indexed_by(invocation.context, data, column, site).dropping([name])
    return data


def _bound(data: Data, text: str | None) -> Amount | None:
    if text is None:
        return None
    return length(data).scaled(int(text[:-1]) / 100) if text.endswith("%") else Amount(int(text))


@handles(Role.DATASET)
def dataset(invocation: Invocation) -> Value:
    """A dataset that a library ships, downloads or makes up."""
    loaded = _loaded(invocation)
    return Seq([loaded, Unknown()], "tuple") if invocation.constant("with_extra") else loaded


def _first_with_file(invocation: Invocation, part: str) -> str:
    """`data_files={"train": path, "test": path}` gives the training rows a second name."""
    files = invocation.given("files")
    if not isinstance(files, Dict) or part not in files.content:
        return part
    same = [k for k, v in files.content.items() if spelling(v) == spelling(files.content[part])]
    return "train" if "train" in same else part


def _loaded(invocation: Invocation) -> Value:
    given = invocation.given("path")
    label = text_of(given) or invocation.name

    def rows(part: str = "") -> Table:
        is_made_up = invocation.has(Trait.MADE_UP) or invocation.has(
            Trait.MARKET
        )  # Each has its own dates.
        sliced = _SLICED.fullmatch(part)
        name = sliced[1] if sliced else part
        owner = _first_with_file(invocation, name)
        files = invocation.given("files")
        file = files.content.get(owner, given) if isinstance(files, Dict) else given
        data = _new_rows(invocation, Unknown() if is_made_up else file, label, owner)
        if owner != name:
            again = Part(PositionSplit(invocation.site, data, name), Span(ZERO, None))
            again.names.append(name)
            data = data.taking(again)
        if sliced:
            start, stop = (_bound(data, text) for text in sliced.groups()[1:])
            data = take_span(data, start, stop, invocation.site)
        return Table(data)

    def with_labels(table: Table) -> Seq:
        data = table.content._replace(form="array")
        return Seq([Table(data.dropping(["target"])), Table(data.column("target"))], "tuple")

    part = invocation.get("part")
    if isinstance(part, Const) and isinstance(part.value, bool):
        part = Const("train" if part.value else "test")
    if invocation.has(Trait.TRAIN_AND_TEST):
        return Seq([with_labels(rows("train")), with_labels(rows("test"))], "tuple")
    if isinstance(part, Seq):
        return Seq([rows(text_of(each) or "") for each in items_of(part)])
    if part is None and invocation.has(Trait.BY_NAME):
        return Dict({name: rows(name) for name in ("train", "validation", "test")})
    if part is not None and text_of(part) is None:
        return Returned(invocation.name, site=invocation.site)
    table = rows(text_of(part) or "")
    if invocation.has(Trait.WITH_LABELS) or invocation.constant("with_labels"):
        return with_labels(table)
    return Table(table.content._replace(form="array")) if invocation.has(Trait.ARRAY) else table

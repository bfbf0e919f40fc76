"""Calls that take a named share of some rows, a run of them, or windows over them."""

from __future__ import annotations

from splitlint.domain.linear_forms import ZERO
from splitlint.domain.rows import HELD_OUT, TRAIN, Part, RandomSplit, Source
from splitlint.domain.table import Data, Order
from splitlint.interpreter.values import (
    NONE,
    Seq,
    Table,
    Unknown,
    Value,
    amount_of,
    key_of,
    text_of,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_objects import LibraryObject, object_of
from splitlint.libraries.library_values import Labelled
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import as_data, subject_data
from splitlint.libraries.tables.concatenation import as_windows, without_look_back
from splitlint.libraries.tables.row_selection import take_span
from splitlint.libraries.tables.seeds import seed_family


@handles(Role.SUBSET)
def subset(invocation: Invocation) -> Value | None:
    context, generator = invocation.context, object_of(invocation.receiver, LibraryObject)
    if (data := _all_rows(invocation)) is None:
        return None
    labels = as_data(context, invocation.given("labels"), invocation.site)
    data = data.influenced(generator.facts()) if generator else data

    def batches(rows: Data) -> Value:
        if invocation.has(Trait.RESHUFFLES) and invocation.constant("shuffle"):
            rows = rows._replace(order=Order("reshuffled", invocation.site))
        return Labelled(rows, labels._replace(rows=rows.rows)) if labels else Table(rows)

    asked = invocation.given("part")
    if asked is None and not invocation.call.is_open:
        return batches(data)
    share = (generator.made if generator else invocation).given("share") or NONE
    if generator and share is NONE and not generator.made.call.is_open:
        if text_of(asked) == "training":  # Without `validation_split`, nothing is kept back.
            return batches(data)
    parts = dict(zip(("training", "validation"), _shares(invocation, data, share), strict=True))
    for name, part in parts.items():
        for last in part.rows.parts[len(data.rows.parts) :][-1:]:
            last.names.append(name)
    if text_of(asked) == "both":
        return Seq(map(batches, parts.values()))
    chosen = parts.get(text_of(asked) or "")
    return batches(chosen) if chosen else Unknown()


def _all_rows(invocation: Invocation) -> Data | None:
    context, site, path = invocation.context, invocation.site, invocation.given("path")
    if path is None:
        return as_data(context, invocation.given("features"), site)
    source = Source(site, (text_of(path) or "").rstrip("/\\"))
    source = context.sources.setdefault(("folder", key_of(path)), source)
    return Data.from_source(source)._replace(form="array").vague(invocation.site)


def _shares(invocation: Invocation, data: Data, share: Value) -> tuple[Data, Data]:
    """The training and validation rows."""
    site = invocation.site
    cut = amount_of(share) if share is not NONE else amount_of(Unknown())
    if invocation.has(Trait.HOLDS_OUT_FIRST):  # Its shuffle comes after the cut.
        return take_span(data, cut, None, site), take_span(data, None, cut, site)
    if not invocation.constant("shuffle"):
        cut = cut.scaled(-1)
        return take_span(data, None, cut, site), take_span(data, cut, None, site)
    family = seed_family(invocation.context, invocation.given("seed"))
    axis = (family, key_of(share), data.rows) if family else object()
    split = RandomSplit(site, data, axis, family)
    return data.taking(Part(split, TRAIN)), data.taking(Part(split, HELD_OUT))


@handles(Role.SEQUENCES)
def sequences(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    bounds = (invocation.given("start"), invocation.given("stop"), invocation.given("width"))
    start, stop, width = (None if bound is None else amount_of(bound) for bound in bounds)
    data = without_look_back(take_span(data, start, stop, invocation.site), width or ZERO)
    return Table(as_windows(data, invocation.site))


@handles(Role.RUN_OF_ROWS)
def run_of_rows(invocation: Invocation) -> Value | None:
    data, first, count = subject_data(invocation), *map(invocation.given, ("start", "count"))
    if data is None or first is None:
        return None
    start = amount_of(first)
    stop = None if count is None else start.plus(amount_of(count))
    return Table(take_span(data, start, stop, invocation.site))

"""Calls and objects that split rows."""

from __future__ import annotations

from collections.abc import Hashable
from itertools import accumulate, pairwise

from splitlint.domain.doubts import Reason, doubt
from splitlint.domain.linear_forms import Amount
from splitlint.domain.loop_counters import Loop
from splitlint.domain.rows import (
    HELD_OUT,
    TRAIN,
    Deal,
    FoldSplit,
    ForwardSplit,
    Part,
    RandomSplit,
)
from splitlint.domain.sites import Site
from splitlint.domain.table import Data, Order
from splitlint.interpreter.values import (
    Const,
    Dict,
    Returned,
    Seq,
    Table,
    Unknown,
    Value,
    amount_of,
    constant,
    items_of,
    key_of,
    text_of,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_objects import Splitter, object_of
from splitlint.libraries.library_values import Folds, Labelled
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.coercion import as_data, require_data, subject_data, tables_in
from splitlint.libraries.tables.entities import cut_up
from splitlint.libraries.tables.row_selection import key_column, length, take_span
from splitlint.libraries.tables.seeds import family_of, seed_family

_MOST_PARTS = 20


@handles(Role.SPLIT)
def split(invocation: Invocation) -> Value | None:
    """Training and held-out parts of each table given, in that order."""
    context, site = invocation.context, invocation.site
    given = invocation.call.args if invocation.has(Trait.VARIADIC) else [invocation.subject]
    tables = [require_data(context, each, site).as_item(False) for each in given]
    if not tables:
        return None
    parts = dealt(invocation, tables, object_of(invocation.receiver, Splitter), given[0])
    if invocation.has(Trait.POSITION):
        parts = [_numbers_of(data, site) for data in parts]
    results: list[Value] = [Table(data) for data in parts]
    if isinstance(given[0], Labelled) and (labels := given[0].labels):
        results = [Labelled(data, labels._replace(rows=data.rows)) for data in parts]
    if invocation.has(Trait.BY_NAME):
        return Dict({"train": results[0], "test": results[1]})
    return Seq(results)


def dealt(
    invocation: Invocation, tables: list[Data], splitter: Splitter | None, given: Value
) -> list[Data]:
    """The parts of each table. A splitter object has the say in how they are dealt."""
    context, site, first = invocation.context, invocation.site, tables[0]
    asked = splitter.made if splitter else invocation
    sizes, strata = invocation.all_given("size"), invocation.all_given("stratify")
    listed = len(items_of(sizes[0])) + invocation.has(Trait.LEAVES_REST) if sizes else 0
    count = invocation.constant("count")
    count = max(2, listed, min(count, _MOST_PARTS) if isinstance(count, int) else 0)
    settings = tuple(map(_setting, [*sizes, *strata]))
    shuffles = asked.get("shuffle")
    if isinstance(shuffles, Const) and not shuffles.value:
        cuts = [Amount.of(("cut", settings, length(first), n)) for n in range(1, count)]
        ends = list(pairwise([None, *accumulate(cuts, Amount.plus), None]))
        return [take_span(_listed_once(data), *each, site) for data in tables for each in ends]
    family = seed_family(context, invocation.given("seed") or asked.get("seed"))
    if family and strata:  # One seed deals other rows with `stratify` than without.
        family = (family, "stratified")
    axis = (family, settings, first.rows, first.order) if family else object()
    made = RandomSplit(site, first, axis, family, _group_key(invocation, first))
    if isinstance(given, Seq) and (groups := tables_in([given])) and not groups[0].is_item:
        keys = (part.split.key for part in groups[0].rows.parts if part.split.loop)
        made.key = next(filter(None, keys), made.key)  # A list of whole groups.
    may_not_shuffle = not isinstance(shuffles, Const) and (shuffles or asked.call.is_open)
    if may_not_shuffle or asked.has(Trait.AS_TOLD):
        made.doubts = doubt(Reason.UNKNOWN_SPLITTER, site)
    sides = [Part(made, side) for side in range(count)]
    order = Order("shuffled" if made.understood else "as-read", site, token=axis)
    return [data.taking(side)._replace(order=order) for data in tables for side in sides]


def _listed_once(data: Data) -> Data:
    """One call cuts one pass over the rows, even if the next pass would shuffle them anew."""
    is_reshuffled = data.order.kind == "reshuffled"
    return data._replace(order=data.order._replace(kind="shuffled")) if is_reshuffled else data


def _setting(value: Value) -> Hashable:
    return value.content.name if isinstance(value, Table) else key_of(value)


def _group_key(invocation: Invocation, data: Data) -> str | None:
    groups = invocation.given("groups")
    if groups is None:
        return key_column(data)
    return groups.content.name if isinstance(groups, Table) else constant(groups, "")


@handles(Role.CUT)
def cut(invocation: Invocation) -> Value | None:
    """Consecutive runs of rows, between given positions or of an equal size."""
    subject, at = invocation.subject, invocation.given("at")
    if not isinstance(subject, Table) or invocation.constant("axis", 0) != 0:
        return None
    data = subject.content
    if data.is_item and isinstance(at, (Const, Unknown)) and text_of(at) is None:
        return Seq([Table(cut_up(data, invocation.site))], is_open=True)
    if not isinstance(at, Seq) or at.content.is_open:
        return subject if invocation.has(Trait.BATCHES) else None
    bounds = list(map(amount_of, at.content.values))
    if invocation.has(Trait.BATCHES):  # It is given the parts' sizes.
        bounds = list(accumulate(bounds[:-1], Amount.plus))
    cuts = [None, *bounds, None]
    return Seq(Table(take_span(data, *ends, invocation.site)) for ends in pairwise(cuts))


@handles(Role.FOLDS)
def folds(invocation: Invocation) -> Value | None:
    given = invocation.given("features")
    if isinstance(invocation.subject, Unknown) and not isinstance(given, Table):
        return None  # More likely a string's method.
    data = require_data(invocation.context, given, invocation.site)
    return Folds(invocation, invocation.subject, data, invocation.given("groups"))


def fold_split(folds: Folds, loop: Loop | None, *, repeats: bool = False) -> Deal:
    """The split at this turn. With `repeats`, random splits too are folds of one assessment."""
    invocation, data, splitter = folds.invocation, folds.data, object_of(folds.splitter, Splitter)
    made = splitter.made if splitter else None
    is_count = folds.splitter is None or isinstance(constant(folds.splitter), int)
    variant: type[Deal] = FoldSplit
    family: Hashable = ("in order", data.rows)
    if made:
        if made.has(Trait.FORWARD):
            variant = ForwardSplit
        elif made.has(Trait.RANDOM) and not repeats:
            variant = RandomSplit
        family = (made.name, data.rows)
        if made.has(Trait.RANDOM) or made.constant("shuffle", made.call.is_open):
            family = (family_of(made.given("seed")) or splitter, data.rows)
    count = key_of((made.get("count") if made else folds.splitter) or Const(5))
    split = variant(invocation.site, data, (family, count, loop.turn if loop else 0), family)
    split.loop, split.splitter = loop, made.site if made else None
    if made.has(Trait.AS_TOLD) if made else not is_count or invocation.call.is_open:
        maker = folds.splitter.made_by if isinstance(folds.splitter, Returned) else None
        split.doubts = doubt(Reason.UNKNOWN_SPLITTER, split.splitter or split.site, maker or "")
    if made and isinstance(split, ForwardSplit):
        split.gap = amount_of(made.get("gap") or Const(0))
    split.key = key_column(data)
    groups = as_data(invocation.context, folds.groups, invocation.site)
    if made and made.has(Trait.GROUPS):
        is_numbering = groups and groups.rows.pieces[0].source.numbers_rows and groups.exact
        # Groups that were picked by position are taken for the positions themselves.
        is_numbering = is_numbering and all(part.split.key is None for part in data.rows.parts)
        split.key = None if is_numbering else groups.name if groups else ""
        if folds.groups is None and not invocation.call.is_open:
            split.groups_fault = "missing"
    elif folds.groups is not None and split.understood and variant is not ForwardSplit:
        split.groups_fault = "ignored"
    return split


def fold_at(folds: Folds, loop: Loop | None) -> Value:
    """The training and held-out positions of one fold."""
    split = fold_split(folds, loop)
    numbers = _numbers_of(folds.data, folds.invocation.site)
    return Seq([Table(numbers.taking(Part(split, side))) for side in (TRAIN, HELD_OUT)], "tuple")


def _numbers_of(data: Data, site: Site) -> Data:
    order = Order("as-read")
    return data._replace(columns={}, rest=None, form="positions", order=order, renumbered=site)


def is_single(folds: Folds) -> bool:
    splitter = object_of(folds.splitter, Splitter)
    return splitter is not None and splitter.made.constant("count") == 1


@handles(Role.NEXT)
def first_item(invocation: Invocation) -> Value:
    subject, machine = invocation.subject, invocation.context.machine
    if isinstance(subject, Folds):
        return fold_at(subject, None)
    if isinstance(subject, Seq) and subject.content.values:
        return subject.content.values[0]
    subject_data(invocation)
    return machine.semantics.element(invocation.subject, Loop(invocation.site))

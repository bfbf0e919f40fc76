"""Calls that keep some rows, or repeat them."""

from __future__ import annotations

from splitlint.domain.events import Evaluation
from splitlint.domain.facts import Noise, Origin, of_type
from splitlint.domain.linear_forms import Amount
from splitlint.domain.rows import HELD_OUT, TRAIN, Draw, MaskSplit, Part, RandomSplit, Rows, Source
from splitlint.domain.table import Copies, Copying, Data
from splitlint.interpreter.values import (
    NONE,
    Const,
    Seq,
    Slice,
    Table,
    Unknown,
    Value,
    amount_of,
    key_of,
    text_of,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_values import Results
from splitlint.libraries.scoring.score_tables import first_of
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.random_draws import seed_of
from splitlint.libraries.tables.coercion import as_data, influences, subject_data, tables_in
from splitlint.libraries.tables.column_names import names_in, names_like, names_matching, select
from splitlint.libraries.tables.entities import multiplied, note_listing
from splitlint.libraries.tables.indexing import take_rows
from splitlint.libraries.tables.masks import comparison, missing
from splitlint.libraries.tables.query_strings import conditions_in
from splitlint.libraries.tables.row_selection import (
    exclude,
    key_column,
    opposite,
    positions,
    shuffled,
    take_mask,
    take_span,
    take_unknown,
)


@handles(Role.SAMPLE)
def sample(invocation: Invocation) -> Value | None:
    site, subject = invocation.site, invocation.subject
    data = (
        subject_data(invocation)
        if tables_in([subject]) or not invocation.has(Trait.OR_COUNT)
        else None
    )
    if invocation.has(Trait.OR_COUNT) and invocation.given("size") is None:
        return Unknown(frozenset({Noise(site)}))  # One value.
    if data is None and invocation.has(Trait.OR_COUNT):
        data = subject_data(invocation) if isinstance(subject, Slice) else positions(site)
    if data is None:
        return None
    if (
        isinstance(subject, Seq) and not subject.content.is_open and not subject.facts()
    ):  # A draw from a few labels, for each row.
        draws = data.series(frozenset({Noise(site)}))
        return Table(draws._replace(mask=(Part(RandomSplit(site, data, object()), TRAIN),)))
    siblings = tables_in(invocation.call.args[1:]) if invocation.receiver is None else []
    results = [Table(each) for each in _drawn(invocation, [data, *siblings])]
    return Seq(results) if siblings and not invocation.has(Trait.OR_COUNT) else results[0]


def _drawn(invocation: Invocation, tables: list[Data]) -> list[Data]:
    """The same draw from each table."""
    context, site, first = invocation.context, invocation.site, tables[0]
    seed, size = seed_of(invocation), invocation.given("size")
    # `np.random.choice(n, 200)` is meant as a split, though it may draw a number twice.
    draws_numbers = invocation.has(Trait.OR_COUNT) and not invocation.given("replace")
    is_whole = size is not None and amount_of(size) == amount_of(invocation.subject)
    repeats = invocation.constant("replace") == 1  # Some libraries take a fraction in its place.
    if repeats and (is_whole or not draws_numbers):
        return [copied(data, invocation) for data in tables]
    if repeats:
        tables = [copied(data, invocation) for data in tables]
    if invocation.constant("renumbers"):
        tables = [data._replace(renumbered=site) for data in tables]
    if invocation.constant("fraction") == 1 and not invocation.constant("shuffle", True):
        return tables
    order = shuffled(context, first, seed, site).order
    if invocation.constant("fraction") != 1:
        family = order.token if isinstance(order.token, tuple) else None
        amount = key_of(size or invocation.given("fraction") or NONE)
        split = Draw(site, first, (order.token, first.rows, amount), family, key_column(first))
        tables = [data.taking(Part(split, TRAIN)) for data in tables]
    return [data._replace(order=order, by=None) for data in tables]


def copied(data: Data, invocation: Invocation, how: Copying = Copying.RESAMPLED) -> Data:
    return data._replace(copies=data.copies | {Copies(invocation.site, data.rows, how)})


@handles(Role.REPEAT)
def repeat(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    if not isinstance(subject, Table):
        return None
    data = subject.content
    is_by_row = invocation.constant("axis") == 0 or (
        data.rest is None and not invocation.get("axis")
    )
    return Table(
        copied(data, invocation)
        if is_by_row and not data.is_item and not of_type(Evaluation, data.facts)
        else data
    )


@handles(Role.EXPLODE)
def explode(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    return Table(multiplied(data, invocation.site, "each row is multiplied into several"))


@handles(Role.FIRST_ROWS, Role.LAST_ROWS, Role.SKIP_ROWS)
def end_rows(invocation: Invocation) -> Value | None:
    subject, count = invocation.subject, invocation.get("count") or Const(5)
    if isinstance(subject, Results):
        if subject.ranked_by and key_of(count) == 1:
            return Unknown(first_of(invocation.context, subject.ranked_by))
        return subject
    if (data := subject_data(invocation)) is None:
        return None
    if tables_in([count]):
        return Table(take_rows(invocation.context, data, count, invocation.site))
    if data.by is not None:
        unique_by = frozenset(data.by if key_of(count) == 1 else ())
        axis = (data.rows, data.by, key_of(count))
        data = data._replace(by=None, unique_by=unique_by)
        if invocation.model.role is Role.LAST_ROWS and not unique_by:  # The end of each series.
            return Table(data.taking(Part(MaskSplit(invocation.site, data, axis), HELD_OUT)))
        return Table(take_unknown(data, invocation.site))
    cut: Amount = amount_of(count)
    bounds = {Role.FIRST_ROWS: (None, cut), Role.LAST_ROWS: (cut.scaled(-1), None)}
    return Table(take_span(data, *bounds.get(invocation.model.role, (cut, None)), invocation.site))


@handles(Role.FILTER)
def filter_rows(invocation: Invocation) -> Value | None:
    context, site = invocation.context, invocation.site
    if (data := subject_data(invocation)) is None:
        return None
    condition = invocation.given("condition")
    if condition is None:
        like, pattern = (text_of(invocation.given(slot)) for slot in ("like", "regex"))
        test = names_like(data, "contains", [like]) if like else None
        test = names_matching(data, pattern) if pattern else test
        return Table(test.applied(data) if test else data.vague(invocation.site))
    if (
        isinstance(condition, Seq)
        and names_in(condition)[0]
        and not invocation.has(Trait.ROWS_ONLY)
    ):
        return Table(select(data, condition, site))
    if (query := text_of(condition)) is None:
        data = data._replace(by=None)
        return Table(take_rows(context, data, condition, site))
    conditions = conditions_in(query, context.machine.frame.scope)
    for name, operator, value in conditions:
        data = take_mask(data, comparison(context, operator, data.column(name), value, site), site)
    return Table(data if conditions else take_unknown(data, site, query))


@handles(Role.DROP_MISSING)
def drop_missing(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    names = names_in(invocation.given("columns"))[0]
    if len(names) != 1 or not data.may_have(names[0]) or len(data.rows.pieces) == 1:
        return Table(data)
    # `concat([train, test]).dropna(subset="y")` gives the training rows back.
    gaps = missing(data.column(names[0]), invocation.site)
    return Table(take_mask(data, (gaps.complement(),), invocation.site))


@handles(Role.EXCLUDE)
def exclude_rows(invocation: Invocation) -> Value | None:
    data, removed = subject_data(invocation), next(iter(invocation.others), NONE)
    if data is None:
        return None
    if invocation.constant("axis", 0) == 1:
        return Table(data.vague(invocation.site).influenced(influences(removed.facts())))
    return Table(drop_rows(invocation, data, removed))


def drop_rows(invocation: Invocation, data: Data, removed: Value) -> Data:
    context, site = invocation.context, invocation.site
    selector = as_data(context, removed, site) if tables_in([removed]) else None
    if selector is None:
        taken = take_rows(context, data, removed, site)
        own = tuple(part for part in taken.rows.parts if part not in data.rows.parts)
        return take_mask(data, opposite(own, data, site), site)
    if selector.mask:
        return take_mask(data, opposite(selector.mask, data, site), site)
    drawn = [part for part in selector.rows.parts if part not in data.rows.parts]
    if selector.renumbered not in (None, data.renumbered) and drawn and drawn[-1].split.by_chance:
        # The labels are now 0, 1, 2..., so this drops the first rows and not the drawn ones.
        rest = take_span(data, Amount.of(drawn[-1]), None, site)
        cut = rest.rows.parts[-1].split
        cut.cause, cut.family = selector.renumbered, None  # No shared seed lines it up with them.
        return rest
    return exclude(data, selector, site)


@handles(Role.DISTINCT)
def distinct(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    names = names_in(invocation.given("columns"))[0]
    if data.form == "positions" and not data.name:
        return Table(data)
    if names and data.order.column not in names:  # `sort_values("day").drop_duplicates("id")`
        kept = frozenset(each for each in data.evidence if each.site != data.order.site)
        data = data._replace(evidence=kept) if data.order.column else data
    if data.form == "frame" and (names or data.rest is not None or len(data.columns) > 1):
        return Table(
            data._replace(unique_by=data.unique_by.union(names if len(names) == 1 else ()))
        )
    # The list of a column's values is a table of its own, with one row for each.
    source = Source(invocation.site, key=data.name, lists=data)
    source = invocation.context.sources.setdefault((data.rows, data.name, data.facts), source)
    if not invocation.has(Trait.FOR_LOOK_UPS):
        note_listing(source)
    facts = influences(data.facts) | {Origin(data.name)}
    listed = Data(Rows.of(source), {data.name: facts}, None, form="series", order=data.order)
    return Table(listed.taking(*(part for part in data.rows.parts if part.split.kind != "item")))

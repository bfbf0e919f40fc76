"""Calls that keep a table's rows as they are: conversions, arithmetic and reports."""

from __future__ import annotations

from splitlint.domain.events import Choice, Score, Usage, in_order, models_behind
from splitlint.domain.facts import NO_ROWS, Timestamps, only
from splitlint.domain.table import FirstAxis
from splitlint.interpreter.python.operators import unknown_result
from splitlint.interpreter.values import (
    FALSE,
    Const,
    Dict,
    Quantity,
    Seq,
    Table,
    Text,
    Unknown,
    Value,
    facts_of,
    settled,
    text_of,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_objects import LibraryObject
from splitlint.libraries.library_values import (
    Accessor,
    ColumnNames,
    Folds,
    Labelled,
    Results,
)
from splitlint.libraries.scoring.score_tables import results_from
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.time_series import indexed_by
from splitlint.libraries.tables.arithmetic import combine_by_column
from splitlint.libraries.tables.coercion import (
    as_data,
    empty_table,
    has_scores,
    subject_data,
    tables_in,
)
from splitlint.libraries.tables.column_names import renamed
from splitlint.libraries.tables.entities import note_listing
from splitlint.libraries.tables.row_selection import is_member, length


@handles(Role.REPORT)
def report(invocation: Invocation) -> Value:
    """Printing passes nothing on, but its captions say what a score is taken for."""
    context, site, values = invocation.context, invocation.site, invocation.call.values
    if invocation.has(Trait.LIMITS):
        context.use(in_order(Choice, facts_of(values)), Usage.DESCRIBED, site)
    if invocation.has(Trait.DRAWS):
        context.use(models_behind(facts_of(values)), Usage.DRAWN, site)
    for value in values:
        if isinstance(value, (Unknown, Text)):
            shown = facts_of(value.inputs) if isinstance(value, Text) else value.known
            for caption in filter(None, map(text_of, values)):
                context.use(in_order(Score, shown), Usage.SHOWN, site, caption)
    return Unknown()


@handles(Role.DESCRIBE)
def describe(invocation: Invocation) -> Value | None:
    """What is said about a table, such as its types, holds none of its rows."""
    if not isinstance(invocation.subject, Table):
        return None
    # `if df.empty:` guards the program's work, and is taken to be false.
    return FALSE if invocation.has(Trait.IS_EMPTY) else Unknown(frozenset({NO_ROWS}))


@handles(Role.IDENTITY)
def identity(invocation: Invocation) -> Value:
    return invocation.subject


@handles(Role.COPY)
def copy(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    if isinstance(subject, LibraryObject):
        return subject.clone(fitted=not invocation.has(Trait.UNFITTED))
    if isinstance(subject, ColumnNames):
        return ColumnNames(subject.content, subject.chosen_by)
    if isinstance(subject, Unknown) and invocation.receiver is None:
        return subject
    if isinstance(subject, (Table, Unknown)) and (data := subject_data(invocation)):
        return Table(data)
    return subject


@handles(Role.ELEMENTWISE)
def elementwise(invocation: Invocation) -> Value | None:
    subject, others = invocation.subject, invocation.others
    if isinstance(subject, (Results, Folds, Labelled, ColumnNames)):
        return subject
    if isinstance(subject, (Seq, Dict)) and not tables_in([subject]):
        if invocation.has(Trait.CONVERTS) and not isinstance(subject, Dict):
            return subject
    others = [each for each in others if not isinstance(each, Const)]
    tables = [each for each in others if isinstance(each, Table) and not is_member(each.content)]
    if tables and not isinstance(subject, Table):
        subject, others = tables[0], [subject, *(o for o in others if o is not tables[0])]
    is_data = not isinstance(subject, Unknown) or invocation.has(Trait.TABULAR)
    data = as_data(invocation.context, subject, invocation.site) if is_data else None
    if data is None:
        return unknown_result(invocation.name, [subject, *others])
    mask = data.mask
    data = combine_by_column(data, [] if invocation.has(Trait.CONVERTS) else others)
    if invocation.has(Trait.TO_ARRAY) and data.form != "positions":
        data = data._replace(form="array")
    if invocation.has(Trait.TIMESTAMPS):
        data = data.influenced(frozenset({Timestamps(invocation.site)}))
    return Table(data._replace(mask=mask if invocation.has(Trait.CONVERTS) else ()))


@handles(Role.TIMESTAMP)
def timestamp(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    return subject if text_of(subject) is not None else elementwise(invocation)


@handles(Role.ACCESSOR)
def accessor(invocation: Invocation) -> Value | None:
    data = subject_data(invocation)
    return data and Accessor(data._replace(mask=()))


@handles(Role.FRAME)
def frame(invocation: Invocation) -> Value | None:
    given, names = invocation.given("subject"), invocation.given("columns")
    if on_index := _on_index(invocation, given):
        return on_index
    if given is None or (isinstance(given, (Seq, Dict)) and not given.facts()):
        return Unknown(site=invocation.site) if given else empty_table(invocation.site)
    if has_scores(given) and not tables_in([given]):
        return results_from(given, names)
    data = subject_data(invocation)
    if data is None:
        return Unknown(facts_of(invocation.call.values))
    data = data.as_item(False) if is_member(data) else data
    if invocation.has(Trait.SERIES):
        name = text_of(invocation.given("name")) or data.name
        data = data.series(data.facts, name) if data.rest is None else data
        return Table(data._replace(form="series"))
    data = renamed(data, names) if names else data._replace(form="frame")
    if isinstance(index := invocation.given("index"), Table):
        data = indexed_by(invocation.context, data, index.content, invocation.site)
    return Table(data)


def _on_index(invocation: Invocation, given: Value | None) -> Table | None:
    """`Series(1, index=ups.index)` and `DataFrame(index=ups.index)` have the rows of `ups`."""
    index = invocation.given("index")
    if not isinstance(index, Table) or index.content.form != "positions":
        return None
    if given is not None and not isinstance(given, Const):
        return None
    rows = index.content._replace(columns={}, rest=None, form="frame")
    return Table(rows.series(frozenset()) if invocation.has(Trait.SERIES) else rows)


@handles(Role.EMPTY)
def empty(invocation: Invocation) -> Value:
    """An array to be filled in holds what is stored in it."""
    filler = invocation.given("value")
    return filler if isinstance(filler, (Table, Unknown)) else Seq((), "array", is_open=True)


@handles(Role.LENGTH)
def size(invocation: Invocation) -> Value:
    subject = invocation.subject
    if isinstance(subject, Unknown) and invocation.receiver is None:
        if subject.parent is None and not tables_in(subject.inputs):
            subject_data(invocation)
            subject = settled(subject)
    data = subject_data(invocation) if isinstance(subject, (Table, Seq, Labelled)) else None
    if data:
        note_listing(data.rows.pieces[0].source)
    rows = Quantity(length(data)) if data else unknown_result("len", [subject])
    # The length of a curve that stopped early is what was chosen.
    rows.known = only(subject.facts(), Choice) if has_scores(subject) and not data else frozenset()
    return (
        Seq([rows, Unknown(), Unknown()], "tuple", True) if invocation.has(Trait.IN_TUPLE) else rows
    )


@handles(Role.MEMBERS)
def members(invocation: Invocation) -> Value | None:
    """The arrays of a dataset, each over the same rows."""
    data = subject_data(invocation)
    if data and (name := text_of(invocation.given("label_column"))):
        pair = [Table(data.dropping([name])), Table(data.column(name))]
        return Seq([*pair, Unknown(), Unknown()][: invocation.constant("count")], "tuple")
    count = invocation.constant("count", 3)
    return data and Seq([Table(data.vague(invocation.site)) for _ in range(count)], "tuple")


@handles(Role.TRANSPOSE)
def transpose(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    if not isinstance(subject, Table) or invocation.call.args:
        return subject
    data = subject.content
    # `np.array([df.a, df.b]).T` sets upright what was stacked one under another.
    if data.is_transposed:
        return Table(data._replace(first_axis=FirstAxis.ROWS))
    is_upright = data.is_item or data.is_windows or data.rest is None
    return Table(data if is_upright else data._replace(first_axis=FirstAxis.COLUMNS))

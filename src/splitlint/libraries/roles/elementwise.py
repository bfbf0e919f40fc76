"""Calls that keep a table's rows: conversions, arithmetic, conditions and users' functions."""

from __future__ import annotations

from splitlint.flow.data import Data
from splitlint.flow.facts import NO_ROWS, UNNAMED, Origin, Timestamps, of_type, without
from splitlint.flow.loops import Loop
from splitlint.flow.objects import Bound, Function
from splitlint.flow.operators import unknown_result
from splitlint.flow.rows import HELD_OUT, Part, Source, Split
from splitlint.flow.trace import Score
from splitlint.flow.values import (
    NONE,
    Const,
    Dict,
    Seq,
    Table,
    Text,
    Unknown,
    Value,
    facts_of,
    settled,
    text_of,
)
from splitlint.libraries.arithmetic import combine, combine_by_column, operate
from splitlint.libraries.coercion import EMPTY, as_data, has_scores, subject_data, tables_in
from splitlint.libraries.column_names import names_in, renamed
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.kinds import Accessor, ColumnNames, Folds, Labelled, Results, Thing
from splitlint.libraries.masks import membership, missing
from splitlint.libraries.parts import length, take_item
from splitlint.libraries.results import results_from
from splitlint.libraries.roles.timeseries import indexed_by

_MOST_MAPPED = 12


@handles("report")
def report(invocation: Invocation) -> Value:
    """Printing passes nothing on, but its captions say what a score is taken for."""
    values = invocation.call.values
    for value in values:
        if isinstance(value, (Unknown, Text)):
            shown = facts_of(value.inputs) if isinstance(value, Text) else value.known
            for score in of_type(Score, shown):
                score.presented_as.extend(filter(None, map(text_of, values)))
    return Unknown()


@handles("describe")
def describe(invocation: Invocation) -> Value | None:
    """What is said about a table, such as its types, holds none of its rows."""
    return Unknown(frozenset({NO_ROWS})) if isinstance(invocation.subject, Table) else None


@handles("identity")
def identity(invocation: Invocation) -> Value:
    return invocation.subject


@handles("copy")
def copy(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    if isinstance(subject, Thing):
        return subject.clone(fitted=not invocation.has("unfitted"))
    if isinstance(subject, ColumnNames):
        return ColumnNames(subject.content, subject.chosen_by)
    if isinstance(subject, Unknown) and invocation.receiver is None:
        return subject
    if isinstance(subject, (Table, Unknown)) and (data := subject_data(invocation)):
        return Table(data)
    return subject


@handles("elementwise")
def elementwise(invocation: Invocation) -> Value | None:
    subject, others = invocation.subject, invocation.others
    if isinstance(subject, (Results, Folds, Labelled, ColumnNames)):
        return subject
    if isinstance(subject, (Seq, Dict)) and not tables_in([subject]):
        if invocation.has("converts") and not isinstance(subject, Dict):
            return subject
    others = [each for each in others if not isinstance(each, Const)]
    if not isinstance(subject, Table) and (tables := [o for o in others if isinstance(o, Table)]):
        subject, others = tables[0], [subject, *(o for o in others if o is not tables[0])]
    is_data = not isinstance(subject, Unknown) or invocation.has("tabular")
    data = as_data(invocation.context, subject, invocation.site) if is_data else None
    if data is None:
        return unknown_result(invocation.name, [subject, *others])
    mask = data.mask
    data = combine_by_column(data, [] if invocation.has("converts") else others)
    if invocation.has("to-array") and data.form != "positions":
        data = data._replace(form="array")
    if invocation.has("timestamps"):
        data = data.influenced(frozenset({Timestamps(invocation.site)}))
    return Table(data._replace(mask=mask if invocation.has("converts") else ()))


@handles("timestamp")
def timestamp(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    return subject if text_of(subject) is not None else elementwise(invocation)


@handles("accessor")
def accessor(invocation: Invocation) -> Value | None:
    data = subject_data(invocation)
    return data and Accessor(data._replace(mask=()))


@handles("frame")
def frame(invocation: Invocation) -> Value | None:
    given, names = invocation.given("subject"), invocation.given("columns")
    if given is None or (isinstance(given, (Seq, Dict)) and not given.facts()):
        return Unknown(site=invocation.site, made_by=None if given else EMPTY)
    if has_scores(given) and not tables_in([given]):
        return results_from(given, names)
    data = subject_data(invocation)
    if data is None:
        return Unknown(facts_of(invocation.call.values))
    if invocation.has("series"):
        name = text_of(invocation.given("name")) or data.name
        data = data.series(data.facts, name) if data.rest is None else data
        return Table(data._replace(form="series"))
    data = renamed(data, names) if names else data._replace(form="frame")
    if isinstance(index := invocation.given("index"), Table):
        data = indexed_by(invocation.context, data, index.content, invocation.site)
    return Table(data)


@handles("empty")
def empty(invocation: Invocation) -> Value:
    """An array to be filled in holds what is stored in it."""
    filler = invocation.given("value")
    return filler if isinstance(filler, (Table, Unknown)) else Seq((), is_open=True)


@handles("operator")
def operator(invocation: Invocation) -> Value | None:
    operands = [invocation.subject, *invocation.others[:1]]
    name = "".join(word.title() for word in invocation.model.traits[0].split("-"))
    return operate(invocation.context, name, operands, invocation.site)


@handles("is-among")
def is_among(invocation: Invocation) -> Value | None:
    data, values = subject_data(invocation), next(iter(invocation.others), NONE)
    if data is None:
        return None
    mask = membership(data, values, invocation.site)
    if invocation.constant("invert"):
        mask = tuple(part.complement() for part in mask[:1])
    chosen_by = values.facts() if isinstance(values, Unknown) else frozenset()
    return Table(data.influenced(chosen_by)._replace(mask=mask))


@handles("between")
def between(invocation: Invocation) -> Value | None:
    context, subject, site = invocation.context, invocation.subject, invocation.site
    low, high, *_ = *invocation.others, NONE, NONE
    above = operate(context, "GreaterThanEqual", [subject, low], site)
    return operate(
        context, "BitAnd", [above, operate(context, "LessThan", [subject, high], site)], site
    )


@handles("is-missing")
def is_missing(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    gaps = missing(data, invocation.site)
    return Table(data._replace(mask=(gaps.complement() if invocation.has("negated") else gaps,)))


@handles("is-repeat")
def is_repeat(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    names = names_in(invocation.given("columns"))[0] or [data.name]
    split = Split("unknown", invocation.site, data, (*names, "repeats"), marks_repeats=True)
    split.key = names[0] if len(names) == 1 else None
    return Table(data._replace(mask=(Part(split, HELD_OUT),)))


@handles("where")
def where(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    if invocation.others or not isinstance(subject, Table):
        return elementwise(invocation)
    found = Table(subject.content)  # Positions of true values select as the mask itself does.
    return Seq([found], "tuple") if invocation.has("in-tuple") else found


@handles("length")
def size(invocation: Invocation) -> Value:
    subject = invocation.subject
    if isinstance(subject, Unknown) and invocation.receiver is None:
        if subject.parent is None and not tables_in(subject.inputs):
            subject_data(invocation)
            subject = settled(subject)
    data = subject_data(invocation) if isinstance(subject, (Table, Seq, Labelled)) else None
    rows = Unknown(amount=length(data)) if data else unknown_result("len", [subject])
    rows.known = frozenset()
    return Seq([rows, Unknown(), Unknown()], "tuple", True) if invocation.has("shape") else rows


@handles("pipe")
def pipe(invocation: Invocation) -> Value | None:
    call = invocation.call
    if not call.args:
        return None
    rest = call._replace(args=[invocation.subject, *call.args[1:]])
    return invocation.context.machine.call(call.args[0], rest)


@handles("apply")
def apply(invocation: Invocation) -> Value | None:
    context, function = invocation.context, invocation.given("function")
    subject = invocation.subject
    if isinstance(subject, Dict):  # Named parts, each treated alike.
        parts = subject.content.items()
        method = context.machine.call_method
        return Dict({key: method(part, invocation.name, invocation.call) for key, part in parts})
    if isinstance(subject, Seq) and invocation.receiver is None and function is not None:
        values, is_open = subject.content
        if not is_open or not tables_in([subject]):
            calls = map(invocation.call.passing, values[:_MOST_MAPPED])
            results = [context.machine.call(function, call) for call in calls]
            return Seq(results, is_open=is_open or len(values) > _MOST_MAPPED)
    data = subject_data(invocation)
    if data is None or function is None:
        return elementwise(invocation)
    if data.by is not None or data.window:
        return context.machine.call_method(subject, "transform", invocation.call.passing(function))
    is_callable = isinstance(function, (Function, Bound)) or (
        isinstance(function, Unknown) and function.qualified is not None
    )
    if not is_callable:
        return Table(combine(data, [function] if function.facts() else []))
    by_column = invocation.has("by-column") and data.form in ("frame", "array")
    by_column = by_column and invocation.constant("axis", 0) in (0, "index")
    return Table(applied(invocation, data, function, by_column))


def applied(invocation: Invocation, data: Data, function: Value, whole: bool) -> Data:
    """What `function` makes of each row of `data`, or of each `whole` column."""
    machine, loop = invocation.context.machine, Loop(invocation.site)
    given = data._replace(form="series") if whole else take_item(data, loop)
    extra = invocation.given("arguments")
    kwargs = {
        k: v for k, v in invocation.call.kwargs.items() if k not in invocation.model.parameters
    }
    args = extra.content.values if isinstance(extra, Seq) else ()
    tested = len(machine.tested)
    result = machine.call(function, invocation.call.passing(Table(given), *args, **kwargs))
    loop.is_over = True
    facts = without(facts_of([result, *machine.tested[tested:]]), Source)
    result = settled(result)
    if isinstance(result, Table) and result.content.rest is not None:
        return result.content._replace(rows=data.rows, is_item=data.is_item, form=data.form)
    if data.rest is None and len(data.columns) == 1:
        return data.influenced(facts)
    if whole or invocation.has("keeps-columns") or not of_type(Origin, facts):
        return data.influenced(without(facts, Origin))._replace(exact=False)
    return data.series(facts | (data.facts & {UNNAMED}))


@handles("members")
def members(invocation: Invocation) -> Value | None:
    """The arrays of a dataset, each over the same rows."""
    data = subject_data(invocation)
    return data and Seq([Table(data._replace(exact=False)) for _ in range(3)], "tuple")


@handles("transpose")
def transpose(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    if not isinstance(subject, Table) or invocation.call.args:
        return subject
    data = subject.content
    # Named columns were most likely stacked one under another, and are now set upright.
    is_upright = data.is_transposed or data.is_item or data.rest is None
    return Table(data._replace(is_transposed=not is_upright))

"""Making library objects, and fitting and applying those that transform or resample."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from splitlint.domain.doubts import Reason, doubt
from splitlint.domain.events import Choice, Learn
from splitlint.domain.facts import NO_FACTS, Evidence, Facts, only
from splitlint.domain.table import Data
from splitlint.hints import words
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import (
    Const,
    Dict,
    Seq,
    Table,
    Unknown,
    Value,
    facts_of,
    items_of,
    settled,
    text_of,
)
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.library_values import Packed, Thing, thing_of
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.sampling import copied
from splitlint.libraries.tables import column_names
from splitlint.libraries.tables.coercion import require_data
from splitlint.libraries.tables.concatenation import side_by_side

_LEARNING_WORDS = ("scaler", "imputer", "vectorizer", "vectoriser", "pca", "selector")


@handles(
    Role.MODEL,
    Role.TRANSFORMER,
    Role.RESAMPLER,
    Role.SPLITTER,
    Role.CALLBACK,
    Role.STUDY,
    Role.SEARCH,
)
@handles(
    Role.PIPELINE, Role.SIDE_BY_SIDE, Role.CALIBRATOR, Role.NETWORK, Role.SCORER, Role.SCHEDULER
)
def make(invocation: Invocation) -> Value:
    thing = Thing(invocation)
    values = [each for each in invocation.call.values if not isinstance(settled(each), Table)]
    if thing.role is not Role.PIPELINE:  # Its steps have settings of their own.
        thing.settings = only(facts_of(values), Choice) - facts_of(_searches_among(values))
    listed = invocation.call.args if invocation.has(Trait.VARIADIC) else None
    for step in listed or items_of(invocation.given("steps")):
        parts = [part for part in items_of(step) if text_of(part) is None or _is_keyword(part)]
        if len(items_of(step)) == 2 and invocation.has(Trait.COLUMNS_LAST):
            parts = list(items_of(step))
        if len(items_of(step)) == 3:
            parts = list(items_of(step)[1:])
        if parts:
            thing.steps.append((parts[0], parts[1] if len(parts) > 1 else None))
    if thing.role in (Role.SEARCH, Role.CALIBRATOR):
        inner = [thing_of(step) or step for step, _ in thing.steps]
        is_kept = invocation.constant("folds") == "prefit"
        thing.steps = [
            (step.clone() if isinstance(step, Thing) and not is_kept else step, None)
            for step in inner
        ]
    if invocation.has(Trait.FROZEN) or invocation.constant("prefit"):
        for inner_thing in filter(None, map(thing_of, invocation.call.values)):
            thing.learned.content = inner_thing.learned.content
            thing.trainings.content = inner_thing.trainings.content
    return thing


def _searches_among(values: Iterable[Value]) -> Iterator[Thing]:
    """A search that is a member of another model is run again when that is fitted."""
    for value in map(settled, values):
        members = (settled(member) for each in items_of(value) for member in items_of(each))
        yield from (
            each for each in members if isinstance(each, Thing) and each.role is Role.SEARCH
        )


def _is_keyword(step: Value) -> bool:
    return text_of(step) in ("passthrough", "drop")


def fit_transformer(thing: Thing, invocation: Invocation, data: Data, labels: Data | None) -> None:
    made, context = thing.made, invocation.context
    if data.is_item and invocation.has(Trait.CONTINUES):  # Batch by batch, it learns from them all.
        data = data._replace(rows=data.rows.whole).as_item(False)
    if (
        made.has(Trait.STATELESS)
        or made.has(Trait.FROZEN)
        or made.constant("prefit")
        or data.is_item
    ):
        return
    is_fixed = made.given("fixed") and made.constant("fixed") != "auto"
    if is_fixed or (made.has(Trait.SWITCHED) and not _is_switched_on(made)):
        return
    if names := column_names.names_in(made.given("inputs"))[0]:
        data = data.selecting(names)
    is_known = thing.role is not Role.UNKNOWN or any(
        word.endswith(_LEARNING_WORDS) for word in words.words(invocation.site.subject())
    )
    step = Learn("categories" if made.has(Trait.CATEGORIES) else "transformer", data, made.name)
    step.labels = labels if made.has(Trait.SUPERVISED) else None
    doubts = doubt(Reason.MAY_LEARN_NOTHING, invocation.site, when=not is_known)
    step.made_at, step.by = made.site, context.groups_around(data)
    earlier = thing.learned.content if invocation.has(Trait.CONTINUES) else NO_FACTS
    context.write(thing.learned, earlier | {context.record(step, invocation.site, doubts)})


def _is_switched_on(made: Invocation) -> bool:
    """For a transformer that learns only under some settings, such as an imputer's strategy."""
    settings = [made.get("switch"), *made.all_given("switch")]
    return any(
        not isinstance(s, Const) or s.value not in (False, "constant", "missing", "arbitrary")
        for s in settings
        if s
    )


def transformed(thing: Thing, invocation: Invocation, data: Data) -> Data:
    made, context = thing.made, invocation.context
    # It may have been handed what another step learned, such as a vocabulary.
    handed = facts_of(each for each in made.call.values if isinstance(each, (Unknown, Seq, Dict)))
    learned: Facts = thing.learned.content | only(handed, Learn)
    if made.has(Trait.LAGS):
        data = data.with_evidence(Evidence("time", "high", made.site, "a value is lagged"))
    if function := made.given("function"):
        result = context.machine.call(function, invocation.call.passing(Table(data)))
        return result.content if isinstance(result, Table) else data.vague(invocation.site)
    inputs, outputs = made.given("inputs"), column_names.names_in(made.given("outputs"))[0]
    if inputs is not None and outputs:
        selected = column_names.select(data, inputs, invocation.site).influenced(learned)
        for name in outputs:
            data = data.setting(
                name, selected.facts if selected.exact else selected.blurred_facts()
            )
        if made.has(Trait.PACKS):
            data = data.setting(outputs[0], data.columns[outputs[0]] | {Packed(selected)})
        return data
    if names := column_names.names_in(inputs)[0]:
        for name in names:
            data = data.setting(name, data.column_facts(name) | learned)
        return data
    return data.influenced(learned)


def step_call(context: Context, step: Value, method: str, call: Call, *given: Data | None) -> Value:
    arguments = [Table(data) for data in given if data is not None]
    options = call.kwargs.items() if method == "fit" else ()
    passed_on = {k.rpartition("__")[2]: v for k, v in options if k not in ("X", "y", "**")}
    return context.machine.call_method(step, method, call.passing(*arguments, **passed_on))


def fit_step(context: Context, step: Value, call: Call, data: Data, labels: Data | None) -> None:
    """Fits a step in place, also where its `fit` returns a fitted copy."""
    thing, fitted = thing_of(step), thing_of(step_call(context, step, "fit", call, data, labels))
    if thing and fitted and thing is not fitted and thing.made is fitted.made:
        thing.steps = fitted.steps
        context.write(thing.learned, fitted.learned.content)
        context.write(thing.trainings, fitted.trainings.content)


def through_step(
    invocation: Invocation, step: Value, data: Data, labels: Data | None, *, fits: bool
) -> Data:
    """`data` after one step of a pipeline."""
    context, thing = invocation.context, thing_of(step)
    if isinstance(step, Const) or (thing and thing.role is Role.RESAMPLER and not fits):
        return data
    if thing and thing.role is Role.RESAMPLER:
        return resampled(thing, invocation, data)
    if fits:
        fit_step(context, step, invocation.call, data, labels)
    result = step_call(context, step, "transform", invocation.call, data)
    return require_data(context, result, invocation.site)._replace(rows=data.rows)


def through_branches(
    thing: Thing, invocation: Invocation, data: Data, labels: Data | None, *, fits: bool
) -> Data:
    """`data` after steps that each take some columns, and whose results stand side by side."""
    results, rest = [], data
    for step, columns in thing.steps:
        own = data if columns is None else column_names.select(data, columns, invocation.site)
        rest = rest if columns is None else column_names.drop(rest, columns, invocation.site)
        if text_of(step) != "drop":
            results.append(through_step(invocation, step, own, labels, fits=fits))
    remainder = thing.made.get("remainder")
    if remainder is not None and text_of(remainder) != "drop":
        results.append(through_step(invocation, remainder, rest, labels, fits=fits))
    return side_by_side(results) if results else data.vague(invocation.site)


def resampled(thing: Thing, invocation: Invocation, data: Data) -> Data:
    return copied(data, invocation, adds_rows=not thing.made.has(Trait.REMOVES_ONLY))


@handles(Role.RESAMPLE)
def resample(invocation: Invocation) -> Value | None:
    thing = thing_of(invocation.subject) or Thing(invocation)
    if thing.steps:
        adding = (
            t for step, _ in thing.steps if (t := thing_of(step)) and t.role is Role.RESAMPLER
        )
        thing = min(adding, key=lambda each: each.made.has(Trait.REMOVES_ONLY), default=thing)
    given = [*invocation.all_given("features"), *invocation.all_given("labels")]
    tables = [require_data(invocation.context, each, invocation.site) for each in given]
    return Seq([Table(resampled(thing, invocation, data)) for data in tables], "tuple")

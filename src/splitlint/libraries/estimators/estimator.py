"""What all estimators share: settings, steps, and applying what they have learned."""

from __future__ import annotations

from typing import TypeVar

from splitlint.domain.events import Choice, Learn
from splitlint.domain.evidence import Evidence, TimeSign
from splitlint.domain.facts import Facts, Packed, only
from splitlint.domain.table import Data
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
)
from splitlint.libraries.context import Context, Invocation
from splitlint.libraries.library_objects import Component, LibraryObject, State, object_of
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables import column_names
from splitlint.libraries.tables.coercion import require_data

_Estimator = TypeVar("_Estimator", bound="Estimator")


class Estimator(LibraryObject):
    __slots__ = ()

    @classmethod
    def initial_state(cls, made: Invocation) -> State:
        state = State(made, settings=_choices_behind(made))
        if made.has(Trait.FROZEN) or made.constant("prefit"):
            for inner in filter(None, (object_of(each, Estimator) for each in made.call.values)):
                state = state._replace(learned=inner.facts(), trainings=inner.content.trainings)
        return state

    @property
    def steps(self) -> tuple[Component, ...]:
        return self.content.steps

    def clone(self: _Estimator, *, fitted: bool = False) -> _Estimator:
        own = self.content
        fitted = fitted or own.made.has(Trait.FROZEN)
        steps = tuple(
            Component(step.clone(fitted=fitted) if isinstance(step, Estimator) else step, columns)
            for step, columns in own.steps
        )
        state = State(own.made, steps, own.settings)
        if fitted:
            state = state._replace(learned=own.learned, trainings=own.trainings)
        return self.holding(state)

    def add_settings(self, choices: Facts) -> None:
        self.update(settings=self.content.settings | choices)

    def fit(self, invocation: Invocation, data: Data, labels: Data | None) -> Value | None:
        """Returns None where the method returns the estimator, as it usually does."""
        return None

    def predict(self, invocation: Invocation, data: Data) -> Value:
        return Unknown(self.facts())

    def score(self, invocation: Invocation, data: Data) -> Value:
        return Unknown(self.facts())

    def transform(self, invocation: Invocation, data: Data) -> Value:
        made, result = self.made, self.applied_to(invocation, data)
        is_own_function = made.given("function") is not None
        keeps_frame = made.has(Trait.KEEPS_FRAME) or data.form == "series" or is_own_function
        return Table(result if keeps_frame else result._replace(form="array"))

    def applied_to(self, invocation: Invocation, data: Data) -> Data:
        made, context = self.made, invocation.context
        # `CountVectorizer(vocabulary=other.vocabulary_)` is handed what another step learned.
        handed = facts_of(v for v in made.call.values if isinstance(v, (Unknown, Seq, Dict)))
        learned: Facts = self.facts() | only(handed, Learn)
        if made.has(Trait.LAGS):
            data = data.with_evidence(Evidence(TimeSign.LAG, made.site, "a value is lagged"))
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

    def as_step(
        self, invocation: Invocation, data: Data, labels: Data | None, *, fits: bool
    ) -> Data | None:
        """`data` after this step of a pipeline, if that is other than `fit` and `transform`."""
        return None


def _choices_behind(made: Invocation) -> Facts:
    values = [each for each in map(settled, made.call.values) if not isinstance(each, Table)]
    members = (settled(m) for value in values for each in items_of(value) for m in items_of(each))
    # The search in `VotingClassifier([("svc", search)])` runs again when that is fitted.
    searches = (m for m in members if isinstance(m, Estimator) and m.role is Role.SEARCH)
    return only(facts_of(values), Choice) - facts_of(searches)


def step_call(context: Context, step: Value, method: str, call: Call, *given: Data | None) -> Value:
    arguments = [Table(data) for data in given if data is not None]
    options = call.kwargs.items() if method == "fit" else ()
    passed_on = {k.rpartition("__")[2]: v for k, v in options if k not in ("X", "y", "**")}
    return context.machine.call_method(step, method, call.passing(*arguments, **passed_on))


def fit_step(context: Context, step: Value, call: Call, data: Data, labels: Data | None) -> None:
    """Fits a step in place, also where its `fit` returns a fitted copy."""
    own = object_of(step, Estimator)
    fitted = object_of(step_call(context, step, "fit", call, data, labels), Estimator)
    if own and fitted and own is not fitted and own.made is fitted.made:
        context.write(own, fitted.content)


def through_step(
    invocation: Invocation, step: Value, data: Data, labels: Data | None, *, fits: bool
) -> Data:
    """`data` after one step of a pipeline."""
    context, known = invocation.context, object_of(step, Estimator)
    if isinstance(step, Const):
        return data
    if known and (passed := known.as_step(invocation, data, labels, fits=fits)):
        return passed
    if fits:
        fit_step(context, step, invocation.call, data, labels)
    result = step_call(context, step, "transform", invocation.call, data)
    return require_data(context, result, invocation.site)._replace(rows=data.rows)

"""Estimators that are made of others: one after another, or side by side."""

from __future__ import annotations

from splitlint.domain.table import Data
from splitlint.interpreter.values import Slice, Table, Value, constant, facts_of, items_of, text_of
from splitlint.libraries.context import Invocation
from splitlint.libraries.estimators.estimator import Estimator, fit_step, step_call, through_step
from splitlint.libraries.estimators.models import Model
from splitlint.libraries.library_objects import Component, State, object_of
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables import column_names
from splitlint.libraries.tables.concatenation import side_by_side


class Pipeline(Model):
    __slots__ = ()
    role = Role.PIPELINE

    @classmethod
    def initial_state(cls, made: Invocation) -> State:
        state = State(made, listed_steps(made))  # Its steps have settings of their own.
        fitted = (step.value for step in state.steps)
        return state._replace(learned=facts_of(fitted)) if made.has(Trait.FROZEN) else state

    def fit(self, invocation: Invocation, data: Data, labels: Data | None) -> Value | None:
        if self.made.has(Trait.FROZEN):
            return None
        steps = [step.value for step in self.steps]
        for step in steps[:-1]:
            data = through_step(invocation, step, data, labels, fits=True)
        for step in steps[-1:]:
            if last := object_of(step, Estimator):
                last.add_settings(self.content.settings)
            fit_step(invocation.context, step, invocation.call, data, labels)
        self.update(learned=facts_of(steps))
        return None

    def transform(self, invocation: Invocation, data: Data) -> Value:
        return Table(_through(invocation, self.steps, data))

    def predict(self, invocation: Invocation, data: Data) -> Value:
        return self._ask_last_step("predict", invocation, data) or super().predict(invocation, data)

    def score(self, invocation: Invocation, data: Data) -> Value:
        return self._ask_last_step("score", invocation, data) or super().score(invocation, data)

    def _ask_last_step(self, method: str, invocation: Invocation, data: Data) -> Value | None:
        if not self.steps or self.trainings:
            return None
        data = _through(invocation, self.steps[:-1], data)
        return step_call(invocation.context, self.steps[-1].value, method, invocation.call, data)

    def item(self, key: Value) -> Value | None:
        if not isinstance(key, Slice):
            return _step_at(self, key)
        bounds = [constant(bound, "") for bound in (key.start, key.stop)]
        if not all(bound is None or isinstance(bound, int) for bound in bounds):
            return None
        return self.holding(State(self.made, self.steps[slice(*bounds)]))


class SideBySide(Estimator):
    """Steps that each take some columns, and whose results stand side by side."""

    __slots__ = ()
    role = Role.SIDE_BY_SIDE

    @classmethod
    def initial_state(cls, made: Invocation) -> State:
        return super().initial_state(made)._replace(steps=listed_steps(made))

    def fit(self, invocation: Invocation, data: Data, labels: Data | None) -> None:
        self._through_branches(invocation, data, labels, fits=True)

    def transform(self, invocation: Invocation, data: Data) -> Value:
        return Table(self._through_branches(invocation, data, None, fits=False))

    def item(self, key: Value) -> Value | None:
        return _step_at(self, key)

    def _through_branches(
        self, invocation: Invocation, data: Data, labels: Data | None, *, fits: bool
    ) -> Data:
        results, rest = [], data
        for step, columns in self.steps:
            own = data if columns is None else column_names.select(data, columns, invocation.site)
            rest = rest if columns is None else column_names.drop(rest, columns, invocation.site)
            if text_of(step) != "drop":
                results.append(through_step(invocation, step, own, labels, fits=fits))
        remainder = self.made.get("remainder")
        if remainder is not None and text_of(remainder) != "drop":
            results.append(through_step(invocation, remainder, rest, labels, fits=fits))
        return side_by_side(results) if results else data.vague(invocation.site)


def listed_steps(made: Invocation) -> tuple[Component, ...]:
    """A step is `estimator`, `(name, estimator)` or `(name, estimator, columns)`."""
    steps = []
    listed = made.call.args if made.has(Trait.VARIADIC) else None
    for parts in map(items_of, listed or items_of(made.given("steps"))):
        if len(parts) == 3:
            parts = parts[1:]
        elif len(parts) != 2 or not made.has(Trait.COLUMNS_LAST):
            parts = tuple(each for each in parts if text_of(each) in (None, "passthrough", "drop"))
        if parts:
            steps.append(Component(*parts[:2]))
    return tuple(steps)


def named_steps(estimator: Estimator) -> dict[str, Value]:
    listed = (items_of(each) for each in items_of(estimator.made.given("steps")))
    names = (text_of(each[0]) if each else None for each in listed)
    return {name: step.value for name, step in zip(names, estimator.steps, strict=False) if name}


def _step_at(estimator: Estimator, key: Value) -> Value | None:
    if name := text_of(key):
        return named_steps(estimator).get(name)
    position, steps = constant(key), estimator.steps
    is_there = isinstance(position, int) and -len(steps) <= position < len(steps)
    return steps[position].value if is_there else None


def _through(invocation: Invocation, steps: tuple[Component, ...], data: Data) -> Data:
    for step in steps:
        data = through_step(invocation, step.value, data, None, fits=False)
    return data

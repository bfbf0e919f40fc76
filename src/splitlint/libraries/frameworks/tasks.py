"""Functions that a workflow library's decorator has made into tasks."""

from __future__ import annotations

from splitlint.interpreter.objects import Bound, Function
from splitlint.interpreter.values import (
    NONE,
    Dict,
    LibraryName,
    Seq,
    Unknown,
    Value,
    items_of,
    text_of,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_objects import Component, LibraryObject, State
from splitlint.libraries.specs.roles import Role, Trait


class Output(Value):
    """A task's result, with the name that it is declared under."""

    __slots__ = ("name", "value")

    def __init__(self, value: Value, name: str | None) -> None:
        self.value, self.name = value, name


class TaskFunction(LibraryObject):
    """Calling it runs the function there and then, which is an order that its runner may choose."""

    __slots__ = ()
    role = Role.TASK

    @classmethod
    def of(cls, made: Invocation, function: Value) -> TaskFunction:
        return cls.holding(State(made, (Component(function),)))

    @property
    def function(self) -> Value:
        return self.content.steps[0].value

    @property
    def inputs(self) -> list[str]:
        """Its parameters, without those that the runner fills."""
        return [name for name in parameter_names(self.function) if name not in self._injected]

    @property
    def outputs(self) -> list[str]:
        declared = self.made.given("outputs")
        names = declared.keys() if isinstance(declared, Dict) else items_of(declared)
        return [text_of(each) or "" for each in names]

    @property
    def _injected(self) -> list[str]:
        return ["context", "config"] if self.made.has(Trait.GIVES_CONTEXT) else []

    def call(self, invocation: Invocation) -> Value:
        call, names = invocation.call, parameter_names(self.function)
        invocation.context.wiring.has_futures = True
        if self.inputs != names and len(call.args) < len(names):
            named = dict(zip(self.inputs, call.args, strict=False))
            call = call._replace(args=[], kwargs=named | call.kwargs)
        return self._unwrapped(self.made.context.machine.call(self.function, call))

    def _unwrapped(self, result: Value) -> Value:
        """`yield Output(test, "test")` may come in any order, among other events."""
        given = [each for each in items_of(result) if isinstance(each, Output)]
        if not given:
            return result
        named = {each.name: each.value for each in given}
        if len(self.outputs) < 2:
            return given[-1].value
        if None in named:
            return Seq([e.value if isinstance(e, Output) else e for e in items_of(result)], "tuple")
        return Seq([named.get(name) or Unknown() for name in self.outputs], "tuple")


def own_function(value: Value | None) -> Function | None:
    """The project's function that a call of `value` runs."""
    if isinstance(value, (Bound, TaskFunction)):
        return own_function(value.callee if isinstance(value, Bound) else value.function)
    return value if isinstance(value, Function) else None


def parameter_names(value: Value) -> list[str]:
    function = own_function(value)
    if function is None:
        return []
    listed = (*function.node.params.params, *function.node.params.kwonly_params)
    return [each.name.value for each in listed]


@handles(Role.TASK)
def task(invocation: Invocation) -> Value:
    given = next(
        filter(own_function, invocation.call.values[:1] if invocation.call.args else ()), None
    )
    if given is None:  # `@task(retries=2)` is given its function next.
        return Bound(LibraryName(invocation.model.names[0]), [], invocation.call.kwargs)
    is_method = parameter_names(given)[:1] in (["self"], ["cls"])
    return (
        given if is_method and isinstance(given, Function) else TaskFunction.of(invocation, given)
    )


@handles(Role.BIND)
def bind(invocation: Invocation) -> Value | None:
    given, call = invocation.receiver, invocation.call
    if not isinstance(given, TaskFunction):
        return None
    return TaskFunction.of(given.made, Bound(given.function, call.args, call.kwargs))


@handles(Role.OUTPUT)
def output(invocation: Invocation) -> Value:
    return Output(invocation.given("value") or NONE, text_of(invocation.given("name")))

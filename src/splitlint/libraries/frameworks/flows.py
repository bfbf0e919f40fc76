"""Classes whose methods are steps, each of which names the next, as in Metaflow."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

from splitlint.interpreter.loops import run_loop
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    Option,
    Seq,
    Unknown,
    Value,
    items_of,
    text_of,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.frameworks.graph_runs import copy_of
from splitlint.libraries.frameworks.tasks import own_function, parameter_names
from splitlint.libraries.library_objects import LibraryObject
from splitlint.libraries.specs.roles import Role

_NEXT = "<next>"  # No attribute of the program's has this name.


class Branches(Seq):
    """What a joining step is given: the flow as each branch left it, also by its last step."""

    __slots__ = ("by_name",)
    by_name: dict[str, Value]


class _Transition(Value):
    __slots__ = ("items", "steps")

    def __init__(self, steps: list[str], items: Value | None) -> None:
        self.steps, self.items = steps, items


class _Arrival(NamedTuple):
    flow: Instance
    last: str
    join: str | None  # The step that it waits at.


@handles(Role.FLOW)
class Flow(LibraryObject):
    __slots__ = ()
    role = Role.FLOW

    def run(self, instance: Instance) -> None:
        self._run_from(instance, self.made.constant("first_step", ""), ())

    def _run_from(
        self, flow: Instance, step: str, before: tuple[str, ...], *inputs: Value
    ) -> _Arrival:
        context, last = self.made.context, before[-1] if before else ""
        method = flow.cls.find(step)
        if method is None or step in before:
            return _Arrival(flow, last, None)
        if len(parameter_names(method)) > 1 and not inputs:
            return _Arrival(flow, last, step)
        context.write(flow.scope.cell(_NEXT), NONE)
        context.machine.call_method(flow, step, self.made.call.passing(*inputs))
        then, before = flow.scope.get(_NEXT), (*before, step)
        if not isinstance(then, _Transition) or not then.steps:
            return _Arrival(flow, step, None)
        if len(then.steps) == 1 and then.items is None:
            return self._run_from(flow, then.steps[0], before)
        return self._fan_out(flow, then, before)

    def _fan_out(self, flow: Instance, then: _Transition, before: tuple[str, ...]) -> _Arrival:
        arrivals: list[_Arrival] = []

        def branch(step: str, item: Value | None) -> None:
            own = _blank(flow)
            for name in flow.scope.cells:
                own.scope.cell(name).content = (held := flow.scope.get(name)) and copy_of(held)
            own.scope.cell("input").content = item or flow.scope.get("input")
            arrivals.append(self._run_from(own, step, before))

        is_exact = True
        for step in then.steps:
            if then.items is None:
                branch(step, None)
            else:
                machine, body = self.made.context.machine, partial(branch, step)
                is_exact = run_loop(machine, then.items, body, self.made.site)[1]
        inputs = Branches([each.flow for each in arrivals], is_open=not is_exact)
        inputs.by_name = {each.last: each.flow for each in arrivals}
        join = next((each.join for each in arrivals if each.join), "")
        return self._run_from(_blank(flow), join, before, inputs)


def _blank(flow: Instance) -> Instance:
    made = Instance(flow.cls, flow.call)
    made.delegate = flow.delegate
    return made


@handles(Role.NEXT_STEPS)
def next_steps(invocation: Invocation) -> Value | None:
    flow, machine, site = invocation.receiver, invocation.context.machine, invocation.site
    if not isinstance(flow, Instance):
        return None

    def held(slot: str) -> Value | None:
        name = text_of(invocation.given(slot))
        return machine.attribute(flow, name, site) if name else None

    steps = invocation.call.args
    if steps and isinstance(steps[0], Dict):
        steps = [machine.item(steps[0], held("switch") or Unknown(), site)]
    names = [function.name for function in map(own_function, steps) if function]
    invocation.context.write(flow.scope.cell(_NEXT), _Transition(names, held("items")))
    return NONE


@handles(Role.MERGE_BRANCHES)
def merge_branches(invocation: Invocation) -> Value | None:
    flow = invocation.receiver
    if not isinstance(flow, Instance):
        return None
    for branch in items_of(invocation.given("branches")):
        for name in list(branch.scope.cells) if isinstance(branch, Instance) else ():
            if isinstance(branch, Instance) and flow.scope.get(name) is None:
                invocation.context.write(flow.scope.cell(name), branch.scope.get(name))
    return NONE


@handles(Role.OPTION)
def option(invocation: Invocation) -> Value:
    default = invocation.given("default")
    return Option(default.value) if isinstance(default, Const) else Unknown()

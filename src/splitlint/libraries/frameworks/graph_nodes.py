"""Steps that name their inputs and outputs, for a runner to put in order."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from splitlint.interpreter.values import Dict, Seq, Value, items_of, text_of
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.frameworks.tasks import TaskFunction, own_function, task
from splitlint.libraries.library_objects import LibraryObject
from splitlint.libraries.specs.roles import Role

PARAMETER = "params:"
ALL_PARAMETERS = "parameters"
# Each name, after its position or keyword. None stands for the whole of a result.
Ports = tuple[tuple[int | str | None, str], ...]


class StepNode(NamedTuple):
    made: Invocation
    function: Value
    inputs: Ports
    outputs: Ports
    after: tuple[str, ...] = ()  # It waits for these, and is not given them.


class StepGraph(Value):
    __slots__ = ("nodes",)
    is_always_true = True

    def __init__(self, nodes: Iterable[StepNode]) -> None:
        self.nodes = tuple(nodes)


def _declare(
    context: Context, nodes: Iterable[StepNode], parts: Iterable[StepGraph] = ()
) -> StepGraph:
    graph, cell, inside = StepGraph(nodes), context.wiring.graphs, set(parts)
    context.write(cell, (*(each for each in cell.content if each not in inside), graph))
    return graph


def _ports(names: Value | None) -> Ports:
    if isinstance(names, Dict):
        return tuple((str(key), _name(each)) for key, each in names.content.items())
    if isinstance(names, Seq):
        return tuple(enumerate(map(_name, names.content.values)))
    return () if names is None else ((None, _name(names)),)


def _name(value: Value | None) -> str:
    """Of `"rows"`, `"rows@pandas"`, `AssetIn(["raw", "rows"])`, or the step that makes them."""
    if isinstance(value, TaskFunction):
        function, given = own_function(value), value.made.given("name")
        return _name(given) if given else function.name if function else ""
    if isinstance(value, LibraryObject):
        return _name(value.made.given("name"))
    if isinstance(value, Seq):
        return _name(next(reversed(value.content.values), None))
    return (text_of(value) or "").partition("@")[0]


@handles(Role.NODE)
def node(invocation: Invocation) -> Value | None:
    if (function := invocation.given("function")) is None:
        return None
    inputs, outputs = _ports(invocation.given("inputs")), _ports(invocation.given("outputs"))
    return _declare(invocation.context, [StepNode(invocation, function, inputs, outputs)])


@handles(Role.ASSET)
def asset(invocation: Invocation) -> Value | None:
    made = task(invocation)
    if isinstance(made, TaskFunction):
        renamed = dict(_ports(invocation.given("inputs")))
        inputs = tuple((name, renamed.get(name) or name) for name in made.inputs)
        declared = invocation.given("outputs")
        names = [name or str(key) for key, name in _ports(declared)] or [_name(made)]
        outputs = tuple(enumerate(names)) if len(names) > 1 else ((None, names[0]),)
        after = tuple(map(_name, items_of(invocation.given("after"))))
        _declare(invocation.context, [StepNode(invocation, made, inputs, outputs, after)])
    return made


@handles(Role.GRAPH)
def graph(invocation: Invocation) -> Value:
    parts = [each for each in items_of(invocation.given("nodes")) if isinstance(each, StepGraph)]
    prefix = text_of(invocation.given("namespace"))
    outer: dict[str, str] = {}
    for slot, mark in (("inputs", ""), ("outputs", ""), ("settings", PARAMETER)):
        for key, name in _ports(invocation.given(slot)):
            inner = key if isinstance(key, str) else name
            outer[mark + inner.removeprefix(mark)] = mark + name.removeprefix(mark)

    def rename(name: str) -> str:
        if name in outer or not prefix or name == ALL_PARAMETERS:
            return outer.get(name, name)
        mark = PARAMETER if name.startswith(PARAMETER) else ""
        return f"{mark}{prefix}.{name.removeprefix(mark)}"

    def renamed(ports: Ports) -> Ports:
        return tuple((key, rename(name)) for key, name in ports)

    nodes = (each for part in parts for each in part.nodes)
    nodes = (e._replace(inputs=renamed(e.inputs), outputs=renamed(e.outputs)) for e in nodes)
    return _declare(invocation.context, nodes, parts)

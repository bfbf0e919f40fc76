"""click, typer and fire. A command's options become the defaults of its function's parameters."""

from __future__ import annotations

from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Bound, Call, Class, Function, Instance, Scope
from splitlint.interpreter.values import (
    FALSE,
    Const,
    Dict,
    LibraryName,
    Seq,
    Unknown,
    Value,
    constant,
    items_of,
    text_of,
)
from splitlint.libraries.settings.registry import Loading, argument, handles
from splitlint.libraries.settings.trees import as_option


def decorated(machine: Machine) -> Function | None:
    """The function that is being defined, which the project's own decorators may have wrapped."""
    functions = (each for each in reversed(machine.defined) if isinstance(each, Function))
    return next((each for each in functions if each.node is machine.frame.statement), None)


@handles("option argument")
def _click_parameter(loading: Loading, call: Call) -> Value | None:
    declared = [text for each in call.args if (text := text_of(each))]
    flags = [each.partition("/")[0].strip() for each in declared]
    name = next(filter(str.isidentifier, flags), None)
    if name is None and flags:
        name = max(flags, key=lambda each: len(each) - len(each.lstrip("-"))).lstrip("-").lower()
    is_flag = constant(call.kwargs.get("is_flag")) or any("/" in each for each in declared)
    default = call.kwargs.get("default", FALSE if is_flag else None)
    if not name or not isinstance(default, Const) or {"callback", "flag_value"} & {*call.kwargs}:
        return None
    return Bound(LibraryName("click.give_default"), [Const(name.replace("-", "_")), default])


@handles("give_default")
def _give_default(loading: Loading, call: Call) -> Value:
    """What the decorator does. The name is ours."""
    if function := decorated(loading.machine):
        function.defaults[constant(call.args[0])] = as_option(call.args[1])
    return call.args[-1]


@handles("Option Argument")
def _typer_parameter(loading: Loading, call: Call) -> Value:
    default = argument(call, 0, "default")
    return as_option(default) if isinstance(default, Const) else Unknown()


@handles("Typer")
def _application(loading: Loading, call: Call) -> Value:
    """The names of these methods' handlers are ours."""
    commands, application = Seq(()), Instance(Class("Typer", [], Scope(), call.site), call)
    for method, name in {
        "command": "decorator",
        "callback": "decorator",
        "__call__": "start",
    }.items():
        application.scope.cell(method).content = Bound(LibraryName(f"typer.{name}"), [commands])
    return application


@handles("decorator")
def _decorator(loading: Loading, call: Call) -> Value:
    return Bound(LibraryName("typer.register"), call.args[:1])


@handles("register")
def _register(loading: Loading, call: Call) -> Value:
    commands, function = call.args[0], call.args[-1]
    for each in (function, decorated(loading.machine)):
        _expose(each)
    loading.machine.call_method(commands, "append", call.passing(function))
    return function


@handles("start")
def _start(loading: Loading, call: Call) -> Value | None:
    commands = items_of(call.args[0])
    return _run(loading, call.passing(*commands)) if len(commands) == 1 else Unknown()


@handles("run Fire")
def _run(loading: Loading, call: Call) -> Value | None:
    """Where there are several commands, each is run later, as code that nobody calls."""
    machine, component = loading.machine, argument(call, 0, "function", "component")
    if component is None:
        own = machine.frame.scope.outermost
        for each in machine.defined:
            _expose(each if own.get(each.name) is each else None)
    _expose(component)
    return machine.call(component, call.passing()) if isinstance(component, Function) else Unknown()


def _expose(component: Value | None) -> None:
    """The command line may replace each default of these functions."""
    component = component.cls if isinstance(component, Instance) else component
    if isinstance(component, Class):
        members = [
            cell.content for each in component.lineage() for cell in each.scope.cells.values()
        ]
    else:
        members = [*component.content.values()] if isinstance(component, Dict) else [component]
    for function in members:
        if isinstance(function, Function):
            function.defaults = {name: as_option(each) for name, each in function.defaults.items()}

"""Calls that run a function elsewhere. A future stands for its result."""

from __future__ import annotations

from collections.abc import Callable

from splitlint.interpreter.loops import known_items, run_loop
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import (
    Const,
    Dict,
    Seq,
    Text,
    Unknown,
    Value,
    Zipped,
    items_of,
    settled,
)
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.frameworks.tasks import TaskFunction
from splitlint.libraries.specs.roles import Role, Trait

RESULT_METHODS = frozenset({"result", "get", "compute"})


class Repeated(Seq):
    """The same argument for each call."""

    __slots__ = ()


@handles(Role.EACH_TIME)
def each_time(invocation: Invocation) -> Value:
    return Repeated([invocation.subject], is_open=True)


@handles(Role.CALL)
def call_once(invocation: Invocation) -> Value | None:
    function, call = _function_and_rest(invocation)
    if function is None:
        return None
    if not invocation.has(Trait.VARIADIC):
        call = packed_arguments(invocation)
    invocation.context.wiring.has_futures = True
    return invocation.context.machine.call(function, call)


def packed_arguments(invocation: Invocation) -> Call:
    """As in `Thread(target=fit, args=(X,), kwargs={"y": y})`."""
    packed, named = invocation.given("arguments"), invocation.given("keywords")
    entries = named.content.items() if isinstance(named, Dict) else ()
    kwargs = {key: each for key, each in entries if isinstance(key, str)}
    args = known_items(invocation.context.machine, packed) if packed else []
    is_open = args is None or not (named is None or isinstance(named, Dict))
    return Call(invocation.site, args or [], kwargs, is_open)


@handles(Role.CALL_EACH)
def call_each(invocation: Invocation) -> Value | None:
    context = invocation.context
    function, call = _function_and_rest(invocation)
    if not invocation.has(Trait.VARIADIC):
        call = call.passing(*invocation.all_given("items"))
    elif not isinstance(invocation.receiver, TaskFunction):
        call = call.passing(*call.args)  # Keywords such as `chunksize` are the executor's own.
    if function is None or not call.values:
        return None
    varying = [each for each in call.values if not isinstance(each, (Repeated, Const, Text))]

    def run(row: Value) -> Value:
        turn = iter(items_of(row) if len(varying) > 1 else [row])
        values = [next(turn, Unknown()) if e in varying else _only(e) for e in call.values]
        count = len(call.args)
        one = call.passing(*values[:count], **dict(zip(call.kwargs, values[count:], strict=True)))
        if invocation.has(Trait.UNPACKS):
            packed = values[0]
            is_known = isinstance(packed, Seq)
            one = Call(call.site, list(items_of(packed)) if is_known else [], {}, not is_known)
        return context.machine.call(function, one)

    context.wiring.has_futures = True
    return collected(context, _rows(context, varying), run, call)


def collected(
    context: Context, iterable: Value, run: Callable[[Value], Value], call: Call
) -> Value:
    """As `[run(item) for item in iterable]`."""
    results: list[Value] = []
    machine = context.machine
    _, is_exact = run_loop(machine, iterable, lambda item: results.append(run(item)), call.site)
    return machine.semantics.collect(Seq(results, is_open=not is_exact), iterable, call.site)


def _function_and_rest(invocation: Invocation) -> tuple[Value | None, Call]:
    call, own = invocation.call, invocation.model.parameters
    kwargs = {name: each for name, each in call.kwargs.items() if name not in own}
    if isinstance(invocation.receiver, TaskFunction):
        return invocation.receiver, call._replace(kwargs=kwargs)
    return invocation.given("function"), call._replace(args=call.args[len(own) :], kwargs=kwargs)


def _only(value: Value) -> Value:
    return value.content.values[0] if isinstance(value, Repeated) else value


def _rows(context: Context, iterables: list[Value]) -> Value:
    if len(iterables) == 1:
        return settled(iterables[0])
    columns = [known_items(context.machine, each) for each in iterables]
    known = [column for column in columns if column is not None]
    if not known or len(known) < len(columns):
        return Zipped(iterables)
    return Seq(Seq(row, "tuple") for row in zip(*known, strict=False))

"""Functions of the project that are handed to a call which no model describes."""

from __future__ import annotations

from splitlint.domain.doubts import Reason, doubt
from splitlint.interpreter.objects import Bound, Call
from splitlint.interpreter.values import Dict, Seq, Value
from splitlint.libraries.context import Context
from splitlint.libraries.frameworks.tasks import own_function
from splitlint.libraries.tables.coercion import tables_in


def call_back(context: Context, callee: str, call: Call) -> Value | None:
    """`pool.submit(fit, X, y)` is taken to call `fit(X, y)` once. None if nothing is called."""
    given = next(filter(own_function, call.values), None)
    if given is None or (function := own_function(given)) is None:
        return None
    args = call.args[call.args.index(given) + 1 :] if given in call.args else call.args
    kwargs = call.kwargs
    # `Thread(target=fit, args=(X, y))` and `pool.apply(fit, (X, y))` pack the arguments.
    packed = kwargs.get("args") or (args[0] if len(args) == 1 else None)
    if isinstance(packed, Seq) and packed.kind == "tuple":
        args = list(packed.content.values)
    if isinstance(named := kwargs.get("kwargs"), Dict):
        kwargs = {key: each for key, each in named.content.items() if isinstance(key, str)}
    parameters = function.node.params
    names = {each.name.value for each in (*parameters.params, *parameters.kwonly_params)}
    kwargs = {name: each for name, each in kwargs.items() if name in names and each is not given}
    held = [*given.args, *given.kwargs.values()] if isinstance(given, Bound) else []
    if not tables_in([*args, *kwargs.values(), *held]):
        return None
    with context.machine.trace.doubting(doubt(Reason.GUESSED_CALLBACK, call.site, callee)):
        return context.machine.call(given, Call(call.site, args, kwargs))

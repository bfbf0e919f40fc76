"""Steps that are given a handle, through which they pass values on, as Airflow's operators are."""

from __future__ import annotations

from splitlint.interpreter.values import NONE, Seq, Unknown, Value, items_of, text_of
from splitlint.libraries.context import Context, Invocation, handles
from splitlint.libraries.frameworks.executors import packed_arguments
from splitlint.libraries.frameworks.graph_runs import copy_of
from splitlint.libraries.library_objects import LibraryObject, object_of
from splitlint.libraries.specs.roles import Role

_RESULT = "return_value"
_HANDLES = ("ti", "task_instance")


@handles(Role.JOB)
def job(invocation: Invocation) -> Value | None:
    """It runs where it is declared."""
    if (function := invocation.given("function")) is None:
        return None
    handle, call = LibraryObject(invocation), packed_arguments(invocation)
    call = call._replace(kwargs=dict.fromkeys(_HANDLES, handle) | call.kwargs)
    _send(invocation.context, handle, _RESULT, invocation.context.machine.call(function, call))
    return handle


def _send(context: Context, sender: LibraryObject, key: str, value: Value) -> None:
    messages, name = context.wiring.messages, text_of(sender.made.given("name")) or ""
    context.write(messages, {**messages.content, (name, key): copy_of(value)})


@handles(Role.SEND)
def send(invocation: Invocation) -> Value:
    sender, key = object_of(invocation.receiver, LibraryObject), text_of(invocation.given("key"))
    if sender and key and (value := invocation.given("value")):
        _send(invocation.context, sender, key, value)
    return NONE


@handles(Role.RECEIVE)
def receive(invocation: Invocation) -> Value:
    senders, given = invocation.given("name"), invocation.given("key")
    key = text_of(given) if given else _RESULT

    def latest(sender: Value | None) -> Value:
        messages = invocation.context.wiring.messages.content.items()
        found = [e for (by, k), e in messages if k == key and (not sender or text_of(sender) == by)]
        return copy_of(found[-1]) if found else Unknown(site=invocation.site)

    return Seq(map(latest, items_of(senders))) if isinstance(senders, Seq) else latest(senders)

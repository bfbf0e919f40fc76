"""Recursion that must end, because it walks down nested dictionaries and lists."""

from __future__ import annotations

from splitlint.interpreter.machine import Frame
from splitlint.interpreter.objects import Call, Function, Scope
from splitlint.interpreter.values import Dict, Seq, Unknown, Value


def descends(frame: Frame, function: Function, call: Call) -> bool:
    """`{key: expand(each) for key, each in settings.items()}`, within `expand(settings)`."""
    if frame.function is not function:
        return False
    scope: Scope = frame.scope
    while scope.parent is not None and scope.parent is not function.closure:  # A comprehension's.
        scope = scope.parent
    names = [each.name.value for each in function.node.params.params]
    given = dict(zip(names, call.args, strict=False)) | call.kwargs
    return any(_holds(scope.get(name), value) for name, value in given.items())


def _holds(container: Value | None, member: Value) -> bool:
    if not isinstance(container, (Dict, Seq)) or isinstance(member, Unknown) or container.facts():
        return False
    members = (
        container.content.values() if isinstance(container, Dict) else container.content.values
    )
    return member is not container and any(each is member for each in members)

"""Nested dictionaries and lists of settings, as the interpreter's values."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from datetime import date, time
from typing import Any

from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Call, Class, Instance
from splitlint.interpreter.values import Const, Dict, Option, Seq, Unknown, Value
from splitlint.libraries.settings.formats import DEEPEST, MOST_VALUES

Keys = tuple[Hashable, ...]
_LARGEST_NUMBER = 1e18


def as_value(data: Any) -> Value:
    if isinstance(data, dict):
        return Dict({key: as_value(each) for key, each in data.items()})
    if isinstance(data, list):
        return Seq(map(as_value, data))
    if isinstance(data, (date, time)):
        return Const(str(data))
    is_number = isinstance(data, (int, float)) and abs(data) < _LARGEST_NUMBER
    return Const(data) if is_number or data is None or isinstance(data, str) else Unknown()


def rebuilt(tree: Value, leaf: Callable[[Value, Keys], Value] = lambda value, _: value) -> Value:
    """A deep copy, with what `leaf` gives for each value and the keys that lead to it."""
    room = MOST_VALUES  # A program can make a list that holds itself.

    def copy(value: Value, keys: Keys) -> Value:
        nonlocal room
        room -= 1
        if room < 0 or len(keys) > DEEPEST:
            return Unknown()
        if isinstance(value, Dict):
            return Dict({key: copy(each, (*keys, key)) for key, each in value.content.items()})
        if isinstance(value, Seq):
            items = [copy(each, (*keys, at)) for at, each in enumerate(value.content.values)]
            return Seq(items, value.kind, value.content.is_open)
        return leaf(value, keys)

    return copy(tree, ())


def merged(base: Value | None, override: Value, depth: int = 0) -> Value:
    """Dictionaries are merged key by key. Anything else is replaced, but not by OmegaConf's ???."""
    if isinstance(base, Dict) and isinstance(override, Dict) and depth < DEEPEST:
        old = base.content
        new = {key: merged(old.get(key), each, depth + 1) for key, each in override.content.items()}
        return Dict(old | new)
    is_missing = isinstance(override, Const) and override.value == "???"
    return base if base and is_missing else override


def nested(keys: Keys, value: Value) -> Value:
    for key in reversed(keys):
        value = Dict({key: value})
    return value


def overridable(tree: Value) -> Value:
    """For defaults that something we cannot see may replace."""
    return rebuilt(tree, lambda value, _: as_option(value))


def as_option(value: Value) -> Value:
    if not isinstance(value, Const):
        return value
    return Unknown() if value.value in (None, "") else Option(value.value)


def keywords(mapping: Dict) -> dict[str, Value]:
    return {key: each for key, each in mapping.content.items() if isinstance(key, str)}


def as_mapping(machine: Machine, value: Value, call: Call, depth: int = 0) -> Value:
    """A dataclass, a model or an instance of one, as a dictionary of its fields."""
    if isinstance(value, Class):
        value = machine.call(value, call.passing())
    if not isinstance(value, Instance) or not value.cls.fields or depth > DEEPEST:
        return value
    fields = {name: machine.attribute(value, name, call.site) for name in value.cls.fields}
    return Dict(
        {
            name: as_mapping(machine, each, call, depth + 1) if type(each) is Instance else each
            for name, each in fields.items()
        }
    )

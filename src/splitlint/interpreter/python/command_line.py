"""Command-line options and other settings, which are taken to have their defaults."""

from __future__ import annotations

import json
from typing import Any

from splitlint.hints import words
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Bound, Call, Class, Instance, Scope
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    Seq,
    Unknown,
    Value,
    constant,
    is_none,
    text_of,
)

# These pick which part of a program runs, and every part is worth checking.
_SWITCHES = frozenset(
    {"mode", "phase", "stage", "task", "command", "action", "model", "method", "dataset"}
)
_SEEDS = frozenset({"seed", "state"})  # No one value is meant.
_METHODS = ("add_argument", "set_defaults", "parse_args", "parse_known_args")


def make_parser(machine: Machine, call: Call) -> Value:
    parser, defaults = Instance(Class("parser", [], Scope(), call.site), call), Dict({})
    for name in _METHODS:
        parser.scope.cell(name).content = Bound(Unknown(qualified=f"argparse.{name}"), [defaults])
    return parser


def add_option(machine: Machine, call: Call) -> Value:
    flags = [text for each in call.args[1:] if (text := text_of(each))]
    name = text_of(call.kwargs.get("dest")) or max(flags, key=len, default="").lstrip("-")
    default = call.kwargs.get("default", NONE)
    if "action" in call.kwargs or ("type" in call.kwargs and not _is_plain(call, default)):
        default = NONE
    return set_defaults(machine, call._replace(kwargs={name.replace("-", "_"): default}))


def _is_plain(call: Call, default: Value) -> bool:
    """A default that is a string is converted as if it had been typed."""
    return text_of(default) is None or getattr(call.kwargs["type"], "qualified", "") in (
        "builtins.str",
        "pathlib.Path",
    )


def set_defaults(machine: Machine, call: Call) -> Value:
    if isinstance(defaults := call.args[0], Dict):
        machine.journal.write(defaults, {**defaults.content, **call.kwargs})
    return Unknown()


def parse(machine: Machine, call: Call) -> Value:
    options, defaults = Unknown(site=call.site), call.args[0]
    if isinstance(defaults, Dict) and len(call.values) == 1:
        entries = defaults.content.items()
        options.children = {name: each for name, each in entries if _is_setting(str(name), each)}
    return options


def parse_known(machine: Machine, call: Call) -> Value:
    return Seq([parse(machine, call), Unknown()], "tuple")


def environment(machine: Machine, call: Call) -> Value | None:
    default = call.args[1] if len(call.args) > 1 else NONE
    return default if _is_setting(text_of(call.args[0]) or "", default) else None


def from_json(machine: Machine, call: Call) -> Value | None:
    try:
        return _as_value(json.loads(constant(call.args[0])))
    except (TypeError, ValueError, RecursionError):
        return None


def _as_value(read: Any) -> Value:
    if isinstance(read, dict):
        return Dict({key: _as_value(each) for key, each in read.items()})
    return Seq(map(_as_value, read)) if isinstance(read, list) else Const(read)


def _is_setting(name: str, default: Value) -> bool:
    if not isinstance(default, Const) or is_none(default) or default.value == "":
        return False
    is_toggle = default.value in (0, 1) and words.purpose(name) is not None
    return not is_toggle and (_SWITCHES | _SEEDS).isdisjoint(words.words(name))

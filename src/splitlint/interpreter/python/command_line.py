"""Command-line options and other settings, which are taken to have their defaults."""

from __future__ import annotations

from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Bound, Call, Class, Instance, Scope
from splitlint.interpreter.python.arguments import Declared, given_options
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    LibraryName,
    Option,
    Seq,
    Unknown,
    Value,
    constant,
    items_of,
    text_of,
)

_METHODS = ("add_argument", "set_defaults", "parse_args", "parse_known_args")
_DECLARED = "<declared>"  # Among the defaults, and no option's name.


def make_parser(machine: Machine, call: Call) -> Value:
    parser, defaults = Instance(Class("parser", [], Scope(), call.site), call), Dict({})
    for name in _METHODS:
        parser.scope.cell(name).content = Bound(LibraryName(f"argparse.{name}"), [defaults])
    return parser


def add_option(machine: Machine, call: Call) -> Value:
    flags = [text for each in call.args[1:] if (text := text_of(each))]
    name = text_of(call.kwargs.get("dest")) or max(flags, key=len, default="").lstrip("-")
    default = call.kwargs.get("default", NONE)
    if "action" in call.kwargs or ("type" in call.kwargs and not _is_plain(call, default)):
        default = NONE
    name = name.replace("-", "_")
    if isinstance(defaults := call.args[0], Dict):
        declared = (*items_of(defaults.content.get(_DECLARED)), Declared(name, flags, call))
        machine.journal.write(defaults, {**defaults.content, _DECLARED: Seq(declared)})
    return set_defaults(machine, call._replace(kwargs={name: default}))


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
        options.children = {name: option for name, each in entries if (option := _option(each))}
        if words := machine.semantics.command_line():
            options.children.update(given_options(items_of(defaults.content.get(_DECLARED)), words))
    return options


def parse_known(machine: Machine, call: Call) -> Value:
    return Seq([parse(machine, call), Unknown()], "tuple")


def environment(machine: Machine, call: Call) -> Value | None:
    default = call.args[1] if len(call.args) > 1 else NONE
    return _option(default)


def _option(default: Value) -> Value | None:
    """None where the default says nothing of what a run will have."""
    is_telling = isinstance(default, Const) and default.value not in (None, "")
    return Option(constant(default)) if is_telling else None

"""`configparser`."""

from __future__ import annotations

import configparser
from collections.abc import Callable
from typing import Any

from splitlint.interpreter.objects import Bound, Call, Class, Instance, Scope
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    LibraryName,
    Unknown,
    Value,
    items_of,
    text_of,
)
from splitlint.libraries.settings.files import locate, note_unread
from splitlint.libraries.settings.registry import Loading, argument, handles
from splitlint.libraries.settings.trees import as_value, merged

_CONVERTERS: dict[str, Callable[[str], Any]] = {
    "get": str,
    "getint": int,
    "getfloat": float,
    "getboolean": lambda text: configparser.ConfigParser.BOOLEAN_STATES[text.lower()],
}


@handles("ConfigParser RawConfigParser")
def _parser(loading: Loading, call: Call) -> Value:
    sections, methods = Dict({}), Scope()
    for name in ("read", "read_file", "__getitem__"):
        methods.cell(name).content = Bound(LibraryName(f"configparser.{name}"), [sections])
    for name in _CONVERTERS:
        methods.cell(name).content = Bound(LibraryName("configparser.get"), [sections, Const(name)])
    return Instance(Class("parser", [], methods, call.site), call.passing())


@handles("read read_file")
def _read(loading: Loading, call: Call) -> Value:
    machine, sections = loading.machine, call.args[0]
    for given in items_of(argument(call, 1, "filenames", "f")):
        path = locate(machine, given, call.site)
        if path is None or not isinstance(sections, Dict):
            continue
        parser = configparser.ConfigParser(interpolation=None)
        try:
            parser.read_string(machine.workspace.read_text(path) or "")
        except configparser.Error:
            note_unread(machine, call.site, path.name, "not valid INI")
            continue
        # Interpolations are left unknown.
        found = {
            name: {key: ... if "%" in text or "${" in text else text for key, text in each.items()}
            for name, each in parser.items()
        }
        if isinstance(both := merged(sections, as_value(found)), Dict):
            machine.journal.write(sections, both.content)
    return Unknown()


@handles("__getitem__")
def _section(loading: Loading, call: Call) -> Value:
    return loading.machine.item(call.args[0], call.args[-1], call.site)


@handles("get")
def _get(loading: Loading, call: Call) -> Value | None:
    if len(call.args) < 4:
        return None
    sections, method, name, key = call.args[:4]
    section = loading.machine.item(sections, name, call.site)
    return typed_option(section, text_of(method) or "get", call._replace(args=[key]))


def typed_option(section: Value, method: str, call: Call) -> Value:
    """`section.getint("folds", fallback=5)`"""
    key = text_of(argument(call, 0, "option"))
    if key is None or not isinstance(section, Dict):
        return Unknown()
    if key.lower() not in section.content:
        return argument(call, 1, "fallback") or NONE
    text = text_of(section.content[key.lower()])
    try:
        return Unknown() if text is None else as_value(_CONVERTERS[method](text))
    except (KeyError, ValueError):
        return Unknown()

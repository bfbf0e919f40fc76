"""Hydra: the config that a program starts with, and the objects that it describes."""

from __future__ import annotations

from pathlib import Path

from splitlint.interpreter.imports import import_module
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Bound, Call, Function
from splitlint.interpreter.python.file_paths import Folder, spelled_out
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    LibraryName,
    Seq,
    Unknown,
    Value,
    constant,
    is_none,
    items_of,
    text_of,
)
from splitlint.libraries.settings.commands import decorated
from splitlint.libraries.settings.defaults_lists import Composition
from splitlint.libraries.settings.formats import DEEPEST
from splitlint.libraries.settings.registry import Loading, argument, handles
from splitlint.libraries.settings.trees import as_mapping, keywords, merged, overridable

_RESERVED = ("_target_", "_args_", "_partial_", "_recursive_", "_convert_")


@handles("main")
def _main(loading: Loading, call: Call) -> Value | None:
    name = constant(argument(call, 1, "config_name"))
    if not isinstance(name, str):
        return None
    folder = _search_folder(loading.machine, argument(call, 0, "config_path"))
    config = Composition(loading, folder, call.site).compose(name, [])
    return Bound(LibraryName("hydra.give_config"), [config])


@handles("give_config")
def _give_config(loading: Loading, call: Call) -> Value:
    """What the decorator does. The name is ours."""
    config, function = call.args[0], call.args[-1]
    for each in (function, decorated(loading.machine)):
        if isinstance(each, Function) and each.node.params.params:
            each.defaults[each.node.params.params[0].name.value] = config
    return function


def _search_folder(machine: Machine, given: Value | None) -> Path | None:
    """It is relative to the file that names it, whatever the working folder."""
    caller = machine.frame.file.path
    name = "." if given is None or is_none(given) else spelled_out(given)
    if name is None:
        return None
    if name.startswith("pkg://"):
        return machine.workspace.find_file(name.removeprefix("pkg://").replace(".", "/"), caller)
    return caller.parent / name


@handles("initialize initialize_config_dir")
def _initialize(loading: Loading, call: Call) -> Value:
    folder = _search_folder(loading.machine, argument(call, 0, "config_path", "config_dir"))
    loading.machine.journal.write(loading.search_folder, folder)
    return NONE


@handles("compose")
def _compose(loading: Loading, call: Call) -> Value | None:
    name, folder = constant(argument(call, 0, "config_name")), loading.search_folder.content
    if not isinstance(name, str) or not isinstance(folder, Path):
        return None
    given = items_of(argument(call, 1, "overrides"))
    overrides = [str(each.value) for each in given if isinstance(each, Const)]
    config = Composition(loading, folder, call.site).compose(name, overrides)
    return config if len(overrides) == len(given) else overridable(config)


@handles("instance")
def _config_store(loading: Loading, call: Call) -> Value:
    return LibraryName("hydra.ConfigStore")


@handles("store")
def _store(loading: Loading, call: Call) -> Value:
    name, node = text_of(argument(call, 0, "name")), argument(call, 1, "node")
    if name and node:
        path = f"{text_of(argument(call, 2, 'group')) or ''}/{name}".lstrip("/")
        stored = {**loading.config_store.content, path: as_mapping(loading.machine, node, call)}
        loading.machine.journal.write(loading.config_store, stored)
    return NONE


@handles("get_original_cwd")
def _working_folder(loading: Loading, call: Call) -> Value:
    return Folder(".")


@handles("to_absolute_path")
def _absolute_path(loading: Loading, call: Call) -> Value | None:
    return argument(call, 0, "path")


@handles("get_class get_method get_static_method get_object")
def _get_object(loading: Loading, call: Call) -> Value | None:
    dotted = text_of(argument(call, 0, "path"))
    return _named(loading.machine, dotted, call) if dotted else None


def _named(machine: Machine, dotted: str, call: Call) -> Value:
    root, *names = dotted.split(".")
    if not root.isidentifier():
        return Unknown()
    found = import_module(machine, root)
    for name in names:
        found = machine.attribute(found, name, call.site)
    return found


@handles("instantiate call")
def _instantiate(loading: Loading, call: Call) -> Value | None:
    config = as_mapping(loading.machine, argument(call, 0, "config") or Unknown(), call)
    if isinstance(config, Dict):
        given = {name: each for name, each in call.kwargs.items() if call.args or name != "config"}
        config = merged(config, Dict(dict(given.items())))
    elif not isinstance(config, Seq):
        return config if is_none(config) else None
    return _built(loading.machine, config, call._replace(args=call.args[1:], kwargs={}))


def _built(machine: Machine, config: Value, call: Call, depth: int = 0) -> Value:
    """`call` holds the positional arguments."""

    def inner(value: Value) -> Value:
        return _built(machine, value, call.passing(), depth + 1)

    if depth > DEEPEST or not _has_target(config):
        return config
    if isinstance(config, Seq):
        return Seq(map(inner, config.content.values), config.kind, config.content.is_open)
    assert isinstance(config, Dict)
    entries = keywords(config)
    args = call.args or list(items_of(entries.get("_args_")))
    kwargs = {key: each for key, each in entries.items() if key not in _RESERVED}
    if constant(entries.get("_recursive_"), True):
        args, kwargs = [*map(inner, args)], {key: inner(each) for key, each in kwargs.items()}
    if (target := entries.get("_target_")) is None:
        return Dict(dict(kwargs.items()))
    if isinstance(target, Const):
        target = _named(machine, str(target.value), call)
    if constant(entries.get("_partial_")):
        return Bound(target, args, kwargs)
    return machine.call(target, call._replace(args=args, kwargs=kwargs))


def _has_target(config: Value, depth: int = 0) -> bool:
    if isinstance(config, Dict) and "_target_" in config.content:
        return True
    if depth > DEEPEST or not isinstance(config, (Dict, Seq)):
        return False
    members = config.content.values() if isinstance(config, Dict) else config.content.values
    return any(_has_target(each, depth + 1) for each in members)

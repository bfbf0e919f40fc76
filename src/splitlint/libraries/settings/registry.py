"""The functions of settings libraries. A library's module is imported when a program uses it."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from splitlint.interpreter.journal import Slot
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Call
from splitlint.interpreter.values import Dict, Value

_LIBRARIES = {
    "files": "yaml ruamel json json5 orjson ujson toml tomli tomllib tomlkit dvc",
    "ini_files": "configparser",
    "wrappers": "easydict box munch addict attrdict dotmap ml_collections",
    "omegaconf_calls": "omegaconf",
    "hydra_calls": "hydra",
    "models": "pydantic pydantic_settings dacite",
    "commands": "click rich_click typer fire",
}
_MODULES = {library: module for module, names in _LIBRARIES.items() for library in names.split()}


class Loading:
    """A run, with what Hydra keeps for a whole process."""

    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.search_folder: Slot[Path | None] = Slot(None, born=0)
        self.config_store = Dict({})  # By `group/name`.
        self.interpolated: dict[Value, Value] = {}  # The whole config, by each of its sections.


# A handler returns None where it cannot tell, and the call is then an unknown one.
Handler = Callable[[Loading, Call], Value | None]
_HANDLERS: dict[tuple[str, str], Handler] = {}


def handles(names: str) -> Callable[[Handler], Handler]:
    """Only a name's last part counts, since libraries export one function under several paths."""

    def register(handler: Handler) -> Handler:
        module = handler.__module__.rpartition(".")[2]
        _HANDLERS.update({(module, name): handler for name in names.split()})
        return handler

    return register


def handler_of(qualified: str) -> Handler | None:
    module = _MODULES.get(qualified.partition(".")[0])
    if module is None:
        return None
    import_module(f"{__package__}.{module}")
    return _HANDLERS.get((module, qualified.rpartition(".")[2]))


def argument(call: Call, position: int, *names: str) -> Value | None:
    if position < len(call.args):
        return call.args[position]
    return next(filter(None, map(call.kwargs.get, names)), None)

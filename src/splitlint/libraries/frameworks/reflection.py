"""Code that is reached by a name in a string: a module, a global variable or a script."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path

from splitlint.interpreter.imports import (
    import_module,
    module_at,
    module_attribute,
    run_into,
    star_import,
)
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Call, Imported, Module, Scope
from splitlint.interpreter.python.file_paths import FileText, find_file, spelled_out
from splitlint.interpreter.values import NONE, Const, Unknown, Value, constant, text_of
from splitlint.sources.imports import scripts_named

_DOTTED = re.compile(r"\.*[^\W\d]\w*(?:\.[^\W\d]\w*)*")


class Namespace(Value):
    """What `globals()` gives."""

    __slots__ = ("scope",)

    def __init__(self, scope: Scope) -> None:
        self.scope = scope

    def get(self, machine: Machine, key: Value) -> Value | None:
        name = constant(key)
        if not isinstance(name, str):
            return None
        found = self.scope.get(name) or star_import(machine, self.scope, name)
        if isinstance(found, Imported):
            return module_attribute(machine, found.module, found.name)
        return found


def _dotted(call: Call) -> str | None:
    name = constant(next(iter(call.values), None))
    return name if isinstance(name, str) and _DOTTED.fullmatch(name) else None


def _import_module(machine: Machine, call: Call) -> Value | None:
    if (name := _dotted(call)) is None:
        return None
    relative = name.lstrip(".")
    package = constant(call.values[1]) if len(call.values) > 1 else None
    if name == f".{relative}" and isinstance(package, str):
        if isinstance(found := import_module(machine, package + name), Module):
            return found
    return import_module(machine, relative, len(name) - len(relative))


def _import(machine: Machine, call: Call) -> Value | None:
    """Without a list of names to take from it, `__import__("a.b")` gives `a`."""
    name, has_names = _dotted(call), "fromlist" in call.kwargs or len(call.args) > 3
    return import_module(machine, name if has_names else name.partition(".")[0]) if name else None


def _evaluate(machine: Machine, call: Call) -> Value | None:
    """Only a name, as in `eval(args.model)(...)`."""
    first, *rest = (_dotted(call) or "").split(".")
    scopes = (machine.frame.scope, machine.frame.scope.outermost)
    found = next(filter(None, (Namespace(e).get(machine, Const(first)) for e in scopes)), None)
    for name in rest:
        found = found and machine.attribute(found, name, call.site)
    return found


def _locate(machine: Machine, call: Call) -> Value | None:
    module, _, name = (_dotted(call) or "").rpartition(".")
    return machine.attribute(import_module(machine, module), name, call.site) if module else None


def _script_at(machine: Machine, given: Value | None) -> Path | None:
    name = spelled_out(given) if given else None
    return find_file(machine, name) if name and name.endswith(".py") else None


def _module_from_file(machine: Machine, call: Call) -> Value | None:
    """The specification stands for the module that is made from it."""
    path = _script_at(machine, call.values[1]) if len(call.values) > 1 else None
    return module_at(machine, path) if path else None


def _execute(machine: Machine, call: Call) -> Value | None:
    """`exec(open("helpers.py").read())`"""
    text = next(iter(call.args), None)
    if path := _script_at(machine, text.path if isinstance(text, FileText) else None):
        run_into(machine, path, is_shared=True)
    return NONE if path else None


def loaded_module(machine: Machine, name: Value) -> Value | None:
    """`sys.modules[name]`, which is most often the module at hand."""
    scope = machine.frame.scope.outermost
    if name is scope.get("__name__"):
        module = Module(machine.frame.file.path)
        module.scope = scope
        return module
    return import_module(machine, name.value) if isinstance(name, Const) and text_of(name) else None


def run_magic(machine: Machine, call: Call) -> Value | None:
    """`get_ipython().run_line_magic("run", "helpers.py")`, which `%run` is rewritten as."""
    magic, _, line = " ".join(text_of(each) or "" for each in call.args).partition(" ")
    if magic != "run":
        return None
    reader = machine.frame.file.path
    paths = (machine.workspace.find_file(name, reader) for name in scripts_named(line))
    if path := next(filter(None, paths), None):
        run_into(machine, path, is_shared="-i" in line.split())
    return NONE if path else Unknown()


FUNCTIONS: dict[str, Callable[[Machine, Call], Value | None]] = {
    "importlib.import_module": _import_module,
    "importlib.util.spec_from_file_location": _module_from_file,
    "importlib.util.module_from_spec": lambda _, call: next(iter(call.values), None),
    "builtins.exec": _execute,
    "builtins.__import__": _import,
    "builtins.eval": _evaluate,
    "builtins.globals": lambda machine, _: Namespace(machine.frame.scope.outermost),
    "builtins.locals": lambda machine, _: Namespace(machine.frame.scope),
    "pydoc.locate": _locate,
}

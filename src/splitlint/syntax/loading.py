"""Imports LibCST so that it is quick to load, and its nodes are quick to build and to test."""

from __future__ import annotations

import dataclasses
import sys
from abc import ABCMeta
from collections.abc import Callable
from functools import partial
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

_dataclass = dataclasses.dataclass
# What we use of LibCST, and what its other modules expect to find at its top when they load.
_USED = (
    *("_exceptions", "_maybe_sentinel", "_removal_sentinel", "_visitors", "_batched_visitor"),
    *(f"_nodes.{each}" for each in ("base", "whitespace", "op", "expression", "statement")),
    *("_nodes.module", "native", "helpers.common", "helpers.expression"),
)


def load_libcst(*, whole: bool = False) -> None:
    """Optional: after a plain `import libcst`, everything works alike, only slower.

    `whole` pays for many files: CPython is slower to look into a module that has `__getattr__`.
    """
    if "libcst" not in sys.modules:
        vars(dataclasses)["dataclass"] = _lean_dataclass
        try:
            if whole:
                import_module("libcst")
            else:
                _import_what_is_used()
        except (ImportError, AttributeError):  # A release that is laid out otherwise.
            for name in [name for name in sys.modules if name.partition(".")[0] == "libcst"]:
                del sys.modules[name]
            import_module("libcst")
        finally:
            vars(dataclasses)["dataclass"] = _dataclass
        kinds = [sys.modules["libcst"].CSTNode]
        for kind in kinds:
            kind.__class__ = _NodeClass
            kinds += kind.__subclasses__()


def _import_what_is_used() -> None:
    """The rest, such as metadata, is a third of the import, and waits until it is asked for."""
    top, helpers = _without_init("libcst"), _without_init("libcst.helpers")
    top.helpers = helpers
    for name in _USED:
        module = import_module(f"libcst.{name}")
        for key, member in vars(module).items():
            if getattr(member, "__module__", None) == module.__name__:
                setattr(top, key, member)
                if module.__package__ == helpers.__name__:
                    setattr(helpers, key, member)
    for package in (top, helpers):
        package.__getattr__ = partial(_after_init, package)


def _without_init(name: str) -> Any:
    spec: Any = find_spec(name)
    spec._initializing = False  # The parser imports it for each node, and a miss here is dear.
    return sys.modules.setdefault(name, module_from_spec(spec))


def _after_init(package: Any, name: str) -> Any:
    del package.__getattr__
    package.__spec__.loader.exec_module(package)
    return getattr(package, name)


class _NodeClass(ABCMeta):
    """No node class has virtual subclasses, so `isinstance` need not look for any."""

    __instancecheck__ = type.__instancecheck__


def _lean_dataclass(kind: Any = None, /, **options: Any) -> type | Callable[[type], Any]:
    """For each node class `dataclass` compiles six methods, of which we may need `__init__`.

    Nodes bring their own `__repr__` and compare by identity, and nothing here assigns to one.
    """
    if kind is None:
        return lambda kind: _lean_dataclass(kind, **options)
    if any(base.__name__ == "CSTNode" for base in kind.__mro__):
        options |= {"frozen": False, "eq": False, "repr": False, "init": False}
        kind.__eq__, kind.__hash__ = object.__eq__, object.__hash__
        kind.__init__ = _first_init
    made: type = _dataclass(**options)(kind)
    return made


def _first_init(node: Any, /, *arguments: Any, **named: Any) -> None:
    """Compiles the class's own `__init__`. A script has nodes of only a third of the classes."""
    scope: dict[str, Any] = {"MISSING": dataclasses.MISSING}
    parameters, lines = ["self"], []
    for field in dataclasses.fields(node):
        name = parameter = value = field.name
        if field.default_factory is not dataclasses.MISSING:
            scope[f"_{name}"] = field.default_factory
            parameter, value = f"{name}=MISSING", f"_{name}() if {name} is MISSING else {name}"
        elif field.default is not dataclasses.MISSING:
            scope[f"_{name}"] = field.default
            parameter = f"{name}=_{name}"
        parameters.append(parameter)
        lines.append(f"self.{name} = {value}")
    body = "; ".join([*lines, "self.__post_init__()"])
    exec(f"def __init__({', '.join(parameters)}): {body}", scope)
    type(node).__init__ = scope["__init__"]
    node.__init__(*arguments, **named)

"""Imports LibCST so that it is quick to load, and its nodes are quick to build and to test."""

from __future__ import annotations

import dataclasses
import sys
from abc import ABCMeta
from collections.abc import Callable
from importlib import import_module
from typing import Any

_dataclass = dataclasses.dataclass


def load_libcst() -> None:
    """Optional: after a plain `import libcst`, everything works alike, only slower."""
    if "libcst" not in sys.modules:
        vars(dataclasses)["dataclass"] = _lean_dataclass
        try:
            kinds = [import_module("libcst").CSTNode]
        finally:
            vars(dataclasses)["dataclass"] = _dataclass
        for kind in kinds:
            kind.__class__ = _NodeClass
            kinds += kind.__subclasses__()


class _NodeClass(ABCMeta):
    """No node class has virtual subclasses, so `isinstance` need not look for any."""

    __instancecheck__ = type.__instancecheck__


def _lean_dataclass(kind: Any = None, /, **options: Any) -> type | Callable[[type], Any]:
    """For each node class `dataclass` compiles six methods, of which we need `__init__` alone.

    Nodes bring their own `__repr__` and compare by identity, and nothing here assigns to one.
    """
    if kind is None:
        return lambda kind: _lean_dataclass(kind, **options)
    if any(base.__name__ == "CSTNode" for base in kind.__mro__):
        options |= {"frozen": False, "eq": False, "repr": False}
        kind.__eq__, kind.__hash__ = object.__eq__, object.__hash__
    made: type = _dataclass(**options)(kind)
    return made

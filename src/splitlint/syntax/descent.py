"""Goes down a tree within one logical line, past its whitespace and punctuation."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import fields
from functools import cache
from typing import Any

import libcst as cst

CLAUSES = ("cases", "handlers", "orelse", "finalbody")
_LAYOUT = ("whitespace", "lines", "header", "footer", "indent", "newline", "lpar", "rpar")
_PUNCTUATION = ("comma", "dot", "equal", "lbra", "rbra", "semicolon", "colon")
_LEAVES = (cst.IndentedBlock, cst.Name, cst.SimpleString, cst.Integer, cst.Float)


def children(node: Any) -> list[Any]:
    """The nodes directly below this one, on the same logical line."""
    found: list[Any] = []
    for name in child_fields(node.__class__):
        child = getattr(node, name)
        if type(child) is tuple or type(child) is list:
            found += child
        elif child is not None:
            found.append(child)
    return found


def walk(node: cst.CSTNode) -> list[Any]:
    found = [node]
    for each in found:
        found += children(each)
    return found


def walk_suite(node: cst.CSTNode) -> list[Any]:
    """As `walk`, but into the lines of a compound statement too. Parents precede their children."""
    found: list[Any] = [node]
    for each in found:
        found += children(each)
        if type(each) is cst.IndentedBlock:
            found += each.body
        elif isinstance(each, cst.BaseCompoundStatement):
            for clause in filter(None, (getattr(each, name, None) for name in CLAUSES)):
                found += clause if isinstance(clause, Sequence) else [clause]
    return found


@cache
def child_fields(kind: type) -> tuple[str, ...]:
    """The fields that may hold nodes of the same logical line."""
    if not issubclass(kind, cst.CSTNode) or kind in _LEAVES:
        return ()
    skipped = (*_LAYOUT, *_PUNCTUATION)
    names = [field.name for field in fields(kind) if not any(s in field.name for s in skipped)]
    if issubclass(kind, cst.BaseCompoundStatement):
        return tuple(name for name in names if name not in (*CLAUSES, "decorators"))
    return tuple(names)

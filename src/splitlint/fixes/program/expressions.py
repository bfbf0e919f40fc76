"""Small questions about expressions."""

from __future__ import annotations

import ast
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

import libcst as cst

from splitlint.syntax.descent import walk

_Node = TypeVar("_Node")
Expression = cst.BaseExpression
INDEXERS = ("iloc", "loc")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


def snake_case(text: str) -> str:
    return as_name(re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", text).lower())


def as_name(text: str) -> str:
    """With one underscore for each run of characters that no name may hold."""
    return "_".join("".join(c if f"_{c}".isidentifier() else " " for c in text).split()).strip("_")


def name_of(node: object) -> str:
    return node.value if isinstance(node, cst.Name) else ""


def attribute_of(node: object) -> str:
    return node.attr.value if isinstance(node, cst.Attribute) else ""


def callee(node: object) -> str:
    """`fit` for `model.fit(X)` and for `fit(X)`; "" for anything but a call."""
    return name_of(node.func) or attribute_of(node.func) if isinstance(node, cst.Call) else ""


def receiver(node: object) -> Expression | None:
    if isinstance(node, cst.Call) and isinstance(node.func, cst.Attribute):
        return node.func.value
    return None


def positional(call: cst.Call) -> list[Expression]:
    return [arg.value for arg in call.args if not arg.keyword and not arg.star]


def keywords(call: cst.Call) -> dict[str, cst.Arg]:
    return {arg.keyword.value: arg for arg in call.args if arg.keyword}


def has_stars(call: cst.Call) -> bool:
    return any(arg.star for arg in call.args)


def argument(call: cst.Call, position: int | None, *names: str) -> Expression | None:
    given = positional(call)
    if position is not None and position < len(given):
        return given[position]
    return next((arg.value for name, arg in keywords(call).items() if name in names), None)


def literal(node: object) -> object:
    """The value of a string, number, `True` or `False`; otherwise None."""
    if isinstance(node, cst.SimpleString | cst.Integer | cst.Float):
        return _evaluated(node.value)
    return {"True": True, "False": False}.get(name_of(node))


@lru_cache(maxsize=4096)
def _evaluated(code: str) -> object:
    return ast.literal_eval(code)


def string(node: object) -> str | None:
    value = literal(node)
    return value if isinstance(value, str) else None


def elements(node: object) -> list[Expression]:
    """The items of a list or tuple that is written out in full."""
    if not isinstance(node, cst.List | cst.Tuple):
        return []
    is_plain = all(isinstance(each, cst.Element) for each in node.elements)
    return [each.value for each in node.elements] if is_plain else []


def listed(node: _Node) -> list[_Node | Expression]:
    """The items of a list, or the node alone."""
    return [*elements(node)] or [node]


def strings(node: object) -> list[str] | None:
    """The names in `"a"` or `["a", "b"]`."""
    found = [string(each) for each in listed(node)]
    return None if None in found else [each for each in found if each is not None]


def indices(node: cst.Subscript) -> Sequence[cst.CSTNode]:
    return [
        each.slice.value if isinstance(each.slice, cst.Index) else each.slice for each in node.slice
    ]


def indexed(node: cst.Subscript) -> Expression:
    """`df` in `df[i]` and in `df.iloc[i]`."""
    value = node.value
    return (
        value.value if isinstance(value, cst.Attribute) and value.attr.value in INDEXERS else value
    )


def is_whole_slice(node: object) -> bool:
    return isinstance(node, cst.Slice) and not (node.lower or node.upper or node.step)


def root(node: object) -> cst.Name | None:
    """`df` in `df["a"].fillna(0).values`."""
    while isinstance(node, cst.Attribute | cst.Subscript | cst.Call):
        node = receiver(node) if isinstance(node, cst.Call) else node.value
    return node if isinstance(node, cst.Name) else None


def is_atom(node: Expression) -> bool:
    """Whether an attribute or a subscript can follow it as it stands."""
    kinds = cst.Name | cst.Attribute | cst.Subscript | cst.Call | cst.List
    return isinstance(node, kinds) or bool(node.lpar)


def is_across_columns(call: cst.Call) -> bool:
    """For `drop`, `concat` and their kin."""
    return "columns" in keywords(call) or literal(argument(call, 1, "axis")) in (1, "columns")


def shape(node: cst.CSTNode, hole: str = "") -> tuple[object, ...]:
    """Equal for code that differs only in layout, in quotes, and in its name for `hole`."""
    return tuple(
        (each.value != hole and each.value)
        if isinstance(each, cst.Name)
        else _evaluated(each.value)
        if isinstance(each, cst.SimpleString | cst.Integer | cst.Float)
        else type(each)
        for each in walk(node)
        if isinstance(each, cst.CSTNode)
    )

"""Which columns of a table an expression reads, or a change in place writes."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.program.expressions import (
    attribute_of,
    callee,
    indexed,
    indices,
    is_across_columns,
    keywords,
    listed,
    positional,
    receiver,
    root,
    string,
    strings,
    word_set,
)

_OF_THE_TABLE = word_set("T columns shape dtypes size ndim values index iloc loc at iat")


def columns_of(node: object) -> list[cst.CSTNode] | None:
    """What names the columns in `df["a"].fillna(...)`, `df.a` or `df.loc[rows, c]`.

    None stands for the whole table.
    """
    table = root(node)
    while isinstance(node, cst.Attribute | cst.Subscript | cst.Call):
        if isinstance(node, cst.Subscript) and indexed(node) is table:
            if attribute_of(node.value) == "iloc" or (
                node.value is not table and len(node.slice) < 2
            ):
                return None
            index = indices(node)[-1]
            is_named = isinstance(index, cst.Name) or strings(index) is not None
            return [*listed(index)] if is_named else None
        if isinstance(node, cst.Attribute) and node.value is table:
            is_column = node.attr.value not in _OF_THE_TABLE
            return [cst.SimpleString(repr(node.attr.value))] if is_column else None
        if isinstance(node, cst.Call) and receiver(node) is table and callee(node) == "drop":
            dropped = keywords(node).get("columns")
            named = dropped.value if dropped else next(iter(positional(node)), None)
            is_listed = is_across_columns(node) and strings(named) is not None
            return [*listed(named)] if named and is_listed else None
        node = receiver(node) if isinstance(node, cst.Call) else node.value
    return None


def may_touch(change: cst.CSTNode, read: cst.CSTNode) -> bool:
    """Whether a change in place may reach the columns that `read` takes from the same table."""
    changed, taken = columns_of(change), columns_of(read)
    if changed is None or taken is None or callee(read) == "drop":
        return True
    names = [string(each) for each in (*changed, *taken)]
    return None in names or bool(set(names[: len(changed)]) & set(names[len(changed) :]))

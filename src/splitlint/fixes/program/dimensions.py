"""Tells a table from a single column, which scikit-learn's transformers refuse."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.program.def_use import assigned
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    attribute_of,
    callee,
    indexed,
    indices,
    is_across_columns,
    name_of,
    positional,
    receiver,
    word_set,
)
from splitlint.fixes.program.observations import Observed
from splitlint.fixes.program.row_identity import table_behind
from splitlint.fixes.program.statements import Statement

_GIVE_TABLES = word_set(
    "read_csv read_table read_excel read_parquet read_feather read_sql DataFrame get_dummies "
    "to_frame select_dtypes merge column_stack toarray fit_transform"
)
_KEEP_DIMENSIONS = word_set(
    "copy astype fillna dropna replace drop abs round clip to_numpy sample reset_index "
    "sort_values drop_duplicates array asarray log log1p sqrt nan_to_num"
)


def is_table(outline: Observed, node: Expression | None) -> bool:
    """Whether the code shows it to have two dimensions."""
    while node is not None and not _makes_table(outline, node):
        node = _with_same_dimensions(outline, node)
    return node is not None


def _makes_table(outline: Observed, node: Expression) -> bool:
    if isinstance(node, cst.Subscript):
        *rows, last = indices(node)
        columns = outline.value(last)
        if isinstance(columns, cst.List | cst.ListComp) or attribute_of(columns) == "columns":
            return bool(rows) or (indexed(node) is node.value and is_table(outline, node.value))
        return bool(rows) and isinstance(last, cst.Slice) and _keeps_axis(outline, rows[0])
    if isinstance(node, cst.Attribute):
        return node.attr.value == "data" and callee(outline.value(node.value)).startswith("load_")
    if not isinstance(node, cst.Call):
        return False
    if callee(node) == "reshape":
        return len(positional(node)) == 2
    if callee(node) in ("drop", "concat"):
        return is_across_columns(node)
    return callee(node) in _GIVE_TABLES and "Label" not in callee(outline.value(receiver(node)))


def _keeps_axis(outline: Observed, index: cst.CSTNode) -> bool:
    return isinstance(index, cst.Slice) or isinstance(outline.value(index), cst.List)


def _with_same_dimensions(outline: Observed, node: Expression) -> Expression | None:
    if isinstance(node, cst.Name):
        made = outline.definition(node.value, outline.statement(node))
        return (
            (table_behind(outline, node.value, made) or assigned(made, node.value))
            if made
            else None
        )
    if isinstance(node, cst.Subscript):
        first, *others = indices(node)
        takes_rows = isinstance(first, cst.Slice | cst.Comparison) and not others
        return indexed(node) if takes_rows else None
    if isinstance(node, cst.Call) and callee(node) in _KEEP_DIMENSIONS:
        is_function = name_of(receiver(node)) in ("np", "numpy")
        return argument(node, 0) if is_function else receiver(node)
    return node.value if isinstance(node, cst.Attribute) and node.attr.value == "values" else None


def is_used_as_table(outline: Observed, call: cst.Call) -> bool:
    """Whether its result, whole or split, is given to a model as the features."""
    pending: list[tuple[Statement, Expression]] = [(outline.statement(call), call)]
    for statement, value in pending:
        for name in statement.binds:
            if value not in (assigned(statement, name), table_behind(outline, name, statement)):
                continue
            for read in outline.uses(name, statement):
                if _is_features(outline, read):
                    return True
                if outline.statement(read).index > statement.index:
                    pending.append((outline.statement(read), read))
    return _is_features(outline, call)


def _is_features(outline: Observed, node: Expression) -> bool:
    user = next((each for each in outline.above(node) if not isinstance(each, cst.Arg)), None)
    if not isinstance(user, cst.Call) or not callee(user).startswith(("cross_val", "fit")):
        return False
    return argument(user, int(callee(user).startswith("cross_val")), "X") is node

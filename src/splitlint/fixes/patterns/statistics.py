"""Statistics that are taken by hand, as they are written."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from splitlint.fixes.program.column_access import columns_of
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    attribute_of,
    callee,
    indices,
    literal,
    positional,
    receiver,
    root,
    snake_case,
    string,
    word_set,
)
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import inner_binder
from splitlint.syntax.descent import walk

# Their results mean the same, and have the same shape, for any number of rows.
SUMMARIES = word_set(
    "mean median mode std var min max quantile percentile skew corr corrwith describe average "
    "nanmean nanmedian nanstd nanmin nanmax nanpercentile nanquantile amin amax ptp"
)
_BOUNDED = word_set("cut linspace arange range zeros eye to_categorical Embedding")


class Statistic(NamedTuple):
    call: cst.Call
    operand: Expression
    value: Expression  # With what picks one figure from the result, as in `mode()[0]`.

    @property
    def table(self) -> cst.Name:
        return known(root(self.operand))

    @property
    def title(self) -> str:
        """A name for a variable that holds it."""
        kind = "mode" if callee(self.call) == "value_counts" else callee(self.call)
        return f"{subject_of(self.operand) or 'train'}_{kind.removeprefix('nan')}"


def subject_of(node: cst.CSTNode) -> str:
    """The name of the one column that it reads, fit for a variable; else ""."""
    columns = [string(each) for each in columns_of(node) or ()]
    return snake_case(columns[0] or "") if len(columns) == 1 else ""


def _is_function(script: Script, call: cst.Call) -> bool:
    """For `np.mean(x)`, as against `x.mean()`."""
    seen = script.seen.call(call)
    return seen is not None and not seen.model.of


def read_statistic(script: Script, node: object) -> Statistic:
    call = as_a(cst.Call, node)
    operand = receiver(call)
    if operand is None or _is_function(script, call):
        operand = known(next(iter(positional(call)), None))
    value: Expression = call
    while picked := _pick_from(script, value):
        value = picked
    is_commonest = callee(call) == "value_counts" and any(
        attribute_of(each) in ("idxmax", "index") for each in walk(value)
    )
    require(callee(call) in SUMMARIES or (is_commonest and not isinstance(value, cst.Attribute)))
    require(argument(call, 2 if callee(call) == "average" else None, "weights") is None)
    require(callee(call) not in ("corr", "corrwith") or not positional(call))
    require(not any(callee(each) in ("groupby", "rolling", "expanding") for each in walk(operand)))
    # As an edge or a size, it has to cover the held-out rows too.
    require(not any(callee(each) in _BOUNDED for each in script.outline.above(call)))
    return Statistic(call, operand, value)


def _pick_from(script: Script, node: Expression) -> Expression | None:
    parent = script.outline.parent(node)
    if isinstance(parent, cst.Subscript) and parent.value is node:
        return parent if literal(indices(parent)[0]) == 0 else None
    outer = script.outline.parent(parent) if parent else None
    if attribute_of(parent) == "idxmax" and isinstance(outer, cst.Call):
        return outer
    if attribute_of(parent) in ("iloc", "index", "values") and isinstance(outer, cst.Subscript):
        return outer if literal(indices(outer)[0]) == 0 else None
    return None


def applied_to(script: Script, statistic: Statistic) -> Expression | None:
    """`df` in `df.apply(lambda column: column.fillna(column.mean()))`."""
    outline = script.outline
    function = inner_binder(statistic.table, outline.parents)
    if function is None:
        return None
    call = as_a(cst.Call, outline.parent(known(outline.parent(as_a(cst.Lambda, function)))))
    require(callee(call) in ("apply", "transform") and statistic.operand is statistic.table)
    require(literal(argument(call, 1, "axis")) in (None, 0))
    table = known(receiver(call))
    require(script.form(table) == "pandas")
    require(not any(callee(each) == "groupby" for each in [script.lineage(table).end]))
    return table

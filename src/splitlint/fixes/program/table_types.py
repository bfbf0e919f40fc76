"""Tells a pandas table from an array, since their rows are taken in different ways."""

from __future__ import annotations

from typing import Literal

import libcst as cst

from splitlint.fixes.program.expressions import (
    Expression,
    attribute_of,
    callee,
    indexed,
    keywords,
    name_of,
    receiver,
)
from splitlint.fixes.program.observations import Observed
from splitlint.fixes.program.preconditions import known
from splitlint.fixes.program.row_identity import (
    ARRAY_WORDS,
    PANDAS_WORDS,
    Lineage,
    is_concat,
    lineage_of,
    table_behind,
)
from splitlint.hints.word_lists import name_pattern, word_list

# A matrix may be sparse, and so have no `len`.
Form = Literal["pandas", "array", "matrix", "unknown"]

_PANDAS = PANDAS_WORDS | {"columns"}
_UNKNOWN = word_list("table-calls", "unknown-form")
_GIVES_MATRIX = name_pattern("table-calls", "gives-matrix")


def form_of(outline: Observed, node: Expression) -> Form:
    """Where the code shows it, and every way that the value may have come agrees."""
    detours: set[Form | None] = {None}
    named: cst.Name | None = None  # The variable that the next link was assigned to.
    for link in lineage_of(outline, node).links():
        detours.update(_shown_by(outline, each) for each in link.detours)
        form = _shown_by(outline, link.node) or (None if link.tail else _of_end(outline, link))
        if form == "unknown" and isinstance(link.node, cst.Call) and not link.tail and named:
            form = _shown_by_use(outline.uses(named.value, outline.statement(link.node)), outline)
        named = link.node if isinstance(link.node, cst.Name) else None
        if form:
            return form if detours <= {None, form} else "unknown"
    return "unknown"


def _shown_by(outline: Observed, node: cst.CSTNode) -> Form | None:
    word = callee(node) or attribute_of(node.value if isinstance(node, cst.Subscript) else node)
    if word in ARRAY_WORDS:
        return "array"
    if word in _PANDAS or word.startswith("read_") or is_concat(node):
        return "pandas"
    if word in ("transform", "fit_transform"):
        made = outline.value(receiver(node))
        made = outline.value(receiver(made)) if callee(made) == "fit" else made
        return "matrix" if _GIVES_MATRIX.search(callee(made)) else "unknown"
    if word in ("scale", "normalize"):
        return "matrix"
    return "unknown" if word in _UNKNOWN else None


def _of_end(outline: Observed, lineage: Lineage) -> Form:
    end, made_by = lineage.end, lineage.made_by
    if isinstance(end, cst.Subscript):
        return form_of(outline, indexed(end))
    if callee(end) in ("sample", "append", "join") and (table := receiver(end)):
        return form_of(outline, table)
    if not (name := name_of(end)):
        return "unknown"
    if made_by and (whole := table_behind(outline, name, made_by)):
        return form_of(outline, whole)
    if made_by and name in made_by.binds:
        call = made_by.value
        if isinstance(call, cst.Call) and _is_dataset(outline, call):
            return "pandas" if "as_frame" in keywords(call) else "array"
        reads = outline.uses(name, made_by)
    else:
        at = outline.statement(end)
        made = outline.bindings(name, at)[0]
        reads = [
            read
            for statement, read in outline.readers.get(name, ())
            if statement.scope is at.scope and outline.bindings(name, statement)[0] is made
        ]
    return _shown_by_use(reads, outline)


def _shown_by_use(reads: list[cst.Name], outline: Observed) -> Form:
    uses = [known(outline.parent(read)) for read in reads]
    # An object that is given attributes of its own may well call one of them `columns`.
    stored = (each for each in uses if isinstance(outline.parent(each), cst.AssignTarget))
    is_holder = any(attribute_of(each) not in ("", "columns", "index") for each in stored)
    is_pandas = not (PANDAS_WORDS if is_holder else _PANDAS).isdisjoint(map(attribute_of, uses))
    return "pandas" if is_pandas else "unknown"


def _is_dataset(outline: Observed, call: cst.Call) -> bool:
    """For scikit-learn's `make_classification()` and `load_iris(return_X_y=True)`."""
    is_own = any(isinstance(s.node, cst.FunctionDef) for s in outline.binders.get(callee(call), ()))
    return not is_own and (callee(call).startswith("make_") or "return_X_y" in keywords(call))

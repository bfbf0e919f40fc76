"""Fits a model on the training part, where it was given the table that was split."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.case import Case
from splitlint.fixes.draft import Draft
from splitlint.fixes.nodes import Expression, argument, callee, name_of, root, shape
from splitlint.fixes.portable import is_unchanged
from splitlint.fixes.preconditions import as_a, known, require, single
from splitlint.fixes.splits import SplitCall, split_call
from splitlint.flow.trace import Training


def fit_on_training_part(draft: Draft, case: Case) -> str:
    script, training, call = draft.script, case.culprit(Training), as_a(cst.Call, case.node)
    require(callee(call) == "fit" and all(each.training is training for each in case.spoiled))
    split = split_call(script, single(case.splits))
    require(split.statement.precedes(script.at(training.site)))
    given = [known(argument(call, 0, "X", "x")), known(argument(call, 1, "y"))]
    for arg in call.args:  # Weights or groups would have to be split too.
        require(arg.value in given or name_of(arg.keyword) not in ("", "sample_weight", "groups"))
    parts = [_training_part(draft, split, node) for node in given]
    # Where the same fit also serves for predictions on other rows, that may be its purpose.
    draft.is_safe = all(e in case.spoiled for e in case.assessments if e.training is training)
    for each in case.assessments:
        require(
            each.training is not training
            or each in case.spoiled
            or each.is_held_out
            or each.is_scored
        )
    return f"Fit on `{parts[0]}`"


def _training_part(draft: Draft, split: SplitCall, node: Expression) -> str:
    """Replaces the table, or the table of which `node` takes columns, by its training part."""
    script, outline = draft.script, draft.outline
    at = outline.statement(node)
    if all(shape(node) != shape(table) for table in split.tables):
        whole = known(root(node))
        require(script.lineage(node).anchor == script.lineage(whole).anchor)
        node = whole
    table = split.matching(node)
    part = as_a(cst.Name, split.parts(table)[0]).value
    require(is_unchanged(script, table, at) and part != "_")
    require(outline.definition(part, at) is split.statement)
    require(not outline.changes(part, split.statement, at))
    draft.replace(node, part)
    return part

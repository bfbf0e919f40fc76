"""A step that learns from other rows may meet a column whose only values are held out.

A statistic of it is then NaN and fills no gap, and an imputer drops the column.
"""

from __future__ import annotations

import libcst as cst

from splitlint.domain.events import Learn
from splitlint.domain.facts import of_type
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.program.expressions import Expression, callee, name_of
from splitlint.fixes.program.preconditions import require
from splitlint.fixes.program.script import Script
from splitlint.fixes.safety import harmless_uses as harmless
from splitlint.fixes.safety.taint import Aspect, Taint
from splitlint.fixes.safety.uses import Uses
from splitlint.libraries.specs.roles import Role

_OTHER_TRAINING_ROWS = ("SPL202", "SPL30", "SPL40", "SPL503")
_OPERATIONS = (cst.BinaryOperation, cst.Comparison)


def require_empty_column_to_pass(draft: Draft, case: Case) -> None:
    """Declines unless the edited program still runs with such a column."""
    script, steps = draft.script, _relearned(draft, case)
    for step in steps:
        if step.kind == "statistic":
            require(step.site.file is script.file and not _may_fill(script, step.site.node, set()))
    imputers = [step for step in steps if step.name.endswith("Imputer")]
    require(all(each.data.rest is not None or len(each.data.columns) > 1 for each in imputers))
    if imputers or draft.adds_imputer:
        _UsesOfFewerColumns(draft, case).judge_all(Aspect.COLUMNS)


def _relearned(draft: Draft, case: Case) -> list[Learn]:
    steps = [step for node in draft.narrowed for step in case.steps_at(node)]
    if case.rule.code.startswith(_OTHER_TRAINING_ROWS):
        learned = (step for each in case.spoiled for step in of_type(Learn, each.trained_on))
        steps += (step for step in learned if step.rows.any_parts or _is_in_model(step, case))
    return steps


def _is_in_model(step: Learn, case: Case) -> bool:
    return any(step.site.node is each.training.site.node for each in case.spoiled)


def _may_fill(script: Script, figure: cst.CSTNode, visited: set[cst.CSTNode]) -> bool:
    """False if it only shifts, scales or bounds a column, which then merely stays empty."""
    if figure in visited:
        return False
    visited.add(figure)
    outline, seen = script.outline, script.seen
    statement = outline.statement(figure)
    for user in outline.above(figure):
        is_table = bool(seen.tables(user))
        is_bound = callee(user) in harmless.BOUNDS or isinstance(user, cst.AugAssign)
        if (
            is_bound
            or callee(user) in harmless.SHOWS
            or (is_table and isinstance(user, _OPERATIONS))
        ):
            return False
        if seen.role(user) is Role.FILL or (is_table and isinstance(user, cst.Call)):
            return True
    if not (name := name_of(statement.target)):
        return True
    return any(_may_fill(script, read, visited) for read in outline.uses(name, statement))


class _UsesOfFewerColumns(Uses):
    def _judge(self, node: cst.CSTNode, taint: Taint) -> None:
        parent = self._outline.parent(node)
        if isinstance(parent, cst.Assign) and Aspect.COLUMNS in taint.changes:
            # `df[["a", "b"]] = imputer.fit_transform(...)`
            require(not any(isinstance(each.target, cst.Subscript) for each in parent.targets))
        super()._judge(node, taint)

    def _accepts(self, estimator: Expression, taint: Taint) -> None:
        require(harmless.takes_any_width(self._outline, estimator))

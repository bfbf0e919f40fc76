"""Works out, above a step, how many of its first rows a cut further down keeps for training."""

from __future__ import annotations

from collections.abc import Hashable

import libcst as cst

from splitlint.analysis.assessments import Assessment
from splitlint.domain.events import Learn
from splitlint.domain.row_relations import contains
from splitlint.domain.rows import Part, Rows, Span
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.program.expressions import (
    Expression,
    attribute_of,
    indexed,
    indices,
    literal,
    name_of,
)
from splitlint.fixes.program.movability import is_unchanged
from splitlint.fixes.program.preconditions import as_a, known, require, single
from splitlint.fixes.program.row_identity import Lineage, stacked_tables
from splitlint.fixes.program.statements import Statement

_SECOND = "the step cannot move below the split, and a copy of the split above it would go stale"


class TrainingRows:
    """`operand` is what the step learns from."""

    def __init__(self, draft: Draft, case: Case, operand: Expression) -> None:
        self._draft, self._script, self._case = draft, draft.script, case
        self._step = case.culprit(Learn)
        self._statement = self._script.outline.statement(operand)
        self._lineage = self._script.lineage(operand)
        self._table = next(self._lineage.names, None)
        self._at = self._place()
        alike = {(each.training.rows, each.split): each for each in case.spoiled}
        self._count = single(list({self._count_for(each) for each in alike.values()}))
        # Other runs of this code would lose rows that they are right to learn from.
        require(all(len(s.rows.pieces) == len(self._step.rows.pieces) for s in self._runs()))

    def _runs(self) -> list[Learn]:
        return self._case.steps_at(self._step.site.node)

    def _place(self) -> Statement:
        """Outside any loop or branch that the split is not in."""
        splits = (each.split for each in self._case.spoiled if each.split)
        later = [self._script.at(split.site) for split in splits]
        around = list(self._statement.enclosing())
        place = next(
            (
                each
                for each in around
                if each.parent is None or all(map(each.parent.holds, later or [each.parent]))
                if later or each is around[-1]
            ),
            around[-1],
        )
        if place is not self._statement:
            table = known(self._table)
            require(self._script.lineage(table, place).anchor == self._lineage.anchor)
        return place

    def _count_for(self, assessment: Assessment) -> str:
        """How many of the step's first rows this assessment trains on."""
        rows, split = assessment.training.rows, assessment.split
        had = [part.split.site.node for part in self._step.rows.parts]
        parts = [part for part in rows.parts if part.split.site.node not in had]
        axes = [part.split.axis for part in parts]
        if split is not None and split.site.node not in had:
            require(split.axis in axes)
            parts = parts[: axes.index(split.axis) + 1]
        else:
            parts = []
        if len(self._step.rows.pieces) > len(rows.pieces):
            require(not parts, _SECOND)
            return self._first_table(assessment)
        count, table = self._cut(single(parts))
        lineage = self._script.lineage(table)
        require(self._lineage.anchor in (lineage.anchor, self._unstacked(lineage, rows)))
        return count

    def _unstacked(self, lineage: Lineage, rows: Rows) -> Hashable:
        """For a table that was stacked on another and cut off again, the rows that it had."""
        end = lineage.end
        if not isinstance(end, cst.Subscript) or len(rows.pieces) > 1:
            return None
        span = indices(end)[0]
        is_start = isinstance(span, cst.Slice) and not span.step and not literal(span.lower)
        tables = stacked_tables(self._script.lineage(indexed(end)).end)
        is_whole = all(part.split.site.node is not end for part in rows.parts)
        return self._script.lineage(tables[0]).anchor if tables and is_start and is_whole else None

    def _first_table(self, assessment: Assessment) -> str:
        """For a table that is the training table with another stacked below it."""
        tables, pieces = stacked_tables(self._lineage.end), self._step.rows.pieces
        require(len(tables) == len(pieces) == 2)
        require(contains(Rows(pieces[:1]), assessment.training.rows))
        first = self._script.lineage(tables[0])
        name = known(next(first.names, None))
        require(self._script.lineage(name, self._at).anchor == first.anchor)
        require(self._script.form(name) in ("pandas", "array"))
        return f"len({name.value})"

    def _cut(self, part: Part) -> tuple[str, Expression]:
        """The count of the first rows, and the table that they are taken from."""
        split, script = part.split, self._script
        statement = script.at(split.site)
        require(not split.is_fold, "it spoils folds too, and mending the holdout would leave those")
        require(split.kind == "position" and isinstance(split.site.node, cst.Subscript), _SECOND)
        require(statement.scope is self._at.scope and not self._case.others_at(split))
        node = as_a(cst.Subscript, split.site.node)
        span = as_a(cst.Slice, indices(node)[0])
        require(isinstance(part.side, Span) and part.side.start is None)
        require(not span.step and attribute_of(node.value) != "loc")
        bound = known(span.upper)
        require(name_of(bound) and is_unchanged(script, bound, self._at), _SECOND)
        return name_of(bound), indexed(node)

    def selection(self, node: Expression) -> str:
        """The subscript that takes the training rows from an expression with the step's rows."""
        require(self._script.lineage(node).anchor == self._lineage.anchor)
        form = known(
            self._script.form(node), "the code does not show if this is a frame or an array"
        )
        return f".iloc[:{self._count}]" if form == "pandas" else f"[:{self._count}]"

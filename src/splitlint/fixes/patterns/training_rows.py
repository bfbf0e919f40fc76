"""Works out, above a step, which of its rows the splits further down will keep for training."""

from __future__ import annotations

from collections.abc import Hashable
from typing import Literal, NamedTuple

import libcst as cst

from splitlint.analysis.assessments import Assessment
from splitlint.domain.events import Learn
from splitlint.domain.row_relations import contains
from splitlint.domain.rows import TRAIN, Part, Rows, Span
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.patterns.split_calls import (
    SplitCall,
    is_split_call,
    split_call,
    split_function,
)
from splitlint.fixes.program.expressions import (
    Expression,
    attribute_of,
    elements,
    indexed,
    indices,
    literal,
    name_of,
)
from splitlint.fixes.program.movability import portable
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.fixes.program.row_identity import Lineage, stacked_tables
from splitlint.fixes.program.statements import Statement


class _Cut(NamedTuple):
    """One narrowing of the rows, written so that it can stand above the step."""

    kind: Literal["first", "mask", "call"]
    code: tuple[str, ...]  # The count, the mask, or the call's settings.
    is_shared: bool = False  # It follows the split when that is changed later.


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
        chains = [self._chain(each) for each in alike.values()]
        self._cuts = max(chains, key=len)
        require(self._cuts and all(each == self._cuts[: len(each)] for each in chains))
        # A copy of the split, or of its bound or mask, has to be kept in step with it.
        draft.is_safe &= all(cut.is_shared for cut in self._cuts)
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

    def _chain(self, assessment: Assessment) -> list[_Cut]:
        """The cuts that take the step's rows to those that this assessment trains on."""
        rows, split = assessment.training.rows, assessment.split
        had = [part.split.site.node for part in self._step.rows.parts]
        parts = [part for part in rows.parts if part.split.site.node not in had]
        axes = [part.split.axis for part in parts]
        if split is not None and split.site.node not in had:
            require(split.axis in axes)
            parts = parts[: axes.index(split.axis) + 1]
        else:
            parts = []
        is_stacked = len(self._step.rows.pieces) > len(rows.pieces)
        cuts = [self._first_table(assessment)] if is_stacked else []
        previous: cst.CSTNode | None = None
        for part in parts:
            cut, table = self._cut(part)
            lineage = self._script.lineage(table)
            if previous is not None:
                require(self._is_training_part(lineage, previous))
            elif is_stacked:
                whole = indexed(as_a(cst.Subscript, lineage.end))
                require(self._script.lineage(whole).anchor == self._lineage.anchor)
            else:
                require(self._lineage.anchor in (lineage.anchor, self._unstacked(lineage, rows)))
            cuts.append(cut)
            previous = part.split.site.node
        return cuts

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

    def _first_table(self, assessment: Assessment) -> _Cut:
        """For a table that is the training table with another stacked below it."""
        tables, pieces = stacked_tables(self._lineage.end), self._step.rows.pieces
        require(len(tables) == len(pieces) == 2)
        require(contains(Rows(pieces[:1]), assessment.training.rows))
        first = self._script.lineage(tables[0])
        name = known(next(first.names, None))
        require(self._script.lineage(name, self._at).anchor == first.anchor)
        require(self._script.form(name) in ("pandas", "array"))
        return _Cut("first", (f"len({name.value})",), is_shared=True)

    def _cut(self, part: Part) -> tuple[_Cut, Expression]:
        """With the table that it is taken from."""
        split, script = part.split, self._script
        statement = script.at(split.site)
        require(statement.scope is self._at.scope and not split.is_fold)
        require(all(loop.holds(self._at) for loop in statement.loops) or self._is_constant(part))
        require(not self._case.others_at(split))
        is_first = isinstance(part.side, Span) and part.side.start is None
        if is_split_call(split.site.node):
            require(is_first or part.side == TRAIN)
            call = split_call(script, split)
            return self._settings(call), call.tables[0]
        node = as_a(cst.Subscript, split.site.node)
        index = indices(node)[0]
        if split.kind == "mask":
            mask = known(index if isinstance(index, Expression) else None)
            return _Cut("mask", (portable(script, mask, self._at),)), indexed(node)
        span = as_a(cst.Slice, index)
        require(is_first and not span.step and attribute_of(node.value) != "loc")
        stop = portable(script, known(span.upper), self._at, self._counted())
        return _Cut("first", (stop,), is_shared=stop == name_of(span.upper)), indexed(node)

    def _is_constant(self, part: Part) -> bool:
        """In a loop, a split must deal the same rows at each turn; `portable` checks its names."""
        call = part.split.site.node
        return not is_split_call(call) or split_call(self._script, part.split).is_repeatable

    def _settings(self, call: SplitCall) -> _Cut:
        script = self._script
        settings = {
            name: portable(script, value, self._at, self._counted())
            for name, value in call.settings.items()
            if name_of(value) != "None"
        }
        # None, or a generator, would deal other rows the second time.
        is_in_order = literal(call.settings.get("shuffle")) is False
        require(is_in_order or self._is_number(call.settings.get("random_state")))
        return _Cut("call", tuple(f"{name}={value}" for name, value in settings.items()))

    def _is_number(self, node: Expression | None) -> bool:
        while isinstance(node, cst.Name):
            node = self._script.outline.value(node)
        return isinstance(node, cst.Integer)

    def _is_training_part(self, lineage: Lineage, previous: cst.CSTNode) -> bool:
        if lineage.end is previous:
            return True
        made_by = lineage.made_by
        if made_by is None or made_by.value is not previous:
            return False
        return name_of(lineage.end) in map(name_of, elements(made_by.target)[::2])

    def _counted(self) -> cst.Name | None:
        table = self._table
        return table if table and self._script.form(table) in ("pandas", "array") else None

    @property
    def calls(self) -> list[_Cut]:
        return [cut for cut in self._cuts if cut.kind == "call"]

    def selection(self, node: Expression) -> str:
        """The subscript that takes the training rows from an expression with the step's rows."""
        require(self._script.lineage(node).anchor == self._lineage.anchor)
        form, first = known(self._script.form(node)), self._cuts[0]
        if first.kind == "mask":
            require(len(self._cuts) == 1 and form == "pandas")
            return f".loc[{first.code[0]}]"
        if self.calls:
            index = self._positions()
        else:
            require(len(self._cuts) == 1)
            index = f":{first.code[0]}"
        return f".iloc[{index}]" if form == "pandas" else f"[{index}]"

    def _positions(self) -> str:
        script, first = self._script, self._cuts[0]
        require(self._cuts[first.kind == "first" :] == self.calls)
        if first.kind == "first":
            count = first.code[0]
            require(not count.startswith("-"))
        else:
            table = known(self._table)
            is_sparse = known(script.form(table)) == "matrix"
            count = f"{table.value}.shape[0]" if is_sparse else f"len({table.value})"
        key: Hashable = (self._lineage.anchor, tuple(self._cuts))
        name, at, lines = script.shared.get(key) or self._declare(f"range({count})", key)
        if (
            not at.precedes(self._statement)
            and at is not self._statement
            and not at.holds(self._at)
        ):
            name, at, lines = self._declare(f"range({count})", (key, self._at))
        if lines:
            split_function(self._draft, at)
            self._draft.insert_before(at, lines)
        return name

    def _declare(self, rows: str, key: Hashable) -> tuple[str, Statement, list[str]]:
        script = self._script
        if existing := self._existing(rows):
            return existing, self._at, []
        name = script.new_name("train_rows", key)
        lines = self._splitting([rows], [name])
        script.shared[key] = (name, self._at, lines)
        return script.shared[key]

    def _existing(self, rows: str) -> str | None:
        """The positions that an earlier fix worked out."""
        outline, script = self._script.outline, self._script
        for statement in outline.statements[: self._at.index]:
            call, targets = statement.value, elements(statement.target)
            if isinstance(call, cst.Call) and is_split_call(call) and len(targets) == 2:
                given = tuple(script.code(arg).rstrip(", ") for arg in call.args)
                name = name_of(targets[0])
                if len(self.calls) == 1 and given == (rows, *self.calls[0].code):
                    is_same = not self._table or (
                        script.lineage(self._table, statement).anchor == self._lineage.anchor
                    )
                    if is_same and outline.definition(name, self._statement) is statement:
                        return name
        return None

    def parts(self, tables: list[Expression]) -> list[str]:
        """Names for the training rows of tables of any type, which `train_test_split` takes."""
        script = self._script
        require(self._cuts == self.calls and self._at is self._statement)
        stems = (name_of(each) or fallback for each, fallback in zip(tables, "Xy", strict=False))
        names = [script.new_name(f"{stem}_fit", (stem, self._at)) for stem in stems]
        self._draft.insert_before(self._at, self._splitting([*map(script.code, tables)], names))
        return names

    def _splitting(self, tables: list[str], names: list[str]) -> list[str]:
        draft = self._draft
        require(not self._script.outline.readers.get("_"))
        head = f"{', '.join(f'{name}, _' for name in names)} = {split_function(draft, self._at)}"
        lines = ["# With the same arguments as the model's split, this gives its training rows."]
        for cut in self.calls:
            lines.append(draft.call(self._at, head, [*tables, *cut.code]))
            tables = names
        return lines

"""Moves steps, and the lines that use their results, to the top of a loop over folds."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.case import Case
from splitlint.fixes.columns import columns_read, named_columns
from splitlint.fixes.draft import Draft
from splitlint.fixes.fold_loops import TITLE, FoldLoop
from splitlint.fixes.nodes import (
    Expression,
    attribute_of,
    callee,
    listed,
    name_of,
    positional,
    receiver,
    root,
)
from splitlint.fixes.preconditions import as_a, known, require, single
from splitlint.fixes.replay.slices import Line, fitted_by
from splitlint.fixes.statements import Statement, inner_binder
from splitlint.fixes.statistics import read_statistic
from splitlint.fixes.steps import is_cross_fitted, is_plain, takes_new_rows
from splitlint.flow.trace import Learn, in_order

_Columns = set[str] | None  # None stands for all of them.


def move_into_loop(draft: Draft, case: Case) -> str:
    _Move(draft, case).write()
    return TITLE


def _meet(first: _Columns, second: _Columns) -> bool:
    return first is None or second is None or not first.isdisjoint(second)


class _Move:
    def __init__(self, draft: Draft, case: Case) -> None:
        self._draft, self._script, self._case = draft, draft.script, case
        self._outline = draft.outline
        self._loop = FoldLoop(draft.script, case, single(case.splits))
        culprit, training = case.culprit(Learn), case.spoiled[0].trained_on
        self._steps = {
            step.site.node: step
            for step in in_order(Learn, training)
            if step.rows == culprit.rows and step.kind in ("statistic", "transformer")
        }
        require(culprit.site.node in self._steps)
        self._moved: list[Statement] = []
        self._written: dict[str, _Columns] = {}
        self._inputs: list[tuple[str, _Columns]] = []
        self._own: dict[str, str] = {}  # The name of each turn's own version of a table.
        self._collect()

    def _collect(self) -> None:
        outline, loop = self._outline, self._loop.statement
        seeds = {self._script.at(step.site) for step in self._steps.values()}
        first = min(each.index for each in seeds)
        outermost = [loop, *(each for each in loop.loops if each.index > first)][-1]
        for statement in outline.statements[first : loop.index]:
            if statement.scope is not loop.scope:
                continue
            if statement in seeds or any(map(self._is_affected, statement.reads)):
                require(statement.small and statement.precedes(outermost))
                self._take(statement)
            else:
                self._require_no_clash(statement)
        require(seeds <= set(self._moved))
        for statement in outline.statements[loop.index : outermost.last + 1]:
            self._require_no_clash(statement)
        moved = set(self._moved)
        for statement in moved:
            line = Line(statement, statement.reads)
            for name in line.binds | line.changes | fitted_by(outline, line):
                require(outline.aliases(name) == [name])
                for read in outline.uses(name, statement):
                    user = outline.statement(read)
                    require(user in moved or loop.holds(user) or not self._is_affected(read))

    def _is_affected(self, read: cst.Name) -> bool:
        if read.value not in self._written:
            return False
        if attribute_of(self._outline.parent(read)) == "index" and read.value not in self._bound:
            return False
        return _meet(self._written[read.value], columns_read(self._outline, read))

    @property
    def _bound(self) -> set[str]:
        return {name for statement in self._moved for name in statement.binds}

    def _take(self, statement: Statement) -> None:
        outline, line = self._outline, Line(statement, statement.reads)
        fitted = fitted_by(outline, line)
        require(line.binds | line.changes | fitted)
        require(not isinstance(statement.small, cst.AugAssign))
        require(not any(map(outline.is_own_function, map(outline.parent, statement.reads))))
        bound = self._bound
        self._inputs += (
            (read.value, columns_read(outline, read))
            for read in statement.reads
            if read.value not in bound
        )
        self._moved.append(statement)
        for name, change in statement.changes:
            earlier, columns = self._written.get(name, set()), named_columns(outline, change)
            self._written[name] = None if earlier is None or columns is None else earlier | columns
        self._written |= dict.fromkeys(line.binds | fitted)

    def _require_no_clash(self, statement: Statement) -> None:
        """A line that stays must not change what the moved lines read or write."""
        touched = [*self._inputs, *self._written.items()]
        require(statement.binds.isdisjoint(name for name, _ in touched))
        for changed, change in statement.changes:
            columns = named_columns(self._outline, change)
            require(not any(name == changed and _meet(columns, own) for name, own in touched))

    def write(self) -> None:
        draft, loop, lines = self._draft, self._loop, list[str]()
        inputs = {name for name, _ in self._inputs}
        for statement in self._moved:
            for name, change in statement.changes:
                if name in inputs and name not in self._own:
                    require(self._script.form(known(root(change))))
                    lines.append(f"{self._rename(name)} = {name}.copy()")
            changes: dict[cst.CSTNode, str] = {
                read: self._own[read.value] for read in statement.reads if read.value in self._own
            }
            for step in self._steps:
                if self._outline.statement(step) is statement:
                    self._narrow(as_a(cst.Call, step), changes)
            for target in listed(statement.target):
                if name_of(target) in inputs:
                    changes[known(target)] = self._rename(name_of(target))
            above, after = draft.take(statement)
            lines += (*above, self._script.moved(known(statement.small), changes) + after)
        draft.open_block(loop.body[0], [*lines, ""])
        for name, own in self._own.items():
            for read in loop.reads(name):
                draft.replace(read, own)
        self._count_other_table(inputs)

    def _rename(self, name: str) -> str:
        self._own[name] = self._script.new_name(f"{name}_fold", self._loop.statement)
        return self._own[name]

    def _narrow(self, call: cst.Call, changes: dict[cst.CSTNode, str]) -> None:
        script, case = self._script, self._case

        def take(node: Expression) -> tuple[str, str]:
            """Its code, for all rows and for the training rows."""
            self._require_rows_of_folds(node)
            inner = [each for each in changes if node is each or node in self._outline.above(each)]
            code = script.rewritten(node, {each: changes.pop(each) for each in inner})
            require(script.atom(node) == script.code(node))
            return code, self._loop.training_rows(node, code)

        if self._steps[call].kind == "statistic":
            operand = read_statistic(script, call).operand
            changes[operand] = take(operand)[1]
            return
        require(callee(call) in ("fit", "fit_transform") and is_plain(call))
        require(takes_new_rows(script, case, call) and not is_cross_fitted(case, call))
        whole, parts = zip(*(take(arg.value) for arg in call.args), strict=True)
        then = f".transform({whole[0]})" * (callee(call) == "fit_transform")
        changes[call] = f"{script.atom(known(receiver(call)))}.fit({', '.join(parts)}){then}"

    def _require_rows_of_folds(self, node: Expression) -> None:
        require(not inner_binder(known(root(node)), self._outline.parents))
        anchors = (self._script.lineage(each).anchor for each in self._loop.subscripted())
        require(self._script.lineage(node).anchor in anchors)

    def _count_other_table(self, inputs: set[str]) -> None:
        """The splitter needs only the number of rows of a table that is now made in the loop."""
        loop, given = self._loop, positional(self._loop.call)
        for read in loop.statement.reads:
            if read.value in self._bound - inputs:
                require(read is given[0])
                names = self._script.lineage(read).names
                self._draft.replace(
                    read, known(next((n for n in names if n.value in inputs), None)).value
                )
            elif self._is_affected(read):
                require(read is given[0])

"""The lines that lead from one table, through a step, to the features."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import NamedTuple

import libcst as cst

from splitlint.fixes.columns import columns_read, named_columns
from splitlint.fixes.lineage import is_frame, lineage_of
from splitlint.fixes.nodes import (
    Expression,
    argument,
    attribute_of,
    callee,
    elements,
    keywords,
    name_of,
    root,
)
from splitlint.fixes.outline import Outline, parameters
from splitlint.fixes.preconditions import as_a, known, require, single
from splitlint.fixes.script import Script
from splitlint.fixes.statements import Statement, reads_in
from splitlint.fixes.steps import FITS

# A longer copy of the user's code would be a burden to keep in step.
MOST_LINES = 25


class Line(NamedTuple):
    statement: Statement
    reads: list[cst.Name]
    renamed: Mapping[str, str] = {}  # The table that is meant by each of these names.
    is_looped: bool = False  # It stands in `for table in [train, test]:`.
    pair: tuple[cst.Name, Expression] | None = None  # What is needed of `X, y = a, b`.

    @property
    def place(self) -> Statement:
        return known(self.statement.parent) if self.is_looped else self.statement

    def meant(self, name: str) -> str:
        return self.renamed.get(name, name)

    @property
    def names(self) -> set[str]:
        return {self.meant(read.value) for read in self.reads}

    @property
    def binds(self) -> set[str]:
        return {self.pair[0].value} if self.pair else self.statement.binds

    @property
    def changes(self) -> set[str]:
        return {self.meant(name) for name, _ in self.statement.changes}


def _is_fitted(outline: Outline, read: cst.Name) -> bool:
    method = outline.parent(read)
    return isinstance(method, cst.Attribute) and method.attr.value in FITS


def fitted_by(outline: Outline, line: Line) -> set[str]:
    return {read.value for read in line.reads if _is_fitted(outline, read)}


def _is_holder(outline: Outline, read: cst.Name) -> bool:
    """For `data` in `data.X`, if that is no column."""
    part = outline.parent(read)
    is_method = isinstance(outline.parent(known(part)), cst.Call)
    if not isinstance(part, cst.Attribute) or is_method or attribute_of(part) == "columns":
        return False
    return lineage_of(outline, part).tail is None


class Origin(NamedTuple):
    first: Statement  # The step to start from.
    steps: Collection[Statement]  # Earlier ones are taken in if their statistic is read.
    renamed: Mapping[str, str]  # The tables that `first` is to learn from in place of its own.


class Slice:
    """`lines` end with the statement that uses `result`, and hold its reads of that alone."""

    def __init__(
        self,
        script: Script,
        result: Expression,
        labels: Expression | None,
        origin: Origin,
    ) -> None:
        self._script, self._outline, self.result = script, script.outline, result
        self.at, self.labels = script.outline.statement(result), name_of(labels)
        first, steps, self._renamed = origin
        self._first = first
        require(first.scope is self.at.scope and not script.outline.is_deferred(result))
        self._writers: dict[str, list[Statement]] = {}
        start = first
        while True:
            self.lines, self.inputs = self._from(start)
            tables = [name for name, read in self.inputs.items() if self._is_table(read)]
            made = {name: self._last_writer(name, start) for name in self.inputs}
            earlier = [
                writer
                for name, writer in made.items()
                if writer and (len(tables) > 1 if name in tables else writer in steps)
            ]
            if not earlier:
                break
            start = max(earlier, key=lambda each: each.index)
        require(any(line.statement is first for line in self.lines))
        self.table = single(tables)
        reads = (r for line in self.lines for r in line.reads if r.value == self.table)
        require(not any(_is_holder(self._outline, read) for read in reads))
        self.table_read = self.inputs[self.table]
        self._add_constructors()
        self._leave_out_constants()
        self.start = next(line.place for line in self.lines if self.table in line.names)
        self.parameters = [name for name in self.inputs if self._must_be_given(name)]

    def writers(self, name: str) -> list[Statement]:
        """What may bind, change or fit it before the result is used, in order."""
        if name not in self._writers:
            outline, at = self._outline, self.at
            found = {each for each, _ in outline.changes(name, None, at)}
            # At a loop's next turn, the lines would see what comes after them.
            require(all(each.index <= at.index or name in each.binds for each in found))
            found.update(outline.rebindings(name, None, at))
            found.update(
                statement
                for statement, read in outline.readers.get(name, ())
                if statement.scope is at.scope and statement.index < at.index
                if _is_fitted(outline, read)
            )
            self._writers[name] = sorted(found, key=lambda each: each.index)
        return self._writers[name]

    def _last_writer(self, name: str, before: Statement) -> Statement | None:
        return next((s for s in reversed(self.writers(name)) if s.index < before.index), None)

    def _from(self, start: Statement) -> tuple[list[Line], dict[str, cst.Name]]:
        """The lines from `start` on that the result depends on, and the names that they need."""
        lines = [Line(self.at, reads_in(self.at, self.result))]
        inputs: dict[str, cst.Name] = {}
        columns: dict[str, set[str] | None] = {}  # None stands for all of them.
        position, line = self.at, lines[0]
        self._need(line, inputs, columns)
        while True:
            writers = {name: self._last_writer(name, position) for name in inputs}
            latest = max(filter(None, writers.values()), key=lambda s: s.index, default=None)
            if latest is None or latest.index < start.index:
                return lines[::-1], inputs
            position, written = latest, [name for name in writers if writers[name] is latest]
            is_loop_variable = isinstance(latest.node, cst.For) and latest.holds(self.at)
            is_import = isinstance(latest.small, cst.Import | cst.ImportFrom)
            if is_loop_variable or is_import or isinstance(latest.node, cst.FunctionDef):
                continue
            if all(self._misses(latest, name, columns[name]) for name in written):
                continue
            lines.append(line := self._line(latest, written))
            require(len(lines) <= 2 * MOST_LINES)
            for name in line.binds & inputs.keys():
                del inputs[name], columns[name]
            self._need(line, inputs, columns)

    def _need(
        self, line: Line, inputs: dict[str, cst.Name], columns: dict[str, set[str] | None]
    ) -> None:
        for read in line.reads:
            name = line.meant(read.value)
            require(line.renamed or not self._outline.bindings(name, line.statement)[1])
            if name == self.labels:
                require(all(each.index < line.statement.index for each in self.writers(name)))
                continue
            inputs[name] = inputs.get(name, read) if line.renamed else read
            taken = columns_read(self._outline, read)
            earlier = columns.get(name, set())
            columns[name] = None if taken is None or earlier is None else earlier | taken

    def _misses(self, statement: Statement, name: str, wanted: set[str] | None) -> bool:
        """Whether it changes only columns that nothing needs."""
        own = [c for s, c in self._outline.changes(name, None, self.at) if s is statement]
        if wanted is None or name in statement.binds or not own:
            return False
        changed = (named_columns(self._outline, change) for change in own)
        return all(each is not None and wanted.isdisjoint(each) for each in changed)

    def _line(self, statement: Statement, written: list[str]) -> Line:
        require(statement.small)
        line = Line(statement, statement.reads)
        targets, values = elements(statement.target), elements(statement.value)
        if len(written) == 1 and len(targets) == len(values) and not statement.changes:
            for target, value in zip(targets, values, strict=True):
                if isinstance(target, cst.Name) and target.value in written:
                    line = Line(statement, reads_in(statement, value), pair=(target, value))
        if not statement.precedes(self.at):
            renamed = self._looped(known(statement.parent), single(written))
            line = line._replace(renamed=renamed, is_looped=True)
        elif statement is self._first:
            line = line._replace(renamed=self._renamed)
        # Anything else is changed by another name, or inside a function.
        require(set(written) <= line.binds | line.changes | fitted_by(self._outline, line))
        return line

    def _looped(self, loop: Statement, table: str) -> dict[str, str]:
        outline, header = self._outline, as_a(cst.For, loop.node)
        variable, tables = name_of(header.target), known(outline.value(header.iter))
        listed, body = outline.statement(tables), outline.statements[loop.index + 1 : loop.last + 1]
        require(variable and [*map(name_of, elements(tables))].count(table) == 1)
        require(loop.precedes(self.at) and outline.is_steady(table, listed, loop))
        require(all(each.small and not each.binds for each in body))
        require(not any(isinstance(each.small, cst.Break | cst.Continue) for each in body))
        require(not any(name == name_of(header.iter) for s in body for name, _ in s.changes))
        return {variable: table}

    def _is_table(self, read: cst.Name) -> bool:
        outline = self._outline
        call = outline.parent(known(outline.parent(read)))
        if callee(call) in (*FITS, "transform") and argument(as_a(cst.Call, call), 0, "X") is read:
            return True
        if not self._is_variable(read.value):
            return False
        return bool(self._script.form(read) or root(self.result) is read or is_frame(read, outline))

    def _is_variable(self, name: str) -> bool:
        """As against a module, a function or a built-in name."""
        binders = self._outline.binders.get(name, ())
        return name in parameters(self.at.scope) or any(
            isinstance(each.node, cst.For) or each.target is not None for each in binders
        )

    def _add_constructors(self) -> None:
        """What the lines fit is made afresh, so that the user's own object keeps its fit.

        So is a model that they hand to a selector, if its name is taken for another since.
        """
        for line in [*self.lines]:
            lost = {read.value for read in line.reads if self._is_lost_setting(read, line)}
            for name in sorted((fitted_by(self._outline, line) | lost) & self.inputs.keys()):
                made = known(self._outline.definition(name, line.statement))
                require(name_of(made.target) and isinstance(made.value, cst.Call))
                require(not self._outline.changes(name, made, line.statement))
                require(callee(made.value) not in FITS)
                del self.inputs[name]
                self.lines.insert(self.lines.index(line), Line(made, made.reads))
                self.inputs.update((read.value, read) for read in made.reads)

    def _is_lost_setting(self, read: cst.Name, line: Line) -> bool:
        call = self._outline.parent(known(self._outline.parent(read)))
        if not (isinstance(call, cst.Call) and callee(call)[:1].isupper()):
            return False
        is_lost = any(each.index > line.statement.index for each in self.writers(read.value))
        return is_lost and read.value != self.table and "prefit" not in keywords(call)

    def _leave_out_constants(self) -> None:
        """A value that owes nothing to the rows, and lasts, is read where the user keeps it."""
        derived, kept = {self.table, self.labels}, []
        for line in self.lines:
            is_last = all(self.writers(name)[-1:] == [line.statement] for name in line.binds)
            if line.names & derived or not (line.binds and is_last):
                derived |= line.binds | line.changes | fitted_by(self._outline, line)
                kept.append(line)
        self.lines, self.inputs, bound = kept, {}, {self.table, self.labels}
        require(len(kept) <= MOST_LINES)
        for line in kept:
            for read in line.reads:
                if line.meant(read.value) not in bound:
                    self._require_lasting(read, line, derived)
                    self.inputs[read.value] = read
            bound |= line.binds
        require(bound.isdisjoint(self.inputs))

    def _require_lasting(self, read: cst.Name, line: Line, derived: set[str]) -> None:
        outline, name = self._outline, read.value
        require(all(each.index < line.statement.index for each in self.writers(name)))
        for function in outline.binders.get(name, ()):
            if isinstance(function.node, cst.FunctionDef):
                body = outline.statements[function.index : function.last + 1]
                own = {*parameters(function), *(bound for each in body for bound in each.binds)}
                require(derived.isdisjoint({r.value for s in body for r in s.reads} - own))

    def _must_be_given(self, name: str) -> bool:
        """Whether it is a function's own, or changes from turn to turn of a loop."""
        scope, loops = self.at.scope, self.at.loops
        own = [each for each in self._outline.binders.get(name, ()) if each.scope is scope]
        is_local = scope is not None and (bool(own) or name in parameters(scope))
        is_given = is_local or any(loop.holds(each) for loop in loops for each in own)
        require(not is_given or self._is_variable(name))
        return is_given

"""Copies the lines that prepare the features into a transformer, which each split fits anew."""

from __future__ import annotations

import re
from typing import NamedTuple

import libcst as cst

from splitlint.fixes.case import Case
from splitlint.fixes.columns import may_touch
from splitlint.fixes.draft import Draft
from splitlint.fixes.fold_loops import FoldLoop
from splitlint.fixes.folds import Validation, read_validation
from splitlint.fixes.gaps import fills_with
from splitlint.fixes.nodes import Expression, callee, name_of, root, shape, walk
from splitlint.fixes.pipelines import wrap
from splitlint.fixes.preconditions import known, require, single
from splitlint.fixes.replay.classes import class_name, write_class
from splitlint.fixes.replay.leftovers import remove, unread_lines
from splitlint.fixes.replay.rewriting import Rewriting
from splitlint.fixes.replay.slices import Line, Slice, fitted_by
from splitlint.fixes.splits import SplitCall, is_split_call, split_call
from splitlint.fixes.stand_ins import StandIn
from splitlint.fixes.statements import Statement
from splitlint.fixes.statistics import read_statistic
from splitlint.fixes.steps import Step, is_repeatable
from splitlint.flow.rows import Split
from splitlint.flow.trace import Learn, Training

_FILLS = re.compile(r"mean|median|mode|Imputer")


class _Preparation(NamedTuple):
    name: str
    lines: Slice
    rewriting: Rewriting
    users: list[Statement]  # Those that make it.

    @property
    def arguments(self) -> str:
        return ", ".join(self.lines.parameters)

    @property
    def made(self) -> str:
        return f"{self.name}({self.arguments})"


def prepare_in_transformer(draft: Draft, case: Case) -> str:
    _Writer(draft, case).write()
    return "Prepare the features in a transformer that learns from training rows only"


class _Writer:
    def __init__(self, draft: Draft, case: Case) -> None:
        self._draft, self._script, self._case = draft, draft.script, case
        self._outline = outline = draft.outline
        self._first = outline.statement(case.culprit(Learn).site.node)
        self._steps = {
            outline.statement(step.site.node)
            for step in case.events(Learn)
            if step.site.file is draft.script.file and step.kind == "statistic"
        }
        self._made: dict[object, _Preparation] = {}
        self._replaced: list[cst.CSTNode] = []  # What no longer reads the prepared table.
        self._gone: list[Line] = []

    def write(self) -> None:
        script, splits = self._script, self._case.splits
        calls = [split_call(script, each) for each in splits if is_split_call(each.site.node)]
        loops = [each for each in splits if callee(each.site.node) == "split"]
        others = [e for e in splits if e not in loops and not is_split_call(e.site.node)]
        validations = [read_validation(script, each) for each in others]
        held_out = {call.statement: self._of_split(call) for call in calls}
        in_loops = [self._of_loop(each) for each in loops]
        validated = [(each, *self._of_validation(each, calls, held_out)) for each in validations]
        slices = [each.lines for each in self._made.values()]
        self._gone = unread_lines(self._outline, slices, self._replaced)
        self._write_classes()
        self._lend_statistic(slices[0])
        for call in calls:
            self._require_no_other_rows(call, held_out[call.statement])
            self._split_raw_rows(call, held_out[call.statement])
        for loop, table, preparation in in_loops:
            self._prepare_in_loop(loop, table, preparation)
        for validation, preparation, source in validated:
            raw = (
                self._raw_part(source, 0) if source else self._raw(preparation, validation.features)
            )
            self._validate(validation, preparation, raw)

    def _preparation(
        self, features: Expression, labels: Expression | None, user: cst.CSTNode
    ) -> _Preparation:
        lines = Slice(self._script, features, labels, self._first, self._steps)
        key = (*(line.statement for line in lines.lines[:-1]), shape(features), lines.labels)
        self._replaced.append(features)
        if key not in self._made:
            rewriting = Rewriting(self._draft, self._case, lines)
            self._made[key] = _Preparation(class_name(self._draft, features), lines, rewriting, [])
        self._made[key].users.append(self._outline.statement(user))
        return self._made[key]

    def _of_split(self, call: SplitCall) -> _Preparation:
        require(len(call.tables) <= 2 and all(map(name_of, call.parts(call.tables[0]))))
        preparation = self._preparation(
            call.tables[0], next(iter(call.tables[1:]), None), call.call
        )
        self._draft.is_safe = False
        return preparation

    def _of_loop(self, split: Split) -> tuple[FoldLoop, cst.Name, _Preparation]:
        loop = FoldLoop(self._script, self._case, split)
        features, labels = loop.features_and_labels()
        loop.require_no_other_rows()
        preparation = self._preparation(features, labels, features)
        require(not loop.statement.holds(preparation.lines.lines[-2].statement))
        self._replaced += loop.reads(features.value)
        return loop, features, preparation

    def _of_validation(
        self,
        validation: Validation,
        calls: list[SplitCall],
        held_out: dict[Statement, _Preparation],
    ) -> tuple[_Preparation, SplitCall | None]:
        """With the split whose training part it is given, if there is one."""
        outline, name = self._outline, name_of(validation.features)
        at = outline.statement(validation.features)
        made = outline.definition(name, at)
        call = next((each for each in calls if each.statement is made), None)
        if call is None:
            # Its best model would have been fitted on other rows than those it is then given.
            require(not (calls and validation.is_search))
            return self._preparation(validation.features, validation.labels, validation.setup), None
        require(name == name_of(call.parts(call.tables[0])[0]))
        require(not outline.changes(name, made, at))
        if (preparation := held_out[call.statement]).rewriting.uses_labels:
            require(shape(known(validation.labels)) == shape(call.parts(call.tables[1])[0]))
        preparation.users.append(outline.statement(validation.setup))
        return preparation, call

    def _write_classes(self) -> None:
        draft = self._draft
        comments = remove(draft, self._gone)
        for name, lines, rewriting, users in self._made.values():
            top = self._script.paragraph(min(users, key=lambda each: each.index))
            draft.define_before(top, write_class(draft, name, lines, rewriting, comments, top))

    def _lend_statistic(self, lines: Slice) -> None:
        """In a loop over tables, each would go on filling its gaps with a figure of its own."""
        alias = next(line.alias for line in lines.lines if line.statement is self._first)
        if alias and len({run.rows for run in self._case.steps_at(self._case.node)}) > 1:
            statistic = read_statistic(self._script, self._case.node)
            # These stay the same when a column's gaps are filled with them.
            require(callee(statistic.call) in ("mean", "median", "mode"))
            require(statistic.table.value == alias[0] and fills_with(self._script, statistic))
            body = self._outline.statements[known(self._first.parent).index + 1 :]
            changes = [c for s in body if s.parent is self._first.parent for _, c in s.changes]
            require(sum(may_touch(change, statistic.operand) for change in changes) == 1)
            self._draft.replace(statistic.table, alias[1])

    def _raw(self, preparation: _Preparation, user: Expression) -> str:
        """A name that holds the table as it was before the lines."""
        outline, lines = self._outline, preparation.lines
        table, start, at = lines.table, lines.start, outline.statement(user)
        changes = [each for each, _ in outline.changes(table, None, at)]
        gone = {line.statement for line in self._gone if table in line.binds | line.changes}
        is_changed, is_rebound = (
            any(each.index >= start.index and each not in gone for each in statements)
            for statements in (changes, outline.rebindings(table, None, at))
        )
        if not is_changed and not is_rebound:
            return table
        name = self._script.new_name(f"{table}_raw", (table, start, is_changed))
        self._draft.insert_before(start, [f"{name} = {table}{'.copy()' * is_changed}"])
        return name

    def _raw_part(self, call: SplitCall, side: int) -> str:
        part = name_of(call.parts(call.tables[0])[side])
        return self._script.new_name(f"{part}_raw", (call.statement, side))

    def _split_raw_rows(self, call: SplitCall, preparation: _Preparation) -> None:
        draft, features = self._draft, call.tables[0]
        draft.replace(features, self._raw(preparation, features))
        fitted = self._script.new_name("preparation", preparation.name)
        given = [self._raw_part(call, 0)]
        if preparation.rewriting.uses_labels:
            given.append(self._script.code(call.parts(call.tables[1])[0]))
        lines = [draft.call(call.statement, f"{fitted} = {preparation.made}.fit", given)]
        for side, part in enumerate(call.parts(features)):
            draft.replace(part, raw := self._raw_part(call, side))
            lines.append(f"{name_of(part)} = {fitted}.transform({raw})")
        draft.insert_after(call.statement, lines)

    def _require_no_other_rows(self, call: SplitCall, preparation: _Preparation) -> None:
        """Rows that the old lines prepare would no longer suit the models of this split."""
        case, lines = self._case, preparation.lines
        own = {line.statement for line in lines.lines}
        steps = [each for each in case.events(Learn) if self._statement_of(each) in own]
        is_filling = all(_FILLS.search(each.name) for each in steps if each.kind != "categories")
        is_filling &= "fillna" in self._script.text or all(s.kind != "statistic" for s in steps)
        if is_filling and not preparation.rewriting.check.varies_columns:
            return
        for each in case.assessments:
            if _comes_from(each.training, call):
                require(any(part.split.site.node is call.call for part in each.rows.parts))
        for line in lines.lines[:-1]:  # The user's own transformer may be saved with the model.
            require(self._is_own(line, own))
        if preparation.rewriting.check.varies_columns:
            replaced = {node for each in self._replaced for node in walk(each)}
            reads = self._outline.uses(name_of(root(lines.result)), call.statement)
            require(not name_of(lines.result) or replaced.issuperset(reads))

    def _is_own(self, line: Line, lines: set[Statement]) -> bool:
        outline = self._outline
        reads = (r for n in fitted_by(outline, line) for r in outline.uses(n, line.statement))
        return lines.issuperset(map(outline.statement, reads))

    def _statement_of(self, step: Learn) -> Statement | None:
        return self._script.at(step.site) if step.site.file is self._script.file else None

    def _prepare_in_loop(self, loop: FoldLoop, table: cst.Name, preparation: _Preparation) -> None:
        lines = preparation.lines
        raw = self._raw(preparation, table)
        whole = next(r for line in lines.lines for r in line.reads if r.value == lines.table)
        given = [loop.training_rows(whole, raw)]
        if preparation.rewriting.uses_labels:
            labels = known(loop.features_and_labels()[1])
            given.append(loop.training_rows(labels, labels.value))
        loop.prepare(self._draft, table, f"{preparation.made}.fit({', '.join(given)})", raw)

    def _validate(self, validation: Validation, preparation: _Preparation, raw: str) -> None:
        features = validation.features
        made = [
            node
            for line in preparation.lines.lines[:-1]
            for node in walk(line.statement.node)
            if isinstance(node, cst.Call) and callee(node)[:1].isupper()
        ]
        stand_in = StandIn("", preparation.name, preparation.arguments, features, True)
        stand_in = stand_in._replace(is_repeatable=all(map(is_repeatable, made)))
        step = Step(features, None, features, features, (), stand_in=stand_in)
        single(wrap(self._draft, validation, [step], lambda _: []))
        if raw != name_of(features):
            self._draft.replace(features, raw)


def _comes_from(training: Training, call: SplitCall) -> bool:
    return any(part.split.site.node is call.call for part in training.rows.parts)

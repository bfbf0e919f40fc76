"""Moves transformers and resamplers into a hand-written loop over folds."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.rows import Split
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.edit.imports import imported
from splitlint.fixes.patterns.transformer_chains import (
    Step,
    note_refits,
    other_uses,
    raw_labels,
    runs_from_culprit,
    statements_of,
    survives,
    through_culprit,
    worker_code,
)
from splitlint.fixes.program.expressions import (
    Expression,
    callee,
    elements,
    indexed,
    indices,
    name_of,
    positional,
    shape,
)
from splitlint.fixes.program.movability import is_unchanged
from splitlint.fixes.program.preconditions import as_a, known, require, single
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement
from splitlint.syntax.descent import walk

TITLE = "Move it into the loop over the folds"


class FoldLoop:
    """`for train, test in folds.split(X):`"""

    def __init__(self, script: Script, case: Case, split: Split) -> None:
        self.script, self._case, self.statement = script, case, script.at(split.site)
        loop, self.call = as_a(cst.For, self.statement.node), as_a(cst.Call, split.site.node)
        targets = elements(loop.target)
        if loop.iter is not self.call:
            require(callee(loop.iter) == "enumerate" and len(targets) == 2)
            targets = elements(targets[1])
        require(callee(self.call) == "split" and len(targets) == 2)
        self.train = name_of(targets[0])
        self.body = script.outline.statements[self.statement.index + 1 : self.statement.last + 1]
        require(self.train and self.body and not any(self.train in s.binds for s in self.body))

    def steps(self) -> tuple[cst.Name, list[Step]]:
        """The table that came through the culprit, and the steps to move."""
        found = through_culprit(self.script, self._case, self.subscripted())
        require(found)
        steps = runs_from_culprit(self.script, self._case, found[0][1])[0]
        require(not any(step.is_wrapped for step in steps))
        require(all(each.index < self.statement.index for each in statements_of(steps)))
        self.require_no_other_rows()
        return found[0][0], steps

    def require_no_other_rows(self) -> None:
        """Models of the loop must be given no other rows that were prepared once."""
        for each in self._case.assessments:
            site = each.training.site
            if site.file is self.script.file and self.statement.holds(self.script.at(site)):
                require(each.split and each.split.site.node is self.call)

    def prepare(self, draft: Draft, table: cst.Name, fitted: str, raw: str) -> None:
        """Has each turn use the rows as `fitted` transforms them, in place of the table."""
        prepared = self.script.new_name(f"{table.value}_fold", self.statement)
        draft.open_block(self.body[0], [f"{prepared} = {fitted}.transform({raw})"])
        for read in self.reads(table.value):
            draft.replace(read, prepared)

    def subscripted(self) -> list[cst.Name]:
        """The tables of which the loop takes the training rows."""
        return [
            as_a(cst.Name, indexed(node))
            for statement in self.body
            for node in walk(statement.node)
            if isinstance(node, cst.Subscript)
            and name_of(indices(node)[0]) == self.train
            and name_of(indexed(node))
        ]

    def reads(self, name: str) -> list[cst.Name]:
        require(not any(name in statement.binds for statement in self.body))
        return [read for statement in self.body for read in statement.reads if read.value == name]

    def training_rows(self, node: Expression, code: str) -> str:
        indexer = ".iloc" if known(self.script.form(node)) == "pandas" else ""
        return f"{code}{indexer}[{self.train}]"


def fit_in_loop(draft: Draft, case: Case) -> str:
    script = draft.script
    loop = FoldLoop(script, case, single(case.splits))
    table, steps = loop.steps()
    at, name = loop.statement, table.value
    require(not any(step.resamples for step in steps))
    reads, source = loop.reads(name), steps[0].source
    counted = [each for each in positional(loop.call) if name_of(each) == name]
    statements = statements_of(steps)
    is_unused = other_uses(script, steps, [*reads, *counted]) == ([], [])
    is_unused &= survives(script, source, at, statements) and all(
        name_of(step.worker) not in each.binds for step in steps for each in step.statements
    )
    raw = script.atom(source)
    if is_unused:
        for statement in statements:
            draft.remove(statement)
        for each in counted:
            if shape(each) != shape(source):
                draft.replace(each, raw)
    elif not is_unchanged(script, source, at):
        raw = script.new_name(f"{name_of(source)}_raw", (name_of(source), statements[0]))
        require(name_of(source) in script.outline.statement(source).binds)
        draft.insert_before(statements[0], [f"{raw} = {script.code(source)}"])
    require(not any(name_of(each) in s.binds for each in walk(source) for s in loop.body))
    given = [loop.training_rows(source, raw)]
    if labels := next((step.labels for step in steps if step.labels), None):
        require(all(shape(step.labels or labels) == shape(labels) for step in steps))
        require(is_unchanged(script, labels, loop.body[0]))
        given.append(loop.training_rows(labels, script.atom(labels)))
    require(not any("Encoder" in each.name for step in steps for each in case.steps_at(step.fit)))
    fitted = f"{_refittable(draft, steps, at, is_own=is_unused)}.fit({', '.join(given)})"
    note_refits(draft, steps)
    loop.prepare(draft, table, fitted, raw)
    return TITLE


def _refittable(draft: Draft, steps: list[Step], at: Statement, *, is_own: bool) -> str:
    """The steps as one object, which is a copy where other code relies on their fit."""
    script = draft.script
    require(
        all(
            step.stand_in or survives(script, step.worker, at, list(step.statements))
            for step in steps
        )
    )
    code = ", ".join(worker_code(draft, step, at) for step in steps)
    if len(steps) > 1:
        code = f"{imported(draft, 'sklearn.pipeline', 'make_pipeline', at)}({code})"
    if is_own or not any(name_of(step.worker) for step in steps):
        return code
    return f"{imported(draft, 'sklearn.base', 'clone', at)}({code})"


def resample_in_loop(draft: Draft, case: Case) -> str:
    script, outline = draft.script, draft.outline
    loop = FoldLoop(script, case, single(case.splits))
    step = single(loop.steps()[1])
    require(step.resamples and single(case.splits).kind != "forward")
    made = single(list(step.statements))
    names = [name_of(each) for each in elements(made.target)]
    labels = next((each for each in loop.subscripted() if each.value == names[1]), None)
    raws = [step.source, known(raw_labels(script, [step], labels))]
    reads = [
        [*loop.reads(name), *(r for r in loop.statement.reads if r.value == name)] for name in names
    ]
    require(other_uses(script, [step], [*reads[0], *reads[1]]) == ([], []))
    require(all(survives(script, each, loop.statement, [made]) for each in (*raws, step.worker)))
    parts, last = [], loop.body[0]
    for raw, own in zip(raws, reads, strict=True):
        # A resampled series is numbered afresh, so that `y[train]` worked for it alone.
        form = known(script.form(raw))
        for read in own:
            parent = outline.parent(read)
            is_plain = isinstance(parent, cst.Subscript) and parent.value is read
            code = script.atom(raw) + (".iloc" if is_plain and form == "pandas" else "")
            require(not is_plain or read.value == names[1] or form != "pandas")
            if code != read.value:
                draft.replace(read, code)
        taken = single([each for each in loop.subscripted() if each in own])
        statement = outline.statement(taken)
        values = elements(statement.value) or [known(statement.value)]
        targets = elements(statement.target) or [known(statement.target)]
        require(statement.parent is loop.statement and len(values) == len(targets))
        number = known(next((n for n, v in enumerate(values) if _takes(v, taken)), None))
        parts.append(script.code(targets[number]))
        last = max(last, statement, key=lambda each: each.index)
    used = (read for each in loop.body if each.index <= last.index for read in each.reads)
    require(not any(read.value in parts for read in used))
    above, after = draft.take(made)
    listed = ", ".join(parts)
    call = f"{script.code(step.worker)}.{callee(step.result)}({listed})"
    draft.insert_after(last, [*above, f"{listed} = {call}{after}"])
    return TITLE


def _takes(value: Expression, table: cst.Name) -> bool:
    return isinstance(value, cst.Subscript) and indexed(value) is table

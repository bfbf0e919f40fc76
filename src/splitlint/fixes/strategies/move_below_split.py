"""Moves transformers and resamplers from above `train_test_split` to just below it."""

from __future__ import annotations

from contextlib import suppress

import libcst as cst

from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.patterns.cross_validation import Validation, read_validation
from splitlint.fixes.patterns.pipeline_inputs import Feed
from splitlint.fixes.patterns.split_calls import SplitCall, split_call
from splitlint.fixes.patterns.transformer_chains import (
    Step,
    note_refits,
    other_uses,
    raw_labels,
    runs_from_culprit,
    statements_of,
    steps_behind,
    survives,
    through_culprit,
    worker_code,
)
from splitlint.fixes.program.expressions import Expression, callee, name_of, receiver, shape
from splitlint.fixes.program.preconditions import Declined, as_a, known, require, single
from splitlint.fixes.program.statements import Statement
from splitlint.fixes.strategies.wrap_in_pipeline import wrap
from splitlint.syntax.descent import walk


def move_below_split(draft: Draft, case: Case) -> str:
    script = draft.script
    split = split_call(script, single([each for each in case.splits if not each.is_fold]))
    folds = [read_validation(script, each) for each in case.splits if each.is_fold]
    table, steps = single(through_culprit(script, case, split.tables))
    for run in runs_from_culprit(script, case, steps):
        with suppress(Declined), script.attempt():
            attempt = Draft(script)
            _Move(attempt, split, table, run).write(folds)
            draft.adopt(attempt)
            draft.reach = Reach.VARIABLES
            verb = "Resample" if any(step.resamples for step in run) else "Fit on"
            return f"{verb} `{script.code(split.parts(table)[0])}` only, after the split"
    raise Declined


class _Move:
    def __init__(self, draft: Draft, split: SplitCall, table: Expression, steps: list[Step]):
        self.draft, self.script, self.split = draft, draft.script, split
        self.table, self.steps = table, steps
        self.statements = statements_of(steps)
        self.labels = self._labels()

    def _labels(self) -> Expression | None:
        """The split's argument that the steps take as labels."""
        others = [each for each in self.split.tables if each is not self.table]
        if any(step.resamples for step in self.steps):
            return single(others)
        given = next((step.labels for step in self.steps if step.labels), None)
        return self.split.matching(given) if given else None

    def write(self, validations: list[Validation]) -> None:
        script, at, steps = self.script, self.split.statement, self.steps
        require(all(each.parent is at.parent for each in self.statements))
        require(not any(s.is_wrapped or (s.stand_in and s.stand_in.statistics) for s in steps))
        note_refits(self.draft, steps)
        arguments = self._arguments()
        feeds = [feed for each in validations for feed in self._wrap(each)]
        of_parts = [feed.argument for feed in feeds if self._is_part(feed.argument)]
        arguments |= {feed.argument: feed.raw for feed in feeds if feed.argument not in of_parts}
        results, fitted = other_uses(script, steps, arguments)
        # The resampled table may stay for its other uses, as long as the split no longer takes it.
        stays = bool(results) and all(step.resamples for step in steps)
        gone = [] if stays else self.statements
        rebound = {name for each in self.statements for name in each.binds} if results else set()
        for node, raw in arguments.items():
            user = script.outline.statement(node)
            require(survives(script, raw, user, gone))
            require(not _names(raw) & rebound or (user is at and not stays))
            if shape(node) != shape(raw):
                self.draft.replace(node, script.code(raw))
        require(all(step.stand_in or survives(script, step.worker, at, gone) for step in steps))
        require(stays or all(self._comes_later(read) for read in (*results, *fitted)))
        if of_parts and not (results or fitted) and set(self._uses_of_parts()) <= {*of_parts}:
            for statement in self.statements:
                self.draft.remove(statement)
            return
        lines = self._kept_parts(of_parts)
        for step in steps:
            made = [] if stays else [*([] if feeds else self._construction(step)), *step.statements]
            lines += self._moved(step, made, is_used=bool(results) and not stays)
        top = script.comments_start(at)
        is_apart = script.text.endswith("\n\n", script.cell(top)[0] + 2, top)
        self.draft.insert_after(at, ["", *lines] if is_apart else lines)

    def _wrap(self, validation: Validation) -> list[Feed]:
        """Folds that the steps spoil too get a pipeline, be they of all rows or of a part."""
        features, labels, steps = validation.features, validation.labels, self.steps
        require(self._behind(features)[-len(steps) :] == steps)
        feeds = wrap(self.draft, validation, steps, self._behind)
        require(all(feed.steps[-1] in steps for feed in feeds))
        if not self._is_part(features):
            raw = raw_labels(self.script, steps, labels)
            return feeds if raw is labels else [*feeds, Feed(known(labels), known(raw), steps)]
        if not any(step.resamples for step in steps):
            return feeds
        require(self._is_part(known(labels)))
        return [*feeds, Feed(known(labels), known(labels), steps)]

    def _behind(self, node: Expression) -> list[Step]:
        is_features = name_of(node) in map(name_of, self.split.parts(self.table))
        return (
            self.steps if is_features and self._is_part(node) else steps_behind(self.script, node)
        )

    def _is_part(self, node: Expression) -> bool:
        outline, at = self.script.outline, self.split.statement
        name, user = name_of(node), outline.statement(node)
        return outline.definition(name, user) is at and not outline.changes(name, at, user)

    def _uses_of_parts(self) -> list[cst.Name]:
        """The reads of those parts that the steps change."""
        parts = [*self.split.parts(self.table)]
        if any(step.resamples for step in self.steps):
            is_transformed = not all(step.resamples for step in self.steps)
            parts = [*parts[: 1 + is_transformed], self.split.parts(known(self.labels))[0]]
        names = [as_a(cst.Name, part).value for part in parts]
        return [
            use for name in names for use in self.script.outline.uses(name, self.split.statement)
        ]

    def _kept_parts(self, arguments: list[Expression]) -> list[str]:
        lines = []
        for node in arguments:
            name = self.script.new_name(
                f"{name_of(node)}_raw", (name_of(node), self.split.statement)
            )
            self.draft.replace(node, name)
            lines.append(f"{name} = {name_of(node)}")
        return list(dict.fromkeys(lines))

    def _arguments(self) -> dict[Expression, Expression]:
        """What the split is given in place of each argument that the steps made."""
        found: dict[Expression, Expression] = {self.table: self.steps[0].source}
        raw = raw_labels(self.script, self.steps, self.labels)
        if self.labels and raw and raw is not self.labels:
            strata = self.split.settings.get("stratify")
            found[self.labels] = raw
            if strata and shape(strata) == shape(self.labels):
                found[strata] = raw
        return found

    def _comes_later(self, read: cst.Name) -> bool:
        """Whether the read comes after the split, or before the steps in a loop's next turn."""
        outline, at = self.script.outline, self.split.statement
        statement, first = outline.statement(read), (self.statements or [at])[0]
        while statement.scope is not at.scope:
            # A function's reads count where the function is first named.
            function = known(statement.scope)
            calls = outline.readers.get(function.node.name.value, ())
            if any(first.index < each.index <= at.index for each, _ in calls):
                return False
            statement = function
        return not first.index <= statement.index <= at.index

    def _moved(self, step: Step, made: list[Statement], *, is_used: bool) -> list[str]:
        script = self.script
        train, held_out = map(script.code, self.split.parts(self.table))
        labels = script.code(self.split.parts(self.labels)[0]) if self.labels else ""
        require(train != "_" and labels != "_")
        lines: list[str] = []
        worker, remark = worker_code(self.draft, step, self.split.statement), ""
        for statement in made:
            above, after = self.draft.take(statement)
            lines += above
            if statement not in step.statements:
                lines.append(script.code(statement.node) + after)
            else:
                remark = remark or after
                if callee(statement.value) == "fit" and not name_of(receiver(statement.value)):
                    lines.append(f"{worker} = {script.code(known(receiver(statement.value)))}")
        if step.resamples:
            call = f"{worker}.{callee(step.result)}({train}, {labels})"
            return [*lines, f"{train}, {labels} = {call}{remark}"]
        if isinstance(step.worker, cst.Call):
            name = script.new_name(step.title, step.worker)
            lines, worker = [*lines, f"{name} = {worker}"], name
        given = f"{train}, {labels}" if step.labels else train
        lines.append(f"{train} = {worker}.fit_transform({given}){remark}")
        if held_out != "_":
            lines.append(f"{held_out} = {worker}.transform({held_out})")
        return [*lines, self._whole(step, worker)] if is_used else lines

    def _whole(self, step: Step, worker: str) -> str:
        """The statement that transforms all rows, for the code that still reads them."""
        require(not any(each.resamples for each in self.steps) and step.statements)
        made = step.statements[-1]
        require(made.value is step.result and not _names(step.source) & self.split.statement.binds)
        require(not made.binds & self.split.statement.binds)
        return f"{name_of(made.target)} = {worker}.transform({self.script.code(step.source)})"

    def _construction(self, step: Step) -> list[Statement]:
        """The statement that makes the transformer, if it stands directly above."""
        outline = self.script.outline
        if not step.statements or not step.statements[0].index or not name_of(step.worker):
            return []
        above = outline.statements[step.statements[0].index - 1]
        is_own = name_of(above.target) == name_of(step.worker) and above not in self.statements
        if not is_own or above.parent is not step.statements[0].parent:
            return []
        start, end = self.script.lines(above)
        at, made = self.split.statement, known(above.value)
        is_alone = all(
            outline.statement(read) in step.statements or self._comes_later(read)
            for read in outline.uses(name_of(step.worker), above)
        )
        is_short = "\n" not in self.script.text[start:end]
        is_same = survives(self.script, made, at, []) and not _names(made) & at.binds
        return [above] if is_alone and is_short and is_same else []


def _names(node: cst.CSTNode) -> set[str]:
    return set(map(name_of, walk(node)))

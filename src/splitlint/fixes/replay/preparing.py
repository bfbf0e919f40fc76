"""Copies the lines that prepare the features into a transformer, which each split fits anew."""

from __future__ import annotations

from typing import NamedTuple

from splitlint.fixes.case import Case
from splitlint.fixes.columns import may_touch
from splitlint.fixes.draft import Draft
from splitlint.fixes.fold_loops import FoldLoop
from splitlint.fixes.folds import Validation, read_validation
from splitlint.fixes.gaps import fills_with
from splitlint.fixes.nodes import Expression, callee, name_of, shape
from splitlint.fixes.pipelines import wrap
from splitlint.fixes.preconditions import known, require
from splitlint.fixes.replay.classes import Preparation, class_name, write_class
from splitlint.fixes.replay.holdouts import Holdout
from splitlint.fixes.replay.leftovers import remove, unread_lines
from splitlint.fixes.replay.rewriting import Rewriting
from splitlint.fixes.replay.slices import Line, Origin, Slice
from splitlint.fixes.splits import is_split_call, split_call
from splitlint.fixes.statements import Statement
from splitlint.fixes.statistics import read_statistic
from splitlint.fixes.steps import Step
from splitlint.fixes.training import hand_training_part
from splitlint.flow.trace import Learn
from splitlint.syntax.descent import walk

_TITLE = "Prepare the features in a transformer that learns from training rows only"


def prepare_in_transformer(draft: Draft, case: Case) -> str:
    _Writer(draft, case, {}).write()
    return _TITLE


def prepare_from_training_part(draft: Draft, case: Case) -> str:
    """For a step below the split that learns from all rows, and spoils folds too."""
    renamed = hand_training_part(draft, case.only(folds=False))
    _Writer(draft, case.only(folds=True), renamed).write()
    return _TITLE


class _Use(NamedTuple):
    """A set of folds: what prepares its rows, and the holdout that gives them, if one does."""

    preparation: Preparation
    holdout: Holdout | None


class _Writer:
    def __init__(self, draft: Draft, case: Case, renamed: dict[str, str]) -> None:
        self._draft, self._script, self._case = draft, draft.script, case
        self._outline = outline = draft.outline
        steps = {
            outline.statement(step.site.node)
            for step in case.events(Learn)
            if step.site.file is draft.script.file and step.kind == "statistic"
        }
        self._origin = Origin(draft.script.at(case.culprit(Learn).site), steps, renamed)
        self._made: dict[object, Preparation] = {}
        self._rewritings: list[tuple[object, Rewriting]] = []
        self._slices: list[Slice] = []
        self._holdouts: list[Holdout] = []
        self._replaced: set[object] = set()  # The nodes that no longer read the prepared table.
        self._gone: list[Line] = []

    def write(self) -> None:
        script, case = self._script, self._case
        calls = [split_call(script, s) for s in case.splits if is_split_call(s.site.node)]
        folds = [each for each in case.splits if not is_split_call(each.site.node)]
        loops = [FoldLoop(script, case, s) for s in folds if callee(s.site.node) == "split"]
        validations = [read_validation(script, s) for s in folds if callee(s.site.node) != "split"]
        for call in calls:
            labels = next(iter(call.tables[1:]), None)
            preparation = self._preparation(call.tables[0], labels, call.statement)
            self._holdouts.append(Holdout(self._draft, call, preparation))
        in_loops = [(each, self._of_loop(each)) for each in loops]
        validated = [(each, self._of_validation(each)) for each in validations]
        self._write_classes()
        for holdout in self._holdouts:
            holdout.require_no_other_rows(case, self._replaced)
            holdout.write(self._raw(_Use(holdout.preparation, None), holdout.call.tables[0]))
        for loop, use in in_loops:
            self._prepare_in_loop(loop, use)
        for validation, use in validated:
            self._validate(validation, use)

    def _preparation(
        self, features: Expression, labels: Expression | None, user: Statement
    ) -> Preparation:
        lines = Slice(self._script, features, labels, self._origin)
        same = (*lines.lines[:-1], shape(features), lines.labels, *lines.parameters)
        rewriting = next((r for key, r in self._rewritings if key == same), None)
        if rewriting is None:
            rewriting = Rewriting(self._draft, self._case, lines)
            self._rewritings.append((same, rewriting))
        key = (lines.start, *(each.code for each in rewriting.actions))
        self._slices.append(lines)
        self._replaced.update(walk(features))
        if key not in self._made:
            self._made[key] = Preparation(class_name(self._draft, features), lines, rewriting, [])
        self._made[key].users.append(user)
        return self._made[key]

    def _use(self, features: Expression, labels: Expression | None, user: Statement) -> _Use:
        holdout = next((each for each in self._holdouts if each.gave(features, labels)), None)
        if holdout is None:
            return _Use(self._preparation(features, labels, user), None)
        holdout.preparation.users.append(user)
        return _Use(holdout.preparation, holdout)

    def _of_loop(self, loop: FoldLoop) -> _Use:
        features, labels = loop.features_and_labels()
        loop.require_no_other_rows()
        use = self._use(features, labels, loop.statement)
        *before, _ = use.preparation.lines.lines
        require(not any(loop.statement.holds(each.statement) for each in before))
        self._replaced.update(loop.reads(features.value))
        return use

    def _of_validation(self, validation: Validation) -> _Use:
        user = self._outline.statement(validation.setup)
        use = self._use(validation.features, validation.labels, user)
        # Otherwise its best model would be given rows that were prepared from fewer than its own.
        require(use.holdout or not (self._holdouts and validation.is_search))
        return use

    def _write_classes(self) -> None:
        draft, slices = self._draft, self._slices
        self._gone = unread_lines(self._outline, slices, self._replaced)
        comments = remove(draft, self._gone)
        for preparation in self._made.values():
            write_class(draft, preparation, comments)
        self._lend_statistic(slices[0])

    def _lend_statistic(self, lines: Slice) -> None:
        """In a loop over tables, each would go on filling its gaps with a figure of its own."""
        first = self._origin.first
        line = next(each for each in lines.lines if each.statement is first)
        if line.is_looped and len({run.rows for run in self._case.steps_at(self._case.node)}) > 1:
            statistic = read_statistic(self._script, self._case.node)
            # These stay the same when a column's gaps are filled with them.
            require(callee(statistic.call) in ("mean", "median", "mode"))
            require(statistic.table.value in line.renamed and fills_with(self._script, statistic))
            body = self._outline.statements[line.place.index + 1 : line.place.last + 1]
            changes = (change for each in body for _, change in each.changes)
            require(sum(may_touch(change, statistic.operand) for change in changes) == 1)
            self._draft.replace(statistic.table, line.meant(statistic.table.value))

    def _raw(self, use: _Use, user: Expression) -> str:
        """A name that holds the table as it was before the lines."""
        if use.holdout:
            return use.holdout.raw_parts[0]
        outline, lines = self._outline, use.preparation.lines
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

    def _prepare_in_loop(self, loop: FoldLoop, use: _Use) -> None:
        features, labels = loop.features_and_labels()
        preparation, raw = use.preparation, self._raw(use, features)
        given = [loop.training_rows(preparation.lines.table_read, raw)]
        if preparation.rewriting.uses_labels:
            given.append(loop.training_rows(known(labels), name_of(labels)))
        loop.prepare(self._draft, features, f"{preparation.made}.fit({', '.join(given)})", raw)

    def _validate(self, validation: Validation, use: _Use) -> None:
        features, raw = validation.features, self._raw(use, validation.features)
        step = Step(features, None, features, features, (), stand_in=use.preparation.stand_in)

        def behind(rows: Expression) -> list[Step]:
            table = use.preparation.table_in(self._script, rows)
            return [step._replace(source=table)] if table else []

        _, *later = wrap(self._draft, validation, [step], behind)
        for feed in later:
            self._draft.replace(feed.argument, self._script.code(feed.raw))
        if raw != name_of(features):
            self._draft.replace(features, raw)

"""Has `train_test_split` deal the raw rows, and a transformer prepare each part."""

from __future__ import annotations

from contextlib import suppress

from splitlint.fixes.case import Case
from splitlint.fixes.draft import Draft
from splitlint.fixes.gaps import fills_with
from splitlint.fixes.nodes import Expression, name_of, shape
from splitlint.fixes.preconditions import Declined, known, require
from splitlint.fixes.replay.classes import Preparation
from splitlint.fixes.replay.slices import fitted_by
from splitlint.fixes.splits import SplitCall
from splitlint.fixes.statistics import read_statistic
from splitlint.flow.rows import Rows
from splitlint.flow.trace import Learn


class Holdout:
    def __init__(self, draft: Draft, call: SplitCall, preparation: Preparation) -> None:
        self._draft, self._script, self._outline = draft, draft.script, draft.outline
        self.call, self.preparation = call, preparation
        self._parts = [name_of(each) for each in call.parts(call.tables[0])]
        require(len(call.tables) <= 2 and all(self._parts))
        self.raw_parts = [draft.script.new_name(f"{n}_raw", (call.call, n)) for n in self._parts]
        # The table that was split stays as it was prepared from all rows, and may be in use.
        draft.is_safe = False

    @property
    def _labels(self) -> list[Expression]:
        """Those of the training part, if the lines learn from them."""
        uses_labels = self.preparation.rewriting.uses_labels
        return [self.call.parts(self.call.tables[1])[0]] if uses_labels else []

    def gave(self, features: Expression, labels: Expression | None) -> bool:
        """Whether the features come straight from this split. Declines unless they train."""
        name, at = name_of(features), self._outline.statement(features)
        if self._outline.definition(name, at) is not self.call.statement:
            return False
        require(name == self._parts[0] and not self._outline.changes(name, self.call.statement, at))
        require(all(shape(each) == shape(known(labels)) for each in self._labels))
        return True

    def write(self, raw: str) -> None:
        draft, call, made = self._draft, self.call, self.preparation.made
        draft.replace(call.tables[0], raw)
        fitted = self._script.new_name("preparation", self.preparation.name)
        given = [self.raw_parts[0], *map(self._script.code, self._labels)]
        lines = [draft.call(call.statement, f"{fitted} = {made}.fit", given)]
        for part, raw_part in zip(call.parts(call.tables[0]), self.raw_parts, strict=True):
            draft.replace(part, raw_part)
            lines.append(f"{name_of(part)} = {fitted}.transform({raw_part})")
        draft.insert_after(call.statement, lines)

    def require_no_other_rows(self, case: Case, replaced: set[object]) -> None:
        """Rows that the old lines prepare would no longer suit the models of this split."""
        outline, lines = self._outline, self.preparation.lines
        own = {line.statement for line in lines.lines}
        if self.preparation.rewriting.check.varies_columns:
            require(replaced.issuperset(outline.uses(name_of(lines.result), self.call.statement)))
        elif all(
            self._only_fills(step)
            for step in case.events(Learn)
            if step.site.file is self._script.file and self._script.at(step.site) in own
        ):
            return
        for each in case.assessments:
            require(self._is_part(each.rows) or not self._is_part(each.training.rows))
        for line in lines.lines[:-1]:  # The user's own transformer may be saved with the model.
            reads = (r for n in fitted_by(outline, line) for r in outline.uses(n, line.statement))
            require(own.issuperset(map(outline.statement, reads)))

    def _is_part(self, rows: Rows) -> bool:
        return any(part.split.site.node is self.call.call for part in rows.parts)

    def _only_fills(self, step: Learn) -> bool:
        """Then the values that were there keep their meaning, whatever it learned from."""
        with suppress(Declined):
            return bool(fills_with(self._script, read_statistic(self._script, step.site.node)))
        return step.name.endswith("Imputer")

"""Calls of `train_test_split`, as they are written."""

from __future__ import annotations

from typing import NamedTuple

import libcst as cst

from splitlint.domain.rows import Split
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.edit.imports import MODEL_SELECTION, drop_if_unused, imported
from splitlint.fixes.program.expressions import (
    Expression,
    elements,
    has_stars,
    keywords,
    literal,
    name_of,
    positional,
    shape,
)
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement
from splitlint.syntax.descent import walk

_FUNCTION = "train_test_split"


class SplitCall(NamedTuple):
    call: cst.Call
    statement: Statement
    tables: list[Expression]
    settings: dict[str, Expression]

    @property
    def is_repeatable(self) -> bool:
        """Whether a second call with the same settings deals the rows in the same way."""
        seed = self.settings.get("random_state")
        is_seeded = seed is not None and name_of(seed) != "None"
        return is_seeded or literal(self.settings.get("shuffle")) is False

    def parts(self, table: Expression) -> tuple[Expression, Expression]:
        """What the training and the held-out part of one of `tables` are assigned to."""
        targets = elements(self.statement.target)
        require(self.statement.value is self.call and len(targets) == 2 * len(self.tables))
        first = 2 * self.tables.index(table)
        return targets[first], targets[first + 1]

    def matching(self, node: Expression) -> Expression:
        """The table that is written like this expression."""
        return known(next((each for each in self.tables if shape(each) == shape(node)), None))


def is_split_call(script: Script, node: object) -> bool:
    return script.callee(node) == _FUNCTION


def split_call(script: Script, split: Split) -> SplitCall:
    call, statement = as_a(cst.Call, split.site.node), script.at(split.site)
    require(is_split_call(script, call) and not has_stars(call) and positional(call))
    definition = script.outline.definition(_FUNCTION, statement)
    require(definition is None or not isinstance(definition.node, cst.FunctionDef))
    settings = {name: arg.value for name, arg in keywords(call).items()}
    return SplitCall(call, statement, positional(call), settings)


def split_function(draft: Draft, at: Statement) -> str:
    return imported(draft, MODEL_SELECTION, _FUNCTION, at)


def replace_split(
    draft: Draft, call: SplitCall, lines: list[str], train: str, test: str, *, by_position: bool
) -> None:
    """`lines` work out the two indexes, with which the parts of each table are then taken."""
    script, at, parted = draft.script, call.statement, []
    for number, table in enumerate(call.tables):
        form = known(script.form(table), "the code does not show if these are frames or arrays")
        rows = script.atom(table) + ".iloc" * (by_position and form == "pandas")
        parts = call.parts(table)
        later = (shape(node) for each in call.tables[number + 1 :] for node in walk(each))
        require(not {shape(part) for part in parts}.intersection(later))
        # Before version 3, pandas warns when a selection of rows is written to.
        taken = (
            f"{rows}[{index}]" + ".copy()" * (form == "pandas" and _is_written_to(script, part, at))
            for part, index in zip(parts, (train, test), strict=True)
        )
        parted.append(f"{', '.join(map(script.code, parts))} = {', '.join(taken)}")
    require("#" not in script.text[slice(*script.file.span(at.node))], "a comment would be lost")
    draft.replace_statement(at, [*lines, *parted])
    drop_if_unused(draft, call.call.func)


def _is_written_to(script: Script, part: Expression, after: Statement) -> bool:
    """For `test["guess"] = ...` further down."""
    outline, name = script.outline, name_of(part)
    users = map(outline.statement, outline.uses(name, after))
    return any(name in dict(each.changes) or outline.changes(name, after, each) for each in users)

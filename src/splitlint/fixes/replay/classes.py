"""Writes a slice as a scikit-learn transformer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from itertools import count, groupby
from typing import NamedTuple

import libcst as cst

from splitlint.fixes.draft import Draft
from splitlint.fixes.imports import imported
from splitlint.fixes.nodes import Expression, callee, root, shape
from splitlint.fixes.portable import is_unchanged
from splitlint.fixes.preconditions import require
from splitlint.fixes.replay.rewriting import Action, Rewriting
from splitlint.fixes.replay.slices import Slice
from splitlint.fixes.script import Script
from splitlint.fixes.stand_ins import StandIn
from splitlint.fixes.statements import Statement
from splitlint.fixes.steps import is_repeatable
from splitlint.syntax.descent import walk

_NAME = "Preparation"
_PURPOSE = '"""Prepares the features, and learns only from the rows that it is fitted on."""'
Comments = Mapping[Statement, tuple[list[str], str]]  # Those above a statement, and after it.


class Preparation(NamedTuple):
    name: str
    lines: Slice
    rewriting: Rewriting
    users: list[Statement]  # Those that make it.

    @property
    def made(self) -> str:
        return f"{self.name}({self.stand_in.arguments})"

    @property
    def stand_in(self) -> StandIn:
        nodes = (node for line in self.lines.lines[:-1] for node in walk(line.statement.node))
        objects = [n for n in nodes if isinstance(n, cst.Call) and callee(n)[:1].isupper()]
        given = ", ".join(self.lines.parameters)
        is_same = all(map(is_repeatable, objects))
        return StandIn("", self.name, given, self.lines.result, True, is_repeatable=is_same)

    def table_in(self, script: Script, rows: Expression) -> cst.Name | None:
        """`X_test` in `X_test[chosen]`, where all that is done to new rows is `X_train[chosen]`."""
        lines, table = self.lines, root(rows)
        if table is None or len(self.rewriting.roles.applied) > 1:
            return None
        if shape(rows, table.value) != shape(lines.result, lines.table):
            return None
        at, others = script.outline.statement(rows), lines.lines[-1].names - {lines.table}
        used = (read for read in lines.lines[-1].reads if read.value in others)
        is_same = all(is_unchanged(script, read, at) for read in used)
        return table if is_same and lines.inputs.keys().isdisjoint(others) else None


def class_name(draft: Draft, owner: object) -> str:
    names = (f"{_NAME}{number if number > 1 else ''}" for number in count(1))
    return next(name for name in names if draft.script.claim(name, owner))


def write_class(draft: Draft, preparation: Preparation, comments: Comments) -> None:
    name, lines, rewriting, users = preparation
    at = draft.script.paragraph(min(users, key=lambda each: each.index))
    step = "\t" if re.search(r"^\t", draft.script.text, re.MULTILINE) else "    "
    bases = (imported(draft, "sklearn.base", n, at) for n in ("TransformerMixin", "BaseEstimator"))
    methods = _Methods(lines, rewriting, comments, step)
    body = [_PURPOSE, *(text for method in methods.all() for text in ("", *method))]
    draft.define_before(at, [f"class {name}({', '.join(bases)}):", *_indented(body, step)])


def _indented(lines: Iterable[str], step: str) -> list[str]:
    return [line and step + line for text in lines for line in text.split("\n")]


class _Methods:
    def __init__(self, lines: Slice, rewriting: Rewriting, comments: Comments, step: str) -> None:
        self._step, self._table, self._parameters = step, lines.table, lines.parameters
        names = {name for line in lines.lines for name in line.names | line.binds}
        self._uses_labels = rewriting.uses_labels
        self._labels = lines.labels if self._uses_labels else "y"
        require(names.isdisjoint({"self", "learn"}) and (self._uses_labels or "y" not in names))
        # Inside a class, Python would rename it.
        require(not any(name.startswith("__") for name in names))
        self._copy = [f"{lines.table} = {lines.table}.copy()"] * rewriting.roles.changes_rows
        self._actions = _commented(rewriting.actions, comments)

    def all(self) -> list[list[str]]:
        table, labels = self._table, self._labels
        fit, transform = f"fit(self, {table}, {labels}=None)", f"transform(self, {table})"
        kept = [f"self.{name} = {name}" for name in self._parameters]
        bodies = {f"__init__(self, {', '.join(self._parameters)})": kept} if kept else {}
        runs = [
            (learns, [each.code for each in run])
            for learns, run in groupby(self._actions, key=lambda each: each.learns)
        ]
        if [learns for learns, _ in runs] == [True, False]:
            bodies[fit] = [*runs[0][1], "return self"]
            bodies[transform] = [*self._copy, *runs[1][1]]
        else:  # Later steps learn from what earlier ones gave.
            given, taken = (f", {labels}", f", {labels}=None") if self._uses_labels else ("", "")
            bodies[fit] = [f"self._prepare({table}{given}, learn=True)", "return self"]
            bodies[transform] = [f"return self._prepare({table})"]
            bodies[f"_prepare(self, {table}{taken}, learn=False)"] = self._copy + [
                text
                for learns, run in runs
                for text in (["if learn:", *_indented(run, self._step)] if learns else run)
            ]
        return [[f"def {head}:", *_indented(body, self._step)] for head, body in bodies.items()]


def _commented(actions: list[Action], comments: Comments) -> list[Action]:
    """Those of a statement go with the last line that comes of it."""
    last = {action.origin: action for action in actions}
    return [
        action._replace(code="\n".join([*above, action.code + after]))
        for action in actions
        for above, after in [
            comments.get(action.origin, ([], "")) if last[action.origin] is action else ([], "")
        ]
    ]

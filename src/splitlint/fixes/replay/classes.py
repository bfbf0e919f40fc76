"""Writes a slice as a scikit-learn transformer."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from itertools import count, groupby

from splitlint.fixes.draft import Draft
from splitlint.fixes.imports import imported
from splitlint.fixes.nodes import name_of
from splitlint.fixes.preconditions import require
from splitlint.fixes.replay.rewriting import Action, Rewriting
from splitlint.fixes.replay.slices import Slice
from splitlint.fixes.statements import Statement

_NAME = "Preparation"
_PURPOSE = '"""Prepares the features, and learns only from the rows that it is fitted on."""'
Comments = Mapping[Statement, tuple[list[str], str]]  # Those above a statement, and after it.


def class_name(draft: Draft, owner: object) -> str:
    names = (f"{_NAME}{number if number > 1 else ''}" for number in count(1))
    return next(name for name in names if draft.script.claim(name, owner))


def write_class(
    draft: Draft, name: str, lines: Slice, rewriting: Rewriting, comments: Comments, at: Statement
) -> list[str]:
    step = "\t" if re.search(r"^\t", draft.script.text, re.MULTILINE) else "    "
    bases = (imported(draft, "sklearn.base", n, at) for n in ("TransformerMixin", "BaseEstimator"))
    methods = _Methods(lines, rewriting, comments, step)
    body = [_PURPOSE, *(text for method in methods.all() for text in ("", *method))]
    return [f"class {name}({', '.join(bases)}):", *_indented(body, step)]


def _indented(lines: Iterable[str], step: str) -> list[str]:
    return [line and step + line for text in lines for line in text.split("\n")]


class _Methods:
    def __init__(self, lines: Slice, rewriting: Rewriting, comments: Comments, step: str) -> None:
        self._step, self._table, self._parameters = step, lines.table, lines.parameters
        names = {name for line in lines.lines for name in line.names | line.binds}
        self._uses_labels = rewriting.uses_labels
        self._labels = lines.labels if self._uses_labels else "y"
        require(names.isdisjoint({"self", "learn"}) and (self._uses_labels or "y" not in names))
        self._copy = [f"{lines.table} = {lines.table}.copy()"] * rewriting.changes_rows
        self._actions = _commented(_returning(rewriting.actions, lines), comments)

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


def _returning(actions: list[Action], lines: Slice) -> list[Action]:
    """`X = value` and `return X` become one line."""
    *earlier, last = actions
    head = f"{name_of(lines.result)}"
    assignment = re.match(rf"{head} *= *(?!=)", earlier[-1].code) if head else None
    if assignment and not earlier[-1].learns:
        made = earlier.pop()
        last = made._replace(code=made.code[assignment.end() :])
    return [*earlier, last._replace(code=f"return {last.code}")]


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

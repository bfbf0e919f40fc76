"""Keeps a row and its hand-made copies in one fold: the copies have the label of the original."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.patterns.splitters import Folding
from splitlint.fixes.program.def_use import Outline, assigned
from splitlint.fixes.program.expressions import (
    Expression,
    callee,
    indexed,
    keywords,
    name_of,
    positional,
    receiver,
)
from splitlint.fixes.program.preconditions import known, require
from splitlint.fixes.program.row_identity import stacked_tables, table_behind
from splitlint.fixes.program.statements import Statement
from splitlint.fixes.strategies.group_split import fold_by_groups

_METHODS = frozenset(
    {"sample", "dropna", "drop", "drop_duplicates", "query", "sort_values"}
    | {"copy", "fillna", "astype", "replace", "rename", "assign", "select_dtypes", "apply"}
)
_FUNCTIONS = ("resample", "shuffle", "get_dummies")


def keep_copies_together(draft: Draft, case: Case) -> str:
    script, outline = draft.script, draft.outline
    foldings = [Folding(script, split) for split in case.splits]
    for folding in foldings:
        require(folding.groups is None and folding.split.kind == "folds")
        if folding.made is not None and folding.made is not folding.given:
            uses = outline.uses(name_of(folding.given), outline.statement(folding.made))
            require(all(any(use is each.given for each in foldings) for use in uses))
        names = script.lineage(folding.features).names
        table = known(next((name for name in names if script.form(name) == "pandas"), None))
        require(outline.is_steady(table.value, outline.statement(table), folding.statement))
        require(script.lineage(table, folding.statement).anchor == script.lineage(table).anchor)
        require(_Labels(outline).are_kept(table))
        fold_by_groups(draft, folding, f"{table.value}.index")
    draft.is_safe = False  # The held-out folds still have copies, which weigh on the score.
    return "Keep each row and its copies in one fold"


class _Labels:
    """Tells whether each row still has the label that it got when its table was read."""

    def __init__(self, outline: Outline) -> None:
        self._outline = outline
        self._seen: set[tuple[str, Statement]] = set()

    def are_kept(self, node: Expression | None) -> bool:
        if isinstance(node, cst.Name):
            return self._are_kept_in(node.value, self._outline.statement(node))
        if isinstance(node, cst.Subscript):
            return self.are_kept(indexed(node))
        if not isinstance(node, cst.Call) or {"ignore_index", "index_col"} & keywords(node).keys():
            return False
        if tables := stacked_tables(node):
            return all(map(self.are_kept, tables))
        if callee(node) in _FUNCTIONS and positional(node):
            return self.are_kept(positional(node)[0])
        if callee(node) in _METHODS:
            return self.are_kept(receiver(node))
        return callee(node).startswith("read_")

    def _are_kept_in(self, name: str, at: Statement) -> bool:
        sure, others = self._outline.bindings(name, at)
        changes = self._outline.changes(name, sure, at)
        if any(callee(change) in ("reset_index", "set_index") for _, change in changes):
            return False
        bindings = [each for each in (sure, *others) if each]
        unseen = [each for each in bindings if (name, each) not in self._seen]
        self._seen.update((name, each) for each in unseen)
        values = (table_behind(name, each) or assigned(each, name) for each in unseen)
        return bool(bindings) and all(map(self.are_kept, values))

"""Takes a step that keeps the table's shape off the table, so that each model can do it itself."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import libcst as cst

from splitlint.domain.events import Learn
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.edit.imports import imported
from splitlint.fixes.patterns.cross_validation import VALIDATORS
from splitlint.fixes.patterns.equivalent_transformers import StandIn
from splitlint.fixes.patterns.pipeline_uses import MODEL_METHODS, SAVES
from splitlint.fixes.patterns.split_calls import is_split_call
from splitlint.fixes.patterns.statistics import read_statistic
from splitlint.fixes.patterns.transformer_chains import constructor, is_plain, takes_new_rows
from splitlint.fixes.program.def_use import Outline
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    attribute_of,
    callee,
    elements,
    indexed,
    indices,
    literal,
    name_of,
    positional,
    receiver,
    root,
    shape,
    strings,
    word_set,
)
from splitlint.fixes.program.forward_uses import follow, reads_of
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.fixes.program.statements import Statement
from splitlint.fixes.strategies.fill_with_constant import column_names, fills_with, holder_of
from splitlint.syntax.descent import walk

_SCALERS = "(Standard|MinMax|Robust)Scaler"
_COLUMN_BY_COLUMN = re.compile(f"{_SCALERS}|PowerTransformer|SimpleImputer")
_CARRIES = word_set(
    "values to_numpy iloc loc copy drop sample sort_values sort_index reset_index set_index "
    "rename join DataFrame concat array asarray get_dummies"
)
_WRITES = word_set("to_csv to_excel to_parquet to_pickle to_sql save savez savetxt")
_IGNORES_VALUES = word_set("shape columns index dtypes len split get_n_splits")


class Lifted(NamedTuple):
    """`columns` is None for a step that is applied to whole tables."""

    stand_in: StandIn
    columns: list[str] | None


def lift(draft: Draft, case: Case) -> StandIn:
    """Removes the step, and gives the transformer that the models must start with."""
    starts: list[cst.CSTNode] = []
    is_statistic = case.culprit(Learn).kind == "statistic"
    stand_in, columns = (_lift_fill if is_statistic else _lift_transformer)(draft, case, starts)
    follow(draft.outline, starts, _TableUses(draft, stand_in, columns).judge)
    return stand_in


def may_go_before(kind: str, stand_in: StandIn) -> bool:
    """Scalers pass gaps on, and the average of scaled values is the scaled average."""
    return stand_in.name == "SimpleImputer" and bool(re.search(f"{_SCALERS}$", kind))


def _lift_fill(draft: Draft, case: Case, starts: list[cst.CSTNode]) -> Lifted:
    script = draft.script
    statistic = read_statistic(script, case.node)
    kind = callee(statistic.call).removeprefix("nan")
    require(kind in ("mean", "median") and statistic.value is statistic.call)
    columns = column_names(statistic.operand)
    require(script.lineage(statistic.operand).anchor == script.lineage(statistic.table).anchor)
    require(columns or (receiver(statistic.call) is statistic.table and not statistic.call.args))
    for fill in fills_with(script, statistic):
        statement, table = script.outline.statement(fill), known(receiver(fill))
        require(statement.value is fill and shape(statement.target or table) == shape(table))
        starts += _remove(draft, statement, table)
    if made := holder_of(script, statistic):
        draft.remove(made)
    strategy = f"strategy={script.quoted(kind)}"
    return Lifted(
        StandIn("sklearn.impute", "SimpleImputer", strategy, statistic.table, True), columns
    )


def _lift_transformer(draft: Draft, case: Case, starts: list[cst.CSTNode]) -> Lifted:
    script, outline, fit = draft.script, draft.outline, as_a(cst.Call, case.node)
    require(callee(fit) in ("fit", "fit_transform") and is_plain(fit))
    worker, source = known(receiver(fit)), known(argument(fit, 0, "X"))
    made = known(constructor(script, worker))
    require(_COLUMN_BY_COLUMN.fullmatch(callee(made)) and takes_new_rows(script, case, fit))
    settings = ", ".join(script.code(arg).rstrip(", ") for arg in made.args)
    # Such settings are for text or sparse input, or add columns.
    require(not re.search("frequent|constant|indicator|with_|missing_values|box", settings))
    require(all(literal(n) is not None for a in made.args for n in elements(a.value) or [a.value]))
    calls, definition = [fit], outline.statement(made)
    if worker is not made or callee(fit) == "fit":
        require(definition.value in (made, fit))
        reads = reads_of(outline, known(definition.target))
        calls = [as_a(cst.Call, outline.parent(known(outline.parent(each)))) for each in reads]
        require(all(receiver(call) is read for call, read in zip(calls, reads, strict=True)))
        draft.remove(definition)
    columns = None
    for call in calls:
        statement = outline.statement(call)
        if call is fit and callee(fit) == "fit":
            require(statement.value is fit and statement.target is None)
            draft.remove(statement)
            continue
        require(call is fit or (callee(call) == "transform" and is_plain(call)))
        table = known(argument(call, 0, "X"))
        is_in_place = statement.value is call and shape(statement.target or call) == shape(table)
        if is_in_place and isinstance(table, cst.Subscript):
            columns = strings(outline.value(indices(table)[-1]))
        elif not is_in_place or script.form(table) not in ("array", "matrix"):
            draft.replace(call, _as_array(draft, table, statement))
            starts.append(call)
            continue
        starts += _remove(draft, statement, table)
    module = "sklearn.impute" if "Imputer" in callee(made) else "sklearn.preprocessing"
    return Lifted(StandIn(module, callee(made), settings, source, True), columns)


def _as_array(draft: Draft, table: Expression, at: Statement) -> str:
    """What follows goes on getting an array."""
    script, form = draft.script, draft.script.form(table)
    if form is None:
        return f"{imported(draft, 'numpy', 'asarray', at)}({script.code(table)})"
    return script.atom(table) + ".to_numpy()" * (form == "pandas")


def _remove(draft: Draft, statement: Statement, table: Expression) -> list[cst.Name]:
    """Gives the reads that saw what the statement wrote into the table."""
    draft.remove(statement)
    return _later_reads(draft.outline, known(root(table)).value, statement)


def _later_reads(outline: Outline, name: str, change: Statement) -> list[cst.Name]:
    """The reads that see a change in place, by any name."""
    made, names = outline.bindings(name, change)[0], [name]
    require(made)  # A caller would see the change where we do not look.
    for loop in change.loops:  # `for table in [train, test]:`
        require(loop is made and isinstance(loop.node, cst.For))
        names += [known(name_of(each) or None) for each in elements(outline.value(loop.node.iter))]
        require(len(names) > 1)
    aliases = {alias for each in names for alias in outline.aliases(each)}
    return [read for each in sorted(aliases) for read in outline.uses(each, change)]


class _TableUses:
    """The values may be shown, but must reach the models as the step left them."""

    def __init__(self, draft: Draft, stand_in: StandIn, columns: list[str] | None) -> None:
        self._script, self._stand_in = draft.script, stand_in
        self._outline, self._gone, self._columns = draft.outline, draft.gone, columns

    def judge(self, node: cst.CSTNode) -> Sequence[cst.CSTNode]:
        outline = self._outline
        statement, parent = outline.statement(node), known(outline.parent(node))
        if statement in self._gone or self._only_looks(statement):
            return ()
        if statement.value is node:  # It is stored in some columns of a table.
            columns = as_a(cst.Subscript, statement.target)
            require(self._columns is None or strings(indices(columns)[-1]) == self._columns)
            return _later_reads(outline, known(root(columns)).value, statement)
        if isinstance(parent, cst.For):  # Over a list of tables, or over the names of columns.
            return reads_of(outline, parent.target) if elements(outline.value(node)) else ()
        if isinstance(parent, cst.Element):
            parent = known(outline.parent(known(outline.parent(parent))))
        if isinstance(parent, cst.Arg):
            return self._given_to(as_a(cst.Call, outline.parent(parent)), node)
        if isinstance(parent, cst.Subscript) and parent.value is node:
            taken = strings(indices(parent)[-1]) if indexed(parent) is node else None
            is_written = parent is statement.target or isinstance(statement.small, cst.Del)
            return () if is_written or self._are_others(taken) else [parent]
        word, call = attribute_of(as_a(cst.Attribute, parent)), outline.parent(parent)
        if isinstance(call, cst.Call) and call.func is parent:
            require(word in _CARRIES | _IGNORES_VALUES or word == "pop")
            is_in_place = statement.value is call and statement.target is None
            return [call] if word in _CARRIES and not is_in_place else ()
        if word in _CARRIES:
            return [parent]
        require(word in _IGNORES_VALUES or self._are_others([word]))
        return ()

    def _only_looks(self, statement: Statement) -> bool:
        """For a line that prints or draws."""
        if not isinstance(statement.small, cst.Expr) or statement.changes:
            return False
        return not any(
            callee(each) in (*MODEL_METHODS, *VALIDATORS, *SAVES, *_WRITES)
            or self._outline.is_own_function(each)
            for each in walk(statement.node)
        )

    def _are_others(self, names: list[str] | None) -> bool:
        return bool(names and self._columns and not set(names) & set(self._columns))

    def _given_to(self, call: cst.Call, node: cst.CSTNode) -> Sequence[cst.CSTNode]:
        if is_split_call(call):
            tables, targets = positional(call), elements(self._outline.statement(call).target)
            if node not in tables:
                return ()
            require(len(targets) == 2 * len(tables))
            first = 2 * next(number for number, each in enumerate(tables) if each is node)
            return [r for each in targets[first : first + 2] for r in reads_of(self._outline, each)]
        if callee(call) in _CARRIES:
            return [call]
        if callee(call) in ("fit", "fit_transform", "transform") and (worker := receiver(call)):
            if may_go_before(callee(constructor(self._script, worker)), self._stand_in):
                return () if callee(call) == "fit" else [call]
        is_labels = callee(call).endswith(("_score", "_error", "_matrix", "_report", "_curve"))
        require(is_labels or callee(call) in (*MODEL_METHODS, *VALIDATORS, *_IGNORES_VALUES))
        return ()

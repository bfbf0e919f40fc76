"""Makes a split keep the rows of one entity, or a row and its copies, on one side."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.case import Case
from splitlint.fixes.draft import Draft
from splitlint.fixes.imports import MODEL_SELECTION, drop_if_unused, imported
from splitlint.fixes.lineage import stacked_tables
from splitlint.fixes.nodes import (
    Expression,
    callee,
    elements,
    indexed,
    keywords,
    literal,
    name_of,
    positional,
    receiver,
    shape,
)
from splitlint.fixes.preconditions import as_a, known, require
from splitlint.fixes.script import Script
from splitlint.fixes.splits import is_split_call, split_call
from splitlint.fixes.splitters import Folding, replace_splitter, sharers
from splitlint.fixes.tables import column_at, require_no_copy
from splitlint.flow.rows import Split

_DEFAULT_TEST_SIZE = "0.25"  # That of `train_test_split`; `GroupShuffleSplit` has another.
_RENUMBERING = ("reset_index", "set_index", "DataFrame", "merge", "transform", "fit_transform")


def split_by_entity(draft: Draft, case: Case) -> str:
    script, split = draft.script, case.culprit(Split)
    task = case.analysis.studies[0].task
    require("future" not in task.predicts and split.key is None)
    require(not any(each.code.startswith("SPL30") for each in case.others_at(split)))
    draft.is_safe = case.column in task.entity_columns
    if is_split_call(split.site.node):
        _split_groups(draft, split, case.column)
        return f"Keep each `{case.column}` on one side, with `GroupShuffleSplit`"
    for folding in sharers(draft, case, Folding(script, split)):
        require(folding.groups is None)
        groups = column_at(script, folding.features, case.column, folding.statement)
        _fold_groups(draft, folding, groups)
    return f"Keep each `{case.column}` in one fold"


def honour_groups(draft: Draft, case: Case) -> str:
    script, split = draft.script, case.culprit(Split)
    columns = case.analysis.studies[0].task.entity_columns
    draft.is_safe = bool(columns)
    folding = Folding(script, split)
    if split.lacks_groups:
        require(len(columns) == 1)
        groups = column_at(script, folding.features, columns[0], folding.statement)
        draft.set_arguments(folding.call, groups=groups)
        return f"Pass `{columns[0]}` as the groups"
    for each in sharers(draft, case, folding):
        require(each.groups is not None)
        _fold_groups(draft, each, None)
    return "Use a splitter that reads `groups`"


def keep_copies_together(draft: Draft, case: Case) -> str:
    """For rows that were repeated by hand, whose copies keep the label of the original."""
    script = draft.script
    splits = {known(each.split).site.node: known(each.split) for each in case.spoiled}
    foldings = [Folding(script, split) for split in splits.values()]
    for folding in foldings:
        require(folding.groups is None and folding.split.kind == "folds")
        require(
            folding.made is None
            or folding.made is folding.given
            or _is_only_for(draft, folding, foldings)
        )
        table = _labelled_table(script, folding.features)
        require(script.lineage(table, folding.statement).anchor == script.lineage(table).anchor)
        require(
            script.outline.is_steady(
                table.value, script.outline.statement(table), folding.statement
            )
        )
        require(_keeps_labels(script, table))
        _fold_groups(draft, folding, f"{table.value}.index")
    draft.is_safe = False
    return "Keep each row and its copies in one fold"


def _is_only_for(draft: Draft, folding: Folding, foldings: list[Folding]) -> bool:
    made = draft.outline.statement(known(folding.made))
    uses = draft.outline.uses(name_of(folding.given), made)
    return all(any(use is each.given for each in foldings) for use in uses)


def _labelled_table(script: Script, node: Expression) -> cst.Name:
    return known(next((n for n in script.lineage(node).names if script.form(n) == "pandas"), None))


def _keeps_labels(script: Script, node: Expression) -> bool:
    """Whether each row still has the label that it got when its table was read."""
    lineage = script.lineage(node)
    end, made_by = lineage.end, lineage.made_by
    for each in lineage.path:
        if callee(each) in _RENUMBERING or (
            isinstance(each, cst.Call) and "ignore_index" in keywords(each)
        ):
            return False
        if isinstance(each, cst.Name):
            at = script.outline.statement(each)
            changes = script.outline.changes(
                each.value, script.outline.bindings(each.value, at)[0], at
            )
            if any(callee(change) in _RENUMBERING for _, change in changes):
                return False
    if tables := stacked_tables(end):
        return all(_keeps_labels(script, each) for each in tables)
    if isinstance(end, cst.Subscript):
        return _keeps_labels(script, indexed(end))
    if isinstance(end, cst.Call):
        if callee(end).startswith("read_"):
            return "index_col" not in keywords(end)
        inner = (
            positional(end)[0] if callee(end) == "resample" and positional(end) else receiver(end)
        )
        is_kept = callee(end) in (
            "resample",
            "sample",
            "dropna",
            "drop",
            "drop_duplicates",
            "query",
        )
        return is_kept and inner is not None and _keeps_labels(script, inner)
    if (
        made_by
        and is_split_call(made_by.value)
        and name_of(end) in map(name_of, elements(made_by.target))
    ):
        number = [name_of(each) for each in elements(made_by.target)].index(name_of(end)) // 2
        return _keeps_labels(script, positional(as_a(cst.Call, made_by.value))[number])
    return False


def _fold_groups(draft: Draft, folding: Folding, groups: str | None) -> None:
    made = callee(folding.made)
    if "ShuffleSplit" in made:
        replace_splitter(
            draft, folding, "GroupShuffleSplit", "test_size", "train_size", "random_state"
        )
    elif "Stratified" in made or (not made and _classifies(draft, folding)):
        keeps = () if "Repeated" in made else ("shuffle", "random_state")
        replace_splitter(draft, folding, "StratifiedGroupKFold", *keeps)
    else:
        replace_splitter(draft, folding, "GroupKFold")
    if groups:
        draft.set_arguments(folding.call, groups=groups)


def _classifies(draft: Draft, folding: Folding) -> bool:
    """With a count for `cv`, a classifier's folds are stratified."""
    model = callee(draft.outline.value(known(folding.validation).model))
    return model.endswith(("Classifier", "SVC", "NB", "LogisticRegression"))


def _split_groups(draft: Draft, split: Split, column: str) -> None:
    script = draft.script
    call = split_call(script, split)
    at = call.statement
    require_no_copy(script, call)
    require(literal(call.settings.get("shuffle")) is not False)
    settings = {
        name: script.code(value)
        for name, value in call.settings.items()
        if name in ("test_size", "train_size", "random_state")
    }
    for name in ("test_size", "train_size"):  # A whole number would now count groups.
        require(
            name not in settings
            or type(literal(script.outline.value(call.settings[name]))) is float
        )
    if not {"test_size", "train_size"} & settings.keys():
        settings = {"test_size": _DEFAULT_TEST_SIZE, **settings}
    groups = column_at(script, call.tables[0], column, at)
    function = imported(draft, MODEL_SELECTION, "GroupShuffleSplit", at)
    splitter, train, test = (
        script.new_name(n, at) for n in ("splitter", "train_rows", "test_rows")
    )
    arguments = ["n_splits=1", *(f"{name}={value}" for name, value in settings.items())]
    dealt = f"{splitter}.split({script.code(call.tables[0])}, groups={groups})"
    lines = [
        draft.call(at, f"{splitter} = {function}", arguments),
        draft.call(at, f"{train}, {test} = next", [dealt]),
    ]
    for number, table in enumerate(call.tables):
        rows = script.atom(table) + (".iloc" if known(script.form(table)) == "pandas" else "")
        parts = call.parts(table)
        later = (shape(each) for each in call.tables[number + 1 :])
        require(not {shape(part) for part in parts}.intersection(later))
        lines.append(f"{', '.join(map(script.code, parts))} = {rows}[{train}], {rows}[{test}]")
    require("#" not in script.text[slice(*script.file.span(at.node))])
    draft.replace_statement(at, lines)
    drop_if_unused(draft, call.call.func)

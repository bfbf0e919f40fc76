"""Makes a split keep the rows of one entity on one side."""

from __future__ import annotations

from splitlint.domain.rows import Split
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.edit.imports import MODEL_SELECTION, imported
from splitlint.fixes.patterns.column_sources import column_at, require_no_copy
from splitlint.fixes.patterns.split_calls import is_split_call, replace_split, split_call
from splitlint.fixes.patterns.splitters import Folding, is_nested, replace_splitter, sharers
from splitlint.fixes.program.expressions import (
    callee,
    literal,
)
from splitlint.fixes.program.preconditions import because, known, require

_DEFAULT_TEST_SIZE = "0.25"  # That of `train_test_split`; `GroupShuffleSplit` has another.


def split_by_entity(draft: Draft, case: Case) -> str:
    script, split = draft.script, case.culprit(Split)
    task = case.analysis.study.task
    with because("the split must keep to time or to other groups as well"):
        require("future" not in task.predicts and split.key is None)
        require(not any(each.code.startswith("SPL30") for each in case.others_at(split)))
    _require_no_copies(case, split)
    draft.is_safe, draft.reach = case.column in task.entity_columns, Reach.NUMBERS
    if is_split_call(script, split.site.node):
        _split_groups(draft, split, case.column)
        return f"Keep each `{case.column}` on one side, with `GroupShuffleSplit`"
    for folding in sharers(draft, case, Folding(script, split)):
        require(folding.groups is None)
        groups = column_at(script, folding.features, case.column, folding.statement)
        fold_by_groups(draft, case, folding, groups)
    return f"Keep each `{case.column}` in one fold"


def honour_groups(draft: Draft, case: Case) -> str:
    script, split = draft.script, case.culprit(Split)
    columns = case.analysis.study.task.entity_columns
    _require_no_copies(case, split)
    draft.is_safe, draft.reach = bool(columns), Reach.NUMBERS
    folding = Folding(script, split)
    if split.lacks_groups:
        require(len(columns) == 1)
        groups = column_at(script, folding.features, columns[0], folding.statement)
        _pass_groups(draft, folding, groups)
        return f"Pass `{columns[0]}` as the groups"
    for each in sharers(draft, case, folding):
        require(each.groups is not None)
        fold_by_groups(draft, case, each, None)
    return "Use a splitter that reads `groups`"


@because("upsampled rows would still be scored: resample after the split first")
def _require_no_copies(case: Case, split: Split) -> None:
    """With groups, upsampled rows would stay in the held-out part, and no finding would say so."""
    for each in case.assessments:
        if each.split and each.split.site.node is split.site.node:
            require(not any(copies.adds_rows for copies in each.data.copies))


def fold_by_groups(draft: Draft, case: Case, folding: Folding, groups: str | None) -> None:
    require(not is_nested(case, folding.call), "the search inside these folds needs the groups too")
    made = draft.script.callee(folding.made)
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
        _pass_groups(draft, folding, groups)


@because("metadata routing is switched on, under which `groups=` is refused")
def _pass_groups(draft: Draft, folding: Folding, groups: str) -> None:
    """With scikit-learn's metadata routing on, only a splitter itself takes `groups=`."""
    is_splitter = callee(folding.dealer) == "split"
    require(is_splitter or not draft.script.others.is_mentioned_on_import("metadata_routing"))
    draft.set_arguments(folding.dealer, groups=groups)


def _classifies(draft: Draft, folding: Folding) -> bool:
    """With a count for `cv`, a classifier's folds are stratified."""
    model = draft.script.callee(draft.outline.value(known(folding.validation).model))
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
    replace_split(draft, call, lines, train, test, by_position=True)

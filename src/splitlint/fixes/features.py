"""Drops a column where the features are taken from their table."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.case import Case
from splitlint.fixes.draft import Draft
from splitlint.fixes.nodes import (
    Expression,
    argument,
    attribute_of,
    callee,
    elements,
    indices,
    is_across_columns,
    name_of,
    positional,
    string,
    strings,
    walk,
)
from splitlint.fixes.preconditions import Declined, as_a, known, require
from splitlint.fixes.script import Script
from splitlint.fixes.searches import is_shown
from splitlint.fixes.splits import is_split_call, read_split_call
from splitlint.flow.trace import Training


def drop_feature(draft: Draft, case: Case) -> str:
    script, column, training = draft.script, case.column, case.culprit(Training)
    require(column and not column.startswith("#"))
    require(column in training.features.columns or training.features.rest is not None)
    trainings = {each.training.site.node: each.training for each in case.spoiled}
    places = {_selection(script, _features(script, each)) for each in trainings.values()}
    for each in case.assessments:  # Rows from another table would still have the column.
        if each.training.site.node in trainings:
            require(each.rows.sources == each.training.rows.sources)
    for place in places:
        _drop(draft, place, column)
    draft.is_safe = case.diagnosis.code == "SPL601"
    return f"Drop `{column}` from the features"


def _features(script: Script, training: Training) -> Expression:
    script.at(training.site)
    call = as_a(cst.Call, training.site.node)
    return known(argument(call, 0 if callee(call) == "fit" else 1, "X", "x"))


def _selection(script: Script, node: Expression) -> Expression:
    """The expression that chooses the columns of all the rows, before they are split."""
    outline = script.outline
    while True:
        lineage = script.lineage(node)
        made_by, end = lineage.made_by, lineage.end
        if name_of(end) and made_by and is_split_call(made_by.value):
            _require_no_choice(lineage.path)
            split = read_split_call(script, made_by.value, made_by)
            targets = [name_of(each) for each in elements(made_by.target)]
            require(name_of(end) in targets)
            node = split.tables[targets.index(name_of(end)) // 2]
        elif isinstance(end, cst.Subscript) and not any(map(_chooses_columns, lineage.path)):
            node = end.value.value if attribute_of(end.value) else end.value  # type: ignore[attr-defined]
            require(script.form(node))
        else:
            break
    for number, each in enumerate(lineage.path):
        if _chooses_columns(each):
            return each
        following = lineage.path[number + 1 : number + 2]
        if name_of(each) and script.form(each) == "pandas":
            is_whole = not following or not (name_of(following[0]) or _is_copy(following[0]))
            if is_whole and not any(map(_chooses_columns, lineage.path[number:])):
                require(number or is_split_call(outline.parent(known(outline.parent(each)))))
                return each
    raise Declined


def _require_no_choice(path: list[Expression]) -> None:
    require(not any(map(_chooses_columns, path)))


def _is_copy(node: Expression) -> bool:
    return callee(node) in ("copy", "to_numpy") or attribute_of(node) == "values"


def _chooses_columns(node: Expression) -> bool:
    if isinstance(node, cst.Call):
        return callee(node) == "drop" and is_across_columns(node)
    if not isinstance(node, cst.Subscript):
        return False
    if attribute_of(node.value) in ("loc", "iloc"):
        return len(node.slice) == 2
    return (
        isinstance(indices(node)[0], cst.List)
        or "col" in name_of(indices(node)[0]).lower()
        or "feat" in name_of(indices(node)[0]).lower()
    )


def _drop(draft: Draft, place: Expression, column: str) -> None:
    script, outline = draft.script, draft.outline
    quoted = script.quoted(column)
    _require_not_read(draft, place, column)
    if isinstance(place, cst.Subscript):
        index = indices(place)[-1]
        listed = outline.value(index)
        if isinstance(listed, cst.List) and (names := strings(listed)) and column in names:
            uses = outline.uses(name_of(index), outline.statement(listed)) if name_of(index) else []
            require(len(names) > 1 and all(_takes_columns(draft, use) for use in uses))
            gone = [each for each in listed.elements if string(each.value) == column]
            draft.remove_items(listed.elements, gone)
            return
    elif isinstance(place, cst.Call):
        dropped = known(argument(place, None, "columns") or next(iter(positional(place)), None))
        if isinstance(dropped, cst.List) and dropped.elements:
            draft.add_element(dropped, quoted)
            return
        if string(dropped):
            draft.replace(dropped, f"[{script.code(dropped)}, {quoted}]")
            return
    require(script.form(place) == "pandas")
    draft.append(place, f".drop(columns={quoted})")


def _takes_columns(draft: Draft, use: cst.Name) -> bool:
    return isinstance(draft.outline.parent(use), cst.Index) or is_shown(draft, use)


def _require_not_read(draft: Draft, place: Expression, column: str) -> None:
    """Nothing that is made from the features may ask for the column, or count on their number."""
    outline, start = draft.outline, draft.outline.statement(place)
    made = set(start.binds)
    for statement in outline.statements[start.index + 1 :]:
        if any(read.value in made for read in statement.reads):
            made |= statement.binds
            named = (string(n) or attribute_of(n) for n in walk(statement.node))
            require(column not in named or not _reads_column(draft, statement.reads, made, column))
    require(not any(word in draft.script.text for word in ("input_dim", "input_shape", "Linear(")))
    listing = (n for n in outline.statements if "ColumnTransformer" in map(callee, walk(n.node)))
    require(not any(column in map(string, walk(each.node)) for each in listing))


def _reads_column(draft: Draft, reads: list[cst.Name], made: set[str], column: str) -> bool:
    for read in reads:
        parent = draft.outline.parent(read)
        if read.value in made and isinstance(parent, cst.Attribute | cst.Subscript):
            outer = draft.outline.parent(parent) or parent
            if column in (string(n) or attribute_of(n) for n in walk(outer)):
                return True
    return False

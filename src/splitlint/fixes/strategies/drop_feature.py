"""Drops columns where the features are taken from their table."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.events import Training
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.patterns.search_uses import is_shown
from splitlint.fixes.program.def_use import assigned
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    attribute_of,
    callee,
    elements,
    indexed,
    indices,
    is_across_columns,
    name_of,
    positional,
    string,
    strings,
)
from splitlint.fixes.program.preconditions import Declined, as_a, because, known, require, single
from splitlint.fixes.program.row_identity import table_behind
from splitlint.fixes.program.script import Script
from splitlint.syntax.descent import walk, walk_suite

# With these, a model is told how many features there are, or which.
_COUNTS_FEATURES = ("input_dim", "input_shape", "Input(", "Linear(", "olumnTransformer", "cat_feat")
_COUNTED = "a model is told how many features there are, or which"


def drop_features(draft: Draft, case: Case) -> str:
    """Findings of one rule at one call are reported as one, so their columns go together."""
    script = draft.script
    causes = [
        each.cause
        for each in case.analysis.diagnoses
        if each.code == case.diagnosis.code and each.site.node is case.node
    ]
    columns = sorted({cause.column for cause in causes})
    require(
        not any(word in script.text for word in _COUNTS_FEATURES),
        _COUNTED,
    )
    trainings = {e.training.site.node: e.training for cause in causes for e in cause.spoiled}
    for training in trainings.values():
        require(all(c[:1] not in ("", "#") and training.features.may_have(c) for c in columns))
    for each in case.assessments:  # Rows from another table would still have the columns.
        if each.training.site.node in trainings:
            require(each.rows.sources == each.training.rows.sources)
    for place in dict.fromkeys(_place(script, _features(script, t)) for t in trainings.values()):
        _require_not_read(draft, place, columns)
        if case.diagnosis.code == "SPL603":  # It is declared, and the file may no longer have it.
            require(set(columns) <= _columns_taken(script, place), "the table may lack the column")
        _drop(draft, place, columns)
    draft.is_safe = case.diagnosis.code == "SPL601"
    return f"Drop {', '.join(f'`{column}`' for column in columns)} from the features"


def unlist_feature(draft: Draft, case: Case) -> str:
    """Takes the name out of the one list that the features are chosen by, wherever that is used."""
    script, outline, column = draft.script, draft.outline, case.column
    require(all(column in e.training.features.columns for e in case.spoiled))
    require(all(e.training.features.rest is None for e in case.spoiled))
    files = {e.file for each in case.spoiled for e in (each.training.site, each.evaluation.site)}
    texts = (file.document.text for file in (script.file, *files))
    require(not any(word in text for text in texts for word in _COUNTS_FEATURES), _COUNTED)
    mentions = [n for each in script.file.body for n in walk_suite(each) if string(n) == column]
    item = single([e for e in map(outline.parent, mentions) if isinstance(e, cst.Element)])
    names = as_a(cst.List, outline.parent(item))
    require(strings(names) and len(names.elements) > 1 and outline.statement(names).value is names)
    with because("other code may read the column from the features"):
        for mention in mentions:
            reading = next(
                (n for n in outline.above(mention) if isinstance(n, cst.Subscript)), None
            )
            if reading and not isinstance(outline.parent(reading), cst.AssignTarget):
                tables = script.seen.tables(indexed(reading))
                require(tables and all(each.rest is not None for each in tables))
    draft.remove_items(names.elements, [item])
    draft.is_safe, draft.reach = False, Reach.NUMBERS  # Whoever reads the list follows it.
    return f"Take `{column}` out of the list of features"


def _features(script: Script, training: Training) -> Expression:
    script.at(training.site)
    call = as_a(cst.Call, training.site.node)
    return known(argument(call, 0 if callee(call) == "fit" else 1, "X", "x"))


def _place(script: Script, node: Expression) -> Expression:
    """Where the features of all rows part from the table that also holds the label."""
    path = script.lineage(node).path
    while (whole := _whole(script, path[-1])) is not None:
        require(not any(map(_chooses_columns, path)))
        path = script.lineage(whole).path
    for each in path:
        if _chooses_columns(each):
            return each
        # The first variable that other code reads too must stay as it is.
        if isinstance(each, cst.Name) and _gives_columns(script, each):
            require(each is not path[0] or path[0] is not node or _is_given_to_folds(script, node))
            return each
    raise Declined


def _whole(script: Script, end: Expression) -> Expression | None:
    """The table that a part was taken from, unless its columns were chosen after that."""
    if isinstance(end, cst.Name):
        definition = script.outline.definition(end.value, script.outline.statement(end))
        return table_behind(script.outline, end.value, definition) if definition else None
    is_rows = isinstance(end, cst.Subscript) and not isinstance(indices(end)[0], cst.Comparison)
    return indexed(end) if is_rows and isinstance(end, cst.Subscript) else None


def _is_given_to_folds(script: Script, node: Expression) -> bool:
    return callee(script.outline.parent(known(script.outline.parent(node)))) != "fit"


def _gives_columns(script: Script, name: cst.Name) -> bool:
    outline = script.outline
    made = known(outline.bindings(name.value, outline.statement(name))[0])
    parents = (outline.parent(use) for use in outline.uses(name.value, made))
    return any(isinstance(each, cst.Subscript) and string(indices(each)[0]) for each in parents)


def _chooses_columns(node: Expression) -> bool:
    """For a node of a lineage, where a subscript never takes rows."""
    if isinstance(node, cst.Call):
        return callee(node) == "drop" and is_across_columns(node)
    return isinstance(node, cst.Subscript) and (len(node.slice) == 2 or _is_list(node))


def _is_list(node: cst.Subscript) -> bool:
    return indexed(node) is node.value and isinstance(indices(node)[0], cst.List | cst.Name)


def _columns_taken(script: Script, place: Expression) -> set[str]:
    """Those that the code has surely taken by name from the tables on the way to `place`."""
    outline, found = script.outline, set[str]()
    for table in script.lineage(place).names:
        user = outline.statement(table)
        made = outline.bindings(table.value, user)[0]
        for read in outline.uses(table.value, made) if made else ():
            taking, at = outline.parent(read), outline.statement(read)
            if isinstance(taking, cst.Subscript) and (at is user or at.precedes(user)):
                found.update(strings(outline.value(indices(taking)[0])) or ())
    return found


def _drop(draft: Draft, place: Expression, columns: list[str]) -> None:
    script, outline = draft.script, draft.outline
    quoted = ", ".join(map(script.quoted, columns))
    if isinstance(place, cst.Subscript):
        index = indices(place)[-1]
        listed = outline.value(index)
        if isinstance(listed, cst.List) and set(columns) < set(strings(listed) or ()):
            uses = outline.uses(name_of(index), outline.statement(listed))
            if all(use is index or is_shown(draft, use) for use in uses):
                gone = [each for each in listed.elements if string(each.value) in columns]
                draft.remove_items(listed.elements, gone)
                return
    elif isinstance(place, cst.Call):
        dropped = known(argument(place, None, "columns") or next(iter(positional(place)), None))
        if isinstance(dropped, cst.List) and elements(dropped):
            draft.add_element(dropped, quoted)
            return
        if string(dropped):
            draft.replace(dropped, f"[{script.code(dropped)}, {quoted}]")
            return
    require(script.form(place) == "pandas")
    draft.append(place, f".drop(columns={quoted if len(columns) == 1 else f'[{quoted}]'})")


@because("later code reads the column from the features")
def _require_not_read(draft: Draft, place: Expression, columns: list[str]) -> None:
    """Nothing that is made from the features may ask for a dropped column."""
    outline, start = draft.outline, draft.outline.statement(place)
    made = {name for name in start.binds if place in walk(assigned(start, name) or start.node)}
    for statement in outline.statements[start.index + 1 :]:
        reads = [read for read in statement.reads if read.value in made]
        for read in reads:
            for outer in outline.above(read):
                if not isinstance(outer, cst.Attribute | cst.Subscript | cst.Call):
                    break
                require(not {string(n) or attribute_of(n) for n in walk(outer)} & set(columns))
        made |= statement.binds if reads else set()

"""Applies to held-out rows the transformer that the training rows fitted."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.events import Learn, in_order
from splitlint.domain.row_relations import overlap
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.patterns.transformer_chains import (
    FITS,
    constructor,
    is_plain,
    name_for,
    takes_new_rows,
)
from splitlint.fixes.program.column_access import columns_of
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    name_of,
    receiver,
    root,
    shape,
)
from splitlint.fixes.program.preconditions import as_a, known, require, single
from splitlint.fixes.program.statements import Statement


def reuse_transformer(draft: Draft, case: Case) -> str:
    script, step, call = draft.script, case.culprit(Learn), as_a(cst.Call, case.node)
    require(step.kind == "transformer" and callee(call) in ("fit", "fit_transform"))
    require(is_plain(call) and takes_new_rows(script, case, call))
    # Rows that have been through this step before would go through it twice.
    require(
        not any(each.name == step.name for each in in_order(Learn, step.data.facts))
        or not name_of(argument(call, 0, "X"))
    )
    require(not any(run in e.trained_on for run in case.steps_at(call) for e in case.assessments))
    twin = _twin(draft, case, step, call)
    fit = as_a(cst.Call, twin.site.node)
    fitting, statement = script.at(twin.site), script.at(step.site)
    require(fitting.precedes(statement) and callee(fit) in FITS)
    theirs, own = known(receiver(fit)), known(receiver(call))
    made = (twin.made_at and twin.made_at.node, step.made_at and step.made_at.node)
    if made[0] is made[1] and shape(theirs) == shape(own):
        name, last = script.code(own), step.when
        require(draft.outline.is_steady(name_of(root(own)), _after(draft, fitting), statement))
        _stop_fitting(draft, call, statement, name)
    else:
        name = _name_of_fitted(draft, fit, fitting)
        _replace_object(draft, call, name, fitting, known(constructor(script, theirs)))
        last = max(each.evaluation.when for each in case.spoiled)
    # Nothing else may have fitted it meanwhile.
    require(
        not any(
            twin.when < each.when < last
            and each.site.node not in (fit, call)
            and each.made_at
            and each.made_at.node is made[0]
            for each in case.events(Learn)
        )
    )
    draft.reach = Reach.VARIABLES
    return f"Apply the `{name}` that the training rows fitted"


def _after(draft: Draft, statement: Statement) -> Statement:
    return draft.outline.statements[statement.last + 1]


def _twin(draft: Draft, case: Case, step: Learn, call: cst.Call) -> Learn:
    """The same step, as the training rows went through it."""
    facts = case.spoiled[0].trained_on
    found = {
        each.site.node: each
        for each in in_order(Learn, facts)
        if each.name == step.name and isinstance(each.site.node, cst.Call)
    }
    own = known(argument(call, 0, "X"))
    given = {node: known(argument(as_a(cst.Call, node), 0, "X")) for node in found}
    alike = [node for node in found if _pattern(given[node]) == _pattern(own)]
    if not alike:
        # The columns are chosen in two ways, which only the model's inputs show to be the same.
        alike = [single(list(found))]
        require(any(callee(n) == "drop" or not columns_of(n) for n in (own, given[alike[0]])))
        draft.is_safe = all(isinstance(each, cst.Name) for each in (own, given[alike[0]]))
    if len(alike) > 1:
        alike = [n for n in alike if shape(known(receiver(n))) == shape(known(receiver(call)))]
    twin = found[single(alike)]
    require(not overlap(twin.rows, case.spoiled[0].rows))
    statement, fitting = draft.script.at(step.site), draft.script.at(twin.site)
    others = (read for read in statement.reads if own in draft.outline.above(read))
    require(
        all(
            draft.outline.is_steady(n.value, fitting, statement)
            for n in others
            if n is not root(own)
        )
    )
    return twin


def _pattern(node: Expression) -> tuple[object, ...]:
    return shape(node, name_of(root(node)))


def _stop_fitting(draft: Draft, call: cst.Call, statement: Statement, name: str) -> None:
    own = known(receiver(call))
    if callee(call) == "fit_transform":
        if draft.script.code(own) != name:
            draft.replace(own, name)
        draft.replace_method(call, "transform")
        draft.remove_items(call.args, call.args[1:])
    elif statement.value is call and name_of(statement.target) in ("", name_of(own)):
        require(statement.target is None or name_of(own))
        draft.remove(statement)
    else:
        draft.replace(call, name)


def _name_of_fitted(draft: Draft, fit: cst.Call, statement: Statement) -> str:
    """Gives the training rows' transformer a name, if it has none."""
    worker = known(receiver(fit))
    if statement.value is fit and callee(fit) == "fit" and name_of(statement.target):
        return name_of(statement.target)
    if isinstance(worker, cst.Name):
        return worker.value
    name = draft.script.new_name(name_for(callee(as_a(cst.Call, worker))), worker)
    draft.insert_into(statement, [f"{name} = {draft.script.code(worker)}"])
    draft.replace(worker, name)
    return name


def _replace_object(
    draft: Draft, call: cst.Call, name: str, fitting: Statement, model: cst.Call
) -> None:
    """Removes a second transformer that was made for the held-out rows."""
    script, outline = draft.script, draft.outline
    own, statement = known(receiver(call)), outline.statement(call)
    made = known(constructor(script, own))
    require(shape(made) == shape(model))
    making = outline.statement(made)
    bindings = [each for each in dict.fromkeys((making, statement)) if each.value in (made, call)]
    bindings = [each for each in bindings if each.target and callee(each.value) != "fit_transform"]
    variables = {name_of(each.target) for each in bindings}
    require(len(variables) <= 1 and "" not in variables and making.scope is statement.scope)
    reads = [read for each in bindings for read in outline.uses(name_of(each.target), each)]
    start = _after(draft, fitting)
    for user in (statement, *map(outline.statement, reads)):
        require(user is statement or statement.precedes(user))
        binders = (each for each in outline.binders.get(name, ()) if each not in bindings)
        require(not any(start.index <= each.index < user.index for each in binders))
    for read in dict.fromkeys(reads):
        if read is not own:
            require(callee(outline.parent(known(outline.parent(read)))) not in FITS)
            if read.value != name:
                draft.replace(read, name)
    for each in bindings:
        draft.remove(each)
    if statement not in bindings:
        _stop_fitting(draft, call, statement, name)

"""Puts transformers and resamplers into a pipeline with the model that is cross-validated."""

from __future__ import annotations

from itertools import count

from splitlint.fixes.case import Case
from splitlint.fixes.draft import Draft
from splitlint.fixes.folds import SEARCHES, Validation, read_validation
from splitlint.fixes.imports import imported
from splitlint.fixes.nodes import Expression, callee, keywords, name_of, shape, walk
from splitlint.fixes.portable import is_unchanged
from splitlint.fixes.preconditions import known, require
from splitlint.fixes.searches import MODEL, SearchUses, prefix_grid
from splitlint.fixes.statements import Statement
from splitlint.fixes.steps import (
    Step,
    constructor,
    name_for,
    other_uses,
    raw_labels,
    runs_from_culprit,
    statements_of,
    steps_behind,
    survives,
)

_RESERVED = (MODEL, "steps", "memory", "verbose", "transform_input")


def wrap_in_pipeline(draft: Draft, case: Case) -> str:
    script = draft.script
    splits = [known(each.split) for each in case.spoiled]
    require(all(split.is_fold for split in splits))
    validations = dict.fromkeys(read_validation(script, split) for split in splits)
    inputs = _Inputs(draft)
    for validation in validations:
        # A search inside outer folds would still have its own folds prepared together.
        require(callee(draft.outline.value(validation.model)) not in SEARCHES)
        require(not {"params", "fit_params", "sample_weight"} & keywords(validation.call).keys())
        steps = runs_from_culprit(script, case, steps_behind(script, validation.features))[0]
        inputs.add(validation.features, steps[0].source, steps)
        labels = raw_labels(script, steps, validation.labels)
        if labels is not validation.labels:
            require("groups" not in keywords(validation.call))
            require(callee(validation.call) != "cross_val_predict")
            inputs.add(known(validation.labels), known(labels), steps)
        _wrap(draft, validation, steps)
        if validation.is_search:
            require(set(keywords(validation.call)) <= {"X", "y", "groups"})
            keys = prefix_grid(draft, validation.setup)
            for node, own in SearchUses(draft, validation, steps, keys).rewrite():
                inputs.add(node, own[0].source, own)
    inputs.write()
    return "Cross-validate a pipeline of the steps and the model"


def _wrap(draft: Draft, validation: Validation, steps: list[Step]) -> None:
    script, at = draft.script, draft.outline.statement(validation.setup)
    workers = [_worker(draft, step, at) for step in steps]
    model = script.code(validation.model)
    name = "Pipeline" if validation.is_search else "make_pipeline"
    if any(step.resamples for step in steps):
        made = (constructor(script, step.worker) for step in steps)
        require(not any("pipeline" in callee(each).lower() for each in made))
        alias = "ImbPipeline" if validation.is_search else "make_imb_pipeline"
        function = imported(draft, "imblearn.pipeline", name, at, alias)
    else:
        alias = "SkPipeline" if validation.is_search else "make_sk_pipeline"
        function = imported(draft, "sklearn.pipeline", name, at, alias)
    if not validation.is_search:
        draft.replace(validation.model, f"{function}({', '.join([*workers, model])})")
        return
    names: list[str] = []
    for step in steps:
        stem = (name_of(step.worker) or name_for(step.worker)).lower().replace("__", "_").strip("_")
        choices = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        names.append(next(each for each in choices if each not in (*names, *_RESERVED)))
    pairs = zip([*names, MODEL], [*workers, model], strict=True)
    listed = ", ".join(f"({script.quoted(label)}, {code})" for label, code in pairs)
    variable = script.new_name("pipeline", validation.setup)
    require(not draft.outline.is_deferred(validation.setup))
    draft.insert_into(at, [draft.call(at, f"{variable} = {function}", [f"[{listed}]"])])
    draft.replace(validation.model, variable)


def _worker(draft: Draft, step: Step, at: Statement) -> str:
    """Cross-validation copies a pipeline's steps, so the user's own object can be one."""
    script, outline = draft.script, draft.outline
    made = known(constructor(script, step.worker))
    name, applying = name_of(step.worker), outline.statement(step.result)
    is_bound_by_step = any(name in each.binds for each in step.statements)
    if name and not is_bound_by_step and outline.statement(made).index < at.index:
        if outline.is_steady(name, applying, at):
            return name
    require(is_unchanged(script, made, at) or outline.statement(made).scope is not at.scope)
    return script.code(made)


class _Inputs:
    """The arguments that are to get rows as they were before the steps."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._raw: dict[Expression, Expression] = {}
        self._steps: dict[Step, None] = {}

    def add(self, node: Expression, raw: Expression, steps: list[Step]) -> None:
        self._raw[node] = raw
        self._steps.update(dict.fromkeys(steps))

    def write(self) -> None:
        draft, script, steps = self._draft, self._draft.script, list(self._steps)
        statements = statements_of(steps)
        is_unused = other_uses(script, steps, self._raw) == ([], []) and all(
            survives(script, raw, draft.outline.statement(node), statements)
            for node, raw in self._raw.items()
        )
        for statement in statements if is_unused else ():
            draft.remove(statement)
        for node, raw in self._raw.items():
            code = script.code(raw) if is_unused else self._kept(node, raw)
            if not (is_unused and shape(node) == shape(raw)):
                draft.replace(node, code)

    def _kept(self, node: Expression, raw: Expression) -> str:
        """The steps stay for their other uses, and may overwrite the rows that they are given."""
        draft, script = self._draft, self._draft.script
        user, step = draft.outline.statement(node), draft.outline.statement(raw)
        if is_unchanged(script, raw, user):
            return script.code(raw)
        stem = next(filter(None, map(name_of, walk(raw))))
        owner = (stem, step)
        name = script.new_name(f"{stem}_raw", owner)
        is_changed = bool(draft.outline.changes(stem, step, user)) and stem not in step.binds
        require(not is_changed or script.form(raw))
        first = next((s.statements[0] for s in self._steps if step in s.statements), step)
        draft.insert_before(first, [f"{name} = {script.atom(raw)}{'.copy()' * is_changed}"])
        return name

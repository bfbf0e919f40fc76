"""Moves a step into every model that is trained on its result, for holdouts and folds at once."""

from __future__ import annotations

import re

import libcst as cst

from splitlint.domain.events import Evaluation, Learn, Training
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.edit.imports import imported
from splitlint.fixes.patterns.cross_validation import (
    VALIDATORS,
    Validation,
    is_search_fit,
    validation_at,
)
from splitlint.fixes.patterns.equivalent_transformers import StandIn
from splitlint.fixes.patterns.pipeline_uses import SAVES, PipelineUses, WholeSearchUses
from splitlint.fixes.patterns.search_uses import prefix_grid
from splitlint.fixes.patterns.transformer_chains import Step, is_plain, worker_code
from splitlint.fixes.program.expressions import (
    callee,
    elements,
    name_of,
    positional,
    receiver,
    root,
    string,
)
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.fixes.program.script import Script
from splitlint.fixes.strategies.remove_step import lift, may_go_before
from splitlint.fixes.strategies.wrap_in_pipeline import replace_model

_FITS_PIPELINES = re.compile(r"\b(sklearn|xgboost|lightgbm)\b")
_PIPELINES = ("make_pipeline", "Pipeline")
_TAKES_ARRAYS = re.compile(r"Scaler$|PCA$|SVD$|^SelectK|^Polynomial|^(Power|Quantile)Transformer")
# Code that reaches into a pipeline, other than to read what its model has learned.
_TAKES_APART = re.compile(r"named_steps|\.steps\b|estimator_\[(?!-1\]\.\w+_\b)")


def move_into_models(draft: Draft, case: Case) -> str:
    script = draft.script
    # The pipeline hands every column to the step, and an array to the model.
    require(not (script.has_category_type or "categorical_feat" in script.text))
    stand_in = lift(draft, case)
    trainings = _trainings(script, case, stand_in)
    culprit = as_a(cst.Call, case.node)
    step = Step(culprit, None, stand_in.source, culprit, (), stand_in=stand_in)
    validations: dict[Training, Validation] = {}
    pipelines: list[cst.Call] = []
    made: dict[cst.CSTNode, None] = {}
    for training in trainings:
        call = as_a(cst.Call, training.site.node)
        if callee(call) in VALIDATORS or is_search_fit(script, call):
            validations[training] = validation_at(script, call)
        else:
            require(callee(call) == "fit" and is_plain(call))
        if pipeline := _pipeline_of(script, training, validations.get(training)):
            pipelines.append(pipeline)
            validations.pop(training, None)
        elif training not in validations:
            made[known(training.made_at).node] = None
    for each in case.events(Training):  # A model that is also given other tables stays as it is.
        if each not in trainings and each.made_at:
            require(each.made_at.node not in made)
            require(_pipeline_of(script, each, None) not in pipelines)
    for pipeline in dict.fromkeys(pipelines):
        _prepend(draft, pipeline, step)
    for node in made:
        _wrap_where_made(draft, as_a(cst.Call, node), step)
    PipelineUses(draft, made).rewrite()
    for validation in dict.fromkeys(validations.values()):
        sites = (each.made_at for each in validations if validations[each] == validation)
        is_wrapped = {bool(site and site.node in made) for site in sites}
        require(is_wrapped == {False} or (is_wrapped == {True} and not validation.is_search))
        if is_wrapped == {False}:
            _wrap_where_validated(draft, validation, step)
    draft.is_safe = False
    return "Move the step into a pipeline with each model"


def _trainings(script: Script, case: Case, stand_in: StandIn) -> list[Training]:
    """Those that are given the step's result. Nothing else may learn from it on the way."""
    runs, everything = set(case.steps_at(case.node)), case.events(Training)
    found = [each for each in everything if not runs.isdisjoint(each.features.facts)]
    calls = {each.site.node for each in found}
    require(found and len(found) == sum(each.site.node in calls for each in everything))
    for each in found:
        require(each.site.file is script.file and not each.by_hand and not each.forecasts)
        require(not (each.labels and runs & each.labels.facts))
    for later in case.events(Learn):
        if later.kind == "transformer" and later.site.node not in calls:
            require(runs.isdisjoint(later.data.facts) or may_go_before(later.name, stand_in))
    # A model that is loaded is taken to be one that the file has saved.
    is_saved = any(f"{word}(" in script.text for word in SAVES)
    for given in case.events(Evaluation):
        is_changed = any(each in found for each in given.trainings)
        is_loaded = is_saved and not given.trainings
        require(is_loaded or is_changed != runs.isdisjoint(given.data.facts))
    return found


def _pipeline_of(script: Script, training: Training, given: Validation | None) -> cst.Call | None:
    """The call that made the pipeline which is trained, if it is one."""
    site, outline = training.made_at, script.outline
    model = given.model if given else receiver(training.site.node)
    around = [site.node, *outline.above(site.node)] if site else []
    is_own = training.site.file is script.file
    found = (outline.value(model) if is_own else None, *around)
    return next((as_a(cst.Call, each) for each in found if callee(each) in _PIPELINES), None)


def _prepend(draft: Draft, pipeline: cst.Call, step: Step) -> None:
    script, outline, at = draft.script, draft.outline, draft.outline.statement(pipeline)
    require(not _TAKES_APART.search(script.text))
    for read in outline.uses(name_of(at.target), at):
        if isinstance(part := outline.parent(read), cst.Subscript):
            require(re.search(r"\[-1\]\.\w+_$", script.code(known(outline.parent(part)))))
    code, items = worker_code(draft, step, at), positional(pipeline)
    workers, written = items, code
    if callee(pipeline) == "Pipeline":
        items = elements(next((arg.value for arg in pipeline.args), None))
        require(all(len(elements(each)) == 2 for each in items))
        labels, workers = ([elements(each)[side] for each in items] for side in (0, 1))
        written = f"({script.quoted(step.title)}, {code})"
    require(items)
    kind, kinds = known(step.stand_in).name, [callee(outline.value(each)) for each in workers[:-1]]
    place = int(kinds[:1] == ["SimpleImputer"] != [kind])  # Gaps are filled first.
    if script.code(workers[place]) == code:
        return
    require(all(map(_TAKES_ARRAYS.search, kinds[place:])) and kind not in kinds)
    require(written == code or step.title not in map(string, labels))
    start = script.span(items[place])[0]
    lead = script.text[script.text.rfind("\n", 0, start) + 1 : start]
    draft.edited.append(pipeline)
    draft.splice(start, start, written + (", " if lead.strip() else f",\n{lead}"))


def _wrap_where_made(draft: Draft, made: cst.Call, step: Step) -> None:
    script, at = draft.script, draft.outline.statement(made)
    name = known(root(made.func)) if receiver(made) else made.func
    origins = [each.small for each in draft.outline.binders.get(name_of(name), ())]
    require(origins and all(isinstance(each, cst.Import | cst.ImportFrom) for each in origins))
    require(all(_FITS_PIPELINES.search(script.code(known(each))) for each in origins))
    function = imported(draft, "sklearn.pipeline", "make_pipeline", at, "make_sk_pipeline")
    start, end = script.span(made)
    # As a replacement, so that another fix that wraps this model waits for it.
    wrapped = f"{function}({worker_code(draft, step, at)}, {script.text[start:end]})"
    draft.replace(made, wrapped)


def _wrap_where_validated(draft: Draft, validation: Validation, step: Step) -> None:
    replace_model(draft, validation, [step])
    if validation.is_search:
        keys = prefix_grid(draft, validation.setup)
        WholeSearchUses(draft, validation, [], keys, lambda _: []).rewrite()

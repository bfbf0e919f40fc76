"""Puts transformers and resamplers into a pipeline with the model that is cross-validated."""

from __future__ import annotations

from functools import partial
from itertools import count

import libcst as cst

from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.edit.imports import imported
from splitlint.fixes.patterns.cross_validation import SEARCHES, Validation, read_validation
from splitlint.fixes.patterns.encoders import with_open_encoders
from splitlint.fixes.patterns.function_parameters import Parameter, parameter_at
from splitlint.fixes.patterns.pipeline_inputs import Feed, feed_raw_rows, kept_rows
from splitlint.fixes.patterns.search_uses import MODEL, Behind, SearchUses, prefix_grid
from splitlint.fixes.patterns.splitters import is_nested
from splitlint.fixes.patterns.transformer_chains import (
    Step,
    constructor,
    note_refits,
    raw_labels,
    runs_from_culprit,
    steps_behind,
    worker_code,
)
from splitlint.fixes.program.def_use import Outline, parameters
from splitlint.fixes.program.expressions import (
    Expression,
    callee,
    has_stars,
    keywords,
    name_of,
)
from splitlint.fixes.program.movability import is_unchanged
from splitlint.fixes.program.preconditions import as_a, known, require, single
from splitlint.fixes.program.statements import Statement, reads_in

_NAMES_COLUMNS = ("olumnTransformer", "column_transformer", "cat_feat", "categorical_feat")
_TITLE = "Cross-validate a pipeline of the steps and the model"
_RESERVED = (MODEL, "steps", "memory", "verbose", "transform_input")


def wrap_in_pipeline(draft: Draft, case: Case) -> str:
    _wrap_each(draft, with_open_encoders(draft, case), partial(steps_behind, draft.script))
    return _TITLE


def _wrap_each(draft: Draft, case: Case, behind: Behind) -> None:
    script, feeds = draft.script, []
    for split in case.splits:
        validation = read_validation(script, split)
        if is_nested(case, validation.call):
            is_at_hand = script.callee(script.outline.value(validation.model)) in SEARCHES
            require(is_at_hand, "the step belongs inside a search, which is made elsewhere")
        if parameter := parameter_at(script.outline, validation.features):
            feeds += _wrap_in_helper(draft, case, validation, parameter)
            continue
        steps = runs_from_culprit(script, case, behind(validation.features))[0]
        feeds += wrap(draft, validation, steps, behind)
        labels = raw_labels(script, steps, validation.labels)
        if labels is not validation.labels:
            feeds.append(Feed(known(validation.labels), known(labels), steps))
    feed_raw_rows(draft, feeds)


def _wrap_in_helper(
    draft: Draft, case: Case, validation: Validation, parameter: Parameter
) -> list[Feed]:
    """For a function that is handed the features, which every caller takes from the same steps."""
    script = draft.script
    runs = [runs_from_culprit(script, case, steps_behind(script, v))[0] for v in parameter.values]
    steps = single(list({tuple(each.result for each in run): run for run in runs}.values()))
    require(not any(step.resamples for step in steps))
    labels = parameter_at(script.outline, validation.labels)
    for each in labels.values if labels else [validation.labels]:
        raw_labels(script, steps, each)
    single(wrap(draft, validation, steps, lambda _: []))
    feeds = [Feed(value, steps[0].source, steps) for value in parameter.values]
    if parameter.is_read_once(script.outline):
        return feeds
    name = script.new_name(f"{parameter.read.value}_raw", parameter.function)
    parameter.add_twin(draft, name, [kept_rows(draft, feed) for feed in feeds])
    draft.replace(validation.features, name)
    return []


def wrap(draft: Draft, validation: Validation, steps: list[Step], behind: Behind) -> list[Feed]:
    """Gives the features, here and in later calls, that the caller must make raw rows."""
    inner = draft.outline.value(validation.model)
    if draft.script.callee(inner) in SEARCHES and not validation.is_search:
        validation = validation._replace(setup=as_a(cst.Call, inner))
        require(not has_stars(validation.setup))
    replace_model(draft, validation, steps)
    feeds = [Feed(validation.features, steps[0].source, steps)]
    if validation.is_search:
        keys = prefix_grid(draft, validation.setup)
        feeds += SearchUses(draft, validation, steps, keys, behind).rewrite()
    return feeds


def replace_model(draft: Draft, validation: Validation, steps: list[Step]) -> None:
    # A search inside outer folds would still have its own folds prepared together.
    require(draft.script.callee(draft.outline.value(validation.model)) not in SEARCHES)
    given = keywords(validation.call).keys()
    require(not {"params", "fit_params", "sample_weight"} & given)
    if any(step.resamples for step in steps):
        require(
            "groups" not in given and draft.script.callee(validation.call) != "cross_val_predict"
        )
        # Its first fold is small, and may have too few rows of the rare class to resample.
        require(draft.script.callee(draft.outline.value(validation.cv)) != "TimeSeriesSplit")
    require(callee(validation.cv) != "split")
    if any(step.is_wrapped for step in steps):  # What follows would no longer get a frame.
        require(not any(word in draft.script.text for word in _NAMES_COLUMNS))
        require(not _holds_own_class(draft.outline, validation.model))
    require(draft.script.callee(validation.call) != "fit" or given <= {"X", "y", "groups"})
    script, at = draft.script, draft.outline.statement(validation.setup)
    note_refits(draft, steps)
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
        stem = step.title.lower().replace("__", "_").strip("_")
        choices = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        names.append(next(each for each in choices if each not in (*names, *_RESERVED)))
    pairs = zip([*names, MODEL], [*workers, model], strict=True)
    listed = ", ".join(f"({script.quoted(label)}, {code})" for label, code in pairs)
    variable = script.new_name("pipeline", "pipeline")  # Read at once, so it can be used again.
    require(not draft.outline.is_deferred(validation.setup))
    draft.insert_into(at, [draft.call(at, f"{variable} = {function}", [f"[{listed}]"])])
    draft.replace(validation.model, variable)


def _holds_own_class(outline: Outline, model: Expression) -> bool:
    """Whether a class of the file's own goes into it, by way of any variables."""
    pending = reads_in(outline.statement(model), model)
    for read in pending:
        if any(isinstance(s.node, cst.ClassDef) for s in outline.binders.get(read.value, ())):
            return True
        if made := outline.value(read):
            pending += [r for r in reads_in(outline.statement(made), made) if r not in pending]
    return False


def _worker(draft: Draft, step: Step, at: Statement) -> str:
    """Cross-validation copies a pipeline's steps, so the user's own object can be one."""
    script, outline = draft.script, draft.outline
    if step.stand_in:
        return worker_code(draft, step, at)
    made = known(constructor(script, step.worker))
    name, applying = name_of(step.worker), outline.statement(step.worker)
    is_bound_by_step = any(name in each.binds for each in step.statements)
    if name and not is_bound_by_step and outline.statement(made).index < at.index:
        if outline.is_steady(name, applying, at) or _is_global(outline, name, at):
            return name
    require(not draft.edits_inside(made))  # A copy of the call would lack the edit.
    if outline.statement(made).scope is at.scope:
        require(is_unchanged(script, made, at))
    else:
        reads = (read.value for read in reads_in(outline.statement(made), made))
        require(all(_is_global(outline, each, at) for each in reads))
    return script.code(made)


def _is_global(outline: Outline, name: str, at: Statement) -> bool:
    """Whether the function that holds `at` sees the one object that the module has by this name."""
    binders = outline.binders.get(name, [])
    if any(each.scope for each in binders) or at.scope is None:
        return False
    if len(binders) > 1 and not all(isinstance(each.small, cst.ImportFrom) for each in binders):
        return False
    if name not in parameters(at.scope):
        return True
    reads = (read for each, read in outline.readers[name] if each is not at.scope)
    own = next((each for each in reads if outline.statement(each).scope is at.scope), None)
    parameter = parameter_at(outline, own)
    return parameter is not None and all(name_of(each) == name for each in parameter.values)

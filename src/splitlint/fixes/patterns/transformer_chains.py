"""Reads the run of transformers and resamplers that a value has just come through."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple, TypeVar

import libcst as cst

from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.edit.imports import drop_if_unused, imported
from splitlint.fixes.patterns.encoders import is_open
from splitlint.fixes.patterns.equivalent_transformers import StandIn, stand_in_for
from splitlint.fixes.patterns.selectors import selection_in
from splitlint.fixes.program.column_access import may_touch
from splitlint.fixes.program.def_use import assigned, may_run_between
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    elements,
    has_stars,
    keywords,
    name_of,
    receiver,
    root,
    shape,
)
from splitlint.fixes.program.movability import is_unchanged
from splitlint.fixes.program.preconditions import known, require
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement, reads_in
from splitlint.hints.word_lists import words
from splitlint.syntax.descent import walk

_Table = TypeVar("_Table", bound=Expression)
FITS = ("fit", "fit_transform", "partial_fit")
_RESAMPLES = ("fit_resample", "fit_sample")
_WITHOUT_TRANSFORM = ("TSNE", "MDS", "SpectralEmbedding")
_REPEATABLE = re.compile(
    "Scaler|Imputer|Vectorizer|Tfidf|Power|Polynomial|Select|RFE|Variance|PCA|OneHot|Ordinal"
    "|Lasso|Ridge|ElasticNet|(Linear|Logistic)Regression|Pipeline|ColumnTransformer|DataFrame|Series"
)
_SHORT_NAMES = ("scaler", "imputer", "vectorizer", "encoder", "pca", "svd")


class Step(NamedTuple):
    worker: Expression  # The transformer or resampler: a name, or the call that makes it.
    fit: cst.Call | None  # The call that last fitted it.
    source: Expression
    result: Expression
    statements: tuple[Statement, ...]  # Those that do nothing else, in order.
    fits_source: bool = True  # False where it applies what it learned from other rows.
    is_wrapped: bool = False  # Its result is put back into a frame.
    stand_in: StandIn | None = None  # For a step written by hand; `worker` is then its result.

    def holds(self, culprit: object) -> bool:
        return culprit in (
            (self.result, *self.stand_in.statistics) if self.stand_in else (self.fit,)
        )

    @property
    def labels(self) -> Expression | None:
        return argument(self.fit, 1, "y") if self.fit else None

    @property
    def title(self) -> str:
        """The worker's name, or one that it could be given."""
        if self.stand_in:
            return name_for(self.stand_in.name)
        return name_of(self.worker) or name_for(callee(self.worker))

    @property
    def resamples(self) -> bool:
        return callee(self.result) in _RESAMPLES


def steps_behind(script: Script, node: Expression) -> list[Step]:
    """Earliest first."""
    steps: list[Step] = []
    while step := _step_behind(script, steps[0].source if steps else node):
        steps.insert(0, step)
    return steps


def _step_behind(script: Script, node: Expression | None) -> Step | None:
    outline, is_wrapped = script.outline, False
    statements: list[Statement] = []
    while isinstance(node, cst.Name) or callee(node) == "DataFrame":
        if isinstance(node, cst.Call):
            node, is_wrapped = argument(node, 0, "data"), True
            continue
        name, user = name_of(node), outline.statement(known(node))
        definition = outline.definition(name, user)
        if not definition or definition.scope is not user.scope:
            return None
        if outline.changes(name, definition, user):
            return None
        statements.insert(0, definition)
        targets = [name_of(each) for each in elements(definition.target)]
        if callee(definition.value) in _RESAMPLES and len(targets) == 2 and all(targets):
            node = definition.value if targets[0] == name else None
        else:
            node = None if targets else assigned(definition, name)
    if node is not None and (stand_in := stand_in_for(script, node)):
        is_wrapped |= not stand_in.gives_array
        named = (outline.statement(each) for each in stand_in.statistics)
        statements[:0] = [each for each in named if each.value in stand_in.statistics]
        return Step(node, None, stand_in.source, node, (*statements,), True, is_wrapped, stand_in)
    if node is not None and (chosen := selection_in(outline, node)):
        own = (*chosen.statements, *statements)
        step = Step(chosen.selector, None, chosen.table, node, own, is_wrapped=True)
        return _with_fit(script, step)
    worker = receiver(node)
    if not isinstance(node, cst.Call) or worker is None or not is_plain(node):
        return None
    source = known(argument(node, 0, "X"))
    step = Step(worker, node, source, node, tuple(statements), is_wrapped=is_wrapped)
    if callee(node) == "transform":
        return _with_fit(script, step)
    return step if callee(node) in ("fit_transform", *_RESAMPLES) else None


def _with_fit(script: Script, step: Step) -> Step:
    worker, at = step.worker, script.outline.statement(step.worker)
    fit = worker if isinstance(worker, cst.Call) else last_fit(script, name_of(worker), at)
    if fit is None or callee(fit) != "fit" or not is_plain(fit):
        return step._replace(fit=fit, fits_source=False)
    fitted = known(argument(fit, 0, "X"))
    if shape(fitted) != shape(step.source) or not is_unchanged(
        script, fitted, script.outline.statement(step.result)
    ):
        return step._replace(fit=fit, fits_source=False)
    if fit is worker:
        return step._replace(worker=known(receiver(fit)), fit=fit)
    fitting = script.outline.statement(fit)
    if fitting.value is not fit or name_of(fitting.target) not in ("", name_of(worker)):
        return step._replace(fit=fit, fits_source=False)
    return step._replace(fit=fit, statements=(fitting, *step.statements))


def is_plain(call: cst.Call) -> bool:
    """Whether the call is given rows, perhaps labels, and nothing else."""
    given = [argument(call, 0, "X"), argument(call, 1, "y")]
    is_all = len(call.args) == len([each for each in given if each])
    return given[0] is not None and is_all and not has_stars(call)


def last_fit(script: Script, name: str, at: Statement) -> cst.Call | None:
    """The call that fitted the named object, if it is sure to be the last before `at`."""
    outline = script.outline
    definition = outline.definition(name, at)
    fits = [
        (statement, call)
        for statement, read in outline.readers.get(name, ())
        if statement.scope is at.scope and may_run_between(statement, definition, at)
        if isinstance(call := outline.parent(known(outline.parent(read))), cst.Call)
        and callee(call) in FITS
        and receiver(call) is read
    ]
    if fits:
        return fits[-1][1] if fits[-1][0].precedes(at) else None
    made = definition.value if definition else None
    return made if isinstance(made, cst.Call) and callee(made) == "fit" else None


def constructor(script: Script, worker: Expression) -> cst.Call | None:
    """The call that made a transformer."""
    node: Expression | None = worker
    while isinstance(node, cst.Name) or (callee(node) == "fit" and receiver(node)):
        node = receiver(node) or script.outline.value(node)
    return node if isinstance(node, cst.Call) else None


def name_for(kind: str) -> str:
    """What to call an object of this class."""
    parts = words(kind)
    return next((word for word in _SHORT_NAMES if word in parts), "_".join(parts) or "step")


def note_refits(draft: Draft, steps: list[Step]) -> None:
    """For steps that will be fitted on the training rows alone."""
    draft.narrowed += (step.fit for step in steps if step.fit)
    draft.adds_imputer |= any(s.stand_in and s.stand_in.name == "SimpleImputer" for s in steps)


def worker_code(draft: Draft, step: Step, at: Statement) -> str:
    """The step's object, or the call that makes it."""
    if step.stand_in is None:
        return draft.script.code(step.worker)
    if isinstance(step.result, cst.Call):
        drop_if_unused(draft, step.result.func)
    return stand_in_code(draft, step.stand_in, at)


def stand_in_code(draft: Draft, stand_in: StandIn, at: Statement) -> str:
    module, name, arguments, *_ = stand_in
    return f"{imported(draft, module, name, at)}({arguments})"


def is_repeatable(made: cst.Call) -> bool:
    """Whether what this call makes learns the same each time that it is given the same rows."""
    return bool(_REPEATABLE.search(callee(made))) or "random_state" in keywords(made)


def takes_new_rows(script: Script, case: Case, fit: cst.Call | None) -> bool:
    """Whether what this call fits can transform rows that it has not seen, and leaves them be."""
    for step in case.steps_at(fit):
        made = step.made_at.code() if step.made_at else ""
        if step.name.endswith(_WITHOUT_TRANSFORM) or "copy=False" in made.replace(" ", ""):
            return False
        is_opened = step.made_at is not None and step.made_at.node in case.opened
        if step.kind == "categories" and not (is_open(step) or is_opened):
            return False
    worker = receiver(fit)
    return script.callee(worker and constructor(script, worker)) not in (
        "LabelEncoder",
        "LabelBinarizer",
    )


def is_cross_fitted(case: Case, fit: cst.Call) -> bool:
    """A target encoder's `fit_transform`, unlike `transform`, takes figures from other folds."""
    steps = case.steps_at(fit)
    return callee(fit) != "fit" and any("Encoder" in each.name and each.labels for each in steps)


def through_culprit(
    script: Script, case: Case, tables: Iterable[_Table]
) -> list[tuple[_Table, list[Step]]]:
    """The tables that have just come through the culprit, each with all its steps."""
    found = ((table, steps_behind(script, table)) for table in tables)
    return [(table, steps) for table, steps in found if any(s.holds(case.node) for s in steps)]


def runs_from_culprit(script: Script, case: Case, steps: list[Step]) -> list[list[Step]]:
    """The runs that hold the culprit and can be fitted elsewhere, longest first."""
    usable = len(steps)
    while usable and steps[usable - 1].fits_source:
        if not takes_new_rows(script, case, steps[usable - 1].fit):
            break
        usable -= 1
    culprit = known(next((n for n, step in enumerate(steps) if step.holds(case.node)), None))
    workers = [name_of(step.worker) for step in steps[usable:] if name_of(step.worker)]
    require(culprit >= usable and len(workers) == len(set(workers)))
    return [steps[first:] for first in range(usable, culprit + 1)]


def statements_of(steps: Iterable[Step]) -> list[Statement]:
    found = {statement for step in steps for statement in step.statements}
    return sorted(found, key=lambda statement: statement.index)


def other_uses(
    script: Script, steps: list[Step], rewritten: Iterable[cst.CSTNode]
) -> tuple[list[cst.Name], list[cst.Name]]:
    """Reads of the steps' results, and of their fitted objects, that the steps do not make."""
    outline, own = script.outline, statements_of(steps)
    inside = {id(each) for node in rewritten for each in walk(node)}
    workers = {name_of(step.worker) for step in steps if not step.resamples}

    def others(pairs: Iterable[tuple[str, Statement]]) -> list[cst.Name]:
        reads = (read for name, after in pairs for read in outline.uses(name, after))
        return [r for r in reads if id(r) not in inside and outline.statement(r) not in own]

    return (
        others((name, each) for each in own for name in each.binds - workers),
        others(
            (name_of(step.worker), outline.statement(step.fit))
            for step in steps
            if step.fit and name_of(step.worker) in workers
        ),
    )


def survives(script: Script, node: Expression, at: Statement, gone: list[Statement]) -> bool:
    """Whether an expression would give the same at `at`, once these statements are removed."""
    outline, start = script.outline, script.outline.statement(node)
    for name in (read.value for read in reads_in(start, node)):
        if any(each not in gone for each in outline.rebindings(name, start, at)):
            return False
        changes = (change for _, change in outline.changes(name, start, at))
        if any(name != name_of(root(node)) or may_touch(change, node) for change in changes):
            return False
    return True


def raw_labels(script: Script, steps: list[Step], labels: Expression | None) -> Expression | None:
    """The labels before any resampling. Each step that is given labels must be given these."""
    for step in reversed(steps):
        if step.resamples:
            name, made = known(labels), step.statements[0]
            require(name_of(name) == name_of(elements(made.target)[1]))
            user = script.outline.statement(name)
            require(script.outline.definition(name_of(name), user) is made)
            require(not script.outline.changes(name_of(name), made, user))
            labels = known(step.labels)
        elif step.labels is not None:
            require(shape(step.labels) == shape(known(labels)))
            require(is_unchanged(script, step.labels, script.outline.statement(known(labels))))
    return labels

"""Tries the strategies of a finding's rule in turn, and keeps the first that applies."""

from __future__ import annotations

from contextlib import suppress
from importlib import import_module

from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.run import Analysis
from splitlint.base.findings import Fix
from splitlint.fixes.case import Case, Strategy
from splitlint.fixes.changed_values import require_only_scores_change
from splitlint.fixes.draft import Draft
from splitlint.fixes.imports import write_imports
from splitlint.fixes.other_modules import OtherModules
from splitlint.fixes.preconditions import Declined
from splitlint.fixes.script import Script
from splitlint.sources.inquiry import Inquiry
from splitlint.syntax.parsed import ParsedFile

# Each costs time in step with the file's length.
MOST_PLANS = 100

# By name, so that a check imports only those that it needs.
_MOVE, _WRAP = "below_split.move_below_split", "pipelines.wrap_in_pipeline"
_MARK, _IMPUTE_MARK = "gaps.mark_gaps", "gaps.impute_mark"
_LIFT = "models.move_into_models"
_WRAP_PART = "pipelines.wrap_from_training_part"
_PART = "training.learn_from_training_part"
_BORROW = (
    "borrowing.share_statistic",
    "borrowing.borrow_statistic",
    "borrowing.borrow_group_statistic",
)
STRATEGIES = {
    "SPL101": (
        _MOVE,
        _PART,
        "narrowing.narrow_fit",
        _WRAP_PART,
        _IMPUTE_MARK,
        _LIFT,
    ),
    "SPL102": (
        _MOVE,
        _PART,
        "narrowing.narrow_statistic",
        "narrowing.narrow_group_statistic",
        "narrowing.narrow_bins",
        "narrowing.narrow_function",
        *_BORROW,
        _MARK,
        _LIFT,
    ),
    "SPL103": (
        _WRAP,
        "fold_loops.fit_in_loop",
        _MARK,
        _IMPUTE_MARK,
        _LIFT,
    ),
    "SPL104": ("refits.reuse_transformer", *_BORROW),
    "SPL201": (_MOVE, _WRAP, "fold_loops.resample_in_loop", "copies.keep_copies_together"),
    "SPL202": ("training.fit_on_training_part",),
    "SPL301": ("time_splits.split_forward",),
    "SPL302": ("time_splits.fold_forward",),
    "SPL303": ("time_splits.sort_by_time",),
    "SPL304": ("look_ahead.make_trailing",),
    "SPL401": ("group_splits.split_by_entity",),
    "SPL402": ("group_splits.honour_groups",),
    "SPL501": ("choosing.choose_by_folds",),
    "SPL503": ("choosing.watch_validation_part",),
    "SPL601": ("features.drop_features",),
    "SPL602": ("features.drop_features",),
    "SPL603": ("features.drop_features",),
}


def plan(
    file: ParsedFile, analysis: Analysis, diagnoses: list[Diagnosis], inquiry: Inquiry
) -> list[Fix | None]:
    """A fix or None for each diagnosis. Fixes edit only this file."""
    own = [each for each in diagnoses if each.code in STRATEGIES and each.site.file is file]
    # A marimo cell names its inputs and outputs, which an edit would have to keep in step.
    if not own or "marimo.App" in file.document.text:
        return [None] * len(diagnoses)
    script = Script(file, OtherModules(file.document, inquiry))
    # From the top, so that what several fixes need is inserted above the first of them.
    own.sort(key=lambda each: (file.span(each.site.node), each.code, each.cause.column))
    fixes = {id(each): _first_fix(script, Case(each, analysis)) for each in own[:MOST_PLANS]}
    return [fixes.get(id(each)) for each in diagnoses]


def _first_fix(script: Script, case: Case) -> Fix | None:
    for strategy in map(_strategy, STRATEGIES[case.diagnosis.code]):
        with suppress(Declined, RecursionError), script.attempt():
            draft = Draft(script)
            draft.is_safe = case.diagnosis.confidence != "low"
            titles = [_write(draft, strategy, each) for each in case.with_accomplices()]
            require_only_scores_change(draft, case)
            write_imports(draft)
            return draft.finish(titles[0])
    return None


def _write(draft: Draft, strategy: Strategy, case: Case) -> str:
    own = Draft(draft.script)
    title = strategy(own, case)
    draft.adopt(own)
    return title


def _strategy(name: str) -> Strategy:
    module, _, function = name.rpartition(".")
    strategy: Strategy = getattr(import_module(f"{__package__}.{module}"), function)
    return strategy

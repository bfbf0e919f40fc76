"""Tries the strategies of a finding's rule in turn, and keeps the first that applies."""

from __future__ import annotations

from contextlib import suppress

from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.run import Analysis
from splitlint.base.findings import Fix
from splitlint.fixes.edit.case import Case, Strategy
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.edit.imports import write_imports
from splitlint.fixes.program.other_modules import OtherModules
from splitlint.fixes.program.preconditions import Declined
from splitlint.fixes.program.script import Script
from splitlint.fixes.safety.changed_values import require_only_scores_change
from splitlint.fixes.strategies.choose_on_training_rows import (
    choose_by_folds,
    watch_validation_part,
)
from splitlint.fixes.strategies.drop_feature import drop_features
from splitlint.fixes.strategies.fill_with_constant import impute_mark, mark_gaps
from splitlint.fixes.strategies.fit_on_training_rows import (
    narrow_bins,
    narrow_fit,
    narrow_function,
    narrow_group_statistic,
    narrow_statistic,
)
from splitlint.fixes.strategies.group_copies import keep_copies_together
from splitlint.fixes.strategies.group_split import honour_groups, split_by_entity
from splitlint.fixes.strategies.move_below_split import move_below_split
from splitlint.fixes.strategies.move_into_fold_loop import fit_in_loop, resample_in_loop
from splitlint.fixes.strategies.move_into_models import move_into_models
from splitlint.fixes.strategies.pass_training_part import (
    fit_on_training_part,
    learn_from_training_part,
)
from splitlint.fixes.strategies.reuse_statistic import (
    borrow_group_statistic,
    borrow_statistic,
    share_statistic,
)
from splitlint.fixes.strategies.reuse_transformer import reuse_transformer
from splitlint.fixes.strategies.time_split import fold_forward, sort_by_time, split_forward
from splitlint.fixes.strategies.trailing_feature import make_trailing
from splitlint.fixes.strategies.wrap_in_pipeline import wrap_from_training_part, wrap_in_pipeline
from splitlint.sources.inquiry import Inquiry
from splitlint.syntax.parsed import ParsedFile

# Each costs time in step with the file's length.
MOST_PLANS = 100

STRATEGIES: dict[str, tuple[Strategy, ...]] = {
    "SPL101": (
        move_below_split,
        learn_from_training_part,
        narrow_fit,
        wrap_from_training_part,
        impute_mark,
        move_into_models,
    ),
    "SPL102": (
        move_below_split,
        learn_from_training_part,
        narrow_statistic,
        narrow_group_statistic,
        narrow_bins,
        narrow_function,
        share_statistic,
        borrow_statistic,
        borrow_group_statistic,
        mark_gaps,
        move_into_models,
    ),
    "SPL103": (wrap_in_pipeline, fit_in_loop, mark_gaps, impute_mark, move_into_models),
    "SPL104": (reuse_transformer, share_statistic, borrow_statistic, borrow_group_statistic),
    "SPL201": (move_below_split, wrap_in_pipeline, resample_in_loop, keep_copies_together),
    "SPL202": (fit_on_training_part,),
    "SPL301": (split_forward,),
    "SPL302": (fold_forward,),
    "SPL303": (sort_by_time,),
    "SPL304": (make_trailing,),
    "SPL401": (split_by_entity,),
    "SPL402": (honour_groups,),
    "SPL501": (choose_by_folds,),
    "SPL503": (watch_validation_part,),
    "SPL601": (drop_features,),
    "SPL602": (drop_features,),
    "SPL603": (drop_features,),
}


def plan(
    file: ParsedFile, analysis: Analysis, diagnoses: list[Diagnosis], inquiry: Inquiry
) -> list[Fix | None]:
    """A fix or None for each diagnosis. Fixes edit only this file."""
    own = [each for each in diagnoses if each.code in STRATEGIES and each.site.file is file]
    own = [each for each in own if not file.is_excerpt(each.site.node)]  # Queries get no fix.
    # A marimo cell names its inputs and outputs, which an edit would have to keep in step.
    if not own or "marimo.App" in file.document.text:
        return [None] * len(diagnoses)
    script = Script(file, OtherModules(file.document, inquiry))
    # From the top, so that what several fixes need is inserted above the first of them.
    own.sort(key=lambda each: (file.span(each.site.node), each.code, each.cause.column))
    fixes = {id(each): _first_fix(script, Case(each, analysis)) for each in own[:MOST_PLANS]}
    return [fixes.get(id(each)) for each in diagnoses]


def _first_fix(script: Script, case: Case) -> Fix | None:
    for strategy in STRATEGIES[case.diagnosis.code]:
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

"""Tries the strategies of a finding's rule in turn, and keeps the first that applies."""

from __future__ import annotations

from contextlib import suppress

from splitlint.base.findings import Fix
from splitlint.fixes.below_split import move_below_split
from splitlint.fixes.borrowing import borrow_group_statistic, borrow_statistic, share_statistic
from splitlint.fixes.case import Case, Strategy
from splitlint.fixes.choosing import choose_by_folds, watch_validation_part
from splitlint.fixes.copies import keep_copies_together
from splitlint.fixes.draft import Draft
from splitlint.fixes.features import drop_features
from splitlint.fixes.fold_loops import fit_in_loop, resample_in_loop
from splitlint.fixes.group_splits import honour_groups, split_by_entity
from splitlint.fixes.look_ahead import make_trailing
from splitlint.fixes.narrowing import narrow_fit, narrow_group_statistic, narrow_statistic
from splitlint.fixes.pipelines import wrap_in_pipeline
from splitlint.fixes.preconditions import Declined
from splitlint.fixes.refits import reuse_transformer
from splitlint.fixes.script import Script
from splitlint.fixes.time_splits import fold_forward, sort_by_time, split_forward
from splitlint.fixes.training import fit_on_training_part
from splitlint.rules.analysis import Analysis
from splitlint.rules.diagnosis import Diagnosis
from splitlint.syntax.parsed import ParsedFile

_BORROWING = (share_statistic, borrow_statistic, borrow_group_statistic)
STRATEGIES: dict[str, tuple[Strategy, ...]] = {
    "SPL101": (move_below_split, narrow_fit),
    "SPL102": (move_below_split, narrow_statistic, narrow_group_statistic, *_BORROWING),
    "SPL103": (wrap_in_pipeline, fit_in_loop),
    "SPL104": (reuse_transformer, *_BORROWING),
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


def plan(file: ParsedFile, analysis: Analysis, diagnoses: list[Diagnosis]) -> list[Fix | None]:
    """A fix or None for each diagnosis. Fixes edit only this file."""
    own = [each for each in diagnoses if each.code in STRATEGIES and each.site.file is file]
    # A marimo cell names its inputs and outputs, which an edit would have to keep in step.
    if not own or file.problems or "marimo.App" in file.document.text:
        return [None] * len(diagnoses)
    script = Script(file)
    # From the top, so that what several fixes need is inserted above the first of them.
    own.sort(key=lambda each: (file.span(each.site.node), each.code, each.cause.column))
    fixes = {id(each): _first_fix(script, Case(each, analysis)) for each in own}
    return [fixes.get(id(each)) for each in diagnoses]


def _first_fix(script: Script, case: Case) -> Fix | None:
    for strategy in STRATEGIES[case.diagnosis.code]:
        with suppress(Declined), script.attempt():
            draft = Draft(script)
            draft.is_safe = case.diagnosis.confidence != "low"
            titles = [_write(draft, strategy, each) for each in case.with_accomplices()]
            return draft.finish(titles[0])
    return None


def _write(draft: Draft, strategy: Strategy, case: Case) -> str:
    own = Draft(draft.script)
    title = strategy(own, case)
    draft.adopt(own)
    return title

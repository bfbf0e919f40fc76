"""Grades an edit by the values that it changes: safe, unsafe, or not to be made."""

from __future__ import annotations

from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft, Reach
from splitlint.fixes.program.preconditions import Declined, because, require
from splitlint.fixes.safety import harmless_uses as harmless
from splitlint.fixes.safety.empty_columns import require_empty_column_to_pass
from splitlint.fixes.safety.uses import Uses


def require_only_scores_change(draft: Draft, case: Case) -> None:
    """A fix stays safe if so. If not, it is unsafe where later code is sure to run as before."""
    if case.rule.family == "overlap" and _seeds_a_global_generator(draft):
        draft.is_safe = False  # A sampler draws less for fewer rows, so every later draw differs.
    if draft.reach is Reach.NUMBERS and not draft.is_safe:
        return
    try:
        with because("code that is not analysed may read a value that the edit changes"):
            require(harmless.REFLECTION.isdisjoint(draft.outline.readers))
            require("autolog" not in draft.script.text)  # MLflow then saves every fitted model.
            require(not draft.script.file.problems)
        with because("a value that the edit changes is kept for other code"):
            Uses(draft, case).judge_all()
    except Declined:
        if draft.reach is not Reach.NUMBERS:
            raise
        draft.is_safe = False
    try:
        if draft.is_safe:
            require_empty_column_to_pass(draft, case)
    except Declined:
        draft.is_safe = False


def _seeds_a_global_generator(draft: Draft) -> bool:
    """As `np.random.seed(0)` does."""
    return any(draft.script.callee(each.value) == "seed" for each in draft.outline.statements)

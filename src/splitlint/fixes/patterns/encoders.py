"""Lets a one-hot encoder take values that the training rows lack."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.events import Learn
from splitlint.fixes.edit.case import Case
from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.patterns.equivalent_transformers import is_from_scikit_learn
from splitlint.fixes.program.expressions import argument, has_stars, keywords, string
from splitlint.fixes.program.script import Script


def with_open_encoders(draft: Draft, case: Case) -> Case:
    """For those that the culprit fits. The fix is then unsafe, as a column may go missing."""
    opened = set()
    for step in case.steps_at(case.node):
        site = step.made_at
        if site and site.file is draft.script.file and step.name.endswith("OneHotEncoder"):
            made = site.node
            if isinstance(made, cst.Call) and _can_be_opened(draft.script, made):
                draft.set_arguments(made, handle_unknown=draft.script.quoted("ignore"))
                draft.is_safe = False
                opened.add(made)
    return case._replace(opened=frozenset(opened))


def _can_be_opened(script: Script, made: cst.Call) -> bool:
    """Other libraries' classes of this name lack the setting, or give it other values."""
    is_unset = not has_stars(made) and "handle_unknown" not in keywords(made)
    return is_unset and is_from_scikit_learn(script, made)


def is_open(encoder: Learn) -> bool:
    """Whether it is told to take a value that it was not fitted on."""
    made = encoder.made_at.node if encoder.made_at else None
    setting = argument(made, None, "handle_unknown") if isinstance(made, cst.Call) else None
    return string(setting) not in (None, "error")

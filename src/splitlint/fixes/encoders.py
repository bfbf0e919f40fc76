"""Lets a one-hot encoder take values that the training rows lack."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.case import Case
from splitlint.fixes.draft import Draft
from splitlint.fixes.nodes import has_stars, keywords


def with_open_encoders(draft: Draft, case: Case) -> Case:
    """For those that the culprit fits. The fix is then unsafe, as a column may go missing."""
    opened = set()
    for step in case.steps_at(case.node):
        site = step.made_at
        if site and site.file is draft.script.file and step.name.endswith("OneHotEncoder"):
            made = site.node
            if isinstance(made, cst.Call) and _refuses_new_values(made):
                draft.set_arguments(made, handle_unknown=draft.script.quoted("ignore"))
                draft.is_safe = False
                opened.add(made)
    return case._replace(opened=frozenset(opened))


def _refuses_new_values(made: cst.Call) -> bool:
    return not has_stars(made) and "handle_unknown" not in keywords(made)

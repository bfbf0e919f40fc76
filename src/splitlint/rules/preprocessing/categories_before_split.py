"""SPL105: only the list of categories is learned from held-out rows."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.queries.learned_steps import leaks
from splitlint.analysis.wording import held_out, quoted, trained


def check(study: Study) -> Iterator[Diagnosis]:
    for leak in study.ask(leaks):
        if leak.step.kind == "categories":
            yield leak.diagnosis(
                "SPL105",
                f"{quoted(leak.step.site.code())} takes its categories from rows that are held "
                f"out as {held_out(leak.first)}",
                "learns which categories exist",
                f"Fit an encoder on {trained(leak.first)}, and tell it how to treat unseen values.",
            )

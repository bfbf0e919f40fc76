"""SPL101: a transformer fitted on rows that are held out."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.queries.learned_steps import leaks
from splitlint.analysis.wording import held_out, trained


def check(study: Study) -> Iterator[Diagnosis]:
    for leak in study.ask(leaks):
        if leak.mistake == "before-split" and leak.step.kind in ("transformer", "model"):
            first = leak.first
            when = "later " if first.split else ""
            shapes = "shapes the features, and " * (leak.step.kind == "model")
            yield leak.diagnosis(
                "SPL101",
                f"{leak.what} {shapes}learns from rows that are {when}held out as "
                f"{held_out(first)}",
                "learns from held-out rows" if leak.step.rows.any_parts else "learns from all rows",
                f"Split first, fit {leak.what} on {trained(first)}, then transform both parts.",
            )

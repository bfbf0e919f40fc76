"""SPL104: a transformer or statistic fitted again on the held-out part."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.queries.learned_steps import leaks
from splitlint.analysis.wording import held_out, trained


def check(study: Study) -> Iterator[Diagnosis]:
    for leak in study.ask(leaks):
        if leak.mistake == "refit" and leak.step.kind != "categories":
            first = leak.first
            if leak.step.kind == "statistic":
                verb, remedy = "computed", f"Compute it on {trained(first)}, and apply that value"
            else:
                verb, remedy = (
                    "fitted",
                    f"Fit {leak.what} on {trained(first)}, and apply only `transform`",
                )
            yield leak.diagnosis(
                "SPL104",
                f"{leak.what} is {verb} on {held_out(first)}, so the model is given rows that "
                "were prepared differently from its training rows",
                "learns from the held-out rows",
                f"{remedy} to {held_out(first)}.",
            )

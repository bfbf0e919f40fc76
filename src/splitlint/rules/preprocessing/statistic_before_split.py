"""SPL102: a statistic taken by hand over rows that are held out."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.queries.learned_steps import leaks
from splitlint.analysis.wording import held_out, trained


def check(study: Study) -> Iterator[Diagnosis]:
    for leak in study.ask(leaks):
        if leak.mistake == "before-split" and leak.step.kind == "statistic":
            first = leak.first
            yield leak.diagnosis(
                "SPL102",
                f"{leak.what} shapes the features, and is computed over rows that are held out "
                f"as {held_out(first)}",
                "computed over held-out rows too",
                f"Split first, compute it on {trained(first)}, then apply it to both parts.",
            )

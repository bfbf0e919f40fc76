"""SPL503: early stopping or checkpointing watches the test rows."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.queries.choices import spent_tests


def check(study: Study) -> Iterator[Diagnosis]:
    for spent in study.ask(spent_tests):
        if spent.choice.how == "stopping":
            yield spent.diagnosis(
                study,
                "SPL503",
                f"training is stopped or steered by its score on {spent.rows}, so that score is "
                "optimistic",
                "watches the test rows",
                f"Watch a validation part of the training rows, and keep {spent.rows} for the end.",
            )

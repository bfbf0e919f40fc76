"""SPL501: the best of several test scores is picked."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.queries.choices import spent_tests


def check(study: Study) -> Iterator[Diagnosis]:
    for spent in study.ask(spent_tests):
        if spent.choice.how == "best":
            yield spent.diagnosis(
                study,
                "SPL501",
                f"the best of several scores on {spent.rows} is picked, so it overstates how "
                "the winner will do on new rows",
                "picks by test score",
                f"Choose by cross-validation or a validation part, then score {spent.rows} once.",
            )

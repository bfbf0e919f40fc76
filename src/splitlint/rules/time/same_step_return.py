"""SPL307: a position earns the return of the step whose close decided it."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds
from splitlint.analysis.wording import quoted
from splitlint.domain.events import Training
from splitlint.domain.evidence import FlowSign
from splitlint.domain.time_events import SameStepReturn


def check(study: Study) -> Iterator[Diagnosis]:
    for each in study.trace.all(SameStepReturn):
        if any(each in training.features.facts for training in study.trace.all(Training)):
            continue  # The product is a feature, and no backtest.
        spoiled = (a for a in study.assessments if any(s.site == each.site for s in a.scores))
        yield Diagnosis(
            "SPL307",
            Grounds.of(FlowSign.SAME_STEP_RETURN),
            f"in {quoted(each.site.code())}, a position that is decided from a step's "
            f"`{each.column}` earns the return that ends at that `{each.column}`",
            each.site,
            "earns a return that is already over",
            "Shift the position by one step, with `shift(1)`.",
            (),
            Cause(each, tuple(spoiled)),
        )

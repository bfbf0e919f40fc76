"""SPL103: a step that learns once, from the rows of every fold."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.queries.learned_steps import leaks


def check(study: Study) -> Iterator[Diagnosis]:
    for leak in study.ask(leaks):
        if leak.mistake == "outside-folds" and leak.step.kind != "categories":
            is_by_hand = leak.first.split is not None and leak.first.split.loop is not None
            where = "the loop" if is_by_hand else "a `Pipeline` with the model"
            shapes = "shapes the features, and " * (leak.step.kind != "transformer")
            yield leak.diagnosis(
                "SPL103",
                f"{leak.what} {shapes}learns from every fold before one is held out",
                "learns once, from all folds",
                f"Move {leak.what} into {where}, so that each fold learns from its training rows.",
            )

"""SPL603: a column that is declared unavailable reaches the model."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis, Grounds
from splitlint.analysis.queries.targets import by_feature, diagnosis, label_columns, origins
from splitlint.domain.events import Training
from splitlint.domain.evidence import FlowSign
from splitlint.domain.facts import of_type
from splitlint.domain.rows import Source


def check(study: Study) -> Iterator[Diagnosis]:
    def unavailable(training: Training) -> list[str]:
        features = training.features
        read = {column for column, offset in origins(features.facts) if offset >= 0}
        is_cut = any(name.startswith("#") for name in features.dropped)
        is_cut = is_cut or not of_type(Source, features.rest or ())  # A test has picked the others.
        return [
            name
            for name in study.task.unavailable_columns
            if features.exact
            and (
                name in read or name in features.columns or (features.may_have(name) and not is_cut)
            )
            and name not in label_columns(training)
        ]

    for found in by_feature(study, unavailable) if study.task.unavailable_columns else ():
        name = found[0]
        yield diagnosis(
            "SPL603",
            Grounds.of(FlowSign.UNAVAILABLE_COLUMN),
            found,
            f"`{name}` is declared unavailable when predictions are made, yet reaches the model",
            f"Drop `{name}`, and whatever is computed from it, from the features.",
        )

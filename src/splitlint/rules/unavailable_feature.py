"""SPL603: a column that is declared unavailable reaches the model."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.flow.trace import Training
from splitlint.rules.diagnosis import Diagnosis
from splitlint.rules.study import Study
from splitlint.rules.targets import by_feature, diagnosis, label_columns, origins


def check(study: Study) -> Iterator[Diagnosis]:
    def unavailable(training: Training) -> list[str]:
        features = training.features
        read = {column for column, offset in origins(features.facts) if offset >= 0}
        return [
            name
            for name in study.task.unavailable_columns
            if features.exact
            and (name in read or features.may_have(name))
            and name not in label_columns(training)
        ]

    for found in by_feature(study, unavailable) if study.task.unavailable_columns else ():
        name, features = found[0], found[1][0].training.features
        is_named = any(name == column for column, _ in origins(features.facts))
        yield diagnosis(
            "SPL603",
            "high" if is_named or name in features.columns else "medium",
            found,
            f"`{name}` is declared unavailable when predictions are made, yet reaches the model",
            f"Drop `{name}`, and whatever is computed from it, from the features.",
        )

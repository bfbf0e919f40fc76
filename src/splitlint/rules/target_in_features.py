"""SPL601: the label column is still among the features."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.rules.diagnosis import Diagnosis
from splitlint.rules.study import Study
from splitlint.rules.targets import by_feature, diagnosis, label_columns, shown


def check(study: Study) -> Iterator[Diagnosis]:
    for found in by_feature(study, label_columns):
        label = shown(found[0])
        yield diagnosis(
            "SPL601",
            "high",
            found,
            f"the label, {label}, is still among the features",
            f"Drop {label} from the features.",
        )

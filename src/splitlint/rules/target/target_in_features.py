"""SPL601: the label column is still among the features."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.queries.given_labels import labels_given_at_test_time
from splitlint.analysis.queries.horizons import series_among_regressors
from splitlint.analysis.queries.targets import (
    by_feature,
    diagnosis,
    label_columns,
    label_in_feature,
    origins,
    shown,
)
from splitlint.domain.events import Training
from splitlint.domain.facts import TurnRows, of_type


def _window_holds_label(training: Training) -> list[str]:
    """A window over the label's own series that runs up to the row which it is to predict."""
    features, labels = training.features, training.labels
    if labels is None or not labels.name or labels.name != features.name or not features.is_windows:
        return []
    windows, targets = (of_type(TurnRows, data.facts) for data in (features, labels))
    is_inside = any(
        window.loop is target.loop
        and window != target
        and target.last.minus(window.last).sign() in (0, -1)
        for window in windows
        for target in targets
    )
    is_same_series = origins(features.facts) == origins(labels.facts)
    return [labels.name] if is_inside and is_same_series else []


def check(study: Study) -> Iterator[Diagnosis]:
    yield from labels_given_at_test_time(study)
    for found in by_feature(
        study,
        lambda each: (
            label_columns(each) or _window_holds_label(each) or series_among_regressors(each)
        ),
    ):
        label = shown(found[0])
        yield diagnosis(
            "SPL601",
            label_in_feature(found[1]),
            found,
            f"the label, {label}, is still among the features",
            f"Drop {label} from the features.",
        )

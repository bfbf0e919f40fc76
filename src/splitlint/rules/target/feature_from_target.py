"""SPL602: a feature is computed from the same row's label, or the label from features."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis, Note
from splitlint.analysis.queries.targets import (
    by_feature,
    diagnosis,
    holds_unnamed,
    label_columns,
    origins,
    same_row_label,
    shown,
)
from splitlint.base.findings import Confidence
from splitlint.domain.events import Learn, Training
from splitlint.domain.facts import SUMMARISED, Facts, Origin, Written, of_type
from splitlint.domain.table import Data
from splitlint.hints.words import is_look_up_key


def revealing_columns(training: Training) -> list[str]:
    labels, features = same_row_label(training), training.features
    if labels is None or len(labels.columns) > 1 or label_columns(training):
        return []
    needed = origins(labels.facts)
    if any(offset for _, offset in needed):
        return []  # A label from other rows; SPL304 reports features that look ahead as it does.
    keys = training.unique_by.union(source.key or "" for source in features.rows.sources)
    if all(name in keys or (name != labels.name and is_look_up_key(name)) for name, _ in needed):
        return []  # The label was looked up by the rows' key, which tells nothing by itself.
    derived = [name for name, facts in features.columns.items() if _holds_all(facts, labels.facts)]
    raw = [
        origin.column
        for origin in of_type(Origin, labels.facts)
        if holds_unnamed(features, origin)
        or origins(features.columns.get(origin.column, frozenset())) == {(origin.column, 0)}
    ]
    return derived or (sorted(set(raw))[:1] if set(raw) == {name for name, _ in needed} else [])


def _holds_all(feature: Facts, label: Facts) -> bool:
    """Columns of one name are not the same column if they come from different tables."""
    held = of_type(Origin, feature)
    return all(
        any(
            own[:2] == needed[:2]
            and (not own.tables or not needed.tables or own.tables & needed.tables)
            for own in held
        )
        for needed in of_type(Origin, label)
    )


def _is_sure(feature: Facts, labels: Data) -> bool:
    needed = origins(labels.facts)
    if SUMMARISED in labels.facts and (labels.name, 0) not in needed:
        return False  # A summary's only origins are its keys, which all of its columns share.
    own = (step for step in of_type(Learn, labels.facts - feature) if step.kind == "statistic")
    if any(not origins(step.data.facts) <= needed for step in own):
        return False  # The label also sums up a column that the feature knows nothing of.
    # A group's total less the row's own label is a total of the other rows.
    steps = [step for step in of_type(Learn, feature) if step.by and labels.name not in step.by]
    has_total = any(step.is_total for step in steps)
    return not has_total or not any(needed <= origins(step.data.facts) for step in steps)


def check(study: Study) -> Iterator[Diagnosis]:
    for found in by_feature(study, revealing_columns):
        name, training = found[0], found[1][0].training
        labels = training.labels or training.features
        label = shown(labels.name) if labels.name else "the label"
        own = training.features.columns.get(name, frozenset())
        inputs = sorted(column for column, _ in origins(labels.facts))
        confidence: Confidence = "high" if _is_sure(own, labels) else "low"
        if name in inputs:
            listed = " and ".join(map(shown, inputs))
            message = f"{label} is computed from {listed}, which the model is given"
            remedy, own = f"Drop {listed} from the features.", labels.facts
        else:
            message = f"feature {shown(name)} is computed from the same row's {shown(inputs[0])}"
            message += ", which is the label" if inputs == [labels.name] else f", as {label} is"
            remedy = f"Drop {shown(name)}, or compute it from earlier rows only."
        made = [e for e in of_type(Written, own) if e.column in (name, labels.name)]
        notes = [Note("evidence", "computed here", each.site) for each in made]
        yield diagnosis("SPL602", confidence, found, message, remedy, *notes)

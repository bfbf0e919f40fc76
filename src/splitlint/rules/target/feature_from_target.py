"""SPL602: a feature is computed from the same row's label, or the label from features."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Study
from splitlint.analysis.diagnosis import Diagnosis, Note
from splitlint.analysis.queries.targets import (
    by_feature,
    diagnosis,
    label_in_feature,
    origins,
    revealing_columns,
    shown,
)
from splitlint.domain.doubts import Reason
from splitlint.domain.events import Learn
from splitlint.domain.facts import SUMMARISED, Facts, Written, of_type
from splitlint.domain.table import Data


def _is_sure(feature: Facts, labels: Data) -> bool:
    needed = origins(labels.facts)
    if SUMMARISED in labels.facts and (labels.name, 0) not in needed:
        return False  # All columns of `groupby("id").mean()` come from `id`, and say no more.
    own = (step for step in of_type(Learn, labels.facts - feature) if step.kind == "statistic")
    if any(not origins(step.data.facts) <= needed for step in own):
        return False  # The label also sums up a column that the feature knows nothing of.
    # `groupby("id").y.transform("sum") - df.y` is a total of the other rows.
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
        grounds = label_in_feature(found[1]).doubted(
            Reason.MAY_NOT_REVEAL, training.site, name, when=not _is_sure(own, labels)
        )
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
        yield diagnosis("SPL602", grounds, found, message, remedy, *notes)

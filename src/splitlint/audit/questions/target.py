"""What is predicted and for whom."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.confidence import is_firm
from splitlint.analysis.coverage import Loss
from splitlint.analysis.queries.targets import shown
from splitlint.audit.cases import AuditCase
from splitlint.audit.display_names import at, listed, new_ones
from splitlint.audit.questions.split import TIME_RULES
from splitlint.audit.records import Point
from splitlint.audit.remedies import SAME_POPULATION
from splitlint.domain.events import Training
from splitlint.domain.evidence import Evidence
from splitlint.domain.facts import Origin, of_type
from splitlint.domain.rows import Source
from splitlint.domain.table import Data

_POPULATIONS = {"future": "later dates", "same-population": SAME_POPULATION}
_READ_FEATURES = "Check by hand that no input gives the label away, or pick both by column name."


def target_points(case: AuditCase) -> Iterator[Point]:
    yield from _population(case)
    if case.training is None:
        yield case.unknown("The training was not seen, so the label is unknown.", _READ_FEATURES)
    elif not case.faults("SPL6"):
        yield _label(case, case.training)
    yield from (point for lost, point in case.lost.items() if lost.loss is Loss.COLUMNS)
    yield from (point for point in case.faults("SPL6", "SPL3") if point.code not in TIME_RULES)


def _population(case: AuditCase) -> Iterator[Point]:
    task = case.study.task
    if task.predicts:
        aims = (_POPULATIONS.get(aim) or new_ones(*task.entity_columns) for aim in task.predicts)
        yield Point("sound", f"For {listed(aims)}, as declared.")
        return
    signs = [_sign(case, case.time, "later dates")] if case.time else []
    if case.split and case.group is not None:
        text = f"For {new_ones(case.group)}, inferred: the split keeps groups together."
        signs.append(Point("sound", text, at(case.split.site)))
    elif case.entity and (case.entity.is_declared or not case.forecasts_known_ones):
        signs.append(_sign(case, case.entity, new_ones(case.entity.column)))
    text = f"Not declared. With no sign of time or of entities, {SAME_POPULATION} are assumed."
    where = at(case.split.site if case.split else case.evaluation.site)
    yield from signs or [Point("unknown", text, where, remedy=case.declaration)]


def _sign(case: AuditCase, evidence: Evidence, population: str) -> Point:
    if evidence.is_declared:
        return Point("sound", f"For {population}, as declared.")
    if is_firm(evidence):
        return Point("sound", f"For {population}, inferred: {evidence.reason}.", at(evidence.site))
    text = f"Not declared. Perhaps for {population}: {evidence.reason}."
    return Point("unknown", text, at(evidence.site), remedy=case.declaration)


def _label(case: AuditCase, training: Training) -> Point:
    features, labels, where = training.features, training.labels, at(training.site)
    if training.forecasts and labels is None:
        return Point("sound", "Predicts the series that it is trained on.", where)
    if not training.supervised or (labels == features and features.exact):  # An autoencoder.
        return Point("sound", "Learns without a label.", where)
    # A hand-written loop gives the labels to its loss alone, so they are met at the score.
    labels = labels or next((each.truth for each in reversed(case.scores) if each.truth), None)
    names = [name for name in labels.columns if name] if labels else []
    is_apart = labels is not None and not case.lost and _is_read_apart(labels, features)
    if labels and not names:
        names = sorted({origin.column for origin in of_type(Origin, labels.facts)} - {""})
    if not names:
        if is_apart:
            return Point("sound", "The labels are read apart from the features.", where)
        text = "The label's column is unknown, and so is whether the features give it away."
        return case.unknown(text, _READ_FEATURES, training.site)
    label = listed(map(shown, names))
    if not (features.exact or is_apart or features.dropped.issuperset(names)):
        text = (
            f"Predicts {label}. The choice of features could not be followed, and may include it."
        )
        return case.unknown(text, case.remedy_for(Loss.COLUMNS) or _READ_FEATURES, training.site)
    return Point("sound", f"Predicts {label}, which no feature was found to give away.", where)


def _is_read_apart(labels: Data, features: Data) -> bool:
    """`np.load("y.npy")` beside `np.load("x.npy")`"""
    own = _tables_in(labels)
    return bool(own) and own.isdisjoint(_tables_in(features))


def _tables_in(data: Data) -> set[Source]:
    named = (table for origin in of_type(Origin, data.facts) for table in origin.tables)
    return {*of_type(Source, data.facts), *named}

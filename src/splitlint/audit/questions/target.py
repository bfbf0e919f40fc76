"""What is predicted and for whom, and the declaration that the evidence suggests."""

from __future__ import annotations

import shlex
from collections.abc import Iterator

from splitlint.analysis.confidence import is_firm
from splitlint.analysis.queries.targets import shown
from splitlint.analysis.queries.task_evidence import strongest
from splitlint.audit.cases import AuditCase
from splitlint.audit.display_names import at, listed
from splitlint.audit.records import Declaration, Point
from splitlint.base.task import Task
from splitlint.domain.events import Training
from splitlint.domain.evidence import Evidence
from splitlint.domain.facts import Origin, of_type

_POPULATIONS = {"future": "later dates", "same-population": "more rows of the same population"}


def is_declared(task: Task) -> bool:
    return bool(task.predicts or task.time_column or task.entity_columns)


def new_ones(*columns: str | None) -> str:
    named = [shown(column) for column in columns if column]
    return f"new values of {listed(named)}" if named else "new entities"


def target_points(case: AuditCase) -> Iterator[Point]:
    faults = case.faults("SPL6", "SPL304")
    yield from _population(case)
    if case.training is None:
        yield Point("unknown", "The model's training was not seen, so its label is unknown.")
    elif not case.faults("SPL6"):
        yield _label(case.training)
    yield from faults


def _population(case: AuditCase) -> Iterator[Point]:
    task = case.study.task
    if task.predicts:
        aims = (_POPULATIONS.get(aim) or new_ones(*task.entity_columns) for aim in task.predicts)
        yield Point("sound", f"For {listed(aims)}, as declared.")
        return
    signs = [_sign(case.time, "later dates")] if case.time else []
    if case.split and case.group is not None:
        text = f"For {new_ones(case.group)}, inferred: the split keeps groups together."
        signs.append(Point("sound", text, at(case.split.site)))
    elif case.entity and (case.entity.is_declared or not _forecasts_known_ones(case)):
        signs.append(_sign(case.entity, new_ones(case.entity.column)))
    assumed = "Not declared. With no sign of time or of repeated entities, more rows of the same "
    yield from signs or [Point("unknown", f"{assumed}population are assumed.")]


def _forecasts_known_ones(case: AuditCase) -> bool:
    return is_firm(case.time) and not any(
        each.code == "SPL401" and each.confidence != "low" for each in case.diagnoses
    )


def _sign(evidence: Evidence, population: str) -> Point:
    if evidence.is_declared:
        return Point("sound", f"For {population}, as declared.")
    if is_firm(evidence):
        return Point("sound", f"For {population}, inferred: {evidence.reason}.", at(evidence.site))
    text = f"Not declared. Perhaps for {population}: {evidence.reason}."
    return Point("unknown", text, at(evidence.site))


def _label(training: Training) -> Point:
    features, labels, where = training.features, training.labels, at(training.site)
    if training.forecasts and labels is None:
        return Point("sound", "Predicts the series that it is trained on.", where)
    if not training.supervised:
        return Point("sound", "Learns without a label.", where)
    names = [name for name in labels.columns if name] if labels else []
    if labels and not names:
        names = sorted({origin.column for origin in of_type(Origin, labels.facts)} - {""})
    if not names:
        text = "The label's column is unknown, and so is whether the features give it away."
        return Point("unknown", text, where)
    label = listed(map(shown, names))
    if not features.exact and not features.dropped.issuperset(names):
        text = (
            f"Predicts {label}. The choice of features could not be followed, and may include it."
        )
        return Point("unknown", text, where)
    return Point("sound", f"Predicts {label}, which no feature was found to give away.", where)


def declarations(cases: list[AuditCase], task: Task) -> Iterator[Declaration]:
    """The best supported first. Weak signs give alternatives."""
    if is_declared(task) or not cases:
        return
    time = strongest(case.time for case in cases if case.time)
    entity = strongest(c.entity for c in cases if c.entity and not _forecasts_known_ones(c))
    keys = [case.group for case in cases if case.group is not None]
    firm_time = time.column if time and is_firm(time) else None
    firm_entity = entity.column if entity and is_firm(entity) else next(iter(keys), None)
    yield _declaration(firm_time, firm_entity)
    if time and firm_time is None:
        yield _declaration(time.column, firm_entity)
    if entity and firm_entity is None:
        yield _declaration(firm_time, entity.column)


def _declaration(time: str | None, entity: str | None) -> Declaration:
    """Each is a column's name, "" where it has none, or None if that is not the aim."""
    aims = {"future": "later dates"} if time is not None else {}
    if entity is not None:
        aims["new-entities"] = new_ones(entity)
    aims = aims or {"same-population": _POPULATIONS["same-population"]}
    words = [f"predicts={','.join(aims)}"]
    for key, column in (("time-column", time), ("entity-columns", entity)):
        # A comment has one line, and its lists no way to quote a comma.
        if column and column.isprintable() and "," not in column and not column.startswith("#"):
            words.append(f"{key}={shlex.quote(column)}")
    condition = f"If the model is for {listed(aims.values())}"
    return Declaration(condition, f"# splitlint: task {' '.join(words)}")

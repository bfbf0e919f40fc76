"""Whether a split keeps the rows apart, and suits the target in time and in entities."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.confidence import is_firm
from splitlint.analysis.queries.targets import shown
from splitlint.audit.cases import AuditCase
from splitlint.audit.display_names import at, listed, rows_name, split_manner, split_name
from splitlint.audit.records import Point
from splitlint.domain.events import Training
from splitlint.domain.row_relations import relation
from splitlint.domain.rows import Split

TIME_RULES = ("SPL301", "SPL302", "SPL303", "SPL305")
_COMPARE = "Check by hand that no row is both trained on and scored."
_SORT = "Sort the rows by their date and hold out the latest, or check their order by hand."
_GROUP = "Split by entity, as `GroupKFold` does, or check by hand that each is on one side."


def is_followed(split: Split) -> bool:
    return split.understood and split.kind != "unknown"


def is_in_time(case: AuditCase) -> bool:
    """Whether the held-out rows are known to be the later ones."""
    split = case.split
    if split is None or not is_followed(split) or case.faults("SPL303"):
        return False
    is_cut = split.kind in ("position", "forward")
    return split.by_time or (is_cut and split.data.order.kind in ("ascending", "descending"))


def split_points(case: AuditCase) -> Iterator[Point]:
    overlaps = case.faults("SPL2")
    if case.training is None:
        text = "The model's training was not seen, so it may have been trained on these rows."
        yield case.unknown(text, _COMPARE, case.evaluation.site)
        return
    if not any(point.verdict == "leaking" for point in overlaps):
        yield _separation(case, case.training)
    yield from overlaps
    for topic, faults, judge in (
        ("Time", case.faults(*TIME_RULES), _time),
        ("Entities", case.faults("SPL4"), _entities),
    ):
        for point in faults or ([judge(case)] if case.kind != "training-score" else []):
            yield point._replace(text=f"{topic}: {point.clause}")


def _separation(case: AuditCase, training: Training) -> Point:
    split, held_out, trained = case.split, case.use.rows, rows_name(training.rows)
    between = relation(training.rows, case.rows)
    if between == "overlapping":
        text = f"The model is scored on {held_out}, and may have been trained on rows among them."
        remedy = next((point.remedy for point in case.faults("SPL2")), None) or _COMPARE
        return case.unknown(text, remedy, training.site, case.evaluation.site)
    if split is None:
        sites = [source.site for source in case.rows.sources]
        if between == "apart" and not case.lost:
            text = f"Trained on {trained} and scored on {held_out}, which are read separately. "
            return Point("sound", f"{text}Rows that both hold cannot be seen in code.", at(*sites))
        text = f"No split was seen to keep the scored rows ({held_out}) out of training."
        return case.unknown(text, _COMPARE, *sites)
    manner = f"{split_name(split).capitalize()}, {split_manner(split)}"
    if between == "apart" and is_followed(split):
        return Point("sound", f"{manner}: no row is on both sides.", at(split.site))
    return case.unknown(f"{manner}: a row may be on both sides.", _COMPARE, split.site)


def _time(case: AuditCase) -> Point:
    split = case.split
    if case.time is None:
        if case.study.task.predicts:
            return Point("sound", "The declared target needs no order.")
        if split and is_followed(split) and case.use.origin_known:
            return Point("sound", "The code shows no order in time for the split to respect.")
    elif split and is_in_time(case):
        where = at(split.site, split.data.order.site)
        return Point("sound", "The held-out rows come after the training rows.", where)
    is_open = not (case.study.task.predicts or is_firm(case.time))
    text = "Whether the split respects an order in time is unknown."
    return case.unknown(text, case.declaration if is_open else _SORT, split.site if split else None)


def _entities(case: AuditCase) -> Point:
    split, task, entity = case.split, case.study.task, case.entity
    if task.predicts and "new-entities" not in task.predicts:
        return Point("sound", "The declared target allows an entity on both sides.")
    wanted = task.entity_columns or ((entity.column,) if entity and is_firm(entity) else ())
    if split and is_followed(split):
        where = at(split.site)
        key = split.key if split.key in wanted else case.group
        if key is not None and set(wanted) <= {key, ""}:
            return Point("sound", f"Each {f'`{key}`' if key else 'group'} is on one side.", where)
        is_aim = "new-entities" in task.predicts or (entity and entity.is_declared)
        if is_firm(case.time) and is_in_time(case) and not is_aim:
            return Point("sound", "The future of known entities needs no grouping.")
        if entity is None and wanted:
            return Point("sound", f"Each {listed(map(shown, wanted))} has one row.", where)
        if entity is None and not is_aim and case.use.origin_known:
            return Point("sound", "The code shows no entity with several rows.")
    names = [shown(name) for name in wanted or [entity.column if entity else ""] if name]
    text = f"Whether one {listed(names, 'or') or 'entity'} is on both sides is unknown."
    return case.unknown(
        text, _GROUP if task.predicts else case.declaration, split.site if split else None
    )

"""Figures for a stretch of time that had not passed at the rows that get them: SPL306."""

from __future__ import annotations

from splitlint.analysis.assessments import Assessment
from splitlint.analysis.confidence import is_firm
from splitlint.analysis.queries.task_evidence import time_evidence
from splitlint.base.task import Task
from splitlint.domain.events import Learn, in_order
from splitlint.domain.facts import NO_FACTS, Period, Timestamps, of_type
from splitlint.domain.row_relations import overlap
from splitlint.domain.rows import Part, Provenance, Rows, Source, Span
from splitlint.hints.column_names import entity_in, is_date, is_moment, is_time
from splitlint.hints.periods import unit_days
from splitlint.hints.word_lists import has_word


def predicts_later_rows(assessment: Assessment, task: Task) -> bool:
    if task.predicts:
        return "future" in task.predicts
    split = assessment.split
    is_cut_by_time = split is not None and (split.by_time or is_time(split.key or ""))
    return is_cut_by_time or is_firm(time_evidence(assessment, task))


def _mentions(rows: Rows) -> list[str]:
    return [name for source in rows.sources for name in source.mentions]


def unfinished_periods(assessment: Assessment, task: Task) -> list[Period]:
    periods = [each for each in of_type(Period, assessment.trained_on) if each.stamp == "start"]
    periods = [each for each in periods if _is_coarser_than_rows(each, assessment)]
    return periods if periods and predicts_later_rows(assessment, task) else []


def _is_coarser_than_rows(period: Period, assessment: Assessment) -> bool:
    labels = assessment.training.labels
    is_of_these_rows = overlap(period.rows, assessment.rows)
    facts = labels.facts if labels else NO_FACTS
    # `df[name] = ...` for an unknown name may have changed any column, and so the label too.
    facts = facts - assessment.trained_on if is_of_these_rows else facts
    if own := [each.days for each in of_type(Period, facts)]:
        return min(own) < period.days  # The rows are bars themselves, or predict whole periods.
    if not is_of_these_rows:
        return False
    names = [*_mentions(period.rows), assessment.data.date_index or ""]
    finest = min((days for name in names if (days := unit_days(name)) is not None), default=None)
    if period.keys:
        return finest is not None and finest < period.days
    return finest != period.days  # `resample("D")` of one row a day merges nothing.


def all_time_statistics(assessment: Assessment, task: Task) -> list[Learn]:
    """Statistics for each entity over the whole of another table, which dated rows are given."""
    steps = [
        each
        for each in in_order(Learn, assessment.trained_on)
        if _is_over_all_time(each, task)
        and set(each.rows.sources).isdisjoint(assessment.training.rows.sources)
        and set(each.rows.sources).isdisjoint(assessment.rows.sources)
    ]
    if not steps or not predicts_later_rows(assessment, task):
        return []
    rows = assessment.training.rows
    is_summary = any(source.key for source in rows.sources)  # One row an entity, and so no date.
    is_dated = assessment.data.date_index or task.time_column or any(map(is_time, _mentions(rows)))
    return steps if is_dated and not is_summary else []


def keys_of(step: Learn) -> tuple[str, ...]:
    return step.by or ((step.data.name,) if step.name == "value_counts" else ())


def _may_cut_off(part: Part) -> bool:
    """Any condition may, but for `kind == "refund"` and `day >= start`."""
    if part.split.by_time:
        return not (isinstance(part.side, Span) and part.side.stop is None)
    return not part.split.label


def _is_read_whole(source: Source) -> bool:
    """A file or a database's table is. A loader may have its own cut-off."""
    is_file = not source.guessed and "." in source.label.rpartition("/")[2]
    return is_file or source.provenance is Provenance.DATABASE


def _is_over_all_time(step: Learn, task: Task) -> bool:
    keys = keys_of(step)
    if step.kind != "statistic" or not keys or step.name in ("first", "min"):
        return False  # A first order or a day of joining comes before the rest.
    if any(not key or is_time(key) or is_moment(key) or key == task.time_column for key in keys):
        return False
    if not step.data.unique_by.isdisjoint(keys):
        return False
    if any(map(_may_cut_off, step.rows.any_parts)):
        return False
    sources = step.rows.sources
    if not all(map(_is_read_whole, sources)):
        return False
    if any(has_word(name, "time", "pasts") for e in sources for name in (e.label, *e.names)):
        return False
    has_dates = of_type(Timestamps, step.data.facts) or any(map(is_date, _mentions(step.rows)))
    counts_events = (step.is_total or not step.by) and any(map(entity_in, keys))
    return bool(has_dates) or (counts_events and bool(task.predicts or task.time_column))

"""What the stubs of the tables that a model is trained on say."""

from __future__ import annotations

import re

from splitlint.analysis.assessments import Assessment, Study
from splitlint.base.stubs import Stub
from splitlint.domain.sites import Site

_TABLE_LIBRARIES = ("pandas", "polars", "pyspark")


def date_columns(assessment: Assessment) -> set[str]:
    tables = assessment.training.features.tables
    return {name for table in tables if table.stub for name in table.stub.dates}


def unique_columns(assessment: Assessment) -> set[str]:
    """The ids that still have one row each: stacking, joining or cutting up may repeat one."""
    features = assessment.training.features
    source, *stacked = features.rows.sources
    is_multiplied = features.is_windows or any(e.about == "entity" for e in features.evidence)
    if not source.stub or stacked or is_multiplied:
        return set()
    return {
        name
        for name in source.stub.unique
        if all(
            other.stub and (name in other.stub.unique or name not in other.stub.columns)
            for other in features.joined
        )
        # A joined table that repeats some other key may have multiplied the rows.
        if all(other.stub and other.stub.unique for other in features.joined)
    }


def missing_columns(study: Study, stubs: tuple[Stub, ...]) -> dict[str, Site]:
    """The declared columns that are in no stub and in no code, each with where a table is read.

    There are none if a model is trained on a table that has no stub.
    """
    task, trainings = study.task, [each.training for each in study.assessments]
    tables = [table for each in trainings for table in each.features.tables]
    if not tables or not all(table.stub for table in tables):
        return {}
    known = {name for stub in stubs for name in stub.columns}
    known.update(name for table in tables for name in table.mentions)
    known.update(e for each in trainings for e in (*each.features.columns, *each.features.dropped))
    declared = (*task.entity_columns, *task.unavailable_columns, *task.known_ahead_columns)
    return {
        name: tables[0].site or trainings[0].site
        for name in (task.time_column, *declared)
        if name and name not in known and not _is_in_code(name, study, trainings[0].site)
    }


def _is_in_code(name: str, study: Study, site: Site) -> bool:
    """Some code may derive it, as in `df["week"] = ...`. A task's own comment does not count."""
    sites = [*(event.site for event in study.trace.events), site, *site.callers()]
    sites += [source.site for source in study.trace.files_read if source.site]
    files = {each.file.path: each.file.document.text for each in sites}
    pattern = re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")
    if any(pattern.search(re.sub(r"(?i)#\s*splitlint.*", "", text)) for text in files.values()):
        return True
    word = max(re.findall(r"\w+", name), key=len, default=name)
    users = (study.workspace.users_of_library(e, word, site.file.path) for e in _TABLE_LIBRARIES)
    return any(path not in files for paths in users for path in paths)

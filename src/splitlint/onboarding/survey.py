"""What one script says of its tables and its task, in plain values that outlive its analysis."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from splitlint.analysis.assessments import Study
from splitlint.analysis.confidence import is_firm, lacks_only_signs
from splitlint.analysis.diagnosis import Diagnosis
from splitlint.analysis.queries.named_signs import known_columns
from splitlint.analysis.queries.stubbed_tables import date_columns, unique_columns
from splitlint.analysis.queries.task_evidence import time_evidence
from splitlint.analysis.run import Analysis
from splitlint.base.findings import Location
from splitlint.config.settings import Settings
from splitlint.domain.events import FileRead
from splitlint.domain.evidence import EntitySign, Evidence, TimeSign
from splitlint.domain.sites import Site
from splitlint.engine.core import Checker
from splitlint.engine.stack import on_deep_stack
from splitlint.hints.column_names import entity_in, is_time
from splitlint.hints.task_names import is_fixed_date
from splitlint.sources.errors import UnreadableError

_OF_RANDOM_SPLITS = ("SPL301", "SPL302", "SPL401")
# An id with a row for each period fits a model for new ids as well as one for later periods.
_FOR_EITHER_AIM = (TimeSign.KEYED_BY_PERIOD, EntitySign.KEYED_BY_PERIOD)


class Read(NamedTuple):
    how: FileRead
    named: frozenset[str]  # The columns that the code names.


class Clue(NamedTuple):
    about: str  # "time" or "entity".
    column: str  # "" if it names none.
    reasons: tuple[tuple[str, Location], ...]
    is_conclusive: bool
    split: Location | None  # A random split that leaks, if the clue tells the model's aim.


class Script(NamedTuple):
    path: Path
    reads: tuple[Read, ...] = ()
    has_model: bool = False
    is_declared: bool = False
    clues: tuple[Clue, ...] = ()
    columns: frozenset[str] = frozenset()
    times: tuple[str, ...] = ()  # The columns that may order its rows.
    ids: tuple[str, ...] = ()


def surveyed(checker: Checker, path: Path, settings: Settings) -> Script:
    try:
        document = checker.files.document(path)
    except UnreadableError:  # `check` reports it.
        return Script(path)

    def survey() -> Script:
        report = checker.check(document, settings)
        script = _script(path, report.analysis) if report.analysis else Script(path)
        if report.file:
            checker.trees.release(report.file)
        return script

    return on_deep_stack(survey) if document.is_python else Script(path)


def _script(path: Path, analysis: Analysis) -> Script:
    study = analysis.study
    task, judged = study.task, study.held_out
    reads = (Read(how, frozenset(e.mentions)) for e, how in study.trace.files_read.items())
    columns = {name for each in judged for name in known_columns(each)}
    dates = {name for each in judged for name in date_columns(each)} or filter(is_time, columns)
    unique = {name for each in judged for name in unique_columns(each)}
    clues = (
        Clue(
            evidence.about,
            evidence.column if evidence.column in columns else "",
            tuple((each.reason, _at(each.site)) for each in evidence.with_support),
            is_sure and evidence.sign not in _FOR_EITHER_AIM,
            split and _at(split),
        )
        for evidence, is_sure, split in _signs(analysis.diagnoses, study)
    )
    is_declared = bool(task.predicts or task.time_column or task.entity_columns)
    return Script(
        path,
        tuple(reads),
        bool(judged),
        is_declared,
        () if is_declared else tuple(dict.fromkeys(clues)),
        frozenset(columns),
        tuple(sorted(name for name in dates if not is_fixed_date(name))),
        tuple(sorted(filter(entity_in, columns - unique))),
    )


def _signs(found: list[Diagnosis], study: Study) -> Iterator[tuple[Evidence, bool, Site | None]]:
    for each in (own for whole in found for own in (whole, *whole.absorbed)):
        if each.code in _OF_RANDOM_SPLITS and each.evidence:
            if (is_sure := is_firm(each.grounds)) or lacks_only_signs(each.grounds):
                yield each.evidence[0], is_sure, each.site
    # Rows that are cut in their order may be split soundly today. A declared aim keeps them so.
    for assessment in study.held_out:
        if assessment.split and not assessment.split.by_chance:
            if evidence := time_evidence(assessment, study.task):
                yield evidence, is_firm(evidence), None


def _at(site: Site) -> Location:
    return site.file.locate(site.node)

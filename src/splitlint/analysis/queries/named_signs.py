"""What the names in a program say of its task. Each is a weak sign, and some of them add up."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

import libcst as cst

from splitlint.analysis.assessments import Assessment
from splitlint.analysis.queries.stubbed_tables import unique_columns
from splitlint.domain.doubts import Reason
from splitlint.domain.evidence import EntitySign, Evidence, TimeSign
from splitlint.domain.facts import Origin, Timestamps, of_type
from splitlint.domain.rows import Source
from splitlint.domain.sites import Site
from splitlint.hints.column_names import is_date, is_item_id
from splitlint.hints.task_names import (
    is_market_path,
    key_the_rows,
    names_the_future,
    speaks_of_forecasting,
)
from splitlint.hints.word_lists import has_word
from splitlint.syntax.descent import walk_suite
from splitlint.syntax.parsed import ParsedFile


def tables_of(assessment: Assessment) -> list[Source]:
    training = assessment.training
    labels = training.labels.tables if training.labels else []
    return list(dict.fromkeys([*training.features.tables, *labels]))


def known_columns(assessment: Assessment) -> dict[str, Site]:
    """The columns that the code names, if only to leave them out, each with where it does so."""
    tables, features = tables_of(assessment), assessment.training.features
    read_at = tables[0].site or assessment.training.site
    named = {name: site for table in tables for name, site in table.mentions.items()}
    made = {name for name in features.dropped if name not in named and _is_made(name, assessment)}
    return named | dict.fromkeys(sorted(features.dropped - made - named.keys()), read_at)


def _is_made(name: str, assessment: Assessment) -> bool:
    """`df["month"] = ...`, and later `df.drop(columns="month")`: it was never in the table."""
    return name in _stored_names(assessment.training.site.file)


@lru_cache(maxsize=2)
def _stored_names(file: ParsedFile) -> frozenset[object]:
    targets = (node.target for node in _nodes(file) if type(node) is cst.AssignTarget)
    keys = (node for each in targets for node in walk_suite(each))
    return frozenset(key.raw_value for key in keys if type(key) is cst.SimpleString)


def _nodes(file: ParsedFile) -> list[cst.CSTNode]:
    return [node for statement in file.body for node in walk_suite(statement)]


def recommends(columns: dict[str, Site]) -> bool:
    """Users and what they rate: such a model is for the same users again."""
    return any(map(is_item_id, columns)) and any(has_word(e, "entities", "raters") for e in columns)


def keyed_by_period(assessment: Assessment) -> Iterator[tuple[Evidence, Evidence]]:
    """`shop_id` and `month`: one sign that speaks of time, and of an entity too."""
    columns = known_columns(assessment)
    if recommends(columns) or assessment.training.unique_by:
        return
    paths = " ".join(table.label.rpartition("/")[2] for table in tables_of(assessment))
    unique = unique_columns(assessment)
    for key, period in key_the_rows([name for name in columns if name not in unique], paths):
        reason = f"`{key}` and `{period}` seem to key the rows together"
        yield (
            Evidence(TimeSign.KEYED_BY_PERIOD, columns[period], reason, period),
            Evidence(EntitySign.KEYED_BY_PERIOD, columns[key], reason, key),
        )


def signs_of_forecasting(assessment: Assessment) -> Iterator[Evidence]:
    """Those that say little alone, and add to a date."""
    found = [*_future_labels(assessment), *_market_paths(assessment)]
    if dated := _date_features(assessment):
        found += [dated, *_forecasting_words(assessment)]
    return (each.doubted(Reason.NAME_MATCH) for each in found)


def _future_labels(assessment: Assessment) -> Iterator[Evidence]:
    labels, site = assessment.training.labels, assessment.training.site
    if labels is None:
        return
    names = {labels.name, *(each.column for each in of_type(Origin, labels.facts))} - {""}
    if not names:  # `[c for c in df if c.startswith("fwd_")]`
        names = set(_prefixes(site.file))
    for name in sorted(filter(names_the_future, names))[:1]:
        named_at = known_columns(assessment).get(name, site)
        yield Evidence(TimeSign.FUTURE_LABEL, named_at, f"`{name}` is named for the future")


@lru_cache(maxsize=2)
def _prefixes(file: ParsedFile) -> list[str]:
    calls = of_type(cst.Call, _nodes(file)) if "startswith" in file.document.text else []
    tests = (
        e for e in calls if type(e.func) is cst.Attribute and e.func.attr.value == "startswith"
    )
    given = (node for each in tests for argument in each.args for node in walk_suite(argument))
    return [each.raw_value for each in of_type(cst.SimpleString, given)]


def _market_paths(assessment: Assessment) -> Iterator[Evidence]:
    for table in tables_of(assessment):
        if table.site and is_market_path(table.label):
            yield Evidence(TimeSign.MARKET_PATH, table.site, "the path is that of market prices")


def _date_features(assessment: Assessment) -> Evidence | None:
    facts, columns = assessment.trained_on, known_columns(assessment)
    parsed = of_type(Timestamps, facts)
    for name in sorted({each.column for each in of_type(Origin, facts)} & columns.keys()):
        if is_date(name) or (parsed and name.lower() == "time"):
            reason = f"features are made from `{name}`"
            return Evidence(TimeSign.DATE_FEATURES, columns[name], reason, name)
    return None


def _forecasting_words(assessment: Assessment) -> Iterator[Evidence]:
    site = assessment.evaluation.site
    for table in tables_of(assessment):
        if table.site and speaks_of_forecasting(table.label):
            yield Evidence(TimeSign.FORECAST_WORDS, table.site, "the path speaks of forecasting")
    for file in dict.fromkeys(each.file for each in (*site.callers(), site)):
        if node := _forecasting_name(file):
            yield Evidence(TimeSign.FORECAST_WORDS, Site(file, node), "this speaks of forecasting")
        elif speaks_of_forecasting(file.path.stem):
            yield Evidence(TimeSign.FORECAST_WORDS, site, "the file is named for forecasting")
        elif any(map(speaks_of_forecasting, file.document.headings)):
            yield Evidence(TimeSign.FORECAST_WORDS, site, "a heading speaks of forecasting")


@lru_cache(maxsize=2)
def _forecasting_name(file: ParsedFile) -> cst.CSTNode | None:
    """A variable, function or class. A column such as `weather_forecast` is only an input."""
    if not any(map(speaks_of_forecasting, set(re.findall(r"\w+", file.document.text)))):
        return None
    names = of_type(cst.Name, _nodes(file))
    return next((each for each in names if speaks_of_forecasting(each.value)), None)

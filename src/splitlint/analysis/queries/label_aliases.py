"""Features that only their names show to be the label in another form."""

from __future__ import annotations

import libcst as cst

from splitlint.analysis.queries.targets import holds_unnamed, origins, same_row_label
from splitlint.domain.events import Learn, Training
from splitlint.domain.facts import NO_FACTS, PERHAPS_ABSENT, Origin, of_type
from splitlint.domain.rows import Source
from splitlint.domain.table import Data
from splitlint.hints.units import is_same_quantity
from splitlint.hints.word_lists import word_list
from splitlint.interpreter.nodes import variable_name


def label_as_read(training: Training) -> str:
    """The one column of the same row that the label is, or ""."""
    labels = same_row_label(training)
    (name, offset), *others = origins(labels.facts) if labels else [("", 0)]
    return "" if offset or others else name


def in_other_units(training: Training) -> list[str]:
    features, label = training.features, label_as_read(training)
    if not label:
        return []
    named = [
        name
        for name, facts in features.columns.items()
        if is_same_quantity(name, label)
        if origins(facts) == {(name, 0)} and PERHAPS_ABSENT not in facts
    ]
    return named + [
        name
        for source in of_type(Source, features.rest or NO_FACTS)
        for name in source.mentions
        if is_same_quantity(name, label)
        if holds_unnamed(features, Origin(name, 0, frozenset({source})))
    ]


def other_dummies(training: Training) -> list[str]:
    """The label is one dummy of a column, and no other dummy of it was dropped."""
    features, label = training.features, label_as_read(training)
    stem, _, category = label.rpartition("_")
    if not stem or [name for name in features.dropped if name.startswith(f"{stem}_")] != [label]:
        return []
    is_class = category.lower() in word_list("columns", "classes")
    if f"{stem}_*" in features.columns:
        facts, is_class = features.columns[f"{stem}_*"], is_class or category.isdigit()
    else:
        facts = features.rest if features.rest and _is_whole(features) else NO_FACTS
    steps = [step for step in of_type(Learn, facts) if step.kind == "categories"]
    return [f"{stem}_*"] if is_class and steps and all(map(_keeps_every_dummy, steps)) else []


def _is_whole(features: Data) -> bool:
    return bool(of_type(Source, features.rest or NO_FACTS))


def _keeps_every_dummy(step: Learn) -> bool:
    arguments = step.site.node.args if isinstance(step.site.node, cst.Call) else ()
    return step.name == "get_dummies" and not any(
        each.star or (each.keyword and each.keyword.value == "drop_first")
        for each in arguments
        if variable_name(each.value) != "False"
    )

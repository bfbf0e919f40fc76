"""How a model's features stand to its label: the question behind SPL601 to SPL603."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds, Note
from splitlint.analysis.wording import evaluate_notes
from splitlint.domain.doubts import Reason, has_reason
from splitlint.domain.events import Training
from splitlint.domain.evidence import FlowSign
from splitlint.domain.facts import (
    BINNED,
    NUMBERS_ONLY,
    PERHAPS_ABSENT,
    UNNAMED,
    Facts,
    Origin,
    TurnRows,
    of_type,
)
from splitlint.domain.table import Data
from splitlint.domain.text_patterns import GAP
from splitlint.hints.column_names import is_look_up_key


def origins(facts: Facts) -> set[tuple[str, int]]:
    return {(each.column, each.offset) for each in of_type(Origin, facts)}


def holds_unnamed(features: Data, origin: Origin) -> bool:
    """Whether the column is surely among those of `features` that the code never names."""
    rest = features.rest
    is_there = rest is not None and bool(origin.tables) and origin.tables <= rest
    is_named = origin.column in features.dropped or origin.column in features.columns
    # `X[:, 1:]` may or may not lack the column "y", or the column -1.
    known = {_counting(name) for name in (*features.dropped, *features.columns)}
    own = _counting(origin.column)
    is_comparable = known <= {own} or (own == "from the end" and "by name" not in known)
    return is_there and features.exact and not origin.offset and not is_named and is_comparable


def _counting(column: str) -> str:
    if not column.startswith("#"):
        return "by name"
    return "from the end" if column.startswith("#-") else "from the start"


def same_row_label(training: Training) -> Data | None:
    """The label, if we know its columns and each row's features stand beside their own label."""
    features, labels = training.features, training.labels
    if labels is None or labels.rest is not None or not labels.exact or not training.supervised:
        return None
    if labels.rows != features.rows or features.is_windows or not features.exact:
        return None
    if _lies_ahead(labels, features):
        return None
    if training.by_hand and any(source.doubts for source in features.rows.sources):
        return None  # `loss(net(batch), batch.y)`: the network need not read all of `batch`.
    is_autoencoder = features.rest is None and origins(features.facts) <= origins(labels.facts)
    is_autoencoder = is_autoencoder and set(features.columns) <= set(labels.columns)
    return (
        None if is_autoencoder or UNNAMED in labels.facts or not origins(labels.facts) else labels
    )


def _lies_ahead(labels: Data, features: Data) -> bool:
    """Whether a loop took the label from a later row of a series than any of its features."""
    seen = of_type(TurnRows, features.facts)
    return bool(seen) and any(
        all(each.loop is target.loop and target.last.minus(each.last).sign() == 1 for each in seen)
        for target in of_type(TurnRows, labels.facts)
    )


def _may_lack_classes(training: Training) -> bool:
    """Classes are often text, which a choice of the numeric columns leaves out."""
    return training.task != "regression" and NUMBERS_ONLY in training.features.facts


def label_columns(training: Training) -> list[str]:
    """The label's own columns, where the features still hold them."""
    labels, features = same_row_label(training), training.features
    if labels is None or _may_lack_classes(training):
        return []
    return [
        name
        for name, facts in labels.columns.items()
        if name
        and PERHAPS_ABSENT not in features.columns.get(name, ())
        and (
            origins(features.columns[name]) == origins(facts)
            if name in features.columns
            else any(
                o.column == name and holds_unnamed(features, o) for o in of_type(Origin, facts)
            )
        )
    ]


def by_feature(
    study: Study, columns: Callable[[Training], list[str]]
) -> Iterator[tuple[str, list[Assessment]]]:
    """Each offending column of each table, with the assessments of the models given it."""
    found: dict[tuple[str, object], list[Assessment]] = {}
    offending = {t: columns(t) for t in {each.training for each in study.assessments}}
    for each in study.assessments:
        if each.is_scored or each.assesses:
            for name in offending[each.training]:
                found.setdefault((name, each.training.rows.pieces[0].source), []).append(each)
    return ((name, spoiled) for (name, _), spoiled in found.items())


def label_in_feature(
    spoiled: list[Assessment], sign: FlowSign = FlowSign.LABEL_IN_FEATURE
) -> Grounds:
    training = spoiled[0].training
    features, site = training.features, training.site
    # `acme.Model().fit(df)` may pick its own columns from the table.
    is_unknown = has_reason(Reason.UNKNOWN_MODEL, training.doubts)
    is_told_all = is_unknown and features.form == "frame" and features.rest is not None
    # `OLS(y, X).fit().summary()` describes a table, and holds nothing out.
    is_held_out = any(each.split or (each.is_held_out and each.is_scored) for each in spoiled)
    return (
        Grounds.of(sign)
        .doubted(Reason.MAY_LACK_COLUMN, site, when=is_told_all)
        .doubted(Reason.MAY_DESCRIBE, site, when=not is_held_out)
    )


def diagnosis(
    code: str,
    grounds: Grounds,
    found: tuple[str, list[Assessment]],
    message: str,
    suggestion: str,
    *notes: Note,
) -> Diagnosis:
    name, spoiled = found
    training = spoiled[0].training
    return Diagnosis(
        code,
        grounds,
        message,
        training.site,
        f"is given {shown(name)}",
        suggestion,
        (*notes, *evaluate_notes(spoiled, "so this score cannot be had in use")),
        Cause(training, tuple(spoiled), name),
    )


def shown(column: str) -> str:
    if column.startswith("#"):
        return f"column {column[1:]}"
    return f"`{column.replace(GAP, '…')}`" if column else "an unnamed column"


def revealing_columns(training: Training) -> list[str]:
    labels, features = same_row_label(training), training.features
    if labels is None or len(labels.columns) > 1 or label_columns(training):
        return []
    needed = origins(labels.facts)
    if any(offset for _, offset in needed):
        return []  # A label from other rows; SPL304 reports features that look ahead as it does.
    keys = training.unique_by.union(source.key or "" for source in features.rows.sources)
    if all(name in keys or (name != labels.name and is_look_up_key(name)) for name, _ in needed):
        return []  # `y = df.image_id.map(labels)`: the key tells nothing by itself.
    sure = {name: facts for name, facts in features.columns.items() if PERHAPS_ABSENT not in facts}
    derived = [name for name, facts in sure.items() if _holds_all(facts, labels.facts)]
    if NUMBERS_ONLY in features.facts:
        derived = [name for name in derived if BINNED not in sure[name]]
    if _may_lack_classes(training):  # What is made from a class alone may be text too.
        return [name for name in derived if origins(sure[name]) != needed]
    raw = [
        origin.column
        for origin in of_type(Origin, labels.facts)
        if holds_unnamed(features, origin)
        or origins(sure.get(origin.column, frozenset())) == {(origin.column, 0)}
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

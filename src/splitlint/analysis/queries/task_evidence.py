"""How sure we are that rows are ordered in time, or that entities repeat, and why."""

from __future__ import annotations

from collections.abc import Iterable

from splitlint.analysis.assessments import Assessment
from splitlint.analysis.confidence import rank
from splitlint.analysis.diagnosis import Note
from splitlint.base.task import Task
from splitlint.domain.doubts import Reason
from splitlint.domain.events import Learn, Training
from splitlint.domain.evidence import EntitySign, Evidence, TimeSign
from splitlint.domain.facts import Origin, Timestamps, of_type
from splitlint.domain.rows import Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.column_names import (
    entity_in,
    is_account,
    is_date,
    is_individual,
    is_item_id,
    is_known_entity,
    is_occasion,
)
from splitlint.hints.word_lists import words

# These take a column for a date, which only its name shows unless it was parsed as one.
_OF_A_DATE = (
    TimeSign.INDEXED,
    TimeSign.SORTED,
    TimeSign.ROW_FOR_EACH_DATE,
    TimeSign.SORTED_BY_PERIOD,
    TimeSign.DATE_NAME,
)


def _declared(sign: TimeSign | EntitySign, site: Site, column: str) -> Evidence:
    return Evidence(sign, site, "the task is declared", column)


def strongest(found: Iterable[Evidence]) -> Evidence | None:
    # Facts come in no fixed order, so ties are broken by content and then by position.
    ranked = sorted(set(found), key=lambda e: (-rank(e), e.reason))
    tied = [e for e in ranked if (rank(e), e.reason) == (rank(ranked[0]), ranked[0].reason)]
    if len(tied) > 1:
        return min(tied, key=lambda e: (str(e.site.file.path), e.site.file.span(e.site.node)))
    return tied[0] if tied else None


def _tables(assessment: Assessment) -> list[Source]:
    training = assessment.training
    labels = training.labels.tables if training.labels else []
    return list(dict.fromkeys([*training.features.tables, *labels]))


def _mentions(assessment: Assessment) -> dict[str, Site]:
    return {name: site for table in _tables(assessment) for name, site in table.mentions.items()}


def time_evidence(assessment: Assessment, task: Task) -> Evidence | None:
    """Why the model seems meant to predict later rows; None if it is not."""
    training, mentions = assessment.training, _mentions(assessment)
    if "future" in task.predicts or (task.time_column and not task.predicts):
        column = task.time_column or ""
        return _declared(TimeSign.DECLARED, mentions.get(column, training.site), column)
    if task.predicts:
        return None
    labels = training.labels
    facts = assessment.trained_on | training.features.evidence
    facts |= labels.facts | labels.evidence if labels else frozenset()
    found = [each for each in of_type(Evidence, facts) if each.about == "time"]
    if training.forecasts:
        found.append(Evidence(TimeSign.FORECASTER, training.site, "the model is a forecaster"))
    found += [
        Evidence(TimeSign.TIMESTAMPS, s.site, "the rows have dates")
        for s in of_type(Timestamps, facts)
    ]
    for name, site in mentions.items():
        if is_date(name):
            found.append(Evidence(TimeSign.DATE_NAME, site, f"`{name}` looks like a date", name))
    is_forward = assessment.split is not None and assessment.split.kind == "forward"
    if not is_forward and all(each.sign is TimeSign.CENTRED_WINDOW for each in found):
        return None  # The rows may as well run along a depth or a spectrum.
    if not of_type(Timestamps, facts):
        found = [each.doubted(Reason.NAME_MATCH, when=each.sign in _OF_A_DATE) for each in found]
    best = strongest(found)
    if best and not best.column and (named := strongest(each for each in found if each.column)):
        best = best._replace(column=named.column)
    if best and not training.forecasts and _has_one_row_for_each_entity(training):
        return best.doubted(Reason.MAY_SUIT_TASK)
    return best


def _has_one_row_for_each_entity(training: Training) -> bool:
    """After `sort_values("day").groupby("patient").last()` the order is gone."""
    return any(map(entity_in, training.unique_by)) and not training.labels_look_ahead


def entity_evidence(assessment: Assessment, task: Task) -> list[Evidence]:
    """Why each entity seems to have several rows; nothing if new entities are not the aim."""
    features, mentions = assessment.training.features, _mentions(assessment)
    if task.predicts and "new-entities" not in task.predicts:
        return []
    if task.entity_columns:
        site = assessment.training.site
        return [
            _declared(EntitySign.DECLARED, mentions.get(name, site), name)
            for name in task.entity_columns
            if name not in features.unique_by
        ]
    found = [each for table in _tables(assessment) for each in table.entities]
    dealt = assessment.split.data if assessment.split else features
    dealt = features if dealt.rows.pieces[0].source.numbers_rows else dealt
    axis = assessment.split.axis if assessment.split else None
    found += [each for each in dealt.evidence if each.about == "entity" and axis not in each.after]
    occasions = [name for name in mentions if is_occasion(name)]
    keys = {source.key for source in features.rows.sources}
    for name, site in mentions.items():
        if not entity_in(name) or is_occasion(name) or name in keys:
            continue
        if occasions:
            reason = f"`{name}` stands beside `{occasions[0]}`"
            found.append(Evidence(EntitySign.BESIDE_OCCASION, site, reason, name))
        elif features.is_windows and is_known_entity(name):
            found.append(
                Evidence(EntitySign.WINDOWS, site, f"each `{name}` gives many windows", name)
            )
        else:
            found.append(Evidence(EntitySign.ID_NAME, site, f"`{name}` looks like an id", name))
    # `fit(X, df.speaker_id)` must have seen each speaker.
    labels = assessment.training.labels
    predicted = {origin.column for origin in of_type(Origin, labels.facts)} if labels else set()
    predicted = predicted if len(predicted) == 1 else set()
    unique_by = assessment.training.unique_by
    found = [each for each in found if each.column not in unique_by | predicted - {""}]
    # One row for each `patient_nbr` is one row for each `patient_id` too.
    single = set(filter(None, map(entity_in, unique_by)))
    found = [each for each in found if entity_in(each.column) not in single]
    if "new-entities" in task.predicts:
        return [each._replace(sign=EntitySign.DECLARED_AIM) for each in found]
    recommends = any(map(is_item_id, mentions))

    def is_for_known_users(column: str) -> bool:
        if not recommends or not is_account(column):
            return False
        is_encoded = any(each.column == column for each in of_type(Origin, features.facts))
        return features.may_have(column) or is_encoded or assessment.training.by_hand

    return [
        each.doubted(Reason.NAME_MATCH, when=each.column).doubted(
            Reason.MAY_SUIT_TASK,
            when=_is_in_doubt(each, dealt, features)
            or _names_a_kind(each, labels)
            or is_for_known_users(each.column),
        )
        for each in found
    ]


def _names_a_kind(evidence: Evidence, labels: Data | None) -> bool:
    """A bare `engine` or `unit` that is only grouped by may say what kind a row is of."""
    column = evidence.column
    if evidence.sign is not EntitySign.GROUPED or len(words(column)) > 1:
        return False
    shapes_label = labels and any(column in step.by for step in of_type(Learn, labels.facts))
    return not (shapes_label or is_individual(column) or is_account(column))


def _is_in_doubt(evidence: Evidence, dealt: Data, features: Data) -> bool:
    column = evidence.column
    if not column or is_individual(column):
        return False
    # `df[keep(df)]` may have left one row of each game or order.
    is_filtered = any(part.split.kind == "unknown" for part in dealt.rows.parts)
    # `X = df[["shop_id", "day"]]` is of use only for shops that the model has met.
    is_picked = features.rest is None and any(
        f"{name}_".startswith(f"{column}_") for name in features.columns
    )
    return is_picked or (is_filtered and not is_known_entity(column))


def evidence_note(evidence: Evidence) -> list[Note]:
    return [] if evidence.is_declared else [Note("evidence", evidence.reason, evidence.site)]


def how_to_declare(evidence: Evidence) -> str:
    if evidence.is_declared:
        return ""
    return (
        " If the model is for more rows like these, declare"
        " `# splitlint: task predicts=same-population`."
    )

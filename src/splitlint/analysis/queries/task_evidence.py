"""How sure we are that rows are ordered in time, or that entities repeat, and why."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from splitlint.analysis.assessments import Assessment, Study
from splitlint.analysis.confidence import is_firm, rank
from splitlint.analysis.diagnosis import Note
from splitlint.analysis.queries.named_signs import (
    keyed_by_period,
    known_columns,
    signs_of_forecasting,
    tables_of,
)
from splitlint.analysis.queries.stubbed_tables import date_columns, unique_columns
from splitlint.base.task import Task
from splitlint.domain.doubts import Reason
from splitlint.domain.events import Learn, Training
from splitlint.domain.evidence import EntitySign, Evidence, TimeSign
from splitlint.domain.facts import Facts, Origin, Timestamps, of_type
from splitlint.domain.rows import Split
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.column_names import (
    entity_in,
    is_account,
    is_date,
    is_id,
    is_individual,
    is_item_id,
    is_known_entity,
    is_moment,
    is_occasion,
    is_time,
)
from splitlint.hints.task_names import is_fixed_date
from splitlint.hints.word_lists import words
from splitlint.syntax.workspace import Workspace

# These take a column for a date, which only its name shows unless it was parsed as one.
_OF_A_DATE = (
    TimeSign.INDEXED,
    TimeSign.SORTED,
    TimeSign.ROW_FOR_EACH_DATE,
    TimeSign.SORTED_BY_PERIOD,
    TimeSign.DATE_NAME,
)
_OF_AN_AIM = (TimeSign.FUTURE_LABEL, TimeSign.FORECAST_WORDS)


def _declared(sign: TimeSign | EntitySign, site: Site, column: str) -> Evidence:
    return Evidence(sign, site, "the task is declared", column)


def strongest(found: Iterable[Evidence]) -> Evidence | None:
    # Facts come in no fixed order, so ties are broken by content and then by position.
    ranked = sorted(set(found), key=lambda e: (-rank(e), not is_individual(e.column), e.reason))
    tied = [e for e in ranked if (rank(e), e.reason) == (rank(ranked[0]), ranked[0].reason)]
    if len(tied) > 1:
        return min(tied, key=lambda e: (str(e.site.file.path), e.site.file.span(e.site.node)))
    return tied[0] if tied else None


def time_evidence(assessment: Assessment, task: Task) -> Evidence | None:
    """Why the model seems meant to predict later rows; None if it is not."""
    training, mentions = assessment.training, known_columns(assessment)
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
    found += _dates(facts, mentions, date_columns(assessment))
    if not any(map(is_firm, found)):
        found += _named_for_time(assessment, found)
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


def _dates(facts: Facts, columns: dict[str, Site], stubbed: set[str]) -> list[Evidence]:
    dates = [e for e in columns if (is_date(e) or e in stubbed) and not is_fixed_date(e)]
    how = {name: "holds dates" if name in stubbed else "looks like a date" for name in dates}
    found = [
        Evidence(TimeSign.DATE_NAME, columns[name], f"`{name}` {how[name]}", name) for name in dates
    ]
    if dates or not any(map(is_fixed_date, columns)):
        parsed = of_type(Timestamps, facts)
        found += [Evidence(TimeSign.TIMESTAMPS, e.site, "the rows have dates") for e in parsed]
    return found


def _named_for_time(assessment: Assessment, dates: list[Evidence]) -> list[Evidence]:
    """Weak signs, of which two that are independent make a firm one."""
    if keyed := strongest(time for time, _ in keyed_by_period(assessment)):
        return [keyed.doubted(Reason.NAME_MATCH)]
    named = list(signs_of_forecasting(assessment))
    aims = [each for each in named if each.sign in _OF_AN_AIM]
    when = [each for each in named if each not in aims] or dates
    if aims and not when:
        columns = known_columns(assessment)
        when = [
            Evidence(TimeSign.DATE_NAME, site, f"`{name}` looks like a period", name)
            for name, site in columns.items()
            if is_time(name) and len(words(name)) == 1
        ]
    date = strongest(each for each in when if each.column) or strongest(when)
    if date is None:
        return aims if assessment.split and assessment.split.by_chance else []
    return [date._replace(support=tuple(aims[:1]))]


def _has_one_row_for_each_entity(training: Training) -> bool:
    """After `sort_values("day").groupby("patient").last()` the order is gone."""
    return any(map(entity_in, training.unique_by)) and not training.labels_look_ahead


def entity_evidence(assessment: Assessment, study: Study) -> list[Evidence]:
    """Why each entity seems to have several rows; nothing if new entities are not the aim."""
    task, features, mentions = study.task, assessment.training.features, known_columns(assessment)
    if task.predicts and "new-entities" not in task.predicts:
        return []
    if task.entity_columns:
        site = assessment.training.site
        return [
            _declared(EntitySign.DECLARED, mentions.get(name, site), name)
            for name in task.entity_columns
            if name not in features.unique_by
        ]
    found = [each for table in tables_of(assessment) for each in table.entities]
    dealt = assessment.split.data if assessment.split else features
    dealt = features if assessment.split and deals_numbers(assessment.split) else dealt
    axis = assessment.split.axis if assessment.split else None
    found += [each for each in dealt.evidence if each.about == "entity" and axis not in each.after]
    labels = assessment.training.labels
    label = labels.name if labels else ""  # A `stay` that is predicted numbers no visits.
    occasions = [name for name in mentions if is_occasion(name) and name != label]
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
            found.append(_id_name(name, site))
    if assessment.split and assessment.split.by_chance and not any(map(is_firm, found)):
        found += [key for _, key in keyed_by_period(assessment) if entity_in(key.column)]
        found += _keys_elsewhere(assessment, study.workspace, keys)
    # `fit(X, df.speaker_id)` must have seen each speaker.
    predicted = {origin.column for origin in of_type(Origin, labels.facts)} if labels else set()
    predicted = predicted if len(predicted) == 1 else set()
    unique_by = assessment.training.unique_by
    found = [each for each in found if each.column not in unique_by | predicted - {""}]
    unique = unique_columns(assessment)
    found = [each for each in found if each.column not in unique]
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


def deals_numbers(split: Split) -> bool:
    """`split(np.arange(n))` and `folds.split(np.zeros(n), y)` stand for another table's rows."""
    source = split.data.rows.pieces[0].source
    return source.numbers_rows or (split.is_fold and source.guessed and source.site == split.site)


def _keys_elsewhere(
    assessment: Assessment, workspace: Workspace, unique: set[str | None]
) -> Iterator[Evidence]:
    """Ids that the project's other files show to repeat."""
    columns = known_columns(assessment)
    files = {table.label.rpartition("/")[2] for table in tables_of(assessment)} - {""}
    for name, site in columns.items():
        is_event = is_id(name) and is_moment(name) and not is_date(name)
        is_key = is_event or (entity_in(name) and (is_id(name) or name.lower().endswith("id")))
        if name in unique or not (is_key or is_individual(name)) or is_occasion(name):
            continue
        uses = workspace.key_uses(name, files | columns.keys() - {name})
        # `df.customer_id.nunique()` mostly checks that no customer is there twice.
        telling = ["split", "grouped", *(["counted"] if is_event or is_individual(name) else [])]
        # A file that sums rows up by the key may have made this table, with one row for each.
        for use in [each for each in telling[: 1 if "summed up" in uses else None] if each in uses][
            :1
        ]:
            reason = f"`{uses[use]}` has rows {use} by `{name}`"
            other = Evidence(EntitySign.KEY_ELSEWHERE, site, reason, name)
            yield other._replace(support=(_id_name(name, site),))


def _id_name(column: str, site: Site) -> Evidence:
    return Evidence(EntitySign.ID_NAME, site, f"`{column}` looks like an id", column)


def _names_a_kind(evidence: Evidence, labels: Data | None) -> bool:
    """A bare `engine` or `unit` that is only grouped by may say what kind a row is of."""
    column = evidence.column
    if evidence.sign is not EntitySign.GROUPED or len(words(column)) > 1:
        return False
    shapes_label = labels and any(column in step.by for step in of_type(Learn, labels.facts))
    return not (shapes_label or is_individual(column) or is_account(column))


def _is_in_doubt(evidence: Evidence, dealt: Data, features: Data) -> bool:
    column = evidence.column
    if evidence.sign is EntitySign.SEVERAL_A_TURN:  # Its column is only a variable's name.
        return bool(features.unique_by)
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
    signs = () if evidence.is_declared else evidence.with_support
    return [Note("evidence", each.reason, each.site) for each in signs]


def how_to_declare(evidence: Evidence) -> str:
    if evidence.is_declared:
        return ""
    return (
        " If the model is for more rows like these, declare"
        " `# splitlint: task predicts=same-population`."
    )

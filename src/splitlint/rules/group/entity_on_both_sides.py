"""SPL401: rows of one entity fall on both sides of a split."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.analysis.assessments import Assessment, Study, by_culprit
from splitlint.analysis.confidence import is_firm
from splitlint.analysis.diagnosis import Cause, Diagnosis, Grounds
from splitlint.analysis.queries.groups import misused_splits
from splitlint.analysis.queries.task_evidence import (
    deals_numbers,
    entity_evidence,
    evidence_note,
    how_to_declare,
    strongest,
)
from splitlint.analysis.queries.time_order import timed
from splitlint.analysis.wording import evaluate_notes, held_out, taken_notes, trained
from splitlint.domain.doubts import NO_DOUBTS, Reason
from splitlint.domain.evidence import EntitySign, Evidence, TimeSign
from splitlint.domain.rows import HELD_OUT, Split
from splitlint.hints.column_names import belongs_to, entity_in, is_individual


def spread_entity(study: Study, assessment: Assessment) -> Evidence | None:
    """Evidence of an entity whose rows this assessment's split does not keep together."""
    split = assessment.split
    if split is None or not split.understood or split.kind == "unknown":
        return None
    parts = list(set(assessment.rows.parts) ^ set(assessment.training.rows.parts))
    # `split(df[df.patient == p])` is for a model of that one patient.
    parts += [p for p in split.data.rows.parts if p.split.is_equality and p.side == HELD_OUT]
    kept_together = {part.split.key for part in parts}
    found = [
        each for each in entity_evidence(assessment, study) if each.column not in kept_together
    ]
    wants_new = "new-entities" in study.task.predicts
    if not split.by_chance:
        # A split in time suits known entities, unless new ones are the aim.
        order = split.data.order
        is_in_time = split.by_time or split.kind == "forward" or order.kind == "ascending"
        is_in_file_order = split.kind == "position" and order.kind == "as-read"
        if not (wants_new and is_in_time) and not is_in_file_order:
            return None
        # A file may well list each entity's rows together.
        found = [each.doubted(Reason.MAY_STAY_APART, when=not is_in_time) for each in found]
    elif split.key is not None:
        doubtful = [e.doubted(Reason.OTHER_GROUPS) for e in found if e.is_declared and split.key]
        found = [each for each in found if _is_parent(each, split.key, assessment)] or doubtful
    elif not _deals_own_rows(split, assessment):
        return None
    best = strongest(found)
    in_time = study.ask(timed).get(assessment)
    if best and in_time and is_firm(in_time) and not study.task.predicts:
        if in_time.sign is TimeSign.KEYED_BY_PERIOD and best.sign is not EntitySign.GROUPED_ID:
            return best  # An id beside a period speaks for either aim.
        is_of_people = is_individual(best.column) or assessment.data.is_windows
        return best.doubted(Reason.MAY_SUIT_TASK, when=not (is_of_people or best.is_declared))
    return best


def _deals_own_rows(split: Split, assessment: Assessment) -> bool:
    """Whether it dealt these rows or their numbers, and not those of some other table."""
    source = split.data.rows.pieces[0].source
    return deals_numbers(split) or source in assessment.training.features.tables


def _is_parent(evidence: Evidence, key: str, assessment: Assessment) -> bool:
    """Whether one entity of the evidence's kind has several values of `key`."""
    if not key or key == evidence.column or entity_in(key) == entity_in(evidence.column):
        return False
    tables = assessment.training.features.tables
    as_noted = evidence._replace(doubts=NO_DOUBTS)
    is_listed = any(table.key == key and as_noted in table.entities for table in tables)
    return is_listed or belongs_to(key, evidence.column)


def check(study: Study) -> Iterator[Diagnosis]:
    evidence = {each: found for each in study.held_out if (found := spread_entity(study, each))}

    def culprits(assessment: Assessment) -> list[Split]:
        return [assessment.split] if assessment.split and not misused_splits(assessment) else []

    for split, spoiled in by_culprit(list(evidence), culprits):
        first, best = spoiled[0], evidence[spoiled[0]]
        entity = f"`{best.column}`" if best.column else "original row"
        splitter = "`GroupKFold`" if split.is_fold else "`GroupShuffleSplit`"
        is_by_period = best.sign is EntitySign.KEYED_BY_PERIOD
        or_in_time = " For later periods, hold out the latest rows." * is_by_period
        # Rows that only tune may share entities and still leave the final score honest.
        is_inner = any(p.split.key is not None and p.split.by_chance for p in split.data.rows.parts)
        yield Diagnosis(
            "SPL401",
            Grounds.of(best).doubted(Reason.OTHER_GROUPS, split.site, when=is_inner),
            f"rows of one {entity} fall in both {trained(first)} and {held_out(first)}",
            split.site,
            f"splits by `{split.key}`" if split.key else "splits row by row",
            f"Keep each {entity} on one side, with {splitter}.{or_in_time}{how_to_declare(best)}",
            (
                *evidence_note(best),
                *taken_notes(spoiled),
                *evaluate_notes(spoiled, "so this is not a score on new ones"),
            ),
            Cause(split, tuple(spoiled), best.column),
            best.with_support,
        )

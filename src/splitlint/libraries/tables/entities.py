"""Signs that one patient, customer or other entity has several rows."""

from __future__ import annotations

from splitlint.domain.clock import now
from splitlint.domain.evidence import EntitySign, Evidence
from splitlint.domain.rows import Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.column_names import entity_in, is_individual


def multiplied(data: Data, site: Site, reason: str, column: str = "") -> Data:
    """Rows that each stand for one of several pieces of an earlier row."""
    return data.with_evidence(Evidence(EntitySign.MULTIPLIED, site, reason, column))


def cut_up(data: Data, site: Site) -> Data:
    reason = "each row is cut into several pieces"
    return data.with_evidence(Evidence(EntitySign.MULTIPLIED, site, reason, cut_at=now()))


def rejoined(data: Data, since: int) -> Data:
    """The pieces that were cut from a row after some moment, collected into one row again."""
    return data._replace(evidence=frozenset(each for each in data.evidence if each.cut_at < since))


def note_listing(listed: Source) -> None:
    """Individuals are counted, or gone through one by one, where they have several rows."""
    if (column := listed.lists) and listed.site and is_individual(column.name):
        note_repeats(
            column,
            column.name,
            "is listed without its repeats",
            listed.site,
            EntitySign.COUNTED_INDIVIDUALS,
        )


def note_repeats(
    data: Data, column: str, how: str, site: Site, sign: EntitySign = EntitySign.TAKEN_TOGETHER
) -> None:
    """The evidence is about the table, whichever of its rows or copies the code used."""
    if column not in data.unique_by and entity_in(column):
        for source in data.rows.sources:
            if source.key != column:
                source.entities.append(Evidence(sign, site, f"`{column}` {how}", column))

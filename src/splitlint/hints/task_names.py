"""What names suggest about the task: that it is a forecast, or has a row for each id and period."""

from __future__ import annotations

from collections.abc import Iterator

from splitlint.hints.column_names import entity_in, is_date, is_id, is_known_entity, is_occasion
from splitlint.hints.word_lists import has_word, name_pattern, word_list, words


def names_the_future(label: str) -> bool:
    """`sales_next_week`, `fwd_return`, `default_90d`."""
    if has_word(label, "task", "past"):
        return False
    return has_word(label, "task", "future") or bool(name_pattern("task", "span").search(label))


def speaks_of_forecasting(text: str) -> bool:
    return bool(name_pattern("task", "forecasting").search(" ".join(words(text))))


def is_market_path(path: str) -> bool:
    return has_word(path, "task", "markets")


def is_fixed_date(column: str) -> bool:
    """A birth date or a model year tells of the thing, and not of when its row arose."""
    return has_word(column, "time", "births") or has_word(column, "task", "fixed-dates")


def key_the_rows(columns: list[str], path: str) -> Iterator[tuple[str, str]]:
    """Each id that seems to have a row for each of several periods, with that period."""
    stems = {words(name)[-2] for name in columns if is_id(name)}
    periods = [name for name in columns if _says_when(name, stems)]
    periods.sort(key=lambda name: (not is_date(name), name))
    for key in sorted(name for name in columns if periods and _outlasts_a_period(name, path)):
        own = set(words(key))
        # `patient_date` is the patient's own, and `race_date` is not the horse's.
        for period in [name for name in periods if own.isdisjoint(words(name))][:1]:
            yield key, period


def _says_when(column: str, stems: set[str]) -> bool:
    """`year`, `report_month`, or `race_date` beside `race_id`. A `signup_date` happens once."""
    parts, units = set(words(column)), word_list("task", "periods")
    others = parts - units - word_list("task", "recurring") - stems
    is_count = any(map(str.isdigit, column))  # `day1`, `month_3`
    return bool(parts & units) and not others and not is_count and not is_fixed_date(column)


def _outlasts_a_period(column: str, path: str) -> bool:
    """A shop or a patient does, and an order or a film has one date."""
    parts = words(column)
    if not parts or is_occasion(column):
        return False
    stem = parts[-2] if is_id(column) else parts[0] if len(parts) == 1 else ""
    if stem in word_list("task", "series"):
        return True
    if not is_id(column):  # A bare `author` or `engine` describes its row.
        return stem.endswith("id") and is_known_entity(column)
    is_record = stem in word_list("task", "records") | word_list("time", "events")
    if is_record or not entity_in(column):
        return False
    is_what_the_table_lists = not {stem, f"{stem}s"}.isdisjoint(words(path))
    return (
        is_known_entity(column)
        or stem in word_list("task", "places")
        or not is_what_the_table_lists
    )

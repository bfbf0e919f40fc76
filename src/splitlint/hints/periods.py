"""What the names of columns suggest about lengths of time."""

from __future__ import annotations

from splitlint.hints.column_names import is_moment, is_time
from splitlint.hints.word_lists import has_word, words

_DAYS = {"year": 365, "season": 365, "quarter": 91, "month": 30, "week": 7, "day": 1, "date": 1}


def unit_days(column: str) -> float | None:
    """How long a time one value of it names: 0 for an instant, and None if it names no time."""
    if not is_time(column) and not is_moment(column):
        return None
    return _DAYS.get(words(column)[-1], 0)


def names_one_period(column: str) -> bool:
    """`season` and `year_month` do, while each `month` comes round again."""
    return has_word(column, "time", "unrepeated")

"""What the names of columns suggest about time and entities."""

from __future__ import annotations

from functools import lru_cache

from splitlint.hints.word_lists import ends_in_word, has_word, word_list, words

_DATES = word_list("time", "dates")
_PERIODS = word_list("time", "periods")
_NOT_WHEN = word_list("time", "not-when")
_EVENTS = word_list("time", "events")
_CALENDAR = word_list("time", "calendar")
_ID_SUFFIXES = word_list("entities", "id-suffixes")
_INDIVIDUALS = word_list("entities", "individuals")
_ACCOUNTS = word_list("entities", "accounts")
_THINGS = word_list("entities", "things")
_ITEMS = word_list("entities", "items")
_OCCASIONS = word_list("entities", "occasions")
_KINDS = word_list("entities", "kinds")
_NOT_ENTITIES = _KINDS | word_list("entities", "familiar")


def names_a_column(setting: str) -> bool:
    """`text_column` holds the name of one column."""
    return len(words(setting)) > 1 and ends_in_word(setting, "columns", "settings")


def walks_columns(loop_variable: str) -> bool:
    return has_word(loop_variable, "columns", "loop-variables")


@lru_cache(maxsize=4096)
def is_date(column: str) -> bool:
    parts = words(column)
    if not parts or _NOT_WHEN.intersection(parts):
        return False
    if parts[-1] == "id" and "date" not in parts:
        return False
    if len(parts) > 1 and parts[-1] in word_list("time", "prepositions"):
        return True
    endings = tuple(word_list("time", "date-endings"))
    return bool(_DATES.intersection(parts)) or parts[-1].endswith(endings)


def is_time(column: str) -> bool:
    """A date, or a unit of time such as a week."""
    parts = words(column)
    is_period = bool(parts) and parts[-1] in _PERIODS and not _NOT_WHEN.intersection(parts)
    return is_period or is_date(column)


def is_moment(column: str) -> bool:
    """Whether rows that agree in it share their time: a date, or the id of a game or an order."""
    parts = words(column)
    is_of_one_year = parts[:-1] == ("year",) and ends_in_word(column, "time", "parts-of-a-year")
    return is_date(column) or is_of_one_year or (is_id(column) and parts[-2] in _EVENTS)


def is_id(column: str) -> bool:
    return any(word in _ID_SUFFIXES for word in words(column)[1:][-1:])


def is_look_up_key(column: str) -> bool:
    """Whether it is the id of a thing, and not the number of the thing's class."""
    return is_id(column) and words(column)[-1] == "id" and words(column)[-2] not in _KINDS


def is_known_ahead(column: str) -> bool:
    """Whether it comes from a calendar or a plan, and not from a measurement."""
    parts = [word for word in words(column) if word not in word_list("time", "flags")]
    return bool(parts) and (parts[-1] in _CALENDAR or parts[0] in word_list("time", "plans"))


def is_birth_date(column: str) -> bool:
    return has_word(column, "time", "births")


@lru_cache(maxsize=4096)
def entity_in(column: str) -> str | None:
    """The kind of thing that an id column names: "patient" for `patient_nbr`."""
    parts = list(words(column))
    if len(parts) > 1 and parts[-1] not in _ID_SUFFIXES:
        return None  # Such as `is_customer`.
    if parts and parts[-1] in _ID_SUFFIXES:
        is_id = parts.pop() in word_list("entities", "sure-id-suffixes")
    else:
        is_id = False
    if not parts:
        return None
    stem = parts[-1]
    for known in (stem, stem.removesuffix("id"), stem.removesuffix("s")):
        if known in _INDIVIDUALS or known in _ACCOUNTS or known in _THINGS:
            return known
    return stem if is_id and stem not in _NOT_ENTITIES else None


def is_known_entity(column: str) -> bool:
    """Whether it names a kind of thing that models are commonly meant to meet new ones of."""
    return entity_in(column) in _INDIVIDUALS | _ACCOUNTS | _THINGS


def is_account(column: str) -> bool:
    return entity_in(column) in _ACCOUNTS


def is_item_id(column: str) -> bool:
    """Whether it names something that users rate or buy."""
    return is_id(column) and words(column)[-2] in _ITEMS


def is_individual(column: str) -> bool:
    """Whether it names someone who is measured, such as a patient or a speaker."""
    return entity_in(column) in _INDIVIDUALS


@lru_cache(maxsize=4096)
def is_occasion(column: str) -> bool:
    """Whether it numbers the visits, cycles or sessions of one entity."""
    parts = [word for word in words(column) if word not in _ID_SUFFIXES | _DATES]
    return len(parts) == 1 and parts[0] in _OCCASIONS


def belongs_to(column: str, owner: str) -> bool:
    """Whether it numbers things of which one `owner` has several, such as visits or lesions."""
    if is_occasion(column):
        return not is_occasion(owner)
    return is_individual(owner) and has_word(column, "entities", "of-an-individual")

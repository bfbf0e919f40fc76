"""What names suggest. They are weak evidence, for where provenance ends and for intent."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import PurePath
from typing import Literal

Purpose = Literal["train", "validation", "test"]

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PURPOSES: dict[Purpose, re.Pattern[str]] = {
    "train": re.compile(r"[xy]?(train(ing|val)?|trn|tr)(set|loader|data(set)?|gen|df|[xy])?"),
    "validation": re.compile(
        r"[xy]?(val|vali|valid|validate|validation|vld|vl|va|dev|calib|calibration|cal|cv|eval)"
        r"(set|loader|data(set)?|gen|df|[xy])?"
    ),
    "test": re.compile(r"[xy]?(test(ing)?|tst|te|holdout)(set|loader|data(set)?|gen|df|[xy])?"),
}


def _set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_DATES = _set("date dates datetime timestamp timestamps ds dt ts")
_PERIODS = _set("time day week month year quarter season period hour")
_NOT_WHEN = _set("birth dob born of per total avg mean count duration built")
_ID_SUFFIXES = _set("id ids nbr no num number key code uid uuid")
_INDIVIDUALS = _set(
    "patient subject participant speaker policyholder person pid mrn volunteer writer signer"
)
_ACCOUNTS = _set("customer user client member account household student employee player driver")
_THINGS = _set("unit engine machine turbine battery animal author document recording")
_ITEMS = _set("item movie book song track product article video anime recipe business")
_OCCASIONS = _set(
    "visit encounter admission hadm cycle session trial recording slice frame segment epoch "
    "icustay followup scan repetition stay utterance"
)
_OF_AN_INDIVIDUAL = _set("lesion nodule biopsy specimen sample slide image exam clip tile patch")
_EVENTS = _set(
    "game match play race fixture query cart order invoice transaction session trip auction "
    "sequence"
)
_BOUNDS = _set("start end first last until cutoff")
_POSITIONS = _set("index indices idx mask")
_CALENDAR = _set("holiday holidays weekend weekday workday workingday dayofweek")
_MORE_COLUMNS = _set(
    "label labels target targets outcome outcomes features demographics info churn"
)
_KINDS = _set("category cat class label target type genre topic tag status level group cluster")
_NOT_ENTITIES = _KINDS | _set(
    "region country state city county zip postal area zone product item sku store shop brand dept "
    "department movie book channel source disposition fold row index sample passenger location "
    "model team station destination origin market hotel role language currency payment plan "
    "campaign content question token input feature weather season game match image img run job "
    "experiment"
)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


@lru_cache(maxsize=4096)
def purpose(name: str) -> Purpose | None:
    """What a variable, key or file is for. None if its name says nothing, or several things."""
    found = [
        each
        for each, pattern in _PURPOSES.items()
        if any(pattern.fullmatch(word) for word in words(name))
    ]
    if found == ["train", "validation"]:
        return "train"
    return found[0] if len(found) == 1 else None


@lru_cache(maxsize=4096)
def is_date(column: str) -> bool:
    parts = words(column)
    if not parts or _NOT_WHEN.intersection(parts):
        return False
    if parts[-1] == "id" and "date" not in parts:
        return False
    if len(parts) > 1 and parts[-1] in ("at", "on"):
        return True
    return bool(_DATES.intersection(parts)) or parts[-1].endswith(("datetime", "timestamp"))


def is_time(column: str) -> bool:
    """A date, or a unit of time such as a week."""
    parts = words(column)
    is_period = bool(parts) and parts[-1] in _PERIODS and not _NOT_WHEN.intersection(parts)
    return is_period or is_date(column)


def is_moment(column: str) -> bool:
    """Whether rows that agree in it share their time: a date, or the id of a game or an order."""
    parts = words(column)
    is_of_one_year = parts[:1] == ("year",) and parts[1:] in (("week",), ("month",), ("day",))
    return is_date(column) or is_of_one_year or (is_id(column) and parts[-2] in _EVENTS)


def is_id(column: str) -> bool:
    return any(word in _ID_SUFFIXES for word in words(column)[1:][-1:])


def is_look_up_key(column: str) -> bool:
    """Whether it is the id of a thing, and not the number of the thing's class."""
    return is_id(column) and words(column)[-1] == "id" and words(column)[-2] not in _KINDS


def is_known_ahead(column: str) -> bool:
    """Whether it comes from a calendar or a plan, and not from a measurement."""
    parts = [word for word in words(column) if word not in ("is", "flag")]
    return bool(parts) and (parts[-1] in _CALENDAR or parts[0] in ("scheduled", "planned"))


def is_calibration(name: str) -> bool:
    return not {"cal", "calib", "calibration"}.isdisjoint(words(name))


def is_bound(parameter: str) -> bool:
    """Whether it may say which rows to use, or where they start or end."""
    lists_rows = purpose(parameter) == "train" and not _POSITIONS.isdisjoint(words(parameter))
    return lists_rows or not _BOUNDS.isdisjoint(words(parameter))


def is_birth_date(column: str) -> bool:
    return not {"birth", "dob", "born", "birthdate", "birthday"}.isdisjoint(words(column))


@lru_cache(maxsize=4096)
def entity_in(column: str) -> str | None:
    """The kind of thing that an id column names: "patient" for `patient_nbr`."""
    parts = list(words(column))
    if len(parts) > 1 and parts[-1] not in _ID_SUFFIXES:
        return None  # Such as `is_customer`.
    if parts and parts[-1] in _ID_SUFFIXES:
        is_id = parts.pop() in ("id", "ids", "uid", "uuid")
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
    return is_individual(owner) and not _OF_AN_INDIVIDUAL.isdisjoint(words(column))


def is_test_file(path: PurePath) -> bool:
    return path.stem.startswith("test_") or path.stem.endswith("_test")


def is_about_same_rows(path: str) -> bool:
    """Whether a file seems to hold more columns for rows that another file lists."""
    return not _MORE_COLUMNS.isdisjoint(words(path.rpartition("/")[2]))

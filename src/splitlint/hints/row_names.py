"""What the names of variables, keys and files suggest about the rows that they hold."""

from __future__ import annotations

from functools import lru_cache
from typing import Literal

from splitlint.hints.word_lists import has_word, name_pattern, words

Purpose = Literal["train", "validation", "test"]

_PURPOSES: tuple[Purpose, ...] = ("train", "validation", "test")


@lru_cache(maxsize=4096)
def purpose(name: str) -> Purpose | None:
    """What a variable, key or file is for. None if its name says nothing, or several things."""
    if words(name)[-2:] == ("to", "test") and has_word(name, "rows", "tried"):
        return None
    found = [e for e in _PURPOSES if any(map(name_pattern("rows", e).fullmatch, words(name)))]
    if found == ["train", "validation"]:
        return "train"
    return found[0] if len(found) == 1 else None


def purpose_ending(name: str) -> str:
    """The `val` of `blendval`, but also that of `interval`."""
    return next(filter(name.endswith, ("val", "valid", "test")), "")


def holds_edges(name: str) -> bool:
    return bool(name_pattern("rows", "edges").search(name))


def is_batch(name: str) -> bool:
    return has_word(name, "rows", "batches")


def stem(name: str) -> tuple[str, ...]:
    """What `X_train_scaled` and `X_test_scaled` have in common."""
    return tuple(word for word in words(name) if not purpose(word))


def holds_labels(name: str) -> bool:
    return has_word(name, "rows", "labels")


def is_about_results(name: str) -> bool:
    return has_word(name, "rows", "results")


def is_calibration(name: str) -> bool:
    return has_word(name, "rows", "calibration")


def picks_rows(name: str) -> bool:
    """Whether a subscript of this name takes rows, and not columns."""
    return has_word(name, "rows", "pickers")


def holds_positions(name: str) -> bool:
    return has_word(name, "rows", "positions")


def is_bound(parameter: str) -> bool:
    """Whether it may say which rows to use, or where they start or end."""
    lists_rows = purpose(parameter) == "train" and holds_positions(parameter)
    return lists_rows or has_word(parameter, "rows", "bounds")


def is_about_same_rows(path: str) -> bool:
    """Whether a file seems to hold more columns for rows that another file lists."""
    return has_word(path.rpartition("/")[2], "rows", "more-columns")

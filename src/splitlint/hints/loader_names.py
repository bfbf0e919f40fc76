"""What the names of an unknown loader and of its parameters suggest about the rows it gives."""

from __future__ import annotations

from splitlint.hints.word_lists import has_word, name_pattern


def gives_new_rows(function: str) -> bool:
    return has_word(function, "loaders", "random-or-stateful")


def leaves_rows_alone(parameter: str) -> bool:
    return has_word(parameter, "loaders", "other-parameters")


def switches_training(parameter: str) -> bool:
    return bool(name_pattern("loaders", "training-switches").fullmatch(parameter))


def is_look_back(parameter: str) -> bool:
    return bool(name_pattern("loaders", "look-backs").fullmatch(parameter))

"""Reads the parts of a settings file, failing with a message that names the key or the cause."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar

from splitlint.config.settings import ConfigError

Choice = TypeVar("Choice", bound=str)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of an error message that offers the nearest known word, or nothing."""
    from difflib import get_close_matches

    spellings = {candidate.lower().replace("_", "-"): candidate for candidate in known}
    nearest = get_close_matches(word.lower().replace("_", "-"), spellings, n=1)
    return f"; did you mean `{spellings[nearest[0]]}`?" if nearest else ""


def read_file(path: Path) -> str:
    try:
        # A pipe ends, as in `--config <(…)`, but `/dev/zero` does not.
        if (path.is_char_device() or path.is_block_device()) and path != Path(os.devnull):
            raise ConfigError("is a device, not a file")
        return path.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise ConfigError(f"cannot be read: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ConfigError("is not saved as UTF-8") from None


def check_keys(table: Mapping[str, Any], known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            hint = did_you_mean(key, known) or f"; the keys are {', '.join(known)}"
            raise ConfigError(f"unknown key `{key}`{hint}")


def read_text(key: str, value: object) -> str:
    if not isinstance(value, str) or not value:
        raise ConfigError(f"`{key}` must be a non-empty string")
    if "\0" in value:
        raise ConfigError(f"`{key}` holds a null character")
    return value


def read_texts(key: str, value: object) -> tuple[str, ...]:
    if isinstance(value, str) and value:
        items = ", ".join(f'"{item.strip()}"' for item in value.split(","))
        raise ConfigError(f"`{key}` must be a list: write [{items}]")
    if not isinstance(value, list) or not all(isinstance(item, str) and item for item in value):
        raise ConfigError(f"`{key}` must be a list of non-empty strings")
    return tuple(value)


def read_flag(key: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise ConfigError(f"`{key}` must be true or false")
    return value


def read_choice(key: str, value: object, choices: Collection[Choice]) -> Choice:
    for choice in choices:
        if isinstance(value, str) and value.lower() == choice:
            return choice
    raise ConfigError(f"`{key}` must be one of {', '.join(choices)}, not `{value}`")


def read_table(key: str, value: object) -> Mapping[str, Any]:
    if not isinstance(value, dict):
        raise ConfigError(f"`{key}` must be a table")
    return value

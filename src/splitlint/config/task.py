"""Reads a declared task, from a TOML table or from a `# splitlint: task` comment."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import takewhile
from typing import Any, get_args

from splitlint.base.task import Population, Task
from splitlint.config.settings import ConfigError
from splitlint.config.values import check_keys, read_choice, read_flag, read_text, read_texts

_LIST_KEYS = ("predicts", "entity-columns", "unavailable-columns", "known-ahead-columns")
TASK_KEYS = (*_LIST_KEYS, "time-column", "horizon", "transductive")


def task_from_table(table: Mapping[str, Any], base: Task) -> Task:
    """`base`, with each key that the table sets replaced."""
    check_keys(table, TASK_KEYS)
    readers = {
        "predicts": _read_populations,
        "time-column": read_text,
        "horizon": _read_steps,
        "transductive": read_flag,
    }
    fields: dict[str, Any] = {
        key.replace("-", "_"): readers.get(key, read_texts)(key, value)
        for key, value in table.items()
    }
    return base._replace(**fields)


def task_from_directive(text: str, base: Task) -> Task:
    """Applies text such as `predicts=future,new-entities time-column="claim date" -- reason`."""
    table: dict[str, object] = {}
    for word in _words(text):
        key, equals, value = word.partition("=")
        key = key.lower()
        if key == "transductive":
            table[key] = {"true": True, "false": False}.get(value.lower()) if equals else True
        elif not equals:
            check_keys({key: value}, TASK_KEYS)
            raise ConfigError(f"`{key}` needs a value, as in `{key}=...`")
        elif key == "horizon" and re.fullmatch(r"[0-9]{1,9}", value):
            table[key] = int(value)
        elif key in _LIST_KEYS:
            table[key] = [item.strip() for item in value.split(",") if item.strip()]
        else:
            table[key] = value
    if not table:
        raise ConfigError("a task needs at least one key, as in `predicts=future`")
    return task_from_table(table, base)


def directive_text(task: Task) -> str:
    """What `task_from_directive` reads as the task's aim, time column and entities."""
    import shlex

    values = {
        "predicts": ",".join(task.predicts),
        "time-column": task.time_column,
        "entity-columns": ",".join(task.entity_columns),
    }
    return " ".join(f"{key}={shlex.quote(value)}" for key, value in values.items() if value)


def _words(text: str) -> list[str]:
    """The words before the reason, with `a, b` kept as one list."""
    import shlex

    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split = True
    words: list[str] = []
    try:
        # Lazily, so that an apostrophe in the reason is not taken for a quote.
        for word in takewhile(lambda word: word != "--", lexer):
            if words and words[-1].endswith(",") and "=" not in word:
                words[-1] += word
            else:
                words.append(word)
    except ValueError as error:
        raise ConfigError(str(error).lower()) from error
    return words


def _read_steps(key: str, value: object) -> int:
    if not isinstance(value, int) or isinstance(value, bool) or value < 1:
        raise ConfigError(f"`{key}` must be a whole number of steps, 1 or more")
    return value


def _read_populations(key: str, value: object) -> tuple[Population, ...]:
    populations = tuple(
        read_choice(key, item, get_args(Population)) for item in read_texts(key, value)
    )
    if "same-population" in populations and len(set(populations)) > 1:
        raise ConfigError(f"`{key}` cannot combine same-population with future or new-entities")
    return populations

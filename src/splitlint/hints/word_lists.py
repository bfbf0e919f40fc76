"""Cuts names into words, and reads the lists of `rules/hints.toml`."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Any

import tomli

from splitlint.base.knowledge import KNOWLEDGE

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    return tuple(word.lower() for word in _WORD.findall(name))


@cache
def _hints() -> dict[str, Any]:
    return tomli.loads((KNOWLEDGE / "hints.toml").read_text("utf-8"))


@cache
def word_list(section: str, key: str) -> frozenset[str]:
    return frozenset(_hints()[section][key].split())


@cache
def name_pattern(section: str, key: str) -> re.Pattern[str]:
    return re.compile(_hints()[section]["patterns"][key])


def has_word(name: str, section: str, key: str) -> bool:
    return not word_list(section, key).isdisjoint(words(name))


def ends_in_word(name: str, section: str, key: str) -> bool:
    return not word_list(section, key).isdisjoint(words(name)[-1:])

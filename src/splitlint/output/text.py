"""Makes users' text safe to print, and measures it as a terminal would."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable
from typing import Any

import click

# `click.style`, or a stand-in that adds no colour.
Paint = Callable[..., str]

_JOINERS = "\u200c\u200d"  # Part of ordinary spelling in Persian, Indic scripts and emoji.


def painter(color: bool) -> Paint:
    return click.style if color else _unpainted


def _unpainted(text: str, **_style: Any) -> str:
    return text


def printable(text: str) -> str:
    """One line, with controls, direction overrides and undecodable bytes written as escapes."""
    return text if text.isprintable() else "".join(map(_printable_character, text))


def _printable_character(character: str) -> str:
    if character.isprintable() or character in _JOINERS or unicodedata.category(character) == "Zs":
        return character
    return character.encode("unicode_escape").decode("ascii")


def width(text: str) -> int:
    """The terminal columns that printable text fills."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"

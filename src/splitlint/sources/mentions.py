"""What one file's text says about data files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple, Protocol

_NON_WORD = bytes(c if c > 127 or chr(c).isalnum() or c == ord("_") else 32 for c in range(256))
_EXTENSION = r"""\.\w+["']"""
_STRING_END = r"""\w["']"""
_BOUND_NAME = r"""\b(\w+)(?:["'\]]*\s*(?::[^=:]*)?=(?!=)|["']\s*:)"""
_LONGEST_NAME = 255


class Words(Protocol):
    """The identifiers that the library models give a meaning to."""

    @property
    def triggers(self) -> frozenset[str]: ...
    @property
    def writers(self) -> frozenset[str]: ...
    @property
    def readers(self) -> frozenset[str]: ...


class Mentions(NamedTuple):
    has_writer: bool
    names: frozenset[str]  # Of all the data files that it names.
    # Those on a line that is not plainly a read, each with the variables that may hold it.
    unread: dict[str, set[str]]


def words_in(text: str) -> set[str]:
    return set(text.encode().translate(_NON_WORD).decode().split())


def name_key(file_name: str) -> str:
    """The last run of name characters. NumPy adds its own suffix to a name that lacks it."""
    name = re.split(r"[^\w.-]", file_name)[-1]
    return name.removesuffix(".npy").removesuffix(".npz")


def mentions_in(text: str, words: Words) -> Mentions:
    writers = words.writers & words_in(text)
    names = set()
    unread: dict[str, set[str]] = {}
    for before in _possible_names(text, writers):
        names.add(name := name_key(before))
        on_line = words_in(before)
        if not writers.isdisjoint(on_line):
            unread.setdefault(name, set())
        elif words.readers.isdisjoint(on_line):
            unread.setdefault(name, set()).update(re.findall(_BOUND_NAME, before))
    return Mentions(bool(writers), frozenset(names), unread)


def only_reads(lines: list[str], name: str, words: Words) -> bool:
    """A quick way to rule a file out: each of its lines with this file name is plainly a read."""
    return "." in name and name not in mentions_in("\n".join(lines), words).unread


def _possible_names(text: str, writers: frozenset[str]) -> Iterator[str]:
    """Each string that may name a file, with the line's text before it.

    It ends in an extension, or stands on a line that writes or opens something.
    """
    markers = [*writers, "open"] if writers else []
    extension, string_end = re.compile(_EXTENSION), re.compile(_STRING_END)
    for line in text.split("\n"):
        if ('"' in line or "'" in line) and not line.lstrip().startswith("#"):
            pattern = string_end if any(word in line for word in markers) else extension
            for found in pattern.finditer(line):
                yield line[max(found.end() - _LONGEST_NAME, 0) : found.end() - 1]

"""Reads import statements from text. It may find too many, but misses none."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

_IMPORT = re.compile(r"import\b[ \t]*(?:\(((?:[\w\s,]|#.*\n)*)|([\w., \t]*))")
_FROM = re.compile(r"\bfrom\b([. \t]*)(\w[\w.]*)?[ \t]*\Z")
_LONGEST_FROM = 500


class Import(NamedTuple):
    name: str
    level: int


def imports_in(text: str) -> list[Import]:
    """Every module that importing `text` may load, the packages on the way included."""
    code = re.sub(r"\n[ \t]*#.*", "\n ", f"\n{text}").replace("\\\n", " ")
    return list(dict.fromkeys(_imports(code)))


def _imports(text: str) -> Iterator[Import]:
    for found in _IMPORT.finditer(text):
        start = max(found.start() - _LONGEST_FROM, 0)
        origin = _FROM.search(
            text, text.rfind("\n", start, found.start()) + 1 or start, found.start()
        )
        level = origin[1].count(".") if origin else 0
        package = origin[2].split(".") if origin and origin[2] else []
        if level:
            yield Import("", level)
        for item in ["", *re.sub(r"#.*", "", found[1] or found[2] or "").split(",")]:
            parts = [*package, *"".join(item.split()[:1]).split(".")]
            for count in range(1, len(parts) + 1):
                if parts[count - 1]:
                    yield Import(".".join(parts[:count]), level)

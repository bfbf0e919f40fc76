"""Reads from text which folders a program adds to `sys.path`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

_CHANGE = r"[^#\n]*?\b(?:path\.(?:append|insert|extend)\b|sys\.path[\[\]\d: ]*\+?=)"
SIGNS = ("sys.path", "path.append", "path.insert")
_STRING = r"""["']([^"'\n]*)["']"""
_LONGEST_STATEMENT = 400
_MOST_CHANGES = 20
_DEEPEST = 3


def folders_added(text: str) -> list[str]:
    """What the strings of each change may mean, from a folder at or above the program's own.

    `sys.path.append(str(ROOT / "src" / "lib"))` gives `src/lib`, `lib` and `src`.
    """
    text = f"\n{text}"
    found: list[str] = []
    for change in islice(_changes(text), _MOST_CHANGES):
        strings = list(_strings(text, _statement(text, change.end()), _DEEPEST))
        parts = [p for p in re.split(r"[/\\]+", "/".join(strings)) if p.strip(".") and "{" not in p]
        found += ["/".join(parts[start:]) for start in range(len(parts))]
        found += [each for each in strings if each.strip("./")]
    return list(dict.fromkeys(found))


def _changes(text: str) -> Iterator[re.Match[str]]:
    starts = (text.rfind("\n", 0, found.start()) + 1 for found in re.finditer("path.*", text))
    return filter(None, (re.compile(_CHANGE).match(text, start) for start in starts))


def _statement(text: str, start: int) -> str:
    """Up to the first end of a line at which the brackets are closed."""
    code = ""
    for line in text[start : start + _LONGEST_STATEMENT].split("\n"):
        code += line.partition("#")[0]
        if sum(map(code.count, "([")) <= sum(map(code.count, ")]")):
            break
    return code


def _strings(text: str, code: str, depth: int) -> Iterator[str]:
    """Those in the code, and in what the variables that it uses are set to."""
    for string, name in re.findall(rf"{_STRING}|(?<![.\w])([^\W\d]\w*)(?![\w(])", code):
        if string:
            yield string
        elif name and depth and (bound := re.search(rf"\n[ \t]*{name}(?::.*)? *=", text)):
            yield from _strings(text, _statement(text, bound.end()), depth - 1)

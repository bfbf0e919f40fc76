"""Reads import statements from text. It may find too many, but misses none."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from splitlint.sources.document import Document

_IMPORT = re.compile(r"import\b[ \t]*(?:\(((?:[\w\s,]|#.*\n)*)|([\w., \t]*))")
_FROM = re.compile(r"\bfrom\b([. \t]*)(\w[\w.]*)?[ \t]*\Z")
_LONGEST_FROM = 500
_RUN = r"""(?:^[ \t]*(?:# (?:MAGIC )?)?%run |magic\(u?["']run["', ]+)(?: *-\w+)* *["']?([^\s"']+)"""


class Import(NamedTuple):
    name: str
    level: int


def imports_in(text: str) -> list[Import]:
    """Every module that importing `text` may load, the packages on the way included."""
    code = re.sub(r"\n[ \t]*#.*", "\n ", f"\n{text}").replace("\\\n", " ")
    return list(dict.fromkeys(_imports(code)))


def scripts_run_in(document: Document) -> list[str]:
    """The paths that `%run` may mean. It adds a suffix to a name that has none."""
    lines = document.written_lines_with("run")
    names = [found[1] for line in lines if (found := re.search(_RUN, line))]
    return [name + suffix for name in names for suffix in _suffixes(name)]


def _suffixes(name: str) -> tuple[str, ...]:
    return ("",) if name.endswith((".py", ".ipynb")) else (".py", ".ipynb")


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

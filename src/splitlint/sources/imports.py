"""Reads import statements from text. It may find too many, but misses none."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from splitlint.sources.document import Document

_IMPORT = re.compile(r"import\b[ \t]*(?:\(((?:[\w\s,]|#.*\n)*)|([\w., \t]*))")
_FROM = re.compile(r"\bfrom\b([. \t]*)(\w[\w.]*)?[ \t]*\Z")
_LONGEST_FROM = 500
_RUN = r"""(?:^[ \t]*(?:# (?:MAGIC )?)?%run |magic\(u?["']run["', ]+)(.*)"""
_SCRIPT = r"""(?: *-\w+)* *(?:"([^"]+\w)"|'([^']+\w)'|["']?([^\s"']+))"""
SCRIPT_LOADERS = ("exec(", "spec_from_file_location")
_PATH_OF_SCRIPT = r"""["']([\w./-]+\.py)["']"""
DYNAMIC_IMPORTS = ("import_module", "__import__", "pydoc")
_NAME_IN_STRING = r"""["'](\.?[^\W\d][\w.]*|\.)(?:["':{]|%s)"""
_MOST_NAMES = 200


class Import(NamedTuple):
    name: str
    level: int


def imports_in(text: str) -> list[Import]:
    """Every module that importing `text` may load, the packages on the way included."""
    code = re.sub(r"\n[ \t]*#.*", "\n ", f"\n{text}").replace("\\\n", " ")
    named = _named_in_strings(code) if any(call in code for call in DYNAMIC_IMPORTS) else ()
    return list(dict.fromkeys([*_imports(code), *named]))


def scripts_run_in(document: Document) -> list[str]:
    runs = (re.search(_RUN, line) for line in document.written_lines_with("run"))
    names = [name for found in runs if found for name in scripts_named(found[1])]
    is_by_path = any(call in document.text for call in SCRIPT_LOADERS)
    return names + (re.findall(_PATH_OF_SCRIPT, document.text) if is_by_path else [])


def scripts_named(line: str) -> list[str]:
    """The paths that what follows `%run` may mean. It adds a suffix to a name that has none."""
    found = re.match(_SCRIPT, line)
    name = "".join(found.groups("")) if found else ""
    suffixes = ("",) if name.endswith((".py", ".ipynb")) else (".py", ".ipynb")
    return [name + suffix for suffix in suffixes if name]


def _named_in_strings(text: str) -> Iterator[Import]:
    """`import_module(f"models.{name}")` may be given any name that another string spells."""
    strings = list(dict.fromkeys(re.findall(_NAME_IN_STRING, text)))[:_MOST_NAMES]
    for start in ["", *[each for each in strings if each.endswith(".")][:4]]:
        for name in (start + each for each in strings if not each.endswith(".")):
            level = int(name.startswith("."))
            # It may go on with the name of a class.
            for module in filter(None, (name[level:], name[level:].rpartition(".")[0])):
                yield Import(module, level)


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

"""Tells from text which modules keep a registry, and which add to one as they are imported."""

from __future__ import annotations

import re
from functools import lru_cache
from pathlib import Path

from splitlint.sources.lexing import lines_matching
from splitlint.sources.mentions import words_in
from splitlint.sources.project import ProjectFiles

# `STEPS[name] = cls`, or an instance of a class that another module has for that.
_ENTRY = r"(?m)\] = (?:\w*(?:cls|class|fn|func|function)|f|klass|obj|factory|builder) *(?:#|$)"
_DEFINED = r"(?m)^(?:(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*[:=])"
_DECORATOR = r"\n@([\w.]+)"


def may_keep_registry(text: str) -> bool:
    return "Registry(" in text or re.search(_ENTRY, text) is not None


def registrants(files: ProjectFiles, script: Path, registry: Path) -> list[Path]:
    """Of all that `script` imports, those that decorate with something that `registry` defines."""
    defined = {"".join(names) for names in re.findall(_DEFINED, files.text(registry))}
    queue, seen = [script], {script}
    for path in queue if defined else ():
        new = [each for each in files.imported_by(path) if each not in seen]
        seen.update(new)
        queue += dict.fromkeys(new)
    return [p for p in queue[1:] if p != registry and defined & _decorators(files.text(p))]


@lru_cache(512)
def _decorators(text: str) -> set[str]:
    """The words in those at the top level, also as they were called before an `as`."""
    used = words_in(" ".join(re.findall(_DECORATOR, f"\n{text}")))
    aliases = re.findall(r"(\w+) as (\w+)", lines_matching(" as ", text)) if used else []
    return used | {name for name, alias in aliases if alias in used}

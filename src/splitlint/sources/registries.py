"""Tells from text which modules keep a registry, and which add to one as they are imported."""

from __future__ import annotations

import re
from pathlib import Path

from splitlint.sources.mentions import words_in
from splitlint.sources.project import ProjectFiles

# `STEPS[name] = cls`, or an instance of a class that another module has for that.
_ENTRY = r"(?m)\] = (?:\w*(?:cls|class|fn|func|function)|f|klass|obj|factory|builder) *(?:#|$)"
_DEFINED = r"(?m)^(?:(?:def|class)[ \t]+(\w+)|(\w+)[ \t]*[:=])"
_DECORATOR = r"(?m)^@([\w.]+)"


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
    return [p for p in queue[1:] if p != registry and _decorates(files.text(p), defined)]


def _decorates(text: str, names: set[str]) -> bool:
    used = words_in(" ".join(re.findall(_DECORATOR, text)))
    imported = (name for name, alias in re.findall(r"(\w+) as (\w+)", text) if alias in used)
    return bool(used) and not names.isdisjoint([*used, *imported])

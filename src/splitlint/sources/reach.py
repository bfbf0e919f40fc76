"""Tells from text alone which definitions can lead to one of some words. It may find too many."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path

from splitlint.sources.lexing import STRING
from splitlint.sources.mentions import words_in
from splitlint.sources.project import ProjectFiles

_PROSE = rf"{STRING}|#.*"
# The first line of a definition, or of a statement at the top level.
_HEAD = r"\n(?:([ \t]*)(?:async[ \t]+)?(def|class)[ \t]+(\w+)|(?=\w))"
_VARIABLE = r"\A(\w+)(?:[ \t]*[:=]|[.\[])"
_IMPORTED = r"\n[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^)]*|.*)"
# What a definition calls, hands on or inherits from. `score = 0` and `f(score=1)` are neither.
# It is matched backwards, so that only each `=` is tried, and not each word.
_ASSIGNED = r"=(?<!==)[ \t]*\w+(?![.\w])"

_Definitions = dict[str, set[str]]


class NameGraph:
    """Goes by names, whichever of the imported modules or classes defines them."""

    def __init__(self, files: ProjectFiles, words: frozenset[str]) -> None:
        self._files, self._words = files, words
        self._definitions: dict[Path, _Definitions] = {}
        self._leading: dict[frozenset[Path], set[str]] = {}

    def leading_names(self, module: Path) -> list[str]:
        """The module's functions, classes and variables that lead to one of the words."""
        modules = self._closure(module)
        if modules not in self._leading:
            self._leading[modules] = self._solve(modules)
        return sorted(self._leading[modules].intersection(self._defined_in(module)))

    def _closure(self, module: Path) -> frozenset[Path]:
        found, queue = {module}, [module]
        for path in queue:
            new = set(self._files.imported_by(path)) - found
            found |= new
            queue += new
        return frozenset(found)

    def _solve(self, modules: frozenset[Path]) -> set[str]:
        waiting = [each for path in modules for each in self._defined_in(path).items()]
        leading, new = set(self._words), set(self._words)
        while new:
            new = {name for name, uses in waiting if not new.isdisjoint(uses)} - leading
            leading |= new
            waiting = [each for each in waiting if each[0] not in new]
        return leading

    def _defined_in(self, path: Path) -> _Definitions:
        if path not in self._definitions:
            self._definitions[path] = definitions_in(self._files.text(path))
        return self._definitions[path]


def definitions_in(text: str) -> _Definitions:
    """The words that each name's definition uses. A class stands for its special methods too."""
    code = re.sub(_PROSE, lambda found: _code_in(found[0]), f"\n{text}")
    found: _Definitions = defaultdict(set)
    for module, listed in re.findall(_IMPORTED, code):
        for names in (re.findall(r"\w+", each) for each in listed.split(",")):
            for bound in names[-1:]:
                found[bound].update(module.split("."), names)
    heads = list(re.finditer(_HEAD, code))
    around: list[tuple[int, str, str]] = []
    for head, end in zip(heads, [*(each.start() for each in heads[1:]), len(code)], strict=False):
        indent, keyword, name = len(head[1] or ""), head[2], head[3]
        body = code[head.end() : end]
        around = [each for each in around if each[0] < indent]
        if keyword:
            around.append((indent, keyword, name))
            owners = [each for _, kind, each in around if kind == "def" and each[:2] != "__"]
            owners = owners or [each for _, kind, each in around if kind == "class"] or [name]
        else:
            owners = re.findall(_VARIABLE, body)
        uses = words_in(re.sub(_ASSIGNED, "", body[::-1])[::-1])
        for owner in owners:
            found[owner] |= uses
    return found


def _code_in(prose: str) -> str:
    """Of a comment or a string, only the fields of `f"{model.score(X, y)}"`."""
    if prose[0] == "#" or "{" not in prose:
        return ""
    return " ".join(re.findall(r"\{([^{}\n]*\([^{}\n]*)\}", prose))

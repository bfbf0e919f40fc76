"""Path patterns, with the meaning that Ruff gives them."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from fnmatch import translate
from itertools import takewhile
from pathlib import Path, PurePath

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")
_WILDCARD = re.compile(r"[*?\[]")


class Patterns:
    """A pattern with no slash matches a name at any depth; any other is relative to `root`."""

    def __init__(self, patterns: Iterable[str], root: Path, project: Path | None = None) -> None:
        """`project` is the folder of the files that are matched, if that is not `root`."""
        self._root = root
        self._project = project or root
        self._names: list[re.Pattern[str]] = []
        self._paths: list[tuple[Path, re.Pattern[str]]] = []
        for pattern in patterns:
            for glob in _expand(pattern.replace("\\", "/")):
                self._add(glob)

    def _add(self, glob: str) -> None:
        parts = PurePath(glob).parts
        if "/" not in glob.rstrip("/") and glob.strip("./"):
            self._names.append(re.compile(translate(parts[0])))
            return
        # The fixed start is kept as a path: the root's own name may hold brackets.
        fixed = tuple(takewhile(lambda part: not _WILDCARD.search(part), parts))
        folder = Path(os.path.normpath(self._root.joinpath(*fixed)))
        rest = "/".join(parts[len(fixed) :])
        self._paths.append((folder, re.compile(translate(rest))))

    def match(self, path: Path) -> bool:
        """Whether this very file or folder is named."""
        return any(name.match(path.name) for name in self._names) or self._match_path(path)

    def cover(self, path: Path) -> bool:
        """Whether the file is named, or a folder of the project that holds it."""
        tops = (self._root, self._project)
        folders = (folder for folder in path.parents if any(map(folder.is_relative_to, tops)))
        # A top is named only by its path: a project in a folder called `tests` is not all tests.
        return self.match(path) or any(
            self._match_path(folder) if folder in tops else self.match(folder) for folder in folders
        )

    def _match_path(self, path: Path) -> bool:
        return any(
            path.is_relative_to(folder) and rest.match("/".join(path.parts[len(folder.parts) :]))
            for folder, rest in self._paths
        )


def _expand(pattern: str) -> list[str]:
    """Spells out `{a,b}`, and the case where `**/` stands for no folder: fnmatch knows neither."""
    if braces := _ALTERNATIVES.search(pattern):
        start, end = pattern[: braces.start()], pattern[braces.end() :]
        return [glob for word in braces[1].split(",") for glob in _expand(start + word + end)]
    start, any_folders, end = pattern.partition("**/")
    if not any_folders:
        return [pattern]
    return [start + folders + glob for glob in _expand(end) for folders in ("", "*/")]

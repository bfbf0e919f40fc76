"""Groups the files of a run so that those with the same imports meet in one worker."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from splitlint.sources.project import ProjectFiles


class Schedule(NamedTuple):
    groups: list[list[Path]]  # The dearest first, and likewise within each.
    imported: set[Path]  # The modules that some file needs besides their own check.


def schedule(paths: Sequence[Path], files: ProjectFiles) -> Schedule:
    """A file goes with the largest module that it reaches, which is the dearest to parse twice."""
    importers: dict[Path, list[Path]] = defaultdict(list)
    reached = list(paths)
    sizes = {path: _size(path) for path in paths}
    for path in reached:
        for module in files.imported_by(path):
            importers[module].append(path)
            if module not in sizes:
                sizes[module] = _size(module)
                reached.append(module)
    largest: dict[Path, Path] = {}
    for module in sorted(reached, key=lambda path: (path not in importers, -sizes[path], path)):
        pending = [module]
        while pending:
            if (path := pending.pop()) not in largest:
                largest[path] = module
                pending += importers.get(path, ())

    def cost(path: Path) -> int:
        return sum(sizes[each] for each in {path, largest[path], *files.imported_by(path)})

    groups: dict[Path, list[Path]] = defaultdict(list)
    for path in sorted(paths, key=lambda path: (-cost(path), path)):
        groups[largest[path]].append(path)
    return Schedule(sorted(groups.values(), key=lambda g: -sum(map(cost, g))), set(importers))


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:
        return 0

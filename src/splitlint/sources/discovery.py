"""Finds the scripts and notebooks under the paths that the user names."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SUFFIXES = (".py", ".ipynb")
INSTALL_FOLDERS = ("dist-packages", "site-packages")
SKIPPED_FOLDERS = frozenset(
    {
        *(
            ".git",
            ".hg",
            ".svn",
            ".history",
            ".ipynb_checkpoints",
            ".virtual_documents",
            "__pycache__",
        ),
        *(".eggs", ".nox", ".pixi", ".tox", ".venv", "__pypackages__", "node_modules"),
        *INSTALL_FOLDERS,
    }
)
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")


class Discovery(NamedTuple):
    files: list[Path]  # Absolute, sorted, each once.
    missing: list[Path]  # As they were given.


class _Ignores(NamedTuple):
    folder: str
    patterns: GitIgnoreSpec


def discover(
    paths: Iterable[Path], excluded: Callable[[Path], bool], force_exclude: bool
) -> Discovery:
    """`excluded` is asked about files and folders, by absolute path.

    A path that is named outright is taken whatever its suffix, and in spite of exclusions unless
    `force_exclude` is set. A folder that cannot be listed comes back as a file, which then fails
    to be read: nothing passes unseen.
    """
    files: dict[str, Path] = {}
    missing = []
    for given in paths:
        path = Path(os.path.normpath(given.absolute()))
        if not os.path.lexists(path):
            missing.append(given)
        elif not (force_exclude and is_excluded(path, excluded)):
            for file in walk(path, excluded) if os.path.isdir(path) else [path]:  # noqa: PTH112
                real = os.path.realpath(file)
                if real not in files or real == str(file):
                    files[real] = file
    return Discovery(sorted(files.values()), missing)


def walk(root: Path, excluded: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """The scripts and notebooks under `root`. Links to folders are not followed."""
    pending = [(root, _inherited_ignores(root))]
    while pending:
        folder, ignores = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry for entry in listing}
        except OSError:
            yield folder
            continue
        if folder != root and any(marker in entries for marker in _ENVIRONMENT_MARKERS):
            continue
        if ".gitignore" in entries:
            ignores = ignores + _read_ignores(folder, ".gitignore")
        for name, entry in sorted(entries.items()):
            is_folder = entry.is_dir(follow_symlinks=False)
            wanted = name not in SKIPPED_FOLDERS if is_folder else _is_source(entry)
            if not wanted or _is_ignored(entry.path + "/" * is_folder, ignores):
                continue
            if not excluded(path := folder / name):
                if is_folder:
                    pending.append((path, ignores))
                else:
                    yield path


def _is_source(entry: os.DirEntry[str]) -> bool:
    # Editors leave `.#name.py` lock links, and macOS leaves `._name.py` beside copied files.
    return entry.name.lower().endswith(SUFFIXES) and not entry.name.startswith((".#", "._"))


def is_excluded(path: Path, excluded: Callable[[Path], bool]) -> bool:
    """Whether the path, or a folder between it and the working directory, is excluded."""
    working = Path.cwd()
    below = (part for part in (path, *path.parents) if not working.is_relative_to(part))
    return any(part.name in SKIPPED_FOLDERS or excluded(part) for part in below)


def _inherited_ignores(root: Path) -> list[_Ignores]:
    """The patterns that the folders above `root` hold, within its repository."""
    folders = [root, *root.parents]
    top = next((n for n, folder in enumerate(folders) if os.path.lexists(folder / ".git")), None)
    if top is None:
        return []
    ignores = _read_ignores(folders[top], ".git/info/exclude")
    for folder in folders[top:0:-1]:
        ignores += _read_ignores(folder, ".gitignore")
    # Whoever names an ignored folder wants to have it checked.
    return [] if _is_ignored(f"{root}/", ignores) else ignores


def _read_ignores(folder: Path, name: str) -> list[_Ignores]:
    try:
        text = (folder / name).read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return []
    lines = [line for line in text.splitlines() if line and not line.startswith("#")]
    if not lines:
        return []
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in lines:
        try:
            patterns += GitIgnoreSpec.from_lines([line]).patterns
        except ValueError:
            continue  # Git passes over a malformed pattern too.
    return [_Ignores(str(folder).rstrip(os.sep), GitIgnoreSpec(patterns))]


def _is_ignored(path: str, ignores: list[_Ignores]) -> bool:
    for folder, patterns in reversed(ignores):
        verdict = patterns.check_file(path[len(folder) + 1 :]).include
        if verdict is not None:
            return verdict
    return False

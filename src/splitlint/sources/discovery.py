"""Finds the scripts and notebooks under the paths that the user names."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from splitlint.base.paths import absolute_path
from splitlint.sources import gitignore
from splitlint.sources.git import Listing, Repository
from splitlint.sources.markdown import MARKDOWN, QUARTO, is_plain_markdown

SUFFIXES = (".py", ".ipynb", QUARTO, MARKDOWN)
# Files that are no Python, and that a program's analysis may read.
STAGES_FILE = "dvc.yaml"
SETTINGS_SUFFIXES = (".yaml", ".yml", ".toml", ".json", ".ini", ".cfg", ".sql")
INSTALL_FOLDERS = ("dist-packages", "site-packages")
SKIPPED_FOLDERS = frozenset(
    {
        *(".git", ".hg", ".svn", ".history", ".ipynb_checkpoints", ".virtual_documents"),
        *(".eggs", ".nox", ".pixi", ".tox", ".venv", "__pycache__", "__pypackages__"),
        *("node_modules", *INSTALL_FOLDERS),
    }
)
_ENVIRONMENT_MARKERS = ("pyvenv.cfg", "conda-meta")
# A committed environment often lacks its marker. Its folders are known by what they hold.
_ENVIRONMENT_PARTS = {
    r"bin|Scripts": ("activate_this.py", "activate.csh", "Activate.ps1"),
    r"Lib|python\d\.\d+t?": ("site-packages", "os.py"),
}

Excluded = Callable[[Path], bool]


class Discovery(NamedTuple):
    files: list[Path]  # Absolute, sorted, each once.
    missing: list[Path]  # As they were given.


def discover(paths: Iterable[Path], excluded: Excluded, force_exclude: bool) -> Discovery:
    """`excluded` is asked about files and folders, by absolute path.

    A path that is named outright is taken unless it is settings or prose, and in spite of
    exclusions unless `force_exclude` is set. A file that is being deleted is not missing. A folder
    that cannot be listed comes back as a file, which then fails to be read: nothing passes unseen.
    """
    files: dict[str, Path] = {}
    absent = []
    for given in paths:
        path = absolute_path(given)
        if not os.path.lexists(path):
            absent.append(given)
        elif not (force_exclude and is_excluded(path, excluded)):
            for file in walk(path, excluded) if os.path.isdir(path) else [path]:  # noqa: PTH112
                real = os.path.realpath(file)
                is_code = not (is_settings(file) or is_plain_markdown(file))
                if is_code and (real not in files or real == str(file)):
                    files[real] = file
    repository = Repository.of(Path.cwd()) if absent else None
    deleted = set(repository.deleted_since(base_revision(repository)) if repository else ())
    missing = [given for given in absent if absolute_path(given) not in deleted]
    return Discovery(sorted(files.values()), missing)


def base_revision(repository: Repository) -> str:
    """What the files were before the change that is being checked."""
    start = os.environ.get("PRE_COMMIT_FROM_REF")  # Set by `pre-commit run --from-ref`.
    return (start and repository.merge_base(start)) or "HEAD"


def is_settings(path: Path) -> bool:
    return path.name.lower().endswith(SETTINGS_SUFFIXES)


def is_excluded(path: Path, excluded: Excluded) -> bool:
    """Whether the path, or a folder between it and the working directory, is excluded."""
    working = Path.cwd()
    below = (part for part in (path, *path.parents) if not working.is_relative_to(part))
    return any(part.name in SKIPPED_FOLDERS or excluded(part) for part in below)


def walk(
    root: Path, excluded: Excluded = lambda _: False, *, untracked: bool = True
) -> Iterator[Path]:
    """The scripts, notebooks and settings files under `root`. Links to folders are not followed."""
    repository = Repository.of(root)
    # Whoever names an ignored folder wants to have it checked.
    if repository and not root.is_symlink() and not repository.ignores(root):
        listing = repository.listing(root, untracked=untracked, skip=SKIPPED_FOLDERS)
        if listing and any(listing):
            return _listed(root, listing, excluded, untracked=untracked)
    return _walked(root, excluded)


def _listed(root: Path, listing: Listing, excluded: Excluded, *, untracked: bool) -> Iterator[Path]:
    @cache
    def is_entered(name: str) -> bool:
        if not name:
            return True
        return is_entered(posixpath.dirname(name)) and not _is_skipped(root / name, excluded)

    for name in listing.files:
        folder, _, own_name = name.rpartition("/")
        if _is_wanted(own_name) and is_entered(folder):
            if not _is_gone(path := root / name) and not excluded(path):
                yield path
    yield from (root / name for name in listing.unreadable if is_entered(name))
    for name in filter(is_entered, listing.repositories):
        if os.path.lexists(root / name / ".git"):
            yield from walk(root / name, excluded, untracked=untracked)


def _walked(root: Path, excluded: Excluded) -> Iterator[Path]:
    pending: list[tuple[Path, list[gitignore.IgnorePattern]]] = [(root, [])]
    while pending:
        folder, rules = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = {entry.name: entry.is_dir(follow_symlinks=False) for entry in listing}
        except OSError:
            yield folder
            continue
        if ".git" in entries and folder != root:
            yield from walk(folder, excluded)
            continue
        if ".gitignore" in entries:
            rules = rules + gitignore.rules_in(folder)
        for name, is_folder in entries.items():
            if not (is_folder or _is_wanted(name)):
                continue
            if gitignore.is_ignored(path := folder / name, rules, is_folder=is_folder):
                continue
            if is_folder and not _is_skipped(path, excluded):
                pending.append((path, rules))
            elif not is_folder and not excluded(path):
                yield path


def _is_wanted(name: str) -> bool:
    # Editors leave `.#name.py` lock links, and macOS leaves `._name.py` beside copied files.
    return name.lower().endswith(SUFFIXES + SETTINGS_SUFFIXES) and not name.startswith((".#", "._"))


def _is_skipped(folder: Path, excluded: Excluded) -> bool:
    markers = [*_ENVIRONMENT_MARKERS]
    for names, contents in _ENVIRONMENT_PARTS.items():
        markers += contents if re.fullmatch(names, folder.name) else ()
    is_environment = any(os.path.lexists(f"{folder}/{marker}") for marker in markers)
    return folder.name in SKIPPED_FOLDERS or is_environment or excluded(folder)


def _is_gone(path: Path) -> bool:
    """A file in a folder that may not be entered is still there."""
    try:
        path.lstat()
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False

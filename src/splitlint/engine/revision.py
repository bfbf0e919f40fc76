"""Reads a past commit from git, and leaves the working tree and the index alone."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from splitlint.config.settings import ConfigError
from splitlint.sources import limits
from splitlint.sources.discovery import SETTINGS_SUFFIXES, SUFFIXES
from splitlint.sources.git import Repository

# Code, and what it may take settings or queries from. Data is never copied.
_ANALYSED = SUFFIXES + SETTINGS_SUFFIXES
_LINK, _SUBMODULE = "120000", "160000"
_SHALLOW_ADVICE = (
    "this clone is shallow: fetch its history with `git fetch --unshallow`, "
    "or in CI with `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)"
)


class _Blob(NamedTuple):
    repository: Path
    mode: str
    name: str  # Git's name for the object.


class Revision:
    """The commit where the histories of HEAD and of a revision part, with its submodules.

    Paths are absolute, as they would be in the working tree. Raises `ConfigError`.
    """

    def __init__(self, revision: str, folder: Path) -> None:
        """`folder` is in the repository."""
        top = (Repository.of(folder.resolve()) or Repository(folder)).top
        self.root = Path(_git(top, "rev-parse", "--show-toplevel").removesuffix("\n")).resolve()
        self.files: dict[Path, _Blob] = {}
        self.differing: set[Path] = set()  # Those of `files` that were since edited or removed.
        self.former_names: dict[Path, Path] = {}  # Of the files that git sees as renamed.
        self._add(self.root, _merge_base(self.root, revision))

    def _add(self, repository: Path, commit: str) -> None:
        for row in _git(repository, "ls-tree", "-r", "-z", commit).split("\0")[:-1]:
            details, _, name = row.partition("\t")
            mode, _, content = details.split()
            path = repository / name
            if os.pardir in path.parts:  # Git would refuse to check it out.
                continue
            if mode != _SUBMODULE:
                self.files[path] = _Blob(repository, mode, content)
            elif (path / ".git").exists() and not _run(path, "cat-file", "-e", content).returncode:
                self._add(path, content)
        options = ("-z", "--name-status", "--find-renames", "--ignore-submodules=all")
        fields = iter(_git(repository, "diff", *options, commit, "--").split("\0")[:-1])
        for status in fields:
            path = repository / next(fields)
            if status.startswith("R"):
                self.former_names[repository / next(fields)] = path
            if path in self.files:
                self.differing.add(path)

    def read(self, path: Path) -> bytes:
        blob = self.files[path]
        return _run(blob.repository, "cat-file", "blob", blob.name).stdout

    def export(self, folder: Path, also: Collection[Path]) -> None:
        """Writes what an analysis may read into the new `folder`, and `also` these files."""
        links = []
        for path, blob in self.files.items():
            if blob.mode == _LINK:
                links.append(path)
            elif path.name.lower().endswith(_ANALYSED) or path in also:
                self._export_file(path, folder)
        # With no `.git`, a repository needs another sign that it is the root of a project.
        for repository in {self.root, *(blob.repository for blob in self.files.values())}:
            marker = folder / repository.relative_to(self.root) / "splitlint.toml"
            marker.parent.mkdir(parents=True, exist_ok=True)
            marker.touch()
        # Links come last, so that nothing is written through one.
        for copy, target in list(self._links(links, folder)):
            with suppress(OSError):  # Windows may not allow them.
                copy.symlink_to(target)

    def _export_file(self, path: Path, folder: Path) -> None:
        copy = folder / path.relative_to(self.root)
        copy.parent.mkdir(parents=True, exist_ok=True)
        if path in self.differing:
            copy.write_bytes(self.read(path))
        # The working tree's is the same, and has been through git's filters, such as LFS.
        elif path.is_file() and path.stat().st_size <= limits.FILE_BYTES:
            with suppress(PermissionError):
                shutil.copyfile(path, copy)

    def _links(self, paths: list[Path], folder: Path) -> Iterator[tuple[Path, str]]:
        for path in paths:
            copy = folder / path.relative_to(self.root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            is_same = path not in self.differing and path.is_symlink()
            target = path.parent / (path.readlink() if is_same else os.fsdecode(self.read(path)))
            target = Path(os.path.normpath(target))
            if target.is_relative_to(self.root):
                target = folder / target.relative_to(self.root)
            yield copy, str(target)


def _merge_base(root: Path, revision: str) -> str:
    commit = _run(root, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    problem = f"git knows no revision `{revision}`"
    if commit.returncode == 0:
        base = _run(root, "merge-base", commit.stdout.decode().strip(), "HEAD")
        if base.returncode == 0:
            return base.stdout.decode().strip()
        problem = f"`{revision}` and HEAD have no commit in common"
    if _git(root, "rev-parse", "--is-shallow-repository").strip() == "true":
        problem += f"; {_SHALLOW_ADVICE}"
    raise ConfigError(f"--changed-since: {problem}")


def _git(folder: Path, *arguments: str) -> str:
    done = _run(folder, *arguments)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").partition("\n")[0]
        raise ConfigError(f"--changed-since: {cause.removeprefix('fatal: ')}")
    return os.fsdecode(done.stdout)


def _run(folder: Path, *arguments: str) -> subprocess.CompletedProcess[bytes]:
    try:
        return Repository(folder).attempt(*arguments, may_fetch=True)
    except FileNotFoundError:
        raise ConfigError("--changed-since needs git, which is not on the PATH") from None

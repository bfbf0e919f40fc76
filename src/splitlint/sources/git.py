"""Asks git about a working tree. Nothing here changes it, or runs a program that it names."""

from __future__ import annotations

import io
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from subprocess import CompletedProcess

# Git sets these for a hook. They hold only at the top of the repository that is being committed to.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_SUBMODULE_MODE = "160000"


class Listing(NamedTuple):
    """Names are relative to the folder that was listed, with forward slashes."""

    files: list[str]
    repositories: list[str]  # Submodules and other clones, whose files only they can list.
    unreadable: list[str]  # Folders.


class Repository(NamedTuple):
    top: Path

    @classmethod
    def of(cls, path: Path) -> Repository | None:
        tops = (folder for folder in (path, *path.parents) if os.path.lexists(folder / ".git"))
        return next(map(cls, tops), None)

    def run(self, *arguments: str, stdin: bytes = b"") -> CompletedProcess[bytes] | None:
        """None if git is not installed, or fails."""
        try:
            done = self.attempt(*arguments, stdin=stdin)
        except OSError:
            return None
        return None if done.returncode else done

    def attempt(
        self, *arguments: str, stdin: bytes = b"", may_fetch: bool = False
    ) -> CompletedProcess[bytes]:
        """Raises `OSError` if git is not installed. A partial clone `may_fetch` what it lacks."""
        import subprocess

        environment = {**os.environ, "LC_ALL": "C"}
        if not may_fetch:
            environment["GIT_NO_LAZY_FETCH"] = "1"
        if self.top != Path.cwd():
            environment = {k: v for k, v in environment.items() if k not in _HOOK_VARIABLES}
        command = ["git", "-c", "core.fsmonitor=", *arguments]
        return subprocess.run(
            command, cwd=self.top, env=environment, input=stdin, capture_output=True
        )

    def listing(self, folder: Path, *, untracked: bool, skip: Iterable[str]) -> Listing | None:
        """The tracked files, deleted ones included, and perhaps the others that are not ignored."""
        options = ["--others", "--exclude-standard", *(f"--exclude={name}/" for name in skip)]
        start = self._name(folder)
        done = self.run(
            "--literal-pathspecs", "ls-files", "-z", "--stage", *options * untracked, "--", start
        )
        if done is None:
            return None
        prefix = "" if start == "." else f"{start}/"
        listing = Listing([], [], [])
        entries = re.findall(r"(?:(\d{6}) \w+ \d\t)?([^\0]+)\0", os.fsdecode(done.stdout))
        for mode, name in dict.fromkeys(entries):
            is_repository = mode == _SUBMODULE_MODE or name.endswith("/")
            kind = listing.repositories if is_repository else listing.files
            if name.startswith(prefix):
                kind.append(name.removeprefix(prefix).rstrip("/"))
        for name in re.findall(r"could not open directory '(.*)/'", os.fsdecode(done.stderr)):
            listing.unreadable.append(f"{name}/".removeprefix(prefix).rstrip("/"))
        return listing

    def ignores(self, folder: Path) -> bool:
        if folder == self.top:
            return False
        return bool(self.run("check-ignore", "--no-index", "-q", f"./{self._name(folder)}"))

    def committed(self, paths: Sequence[Path], revision: str = "HEAD") -> dict[Path, bytes]:
        """The content of those that the revision has."""
        paths = [path for path in paths if "\n" not in str(path)]
        requests = "".join(f"{revision}:{self._name(path)}\n" for path in paths)
        done = self.run("cat-file", "--batch", stdin=os.fsencode(requests))
        answers = io.BytesIO(done.stdout if done else b"")
        contents = {}
        for path in paths:
            if header := re.fullmatch(rb"\w+ (\w+) (\d+)\n", answers.readline()):
                content = answers.read(int(header[2]) + 1)[:-1]
                if header[1] == b"blob":
                    contents[path] = content
        return contents

    def merge_base(self, revision: str) -> str | None:
        done = self.run("merge-base", "--end-of-options", revision, "HEAD")
        return done.stdout.decode().strip() if done else None

    def deleted_since(self, revision: str) -> list[Path]:
        """The files that the revision has and the index lacks. A renamed file is among them."""
        options = ("--cached", "-z", "--name-only", "--diff-filter=D")
        done = self.run("diff-index", *options, revision, "--")
        names = os.fsdecode(done.stdout).split("\0")[:-1] if done else []
        return [self.top / name for name in names]

    def _name(self, path: Path) -> str:
        return path.relative_to(self.top).as_posix()

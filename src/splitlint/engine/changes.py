"""Which findings touch code that has changed since a git revision."""

from __future__ import annotations

import os
import subprocess
from difflib import SequenceMatcher
from functools import cache
from pathlib import Path

from splitlint.base.findings import Finding, Location
from splitlint.config.settings import ConfigError
from splitlint.engine.originals import Originals
from splitlint.sources.document import Document
from splitlint.sources.errors import UnreadableError

# A cell, or None in a script, and a line of it.
_Line = tuple[int | None, int]
_SHALLOW_ADVICE = (
    "this clone is shallow: fetch its history with `git fetch --unshallow`, "
    "or in CI with `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)"
)


class Changes:
    """The working tree, compared with the commit where its history and the revision's part."""

    def __init__(self, revision: str, folder: Path, originals: Originals) -> None:
        """`folder` is in the repository. Raises `ConfigError`."""
        self._originals = originals
        self._root = folder
        self._root = Path(self._git("rev-parse", "--show-toplevel").removesuffix("\n")).resolve()
        self._base = self._merge_base(revision)
        self._former_names = self._read_former_names()
        listed = self._git("ls-tree", "-r", "-z", "--name-only", self._base).split("\0")
        self._untouched = {
            self._root / name for name in set(listed) - {*self._former_names.values()}
        }
        self._changed_lines = cache(self._compare)

    def touch(self, finding: Finding) -> bool:
        if finding.code == "SPL001":  # Whatever changed in the file went unchecked.
            changed = self._changed_lines(finding.location.path)
            return changed is None or bool(changed)
        places = (finding.location, *(item.location for item in finding.related))
        return any(map(self._has_changed, places))

    def _has_changed(self, place: Location) -> bool:
        changed = self._changed_lines(place.path)
        # Half a line stands for a deletion, which counts only between two lines of the span.
        halves = range(2 * place.line, 2 * place.end_line + 1)
        return changed is None or any((place.cell, half) in changed for half in halves)

    def _compare(self, name: str) -> set[_Line] | None:
        """The changed lines, with their numbers doubled; None if the whole file counts."""
        path = Path(os.path.realpath(name))
        if path in self._untouched:
            return set()
        if path not in self._former_names:
            return None
        content = self._run("cat-file", "blob", f"{self._base}:{self._former_names[path]}").stdout
        try:
            before = _code_lines(Document.from_bytes(Path(name), content))
        except UnreadableError:
            return None
        if not (now := _code_lines(self._originals.document(name))):
            return None
        places = list(now)
        changed: set[_Line] = set()
        matcher = SequenceMatcher(None, list(before.values()), list(now.values()))
        for operation, _, _, start, end in matcher.get_opcodes():
            if operation == "delete":
                cell, line = places[max(0, start - 1)]
                changed.add((cell, 2 * line + (1 if start else -1)))
            elif operation != "equal":
                changed.update((cell, 2 * line) for cell, line in places[start:end])
        return changed

    def _merge_base(self, revision: str) -> str:
        commit = self._run("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        problem = f"git knows no revision `{revision}`"
        if commit.returncode == 0:
            base = self._run("merge-base", commit.stdout.decode().strip(), "HEAD")
            if base.returncode == 0:
                return base.stdout.decode().strip()
            problem = f"`{revision}` and HEAD have no commit in common"
        if self._git("rev-parse", "--is-shallow-repository").strip() == "true":
            problem += f"; {_SHALLOW_ADVICE}"
        raise ConfigError(f"--changed-since: {problem}")

    def _read_former_names(self) -> dict[Path, str]:
        """For each file that differs from the base commit, the name that it had there."""
        listing = self._git("diff", "-z", "--name-status", "--find-renames", self._base, "--")
        fields = iter(listing.split("\0")[:-1])
        names = {}
        for status in fields:
            former = next(fields)
            current = next(fields) if status.startswith("R") else former
            if status != "A":
                names[self._root / current] = former
        return names

    def _git(self, *arguments: str) -> str:
        done = self._run(*arguments)
        if done.returncode:
            cause = done.stderr.decode(errors="replace").partition("\n")[0]
            raise ConfigError(f"--changed-since: {cause.removeprefix('fatal: ')}")
        return os.fsdecode(done.stdout)

    def _run(self, *arguments: str) -> subprocess.CompletedProcess[bytes]:
        try:
            return subprocess.run(["git", *arguments], cwd=self._root, capture_output=True)
        except FileNotFoundError:
            raise ConfigError("--changed-since needs git, which is not on the PATH") from None


def _code_lines(document: Document) -> dict[_Line, str]:
    cells = dict.fromkeys(document.locate(start, start).cell for start, _ in document.cells)
    return {
        (cell, number): line
        for cell in cells
        for number, line in enumerate(document.lines(cell), 1)
    }

"""Reads `.gitignore` files, for folders about which git cannot be asked."""

from __future__ import annotations

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple


class IgnorePattern(NamedTuple):
    folder: Path
    pattern: Any
    is_for_folders: bool


def rules_in(folder: Path) -> list[IgnorePattern]:
    try:
        text = (folder / ".gitignore").read_text(encoding="utf-8-sig", errors="replace")
    except OSError:
        return []
    from pathspec import GitIgnoreSpec

    rules = []
    for line in text.splitlines():
        is_for_folders = line.rstrip().endswith("/")
        with suppress(ValueError):  # Git passes over a malformed pattern too.
            spec = GitIgnoreSpec.from_lines([line.rstrip()[:-1] if is_for_folders else line])
            rules += [IgnorePattern(folder, pattern, is_for_folders) for pattern in spec.patterns]
    return rules


def is_ignored(path: Path, rules: list[IgnorePattern], *, is_folder: bool) -> bool:
    """By the last rule that names this very path. Its folders have been asked about before."""
    for folder, pattern, is_for_folders in reversed(rules):
        if is_folder or not is_for_folders:
            found = pattern.match_file("/".join(path.parts[len(folder.parts) :]))
            # pathspec also matches all that is inside a folder, and marks that with a group.
            if found and not found.match.lastgroup:
                return bool(pattern.include)
    return False

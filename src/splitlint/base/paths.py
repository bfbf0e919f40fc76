"""The two forms of a path: absolute inside splitlint, and relative for the user."""

from __future__ import annotations

import os
from functools import lru_cache
from pathlib import Path


def absolute_path(path: Path) -> Path:
    """Without `..`, but with links as the user named them."""
    return Path(os.path.normpath(path.absolute()))


def shown_path(path: str | Path, start: str | Path = os.curdir) -> str:
    """Relative to `start`, with forward slashes on every system."""
    return _relative(os.path.abspath(path), os.path.abspath(start))  # noqa: PTH100


@lru_cache(maxsize=1024)  # A report names each file many times.
def _relative(path: str, start: str) -> str:
    try:
        return Path(os.path.relpath(path, start)).as_posix()
    except ValueError:  # On another Windows drive.
        return Path(path).as_posix()

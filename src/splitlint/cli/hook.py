"""`check --hook`: the files of a commit, which pre-commit names only in part."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path

from splitlint.sources.discovery import SETTINGS_SUFFIXES, SUFFIXES, base_revision, walk
from splitlint.sources.git import Repository
from splitlint.sources.markdown import is_plain_markdown

_CONFIGURATION = Path(".pre-commit-config.yaml")
_LONGEST_SHEBANG = 256


def paths_of_commit(given: Sequence[Path]) -> list[Path]:
    """pre-commit never names a deleted file, and with `pass_filenames: false` it names none."""
    if not given and _withholds_names():
        return sorted(walk(Path.cwd(), untracked=False))
    repository = Repository.of(Path.cwd())
    deleted = repository.deleted_since(base_revision(repository)) if repository else []
    return [path for path in (*given, *deleted) if _is_read(path)]


def _is_read(path: Path) -> bool:
    if path.name.lower().endswith((*SUFFIXES, *SETTINGS_SUFFIXES, ".pyw")):
        return not is_plain_markdown(path)
    if not path.is_file():
        return path.is_dir()
    with path.open("rb") as file:
        return re.match(rb"#!.*python", file.readline(_LONGEST_SHEBANG)) is not None


def _withholds_names() -> bool:
    import yaml

    try:
        repositories = yaml.safe_load(_CONFIGURATION.read_bytes())["repos"]
        hooks = [hook for repository in repositories for hook in repository["hooks"]]
        return any(h["id"] == "splitlint" and h.get("pass_filenames") is False for h in hooks)
    except (OSError, yaml.YAMLError, LookupError, TypeError):
        return False

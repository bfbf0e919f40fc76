"""Finds and reads configuration files."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from splitlint.base.paths import absolute_path, shown_path
from splitlint.config.settings import ConfigError
from splitlint.config.tables import Config, read_config, within
from splitlint.config.values import read_file, read_table, read_text

_PYPROJECT = "pyproject.toml"
# In order of precedence within one folder.
CONFIG_NAMES = ("splitlint.toml", _PYPROJECT)
_MOST_PARENTS = 20


def config_in(folder: Path) -> Config | None:
    for name in CONFIG_NAMES:
        # Unlike `Path.is_file`, this does not raise in a folder that we may not enter.
        if os.path.isfile(folder / name) and (config := load_config(folder / name, folder)):  # noqa: PTH113
            return config
    return None


def load_config(path: Path, root: Path) -> Config | None:
    """None for a `pyproject.toml` that has no table for splitlint."""
    with within(shown_path(path)):
        table = _own_table(path)
        if table is None:
            return None
        return _with_parents(read_config(table, root), table, root, [absolute_path(path)])


def _with_parents(
    config: Config, table: Mapping[str, Any], project: Path, chain: list[Path]
) -> Config:
    """`chain` holds the files that extend one another, and ends with the one that has `table`."""
    if "extend" not in table:
        return config
    path = absolute_path(chain[-1].parent / read_text("extend", table["extend"]))
    with within(f"extends {shown_path(path)}"):
        if os.path.realpath(path) in map(os.path.realpath, chain):
            raise ConfigError("these files extend each other in a cycle")
        if len(chain) > _MOST_PARENTS:
            raise ConfigError(f"more than {_MOST_PARENTS} files extend one another")
        if (inherited := _own_table(path)) is None:
            raise ConfigError("has no `tool.splitlint` table")
        parent = read_config(inherited, path.parent, project)
        return config.extending(_with_parents(parent, inherited, project, [*chain, path]))


def _own_table(path: Path) -> Mapping[str, Any] | None:
    text = read_file(path)
    shared = path.name == _PYPROJECT
    if shared and "splitlint" not in text.lower():
        return None

    import tomli

    try:
        document = tomli.loads(text)
    except (tomli.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"is not valid TOML: {error}") from None
    for tool, table in read_table("tool", document.get("tool", {})).items():
        if tool.lower() == "splitlint":
            if not shared and (stray := document.keys() - {"tool"} - {"project", "build-system"}):
                raise ConfigError(f"`{min(stray)}` stands outside the `tool.splitlint` table")
            return read_table("tool.splitlint", table)
    tools = document.get("tools")
    if "splitlint" in document or (isinstance(tools, dict) and "splitlint" in tools):
        raise ConfigError("the table must be headed `[tool.splitlint]`")
    return None if shared else document

"""Reads `[[tool.splitlint.tables]]`."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from splitlint.base.paths import absolute_path
from splitlint.base.stubs import Stub
from splitlint.config.settings import ConfigError
from splitlint.config.values import check_keys, did_you_mean, read_text, read_texts


def stub_from_table(table: Mapping[str, Any], root: Path) -> Stub:
    check_keys(table, Stub._fields)
    path = absolute_path(root / read_text("path", table.get("path")).replace("\\", "/"))
    lists = {key: read_texts(key, table.get(key, [])) for key in Stub._fields[1:]}
    columns = set(lists["columns"])
    if not columns:
        raise ConfigError("`columns` must list all of the file's columns")
    for key, names in lists.items():
        for name in names:
            if name not in columns:
                hint = did_you_mean(name, columns)
                raise ConfigError(f"`{key}` has `{name}`, which is not among the `columns`{hint}")
    if both := set(lists["repeats"]).intersection(lists["unique"]):
        raise ConfigError(f"`{min(both)}` cannot be in both `repeats` and `unique`")
    return Stub(path, **lists)

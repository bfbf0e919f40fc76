"""Rows that are picked by a mask or index of which we know only the name: `data.train_mask`."""

from __future__ import annotations

from splitlint.domain.rows import OpaqueSplit, Part
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.row_names import picks_rows, purpose, stem
from splitlint.interpreter.values import Table, Unknown, Value

_SIDES = {"train": 0, "test": 1, "validation": 2}


def take_named(data: Data, key: Value, site: Site) -> Data | None:
    """`train_mask` and `test_mask`, or `parts["train"]` and `parts["test"]`, share no rows."""
    name = _name_of(key)
    if (meant_for := purpose(name)) is None:
        return None
    part = Part(OpaqueSplit(site, data, ("named", stem(name))), _SIDES[meant_for])
    part.names.append(name)
    return data.taking(part)


def is_named_pick(key: Value) -> bool:
    return purpose(_name_of(key)) is not None


def _name_of(key: Value) -> str:
    if isinstance(key, Table):
        source, parts = key.content.rows.pieces[0]
        name = key.content.name or (source.label if source.guessed and not parts else "")
        return name if picks_rows(name) else ""
    if isinstance(key, Unknown) and isinstance(key.key, str):
        return key.key if picks_rows(key.key) or not stem(key.key) else ""
    return ""

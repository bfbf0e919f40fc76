"""Spells out the columns that a stub lists, where code picks columns by their names."""

from __future__ import annotations

from splitlint.domain.events import Learn
from splitlint.domain.facts import SUMMARISED, UNNAMED, of_type
from splitlint.domain.rows import Source
from splitlint.domain.table import Data


def known_in_full(data: Data) -> Data:
    """`data` with every column named, if stubs list those that have no name yet."""
    if data.rest is None or not data.exact or not (sources := of_type(Source, data.rest)):
        return data
    stubs = [source.stub for source in sources if source.stub]
    has_dummies = any(step.kind == "categories" for step in of_type(Learn, data.rest))
    if len(stubs) < len(sources) or has_dummies or not data.rest.isdisjoint((SUMMARISED, UNNAMED)):
        return data
    listed = dict.fromkeys(name for stub in sorted(stubs) for name in stub.columns)
    named = {name for source in sources for name in source.mentions}
    if named - listed.keys() - data.columns.keys() - data.dropped:
        return data  # The columns were renamed in a way that we lost, or the stub is out of date.
    return data.selecting(name for name in {**listed, **data.columns} if data.may_have(name))

"""Tables that leave the program: saved, or returned to or kept for a caller that is not seen."""

from __future__ import annotations

from collections.abc import Hashable, Iterator

from splitlint.domain.events import Evaluation, Export
from splitlint.domain.facts import of_type
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.row_names import purpose
from splitlint.interpreter.objects import Instance
from splitlint.interpreter.values import Dict, Seq, Table, Value, operand, settled
from splitlint.libraries.context import Context
from splitlint.libraries.library_values import Labelled
from splitlint.libraries.tables.coercion import as_data
from splitlint.libraries.tables.naming import with_alias

FILES = "files"  # The outlet of all that is saved.
_DEEPEST = 5  # `{fold: Parts(train=(X, y), test=(X, y))}`
_MOST_MEMBERS = 16


def export(context: Context, value: Value, name: str, outlet: Hashable, site: Site) -> None:
    for own_name, data in _tables(context, value, name, site, _DEEPEST):
        is_prediction = bool(of_type(Evaluation, data.facts))
        if not data.is_item and not is_prediction:
            named = with_alias(data, own_name, site) if purpose(own_name) else data
            context.record(Export(named, own_name, outlet), site)


def _tables(
    context: Context, value: Value, name: str, site: Site, depth: int
) -> Iterator[tuple[str, Data]]:
    """Each goes by the innermost telling name: `{"X_train": X}` in `load()` by its key."""
    value = settled(value)
    if isinstance(value, Table):
        yield name, value.content
    elif isinstance(value, Labelled):
        yield from ((name, data) for data in (value.features, value.labels) if data)
    elif isinstance(value, Instance) and value.cls.find("__getitem__"):
        if (purpose(name) or value.name) and (data := as_data(context, value, site)):
            yield name, data
    elif depth:
        for key, member in _members(value)[:_MOST_MEMBERS]:
            own = key if isinstance(key, str) and purpose(key) else name
            yield from _tables(context, member, own, site, depth - 1)


def _members(value: Value) -> list[tuple[Hashable, Value]]:
    if isinstance(value, Seq):
        return list(enumerate(value.content.values))
    if isinstance(value, Dict):
        return list(value.content.items())
    if isinstance(value, Instance):
        cells = value.scope.cells.items()
        is_record = bool(value.cls.fields)
        return [
            (k, operand(c.content)) for k, c in cells if c.content and (is_record or purpose(k))
        ]
    return []

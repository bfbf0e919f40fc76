"""Tables with the methods of one library, since libraries use one name for different things."""

from __future__ import annotations

from splitlint.interpreter.values import Dict, Seq, Table, Value, settled
from splitlint.libraries.library_values import Holdout, Labelled


def interface_of(value: Value) -> str:
    """For a mapping of named parts, the interface that all of them have."""
    if isinstance(value, Dict):
        parts = map(settled, value.content.values())
        found = {"" if isinstance(part, Dict) else interface_of(part) for part in parts}
        return found.pop() if len(found) == 1 else ""
    if isinstance(value, Labelled):
        return value.features.interface
    return value.content.interface if isinstance(value, Table) else ""


def with_interface(value: Value, interface: str, depth: int = 0) -> Value:
    """A table, or a list or mapping of tables, as one of `interface`."""
    if isinstance(value, Dict):
        return Dict({key: _marked(part, interface, depth) for key, part in value.content.items()})
    if isinstance(value, Seq):
        parts, is_open = value.content
        return Seq((_marked(part, interface, depth) for part in parts), value.kind, is_open)
    return _marked(value, interface, depth)


def _marked(value: Value, interface: str, depth: int) -> Value:
    value = settled(value)
    if isinstance(value, Holdout):
        parts = (
            Labelled(e.features._replace(interface=interface), e.labels)
            for e in (value, value.held_out)
        )
        return Holdout(next(parts), next(parts), value.made)
    if isinstance(value, Seq | Dict) and depth == 0:  # `(train, test), info = load(...)`
        return with_interface(value, interface, 1)
    if isinstance(value, Labelled):
        return Labelled(value.features._replace(interface=interface), value.labels)
    return Table(value.content._replace(interface=interface)) if isinstance(value, Table) else value


def appendable(value: Value) -> Value:
    """A dataset, or each of several, as one that `+` appends to."""
    if isinstance(value, Seq):
        tables = (appendable(e) if isinstance(e, Table) else e for e in value.content.values)
        return Seq(tables, value.kind, value.content.is_open)
    return Table(value.content, is_list=True) if isinstance(value, Table) else value

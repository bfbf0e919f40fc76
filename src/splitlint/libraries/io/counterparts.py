"""Matches what a module holds in the run of a writer with what it holds in the run of a reader.

Each runs its top level for itself. A setting or a table that it makes is still one for both.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import chain
from pathlib import Path
from typing import Any

from splitlint.domain.facts import Noise, of_type
from splitlint.domain.guards import Atom, Guard
from splitlint.domain.table import Data
from splitlint.interpreter.imports import module_scope
from splitlint.interpreter.journal import Slot, stored
from splitlint.interpreter.objects import Class, Function, Instance, Scope
from splitlint.interpreter.paths import Alternatives
from splitlint.interpreter.values import (
    Dict,
    Either,
    Items,
    Option,
    Seq,
    Table,
    Text,
    Unknown,
    text_of,
)
from splitlint.libraries.context import Context
from splitlint.libraries.tables.coercion import as_data


def match_modules(writer: Context, reader: Context) -> None:
    """Imports the writer's modules in the reader, which may come to use them only later."""
    matched = reader.receipts.matched_modules
    for path, module in list(writer.machine.modules.items()):
        if module.scope and module.scope not in matched:
            # A script that was run, as by `%run`, is no module that the reader could share unasked.
            is_script = text_of(module.scope.get("__name__")) == "__main__"
            own = reader.machine.modules.get(path)
            if not is_script or (own and own.scope and path != writer.machine.script):
                matched.add(module.scope)
                _match(reader, module.scope, _loaded(reader, module.path))


def _loaded(reader: Context, path: Path) -> Scope:
    """A module that the reader has not imported writes nothing for it."""
    if path in reader.machine.modules:
        return module_scope(reader.machine, path)
    saved = reader.written, reader.on_disk, reader.named_tables
    reader.written, reader.on_disk, reader.named_tables = {}, {}, {}
    scope = module_scope(reader.machine, path)
    reader.written, reader.on_disk, reader.named_tables = saved
    return scope


def _match(reader: Context, theirs: object, ours: object) -> None:
    pending, seen = [(theirs, ours)], set()
    while pending:
        theirs, ours = pending.pop()
        if type(theirs) is type(ours) and id(theirs) not in seen:
            seen.add(id(theirs))
            if _is_same(theirs, ours):
                reader.receipts.counterparts.setdefault(id(theirs), ours)
            pending += _members(reader, theirs, ours)


def _is_same(theirs: Any, ours: Any) -> bool:
    if isinstance(theirs, Option):
        return bool(theirs.value == ours.value)
    if isinstance(theirs, Atom):  # Only its place tells what it asks, as for `except KeyError:`.
        return type(theirs.question) is type(ours.question) is object
    if isinstance(theirs, Text):
        return bool(theirs.pattern == ours.pattern)
    if isinstance(theirs, (Seq, Dict, Items, dict, Instance)):
        return True  # Only tests of these are shared. They are copied all the same.
    # What the writer has fitted or filled in is its own.
    return _is_made_alike(theirs, ours) and not theirs.became and not theirs.stored


def _is_made_alike(theirs: object, ours: Any) -> bool:
    if not isinstance(theirs, Unknown) or of_type(Noise, theirs.known):
        return False
    if theirs.qualified or theirs.parent is not None:
        return (theirs.qualified, theirs.key) == (ours.qualified, ours.key)
    return theirs.site is not None and theirs.site == ours.site


def _members(reader: Context, theirs: Any, ours: Any) -> Iterable[tuple[object, object]]:
    """What stands in the same place within each."""
    match theirs:
        case Slot():
            yield stored(theirs), stored(ours)
        case Scope():
            yield from _by_key(theirs.cells, ours.cells)
        case dict():
            yield from _by_key(theirs, ours)
        case Class() | Instance():
            yield theirs.scope, ours.scope
        case Function():
            yield theirs.defaults, ours.defaults
        case Either():
            yield theirs.joined, ours.joined
        case Alternatives():
            yield from zip(*(chain(*each.options) for each in (theirs, ours)), strict=False)
        case Guard() if theirs.size and theirs.size == ours.size:
            yield from ((theirs.atom, ours.atom), (theirs.yes, ours.yes), (theirs.no, ours.no))
        case Items():
            yield from zip(theirs.values, ours.values, strict=False)
        case Option():
            yield theirs.test, ours.test
        case Text():
            yield from zip(theirs.inputs, ours.inputs, strict=False)
            yield theirs.joined, ours.joined
        case Data():
            _match_sources(reader, theirs, ours)
        case Unknown():
            yield from zip(theirs.inputs, ours.inputs, strict=False)
            yield theirs.joined, ours.joined
            if _is_made_alike(theirs, ours):
                yield from _learned_by_use(reader, theirs, ours)


def _by_key(theirs: Mapping[Any, Any], ours: Mapping[Any, Any]) -> list[tuple[object, object]]:
    return [(each, ours[key]) for key, each in theirs.items() if key in ours]


def _learned_by_use(
    reader: Context, theirs: Unknown, ours: Unknown
) -> Iterable[tuple[object, object]]:
    """The reader may not yet have looked at a member, or used the value as a table."""
    for key, child in (theirs.children or {}).items():
        if isinstance(key, (str, int)) and key not in (ours.stored or ()):
            yield child, ours.child(key, getattr(child, "site", None))
    if isinstance(theirs.became, Table) and theirs.site:
        yield stored(theirs.became), as_data(reader, ours, theirs.site)


def _match_sources(reader: Context, theirs: Data, ours: Data) -> None:
    for source in theirs.rows.sources:
        alike = [e for e in ours.rows.sources if (e.site, e.label) == (source.site, source.label)]
        if source.site and len(alike) == 1:
            reader.receipts.counterparts.setdefault(id(source), alike[0])

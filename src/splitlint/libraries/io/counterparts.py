"""Matches what a module holds in the run of a writer with what it holds in the run of a reader.

Each runs its top level for itself. A setting or a table that it makes is still one for both.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from splitlint.domain.facts import Noise, of_type
from splitlint.domain.table import Data
from splitlint.interpreter.imports import module_scope
from splitlint.interpreter.journal import Slot, stored
from splitlint.interpreter.objects import Class, Function, Instance, Scope
from splitlint.interpreter.paths import Alternatives
from splitlint.interpreter.values import Either, Items, Option, Table, Text, Unknown
from splitlint.libraries.context import Context
from splitlint.libraries.tables.coercion import as_data


def match_modules(writer: Context, reader: Context) -> None:
    """Those that the writer has used and the reader imports. To load one may import the next."""
    theirs, ours, matched = writer.machine, reader.machine, reader.receipts.matched_modules
    used = {p: m.scope for p, m in theirs.modules.items() if m.scope and p != theirs.script}
    while shared := [p for p in used if p in ours.modules and used[p] not in matched]:
        for path in shared:
            matched.add(used[path])
            _match(reader, used[path], module_scope(ours, ours.modules[path].path))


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
    if isinstance(theirs, Text):
        return bool(theirs.pattern == ours.pattern)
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
            yield from zip(*([e for _, e in v.options] for v in (theirs, ours)), strict=False)
        case Items():
            yield from zip(theirs.values, ours.values, strict=False)
        case Text():
            yield from zip(theirs.inputs, ours.inputs, strict=False)
        case Data():
            _match_sources(reader, theirs, ours)
        case Unknown():
            yield from zip(theirs.inputs, ours.inputs, strict=False)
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

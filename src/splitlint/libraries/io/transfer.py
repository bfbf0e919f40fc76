"""Copies values from the run of one script into the run of another.

A run changes the values that it holds, even by naming them. So each reader gets its own copy, and
the writer's run stays as it is, for the next.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from operator import is_
from types import CellType, FunctionType, MethodType, NoneType
from typing import Any, TypeVar

from libcst import CSTNode

from splitlint.domain.clock import now
from splitlint.domain.doubts import Doubt
from splitlint.domain.events import Event
from splitlint.domain.facts import Packed, Weighted
from splitlint.domain.guards import ALWAYS, NEVER, Atom, Guard
from splitlint.domain.loop_counters import Loop
from splitlint.domain.rows import Part, Source, Split
from splitlint.domain.sites import Site
from splitlint.interpreter.conditions import Identity
from splitlint.interpreter.imports import module_at
from splitlint.interpreter.journal import Slot
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Module, Scope
from splitlint.interpreter.paths import Alternatives
from splitlint.interpreter.semantics import Semantics
from splitlint.interpreter.values import Const, Length, Option, Text, Unknown, Value
from splitlint.libraries.context import Context, Invocation
from splitlint.libraries.io.other_runs import Copies
from splitlint.libraries.specs.schema import CallModel
from splitlint.syntax.parsed import ParsedFile

_Item = TypeVar("_Item")
_Copier = Callable[["Transfer", Any], Any]
# What may reach a reader through several writers, and must then still be one thing.
_RECORDS = (Source, Split, Part, Event, Loop)
_CHANGING = (Value, Slot, Scope, Alternatives, Invocation, Packed, Weighted)
_CONSTANT = (Site, Doubt, CallModel, Const, Length)
_RUN = (Context, Machine, Semantics)  # For each of these, the reader has its own.
_LITERALS = (str, int, float, NoneType, CSTNode, ParsedFile)
_CLOCKED = ("born", "ended", "when")


class _UnsharedError(Exception):
    """A question is about something that only the writer has."""


class Transfer:
    """Call it with anything that the writer's run holds. One thing always gives the same copy."""

    def __init__(self, writer: Context, reader: Context) -> None:
        self._writer, self._reader = writer, reader
        theirs, ours = writer.machine, reader.machine
        if writer not in reader.receipts.copies:
            # The writer's events and conditions take their place as if it had run at this point.
            same = [(writer, reader), (theirs, ours), (theirs.semantics, ours.semantics)]
            reader.receipts.copies[writer] = Copies(
                ours.trace.reserve(theirs.trace.ticks),
                ours.path.diagram.reserve(theirs.path.diagram.questions),
                {id(old): new for old, new in (*same, (ALWAYS, ALWAYS), (NEVER, NEVER))},
            )
        self._first_tick, self._first_rank, self._copies = reader.receipts.copies[writer]
        self._source_keys = {source: key for key, source in writer.sources.items()}
        self._query_keys = {id(each): key for key, each in writer.shared_by_queries.items()}
        # Objects are made empty and filled in later, since they refer to each other.
        self._unfilled: list[tuple[Any, Any]] = []

    def __call__(self, item: _Item) -> _Item:
        copy: _Item = self._copy(item)
        stamps: list[tuple[int, int, object, str]] = []
        for own, original in self._unfilled:  # It grows meanwhile.
            for field, content in _contents(original):
                if field == "when" and isinstance(own, Event):
                    own.when = self._first_tick + content
                elif field in _CLOCKED and content:
                    stamps.append((content, len(stamps), own, field))
                elif isinstance(own, (Source, Part)):
                    self._merge(own, field, content)
                else:
                    setattr(own, field, self._copy(content))
        self._unfilled.clear()
        for _, _, own, field in sorted(stamps):
            setattr(own, field, now())
        return copy

    def has_copied(self, item: object) -> bool:
        return id(item) in self._copies

    def _copy(self, item: Any) -> Any:
        kind: type = type(item)
        if (copier := _copier(kind)) is None:
            return item
        if (copy := self._copies.get(id(item))) is None:
            copy = self._copies[id(item)] = copier(self, item)
            if id(item) in self._query_keys:  # The key may hold the item itself.
                key = self._copy(self._query_keys[id(item)])
                copy = self._copies[id(item)] = self._reader.shared_by_queries.setdefault(key, copy)
        return copy

    def _merge(self, own: Any, field: str, content: Any) -> None:
        """A source or a part that both runs have keeps what each has found out about it."""
        present = getattr(own, field, None)
        if isinstance(present, list):
            present += [each for each in self._copy(content) if each not in present]
        elif isinstance(present, dict):
            present |= {key: each for key, each in content.items() if key not in present}
        elif present is None:
            setattr(own, field, self._copy(content))

    def _frozen(self, items: tuple[Any, ...] | frozenset[Any]) -> Any:
        return _rebuilt(items, list(map(self._copy, items)))

    def _collection(self, items: list[Any] | set[Any]) -> Any:
        return type(items)(map(self._copy, items))

    def _mapping(self, entries: dict[Any, Any]) -> dict[Any, Any]:
        return dict(zip(map(self._copy, entries), map(self._copy, entries.values()), strict=True))

    def _guard(self, guard: Guard) -> Guard:
        yes, no = self._copy(guard.yes), self._copy(guard.no)
        return self._reader.machine.path.diagram.choice(self._answer(guard.atom), yes, no)

    def _answer(self, atom: Atom) -> Guard:
        """A question about what both runs have, such as a setting, has one answer for both."""
        diagram, own = self._reader.machine.path.diagram, self._counterpart(atom)
        if own is None:
            own = atom._replace(rank=self._first_rank + atom.rank)
            with suppress(_UnsharedError):
                return diagram.answer(own._replace(question=self._restated(atom.question)))
            self._register(own, atom)
        return diagram.node(own, ALWAYS, NEVER)

    def _restated(self, question: Any) -> Any:
        if (own := self._counterpart(question)) is not None:
            return own
        if isinstance(question, (tuple, frozenset)):
            return _rebuilt(question, list(map(self._restated, question)))
        if isinstance(question, Identity):
            return Identity(self._restated(question.content))
        if isinstance(question, (*_LITERALS, Source, Part)):
            return self._copy(question)
        raise _UnsharedError

    def _module(self, module: Module) -> Module:
        return module_at(self._reader.machine, module.path)

    def _closure(self, function: FunctionType) -> FunctionType:
        cells = self._copy(function.__closure__)
        return FunctionType(function.__code__, function.__globals__, closure=cells)

    def _method(self, method: MethodType) -> MethodType:
        return MethodType(method.__func__, self._copy(method.__self__))

    def _alternatives(self, original: Alternatives) -> Alternatives:
        return Alternatives(self._reader.machine.path, self._copy(original.options), born=0)

    def _object(self, original: Any) -> Any:
        kind: Any = type(original)
        self._unfilled.append((own := kind.__new__(kind), original))
        return own

    def _symbol(self, original: Value) -> Any:
        if (own := self._counterpart(original)) is None:
            own = self._object(original)
            self._reader.receipts.origins[id(own)] = self._origin(original)
        return own

    def _record(self, original: Any) -> Any:
        own = self._counterpart(original)
        if is_new := own is None:
            self._register(own := self._new_record(original), original)
        if is_new or isinstance(own, (Source, Part)):
            self._unfilled.append((own, original))
        return own

    def _origin(self, original: object) -> object:
        """The writer may itself have had it from another run."""
        return self._writer.receipts.origins.get(id(original), original)

    def _counterpart(self, original: object) -> Any:
        return self._reader.receipts.counterparts.get(id(self._origin(original)))

    def _register(self, own: object, original: object) -> None:
        """Whichever way it reaches one of the two runs again, it is then the same thing."""
        origin = self._origin(original)
        self._reader.receipts.counterparts[id(origin)] = own
        self._reader.receipts.origins.setdefault(id(own), origin)
        if self._writer in self._reader.others.waiting:
            self._writer.receipts.counterparts.setdefault(id(origin), original)

    def _new_record(self, original: Any) -> Any:
        own = object.__new__(type(original))
        if isinstance(original, Part):  # It is hashed by its split's axis, before it is filled.
            split = self._copy(original.split)
            if not hasattr(split, "axis"):
                split.axis = self._copy(original.split.axis)
            return Part(split, self._copy(original.side))
        if isinstance(original, Source) and original in self._source_keys:
            return self._reader.sources.setdefault(self._copy(self._source_keys[original]), own)
        return own


@cache
def _copier(kind: type) -> _Copier | None:
    """None for what never changes, and holds nothing that does."""
    if kind in _CONSTANT:
        return None
    copiers: list[tuple[tuple[type, ...], _Copier]] = [
        ((tuple, frozenset), Transfer._frozen),
        ((list, set), Transfer._collection),
        ((dict,), Transfer._mapping),
        ((Guard,), Transfer._guard),
        ((Module,), Transfer._module),
        ((FunctionType,), Transfer._closure),
        ((MethodType,), Transfer._method),
        ((Alternatives,), Transfer._alternatives),
        ((Unknown, Option, Text), Transfer._symbol),
        (_RECORDS, Transfer._record),
        ((*_CHANGING, *_RUN, CellType), Transfer._object),
    ]
    return next((copier for kinds, copier in copiers if set(kinds) & set(kind.__mro__)), None)


def _rebuilt(items: tuple[Any, ...] | frozenset[Any], copies: list[Any]) -> Any:
    if all(map(is_, copies, items)):
        return items
    return tuple.__new__(type(items), copies) if isinstance(items, tuple) else frozenset(copies)


def _contents(original: object) -> list[tuple[str, Any]]:
    kind: type = type(original)
    # Where a cell has alternatives, it has no content.
    absent = "content" if isinstance(original, Slot) and original.alternatives else None
    fields = (field for field in _fields(kind) if field != absent and hasattr(original, field))
    return [(field, getattr(original, field)) for field in fields]


@cache
def _fields(kind: type) -> list[str]:
    if kind is CellType:
        return ["cell_contents"]
    return [name for each in kind.__mro__ for name in vars(each).get("__slots__", ())]

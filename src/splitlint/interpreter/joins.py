"""One state for several paths. What differs in a way that a finding could show stays apart."""

from __future__ import annotations

from collections.abc import Callable, Container, Hashable, Iterable
from copy import copy
from itertools import takewhile
from typing import Any

from splitlint.domain.doubts import Cap
from splitlint.domain.guards import ALWAYS, MOST_WORK, NEVER, any_of
from splitlint.domain.rows import Piece
from splitlint.domain.table import Data
from splitlint.domain.table_join import join_tables
from splitlint.hints.row_names import purpose
from splitlint.interpreter.journal import Cell, Contents, Slot, stored
from splitlint.interpreter.machine import Machine, Outcome
from splitlint.interpreter.paths import Alternatives, Guarded
from splitlint.interpreter.values import (
    NONE,
    Condition,
    Const,
    Dict,
    Either,
    Items,
    Returned,
    Seq,
    Table,
    Text,
    Unknown,
    Value,
    facts_of,
    is_scalar,
    settled,
    text_of,
)

_ALTERNATIVES = Cap(8, "alternatives for one value")
_GUARD_SIZE = Cap(200, "tests in the condition for one alternative")


class Join:
    """Joins paths. `are_turns` says that a loop may take each of them, one turn after another."""

    def __init__(self, machine: Machine, *, are_turns: bool = False) -> None:
        self.machine, self.are_turns = machine, are_turns

    def states(self, outcomes: list[Outcome], dead: Container[Slot[Any]], start: Contents) -> None:
        """`start` is the state in which the paths parted, where that is not the present one."""
        slots = dict.fromkeys(slot for each in outcomes for slot in each.contents)
        # Tables go first, since whether two variables agree depends on their tables' contents.
        for slot in sorted(slots, key=lambda each: not isinstance(each, Table)):
            if slot in dead:
                continue
            present = stored(slot)
            options = [
                (each.guard, each.contents.get(slot, present))
                for each in outcomes
                if slot.born < each.taken
            ]
            self.machine.journal.write(slot, self._content(slot, options, start.get(slot, present)))

    def _content(self, slot: Slot[Any], options: list[Guarded], start: Any) -> Any:
        if all(content is options[0][1] for _, content in options):
            return options[0][1]
        before = [content for _, content in _flattened([(ALWAYS, start)])]
        if not isinstance(slot, Cell):
            bound = [each for each in options if each[1] is not None]
            if any(isinstance(value, (Table, Either)) for _, value in bound):
                bound = [(guard, value or NONE) for guard, value in options]
            return self.values(bound, before)
        options = _flattened(options)
        if isinstance(slot, Seq):
            joined: Any = self._items(options, before)
        elif isinstance(slot, Dict):
            joined = self._entries(options)
        else:
            joined = None
            options = _merged(options, lambda a, b: _join_contents(a, b, before))
        if joined is not None:
            return joined
        return self._alternatives(options) or options[0][1]

    def values(self, options: list[Guarded], before: Iterable[Value | None] = ()) -> Value:
        options = _flattened(options)
        if len(options) == 1:
            return options[0][1]  # type: ignore[no-any-return]
        unchanged = [data for each in before if each and (data := _data_of(each))]
        scalars = [each for each in options if _is_mergeable(each[1])]
        others = [each for each in options if not _is_mergeable(each[1])]
        options = _merged(others, lambda a, b: _join_objects(a, b, unchanged))
        joined = self._scalars(scalars)
        if joined is None:
            options += scalars
        elif others:
            options.append((any_of(guard for guard, _ in scalars), joined))
        else:
            return joined
        alternatives = self._alternatives(options)
        return Either(alternatives) if alternatives else options[0][1]

    def _alternatives(self, options: list[Guarded]) -> Alternatives | None:
        """None where just the first option is left."""
        if len(options) == 1:
            return None
        note_cap = self.machine.note_cap
        options = [e for e in options if not note_cap(_GUARD_SIZE, e[0].size)] or options[:1]
        if self.machine.path.diagram.is_full:
            note_cap(MOST_WORK, MOST_WORK.limit + 1)
            return None
        note_cap(_ALTERNATIVES, len(options))
        return Alternatives(self.machine.path, options[: _ALTERNATIVES.limit])

    def _scalars(self, options: list[Guarded]) -> Value | None:
        """Strings and figures become one value, which remembers them for later tests."""
        values: list[Value] = [value for _, value in options]
        if all(_are_equal(values[0], each) for each in values[1:]):
            return next(iter(values), None)
        texts = sorted((v for v in values if text_of(v)), key=lambda each: text_of(each) or "")
        # "train.csv" on one path and "test.csv" on another lead to different rows.
        meant_for = {purpose(text_of(each) or "") for each in texts} - {None}
        if len(meant_for) > 1:
            return None
        unknowns = [each for each in values if isinstance(each, Unknown)]
        facts = facts_of(unknowns)
        joined: Unknown | Text
        if texts and not facts:
            joined = Text(text_of(texts[0]) or "", getattr(texts[0], "inputs", ()))
        else:
            fullest = max(unknowns, key=lambda each: len(each.known), default=Unknown())
            joined = copy(fullest) if isinstance(fullest, (Condition, Returned)) else Unknown()
            joined.known, joined.inputs = facts, fullest.inputs
            joined.site, joined.name, joined.children = fullest.site, fullest.name, fullest.children
        path = self.machine.path
        joined.joined = None if path.diagram.is_full else Alternatives(path, options)
        return joined

    def _items(self, options: list[Guarded], before: list[Items]) -> Items | None:
        lists: list[Items] = [items for _, items in options]
        shortest = min(lists, key=lambda items: len(items.values))
        if len(before) == 1 and len(shortest.values) < len(before[0].values):
            return shortest  # `if name in names: names.remove(name)`
        columns = zip(*(items.values for items in lists), strict=False)
        shared = tuple(c[0] for c in takewhile(lambda c: all(v is c[0] for v in c), columns))
        tails = [(guard, tail) for guard, items in options if (tail := items.values[len(shared) :])]
        added = [value for _, tail in tails for value in tail]
        if len(tails) > 1 and any(map(_holds_rows, added)):
            if len({len(tail) for _, tail in tails}) == 1:
                joined = [
                    self.values([(guard, tail[at]) for guard, tail in tails])
                    for at in range(len(tails[0][1]))
                ]
                if not any(isinstance(each, Either) for each in joined):
                    is_open = len(tails) < len(lists) or any(items.is_open for items in lists)
                    return Items((*shared, *joined), is_open)
            if not self.are_turns:
                return None
        is_open = bool(added) or any(items.is_open for items in lists)
        return Items((*shared, *dict.fromkeys(added)), is_open)

    def _entries(self, options: list[Guarded]) -> dict[Hashable, Value] | None:
        entries: dict[Hashable, Value] = {}
        for key in dict.fromkeys(key for _, each in options for key in each):
            held = [(guard, each[key]) for guard, each in options if key in each]
            value = held[0][1] if all(v is held[0][1] for _, v in held) else self.values(held)
            is_optional = len(held) < len(options) and isinstance(key, str)
            if isinstance(value, Either) or (is_optional and isinstance(value, Table)):
                return None
            entries[key] = value
        return entries


def _flattened(options: list[Guarded]) -> list[Guarded]:
    """Without nested alternatives, and with one option for each distinct content."""
    found: dict[int, Guarded] = {}
    for outer, content in options:
        nested = content.joined if type(content) is Either else content
        inner = [(ALWAYS, content)]
        if type(nested) is Alternatives:
            inner = [(ALWAYS, nested.pick())] if nested.path.diagram.is_full else nested.options
        possible = [(guard, each) for own, each in inner if (guard := outer & own) is not NEVER]
        for guard, each in possible:
            earlier = found.get(id(each))
            found[id(each)] = (earlier[0] | guard if earlier else guard, each)
    return list(found.values()) or [(options[0][0], inner[0][1])]


def _merged(options: list[Guarded], join: Callable[[Guarded, Guarded], Any]) -> list[Guarded]:
    """Each option goes into the first earlier one that it can be joined with."""
    merged: list[Guarded] = []
    for option in options:
        for index, earlier in enumerate(merged):
            if (content := join(earlier, option)) is not None:
                merged[index] = (earlier[0] | option[0], content)
                break
        else:
            merged.append(option)
    return merged


def _join_contents(first: Guarded, second: Guarded, before: list[Any]) -> Any | None:
    if isinstance(first[1], Data):
        return join_tables(first, second, before)
    if first[1] == second[1]:
        return first[1]
    if isinstance(first[1], frozenset):
        return first[1] | second[1]
    # Other contents may know when two of them amount to one, as a model's `State` does.
    return first[1].join(second[1]) if hasattr(first[1], "join") else None


def _join_objects(first: Guarded, second: Guarded, unchanged: list[Data]) -> Value | None:
    a, b = first[1], second[1]
    if isinstance(a, Unknown) and isinstance(b, Unknown) and not (a.became or b.became):
        is_same = (a.amount or a.qualified or a) == (b.amount or b.qualified or b)
        return a if is_same else None
    if (mine := _data_of(a)) is None or (theirs := _data_of(b)) is None:
        return None
    data = join_tables((first[0], mine), (second[0], theirs), unchanged)
    return data and Table(data, is_list=settled(a).is_list)  # type: ignore[attr-defined]


def _data_of(value: Value) -> Data | None:
    value = settled(value)
    return value.content if isinstance(value, Table) and not value.alternatives else None


def _is_mergeable(value: Value) -> bool:
    """The length of a table stays with that table, since slices are compared by it."""
    amount = value.amount if isinstance(value, Unknown) else None
    return is_scalar(value) and not (amount and any(isinstance(s, Piece) for s in amount.symbols()))


def _are_equal(first: Value, second: Value) -> bool:
    if isinstance(first, Unknown) and isinstance(second, Unknown):
        return first.amount is not None and first.amount == second.amount and not second.known
    return type(first) is type(second) is Const and first.value == second.value


def _holds_rows(value: Value) -> bool:
    items = value.content.values if isinstance(value, Seq) else (value,)
    return any(isinstance(settled(each), Table) for each in items)

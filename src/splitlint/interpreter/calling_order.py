"""The order in which to enter what nobody calls. Its place in the file has no say."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

import libcst as cst

from splitlint.interpreter.objects import Class, Function
from splitlint.syntax.descent import walk_suite

_Defined = TypeVar("_Defined", bound=Function | Class)


class _Mentions(NamedTuple):
    names: set[str]  # Every variable and attribute that the code spells.
    reads: set[str]  # Attributes of `self`.
    writes: set[str]


def callers_first(defined: Sequence[_Defined]) -> list[_Defined]:
    """What others mention goes last, since one of those may call it with real arguments."""
    if len(defined) < 2:
        return list(defined)
    names = {each: _mentions(each).names - {each.name} for each in defined}
    return list(_sorted({e: {o for o in defined if e.name in names[o]} for e in defined}))


def in_order_of_use(methods: Sequence[Function]) -> list[Function]:
    """As a user of the class would call them: each after those that set what it reads."""
    if len(methods) < 2:
        return list(methods)
    own = {each: _mentions(each) for each in methods}
    callers = {e: {o for o in methods if o is not e and e.name in own[o].names} for e in methods}
    for each in reversed(list(_sorted(callers))):  # What a method calls counts as its own.
        for caller in callers[each]:
            own[caller].reads.update(own[each].reads)
            own[caller].writes.update(own[each].writes)

    def feeds(first: Function, second: Function) -> bool:
        a, b = own[first], own[second]
        return bool(a.writes & (b.reads - b.writes) or (a.writes - a.reads) & b.reads)

    drivers = [each for each in methods if not callers[each]]
    needs = {e: {o for o in drivers if o is not e and feeds(o, e)} for e in drivers}
    return [*_sorted(needs), *(each for each in _sorted(callers) if callers[each])]


def _sorted(needs: dict[_Defined, set[_Defined]]) -> Iterator[_Defined]:
    """A topological order. Ties and cycles go by how much is still needed, and then by name."""
    waiting = {each: set(others) for each, others in needs.items()}
    while waiting:
        fewest = min(map(len, waiting.values()))
        ready = sorted((e for e in waiting if len(waiting[e]) == fewest), key=lambda e: e.name)
        ready = ready[:1] if fewest else ready
        yield from ready
        waiting = {e: others.difference(ready) for e, others in waiting.items() if e not in ready}


def _mentions(defined: Function | Class) -> _Mentions:
    found = _Mentions(set(), set(), set())
    targets: set[cst.CSTNode] = set()
    for node in walk_suite(defined.node if isinstance(defined, Function) else defined.site.node):
        kind = type(node)
        if kind is cst.Name:
            found.names.add(node.value)
        elif kind is cst.AssignTarget or kind is cst.AnnAssign:
            targets.update(_stored(node.target))
        elif kind is cst.Attribute and _is_of_self(node):
            (found.writes if node in targets else found.reads).add(node.attr.value)
        elif kind is cst.Subscript and node in targets and _is_of_self(node.value):
            found.writes.add(node.value.attr.value)  # `self.df["x"] = ...` reads it too.
    return found


def _stored(target: cst.BaseExpression) -> list[cst.CSTNode]:
    if isinstance(target, (cst.Tuple, cst.List)):
        return [node for each in target.elements for node in _stored(each.value)]
    return [target]


def _is_of_self(node: cst.CSTNode) -> bool:
    owner = node.value if isinstance(node, cst.Attribute) else None
    return isinstance(owner, cst.Name) and owner.value == "self"

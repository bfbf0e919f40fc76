"""Loops that give several rows for each video, file or record, and not for each class."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

import libcst as cst

from splitlint.domain.events import Evaluation, Score
from splitlint.domain.evidence import EntitySign, Evidence
from splitlint.domain.facts import only
from splitlint.domain.loop_counters import Loop
from splitlint.domain.rows import Provenance, Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.column_names import is_individual
from splitlint.hints.word_lists import has_word, words
from splitlint.interpreter.values import Dict, Seq, Table, Text, Unknown, Value, settled
from splitlint.libraries.context import Context
from splitlint.libraries.tables.coercion import as_data, tables_in
from splitlint.libraries.tables.loop_bodies import Addition, LoopBody, LoopDependence, names_in
from splitlint.syntax.descent import walk_suite

_ALL_OF_TURN = (
    LoopDependence.TURN
    | LoopDependence.PARSED
    | LoopDependence.DERIVED
    | LoopDependence.FIELD
    | LoopDependence.INNER
)


class _Turn(NamedTuple):
    """What a loop shows of the thing that each of its turns is about."""

    names: list[str]
    is_listed: bool  # It is an entry of a folder.
    labels: list[LoopDependence]

    @property
    def is_named(self) -> bool:
        parts = (word for name in self.names for word in words(name))
        return any(is_individual(e) or has_word(e, "loops", "recordings") for e in parts)

    def has_label(self, link: LoopDependence) -> bool:
        """Whether some label depends on the turn in just this way."""
        return any(each & _ALL_OF_TURN == link for each in self.labels)

    @property
    def has_own_label(self) -> bool:
        """Whether its rows share a label that is more than its name."""
        return any(
            LoopDependence.FIELD in each and LoopDependence.INNER not in each
            for each in self.labels
        )


def pooled(context: Context, value: Value, loops: list[Loop], site: Site) -> Value:
    """`value`, which `site` adds to a list, with the sign that a turn of `loops` adds several."""
    for loop in reversed(loops):
        node = loop.site.node
        if isinstance(node, cst.For) and (name := _entities(node).get(site.node)):
            return _marked(context, value, name, site)
    if len(loops) == 1 or context.machine.conditions or not isinstance(settled(value), Table):
        return value
    # The inner loop is in another function than `for patient in ...`.
    outer = (loop for loop in loops[:-1] if loop.site.caller != site.caller)
    entity = next((e for loop in outer for e in words(loop.variable) if is_individual(e)), None)
    return _marked(context, value, entity, site) if entity else value


def pooled_by_comprehension(context: Context, items: Value, site: Site) -> Value:
    clause = getattr(site.node, "for_in", None)
    if not (clause and clause.inner_for_in and isinstance(items, Seq) and items.content.is_open):
        return items
    if (name := _entities(site.node).get(site.node)) is None:
        return items
    return Seq([_marked(context, each, name, site) for each in items.content.values], is_open=True)


def _marked(context: Context, value: Value, entity: str, site: Site) -> Value:
    if only(value.facts(), Score, Evaluation):
        return value
    reason = f"each `{entity}` gives several rows"
    evidence = Evidence(EntitySign.SEVERAL_A_TURN, site, reason, entity)
    source = Source(site, provenance=Provenance.UNKNOWN)
    unnamed = Data.from_source(source).vague(site).as_item()

    def mark(part: Value) -> Value:
        part = settled(part)
        if isinstance(part, Text) and (listed := tables_in(part.inputs)):
            part = Table(listed[0])  # A path stands for the row that it is made from.
        if isinstance(part, Text) or (isinstance(part, Unknown) and not part.known):
            return Table(unnamed.with_evidence(evidence))
        data = as_data(context, part, site) if isinstance(part, Table | Unknown) else None
        if data is None or any(each.split.by_chance for each in data.rows.any_parts):
            return part  # The loop may go through one side of a split.
        return Table(data.with_evidence(evidence))

    value = settled(value)
    if isinstance(value, Dict):
        return Dict({key: mark(each) for key, each in value.content.items()})
    if isinstance(value, Seq):
        return Seq(map(mark, value.content.values), value.kind, value.content.is_open)
    return mark(value)


@lru_cache(maxsize=64)
def _entities(loop: cst.CSTNode) -> dict[cst.CSTNode, str]:
    """The calls in a loop that add several rows a turn, each with the name of the turn's thing."""
    if isinstance(loop, cst.For):
        if not any(map(_may_add_several, walk_suite(loop.body))):
            return {}
        target, iterable, body = loop.target, loop.iter, LoopBody(loop.target)
        body.read_loop(loop)
    else:
        assert isinstance(loop, cst.BaseSimpleComp)
        target, iterable, body = loop.for_in.target, loop.for_in.iter, LoopBody(loop.for_in.target)
        clause, inner = loop.for_in.inner_for_in, None
        while clause:
            inner = body.enter(clause.target, clause.iter, inner)
            clause = clause.inner_for_in
        body.add(loop, "", loop.elt, inner)
    names, walked = [name for name in names_in(target) if name != "_"], names_in(iterable)
    labels = [link for each in body.additions for link in _labels_in(each)]
    labels = labels or [link for each in body.additions for link in _shared_by_rows(each)]
    turn = _Turn(names, any(has_word(name, "loops", "listings") for name in walked), labels)
    is_class = turn.has_label(LoopDependence.TURN) or any(
        has_word(e, "loops", "examples") for e in body.inner_names
    )
    is_other = "walk" in walked or any(has_word(name, "loops", "portions") for name in names)
    is_other = is_other or (any(has_word(e, "loops", "classes") for e in names[-1:]) and not labels)
    if not names or is_class or is_other:
        return {}
    name = next((each for each in names if _Turn([each], False, []).is_named), names[-1])
    return {each.node: name for each in body.additions if _gives_several(each, turn)}


def _may_add_several(node: cst.CSTNode) -> bool:
    return type(node) in (cst.For, cst.While) or (type(node) is cst.Name and node.value == "extend")


def _labels_in(addition: Addition) -> list[LoopDependence]:
    parts = addition.parts
    if len(parts) == 1:
        return list(parts.values()) if has_word(addition.to, "loops", "labels") else []
    named = [link for key, link in parts.items() if has_word(str(key), "loops", "labels")]
    return named or ([parts[1]] if parts.keys() == {0, 1} else [])


def _shared_by_rows(addition: Addition) -> list[LoopDependence]:
    """`peaks.append(dye.peak)` in an inner loop is a label, whatever the list is called."""
    links = list(addition.parts.values())
    is_shared = (
        addition.inner is not None and len(links) == 1 and LoopDependence.INNER not in links[0]
    )
    return links if is_shared else []


def _gives_several(addition: Addition, turn: _Turn) -> bool:
    links, inner = list(addition.parts.values()), addition.inner
    if len(links) == 1 and _labels_in(addition):
        return False
    has_fixed_label = turn.has_label(LoopDependence.NONE)
    # `int(person[1:])` is most often the class itself.
    may_be_class = turn.has_label(LoopDependence.TURN | LoopDependence.PARSED) or (
        not turn.labels and any(has_word(name, "loops", "recognised") for name in turn.names)
    )
    if inner is None:
        if (
            not (addition.is_many and LoopDependence.TURN in links[0])
            or LoopDependence.REPEATED in links[0]
        ):
            return False
        is_shared = turn.has_own_label or (has_fixed_label and turn.is_listed)
        is_repeated = any(LoopDependence.REPEATED in each for each in turn.labels)
        return (is_repeated and is_shared) or (
            turn.is_named and bool(turn.labels) and not may_be_class
        )
    if any(LoopDependence.CUT in each for each in links):
        # `X.append(prices[i : i + n]); y.append(prices[i + n])` forecasts a series that is known.
        return turn.is_named or not any(
            each & (LoopDependence.PICKED | LoopDependence.CUT) for each in turn.labels
        )
    if LoopDependence.TURN not in inner or not any(LoopDependence.INNER in each for each in links):
        return False
    if turn.is_named:
        return not may_be_class
    if LoopDependence.LISTING in inner:
        return turn.is_listed and (has_fixed_label or turn.has_own_label)
    # Lines of a file may be a shard of independent rows, and its frames are not.
    return turn.has_own_label or (has_fixed_label and LoopDependence.COUNT in inner)

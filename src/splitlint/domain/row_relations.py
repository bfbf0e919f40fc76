"""How two sets of rows stand to each other."""

from __future__ import annotations

from typing import Literal

from splitlint.domain.linear_forms import Amount
from splitlint.domain.rows import HELD_OUT, Family, Part, Piece, Rows, Span, order_of
from splitlint.domain.text_patterns import GAP

Relation = Literal["apart", "overlapping", "unknown"]


def relation(first: Rows, second: Rows) -> Relation:
    found = {_between(a, b) for a in first.pieces for b in second.pieces}
    if "overlapping" in found:
        return "overlapping"
    return "unknown" if "unknown" in found else "apart"


def overlap(first: Rows, second: Rows) -> bool:
    """Whether they surely share rows."""
    for a in first.pieces:
        for b in second.pieces:
            if a.source is b.source and (not a.parts or _between(a, b) == "overlapping"):
                return True
    return False


def contains(outer: Rows, inner: Rows) -> bool:
    return all(
        any(a.source is b.source and not _narrowing(a, b) for a in outer.pieces)
        for b in inner.pieces
    )


def distinguishing(rows: Rows, other: Rows) -> list[Part]:
    """The parts that narrow `rows` and not `other`."""
    shared = set(other.parts)
    return [part for part in rows.any_parts if part not in shared]


def separating(trained: Rows, held_out: Rows) -> Part | None:
    """The part of `held_out` that keeps it from `trained`; None if they come from elsewhere."""
    own = [part for part in distinguishing(held_out, trained) if part.split.kind != "item"]
    others = trained.any_parts
    opposed = (part for part in own if any(are_opposed(part, other) for other in others))
    # A part that all of the pieces share keeps them all apart.
    if part := max(opposed, key=lambda each: each in held_out.parts, default=None):
        return part
    if set(trained.sources).isdisjoint(held_out.sources):
        return None
    return next((part for part in own if part.split.kind != "unknown"), own[0] if own else None)


def precedes(first: Span, second: Span) -> bool:
    return order_of(first.stop, second.start) in (-1, 0)


def _between(a: Piece, b: Piece) -> Relation:
    if a.source is not b.source:
        may_be_one_file = a.source.label == b.source.label and GAP in a.source.label
        return "unknown" if a.source.guessed or b.source.guessed or may_be_one_file else "apart"
    for p in a.parts:
        is_fold = p.split.kind == "folds"
        for q in b.parts:
            if (is_fold or p.axis_hash == q.axis_hash) and are_opposed(p, q):
                return "apart"
    only_a, only_b = _narrowing(a, b), _narrowing(b, a)
    if not only_a or not only_b:
        return "overlapping"
    only_a = [part for part in only_a if part.split.kind != "item"]
    only_b = [part for part in only_b if part.split.kind != "item"]
    if all(_cross(p, q) for p in only_a for q in only_b):
        return "overlapping"
    return "unknown"


def _narrowing(piece: Piece, other: Piece) -> list[Part]:
    """The parts of `piece` that the rows of `other` need not lie in."""
    same, axes = {id(each) for each in other.parts}, {each.axis_hash for each in other.parts}
    return [
        p
        for p in piece.parts
        if id(p) not in same
        and not (p.axis_hash in axes and any(_covers(p, q) for q in other.parts))
    ]


def _covers(outer: Part, inner: Part) -> bool:
    if not outer.shares_axis(inner):
        return False
    a, b = outer.side, inner.side
    if isinstance(a, int) or isinstance(b, int):
        return a == b
    return (a.start is None or order_of(a.start, b.start) in (-1, 0)) and (
        a.stop is None or order_of(a.stop, b.stop) in (0, 1)
    )


def are_opposed(p: Part, q: Part) -> bool:
    if not p.shares_axis(q):
        return _turns_of_one_loop(p, q) and p.side == q.side == HELD_OUT
    a, b = p.side, q.side
    if isinstance(a, int) or isinstance(b, int):
        return a != b
    return precedes(a, b) or precedes(b, a)


def _turns_of_one_loop(p: Part, q: Part) -> bool:
    return p.split.kind == "folds" and p.split.loop is not None and p.split.loop is q.split.loop


def _starts_before_end(first: Span, second: Span) -> bool:
    start, stop = first.start, second.stop
    if start is None or stop is None:
        return True
    order = order_of(start, stop)
    if order is None and isinstance(start, Amount) and isinstance(stop, Amount):
        # `[k:]` and `[:-k]` each leave out a few rows, and share the others.
        total = start.plus(stop)
        return not total.constant and all(isinstance(s, Piece) and w == 1 for s, w in total.terms)
    return order == -1


def _cross(p: Part, q: Part) -> bool:
    """Whether two parts, neither inside the other, are bound to share rows."""
    a, b = p.side, q.side
    if p.shares_axis(q) and isinstance(a, Span) and isinstance(b, Span):
        return _starts_before_end(a, b) and _starts_before_end(b, a)
    if "unknown" in (p.split.kind, q.split.kind):
        return False
    if Family.EVERY_NTH in (p.split.family, q.split.family) and (p.is_one_row or q.is_one_row):
        return False  # `X[arange(n) != i]` against `X[i]`.
    if p.split.family is not None and p.split.family == q.split.family:
        # `folds[0]` crosses the others that `for fold in folds` goes through.
        is_picked = p.split.site == q.split.site and (p.split.loop is None) != (
            q.split.loop is None
        )
        return _turns_of_one_loop(p, q) or (is_picked and p.split.kind == "folds")
    if p.split.key is not None and q.split.key is not None:
        return p.split.by_chance and q.split.by_chance
    return p.split.by_chance or q.split.by_chance

"""Taking some of a table's rows: by position, by mask, by another table's rows, or somehow."""

from __future__ import annotations

from collections.abc import Hashable
from copy import copy

from splitlint.domain.linear_forms import ONE, ZERO, Amount
from splitlint.domain.loop_counters import Loop, counter_in
from splitlint.domain.row_purposes import meant_as, not_meant_otherwise, purpose_of
from splitlint.domain.rows import (
    HELD_OUT,
    TRAIN,
    Draw,
    Family,
    Filter,
    IsRepeat,
    ItemSplit,
    MaskSplit,
    OpaqueSplit,
    Part,
    Piece,
    PositionSplit,
    Provenance,
    RandomSplit,
    Rows,
    Source,
    Span,
)
from splitlint.domain.sites import Site
from splitlint.domain.table import AS_READ, Data, Order
from splitlint.hints.row_names import purpose
from splitlint.interpreter.values import (
    Const,
    Slice,
    Value,
    amount_of,
    constant,
    is_none,
    key_of,
    text_of,
)
from splitlint.libraries.context import Context
from splitlint.libraries.tables.seeds import seed_family

_REVERSED = {"ascending": "descending", "descending": "ascending"}


def positions(site: Site) -> Data:
    """Row numbers that belong to no table yet."""
    return Data(
        Rows.of(Source(site, provenance=Provenance.ROW_NUMBERS)), {}, None, form="positions"
    )


def length(data: Data) -> Amount:
    total = ZERO
    for piece in data.rows.pieces:
        total = total.plus(_length_of(piece))
    return total


def _length_of(piece: Piece) -> Amount:
    if piece.parts and piece.parts[-1].split.kind == "position":
        last = piece.parts[-1]
        if isinstance(last.side, Span) and len(last.split.data.rows.pieces) == 1:
            start, stop = last.side.start or ZERO, last.side.stop or length(last.split.data)
            if isinstance(start, Amount) and isinstance(stop, Amount):
                return stop.minus(start)
    return Amount.of(piece)


def take_slice(data: Data, key: Slice, site: Site) -> Data:
    step = constant(key.step, 1) or 1
    if text_of(key.start) is not None or text_of(key.stop) is not None:
        split = MaskSplit(site, data, ("labels", *data.rows.sources), by_time=True)
        last = text_of(key.stop)  # A slice of labels includes its end.
        return data.taking(Part(split, Span(text_of(key.start), last and just_after(last))))
    if isinstance(step, int) and step < 0:
        kind = _REVERSED.get(data.order.kind, "other-key" if data.order.site else "as-read")
        order = Order(kind, site, data.order.column, ("reversed", data.order))  # type: ignore[arg-type]
        return data if data.order.kind == "shuffled" else data._replace(order=order)
    if not is_none(key.step) and constant(key.step) != 1:
        offset, axis = constant(key.start) or 0, (key_of(key.step), data.rows, data.order)
        if not isinstance(offset, int) or not isinstance(key.start, Const) or not is_none(key.stop):
            return take_unknown(data, site, (key_of(key.start), key_of(key.stop), axis))
        # Every nth row is as good as a random draw.
        stride = Draw(site, data, axis, Family.EVERY_NTH, key_column(data))
        return data.taking(Part(stride, offset))
    start, stop = (None if is_none(end) else amount_of(end) for end in (key.start, key.stop))
    return take_span(data, start, stop, site)


def just_after(date: str) -> str:
    """`df[:"2020"]` and `df["2020":]` share a year, so a cut after it is not one before it."""
    return date + " " if len(date) <= len("2020-01") else date


def take_row(data: Data, key: Value, site: Site) -> Data:
    position = _from_start(data, amount_of(key))
    return take_span(data, position, position.plus(ONE), site).as_item()


def take_span(data: Data, start: Amount | None, stop: Amount | None, site: Site) -> Data:
    doubled = {each for each in data.copies if each.rows == data.rows and not each.by_resampler}
    if doubled and {start, stop} == {None, length(data)}:  # `concat([a, a])[len(a) :]` is `a`.
        return data._replace(copies=data.copies - doubled)
    start = None if start is None or start == ZERO else _from_start(data, start)
    stop = None if stop is None or stop == length(data) else _from_start(data, stop)
    if start is None and stop is None:
        return data
    if start == length(data) or stop == ZERO:  # No rows at all.
        return take_unknown(data, site)
    if data.order.kind == "reshuffled":
        dealt = RandomSplit(site, data, object(), cause=data.order.site)
        return data.taking(Part(dealt, TRAIN if start is None else HELD_OUT))
    if unstacked := _unstack(data, start, stop):
        return data._replace(rows=unstacked)
    counters = [counter for end in (start, stop) if end and (counter := counter_in(end))]
    order = data.order  # Two shuffles with one seed give one order, wherever they stand.
    axis = ("position", data.rows, order.token if order.kind == "shuffled" else order)
    loop = counters[0].loop if counters else None
    split = PositionSplit(site, data, axis, key=key_column(data), loop=loop)
    if data.order.kind == "shuffled":
        split.family = data.order.token
    is_cut = not counters and (start is None or stop is None)
    return (_on_its_side(data, stop is None) if is_cut else data).taking(
        Part(split, Span(start, stop))
    )


def _on_its_side(data: Data, is_tail: bool) -> Data:
    """`concat([train, test])[891:]` is taken to be `test`, though 891 is a bare number."""
    *others, last = data.rows.pieces
    if not others or data.order.site or purpose_of(Rows((last,))) not in ("test", "validation"):
        return data
    return data._replace(rows=Rows((last,) if is_tail else tuple(others)))


def _from_start(data: Data, position: Amount) -> Amount:
    return length(data).plus(position) if position.sign() == -1 else position


def _unstack(data: Data, start: Amount | None, stop: Amount | None) -> Rows | None:
    """The tables that were stacked, if the cuts fall on their seams."""
    pieces = data.rows.pieces
    if len(pieces) < 2 or data.order.site is not None:
        return None
    seams = [ZERO]
    for piece in pieces:
        seams.append(seams[-1].plus(_length_of(piece)))
    first, last = start or ZERO, stop or seams[-1]
    # `both[len(train) - 60 :]` takes the next table, with a few rows to look back on.
    short = (
        seam for seam in seams[1:-1] if stop is None and seam.terms and seam.terms <= first.terms
    )
    first = next((seam for seam in short if first.minus(seam).sign() == -1), first)
    if first in seams and last in seams and seams.index(first) < seams.index(last):
        return Rows(pieces[seams.index(first) : seams.index(last)])
    return None


def key_column(data: Data) -> str | None:
    """The column of which `data` lists the distinct values."""
    return data.rows.pieces[0].source.key


def take_unknown(data: Data, site: Site, axis: Hashable = None, side: int = TRAIN) -> Data:
    return data.taking(Part(OpaqueSplit(site, data, axis or object()), side))


def take_item(data: Data, loop: Loop) -> Data:
    split = ItemSplit(loop.site, data, (loop, loop.turn), loop=loop)
    return data.taking(Part(split, TRAIN)).as_item()


def take_mask(data: Data, mask: tuple[Part, ...], site: Site) -> Data:
    for part in mask:
        split, side = part.split, part.side
        if _is_plain_cut(part) and isinstance(side, Span):
            data = take_span(data, _amount(side.start), _amount(side.stop), site)
            continue
        if isinstance(split.predicate, IsRepeat) and split.key and side == TRAIN:
            data = data._replace(unique_by=data.unique_by | {split.key})
            continue
        if split.label and (rows := meant_as(data.rows, split.label)):
            others = Rows(tuple(piece for piece in data.rows.pieces if piece not in rows.pieces))
            data = data._replace(rows=rows if side == HELD_OUT else others)
            continue
        if split.label and side == HELD_OUT:
            if (rows := not_meant_otherwise(data.rows, split.label)) is None:
                return take_unknown(data, site, split.label)
            data = data._replace(rows=rows)
        if split.is_equality and side == HELD_OUT and _is_sorted_by(data, split.key):
            data = data._replace(order=AS_READ)  # `df.sort_values(["id", "day"])[df.id == k]`
        if isinstance(split, Filter):
            split = copy(split)
            split.site, split.data = site, data
        taken = Part(split, side, site)
        taken.names = list(filter(purpose, part.names))
        data = data.taking(taken)
    return data


def _is_sorted_by(data: Data, key: str | None) -> bool:
    return data.order.kind == "other-key" and data.order.column == key


def take_like(data: Data, selector: Data, site: Site) -> Data:
    """The rows that a table of positions or labels points at."""
    mask = [part for part in selector.rows.parts if part not in data.rows.parts]
    if not mask and len(selector.rows.pieces) > 1 and selector.rows != data.rows:
        if selector.rows.sources == data.rows.sources:
            return data._replace(rows=selector.rows)
        return take_unknown(data, site, selector.rows)
    is_fold = bool(mask) and selector.renumbered == mask[-1].split.site
    if is_fold and selector.rows.sources == data.rows.sources:
        # The numbers of `kfold.split(X_train)` count within `X_train`, and not within `X`.
        mask = [part for part in mask[:-1] if part.split.kind != "random"] + mask[-1:]
    if set(selector.rows.sources) < set(data.rows.sources):
        data = data._replace(rows=selector.rows)
    taken = take_mask(data, tuple(mask), site)
    copies = {each._replace(rows=data.rows) for each in selector.copies - data.copies}
    reordered = selector.order.site is not None and not selector.is_item
    return taken._replace(
        order=selector.order if reordered else data.order,
        copies=data.copies | copies,
    ).as_item(selector.is_item and not any(part.split.is_fold for part in mask))


def exclude(data: Data, removed: Data, site: Site) -> Data:
    """The rows of `data` that are not in `removed`."""
    taken = take_like(data, removed, site)
    own = tuple(part for part in taken.rows.parts if part not in data.rows.parts)
    return take_mask(data, opposite(own, data, site), site)


def opposite(mask: tuple[Part, ...], data: Data, site: Site) -> tuple[Part, ...]:
    if len(mask) == 1:
        return (mask[0].complement(),)
    return (Part(OpaqueSplit(site, data, ("not", mask or object())), HELD_OUT),)


def shuffled(context: Context, data: Data, seed: Value | None, site: Site) -> Data:
    token = seed_family(context, seed) or object()
    data = data._replace(order=Order("shuffled", site, token=token))
    if data.mask:
        return data._replace(mask=(Part(RandomSplit(site, data, token), TRAIN),))
    return data


def _is_plain_cut(part: Part) -> bool:
    """Whether it is a slice of row numbers in their natural order."""
    cut = part.split.data
    is_numbers = cut.rows.pieces[0].source.numbers_rows and cut.order.site is None
    start_at_zero = (isinstance(p.side, Span) and p.side.start is None for p in cut.rows.any_parts)
    is_plain = all(start_at_zero) and all(map(_is_plain_cut, cut.rows.any_parts))
    return part.split.kind == "position" and is_numbers and is_plain


def _amount(bound: Amount | str | None) -> Amount | None:
    return bound if isinstance(bound, Amount) else None


def is_member(data: Data) -> bool:
    """`loaded[0]` may be a whole table, and not a row, if no loop is walking over it."""
    return data.is_item and not any(part.split.loop for part in data.rows.parts)

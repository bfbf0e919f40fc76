"""Making one table of several: row on row, side by side, or from what a loop collected."""

from __future__ import annotations

from copy import copy
from functools import reduce
from itertools import pairwise, starmap

from splitlint.domain.doubts import Cap, Reason, doubt
from splitlint.domain.events import Learn
from splitlint.domain.evidence import Evidence, TimeSign
from splitlint.domain.facts import NO_FACTS, Facts, Noise, Origin, TurnRows, of_type, only
from splitlint.domain.linear_forms import ONE, ZERO, Amount
from splitlint.domain.loop_counters import counter_in
from splitlint.domain.row_relations import contains, distinguishing, precedes
from splitlint.domain.rows import HELD_OUT, MOST_PIECES, TRAIN, Part, Rows, Span
from splitlint.domain.sites import Site
from splitlint.domain.table import AS_READ, Copies, Copying, Data, FirstAxis, Order
from splitlint.libraries.tables.listed_rows import is_loaded_for_each
from splitlint.libraries.tables.row_selection import (
    is_member,
    key_column,
    length,
    take_span,
    take_unknown,
)

_MOST_COMPARED = Cap(50, "tables that are compared for copies")


def side_by_side(tables: list[Data]) -> Data:
    # In `column_stack([df.id.unique(), X])` the rows are those of `X`, and not of the ids.
    first = min(tables, key=lambda data: (is_guessed(data), key_column(data) is not None))
    return reduce(Data.beside, [data for data in tables if data is not first], first)


def is_guessed(data: Data) -> bool:
    return data.rows.pieces[0].source.guessed


def row_on_row(
    tables: list[Data], site: Site, *, may_copy: bool, is_collected: bool = False
) -> Data:
    copies = _copies(tables, site, is_collected) if may_copy else []
    keys = set(map(_group_that_it_stands_for, tables)) if not copies else set()
    is_collected = is_collected and not all(map(is_loaded_for_each, tables))
    tables = [beyond_loops(data) for data in tables]
    first = tables[0]
    columns: dict[str, Facts] = {}
    for name in dict.fromkeys(name for data in tables for name in data.columns):
        holders = (data for data in tables if data.may_have(name))
        columns[name] = NO_FACTS.union(
            *(e.columns.get(name) or e.column_facts(name) for e in holders)
        )
    open_ones = [data for data in tables if data.rest is not None]
    rows = Rows.stacked([data.rows for data in tables])
    doubts = doubt(Reason.COLLECTED, site, when=is_collected)
    doubts |= MOST_PIECES.doubts(len({each for data in tables for each in data.rows.pieces}), site)
    doubts |= _MOST_COMPARED.doubts(len(tables) if may_copy and not copies else 0, site)
    is_one_table = len(tables) > 1 and len(rows.sources) == 1
    pooled = [] if is_one_table else [each for source in rows.sources for each in source.if_pooled]
    return first._replace(
        rows=rows,
        columns=columns,
        rest=NO_FACTS.union(*(data.rest or () for data in open_ones)) if open_ones else None,
        # `concat([train.drop(columns="y"), test])` has no `y`, though `test` never dropped it.
        dropped=frozenset().union(*(data.dropped for data in open_ones)),
        column_doubt=next(filter(None, (data.column_doubt for data in tables)), None),
        alias=next(filter(None, (data.alias for data in tables)), None),
        doubts=doubts.union(*(data.doubts for data in tables)),
        order=first.order if rows == first.rows else _stacked_order(tables, site),
        evidence=frozenset(pooled).union(*(data.evidence for data in tables)),
        joined=frozenset().union(*(data.joined for data in tables)),
        copies=frozenset(copies).union(*(data.copies for data in tables)),
        unique_by=frozenset(filter(None, keys) if len(keys) == 1 else ()),
        first_axis=FirstAxis.WINDOWS
        if any(data.is_windows for data in tables)
        else first.first_axis,
        mask=(),
    ).as_item(_is_within_item(rows))


def _stacked_order(tables: list[Data], site: Site) -> Order:
    lasts = [data.rows.parts[-1:] for data in tables]
    if len({data.order for data in tables}) == 1 and all(starmap(_is_before, pairwise(lasts))):
        return tables[0].order
    if len({source for data in tables for source in data.rows.sources}) == 1:
        if all(last and last[0].split.by_chance for last in lasts):  # Dealt, and put together.
            return Order("shuffled", site, token=object())
    # `concat([download("A"), download("B")])` is in order by symbol, and no longer by date.
    are_series = all(
        data.order.kind == "ascending" and data.order.site == data.rows.pieces[0].source.site
        for data in tables
    )
    sources = {data.rows.pieces[0].source for data in tables}
    symbols = {source.label for source in sources}
    return Order("other-key", site) if are_series and len(symbols) > 1 else AS_READ


def _is_before(first: list[Part], second: list[Part]) -> bool:
    """Whether two runs of one table are stacked in the order in which they stood."""
    return any(
        p.split.axis == q.split.axis
        and (p.split.kind == "position" or p.split.by_time)
        and isinstance(p.side, Span)
        and isinstance(q.side, Span)
        and precedes(p.side, q.side)
        for p, q in zip(first, second, strict=False)
    )


def _copies(tables: list[Data], site: Site, is_collected: bool) -> list[Copies]:
    if len({data.copies for data in tables}) > 1:
        return []  # An earlier call made them.
    for index, data in enumerate(tables[: _MOST_COMPARED.limit]):
        for earlier in tables[:index]:
            for inner, outer in ((data, earlier), (earlier, data)):
                if not contains(outer.rows, inner.rows):
                    continue
                # In `concat([df.merge(a), df.merge(b)])` the two joins may keep different rows.
                parts = distinguishing(inner.rows, outer.rows)
                known = (inner.joined, inner.unique_by) == (outer.joined, outer.unique_by)
                known = known and all(p.split.kind != "unknown" for p in parts)
                if known and not _is_padding(inner):
                    # `concat([df, df[df.y == 1]])` and `vstack([X, X + noise])` copy on purpose.
                    is_meant = any(p.split.is_equality and not p.split.loop for p in parts) or bool(
                        of_type(Noise, inner.facts - outer.facts)
                    )
                    if is_collected and inner.is_collected and not is_meant:
                        continue  # `out.append(batch)` in a loop, and once more after it.
                    mine, theirs = (only(each.facts, Origin) for each in (inner, outer))
                    how = Copying.STACKED if mine <= theirs or theirs <= mine else Copying.MELTED
                    doubts = doubt(Reason.MAY_NOT_COPY, site, when=is_collected and not is_meant)
                    return [Copies(site, beyond_loops(inner).rows, how, doubts)]
    return []


def _is_padding(data: Data) -> bool:
    """`concatenate([x[:1], x])`: one row that is put before or after its series."""
    return is_member(data) or (length(data) == ONE and not data.is_collected and not data.is_item)


def beyond_loops(data: Data) -> Data:
    """What a value that one turn of a finished loop gave stands for over all of its turns."""
    if _group_that_it_stands_for(data):  # `[g.x.diff().mean() for _, g in groups]` has no order.
        data = data._replace(evidence=frozenset(e for e in data.evidence if e.about != "time"))
    parts = data.rows.any_parts
    latest = max((part.split.loop.born for part in parts if part.split.loop), default=0)
    for part in parts:
        split = part.split
        if split.loop is None or not split.loop.is_over:
            continue
        if split.kind == "position" and (split.loop.ended or latest) < latest:
            continue  # `runs = [x[i : i + n] for i in ...]`, then `for run in runs`: it stays one.
        if split.kind == "position" and isinstance(part.side, Span):
            data = _over_range(data, part, part.side)
            continue
        data = data._replace(rows=_alike_in_each(data.rows, part).leaving(part))
        if split.is_fold:
            data = without_cross_fitted(data, part)
        if split.kind == "mask" and split.family is None:
            data = take_unknown(data, split.site, split.loop)
    return data.as_item(_is_within_item(data.rows))


def _group_that_it_stands_for(data: Data) -> str | None:
    """The groups' column, if this is the one row that each turn of a loop over them gave."""
    turns = [part.split for part in data.rows.any_parts if part.split.loop] if data.is_item else []
    for turn in turns[-1:]:
        if turn.is_equality and not turn.by_time and turn.loop and turn.loop.is_over:
            return turn.key
    return None


def _alike_in_each(rows: Rows, turn: Part) -> Rows:
    """`for _, g in groups: tests.append(g[-5:])` makes one split of all the groups."""
    for part in rows.any_parts if turn.split.kind != "folds" else ():
        if turn in part.split.data.rows.parts and part.split.loop is None:
            split = copy(part.split)
            split.axis, split.data = split.site, turn.split.data
            side = part.side
            if isinstance(side, Span):  # Each group has its own length.
                side = TRAIN if side.start is None else HELD_OUT
            same = Part(split, side)
            same.names = part.names
            rows = rows.leaving(part, same)
    return rows


def _is_within_item(rows: Rows) -> bool:
    """`for row in X: parts = [f(row[k]) for k in keys]`: `parts` is still that one row."""
    loops = (part.split.loop for part in rows.parts if part.split.kind == "item")
    return any(loop and not loop.is_over for loop in loops)


def without_cross_fitted(data: Data, fold: Part) -> Data:
    """After `oof[test] = encoder.fit(X[train]).transform(X[test])` no row learned from itself."""
    other = fold.complement()
    return data.changing(
        lambda facts: frozenset(
            fact for fact in facts if not (isinstance(fact, Learn) and other in fact.rows.parts)
        )
    )


def _over_range(data: Data, part: Part, span: Span) -> Data:
    start, stop = span.start or ZERO, span.stop
    whole, site = part.split.data, part.split.site
    if not isinstance(start, Amount) or not isinstance(stop, Amount):
        return data._replace(rows=data.rows.leaving(part))
    counter, width = counter_in(stop), stop.minus(start)
    covered = whole
    if counter and whole.is_one_column:
        first, last = (end.minus(Amount.of(counter)) for end in (start, stop.minus(ONE)))
        data = data.influenced(frozenset({TurnRows(counter.loop, first, last)}))
    if width != ONE and counter_in(width) is None:
        moved = counter and counter_in(start) and start.terms >= Amount.of(counter).terms
        if counter and moved and counter.step != width:
            data = as_windows(data, site)
            covered = without_look_back(whole, width)
        else:
            data = data._replace(first_axis=FirstAxis.ROWS if data.is_item else FirstAxis.WINDOWS)
    if counter and counter.start is not None and counter.stop is not None:
        begin, end = counter.start, counter.stop
        offset = start.minus(Amount.of(counter))
        if width == ONE and offset.minus(end).sign() in (0, 1):
            # `[x[n + i] for i in range(n)]` is no lag: it reads another part of the table.
            begin, end = begin.plus(offset), end.plus(offset)
        # `x[i : i + w] for i in range(len(x) - w)` covers the table.
        to_the_end = length(whole).terms <= end.terms and bool(length(whole).terms)
        to_the_end = to_the_end or end.plus(width).plus(ONE) in (
            length(whole),
            length(whole).plus(ONE),
        )
        from_start = begin in (ZERO, width)
        bounds = (None if from_start else begin, None if to_the_end else end)
        covered = take_span(covered, *bounds, site)
    if data.rows == whole.rows.taking(part):
        return data._replace(rows=covered.rows)
    added = [each for each in covered.rows.parts if each not in whole.rows.parts]
    return data._replace(rows=data.rows.leaving(part, *added))


def as_windows(data: Data, site: Site) -> Data:
    reason = "rows are overlapping windows over a series"
    evidence = Evidence(TimeSign.OVERLAPPING_WINDOWS, site, reason)
    return data.with_evidence(evidence)._replace(first_axis=FirstAxis.WINDOWS)


def without_look_back(data: Data, width: Amount) -> Data:
    """A slice's first `width` rows serve only as the inputs of its first window."""
    parts = data.rows.parts
    if parts and parts[-1].split.kind == "position" and isinstance(span := parts[-1].side, Span):
        if isinstance(span.start, Amount) and not isinstance(span.stop, str):
            split = parts[-1].split
            rows = take_span(split.data, span.start.plus(width), span.stop, split.site).rows
            for part in rows.parts[-1:]:
                part.names = parts[-1].names
            return data._replace(rows=rows)
    return data

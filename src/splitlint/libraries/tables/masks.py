"""Which rows a comparison selects."""

from __future__ import annotations

from collections.abc import Hashable
from copy import copy

from splitlint.domain.facts import UNNAMED, Noise, Origin, Sought, Timestamps, of_type, only
from splitlint.domain.linear_forms import Amount
from splitlint.domain.loop_counters import Counter, Loop, counter_in
from splitlint.domain.row_relations import are_opposed, distinguishing, relation
from splitlint.domain.rows import (
    HELD_OUT,
    TRAIN,
    Draw,
    Equals,
    Family,
    FoldSplit,
    IsMissing,
    MaskSplit,
    OpaqueSplit,
    Part,
    RandomSplit,
    Span,
    Split,
)
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.hints.column_names import is_birth_date, is_time
from splitlint.hints.row_names import purpose
from splitlint.interpreter.values import (
    Const,
    Seq,
    Table,
    Unknown,
    Value,
    amount_of,
    key_of,
    settled,
    text_of,
)
from splitlint.libraries.context import Context
from splitlint.libraries.tables.coercion import tables_in
from splitlint.libraries.tables.concatenation import beyond_loops
from splitlint.libraries.tables.row_selection import just_after, opposite, take_span
from splitlint.libraries.tables.seeds import seed_family

_A_HAIR = 1e-6
_SIDES = {"train": TRAIN, "test": HELD_OUT, "validation": HELD_OUT + 1}
MIRRORED = {
    "LessThan": "GreaterThan",
    "LessThanEqual": "GreaterThanEqual",
    "GreaterThan": "LessThan",
    "GreaterThanEqual": "LessThanEqual",
}


def holds_time(context: Context, column: Data) -> bool:
    name = column.name
    if is_birth_date(name):
        return False
    is_declared = name == context.task.time_column
    is_parsed = bool(of_type(Timestamps, column.facts)) and UNNAMED not in column.facts
    return is_declared or is_time(name) or is_parsed


def comparison(
    context: Context, operator: str, column: Data, other: Value, site: Site
) -> tuple[Part, ...]:
    if operator in ("In", "NotIn"):
        mask = membership(column, other, site)
        return mask if operator == "In" else opposite(mask, column, site)
    facts = column.facts
    origins: frozenset[object] = frozenset(
        (each.column, each.offset) for each in of_type(Origin, facts)
    )
    is_below = operator.startswith("Less")
    if (noise := of_type(Noise, facts)) and not origins:
        split: Split = RandomSplit(noise[0].site, column, (facts, column.rows, key_of(other)))
        split.family = seed_family(context, None)
        return (Part(split, TRAIN if is_below or operator == "NotEqual" else HELD_OUT),)
    meant_for = purpose(text_of(other) or "")
    if meant_for and (dealt_part := _dealt_in(column, _SIDES[meant_for])):
        return (dealt_part if operator == "Equal" else dealt_part.complement(),)
    if column.form == "positions" and not facts:
        return _by_position(operator, column, other, site)

    if len(dealt := {each.site.node: each for each in of_type(Split, facts)}) == 1:
        (recorded,) = dealt.values()
        if recorded.kind == "folds" and operator in ("Equal", "NotEqual"):
            split = copy(recorded)
            split.axis, split.loop = (recorded.family, "fold", _identity(other)), loop_of(other)
            return (Part(split, HELD_OUT if operator == "Equal" else TRAIN),)

    origins = origins and origins | only(facts, Sought)
    # After `df.loc[test_rows, "part"] = 1`, which side `df.part == 1` picks is unknown.
    is_stored = column.form == "array" and facts == frozenset(column.rows.sources)
    is_known = (bool(origins) or is_stored) and not of_type(Split, facts) and column.exact
    is_time = holds_time(context, column)
    variant = MaskSplit if is_known else OpaqueSplit
    kept = variant(
        site, column, None, key=column.name or None, loop=loop_of(other), by_time=is_time
    )
    if operator in MIRRORED:
        kept.axis = (origins or facts, "range")
        bound = _bound(other, is_after=operator in ("LessThanEqual", "GreaterThan"))
        return (Part(kept, Span(None, bound) if is_below else Span(bound, None)),)
    kept.axis = (origins or facts, "equals", _identity(other))
    kept.predicate = Equals(text_of(other) or "")
    part = Part(kept, HELD_OUT if operator == "Equal" else TRAIN)
    if isinstance(other, Table) and other.content.is_item:
        kept.family = Family.EVERY_VALUE
        if operator == "Equal":
            return (part, *_lasting(other.content, column))
    return (part,)


def as_mask(column: Data) -> tuple[Part, ...]:
    """The rows that a column of booleans selects."""
    return column.mask or ((part,) if (part := _dealt_in(column, HELD_OUT)) else ())


def _dealt_in(column: Data, side: int) -> Part | None:
    """One side of a random split that was stored as a column of the table."""
    noise, origins = of_type(Noise, column.facts), of_type(Origin, column.facts)
    if len(noise) != 1 or not column.name or origins != [Origin(column.name)]:
        return None
    return Part(RandomSplit(noise[0].site, column, (noise[0], column.name)), side)


def membership(column: Data, values: Value, site: Site) -> tuple[Part, ...]:
    values = settled(values)
    if given := tables_in([values]):
        listed = given[0] if isinstance(values, Table) else beyond_loops(given[0])
        parts = [part for part in _lasting(listed, column) if part not in column.rows.parts]
        # `test[test.user.isin(train.user)]` thins the test rows, and is no new split.
        if parts and not (
            column.name
            and relation(column.rows, listed.rows) == "apart"
            and column.rows.sources == listed.rows.sources
        ):
            is_own_column = column.rows.sources == listed.rows.sources
            return tuple(part if is_own_column else keyed(part, column) for part in parts)
    is_known = isinstance(values, Seq) and not given and not values.content.is_open
    axis = (column.name, "among", _identity(values))
    split = (MaskSplit if is_known else OpaqueSplit)(site, column, axis, key=column.name or None)
    return (Part(split, HELD_OUT),)


def _lasting(values: Data, column: Data) -> list[Part]:
    """The splits that picked some values, apart from a loop's walk over them.

    Values from one side of a split only thin the rows of its other side.
    """
    return [
        part
        for part in values.rows.parts
        if not (part.split.loop and part.split.kind in ("item", "position"))
        and not any(are_opposed(part, own) for own in column.rows.parts)
    ]


def missing(column: Data, site: Site) -> Part:
    split = MaskSplit(site, column, (column.name or column.facts, "missing"), predicate=IsMissing())
    return Part(split, HELD_OUT)


def keyed(part: Part, column: Data) -> Part:
    """`df[df.id.isin(test_ids)]` keeps the rows of each `id` on one side."""
    split = part.split
    if split.key is not None or column.form == "positions":
        return part
    variant = RandomSplit if isinstance(split, Draw) else type(split)
    same = variant(split.site, split.data, split.axis, split.family, column.name, split.loop)
    same.doubts = split.doubts
    return Part(same, part.side)


def loop_of(value: Value) -> Loop | None:
    """The loop whose variable this is, or is computed from."""
    if isinstance(value, Table):
        loops = [part.split.loop for part in value.content.rows.parts if part.split.loop]
        return loops[-1] if loops and value.content.is_item else None
    if not isinstance(value, Unknown):
        return None
    counter = value.key if isinstance(value.key, Counter) else counter_in(amount_of(value))
    return counter.loop if counter else None


def _by_position(operator: str, numbers: Data, other: Value, site: Site) -> tuple[Part, ...]:
    if operator in MIRRORED:
        cut = amount_of(other)
        start, stop = (None, cut) if operator.startswith("Less") else (cut, None)
        return tuple(distinguishing(take_span(numbers, start, stop, site).rows, numbers.rows))
    split = FoldSplit(site, numbers, (Family.EVERY_NTH, key_of(other)), Family.EVERY_NTH)
    return (Part(split, HELD_OUT if operator == "Equal" else TRAIN),)


def _bound(value: Value, *, is_after: bool) -> Amount | str:
    """A cut just before the value, or just after it."""
    if isinstance(value, Const) and isinstance(value.value, str):
        return just_after(value.value) if is_after else value.value
    amount = Amount.of(_identity(value)) if isinstance(value, Table) else amount_of(value)
    return amount.plus(Amount(_A_HAIR)) if is_after and isinstance(value, Const) else amount


def _identity(value: Value) -> Hashable:
    if isinstance(value, Table) and not value.content.is_item:
        return value.content.rows, value.content.name
    return key_of(value)

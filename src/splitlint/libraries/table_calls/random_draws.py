"""Row numbers and random draws."""

from __future__ import annotations

from splitlint.domain.facts import Noise
from splitlint.domain.rows import Piece
from splitlint.interpreter.values import (
    NONE,
    Seq,
    Table,
    Unknown,
    Value,
    amount_of,
    constant,
    settled,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.tables.assignment import update
from splitlint.libraries.tables.coercion import as_data, tables_in
from splitlint.libraries.tables.row_selection import length, positions, shuffled, take_span
from splitlint.libraries.tables.seeds import Generator, Stream


@handles(Role.COUNT_UP)
def count_up(invocation: Invocation) -> Value:
    bounds, site = invocation.call.args, invocation.site
    if not bounds or len(bounds) > 2 or any(isinstance(constant(b), float) for b in bounds):
        return Unknown()
    if len(bounds) == 1 and not _is_cut(bounds[0]):
        return Table(positions(site))
    start = amount_of(bounds[0]) if len(bounds) > 1 else None
    stop = amount_of(bounds[-1]) if _is_cut(bounds[-1]) else None
    return Table(take_span(positions(site), start, stop, site))


def _is_cut(bound: Value) -> bool:
    """Whether a bound may fall short of a table's whole length."""
    amount = amount_of(bound)
    is_length = all(weight == 1 and isinstance(symbol, Piece) for symbol, weight in amount.terms)
    return bool(amount.constant) or not is_length


@handles(Role.SEED)
def seed(invocation: Invocation) -> Value:
    context, generator = invocation.context, invocation.receiver
    given = next(iter(invocation.call.values), None)
    if isinstance(generator, Generator):
        context.write(generator.fresh_seed, given)
        return generator
    context.write(context.fresh_seed, given)
    if invocation.has(Trait.ARRAY):
        number = constant(given)
        context.write(context.stream, Unknown() if number is None else Stream(number))
    return Unknown()


@handles(Role.GENERATOR)
def generator(invocation: Invocation) -> Value:
    return Generator(invocation.model.names[0], invocation.given("seed"), invocation.site)


def seed_of(invocation: Invocation) -> Value | None:
    """In `rng.permutation(n)`, the receiver stands for the seed."""
    receiver = invocation.receiver
    return receiver if isinstance(receiver, Generator) else invocation.given("seed")


@handles(Role.POSITIONS)
def positions_in(invocation: Invocation) -> Value:
    """`RandomSampler(indices)` yields 0, 1, 2... up to their count, and not the indices."""
    site = invocation.site
    for data in tables_in([invocation.subject])[:1]:
        if data.rows.parts and (data.form == "positions" or data.rows.sources[0].numbers_rows):
            first = take_span(positions(site), None, length(data), site)
            for part in first.rows.parts[-1:]:
                part.names, part.split.cause = list(data.rows.parts[-1].names), site
            return Table(first)
    return Unknown()


@handles(Role.NOISE)
def noise(invocation: Invocation) -> Value:
    facts = frozenset({Noise(invocation.site)})
    if invocation.given("size") is None:
        return Unknown(facts)
    return Table(positions(invocation.site).series(facts)._replace(form="array"))


@handles(Role.SHUFFLE)
def shuffle(invocation: Invocation) -> Value | None:
    context, site, seed = invocation.context, invocation.site, seed_of(invocation)
    subjects = [invocation.subject]
    if invocation.has(Trait.VARIADIC):
        subjects = [settled(each) for each in invocation.call.args]
    if invocation.has(Trait.OR_COUNT) and not tables_in(subjects):
        count = subjects[0]
        numbers = take_span(
            positions(site), None, amount_of(count) if _is_cut(count) else None, site
        )
        subjects = [count if isinstance(count, Seq) else Table(numbers)]
    found = [as_data(context, each, site) for each in subjects]
    if not found or found[0] is None:
        return None
    first = shuffled(context, found[0], seed, site)
    if invocation.constant("reshuffles"):
        first = first._replace(order=first.order._replace(kind="reshuffled"))
    results = [Table(first), *(Table(d._replace(order=first.order)) for d in found[1:] if d)]
    if not invocation.has(Trait.IN_PLACE):
        return results[0] if len(subjects) == 1 else Seq(results)
    target = settled(subjects[0])
    if isinstance(target, Table):
        update(context, target, first)
    elif isinstance(target, Seq):
        context.write(target, target.content._replace(values=(results[0],), is_open=True))
    return NONE

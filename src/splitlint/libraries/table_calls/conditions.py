"""Calls that compare, and so may pick rows."""

from __future__ import annotations

from splitlint.domain.rows import HELD_OUT, IsRepeat, OpaqueSplit, Part
from splitlint.interpreter.values import (
    NONE,
    Seq,
    Table,
    Unknown,
    Value,
)
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.elementwise import elementwise
from splitlint.libraries.tables.arithmetic import operate
from splitlint.libraries.tables.coercion import subject_data
from splitlint.libraries.tables.column_names import names_in
from splitlint.libraries.tables.masks import membership, missing

_OPERATORS = {
    "==": "Equal",
    "!=": "NotEqual",
    "<": "LessThan",
    "<=": "LessThanEqual",
    ">": "GreaterThan",
    ">=": "GreaterThanEqual",
    "-": "Subtract",
    "*": "Multiply",
    "&": "BitAnd",
    "~": "BitInvert",
}


@handles(Role.OPERATOR)
def operator(invocation: Invocation) -> Value | None:
    operands = [invocation.subject, *invocation.others[:1]]
    name = _OPERATORS.get(invocation.constant("symbol"))
    return operate(invocation.context, name, operands, invocation.site) if name else None


@handles(Role.IS_AMONG)
def is_among(invocation: Invocation) -> Value | None:
    data, values = subject_data(invocation), next(iter(invocation.others), NONE)
    if data is None:
        return None
    mask = membership(data, values, invocation.site)
    if invocation.constant("invert"):
        mask = tuple(part.complement() for part in mask[:1])
    chosen_by = values.facts() if isinstance(values, Unknown) else frozenset()
    return Table(data.influenced(chosen_by)._replace(mask=mask))


@handles(Role.BETWEEN)
def between(invocation: Invocation) -> Value | None:
    context, subject, site = invocation.context, invocation.subject, invocation.site
    low, high, *_ = *invocation.others, NONE, NONE
    above = operate(context, "GreaterThanEqual", [subject, low], site)
    return operate(
        context, "BitAnd", [above, operate(context, "LessThan", [subject, high], site)], site
    )


@handles(Role.IS_MISSING)
def is_missing(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    gaps = missing(data, invocation.site)
    return Table(
        data._replace(mask=(gaps.complement() if invocation.has(Trait.NEGATED) else gaps,))
    )


@handles(Role.IS_REPEAT)
def is_repeat(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    names = names_in(invocation.given("columns"))[0] or [data.name]
    split = OpaqueSplit(invocation.site, data, (*names, "repeats"), predicate=IsRepeat())
    split.key = names[0] if len(names) == 1 else None
    return Table(data._replace(mask=(Part(split, HELD_OUT),)))


@handles(Role.WHERE)
def where(invocation: Invocation) -> Value | None:
    subject = invocation.subject
    if invocation.others or not isinstance(subject, Table):
        return elementwise(invocation)
    found = Table(subject.content)  # Positions of true values select as the mask itself does.
    return Seq([found], "tuple") if invocation.has(Trait.IN_TUPLE) else found

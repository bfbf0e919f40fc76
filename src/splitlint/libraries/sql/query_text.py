"""A query's text, with a name in place of each value that the program fills in."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator
from itertools import count
from typing import NamedTuple

from splitlint.domain.text_patterns import GAP
from splitlint.interpreter.values import (
    Const,
    Dict,
    Returned,
    Seq,
    Text,
    Unknown,
    Value,
    picked,
    settled,
    text_of,
)

HOLE = re.compile(r"__hole(\d+)__")
_DEEPEST = 30
# They take a text first, and give it back with its parameters filled in.
_WRAPPERS = ("text", "bindparams", "SQL", "format", "Template", "render", "substitute")
_STATEMENT = re.compile(
    r"(?i)(?:[\s(]|--[^\n]*\n|#[^\n]*\n|/\*(?:[^*]|\*(?!/))*\*/)*"
    r"(?:select|with|from|create|insert|update|delete|drop|alter|set|use|declare|pivot)\b"
)
_TEMPLATE_FIELD = r"\{\{\s*(?P<jinja>[^{}]*?)\s*\}\}|\$?\{(?P<field>\w+)\}"
_PARAMETER = re.compile(
    rf"{_TEMPLATE_FIELD}|(?P<kept>'[^']*'|\"[^\"]*\"|--[^\n]*|/\*(?s:.*?)(?:\*/|\Z)|::)"
    r"|\?|%s\b|%\((?P<python>\w+)\)s|(?<![\w\]])[:@$](?P<named>\w+)"
)


class QueryText(NamedTuple):
    sql: str
    holes: list[Value]  # By their numbers in `sql`.
    is_one_of_several: bool  # Another path gives another text.


def _wrappers(given: Value) -> Iterator[Returned]:
    """The calls of `text(query).bindparams(day=day)`, the last one first."""
    while isinstance(given, Returned) and given.inputs:
        if (given.made_by or "").rpartition(".")[2] not in _WRAPPERS:
            return
        yield given
        given = given.inputs[0]


def unwrapped(given: Value) -> Value:
    return next((each.inputs[0] for each in reversed(list(_wrappers(given)))), given)


def _keywords(call: Returned) -> dict[Hashable, Value]:
    arguments = getattr(call.site and call.site.node, "args", ())
    if any(each.star for each in arguments):
        return {}
    pairs = zip(reversed(arguments), reversed(call.inputs), strict=False)
    return {each.keyword.value: picked(value) for each, value in pairs if each.keyword}


def unescaped(text: str) -> str:
    """The interpreter leaves a string's escapes as they are written."""
    return re.sub(
        r"\\([nrt\n'\"])", lambda e: {"n": "\n"}.get(e[1], e[1].strip("rt\n") or " "), text
    )


def is_statement(given: Value | None) -> bool:
    text = given and text_of(unwrapped(given))
    return bool(text and _STATEMENT.match(unescaped(text)))


def query_text(given: Value, parameters: Value | None) -> QueryText:
    keywords = Dict({k: v for each in _wrappers(given) for k, v in _keywords(each).items()})
    given = unwrapped(given)
    holes: list[Value] = []
    fillers, positions = iter(_fillers(given)), count()
    unknown = parameters if isinstance(parameters, Unknown) else Unknown()

    def hole(value: Value) -> str:
        holes.append(settled(picked(value)))
        return f"__hole{len(holes) - 1}__"

    def bound(found: re.Match[str]) -> str:
        if found.lastgroup == "kept":
            return re.sub(_TEMPLATE_FIELD, bound, found[0])
        name = found[found.lastgroup] if found.lastgroup else str(next(positions) + 1)
        return hole(
            _parameter(parameters, name) or _parameter(keywords, name) or unknown.child(name)
        )

    sql = re.sub(GAP, lambda _: hole(next(fillers, None) or Unknown()), text_of(given) or "")
    return QueryText(_PARAMETER.sub(bound, unescaped(sql)), holes, _varies(given))


def _parameter(parameters: Value | None, name: str) -> Value | None:
    if isinstance(parameters, Dict):
        return parameters.content.get(name)
    if isinstance(parameters, Seq) and name.isdecimal() and not parameters.content.is_open:
        return dict(enumerate(parameters.content.values, 1)).get(int(name[:9]))
    return None


def _fillers(text: Value, depth: int = 0) -> list[Value]:
    """One value for each gap."""
    gaps = (text_of(text) or "").count(GAP)
    if not isinstance(text, Text) or not gaps or depth > _DEEPEST:
        return [Unknown() for _ in range(gaps)]
    found = [
        value
        for each in text.inputs
        for value in (_fillers(each, depth + 1) if text_of(each) else [each])
    ]
    return found if len(found) == gaps else [text] * gaps


def _varies(text: Value) -> bool:
    return any(
        len({text_of(value) for _, value in each.joined.options}) > 1
        for each in _texts_in(text)
        if each.joined
    )


def _texts_in(text: Value) -> Iterator[Text]:
    waiting, seen = [text], set()
    while waiting:
        if isinstance(each := waiting.pop(), Text) and each not in seen:
            seen.add(each)
            waiting += each.inputs
            yield each


def filled(text: str, holes: list[Value]) -> list[Value]:
    """The pieces of a name or a string of the query, such as `sales___hole0__`."""
    pieces = enumerate(HOLE.split(text))
    return [
        Const(piece) if not index % 2 else dict(enumerate(holes)).get(int(piece[:9]), Unknown())
        for index, piece in pieces
        if piece
    ]

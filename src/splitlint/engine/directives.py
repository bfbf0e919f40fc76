"""Reads the comments that speak to splitlint."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import Literal, NamedTuple

from splitlint.base.findings import Location
from splitlint.sources.document import Document
from splitlint.sources.lexing import Layout, Span, layout

Kind = Literal["ignore", "ignore-file", "task", "unknown"]

_DIRECTIVE = r"(?i)#[ \t]*splitlint[ \t]*:[ \t]*([\w-]*)[ \t]*(?:\[([^\]#]*)\])?"
_WITHOUT_COLON = r"(?i)#[ \t]*splitlint[ \t]+(ignore(?:-file)?(?=\[)|task(?= [\w-]+=))"
_NOQA = r"(?i)#[ \t]*noqa[ \t]*:((?:[ \t,]*[a-z]+[0-9]+\b)+)"
_KINDS: dict[str, Kind] = {"ignore": "ignore", "ignore-file": "ignore-file", "task": "task"}


class Directive(NamedTuple):
    kind: Kind
    word: str  # As written.
    names: tuple[str, ...]  # The rules that it lists.
    rest: str  # The comment's text after the word.
    reason: str  # The words after the rules.
    location: Location
    statement: Location | None  # The logical line that it is on, or above.


def directives_in(document: Document) -> list[Directive]:
    lowered = document.text.lower()
    if "splitlint" not in lowered and "noqa" not in lowered:
        return []
    if is_query(document):
        return list(_in_query(document))
    return [
        directive
        for offset, text, cell in cell_layouts(document)
        for comment in cell.comments
        for directive in _in_comment(document, offset, text, _owner(text, cell, comment), comment)
    ]


def is_query(document: Document) -> bool:
    return document.path.suffix.lower() == ".sql"


def _in_query(document: Document) -> Iterator[Directive]:
    """In SQL, `-- splitlint: ignore[...]` covers its own line, or else the next one."""
    text = document.text
    # The comments are read as Python's would be, and so must keep their offsets.
    as_python = re.sub(r"(?i)--(?=[ \t]*(?:splitlint|noqa))", "# ", text)
    for found in re.finditer(r"(?im)^(.*?)(--[ \t]*(?:splitlint|noqa).*)(?=\n(.*))", text):
        line = found.span(1 if found[1].strip() else 3)
        yield from _in_comment(document, 0, as_python, line, found.span(2))


def cell_layouts(document: Document) -> Iterator[tuple[int, str, Layout]]:
    """Each cell's offset, text and layout. A bracket left open in one cell spoils no other."""
    text = document.text
    for start, end in document.cells if document.is_notebook else [(0, len(text))]:
        yield start, text[start:end], layout(text[start:end])


def _in_comment(
    document: Document, offset: int, text: str, owner: Span | None, comment: Span
) -> Iterator[Directive]:
    def make(kind: Kind, word: str, names: list[str], found: re.Match[str]) -> Directive:
        end = found.start() + len(found[0].rstrip())
        return Directive(
            kind,
            word,
            tuple(dict.fromkeys(names)),
            text[found.end(1) : comment[1]].strip() if kind == "task" else "",
            _reason(text[found.end() : comment[1]]),
            document.locate(offset + found.start(), offset + end),
            owner and document.locate(offset + owner[0], offset + owner[1]),
        )

    for found in re.compile(_DIRECTIVE).finditer(text, *comment):
        kind = _KINDS.get(found[1].lower(), "unknown")
        yield make(kind, found[1], re.findall(r"[^\s,]+", found[2] or ""), found)
    for found in re.compile(_WITHOUT_COLON).finditer(text, *comment):
        yield make("unknown", found[1], [], found)
    for found in re.compile(_NOQA).finditer(text, *comment):
        if codes := re.findall(r"(?i)\bSPL[0-9]+", found[1]):
            yield make("ignore", "noqa", codes, found)


def _reason(rest: str) -> str:
    """In `ignore[SPL101]  # type: ignore`, the second comment is no reason."""
    words = rest.partition("#")[0] if not rest.lstrip().startswith("--") else rest
    return words.strip(" \t-:") if any(map(str.isalnum, words)) else ""


def _owner(text: str, cell: Layout, comment: Span) -> Span | None:
    """The statement that holds the comment, or follows it with only comments in between."""
    index = bisect_right(cell.statements, comment[0], key=lambda statement: statement.end)
    if index == len(cell.statements):
        return None
    statement = cell.statements[index]
    if statement.start > comment[0] and re.compile(r"\n[ \t\f]*\n").search(
        text, comment[1], statement.start
    ):
        return None
    return statement

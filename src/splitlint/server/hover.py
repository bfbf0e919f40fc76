"""Explains the rule of a finding, or one that a suppression comment names."""

from __future__ import annotations

import re
from itertools import takewhile
from pathlib import Path

from lsprotocol import types

from splitlint.base.catalog import all_rules, is_leak
from splitlint.base.findings import Finding
from splitlint.engine.suppression import codes_named
from splitlint.output.text import printable
from splitlint.server.repairs import with_mender
from splitlint.server.session import Session
from splitlint.server.view import SelectedText, View

_IN_DIRECTIVE = re.compile(r"(?i)#\s*(?:splitlint|noqa)\s*:")


async def hover(cursor: SelectedText, session: Session, view: View) -> types.Hover | None:
    buffer, named = cursor.buffer, _named_at(cursor)
    touched = [] if named else cursor.touched(session.board.shown_in(buffer.path))
    codes = named or sorted({finding.code for finding in touched})
    if not codes:
        return None
    leaks = [each for each in touched if is_leak(each.code)]
    planned = leaks and await with_mender(session, buffer, lambda mender: mender.planned(leaks))
    notes = (_about_fix(each, buffer.path) for each in planned or ())
    parts = [*dict.fromkeys(filter(None, notes)), *map(_explanation, codes)]
    formats = view.capability("text_document.hover.content_format")
    has_markdown = types.MarkupKind.Markdown in (formats or ())
    kind = types.MarkupKind.Markdown if has_markdown else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, "\n\n---\n\n".join(parts)))


def _about_fix(finding: Finding, shown_in: Path) -> str:
    """Why the menu has no fix. It holds the user's names, so all of it is a block of code."""
    place = Path(finding.location.path)
    if finding.no_fix:
        lines = [f"# No fix: {finding.no_fix.reason}.", *finding.no_fix.example.splitlines()]
    elif finding.fix and place != shown_in:
        lines = [f"# Its fix is offered in {place.name}, line {finding.location.line}."]
    else:
        return ""
    text = "\n".join(map(printable, lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}python\n{text}\n{fence}"


def _named_at(cursor: SelectedText) -> list[str]:
    number, column = cursor.text.line_and_column(cursor.start)
    line = cursor.text.lines[number - 1]
    if directive := _IN_DIRECTIVE.search(line):
        for word in re.compile(r"[\w-]+").finditer(line, directive.end()):
            if word.start() < column <= word.end() and len(codes := codes_named(word[0])) == 1:
                return codes
    return []


def _explanation(code: str) -> str:
    """The rule's page up to its first example, with headings of a size that suits a tooltip."""
    title, *sections = re.split(r"(?m)^(?=## )", all_rules()[code].page())
    prose = "".join([title, *takewhile(lambda section: "```" not in section, sections)])
    prose = re.sub(r"(?m)^#+ (.*)", r"**\1**", prose).strip()
    return f"{prose}\n\n`splitlint rule {code}` shows examples."

"""Explains the rule of a finding, or one that a suppression comment names."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import takewhile

from lsprotocol import types

from splitlint.base.catalog import all_rules
from splitlint.base.findings import Finding
from splitlint.engine.suppression import codes_named
from splitlint.server.view import SelectedText, View

_IN_DIRECTIVE = re.compile(r"(?i)#\s*(?:splitlint|noqa)\s*:")


def hover(cursor: SelectedText, findings: Iterable[Finding], view: View) -> types.Hover | None:
    codes = _named_at(cursor) or sorted({finding.code for finding in cursor.touched(findings)})
    if not codes:
        return None
    formats = view.capability("text_document.hover.content_format")
    has_markdown = types.MarkupKind.Markdown in (formats or ())
    kind = types.MarkupKind.Markdown if has_markdown else types.MarkupKind.PlainText
    return types.Hover(types.MarkupContent(kind, "\n\n---\n\n".join(map(_explanation, codes))))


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

"""Finds where statements and comments lie, in code that need not be valid.

The standard tokenizer is several times slower, stops at the first magic, and knows no syntax
newer than the running Python.
"""

from __future__ import annotations

import re
from typing import NamedTuple

Span = tuple[int, int]

# A one-line string that is left open ends with its line, so that the lines below still count.
STRING = (
    r'"""[^"\\]*(?:(?:\\[\s\S]|"(?!""))[^"\\]*)*(?:""")?'
    r"|'''[^'\\]*(?:(?:\\[\s\S]|'(?!''))[^'\\]*)*(?:''')?"
    r'|"[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"?'
    r"|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*'?"
)
_STRING = re.compile(STRING)
_MARK = re.compile(r"""[][(){}\n\\#"':]""")
_FORMAT_PREFIX = re.compile(r"(?<!\w)(?:[ft]r?|r[ft])\Z", re.IGNORECASE)
_FORMAT_MARK = re.compile(r"""[{}\n\\"']""")
_SPECIFICATION = "}"


class LogicalLine(NamedTuple):
    """A logical line. `start` is past the indentation, and `end` is at the closing newline."""

    start: int
    end: int


class Layout(NamedTuple):
    statements: list[LogicalLine]
    comments: list[Span]


def layout(text: str) -> Layout:
    """The logical lines and the comments of `text`, in order."""
    statements: list[LogicalLine] = []
    comments: list[Span] = []
    position = 0
    while position < len(text):
        end = line_end(text, position)
        content = text[position:end].lstrip(" \t\f")
        start = end - len(content)
        if content.startswith("#"):
            comments.append((start, end))
        elif content and content != "\\":
            end = statement_end(text, start, comments)
            statements.append(LogicalLine(start, end))
        position = end + 1
    return Layout(statements, comments)


def line_end(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end


def lines_matching(pattern: str, text: str) -> str:
    """Those lines, each with its end. A pattern that starts with a literal is searched for many
    times faster than others, which can then be tried on these lines alone.
    """
    ends = re.finditer(f"(?:{pattern}).*\n?", text)
    return "".join(text[text.rfind("\n", 0, each.start()) + 1 : each.end()] for each in ends)


def statement_end(
    text: str, position: int, comments: list[Span], literals: list[Span] | None = None
) -> int:
    """The end of the logical line that starts at `position`.

    Adds its comments to `comments`, and to `literals` the parts of its strings that are not code.
    """
    depth = 0
    # For each open f-string field: what closes the text around it, and the brackets open there.
    fields: list[tuple[str, int]] = []
    search = _MARK.search
    while found := search(text, position):
        mark = found[0]
        position = found.end()
        if mark in "([{":
            depth += 1
        elif mark in ")]}:" and fields and not depth:
            closer, depth = fields.pop()
            if mark == ":":
                fields.append((closer, depth))
                closer, depth = _SPECIFICATION, 0
            position, depth = _format_text(text, position, closer, depth, fields, literals)
        elif mark in ")]}":
            depth = depth and depth - 1
        elif mark == "\n":
            if not depth and not fields:
                return position - 1
        elif mark == "#":
            position = line_end(text, position)
            comments.append((found.start(), position))
        elif mark == "\\":
            position += 1
        elif mark != ":":
            start = position - 1
            if text[start - 1 : start].isalpha() and _FORMAT_PREFIX.search(
                text, max(start - 2, 0), start
            ):
                closer = mark * 3 if text.startswith(mark * 3, start) else mark
                position = start + len(closer)
                position, depth = _format_text(text, position, closer, depth, fields, literals)
            elif string := _STRING.match(text, start):
                position = string.end()
                if literals is not None:
                    literals.append((start, position))
    return len(text)


def _format_text(
    text: str,
    position: int,
    closer: str,
    depth: int,
    fields: list[tuple[str, int]],
    literals: list[Span] | None,
) -> tuple[int, int]:
    """Skips an f-string's literal text. Gives the position and bracket depth where code resumes."""
    start = position
    while found := _FORMAT_MARK.search(text, position):
        mark = found[0]
        position = found.end()
        if mark == "\\":
            position += text[position : position + 1] not in "{}"
        elif mark == "{" and closer != _SPECIFICATION and text.startswith("{", position):
            position += 1
        elif mark == "{":
            fields.append((closer, depth))
            depth = 0
            break
        elif mark == closer == _SPECIFICATION:
            closer, depth = fields.pop()
            if literals is not None:
                literals.append((start, position - 1))
            start = position
        elif mark == "\n" and len(closer) == 1:
            position -= 1
            break
        elif text.startswith(closer, found.start()):
            position = found.start() + len(closer)
            break
    else:
        position = len(text)
    if literals is not None:
        literals.append((start, position - 1))
    return position, depth


def blank(text: str, spans: list[Span], filler: str = " ") -> str:
    """`text` with the ordered `spans` overwritten, so that offsets hold."""
    parts: list[str] = []
    position = 0
    for start, end in spans:
        if end > start:
            parts += (text[position:start], filler * (end - start))
            position = end
    parts.append(text[position:])
    return "".join(parts)

"""Hands code to LibCST's parser, as cheaply and as safely as it can be done."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import libcst as cst

from splitlint.sources.lexing import STRING, LogicalLine, blank, layout
from splitlint.syntax.nesting import past_limit

_PYTHON_2 = r"(?:print|exec)[ \t]+[\w'\">]|except\b[^:(]*,[^:]*:|raise \w+,"
_CONTINUES = re.compile(r"[\s\\]|(?:el(?:se|if)|except|finally)\b")
_BATCH_CHARACTERS = 4000
_REFUSALS = (cst.ParserSyntaxError, cst.CSTValidationError)
# What must stand before a logical line, for it to be parsed on its own.
_OPENERS = {"elif": "if _: _\n", "else": "if _: _\n", "except": "try: _\n", "finally": "try: _\n"}


class Block(NamedTuple):
    """A script or one cell, parsed."""

    body: Sequence[cst.BaseStatement]
    code: str  # With comments blanked.
    lines: list[LogicalLine]  # In `code`.
    offset: int  # Of `code` in the document.


class ParseError(Exception):
    def __init__(self, cause: str, offset: int) -> None:
        super().__init__(cause)
        self.cause = cause
        self.offset = offset


class Batches:
    """Parses runs of statements, taking those that are unchanged from the parse before."""

    def __init__(self, earlier: Batches | None = None) -> None:
        # Between edits each statement is a run, or a longer line would move the ends of all others.
        self.characters = 0 if earlier else _BATCH_CHARACTERS
        self._earlier = {code: [*e] for code, e in earlier._parsed.items()} if earlier else {}
        self._parsed: dict[str, list[Sequence[cst.BaseStatement]]] = {}

    def parse(self, code: str) -> Sequence[cst.BaseStatement]:
        # Each is taken once: a node has one place in a file.
        kept = self._earlier.get(code)
        body = kept.pop(0) if kept else cst.parse_module(code).body
        self._parsed.setdefault(code, []).append(body)
        return body


def parse_block(text: str, offset: int, batches: Batches) -> Block:
    lines, comments = layout(text)
    code = blank(text, comments)
    if refusal := past_limit(code, lines):
        raise ParseError(*refusal)
    # Half of a real script is comments and blank lines, which would each become nodes.
    compact = [_indent(code, start) + code[start:end].rstrip(" \t\f") for start, end in lines]
    body: list[cst.BaseStatement] = []
    for batch in _batches(compact, batches.characters):
        try:
            body += batches.parse("\n".join([*compact[batch], ""]))
        except _REFUSALS as error:
            if (mended := _without_bare_generators(code, lines)) != code:
                return parse_block(mended, offset, batches)
            raise _explain(error, text, lines, compact, batch) from error
    if lines and lines[-1].end == len(code):
        raise ParseError(
            "syntax error: the code ends in the middle of a statement", lines[-1].start
        )
    return Block(body, code, lines, offset)


def _batches(lines: list[str], characters: int) -> Iterator[slice]:
    """Runs of whole statements. The parser's own memory is several times that of its tree."""
    first = size = 0
    for index, line in enumerate(lines):
        if size > characters and not _CONTINUES.match(line) and lines[index - 1][0] != "@":
            yield slice(first, index)
            first, size = index, 0
        size += len(line)
    if lines:
        yield slice(first, None)


def _indent(code: str, start: int) -> str:
    """A form feed starts the count of indentation afresh."""
    return code[code.rfind("\n", 0, start) + 1 : start].rpartition("\f")[2]


def _without_bare_generators(code: str, lines: list[LogicalLine]) -> str:
    """Up to Python 3.11, `f"{x for x in xs}"` is valid. Such a string is read as plain text."""

    def plain(string: re.Match[str]) -> str:
        prefix, body = string.groups()
        if "f" in prefix.lower() and re.search(r"\{.*\bfor\b", body) and _is_refused(string[0]):
            return f"r{body}".ljust(len(string[0]))
        return string[0]

    strings = re.compile(rf"(?i)(\b(?:r?f|fr)|)({STRING})")
    parts: list[str] = []
    position = 0
    for start, end in lines:
        if "for" in code[start:end] and _is_refused(code[start:end]):
            parts += (code[position:start], strings.sub(plain, code[start:end]))
            position = end
    return "".join([*parts, code[position:]])


def _is_refused(line: str) -> bool:
    """Whether LibCST refuses this logical line, wherever it stands."""
    line = line.strip()
    word = re.split(r"\W", line, maxsplit=1)[0]
    if word in ("try", "match", "case"):  # These need their other clauses.
        return False
    ending = "\ndef _(): _" if line.startswith("@") else " _" if line.endswith(":") else ""
    try:
        cst.parse_module(f"{_OPENERS.get(word, '')}{line}{ending}\n")
    except _REFUSALS:
        return True
    return False


def _explain(
    error: Exception, text: str, lines: list[LogicalLine], compact: list[str], batch: slice
) -> ParseError:
    """LibCST lists the tokens that it expected, and for some errors gives no place.

    CPython says it better, but is believed only if it does not stop earlier, at syntax that is
    merely newer than itself.
    """
    suspects = range(len(lines))[batch]
    index = next((n for n in suspects if _is_refused(compact[n])), None)
    if index is None:
        index, remaining = suspects[0], getattr(error, "raw_line", 1)
        while (
            index < suspects[-1] and (remaining := remaining - compact[index].count("\n") - 1) > 0
        ):
            index += 1
    # LibCST points at the token after the one that it could not take.
    earliest = lines[max(index - 1, 0)].start
    cause, offset = "invalid syntax", lines[index].start
    if (verdict := _ask_cpython(text)) is None:
        if isinstance(error, cst.CSTValidationError):
            return ParseError(f"syntax error: {error}", offset)
        return ParseError("LibCST, the parser, does not know the syntax used here", offset)
    if verdict[1] >= earliest:
        cause, offset = verdict
    if re.compile(_PYTHON_2).match(text, offset) or "Missing parentheses in call" in cause:
        return ParseError("this is Python 2, and only Python 3 is read", offset)
    return ParseError(cause if "syntax" in cause else f"syntax error: {cause}", offset)


def _ask_cpython(text: str) -> tuple[str, int] | None:
    """Its complaint, and the start of the line that it is about. Nothing is run."""
    import ast

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            ast.parse(text.replace("\0", "$"))
    except SyntaxError as error:
        *before, rest = text.split("\n", (error.lineno or 1) - 1)
        indent = len(rest) - len(rest.lstrip(" \t\f"))
        return error.msg, sum(len(line) + 1 for line in before) + indent
    except (RecursionError, MemoryError):
        pass
    return None

"""Where a piece of a query stands: in a string of the program, or in a `.sql` file.

Strings do not remember where they were written, so the piece is looked for in the files that the
run has read. Of several matches, the one whose surroundings are most like the query's is taken.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import islice, takewhile
from operator import eq

from splitlint.domain.sites import Site
from splitlint.interpreter.machine import Machine
from splitlint.libraries.sql.query_text import HOLE

_TOKEN = re.compile(r"\d[\d:.-]*\d|\w+|[^\s\"'\\]")
# Space, quotes and escapes, and the seam of `"SELECT a " + f"FROM {table}"`.
_BETWEEN = r"""(?:[\s"'\\]|(?<=\\)[nt]|f(?=["'])|\+(?=\s*f?["']))*"""
_FIELD = r"\$?\{\{?[^{}\n]*\}\}?|%s|%\(\w+\)s"
_PARAMETER = rf"(?:(?<!\w)\w*(?:{_FIELD})\w*|[:@$]\w+|\?)"
_SURROUNDINGS = 400
_CONVINCING = 60  # Characters around a match that agree. Then no further file is searched.
_MOST_MATCHES = 100
_MOST_TOKENS = 80


def place_of(machine: Machine, call: Site, sql: str, start: int, end: int) -> Site:
    """The call itself, if the program puts the piece together beyond recognition."""
    tokens = list(islice(_TOKEN.finditer(sql, start, end), _MOST_TOKENS))
    if all(HOLE.search(each[0]) for each in tokens):
        return call
    pattern = _pattern(tuple(each[0] for each in tokens))
    before, after = _around(sql, tokens[0].start(), tokens[-1].end())
    # Of equal strings, the nearest one above the call is the likeliest.
    here = call.file.span(call.node)[1]
    best, place = (0, False, 0), call
    for file in dict.fromkeys((call.file, *machine.workspace.files_read())):
        text = file.document.text
        for first, last, left, right in _matches(pattern, text):
            likeness = _shared_start(before, left) + _shared_start(after, right)
            likeness += len(tokens) > 2
            is_above = file is call.file and first < here
            if likeness and (rank := (likeness, is_above, first if is_above else -first)) > best:
                last += sql[end - 1] == "'" == text[last]
                best, place = rank, Site(file, file.excerpt(first, last), call)
        if best[0] >= min(_CONVINCING, len(before) + len(after)):
            break
    return place


@lru_cache(8192)
def _matches(pattern: re.Pattern[str], text: str) -> list[tuple[int, int, str, str]]:
    """Where each starts and ends, with the text before it, backwards, and the text after it."""
    spans = (found.span() for found in islice(pattern.finditer(text), _MOST_MATCHES))
    return [(first, last, *_around(text, first, last)) for first, last in spans]


def _around(text: str, first: int, last: int) -> tuple[str, str]:
    before, after = text[max(0, first - _SURROUNDINGS) : first], text[last : last + _SURROUNDINGS]
    return _plain(before)[::-1], _plain(after)


@lru_cache(1024)
def _pattern(tokens: tuple[str, ...]) -> re.Pattern[str]:
    def spelled(token: str, index: int) -> str:
        if HOLE.search(token):
            return _PARAMETER
        if not token[0].isalnum() and token[0] != "_":
            return re.escape(token)
        word = rf"{re.escape(token)}(?!\w)"
        # A pattern that starts with plain letters is searched for many times faster.
        return f"(?:{word}|{_FIELD})" if index else rf"{word}(?<!\w{re.escape(token)})"

    return re.compile(_BETWEEN.join(spelled(each, i) for i, each in enumerate(tokens)))


def _shared_start(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


@lru_cache(1024)
def _plain(text: str) -> str:
    return re.sub(rf"""{HOLE.pattern}|{_FIELD}|\\n|f?["']|[\s\\]""", "", text)

"""Recognises a finding again after its code has been moved or reformatted.

Baselines store these hashes: to change how they are made is to make a new baseline format.
"""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterable

from splitlint.base.findings import Location, Related
from splitlint.engine.originals import Originals

# Not `tokenize` or `ast`, whose results differ between versions of Python.
_TOKEN = re.compile(
    r"""
    \#.*
    | [bfrtuBFRTU]{0,2} (?P<string>
        \"\"\" (?s:\\.|[^\\])*? \"\"\" | ''' (?s:\\.|[^\\])*? '''
        | " (?:\\(?s:.)|[^"\\\n])* " | ' (?:\\(?s:.)|[^'\\\n])* '
    )
    | (?P<number> 0[xXoObB]\w+ | (?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*) (?:[eE][-+]?\d+)? [jJ]? )
    | (?P<other> \w+ | [^\s(),;\\] )
    """,
    re.VERBOSE,
)
# What formatters change within a string: its quotes, their escapes, and an f-string's spacing.
_STRING_STYLE = re.compile(r"""[\s'"\\]""")
_NUMBER_STYLE = re.compile(r"_|\+|^0+(?=\.)|(\.\d*?)0+(?!\d)")


def fingerprint(place: Location, originals: Originals) -> str:
    """Of the code that a finding points at."""
    return _hash([originals.text(place)])


def context(place: Location, related: Iterable[Related], originals: Originals) -> str:
    """Of its whole lines and related code, to tell apart findings with one fingerprint."""
    own = "\n".join(originals.lines(place)[place.line - 1 : place.end_line])
    return _hash([own, *(originals.text(item.location) for item in related)])[:8]


def _hash(pieces: Iterable[str]) -> str:
    tokens = (_plain(token) for piece in pieces for token in _TOKEN.finditer(piece))
    return hashlib.sha256(" ".join(filter(None, tokens)).encode()).hexdigest()[:16]


def _plain(token: re.Match[str]) -> str:
    if token["string"]:
        return f'"{_STRING_STYLE.sub("", token["string"])}"'
    if token["number"]:
        return _NUMBER_STYLE.sub(r"\1", token["number"].lower())
    return token["other"] or ""

"""Finds the Python that runs in a Quarto file, or in a Markdown notebook of jupytext or MyST."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from splitlint.sources.lexing import line_end
from splitlint.sources.magics import Fragment, rewrite_cell

QUARTO, MARKDOWN = ".qmd", ".md"
HEAD_BYTES = 2**16  # Of a Markdown file, in which its front matter must end.

_FRONT_MATTER = r"(?s)\ufeff?---[ \t]*\n(.*?\n)(?:---|\.\.\.)[ \t]*(?:\n|\Z)"
_NOTEBOOK_KEY = r"(?m)^(?:jupyter|jupytext|kernelspec)[ \t]*:"
_OTHER_KERNEL = r"(?im)^[ \t]+language[ \t]*:[ \t]*['\"]?(?!i?py)\w"
# jupytext keeps a Markdown cell's own code blocks between `<!-- #region -->` and its end.
_OPENING = r"(?m)^[ \t]*(?:(`{3,}(?!.*`)|~{3,})[ \t]*(.*)|<!-- *#(region|raw|markdown|md)\b.*)$"
_QUARTO_CHUNK = r"\{python(?=[\s,}])"
_MYST_CHUNK = r"\{code-cell\}\s*(?:i?python\d?\b|$)"
_JUPYTEXT_CHUNK = r"i?python\d?(?:\s|$)"
_OPTIONS = r"(?:[ \t]*(?:# ?\||:[\w-]+:).*\n)+|---[ \t]*\n(?:.*\n)*?---[ \t]*\n"
_NOT_RUN = r"(?i)\beval[ \t]*[:=][ \t]*false\b|\.noeval\b|\bskip-execution\b"
# With this around each chunk, the text reads as a script of cells, and no fix reaches into prose.
_CELL_MARKER = "# %%"


class _Chunk(NamedTuple):
    header: str  # What follows the opening fence.
    fence: int
    start: int
    end: int


def is_markdown(path: Path) -> bool:
    return path.suffix.lower() in (QUARTO, MARKDOWN)


def is_prose(path: Path, head: bytes) -> bool:
    """Whether a file that starts with these bytes is plain Markdown, whose code nothing runs."""
    if path.suffix.lower() != MARKDOWN:
        return False
    text = re.sub(r"\r\n?", "\n", head[:HEAD_BYTES].decode(errors="replace"))
    return not re.search(_NOTEBOOK_KEY, _front_matter(text))


def is_plain_markdown(path: Path) -> bool:
    """As `is_prose`, for a file on disk. Few that cannot be read are notebooks."""
    if path.suffix.lower() != MARKDOWN:
        return False
    with suppress(OSError):
        if path.is_file():
            with path.open("rb") as file:
                return is_prose(path, file.read(HEAD_BYTES))
    return True


def rewrite_markdown(path: Path, text: str) -> Iterator[Fragment]:
    wanted = _chunks_that_run(path, text)
    for header, fence, start, end in _chunks(text):
        options = re.compile(_OPTIONS).match(text, start, end)
        start = options.end() if options else start
        if re.match(wanted, header) and not re.search(_NOT_RUN, text[fence:start]):
            yield from _marker(text, text.rfind("\n", 0, start - 1) + 1)
            yield from (Fragment(code, start + at) for code, at in rewrite_cell(text[start:end]))
            yield from _marker(text, end)


def _marker(text: str, position: int) -> list[Fragment]:
    return [Fragment(_CELL_MARKER, position), Fragment("\n", line_end(text, position))]


def _front_matter(text: str) -> str:
    found = re.match(_FRONT_MATTER, text)
    return found[1] if found else ""


def _chunks_that_run(path: Path, text: str) -> str:
    """A pattern for their headers. In Quarto and MyST, a block headed `python` is only shown."""
    front_matter = _front_matter(text)
    if path.suffix.lower() == QUARTO:
        return _QUARTO_CHUNK
    if "{code-cell}" not in text:
        return _JUPYTEXT_CHUNK
    return r"(?!)" if re.search(_OTHER_KERNEL, front_matter) else _MYST_CHUNK


def _chunks(text: str) -> Iterator[_Chunk]:
    """Every fenced block. One that is left open ends with the file, as in CommonMark."""
    position = 0
    while opening := re.compile(_OPENING).search(text, position):
        fence, header, region = opening.groups()
        closer = rf"{fence}{fence[0]}*[ \t]*$" if fence else rf"<!-- *#end{region}\b"
        closing = re.compile(rf"(?m)^[ \t]*{closer}").search(text, opening.end())
        if fence:
            end = closing.start() if closing else len(text)
            yield _Chunk(header.strip(), opening.start(), opening.end() + 1, end)
        position = closing.end() if closing else len(text)

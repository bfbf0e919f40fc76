"""Rewrites IPython's syntax as Python, keeping the code that really runs."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from splitlint.sources.lexing import STRING, line_end, statement_end

# Magics whose Python runs in the notebook's own namespace. What `timeit` assigns is lost.
_SHARED = "time|prun|capture|memit|debug|pyspark|local"
# Databricks switches a cell's language with a single `%`.
CELL_LANGUAGES = "sql|scala|r|sh|fs|md|md-sandbox"
_OPTIONS = r"(?:[ \t]+(?:-[lsTD][ \t]+\S+|--?[a-zA-Z][\w-]*))*"
_ANNOTATED = r"[\w.]+[ \t]*:[\w.,\[\]| \t]+"
_TARGETS = rf"(?:[\w(\[*][\w.,()\[\]*'\" \t]*|{_ANNOTATED})=[ \t]*"
_SIGIL = r"(?:!|%(?![\d.]))"  # Not the `=%0.2f` of a format string.
# IPython's own line magics and shell aliases, which a cell may use without `%`.
_AUTOMAGICS = (
    "alias|alias_magic|auto(?:await|call|magic|reload)|bookmark|cat|cd|colors|conda|config|cp|debug"
    "|dhist|ed|edit|env|gui|hist|history|l[fklsx]|ldir|load|loadpy|(?:re|un)?load_ext|logstart|macro"
    "|magic|(?:micro)?mamba|matplotlib|mkdir|mv|notebook|page|pastebin|pdb|pdef|pdoc|pfile|pinfo2?"
    "|pip3?|precision|prun|psearch|psource|pushd|pycat|pylab|recall|rep|rerun|reset|reset_selective"
    "|rm|rmdir|run|save|sc|set_env|store|sx|system|tb|time|timeit|unalias|uv|who|who_ls|whos|xdel|xmode"
)
_AUTOCALLS = (";", ",", "/")  # A lone `;` is often used to hide a cell's output.
_SHARED_CALL = rf"magic\(u?['\"](?:{_SHARED})\b"

# A script that holds none of these is plain Python. One at a time, each is a fast literal search.
_HINTS = (
    r"\n[ \t]*(?:[%!?]|# ?%(?:time|run) |[\w.*\[\]'\"()]+\?\??[ \t]*\n)",
    rf"=[ \t]*{_SIGIL}",
    _SHARED_CALL,
)
_CELL_MARKER = re.compile(r"\n# ?(?:%%(?!\w)|In ?\[[\d ]*\]|<codecell>|COMMAND -{10})")
_DATABRICKS = "# Databricks notebook source"

# These are compiled on first use: most scripts need none of them.
_RUNS_PYTHON = rf"({_TARGETS})?%(?:{_SHARED}){_OPTIONS}[ \t]+(?=[^\s%!#])"
_RUN = r"%?run[ \t]+(.*)"
_ASSIGNS = rf"({_TARGETS}){_SIGIL}"
_HELP = r"[\w.*\[\]'\"]+(?:\(\))?\?\??[ \t]*$"
_AUTOMAGIC = (
    rf"(?:{_AUTOMAGICS})[ \t]+(?!(?:in|is|if|and|or|not)\b)(?:[\w\"'~$]|\.\.|\.?/[^\s=/]|--?\w)"
    r"|cd/\w|(?:ls|rm|cp|mv|cat)[ \t]+\*\."
)
_OTHER_LANGUAGE = rf"\s*%(?:(?:{CELL_LANGUAGES})[ \t]*\n|(?:md|scala)\b)"
_TIMED = rf"(?:time|prun){_OPTIONS}[ \t]+"
_PASTED = r"\s*>>> |(?:\s*|.*\n[ \t]*)In \[\d+\]:[ \n]"
_PROMPTED_LINE = r"(?:[ \t]*(?:>>>|In \[\d+\]:|\.{3,}:?)(?: |(?=\n)))*(.*\n)"
_EXPORTED = (
    rf"({_TARGETS})?get_ipython\(\)\.(?:"
    rf"run_cell_magic\(u?['\"](?:{_SHARED})['\"], *u?(?:{STRING}), *u?(?=['\"])"
    rf"|run_line_magic\(u?['\"](?:{_SHARED})['\"], *u?(?=['\"])"
    rf"|magic\(u?(?=['\"](time )))({STRING})\)(?=[ \t]*(?:#|$))"
)
_ESCAPES = {"n": "\n", "t": "\t", "r": "", "\\": "\\", "'": "'", '"': '"'}


class Fragment(NamedTuple):
    """A run of the rewritten text, and the offset in the source that it starts from."""

    text: str
    origin: int


def cell_starts(script: str) -> list[int]:
    """Where the cells of a jupytext, Databricks or exported notebook start; `[0]` for others."""
    return [0, *(marker.start() + 1 for marker in _CELL_MARKER.finditer(script))]


def rewrite_script(script: str) -> list[Fragment]:
    databricks = script.startswith(_DATABRICKS)
    if not databricks and not any(re.search(hint, f"\n{script}") for hint in _HINTS):
        return [Fragment(script, 0)]
    has_cells = databricks or _CELL_MARKER.search(f"\n{script}") is not None
    return list(_Rewriter(script, is_cell=False, has_cells=has_cells).pieces())


def rewrite_cell(cell: str) -> list[Fragment]:
    header = re.match(r"\s*%%(\w*)", cell)
    if (header and not _is_shared(header[1])) or re.match(_OTHER_LANGUAGE, cell):
        return [Fragment("\n", 0)]
    if re.match(_PASTED, cell):  # IPython drops the prompts of pasted code.
        lines = [Fragment(line[1], line.start(1)) for line in re.finditer(_PROMPTED_LINE, cell)]
        if sum(len(line.text) for line in lines) < len(cell):
            return list(_rewrite_extract(lines))
    return list(_Rewriter(cell, is_cell=True, has_cells=False).pieces())


def is_kept_or_dropped(line: str) -> bool:
    """True only if rewriting digs no code out of this line, as from a comment or a string."""
    return not (re.match(r"\s*# ?(?:%|MAGIC)", line) or re.search(_SHARED_CALL, line))


def _is_shared(magic: str) -> bool:
    return magic in _SHARED.split("|")


class _Rewriter:
    def __init__(self, source: str, *, is_cell: bool, has_cells: bool) -> None:
        self._source = source
        self._is_cell = is_cell
        self._has_cells = has_cells
        # IPython drops the indentation that a cell starts with.
        self._margin: re.Pattern[str] | None = None
        if is_cell and (first := re.search(r"(?m)^([ \t]*)(?!%%)[^\s#]", source)) and first[1]:
            self._margin = re.compile(f"[ \t]{{1,{len(first[1])}}}")

    def pieces(self) -> Iterator[Fragment]:
        source = self._source
        position = 0
        while position < len(source):
            if self._margin and (margin := self._margin.match(source, position)):
                position = margin.end()
            end = line_end(source, position)
            line = source[position:end].lstrip(" \t\f")
            start = end - len(line)
            yield Fragment(source[position:start], position)
            pieces, end = self._statement(line, start)
            yield from pieces
            yield Fragment("\n", end)
            position = end + 1

    def _statement(self, line: str, start: int) -> tuple[list[Fragment], int]:
        """Rewrites the statement whose first line is `line`, and says where it ends."""
        end = start + len(line)
        if line.startswith("#"):
            return self._comment(line, start)
        if line.startswith("%%"):
            if self._has_cells and not _is_shared(re.split(r"\W", line[2:])[0]):
                end = self._cell_end(start)
            return [], end
        if "%" in line and (found := re.match(_RUNS_PYTHON, line)):
            code, end = self._python(start + found.end())
            return [Fragment(found[1] or "", start), *code], end
        if self._is_cell and (found := re.match(_TIMED, line)) and re.match(_AUTOMAGIC, line):
            return self._python(start + found.end())
        if "get_ipython" in line and not self._is_cell and (found := re.match(_EXPORTED, line)):
            return list(_exported(found, start)), end
        if (line.startswith("%") or self._is_cell) and (found := re.match(_RUN, line)):
            if line.startswith("%") or re.match(_AUTOMAGIC, line):
                return [_running(found[1], start)], self._continued(start)
        if (
            line.startswith(("%", "!", "?"))
            or ("?" in line and re.match(_HELP, line))
            or (self._is_cell and (line.startswith(_AUTOCALLS) or re.match(_AUTOMAGIC, line)))
        ):
            return [Fragment("pass", start)], self._continued(start)
        if ("%" in line or "!" in line) and (found := re.match(_ASSIGNS, line)):
            targets = found[1]
            if not targets.count("'") % 2 and not targets.count('"') % 2:
                return [Fragment(f"{targets}get_ipython()", start)], self._continued(start)
        return self._python(start)

    def _python(self, start: int) -> tuple[list[Fragment], int]:
        end = statement_end(self._source, start, [])
        return [Fragment(self._source[start:end], start)], end

    def _comment(self, line: str, start: int) -> tuple[list[Fragment], int]:
        """jupytext and Databricks save magics as comments."""
        if self._has_cells and re.match(rf"# MAGIC %(?:python|%(?:{_SHARED}))\b", line):
            end = self._cell_end(start)
            body = re.compile(r"\n# MAGIC ?(.*)").finditer(self._source, start, end)
            return list(_rewrite_extract([Fragment(f"{b[1]}\n", b.start(1)) for b in body])), end
        if self._has_cells and (found := re.match(r"#(?: MAGIC)? ?%time +(?=[\w.]+ *[(=,])", line)):
            code = line[found.end() :]
            if statement_end(f"{code}\n", 0, []) == len(code):
                return [Fragment(code, start + found.end())], start + len(line)
        if self._has_cells and (found := re.match(rf"# (?:MAGIC )?(?=%){_RUN}", line)):
            if start == 0 or self._source[start - 1] == "\n":
                return [_running(found[1], start)], start + len(line)
        return [Fragment(line, start)], start + len(line)

    def _cell_end(self, position: int) -> int:
        marker = _CELL_MARKER.search(self._source, position)
        return marker.start() if marker else len(self._source)

    def _continued(self, position: int) -> int:
        """The end of a magic, which a backslash carries on to the next line."""
        end = line_end(self._source, position)
        while self._source[end - 1] == "\\" and end < len(self._source):
            end = line_end(self._source, end + 1)
        return end


def _running(line: str, start: int) -> Fragment:
    """`%run helpers.py` as nbconvert spells it."""
    plain = re.sub(r"[\\']", lambda found: '"' if found[0] == "'" else "/", line.strip())
    return Fragment(f"get_ipython().run_line_magic('run', '{plain}')", start)


def _exported(call: re.Match[str], start: int) -> Iterator[Fragment]:
    """nbconvert writes a timed cell as a string: `run_cell_magic('time', '', '…')`."""
    line = call.string
    position, end = call.start(3) + 1 + len(call[2] or ""), call.end(3) - 1
    body = []
    for escape in re.compile(r"\\(.)").finditer(line, position, end):
        body.append(Fragment(line[position : escape.start()], start + position))
        body.append(Fragment(_ESCAPES.get(escape[1], escape[0]), start + escape.start()))
        position = escape.end()
    body.append(Fragment(line[position:end], start + position))
    yield Fragment(call[1] or "", start)
    code = list(_rewrite_extract(body))
    while code and code[-1].text.isspace():
        code.pop()
    yield from code or [Fragment("pass", start)]
    yield Fragment(line[call.end() :], start + call.end())


def _rewrite_extract(extract: list[Fragment]) -> Iterator[Fragment]:
    """Rewrites a cell lifted out of a string or of comments. Gives a piece for each character."""
    origins = [piece.origin + index for piece in extract for index in range(len(piece.text))]
    for text, origin in rewrite_cell("".join(piece.text for piece in extract) + "\n"):
        for index, character in enumerate(text if origins else ""):
            yield Fragment(character, origins[min(origin + index, len(origins) - 1)])

"""Reads the cells of an `.ipynb` file, and rewrites one cell without touching the rest."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from splitlint.sources.errors import UnreadableError
from splitlint.sources.lexing import Span
from splitlint.sources.magics import CELL_LANGUAGES

_SEPARATORS = re.compile(r"[\s,:]*")
_DATABRICKS = "application/vnd.databricks.v1+notebook"
# There, `%sql select *` goes on to the end of the cell. In Jupyter it ends with its line.
_OTHER_LANGUAGE = re.compile(rf"\s*%(?:{CELL_LANGUAGES})\s")
_decode = json.JSONDecoder().raw_decode


class Notebook:
    """`cells` holds the text of each Python cell, by its number among all cells."""

    def __init__(self, text: str) -> None:
        self._text = text
        try:
            content = json.loads(text) if text.strip() else {"cells": []}
        except json.JSONDecodeError as error:
            cause = f"the notebook is not valid JSON: {error.msg.removesuffix(' at')}"
            raise UnreadableError(cause, error.lineno) from error
        except (RecursionError, ValueError) as error:
            raise UnreadableError(f"the notebook's JSON cannot be read: {error}") from error
        self._is_version_3 = _get(content, "cells") is None
        self._key = "input" if self._is_version_3 else "source"
        self.is_python = _is_python(_get(content, "metadata"))
        self.cells = {
            number: self._source(cell, number)
            for number, cell in enumerate(self._all_cells(content), 1)
            if self.is_python and _is_python_cell(cell, number)
        }
        self.headings = [line for cell in self._all_cells(content) for line in _headings(cell)]
        if _get(content, "metadata", _DATABRICKS) is not None:
            self.cells = {n: s for n, s in self.cells.items() if not _OTHER_LANGUAGE.match(s)}

    def _all_cells(self, content: object) -> list[object]:
        sheets = _get(content, "worksheets") if self._is_version_3 else [content]
        if not isinstance(sheets, list) or not all(
            isinstance(_get(sheet, "cells"), list) for sheet in sheets
        ):
            raise UnreadableError("the file is JSON, but has no list of notebook cells")
        return [cell for sheet in sheets for cell in sheet["cells"]]

    def _source(self, cell: object, number: int) -> str:
        source = _get(cell, self._key)
        if isinstance(source, str):
            return source
        if not isinstance(source, list) or not all(isinstance(line, str) for line in source):
            raise UnreadableError(f"cell {number} has no text under `{self._key}`")
        # Early notebooks left out the line ends.
        bare = self._is_version_3 and not any(line.endswith("\n") for line in source)
        return ("\n" if bare else "").join(source)

    def json_line(self, cell: int, line: int) -> int:
        """The line of the file that holds this line of this cell."""
        (start, _), first_line = self._places[cell]
        position, current = start, 1
        for position, end in self._items(start):
            current += json.loads(self._text[position:end]).count("\n")
            if current > line:
                break
        return first_line + self._text.count("\n", start, position)

    def with_sources(self, sources: Mapping[int, str]) -> str:
        """The file's text with these cells replaced."""
        parts: list[str] = []
        position = 0
        for cell in sorted(sources):
            (start, end), _ = self._places[cell]
            parts += (self._text[position:start], self._render(sources[cell], start, end))
            position = end
        return "".join([*parts, self._text[position:]])

    def _render(self, source: str, start: int, end: int) -> str:
        """`source` as JSON, laid out and escaped like the value that it replaces."""
        text = self._text
        escaped = text[start:end].isascii()
        items = list(self._items(start))
        if not items:
            return json.dumps(source, ensure_ascii=escaped)
        spelling = {json.loads(text[left:right]): text[left:right] for left, right in items}
        opening, closing = text[start : items[0][0]], text[items[-1][1] : end]
        separator = text[items[0][1] : items[1][0]] if items[1:] else f",{opening[1:]}"
        lines = (
            spelling.get(line) or json.dumps(line, ensure_ascii=escaped)
            for line in re.findall(r"[^\n]*\n|[^\n]+", source)
        )
        return opening + separator.join(lines) + closing

    @cached_property
    def _places(self) -> dict[int, tuple[Span, int]]:
        """Where each cell's source stands in the file, and on which line."""
        root = self._text.index("{")
        sheets = [root]
        if self._is_version_3:
            sheets = [start for start, _ in self._items(self._members(root)["worksheets"][0])]
        cells = (cell for sheet in sheets for cell in self._items(self._members(sheet)["cells"][0]))
        places = {}
        line, position = 1, 0
        for number, (start, _) in enumerate(cells, 1):
            if number in self.cells:
                span = self._members(start)[self._key]
                line += self._text.count("\n", position, span[0])
                position = span[0]
                places[number] = (span, line)
        return places

    def _members(self, start: int) -> dict[str, Span]:
        items = list(self._items(start))
        keys = (json.loads(self._text[left:right]) for left, right in items[::2])
        return dict(zip(keys, items[1::2], strict=True))

    def _items(self, start: int) -> Iterator[Span]:
        """The items of the array at `start`; of an object, its keys and values in turn."""
        position = start + 1
        while self._text[start] in "[{" and (gap := _SEPARATORS.match(self._text, position)):
            if self._text[gap.end()] in "]}":
                return
            _, position = _decode(self._text, gap.end())
            yield gap.end(), position


def _get(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _headings(cell: object) -> list[str]:
    source = _get(cell, "source") if _get(cell, "cell_type") == "markdown" else None
    text = "".join(map(str, source)) if isinstance(source, list) else str(source or "")
    return headings_in(text)


def headings_in(markdown: str) -> list[str]:
    return re.findall(r"(?m)^#+ .*", markdown)


def _is_python(metadata: object) -> bool:
    language = (
        _get(metadata, "language_info", "name")
        or _get(metadata, "kernelspec", "language")
        or ("r" if _get(metadata, "kernelspec", "name") == "ir" else _get(metadata, "language"))
    )
    return _names_python(language)


def _is_python_cell(cell: object, number: int) -> bool:
    kind = _get(cell, "cell_type")
    if not isinstance(kind, str):
        raise UnreadableError(f"cell {number} has no `cell_type`")
    language = _get(cell, "metadata", "vscode", "languageId") or _get(cell, "language")
    return kind == "code" and _names_python(language)


def _names_python(language: object) -> bool:
    """A notebook that names no language is taken for Python."""
    return not isinstance(language, str) or not language or "py" in language.lower()

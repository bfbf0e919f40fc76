"""A document's LibCST statements, and where their nodes stand."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import libcst as cst

from splitlint.base.findings import Location
from splitlint.sources import limits
from splitlint.sources.document import Document
from splitlint.sources.lexing import Span
from splitlint.syntax.marimo import in_run_order, unparsable_cells
from splitlint.syntax.parser import Batches, Block, ParseError, parse_block
from splitlint.syntax.positions import Positions, rendered


class Problem(NamedTuple):
    """Why a part of the file has no statements."""

    cause: str
    location: Location


class ParsedFile:
    """The tree holds no comments and no blank lines: read those from `document.text`."""

    def __init__(self, document: Document, blocks: list[Block], problems: list[Problem]) -> None:
        self.document = document
        self.path = document.path
        self.problems = problems
        self._blocks = blocks
        self._excerpts: dict[cst.CSTNode, Span] = {}
        self._excerpt_at: dict[Span, cst.CSTNode] = {}
        self.body: Sequence[cst.BaseStatement] = [s for block in blocks for s in block.body]
        if "marimo" in document.text:
            self.body = in_run_order(self.body)
            problems += (
                Problem("invalid syntax", self.locate(cell)) for cell in unparsable_cells(self.body)
            )

    def span(self, node: cst.CSTNode) -> Span:
        """Offsets in `document.text`, without the node's own parentheses.

        A tuple's and a generator's parentheses count, as do a definition's decorators.
        """
        return self._excerpts.get(node) or self._positions.span(node)

    def excerpt(self, start: int, end: int) -> cst.CSTNode:
        """A node that stands for text which is no Python, such as a piece of a query."""
        node = self._excerpt_at.setdefault((start, end), cst.Ellipsis())
        self._excerpts[node] = start, end
        return node

    def is_excerpt(self, node: cst.CSTNode) -> bool:
        return node in self._excerpts

    def locate(self, node: cst.CSTNode) -> Location:
        return self.document.locate(*self.span(node))

    def logical_line(self, node: cst.CSTNode) -> int | None:
        """A number that nodes share if only brackets or backslashes break the line between them."""
        if node in self._excerpts:
            return -self.document.text.count("\n", 0, self.span(node)[0]) - 1
        return self._positions.line_of(node)

    def code(self, node: cst.CSTNode) -> str:
        """The node's code on one line, for messages."""
        if isinstance(node, cst.Name):
            return node.value
        if node in self._excerpts:
            return " ".join(self.document.text[slice(*self.span(node))].split())
        code = re.sub(r"\s*\\?\n\s*", "\n", rendered(node).strip())
        return re.sub(r"(?<=[(\[{])\n|,?\n(?=[)\]}.])", "", code).replace("\n", " ")

    def release(self) -> None:
        """Ends its use. Cycles of values hold on to it, and need not hold its whole tree too."""
        vars(self).clear()

    @cached_property
    def _positions(self) -> Positions:
        return Positions(self._blocks)


def parse(document: Document, batches: Batches | None = None) -> ParsedFile:
    """Never fails: what cannot be parsed is left out, and listed in `problems`."""
    text = document.text
    batches = batches or Batches()
    if len(text) > limits.CODE_CHARACTERS:
        cause = f"it has more than {limits.CODE_CHARACTERS:,} characters of code"
        return ParsedFile(document, [], [Problem(cause, document.locate(0, 0))])
    if not document.is_notebook:
        # A script's cell markers may stand anywhere, so its cells count only if the whole fails.
        whole = _parse_cells(document, [(0, len(text))], batches)
        if not whole.problems or len(document.cells) == 1:
            return whole
    return _parse_cells(document, document.cells, batches)


def _parse_cells(document: Document, cells: list[Span], batches: Batches) -> ParsedFile:
    blocks = []
    problems = []
    for start, end in cells:
        try:
            blocks.append(parse_block(document.text[start:end], start, batches))
        except ParseError as error:
            offset = min(start + error.offset, end - 1)
            line_end = document.text.index("\n", offset)
            problems.append(Problem(error.cause, document.locate(offset, line_end)))
    return ParsedFile(document, blocks, problems)

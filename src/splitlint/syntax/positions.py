"""Finds where a node stands, without LibCST's position pass over the whole tree.

Each simple statement line and each header of a compound statement is one logical line, so
walking the statements in order pairs them with the lines that the lexer found. Only the line that
holds a wanted node is rendered, and its tokens are looked up in the text one after another. No
whitespace is ever counted, which is where LibCST's output can differ from its input.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import nullcontext, suppress
from functools import cached_property
from itertools import chain
from typing import Any

import libcst as cst
from libcst._nodes.internal import CodegenState

from splitlint.sources.lexing import Span
from splitlint.syntax.descent import CLAUSES, walk
from splitlint.syntax.parser import Block

# Each guess at a node's line reads the whole text. For many nodes, one index is cheaper.
_MOST_GUESSES = 60
_NOTHING = nullcontext()


class Positions:
    def __init__(self, blocks: list[Block]) -> None:
        self._spans: dict[int, Span] = {}
        self._lines: list[tuple[cst.CSTNode, Block, int]] = []
        for block in blocks:
            self._first_line = len(self._lines)
            for statement in block.body:
                self._pair(statement, block)
        self._line_of: dict[int, int] = {}
        self._unsearched = iter(range(len(self._lines)))
        self._guesses_left = _MOST_GUESSES

    def span(self, node: cst.CSTNode) -> Span:
        if id(node) not in self._spans:
            # Punctuation is not worth indexing: if it is asked for, render line after line.
            line = self.line_of(node)
            for candidate in self._lines if line is None else [self._lines[line]]:
                self._render(*candidate)
                if id(node) in self._spans:
                    break
        return self._spans[id(node)]

    def _pair(self, node: Any, block: Block) -> None:
        """Gives a statement or clause its logical line, and its span."""
        first = len(self._lines)
        for decorator in getattr(node, "decorators", ()):
            self._pair(decorator, block)
        self._lines.append((node, block, len(self._lines) - self._first_line))
        if type(node) is not cst.SimpleStatementLine:
            suite = getattr(node, "body", None)
            if isinstance(suite, cst.IndentedBlock):
                inner = len(self._lines)
                for statement in suite.body:
                    self._pair(statement, block)
                self._note(suite, block, inner)
            for name in CLAUSES:
                clauses = getattr(node, name, None) or ()
                for clause in clauses if isinstance(clauses, Sequence) else [clauses]:
                    self._pair(clause, block)
        self._note(node, block, first)

    def _note(self, node: cst.CSTNode, block: Block, first: int) -> None:
        start = block.lines[self._lines[first][2]].start
        last = block.lines[self._lines[-1][2]]
        end = last.start + len(block.code[last.start : last.end].rstrip())
        self._spans[id(node)] = (block.offset + start, block.offset + end)

    def line_of(self, wanted: cst.CSTNode) -> int | None:
        """Indexes line after line, the likely ones first, until one holds the node."""
        if id(wanted) not in self._line_of:
            for line in chain(self._likely_lines(wanted), self._unsearched):
                if id(owner := self._lines[line][0]) not in self._line_of:
                    self._line_of.update(dict.fromkeys(map(id, walk(owner)), line))
                if id(wanted) in self._line_of:
                    break
        return self._line_of.get(id(wanted))

    def _likely_lines(self, wanted: cst.CSTNode) -> Iterable[int]:
        """Those that spell each of the node's names."""
        self._guesses_left -= 1
        if self._guesses_left < 0:
            return ()
        lines = self._texts
        for name in [node.value for node in walk(wanted) if type(node) is cst.Name][:4]:
            lines = {line: text for line, text in lines.items() if name in text}
        return lines

    @cached_property
    def _texts(self) -> dict[int, str]:
        texts = (block.code[slice(*block.lines[number])] for _, block, number in self._lines)
        return dict(enumerate(texts))

    def _render(self, owner: Any, block: Block, line: int) -> None:
        recorder = _Recorder()
        with suppress(_HeaderEnded):
            owner._codegen(recorder)
        starts, ends = [], []
        position = block.lines[line - len(getattr(owner, "decorators", ()))].start
        for token in recorder.words:
            position = block.code.index(token, position)
            starts.append(block.offset + position)
            position += len(token)
            ends.append(block.offset + position)
        for node, first, last in recorder.extents:
            if id(node) not in self._spans:
                first, last = _trim(node, first, last)
                start = starts[first] if first < last else ends[first - 1]
                self._spans[id(node)] = (start, ends[last - 1] if first < last else start)


def _trim(node: cst.CSTNode, first: int, last: int) -> Span:
    """Leaves out the parentheses and the separator that LibCST counts to a node."""
    separator = "semicolon" if isinstance(node, cst.BaseSmallStatement) else "comma"
    last -= isinstance(getattr(node, separator, None), cst.CSTNode)
    parentheses = getattr(node, "lpar", None)
    if isinstance(node, cst.BaseExpression) and parentheses:
        count = len(parentheses) - isinstance(node, cst.Tuple | cst.GeneratorExp)
        return first + count, last - count
    return first, last


class _HeaderEnded(Exception):
    """Stops the rendering where an indented block starts."""


class _Recorder(CodegenState):
    """Collects the tokens that are not whitespace, and which of them each node spans."""

    def __init__(self) -> None:
        super().__init__(default_indent="", default_newline="")
        self.words: list[str] = []
        self.extents: list[tuple[cst.CSTNode, int, int]] = []
        self._open: list[int] = []

    def add_token(self, value: str) -> None:
        if word := value.strip(" \t\f\n\\"):
            self.words.append(word)

    def before_codegen(self, node: cst.CSTNode) -> None:
        self._open.append(len(self.words))

    def after_codegen(self, node: cst.CSTNode) -> None:
        self.extents.append((node, self._open.pop(), len(self.words)))
        if type(node) is cst.SimpleStatementSuite:
            raise _HeaderEnded

    def increase_indent(self, value: str) -> None:
        raise _HeaderEnded

    def record_syntactic_position(self, node: cst.CSTNode, **_: Any) -> Any:
        return _NOTHING

"""Finds where a node stands, without LibCST's position pass over the whole tree.

Each simple statement line and each header of a compound statement is one logical line, so
walking the statements in order pairs them with the lines that the lexer found. A node whose code
stands only once on its line is found by that. Otherwise that line goes through LibCST's position
pass. What LibCST renders is matched with the text by counting the characters that are not
whitespace, as its whitespace can differ from the input's.
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain
from typing import Any

import libcst as cst
from libcst.metadata import CodePosition, MetadataWrapper, WhitespaceInclusivePositionProvider

from splitlint.sources.lexing import Span
from splitlint.syntax.descent import CLAUSES, walk
from splitlint.syntax.parser import Block

# Each guess at a node's line reads the whole text. For many nodes, one index is cheaper.
_MOST_GUESSES = 60
# Likewise each search reads the whole line, and one position pass places all of its nodes.
_MOST_SEARCHES_OF_LINE = 8
_INVISIBLE = re.compile(r"[ \t\f\n\\]+")
_VISIBLE = re.compile(r"[^ \t\f\n\\]")
_MODULE = cst.Module(())
_EMPTY = cst.IndentedBlock(())

# A node, with its first and last place among the visible characters of its line.
_Extent = tuple[cst.CSTNode, int, int]


class Positions:
    def __init__(self, blocks: list[Block]) -> None:
        self._spans: dict[cst.CSTNode, Span] = {}
        self._lines: list[tuple[cst.CSTNode, Block, int]] = []
        for block in blocks:
            self._first_line = len(self._lines)
            for statement in block.body:
                self._pair(statement, block)
        self._line_of: dict[int, int] = {}
        self._unsearched = iter(range(len(self._lines)))
        self._guesses_left = _MOST_GUESSES
        self._searches: Counter[int] = Counter()

    def span(self, node: cst.CSTNode) -> Span:
        if node not in self._spans:
            # Punctuation is not worth indexing: if it is asked for, render line after line.
            line = self.line_of(node)
            for candidate in range(len(self._lines)) if line is None else [line]:
                self._place(
                    self._search(node, line) or _extents(self._lines[candidate][0]), candidate
                )
                if node in self._spans:
                    break
        return self._spans[node]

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
        self._spans[node] = (block.offset + start, block.offset + end)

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

    def _search(self, node: cst.CSTNode, line: int | None) -> list[_Extent]:
        """Empty unless the node's code stands exactly once on its line."""
        if line is None or not isinstance(
            node, cst.BaseExpression | cst.BaseSmallStatement | cst.Arg
        ):
            return []
        self._searches[line] += 1
        if self._searches[line] > _MOST_SEARCHES_OF_LINE:
            return []
        code, text = (_INVISIBLE.sub("", each) for each in (rendered(node), self._written(line)[1]))
        first = text.find(code)
        return (
            [(node, *_trim(node, first, first + len(code)))]
            if 0 <= first == text.rfind(code)
            else []
        )

    def _place(self, extents: list[_Extent], line: int) -> None:
        start, text = self._written(line)
        offsets = _visible(text)
        for node, first, last in extents:
            if last <= len(offsets):
                end = start + offsets[last - 1] + 1
                self._spans.setdefault(node, (start + offsets[first] if first < last else end, end))

    def _written(self, line: int) -> tuple[int, str]:
        """The line's offset in the document, and its code."""
        owner, block, number = self._lines[line]
        start, end = block.lines[number]
        # On its own, an `elif` is rendered as `if`.
        start += 2 * (type(owner) is cst.If and block.code.startswith("elif", start))
        return block.offset + start, block.code[start:end]


@lru_cache(256)  # In an editor, most nodes are the same objects from one edit to the next.
def rendered(node: cst.CSTNode) -> str:
    return _MODULE.code_for_node(node)


@lru_cache(256)
def _extents(owner: cst.CSTNode) -> list[_Extent]:
    """Those of all nodes on the owner's line."""
    module = cst.Module([_header(owner)])
    wrapper = MetadataWrapper(module, unsafe_skip_copy=True)
    extents = wrapper.resolve(WhitespaceInclusivePositionProvider)
    visible = _visible(code := module.code)
    line_starts = [0, *accumulate(len(each) + 1 for each in code.split("\n"))]

    def index(position: CodePosition) -> int:
        return bisect_left(visible, line_starts[position.line - 1] + position.column)

    return [(e, *_trim(e, index(at.start), index(at.end))) for e, at in extents.items()]


def _header(owner: Any) -> Any:
    """The statement or clause, with as little as can be of what stands on other lines."""
    if isinstance(owner, cst.Try | cst.TryStar):
        return cst.Try(_on_line(owner.body), finalbody=cst.Finally(_EMPTY))
    if isinstance(owner, cst.Match):
        return owner.with_changes(cases=[cst.MatchCase(cst.MatchAs(), _EMPTY)])
    if isinstance(owner, cst.SimpleStatementLine | cst.Decorator):
        return owner
    if getattr(owner, "decorators", None):
        owner = owner.with_changes(decorators=())
    if getattr(owner, "orelse", None):
        owner = owner.with_changes(orelse=None)
    return owner.with_changes(body=_on_line(owner.body))


def _on_line(suite: cst.BaseSuite) -> cst.BaseSuite:
    return suite if isinstance(suite, cst.SimpleStatementSuite) else _EMPTY


def _visible(text: str) -> list[int]:
    return [found.start() for found in _VISIBLE.finditer(text)]


def _trim(node: cst.CSTNode, first: int, last: int) -> Span:
    """Leaves out the parentheses and the separator that LibCST counts to a node."""
    separator = "semicolon" if isinstance(node, cst.BaseSmallStatement) else "comma"
    last -= isinstance(getattr(node, separator, None), cst.CSTNode)
    parentheses = getattr(node, "lpar", None)
    if isinstance(node, cst.BaseExpression) and parentheses:
        count = len(parentheses) - isinstance(node, cst.Tuple | cst.GeneratorExp)
        return first + count, last - count
    return first, last

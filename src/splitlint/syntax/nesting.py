"""Refuses code that is nested so deeply that LibCST's parser would overflow its stack."""

from __future__ import annotations

import re

from splitlint.sources import limits
from splitlint.sources.lexing import LogicalLine, Span, blank, statement_end

_LINK = r"""[][(){},;."']|[-+*/%@&|^~<>]+|\b(?:and|or|not|if|for|lambda|await)\b"""


def past_limit(code: str, lines: list[LogicalLine]) -> tuple[str, int] | None:
    """The limit that `code` passes, and the offset of the statement that does so."""
    # For each open block: its indentation, and the `elif`s that it and those around it follow.
    blocks: list[tuple[int, int]] = []
    for start, end in lines:
        if end - start > limits.NESTED_BRACKETS and (cause := _too_deep(code[start:end])):
            return cause, start
        indent = start - code.rfind("\n", 0, start)
        branches = 0
        while blocks and blocks[-1][0] >= indent:
            branches = blocks.pop()[1]
        if code.startswith("elif", start):
            branches += 1
        elif not code.startswith("else", start):
            branches = blocks[-1][1] if blocks else 0
        blocks.append((indent, branches))
        if branches > limits.ELIF_BRANCHES:
            return f"an `if` has more than {limits.ELIF_BRANCHES:,} `elif` branches", start
        if len(blocks) > limits.NESTED_BLOCKS:
            return f"blocks are nested more than {limits.NESTED_BLOCKS} deep", start
    return None


class _Bracket:
    """Bounds the depth of the tree inside one pair of brackets."""

    __slots__ = ("deepest", "inner", "lambdas", "links")

    def __init__(self) -> None:
        self.deepest = 0  # Among the items that a comma has ended.
        self.links = 0  # Of the current item.
        self.inner = 0  # Its deepest bracket.
        self.lambdas = 0  # Their parameters' commas end no item.

    def end_item(self) -> int:
        self.deepest = max(self.deepest, self.links + self.inner)
        self.links, self.inner = self.lambdas, 0
        return self.deepest


def _too_deep(statement: str) -> str | None:
    literals: list[Span] = []
    statement_end(statement, 0, [], literals)
    skeleton = re.sub("\0+", '"', blank(statement, literals, "\0"))
    skeleton = re.sub(r"\b\d+\.", "0", skeleton)
    stack = [_Bracket()]
    for link in re.findall(_LINK, skeleton):
        bracket = stack[-1]
        if link in ",;":
            bracket.end_item()
        elif link in ")]}":
            _close(stack)
        else:
            bracket.links += 1 if link.isalpha() else len(link)
            bracket.lambdas += link == "lambda"
            if link in "([{":
                stack.append(_Bracket())
                if len(stack) > limits.NESTED_BRACKETS + 1:
                    return f"brackets are nested more than {limits.NESTED_BRACKETS} deep"
    while len(stack) > 1:
        _close(stack)
    if stack[0].end_item() > limits.CHAIN_LINKS:
        return f"an expression chains more than {limits.CHAIN_LINKS:,} operations"
    return None


def _close(stack: list[_Bracket]) -> None:
    if len(stack) > 1:
        depth = stack.pop().end_item()
        stack[-1].inner = max(stack[-1].inner, depth)

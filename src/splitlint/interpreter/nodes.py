"""Small questions about syntax nodes."""

from __future__ import annotations

import libcst as cst
from libcst.helpers import get_full_name_for_node

from splitlint.syntax.descent import walk

_SHORT_BODY = 12


def dotted_name(node: cst.CSTNode | None) -> str:
    return (get_full_name_for_node(node) if node else None) or ""


def small_statements(suite: cst.BaseSuite) -> list[cst.CSTNode]:
    return [
        small
        for line in suite.body
        for small in (line.body if isinstance(line, cst.SimpleStatementLine) else [line])
    ]


def names_columns_by(loop: cst.CSTNode, variable: str) -> bool:
    """Whether a loop's body has a line like `df[f"mean_{variable}"] = df.x.rolling(...)`."""
    body = small_statements(loop.body) if isinstance(loop, cst.For) else []
    targets = (e.target for line in body if isinstance(line, cst.Assign) for e in line.targets)
    return len(body) <= _SHORT_BODY and any(
        isinstance(each, cst.FormattedStringExpression)
        and variable_name(each.expression) == variable
        for target in targets
        for each in walk(target)
    )


def variable_name(target: cst.BaseExpression) -> str:
    return target.value if isinstance(target, cst.Name) else ""

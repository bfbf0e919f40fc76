"""Small questions about syntax nodes."""

from __future__ import annotations

import libcst as cst
from libcst.helpers import get_full_name_for_node


def dotted_name(node: cst.CSTNode | None) -> str:
    return (get_full_name_for_node(node) if node else None) or ""


def small_statements(suite: cst.BaseSuite) -> list[cst.CSTNode]:
    return [
        small
        for line in suite.body
        for small in (line.body if isinstance(line, cst.SimpleStatementLine) else [line])
    ]


def variable_name(target: cst.BaseExpression) -> str:
    return target.value if isinstance(target, cst.Name) else ""

"""A list of paths, keys or numbers stands for the rows that a loop loads with them."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.table import Data


def is_loaded_for_each(data: Data) -> bool:
    """Whether it is what one turn gave, of a loop that takes every item of such a list."""
    if len(data.rows.pieces) > 1 or data.is_collected:
        return False
    source, parts = data.rows.pieces[0]
    if not source.guessed or not parts or parts[-1].split.kind != "item":
        return False
    *cuts, turn = (part.split for part in parts)
    are_known = all(each.kind in ("position", "random") and not each.loop for each in cuts)
    return are_known and _takes_all(turn.site.node)


def _takes_all(node: cst.CSTNode) -> bool:
    if isinstance(node, cst.CompFor):
        return not node.ifs and not node.inner_for_in
    if isinstance(node, cst.For | cst.With):
        return all(map(_takes_all, node.body.body))
    return isinstance(node, cst.SimpleStatementLine)

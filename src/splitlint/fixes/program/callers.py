"""Finds the calls of one of the file's own functions."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.program.def_use import Outline
from splitlint.fixes.program.preconditions import as_a, require
from splitlint.fixes.program.statements import Statement


def calls_of(outline: Outline, function: Statement) -> list[cst.Call]:
    require(function.scope is None and not function.node.decorators)
    reads = outline.readers.get(function.node.name.value, ())
    return [as_a(cst.Call, outline.parent(read)) for _, read in reads]

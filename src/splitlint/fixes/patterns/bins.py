"""`qcut`, and `cut` with a count of bins, which take their edges from the values."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

import libcst as cst

from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.edit.imports import imported
from splitlint.fixes.patterns.statistics import subject_of
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    attribute_of,
    callee,
    elements,
    has_stars,
    keywords,
    literal,
    positional,
    receiver,
)
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.fixes.program.script import Script

_Code = Callable[[cst.CSTNode], str]
_NULLABLE_INTEGERS = re.compile(r"Int(8|16|32|64)|convert_dtypes|dtype_backend")


class Bins(NamedTuple):
    call: cst.Call
    values: Expression
    number: Expression

    @property
    def title(self) -> str:
        return f"{subject_of(self.values) or 'bin'}_edges"

    def edges(self, training_values: str, code: _Code) -> str:
        """Code for the edges of the bins of these values."""
        given = [training_values, code(self.number), *self._options(code, "duplicates")]
        return f"{code(self.call.func)}({', '.join(given)}, retbins=True)[1]"

    def cut(self, draft: Draft, values: str, edges: str, code: _Code) -> str:
        """Values beyond the edges are clipped into the outer bins, as dates have no infinity."""
        owner, at = receiver(self.call), draft.outline.statement(self.call)
        function = f"{code(owner)}.cut" if owner else imported(draft, "pandas", "cut", at)
        clipped = f"{values}.clip({edges}[0], {edges}[-1])"
        options = self._options(code, "labels", "precision", "ordered")
        return f"{function}({', '.join([clipped, edges, *options])}, include_lowest=True)"

    def _options(self, code: _Code, *names: str) -> list[str]:
        given = keywords(self.call)
        return [f"{name}={code(given[name].value)}" for name in names if name in given]


def is_binning(script: Script, call: cst.Call) -> bool:
    if callee(call) == "cut":
        return not elements(script.outline.value(argument(call, 1, "bins")))
    return callee(call) == "qcut"


def read_bins(script: Script, node: object) -> Bins:
    call = as_a(cst.Call, node)
    require(is_binning(script, call) and not has_stars(call) and len(positional(call)) <= 2)
    number = known(argument(call, 1, "q", "bins"))
    # Quantiles that are listed may leave out the tails on purpose.
    require(isinstance(script.outline.value(number), cst.Integer))
    require("retbins" not in keywords(call))
    # Otherwise the last edge lies in no bin.
    require("right" not in keywords(call) or literal(keywords(call)["right"].value) is True)
    # These cannot be clipped to a fraction, which the first edge of `cut` is.
    require(callee(call) == "qcut" or not _NULLABLE_INTEGERS.search(script.text))
    values = known(argument(call, 0, "x"))
    require(attribute_of(script.outline.value(values)) != "index")  # It has no `clip`.
    return Bins(call, values, number)

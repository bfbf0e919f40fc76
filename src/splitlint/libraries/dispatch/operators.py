"""Arithmetic and comparisons, with what they show of hand-written models and metrics."""

from __future__ import annotations

from splitlint.domain.sites import Site
from splitlint.interpreter.python.operators import ORDERINGS
from splitlint.interpreter.values import Table, Value
from splitlint.libraries.context import Context
from splitlint.libraries.estimators.hand_written_models import product, shifted
from splitlint.libraries.scoring.unknown_metrics import score_rival_figures, weighed_by_labels
from splitlint.libraries.tables import arithmetic


def operate(context: Context, operator: str, operands: list[Value], site: Site) -> Value:
    result = None
    if operator in ORDERINGS:
        score_rival_figures(context, operands)
    elif operator in ("Add", "Subtract"):
        result = shifted(context, operands, site)
    elif operator == "MatrixMultiply":
        result = product(context, operands, site)
    result = result or arithmetic.operate(context, operator, operands, site)
    if operator in ("Multiply", "Divide") and isinstance(result, Table):
        if scores := weighed_by_labels(context, operands, site):
            return Table(result.content.influenced(scores))
    return result

"""Explains a false alarm by experiment.

A reported dependence can be real, and yet never reach the model. PCA gives no weight to a column
that is zero in every training row, a selector may drop the column, and scaling undoes a shift.
So steps are taken out until the symptom shows.

Or it rests on which rows a split happens to draw, and shows with other seeds.
Or SPL203 says rightly that every scored row was trained on, where the oracle sees shared rows.
An explained finding still counts as a false alarm.
"""

import ast
import re
from itertools import combinations

from oracle.comparison import Verdict
from oracle.recording import Run, instrumented

_TRANSFORMERS = {
    *("PCA", "TruncatedSVD", "SelectKBest", "KBinsDiscretizer", "QuantileTransformer"),
    *("StandardScaler", "MinMaxScaler", "MaxAbsScaler", "RobustScaler", "Centred"),
}
# Takes the place of a transformer. The result is an array, as the program expects.
_IDENTITY = "FunctionTransformer(np.array)"
_SEED = re.compile(r"(random_state=|default_rng\(|RandomState\()(\d+)")
_IMPORTS = "import numpy as np\nfrom sklearn.preprocessing import FunctionTransformer\n"


def _step(node):
    """The name of the step that `node` is, and what stands in for it; None if it is no step."""
    match node:
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _TRANSFORMERS:
            return name, ast.parse(_IDENTITY, mode="eval").body
        case ast.Call(func=ast.Attribute(value=values, attr="nlargest" | "clip" | "rank" as name)):
            return name, node.args[0] if ast.unparse(values) == "np" else values
        case ast.Call(func=ast.Attribute(attr="minimum" | "digitize" | "cut" | "qcut" as name)):
            return name, node.args[0]
        case ast.BinOp(left=ast.BinOp(left=values, op=ast.Sub()), op=ast.Div()):
            return "scaling by hand", values
    return None


def _without(program, names):
    class Removal(ast.NodeTransformer):
        def visit(self, node):
            step = _step(self.generic_visit(node))
            return step[1] if step and step[0] in names else node

    comments = "".join(line for line in program.text.splitlines(True) if line.startswith("#"))
    code = ast.unparse(Removal().visit(ast.parse(program.text)))
    return program._replace(text=comments + _IMPORTS + code)


def explanation(judge, verdict, alarm):
    """None if the experiments give none."""
    if alarm.code == "SPL203":
        return "every scored row was trained on" if _scores_seen_rows(verdict.program) else None
    for cause, program in _variants(verdict.program):
        after = judge.verdict(program)
        if isinstance(after, Verdict) and _is_borne_out(after, alarm):
            return cause
    return None


def _scores_seen_rows(program):
    with instrumented():
        scorings = Run(program).scorings
    tested = {each.table for each in scorings if not each.scored.rows <= each.trained.rows}
    return tested != set(program.tables)


def _reseeded(program, shift):
    """Seeds that were equal stay so."""
    return program._replace(text=_SEED.sub(lambda m: f"{m[1]}{int(m[2]) + shift}", program.text))


def _variants(program):
    """Changed programs, each with the cause that it tests. The fewest steps come first."""
    steps = filter(None, map(_step, ast.walk(ast.parse(program.text))))
    names = sorted({name for name, _ in steps})
    for taken in (each for size in (1, 2, 3) for each in combinations(names, size)):
        yield f"cancelled by {' and '.join(taken)}", _without(program, taken)
    for shift in range(1, 6):
        yield "shows with other seeds", _reseeded(program, shift)


def _is_borne_out(verdict, alarm):
    same = [each for each in verdict.findings if each.code == alarm.code]
    return bool(same) and not any(each in verdict.false_alarms for each in same)

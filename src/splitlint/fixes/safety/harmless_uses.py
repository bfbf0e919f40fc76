"""The calls that are known to keep nothing of a value, and to accept it once a fix has changed it.

Python's own are listed here, and those of libraries in `rules/hints.toml`.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable

import libcst as cst

from splitlint.fixes.program.def_use import Outline
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    elements,
    keywords,
    name_of,
    root,
    string,
    word_set,
)
from splitlint.fixes.program.statements import reads_in
from splitlint.hints.word_lists import name_pattern, word_list
from splitlint.syntax.descent import walk

SHOWS = word_set("print display pprint")
LOGS = word_set("debug info warning")
CHARTS = word_list("harmless", "charts")
CHART_LIBRARIES = word_list("harmless", "chart-libraries")
MODEL_LIBRARIES = word_list("harmless", "model-libraries")
TABLE_LIBRARIES = word_list("harmless", "table-libraries")
# With these, a variable can be read without being named.
REFLECTION = word_set("globals locals vars eval exec")

FITS = word_list("harmless", "fits")
TRANSFORMS = word_list("harmless", "transforms")
PREDICTS = word_list("harmless", "predicts")
SCORES = word_list("harmless", "scores")
METRIC = name_pattern("harmless", "metrics")
SCORE_KEY = name_pattern("harmless", "score-keys")
SIZES = word_list("harmless", "sizes")
SEARCH_RESULTS = word_list("harmless", "search-results")

METHODS = word_list("harmless", "methods")
METHODS_GIVEN = METHODS | word_list("harmless", "methods-given")
BOUNDS = word_list("harmless", "bounds")
COLLECTS = word_set("append extend")
FUNCTIONS = word_list("harmless", "functions")
COMPOSERS = word_list("harmless", "composers")
BUILDERS = word_list("harmless", "builders")
BUILTINS = word_set(
    "type str repr format int float round abs min max sum sorted list tuple dict range "
    "enumerate next"
)
SCORE_SUMMARIES = word_list("harmless", "score-summaries")

_FIT_OPTIONS = word_list("harmless", "fit-options")
_CALLBACKS = word_list("harmless", "callbacks")
_VALIDATION_OPTIONS = word_list("harmless", "validation-options")
UNBOUNDED_STEP = name_pattern("harmless", "unbounded-steps")
COLUMN_KEEPING_STEP = name_pattern("harmless", "column-keeping-steps")
_TAKES_ANY_VALUE = name_pattern("harmless", "takes-any-value")
_COUNTS_COLUMNS = name_pattern("harmless", "counts-columns")


def library_of(outline: Outline, node: Expression) -> str:
    """The package that `np` in `np.linalg.norm` is imported from; "" if it is not sure."""
    while isinstance(node, cst.Attribute):
        node = node.value
    name, packages = name_of(node), set()
    binders = outline.binders.get(name, [])
    if name and not binders and not hasattr(builtins, name):
        names = ((each, getattr(each.small, "names", ())) for each in outline.imports)
        binders = [each for each, listed in names if isinstance(listed, cst.ImportStar)]
    for statement in binders:
        small = statement.small
        if isinstance(small, cst.ImportFrom) and not small.relative:
            packages.add(name_of(root(small.module)))
        elif isinstance(small, cst.Import):
            for item in small.names:
                package = name_of(root(item.name))
                if name == (name_of(item.asname.name) if item.asname else package):
                    packages.add(package)
        else:
            return ""
    return packages.pop() if len(packages) == 1 else ""


def is_plain_fit(outline: Outline, call: cst.Call) -> bool:
    callbacks = argument(call, None, "callbacks")
    listed = [callee(outline.value(each)) for each in elements(outline.value(callbacks))]
    is_known = callbacks is None or (bool(listed) and _CALLBACKS.issuperset(listed))
    return is_known and keywords(call).keys() - {"callbacks"} <= _FIT_OPTIONS


def is_plain_validation(outline: Outline, call: cst.Call) -> bool:
    """Whether the models of the folds stay inside the call."""
    return keywords(call).keys() <= _VALIDATION_OPTIONS and has_plain_scoring(outline, call)


def has_plain_scoring(outline: Outline, call: cst.Call) -> bool:
    """A function that is given as `scoring` or `refit` gets the model, which may now be another."""
    for name in keywords(call).keys() & {"scoring", "refit"}:
        given = keywords(call)[name].value
        value = outline.value(given) or given
        entries = [each.value for each in value.elements] if isinstance(value, cst.Dict) else []
        for each in entries or elements(value) or [value]:
            is_constant = string(each) or name_of(each) in ("None", "True", "False")
            if not is_constant and callee(outline.value(each)) != "make_scorer":
                return False
    return True


def takes_any_value(outline: Outline, estimator: Expression) -> bool:
    """Whether it is seen to be made only of parts that accept, say, a negative number."""
    return _is_made_of(outline, estimator, _TAKES_ANY_VALUE.fullmatch)


def takes_any_width(outline: Outline, estimator: Expression) -> bool:
    """Whether it is seen to be made only of parts that accept a column less."""

    def accepts(name: str) -> object:
        return _TAKES_ANY_VALUE.fullmatch(name) and not _COUNTS_COLUMNS.fullmatch(name)

    return _is_made_of(outline, estimator, accepts)


def _is_made_of(outline: Outline, estimator: Expression, accepts: Callable[[str], object]) -> bool:
    pending = [estimator]
    for node in pending:
        if callee(node) == "fit" and isinstance(node, cst.Call):
            pending.append(getattr(node.func, "value", node.func))
            continue
        for read in reads_in(outline.statement(node), node):
            if library_of(outline, read) in MODEL_LIBRARIES:
                owners = (each for each in outline.above(read) if root(each) is read)
                words = [each.attr.value for each in owners if isinstance(each, cst.Attribute)]
                if not accepts(words[0] if words else read.value):
                    return False
            elif read.value not in ("None", "True", "False"):
                if (value := outline.value(read)) is None:
                    return False
                pending += [value] * (value not in pending)
        if any(isinstance(each, cst.Lambda) for each in walk(node)):
            return False
    return True

"""Keeps the meaning of the code around a search whose model becomes a pipeline's last step."""

from __future__ import annotations

import re
from collections.abc import Callable

import libcst as cst

from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.patterns.cross_validation import VALIDATORS, Validation
from splitlint.fixes.patterns.pipeline_inputs import Feed
from splitlint.fixes.patterns.transformer_chains import Step, constructor, is_repeatable
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    attribute_of,
    callee,
    elements,
    indices,
    keywords,
    name_of,
    string,
)
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.syntax.descent import walk

Behind = Callable[[Expression], list[Step]]  # The steps that an argument has come through.
MODEL = "model"
_PREFIX = f"{MODEL}__"
_PREDICTS = ("predict", "predict_proba", "predict_log_proba", "decision_function")
_UNCHANGED = ("best_score_", "best_index_", "classes_", "n_splits_", "refit_time_", "scorer_")
_SHOWS = ("print", "display", "format", "str", "repr", "pprint", "info", "debug")


def prefix_grid(draft: Draft, search: cst.Call) -> list[str]:
    """Gives the grid's keys, where they are written out."""
    script, outline = draft.script, draft.outline
    given = known(argument(search, 1, "param_grid", "param_distributions"))
    grid = known(outline.value(given))
    grids = elements(grid) or [grid]
    require(all(isinstance(each, cst.Dict) or callee(each) == "dict" for each in grids))
    uses = outline.uses(name_of(given), outline.statement(grid)) if grid is not given else []
    keys = [key for each in grids for key in _keys(each)]
    is_own = all(use is given or is_shown(draft, use) for use in uses)
    if is_own and None not in keys:
        for key in filter(None, keys):
            _prefix(draft, key)
    else:
        require(len(grids) == 1 and grids[0] is grid)
        quote = script.quoted("")[0]
        prefixed = f"f{quote}{_PREFIX}{{key}}{quote}: values"
        draft.replace(given, f"{{{prefixed} for key, values in {script.atom(given)}.items()}}")
    return [string(key) or name_of(key) for key in keys]


def _keys(grid: Expression) -> list[cst.CSTNode | None]:
    """None stands for a key that is not written out."""
    if isinstance(grid, cst.Call):
        return [arg.keyword for arg in grid.args]
    entries = as_a(cst.Dict, grid).elements
    return [key if string(key := getattr(each, "key", None)) else None for each in entries]


def _prefix(draft: Draft, key: cst.CSTNode) -> None:
    start = draft.script.file.span(key)[0]
    if isinstance(key, cst.SimpleString):
        start += len(key.prefix) + len(key.quote)
    draft.splice(start, start, _PREFIX)


def is_shown(draft: Draft, node: cst.CSTNode) -> bool:
    """Whether the value is only printed."""
    for outer in draft.outline.above(node):
        if isinstance(outer, cst.Expr | cst.FormattedString) or callee(outer) in _SHOWS:
            return True
        if isinstance(outer, cst.Arg) and outer.star:
            return False
        if not isinstance(outer, cst.Arg | cst.Tuple | cst.Element | cst.FormattedStringExpression):
            return isinstance(outer, cst.BinaryOperation) and isinstance(outer.operator, cst.Modulo)
    return False


class SearchUses:
    def __init__(
        self, draft: Draft, search: Validation, steps: list[Step], keys: list[str], behind: Behind
    ) -> None:
        self._draft, self._search, self._keys, self._behind = draft, search, keys, behind
        self._transformers = [step for step in steps if not step.resamples]
        self._resamples = len(self._transformers) < len(steps)
        self._feeds: list[Feed] = []

    def rewrite(self) -> list[Feed]:
        """Gives the arguments that must now be raw rows."""
        self._search_at(self._search.setup)
        return self._feeds

    def _later_reads(self, node: cst.CSTNode) -> list[cst.Name] | None:
        """The reads of the variable that this value is assigned to."""
        statement = self._draft.outline.statement(node)
        if statement.value is not node or not name_of(statement.target):
            return None
        outline, name = self._draft.outline, name_of(statement.target)
        reads = [read for read in outline.uses(name, statement) if not is_shown(self._draft, read)]
        # A read that other values reach too must stay as it is.
        if not self._transformers:
            reads = [
                r for r in reads if attribute_of(outline.parent(r)) not in (*_PREDICTS, "score")
            ]
        require(all(outline.definition(name, outline.statement(r)) is statement for r in reads))
        return reads

    def _search_at(self, node: cst.CSTNode) -> None:
        outline = self._draft.outline
        if (reads := self._later_reads(node)) is not None:
            for read in reads:
                self._search_at(read)
            return
        if is_shown(self._draft, node):
            return
        if isinstance(given := outline.parent(node), cst.Arg):
            self._outer_folds(as_a(cst.Call, outline.parent(given)))
            return
        attribute = as_a(cst.Attribute, outline.parent(node))
        name, outer = attribute.attr.value, outline.parent(attribute)
        if outer is self._search.call:
            self._search_at(known(outer))
        elif name == "fit":
            self._require_same_rows(as_a(cst.Call, outer), 0)
            self._search_at(known(outer))
        elif name == "best_estimator_" and not is_shown(self._draft, attribute):
            call = outline.parent(outer) if outer else None
            if callee(call) not in (*_PREDICTS, "score") or not self._feeds_raw(
                as_a(cst.Call, call)
            ):
                self._final_model(attribute, "[-1]")
        elif name == "best_params_":
            self._parameters_at(attribute)
        elif name == "cv_results_":
            text = self._draft.script.text
            require(not any(f"param_{key}" in text for key in self._keys))
            require(not re.search(r"""['"]params['"]\]\[""", text))
        elif name in (*_PREDICTS, "score"):
            self._prediction(as_a(cst.Call, outer), attribute.value)
        else:
            is_listed = name == "get_params" and outline.statement(node).target is None
            require(name in _UNCHANGED or is_listed or is_shown(self._draft, attribute))

    def _outer_folds(self, call: cst.Call) -> None:
        require(callee(call) in VALIDATORS and "return_estimator" not in keywords(call))
        if call is not self._search.call:
            self._require_same_rows(call, 1)

    def _require_same_rows(self, call: cst.Call, position: int) -> None:
        """For another call that fits the search. Resampled labels would have to be raw too."""
        require(self._transformers and not self._resamples and self._feeds_raw(call, position))

    def _parameters_at(self, node: cst.CSTNode) -> None:
        draft, outer = self._draft, self._draft.outline.parent(node)
        if (reads := self._later_reads(node)) is not None:
            for read in reads:
                self._parameters_at(read)
        elif isinstance(outer, cst.Subscript) and string(indices(outer)[0]):
            _prefix(draft, indices(outer)[0])
        elif not is_shown(draft, node):
            start, end = draft.script.span(node)
            own = f"key.removeprefix({draft.script.quoted(_PREFIX)}): value"
            draft.splice(start, start, f"{{{own} for key, value in ")
            draft.splice(end, end, ".items()}")

    def _prediction(self, call: cst.Call, search: Expression) -> None:
        if not self._feeds_raw(call):
            require(callee(call) != "score" or "scoring" not in keywords(self._search.setup))
            self._final_model(search, ".best_estimator_[-1]")

    def _feeds_raw(self, call: cst.Call, position: int = 0) -> bool:
        """Whether the whole pipeline can take this call's rows as they were before the steps."""
        if not self._transformers:
            return True
        rows = known(argument(call, position, "X"))
        own = [each for each in self._behind(rows) if not each.resamples]
        own = own[-len(self._transformers) :]
        if is_same := list(map(_learner, own)) == list(map(_learner, self._transformers)):
            self._feeds.append(Feed(rows, own[0].source, own))
        return is_same

    def _final_model(self, node: Expression, suffix: str) -> None:
        """The model alone goes on taking rows that the steps outside the pipeline prepared."""
        for step in self._transformers:
            require(not step.is_wrapped)  # Inside the pipeline, the model is not given a frame.
            if step.stand_in:
                continue
            made = known(constructor(self._draft.script, step.worker))
            inner = (
                self._draft.outline.value(each) for each in walk(made) if each is not made.func
            )
            require(all(is_repeatable(n) for n in inner if isinstance(n, cst.Call)))
        self._draft.append(node, suffix)


def _learner(step: Step) -> cst.CSTNode:
    return step.fit or step.result

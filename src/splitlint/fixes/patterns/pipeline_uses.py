"""Keeps the meaning of the code around a model that has become a pipeline."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import libcst as cst

from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.patterns.cross_validation import VALIDATORS
from splitlint.fixes.patterns.search_uses import SearchUses, is_shown
from splitlint.fixes.program.expressions import Expression, callee, elements, name_of, word_set
from splitlint.fixes.program.forward_uses import follow, reads_of
from splitlint.fixes.program.preconditions import as_a, known, require

MODEL_METHODS = word_set(
    "fit predict predict_proba predict_log_proba decision_function score fit_predict"
)
SAVES = ("dump", "dumps")


class WholeSearchUses(SearchUses):
    """No rows are prepared outside the pipeline, so the best one stays whole."""

    def _final_model(self, node: Expression, suffix: str) -> None:
        PipelineUses(self._draft, [node]).rewrite()


class PipelineUses:
    """`pipelines` are the expressions that used to give a bare model."""

    def __init__(self, draft: Draft, pipelines: Collection[cst.CSTNode]) -> None:
        self._draft, self._outline, self._pipelines = draft, draft.outline, pipelines
        self._looped: set[cst.CSTNode] = set()  # Reads that see nothing but such pipelines.

    def rewrite(self) -> None:
        follow(self._outline, [*self._pipelines], self._judge)

    def _judge(self, node: cst.CSTNode) -> Sequence[cst.CSTNode]:
        outline = self._outline
        parent = known(outline.parent(node))
        outer = outline.parent(parent)
        if is_shown(self._draft, node):
            return ()
        if isinstance(parent, cst.Element):
            return self._items_of(as_a(cst.List, outer))
        if isinstance(parent, cst.Arg):
            require(callee(outer) in (*VALIDATORS, *SAVES))
            return ()
        attribute = as_a(cst.Attribute, parent)
        word = attribute.attr.value
        if word not in MODEL_METHODS:
            require(word.endswith("_") or word == "get_params")
            # A variable that may hold other models too cannot be indexed.
            require(not name_of(node) or node in self._looped or outline.value(node) is not None)
            self._draft.append(attribute.value, "[-1]")
        return [known(outer)] if word == "fit" else ()

    def _items_of(self, models: cst.List) -> Sequence[cst.CSTNode]:
        """Where a loop over the list reads each model."""
        outline, found = self._outline, list[cst.CSTNode]()
        are_all = all(outline.value(each) in self._pipelines for each in elements(models))

        def loop_over(node: cst.CSTNode) -> Sequence[cst.CSTNode]:
            target = as_a(cst.For, outline.parent(node)).target
            loop, reads = outline.statement(target), reads_of(outline, target)
            found.extend(reads)
            if are_all and models in (node, outline.value(node)):
                self._looped.update(
                    read
                    for read in reads
                    if outline.definition(read.value, outline.statement(read)) is loop
                )
            return ()

        follow(outline, [models], loop_over)
        return found

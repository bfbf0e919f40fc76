"""Tells the values that suit any set of rows from those that may have one entry for each row."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.lineage import names_columns
from splitlint.fixes.nodes import (
    argument,
    attribute_of,
    callee,
    elements,
    indexed,
    indices,
    is_whole_slice,
    literal,
    name_of,
    receiver,
    string,
    strings,
    word_set,
)
from splitlint.fixes.outline import Outline, assigned
from splitlint.fixes.preconditions import require
from splitlint.fixes.replay.roles import Roles, reduces
from splitlint.syntax.descent import walk

_OF_EACH_VALUE = word_set(
    "log log1p log2 log10 exp sqrt square abs floor ceil round int float min max maximum minimum "
    "where array asarray len"
)
_PLAIN_TYPES = word_set("int float bool str object")


class Figures:
    def __init__(self, outline: Outline, roles: Roles) -> None:
        self._outline, self._roles = outline, roles

    def suits_any_rows(self, node: cst.CSTNode | None) -> bool:
        """Whether it is made of constants and statistics alone."""
        if isinstance(node, cst.BinaryOperation):
            return self._all(node.left, node.right)
        if isinstance(node, cst.UnaryOperation):
            return self._all(node.expression)
        if isinstance(node, cst.Comparison):
            return self._all(node.left, *(each.comparator for each in node.comparisons))
        if literal(node) is not None or name_of(node) == "None":
            return True
        if isinstance(node, cst.Name):
            made = self._outline.definition(node.value, self._outline.statement(node))
            return made is not None and self._all(assigned(made, node.value) or made.value)
        if node is None or not self._roles.is_derived(node):
            return attribute_of(node).lower() in ("nan", "inf", "pi")
        return self._is_statistic(node)

    def require_own_rows(self, code: cst.CSTNode) -> None:
        """What is matched with the rows, be it inside a statistic, must not come from outside."""
        for node in walk(code):
            if isinstance(node, cst.BinaryOperation):
                is_product = isinstance(node.operator, cst.MatrixMultiply)
                require(not (is_product and self._roles.has_rows(node.right)))
                self._require_matching(node.left, node.right)
            elif isinstance(node, cst.Comparison):
                self._require_matching(node.left, *(each.comparator for each in node.comparisons))
            elif isinstance(node, cst.Subscript) and self._roles.has_rows(indexed(node)):
                require(attribute_of(node.value) in ("str", "shape") or self._takes_own_rows(node))
            elif isinstance(node, cst.Call) and self._roles.is_derived(node):
                key = argument(node, 0, "by") if callee(node) == "groupby" else None
                require(key is None or self._is_own_or_column(key))
                weights = argument(node, None, "weights", "aweights", "fweights")
                require(weights is None or self._roles.is_derived(weights))

    def _require_matching(self, *operands: cst.CSTNode) -> None:
        others = [each for each in operands if not self._roles.has_rows(each)]
        require(len(others) == len(operands) or self._all(*others))

    def _takes_own_rows(self, node: cst.Subscript) -> bool:
        first, *others = indices(node)
        if others or indexed(node) is not node.value:
            return is_whole_slice(first) or self._roles.has_rows(first)
        return self._is_own_or_column(first)

    def _is_own_or_column(self, index: cst.CSTNode) -> bool:
        return self._roles.is_derived(index) or names_columns(index, self._outline)

    def needs_some_value(self, code: cst.CSTNode) -> bool:
        """Whether it takes the figure of one group, which the training rows may lack."""
        return any(
            isinstance(node, cst.Subscript)
            and literal(indices(node)[0]) is not None
            and attribute_of(node.value) not in ("iloc", "index", "values")
            and not self._roles.has_rows(node)
            and (figures := self._outline.value(indexed(node))) is not None
            and not {"groupby", "value_counts"}.isdisjoint(map(callee, walk(figures)))
            for node in walk(code)
        )

    def _all(self, *nodes: cst.CSTNode | None) -> bool:
        return all(map(self.suits_any_rows, nodes))

    def _is_statistic(self, node: cst.CSTNode) -> bool:
        if isinstance(node, cst.Attribute):  # A fitted object's own end in an underscore.
            return node.attr.value.endswith("_") or self._all(node.value)
        if isinstance(node, cst.Subscript):
            return self._all(node.value) and all(map(self._picks_figures, indices(node)))
        if not isinstance(node, cst.Call):
            return bool(elements(node)) and self._all(*elements(node))
        if reduces(node):
            return True
        owner, given = receiver(node), [arg.value for arg in node.args]
        if owner is not None and self._roles.is_derived(owner):
            return self._all(owner, *given)
        return callee(node) in _OF_EACH_VALUE and self._all(*given)

    def _picks_figures(self, index: cst.CSTNode) -> bool:
        is_named = strings(self._outline.value(index)) is not None
        return is_named or isinstance(index, cst.Slice) or self._all(index)


def is_fixed_type(outline: Outline, node: cst.CSTNode | None) -> bool:
    """For `astype`. Categories that are not listed would be those of the rows at hand."""
    if name_of(node) in _PLAIN_TYPES:
        return True
    value = outline.value(node)
    if isinstance(value, cst.Dict):
        return all(is_fixed_type(outline, each.value) for each in value.elements)
    if isinstance(value, cst.Call):
        listed = (elements(outline.value(arg.value)) for arg in value.args)
        return callee(value) == "CategoricalDtype" and any(listed)
    if isinstance(value, cst.Attribute):
        return name_of(value.value) in ("np", "numpy")
    return name_of(value) in _PLAIN_TYPES or string(value) not in (None, "category")

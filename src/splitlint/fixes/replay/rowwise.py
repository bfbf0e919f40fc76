"""Checks that a line treats each row on its own, so that any set of rows can go through it."""

from __future__ import annotations

import re
from collections.abc import Callable

import libcst as cst

from splitlint.fixes.columns import columns_of
from splitlint.fixes.dimensions import is_table
from splitlint.fixes.lineage import is_concat, names_columns
from splitlint.fixes.nodes import (
    Expression,
    argument,
    attribute_of,
    callee,
    elements,
    has_stars,
    indexed,
    indices,
    is_across_columns,
    is_whole_slice,
    keywords,
    listed,
    literal,
    name_of,
    positional,
    receiver,
    root,
    shape,
    string,
    strings,
    word_set,
)
from splitlint.fixes.preconditions import Declined, as_a, known, require
from splitlint.fixes.replay.figures import Figures, is_fixed_type
from splitlint.fixes.replay.roles import Roles, is_across
from splitlint.fixes.script import Script
from splitlint.fixes.steps import constructor
from splitlint.syntax.descent import walk

_METHODS = word_set(
    "fillna replace astype round abs copy rename isnull isna notnull notna isin to_numpy "
    "toarray to_frame select_dtypes add_prefix add_suffix ravel map apply applymap drop reshape "
    "sum mean median min max std any all"
)
_ALONG_ROWS = word_set("sum mean median min max std any all")
_FUNCTIONS = word_set(
    "log log1p log2 log10 exp sqrt square abs floor ceil sign sin cos isnan isnull isna notnull "
    "array asarray nan_to_num to_numeric to_datetime DataFrame Series cut normalize"
)
# Each of their arguments is matched with the rows.
_COMBINING = word_set("where mask clip maximum minimum power add sub mul div assign join between")
_OF_ALL_ROWS = word_set(
    "T shape size iloc loc at iat nbytes empty hasnans is_unique is_monotonic_increasing "
    "is_monotonic_decreasing"
)
_SIDE_BY_SIDE = word_set("concat hstack column_stack")
_LIBRARIES = word_set("np numpy pd pandas preprocessing")
_KEEPS_COLUMNS = re.compile(r"(Scaler|Imputer|(Power|Quantile)Transformer)$")


class RowWise:
    """`split` is offered each node first, and takes those that learn or have no rows."""

    def __init__(
        self, script: Script, roles: Roles, figures: Figures, split: Callable[[cst.CSTNode], bool]
    ) -> None:
        self._script, self._roles, self._split = script, roles, split
        self._figures = figures
        self.varies_columns = False  # Other training rows may give other columns.
        self.names_varying_column = False  # It may be missing for some training rows.
        self._has_chosen = False  # Columns were chosen by a statistic, so any may be missing.
        self._is_renumbered = False  # A frame has lost the labels of its rows.
        self._is_masked = False  # The line assigns to some rows only.

    def line(self, node: cst.CSTNode) -> None:
        if isinstance(node, cst.Expr):
            self.rows(node.value)
        elif isinstance(node, cst.Del):
            self._target(node.target)
        elif isinstance(node, cst.Assign | cst.AugAssign):
            targets = [t.target for t in node.targets] if isinstance(node, cst.Assign) else []
            require(len(targets) < 2)
            target = targets[0] if targets else as_a(cst.AugAssign, node).target
            self._target(target)
            self._operand(node.value)
            require(name_of(target) or not self._is_renumbered)
            self._is_masked = False
        else:
            self.rows(node)

    def _target(self, node: Expression) -> None:
        if not isinstance(node, cst.Name):
            self._is_masked = True
            self.rows(node)
            is_subscript = isinstance(node, cst.Subscript)
            self._is_masked = is_subscript and self._roles.has_rows(
                indices(as_a(cst.Subscript, node))[0]
            )

    def rows(self, node: cst.CSTNode) -> None:
        require(self._roles.has_rows(node))
        if isinstance(node, cst.Name) or self._split(node):
            return
        if isinstance(node, cst.Attribute):
            require(node.attr.value not in _OF_ALL_ROWS)
            self.rows(node.value)
        elif isinstance(node, cst.Subscript):
            self._subscript(node)
        elif isinstance(node, cst.Call):
            self._call(node)
        elif isinstance(node, cst.BinaryOperation):
            self._operands(node.left, node.right)
        elif isinstance(node, cst.Comparison):
            self._operands(node.left, *(each.comparator for each in node.comparisons))
        else:
            self.rows(as_a(cst.UnaryOperation, node).expression)

    def _operands(self, *nodes: Expression) -> None:
        require(sum(map(self._roles.has_rows, nodes)) < 2 or not self._is_renumbered)
        for node in nodes:
            self._operand(node)

    def _operand(self, node: Expression) -> None:
        """A value from outside might have a row for each row of the whole table."""
        if self._roles.has_rows(node):
            self.rows(node)
            return
        require(self._figures.suits_any_rows(node))
        self._split(node)

    def _option(self, node: Expression) -> None:
        if self._roles.has_rows(node):
            self.rows(node)
        else:
            self._split(node)

    def _subscript(self, node: cst.Subscript) -> None:
        table, (first, *others) = indexed(node), indices(node)
        self.rows(table)
        if attribute_of(table) == "str":
            return
        if self._roles.has_rows(first):
            require(self._is_masked and attribute_of(node.value) != "iloc")
            self.rows(first)
        elif others or table is not node.value:
            require(is_whole_slice(first))
        else:
            require(self._roles.is_derived(first) or names_columns(first, self._script.outline))
            others = [first]
        for index in others:
            require(not self._roles.has_rows(index))
            self._columns(index)

    def _columns(self, index: cst.CSTNode) -> None:
        if self._roles.is_learned(index):
            self._has_chosen = self.varies_columns = True
        else:
            require(self._roles.is_derived(index) or not self._has_chosen)
            self.names_varying_column |= self.varies_columns
        self._split(index)

    def note_transformer(self, kind: str) -> None:
        self.varies_columns |= not _KEEPS_COLUMNS.search(kind)

    def _call(self, call: cst.Call) -> None:
        word, table = callee(call), receiver(call)
        require(not has_stars(call) and not {"method", "limit", "expand"} & _switched_on(call))
        is_method = table is not None and self._roles.has_rows(table)
        if is_method:
            self.rows(known(table))
        elif word == "transform":
            self.note_transformer(callee(constructor(self._script, known(table))))
            self._split(known(table))
            self.rows(known(argument(call, 0, "X")))
            return
        else:
            require(table is None or name_of(root(table)) in _LIBRARIES)
            require(not self._script.outline.is_own_function(call))
        if word in _COMBINING:
            self._operands(*(arg.value for arg in call.args if name_of(arg.keyword) != "axis"))
            require(word != "join" or not self._is_renumbered)
        elif word in _SIDE_BY_SIDE and not is_method:
            require(not is_concat(call) or (is_across_columns(call) and not self._is_renumbered))
            for each in listed(known(argument(call, 0, "objs"))):
                self.rows(each)
        elif word == "drop":
            require(is_across_columns(call))
            self._columns(known(argument(call, 0, "columns", "labels")))
        else:
            self._method(call, known(table)) if is_method else self._function(call)
            for arg in call.args:
                self._option(arg.value)

    def _method(self, call: cst.Call, table: Expression) -> None:
        word, given = callee(call), positional(call)
        if attribute_of(table) in ("str", "dt"):
            require(word not in ("get_dummies", "cat", "extractall", "repeat"))
            return
        require(word in _METHODS and (word not in _ALONG_ROWS or is_across(call)))
        if word == "reshape":
            require(len(given) == 2 and literal(given[1]) == 1)
        elif word == "astype":
            is_fixed = is_fixed_type(self._script.outline, argument(call, 0, "dtype"))
            require(is_fixed or callee(table) in ("cut", "qcut"))
        elif word == "replace":  # A value that no training row has would stay as it is.
            old, new = argument(call, 0, "to_replace", "regex"), argument(call, 1, "value")
            require(not self._roles.is_derived(known(old)) or literal(new) is not None)
        elif word in ("map", "apply", "applymap"):
            # A lookup in what was learned fails for a value that no training row has.
            is_filled = self._is_filled_anew(call, table)
            is_lookup = word == "map" and is_filled and not isinstance(given[0], cst.Lambda)
            require(is_lookup or not any(self._roles.is_derived(arg) for arg in call.args))
            require(word != "apply" or is_across(call) or self._applies_to_values(call, table))
        elif word == "rename":  # New labels for the rows would pair them with other rows.
            require(is_across_columns(call) or string(argument(call, 0)) is not None)
            require("index" not in keywords(call))
        elif word == "isin":
            require(not any(map(self._roles.has_rows, call.args)))

    def _is_filled_anew(self, lookup: cst.Call, keys: Expression) -> bool:
        method = self._script.outline.parent(lookup)
        fill = self._script.outline.parent(known(method))
        if not isinstance(fill, cst.Call) or attribute_of(method) != "fillna":
            return False
        return all(shape(arg.value) != shape(keys) for arg in fill.args)

    def _applies_to_values(self, call: cst.Call, table: Expression) -> bool:
        """`apply` hands a function the values of a column, but the whole columns of a frame."""
        outline, columns = self._script.outline, columns_of(table)
        if string(outline.value(argument(call, 0, "func"))) or is_table(outline, table):
            return False
        is_listed = any(isinstance(each, cst.List) for each in walk(table))
        return columns is not None and not is_listed and all(map(strings, columns))

    def _function(self, call: cst.Call) -> None:
        word = callee(call)
        if word not in _FUNCTIONS or "axis" in keywords(call):
            raise Declined
        data = known(argument(call, 0, "data", "x", "X"))
        require(self._roles.has_rows(data))
        if word in ("DataFrame", "Series"):
            index = argument(call, 1, "index")
            require(index is None or self._roles.has_rows(index))
            self._is_renumbered |= index is None
        elif word == "cut":
            require(elements(self._script.outline.value(argument(call, 1, "bins"))))


def _switched_on(call: cst.Call) -> set[str]:
    return {name for name, arg in keywords(call).items() if literal(arg.value) is not False}

"""Finds the uses of a value that count on how many rows or columns it has, or on which."""

from __future__ import annotations

import libcst as cst

from splitlint.fixes.program.def_use import Outline
from splitlint.fixes.program.expressions import (
    INDEXERS,
    Expression,
    attribute_of,
    callee,
    elements,
    indexed,
    indices,
    keywords,
    literal,
    positional,
    receiver,
    strings,
    word_set,
)
from splitlint.fixes.program.preconditions import as_a, known
from splitlint.fixes.safety import harmless_uses as harmless
from splitlint.fixes.safety.taint import Aspect

_ELEMENTWISE = word_set("add sub mul where minimum maximum clip assign")
_TAKE_COLUMN_NAMES = word_set("drop dropna sort_values groupby nlargest value_counts")
_GIVE_TUPLES = word_set("fit_resample fit_sample split items enumerate unique")


def counts_on_shape(outline: Outline, node: cst.CSTNode, changes: Aspect) -> bool:
    """Whether the code around the value spells out a size, a position or a column's name."""
    if not changes & Aspect.SHAPE or _is_container(outline, node):
        return False
    user = outline.parent(node)
    if isinstance(user, cst.Assign | cst.For | cst.CompFor):  # `a, b, c = X.mean()`
        targets = user.targets if isinstance(user, cst.Assign) else [user]
        is_unpacked = any(isinstance(each.target, cst.Tuple | cst.List) for each in targets)
        return is_unpacked and not _gives_tuples(outline, node)
    if isinstance(user, cst.Subscript) and user.value is node:  # `y_test.iloc[38]`
        if isinstance(cut := indices(user)[0], cst.Slice):  # `y_test[35:]` may now be empty.
            return isinstance(cut.lower, cst.Integer) and _is_position(cut.lower, node)
        first = outline.value(cut)
        return any(_is_position(each, node) for each in (first, *elements(first)))
    if isinstance(user, cst.Attribute):
        call = outline.parent(user)
        if isinstance(call, cst.Call) and call.func is user:
            return _is_call_for_shape(outline, call, changes)
        return isinstance(call, cst.AssignTarget)  # `X.columns = names`
    return False


def partners(outline: Outline, node: cst.CSTNode, changes: Aspect) -> list[cst.CSTNode]:
    """What is matched with the value item by item, and so has to change its shape too."""
    if not changes & Aspect.SHAPE or _is_scalar(outline, node) or _is_container(outline, node):
        return []
    operands = _operands(outline, node) or _neighbours(outline, node, changes)
    return [each for each in operands if each is not node and not _is_scalar(outline, each)]


def _operands(outline: Outline, node: cst.CSTNode) -> list[cst.CSTNode]:
    user = outline.parent(node)
    if isinstance(user, cst.Arg | cst.Attribute | cst.ComparisonTarget):
        user = outline.parent(user)
    if isinstance(user, cst.BinaryOperation):
        return [user.left, user.right]
    if isinstance(user, cst.AugAssign):
        return [user.target, user.value]
    if isinstance(user, cst.Comparison):
        return [user.left, *(each.comparator for each in user.comparisons)]
    if isinstance(user, cst.Call) and callee(user) in _ELEMENTWISE:
        owner = receiver(user)
        owners = [owner] if owner and not harmless.library_of(outline, owner) else []
        return [*owners, *(each.value for each in user.args)]
    return []


def _neighbours(outline: Outline, node: cst.CSTNode, changes: Aspect) -> list[cst.CSTNode]:
    """What indexes the value, is masked by it, or is put into one table with it."""
    user = known(outline.parent(node))
    above, has_new_rows = outline.parent(user), Aspect.ROWS in changes
    if isinstance(user, cst.Subscript):  # `X[name]`
        first = indices(user)[0]
        if has_new_rows:
            is_free = strings(outline.value(first)) is not None
        else:
            is_free = attribute_of(node) in INDEXERS or _is_mask(outline, first)
        return [] if is_free or isinstance(first, cst.Slice) else [first]
    if isinstance(user, cst.Element | cst.DictElement):  # `np.vstack([X, row])`
        whole = known(above)
        given = outline.parent(whole)
        name = callee(outline.parent(given)) if isinstance(given, cst.Arg) else ""
        is_aligned = (has_new_rows and name == "DataFrame") or (
            Aspect.COLUMNS in changes and name in ("vstack", "concatenate")
        )
        return [each.value for each in getattr(whole, "elements", ())] if is_aligned else []
    if not has_new_rows:
        return []
    if isinstance(user, cst.Index) and _is_mask(outline, node):  # `names[predicted == 1]`
        return [as_a(cst.Subscript, outline.parent(known(above))).value]
    if isinstance(user, cst.Assign):  # `report["predicted"] = predicted`
        targets = (each.target for each in user.targets)
        owners = (indexed(each) for each in targets if isinstance(each, cst.Subscript))
        return [each for each in owners if not _is_container(outline, each)]
    if isinstance(above, cst.Call) and (weights := keywords(above).get("sample_weight")):
        return [weights.value] if harmless.METRIC.fullmatch(callee(above)) else []
    return []


def _is_mask(outline: Outline, node: cst.CSTNode) -> bool:
    return isinstance(outline.value(node), cst.Comparison)


def _is_container(outline: Outline, node: cst.CSTNode) -> bool:
    """It keeps its own length, whatever happens to the tables in it."""
    is_written_out = isinstance(outline.value(node), cst.List | cst.Tuple | cst.Dict)
    return is_written_out or attribute_of(node) == "shape"


def _gives_tuples(outline: Outline, node: cst.CSTNode) -> bool:
    value = outline.value(node)
    return isinstance(value, cst.Call) and (
        callee(value) in _GIVE_TUPLES
        or harmless.library_of(outline, value.func) in harmless.MODEL_LIBRARIES
    )


def _is_position(index: Expression | None, table: cst.CSTNode) -> bool:
    """The first and the last item are always there, but the label 0 need not be."""
    if isinstance(index, cst.UnaryOperation):
        return literal(index.expression) not in (None, 1)
    is_label = attribute_of(table) in ("loc", "at")
    return isinstance(index, cst.Integer) and (is_label or literal(index) != 0)


def _is_call_for_shape(outline: Outline, call: cst.Call, changes: Aspect) -> bool:
    name, given = callee(call), [outline.value(each.value) for each in call.args]
    if name == "reshape":
        sizes = [size for each in given for size in (each, *elements(each))]
        return any(isinstance(size, cst.Integer) and literal(size) != 1 for size in sizes)
    if name == "sample":
        return Aspect.ROWS in changes and bool(positional(call) or "n" in keywords(call))
    return name in _TAKE_COLUMN_NAMES and Aspect.COLUMNS in changes and any(map(strings, given))


def _is_scalar(outline: Outline, node: cst.CSTNode) -> bool:
    value = outline.value(node)
    if isinstance(value, cst.UnaryOperation):
        value = value.expression
    is_size = isinstance(value, cst.Subscript) and attribute_of(value.value) == "shape"
    return is_size or literal(value) is not None or callee(value) in ("len", "int", "float")

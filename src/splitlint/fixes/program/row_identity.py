"""Follows an expression back for as long as it holds the very same rows, in the same order.

The trace knows which rows may be shared, and lets a `dropna` pass. An edit that counts on
positions needs more, so only operations that are known to keep every row are followed here.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from weakref import WeakKeyDictionary

import libcst as cst

from splitlint.fixes.program.def_use import assigned, parameters
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    attribute_of,
    callee,
    elements,
    indexed,
    indices,
    is_across_columns,
    is_whole_slice,
    literal,
    name_of,
    positional,
    receiver,
    string,
)
from splitlint.fixes.program.observations import Observed
from splitlint.fixes.program.statements import Statement
from splitlint.hints.word_lists import word_list
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.syntax.descent import walk

_PANDAS_KEEPING = word_list("table-calls", "pandas-keeping")
PANDAS_WORDS = _PANDAS_KEEPING | word_list("table-calls", "pandas")
_KEEP_ROWS = frozenset(
    {Role.ELEMENTWISE, Role.FILL, Role.COPY, Role.IS_MISSING, Role.APPLY, Role.SHIFT, Role.POP}
    | {Role.SET_INDEX, Role.RESET_INDEX, Role.SOME_COLUMNS, Role.ASSIGN, Role.RENAME, Role.FRAME}
    | {Role.TRANSFORM, Role.TIMESTAMP, Role.ENCODE, Role.RESCALE}
)
_RESHAPING = word_list("table-calls", "reshaping")
_OF_EACH_ROW = word_list("table-calls", "of-each-row")
_NOT_ROWS = word_list("table-calls", "not-rows")
_ALTERING = word_list("table-calls", "altering")
_MASKS = word_list("table-calls", "masks")
_DRAWN = word_list("table-calls", "new-arrays")
ARRAY_WORDS = _DRAWN | word_list("table-calls", "arrays")

# What has been worked out so far for each file, for as long as its outline is in use.
_lineages: WeakKeyDictionary[Observed, dict[object, Lineage]] = WeakKeyDictionary()
_frames: WeakKeyDictionary[Observed, dict[cst.Name, bool]] = WeakKeyDictionary()


class Lineage:
    """`path` runs from the expression back to where its rows were last changed."""

    def __init__(self, outline: Observed, node: Expression, at: Statement | None) -> None:
        self.node = node
        self.made_by: Statement | None = None  # Where the last name on the path got its rows.
        # Other ways that the value may have come, or came through, which keep its rows.
        self.detours: list[Expression] = []
        if isinstance(node, cst.Name):
            self.made_by, inner = self._behind(outline, node.value, at or outline.statement(node))
            at = None
        else:
            inner = _same_rows(node, outline) or self._through_others(node, outline)
        self.tail = lineage_of(outline, inner, at) if inner else None
        self.end: Expression = self.tail.end if self.tail else node
        if self.tail and (name_of(self.end) or self.tail.made_by):
            self.made_by = self.tail.made_by

    def links(self) -> Iterator[Lineage]:
        link: Lineage | None = self
        while link is not None:
            yield link
            link = link.tail

    @property
    def path(self) -> list[Expression]:
        return [link.node for link in self.links()]

    @property
    def anchor(self) -> Hashable:
        """Equal for expressions whose rows match position by position."""
        name = name_of(self.end)
        return (name, self.made_by) if name and name != "self" else id(self.end)

    @property
    def names(self) -> Iterator[cst.Name]:
        return (link.node for link in self.links() if isinstance(link.node, cst.Name))

    def _behind(
        self, outline: Observed, name: str, at: Statement
    ) -> tuple[Statement | None, Expression | None]:
        sure, others = outline.bindings(name, at)
        altering = [each for each in others if not _keeps_own_rows(each, name, outline)]
        altering += [s for s, change in outline.changes(name, sure, at) if _alters(change, s)]
        if altering:
            return max(altering, key=lambda each: each.index), None
        self.detours += (node for each in others for node in _spine(each, name, outline))
        if sure and isinstance(sure.small, cst.AugAssign):
            return self._behind(outline, name, sure)
        return sure, assigned(sure, name) if sure else None

    def _through_others(self, node: Expression, outline: Observed) -> Expression | None:
        """For a join with columns of the same rows, and for a call of the file's own function."""
        if not isinstance(node, cst.Call) or not (given := positional(node)):
            return None
        if callee(node) == "join" and (table := receiver(node)) and len(node.args) == 1:
            is_own = lineage_of(outline, given[0]).anchor == lineage_of(outline, table).anchor
            return table if is_own else None
        function = outline.definition(name_of(node.func), outline.statement(node))
        if function is None or not isinstance(function.node, cst.FunctionDef):
            return None
        body = outline.statements[function.index : function.last + 1]
        returns = [n for each in body for n in walk(each.node) if isinstance(n, cst.Return)]
        if len(returns) != 1 or returns[0].value is None or function.node.decorators:
            return None
        if any(read.value == name_of(node.func) for each in body for read in each.reads):
            return None
        if outline.statement(node).scope is not None:
            return None  # Functions that call each other could be followed without end.
        inner = lineage_of(outline, returns[0].value)
        self.detours += inner.path
        return given[0] if inner.anchor == (next(iter(parameters(function)), ""), None) else None


def lineage_of(outline: Observed, node: Expression, at: Statement | None = None) -> Lineage:
    """`at` asks what the expression would hold at another statement."""
    key, found = (id(node), at), _lineages.setdefault(outline, {})
    if key not in found:
        found[key] = Lineage(outline, node, at)
    return found[key]


def table_behind(outline: Observed, part: str, statement: Statement) -> Expression | None:
    """`X` for `X_test` in `X_train, X_test = train_test_split(X)`."""
    call, targets = statement.value, [name_of(each) for each in elements(statement.target)]
    if not isinstance(call, cst.Call) or part not in targets:
        return None
    if (split := outline.seen.call(call)) is None or split.name != "train_test_split":
        return None
    tables = positional(call)
    return tables[targets.index(part) // 2] if len(targets) == 2 * len(tables) else None


def is_concat(node: object) -> bool:
    return callee(node) == "concat" and name_of(receiver(node)) in ("", "pd", "pandas")


def stacked_tables(node: object) -> list[Expression]:
    """The tables in `concat([a, b])`, `vstack([a, b])` or `a.append(b)`."""
    if not isinstance(node, cst.Call) or not positional(node) or is_across_columns(node):
        return []
    if callee(node) == "append" and (first := receiver(node)):
        return [first, positional(node)[0]]
    is_stack = callee(node) in ("concat", "vstack", "concatenate")
    return elements(positional(node)[0]) if is_stack else []


def _same_rows(node: Expression, outline: Observed) -> Expression | None:
    if isinstance(node, cst.Attribute):
        return node.value if _is_column(node, outline) else None
    if isinstance(node, cst.Subscript):
        first = indices(node)[0]
        is_columns = indexed(node) is node.value and len(node.slice) == 1
        is_columns = is_columns and _may_have_columns(node.value, outline)
        if is_whole_slice(first) or (is_columns and names_columns(first, outline)):
            return indexed(node)
    elif isinstance(node, cst.BinaryOperation):
        return node.left if literal(node.left) is None else node.right
    elif isinstance(node, cst.Call):
        return _rows_given(node, outline)
    return None


def _rows_given(node: cst.Call, outline: Observed) -> Expression | None:
    """What a library's call is given, if its result has just those rows."""
    if (call := outline.seen.call(node)) is None:
        return None
    role, traits, given = call.model.role, call.model.traits, positional(node)
    is_own = bool(call.model.of) and role not in (Role.FIT, Role.TRANSFORM)
    subject = receiver(node) if is_own else argument(node, 0, "data", "X")
    if role is Role.STACK:
        is_sideways = Trait.SIDEWAYS in traits or is_across_columns(node)
        return next(iter(elements(subject)), None) if is_sideways else None
    if call.name == "reshape":
        return subject if is_own and len(given) == 2 and literal(given[1]) == 1 else None
    if "*" in "".join(call.model.names):  # All the rest of a module, which may do anything.
        return subject if len(node.args) == 1 and call.name.startswith(("log", "sqrt")) else None
    is_fitted = role is Role.FIT and Trait.TRANSFORMS in traits
    drops_columns = role is Role.DROP and is_across_columns(node)
    keeps = role in _KEEP_ROWS and call.name not in _RESHAPING
    return subject if keeps or is_fitted or drops_columns else None


def is_frame(name: cst.Name, outline: Observed) -> bool:
    """Whether the code shows it to be a table of pandas, whose attributes are its columns.

    Those of any other object may be tables of their own.
    """
    found = _frames.setdefault(outline, {})
    if name not in found:
        links = list(lineage_of(outline, name).links())
        end = links[-1]
        whole = table_behind(outline, name_of(end.node), end.made_by) if end.made_by else None
        if isinstance(end.node, cst.Subscript):
            whole = indexed(end.node)
        found[name] = any(_shows_frame(link.node, outline) for link in links) or (
            isinstance(whole, cst.Name) and is_frame(whole, outline)
        )
    return found[name]


def _shows_frame(node: Expression, outline: Observed) -> bool:
    if not isinstance(node, cst.Name):
        return callee(node) in PANDAS_WORDS or callee(node).startswith("read_") or is_concat(node)
    scope = outline.statement(node).scope
    users = (outline.parent(read) for at, read in outline.readers[node.value] if at.scope is scope)
    return any(attribute_of(each) in PANDAS_WORDS or _lists_columns(each) for each in users)


def _lists_columns(node: object) -> bool:
    """For `table[["a", "b"]]`, which no mapping allows."""
    return isinstance(node, cst.Subscript) and isinstance(indices(node)[0], cst.List)


def _is_column(node: cst.Attribute, outline: Observed) -> bool:
    if node.attr.value in _OF_EACH_ROW or not isinstance(node.value, cst.Name):
        return node.attr.value not in _NOT_ROWS
    return node.attr.value not in _NOT_ROWS and is_frame(node.value, outline)


def _may_have_columns(node: Expression, outline: Observed) -> bool:
    """One subscript takes an entry of a mapping, and rows of an array."""
    made = outline.value(node)
    if isinstance(made, cst.Dict | cst.DictComp) or callee(made).lower().endswith("dict"):
        return False
    words = (callee(each) or attribute_of(each) for each in lineage_of(outline, node).path)
    return (
        next((each for each in words if each in ARRAY_WORDS | PANDAS_WORDS), "") not in ARRAY_WORDS
    )


def names_columns(index: cst.CSTNode, outline: Observed) -> bool:
    """Whether `table[index]` takes columns, and not rows."""
    if isinstance(index, cst.Name):
        definition = outline.definition(index.value, outline.statement(index))
        value = outline.value(index)
        if value is not None:
            return names_columns(value, outline)
        return definition is None or not elements(definition.target)
    if isinstance(index, cst.BinaryOperation):
        return isinstance(index.operator, cst.Add)
    if isinstance(index, cst.Call):
        return callee(index) not in _MASKS | _DRAWN | {"permutation", "choice", "argsort"}
    if isinstance(index, cst.Subscript):
        return string(indices(index)[0]) is not None or names_columns(index.value, outline)
    is_list = isinstance(index, cst.List | cst.ListComp | cst.FormattedString)
    return is_list or string(index) is not None or attribute_of(index) == "columns"


def _spine(statement: Statement, name: str, outline: Observed) -> list[Expression]:
    """The lineage of what a statement assigns to the name, within that statement."""
    found = []
    node = assigned(statement, name)
    while node is not None:
        found.append(node)
        node = _same_rows(node, outline)
    return found


def _keeps_own_rows(statement: Statement, name: str, outline: Observed) -> bool:
    """For `df = df.fillna(0)`, which keeps the rows whether it runs or not."""
    return name in map(name_of, _spine(statement, name, outline)[-1:])


def _alters(change: cst.CSTNode, statement: Statement) -> bool:
    call = change if isinstance(change, cst.Call) else statement.value
    if not isinstance(call, cst.Call) or callee(call) not in _ALTERING | {"append", "extend"}:
        return False
    return not is_across_columns(call)

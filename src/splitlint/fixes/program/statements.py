"""One statement of a file: what it reads, what it binds and what it changes in place."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Any

import libcst as cst

from splitlint.fixes.program.expressions import name_of, root, word_set
from splitlint.syntax.descent import children, walk

_MUTATORS = word_set("append extend insert pop remove sort reverse update clear set_params")
_COMPREHENSIONS = (cst.ListComp, cst.SetComp, cst.DictComp, cst.GeneratorExp)
_WRAPPERS = frozenset({cst.Attribute, cst.Arg, cst.Element, cst.Index, cst.Expr})
_LITERALS = frozenset({cst.SimpleString, cst.Integer, cst.Float})
_NOTABLE = frozenset(
    {
        *(cst.AssignTarget, cst.AugAssign, cst.AnnAssign, cst.For, cst.NamedExpr, cst.Del),
        *(cst.AsName, cst.ImportAlias, cst.FunctionDef, cst.ClassDef, cst.MatchAs, cst.Call),
    }
)


class Statement:
    """A simple statement line, or the header of a compound statement or of one of its clauses."""

    __slots__ = (
        "binds",
        "changes",
        "index",
        "last",
        "loops",
        "node",
        "parent",
        "reads",
        "scope",
        "small",
    )

    def __init__(self, node: Any, index: int, parent: Statement | None) -> None:
        self.node = node
        self.index = self.last = index  # `last` is that of the last statement inside it.
        self.parent = parent  # The header of its block.
        is_scope = parent is not None and isinstance(parent.node, cst.FunctionDef | cst.ClassDef)
        self.scope: Statement | None = parent if is_scope or parent is None else parent.scope
        self.loops: tuple[Statement, ...] = ()  # Those around it, innermost first.
        if parent is not None and not is_scope:
            is_loop = isinstance(parent.node, cst.For | cst.While)
            self.loops = (parent, *parent.loops) if is_loop else parent.loops
        self.reads: list[cst.Name] = []
        self.binds: set[str] = set()
        self.changes: list[tuple[str, cst.CSTNode]] = []  # A name, and the target or call.
        is_alone = type(node) is cst.SimpleStatementLine and len(node.body) == 1
        # The statement itself, if it has a line of its own.
        self.small: cst.BaseSmallStatement | None = node.body[0] if is_alone else None

    @property
    def target(self) -> cst.BaseExpression | None:
        small = self.small
        if isinstance(small, cst.Assign) and len(small.targets) == 1:
            return small.targets[0].target
        return small.target if isinstance(small, cst.AnnAssign) else None

    @property
    def value(self) -> cst.BaseExpression | None:
        """What an assignment assigns, or a bare expression."""
        small = self.small
        return small.value if isinstance(small, cst.Assign | cst.AnnAssign | cst.Expr) else None

    def enclosing(self) -> Iterator[Statement]:
        """Itself, then the headers around it within its scope."""
        statement: Statement | None = self
        while statement is not None and statement is not self.scope:
            yield statement
            statement = statement.parent

    def holds(self, other: Statement) -> bool:
        return self.index <= other.index <= self.last

    @property
    def block_end(self) -> int:
        """The index of the last statement that cannot run unless this one has."""
        block = self.parent
        while block is not None and isinstance(block.node, cst.With):
            block = block.parent
        return block.last if block else sys.maxsize

    def precedes(self, other: Statement) -> bool:
        """Whether it has surely run by the time `other` does."""
        return self.scope is other.scope and self.index < other.index <= self.block_end


def scan(statement: Statement, parents: dict[int, cst.CSTNode]) -> None:
    """Fills in the statement, and notes the parent of each of its nodes."""
    nodes: list[Any] = [statement.small or statement.node]
    if statement.small:
        parents[id(statement.small)] = statement.node
    names: list[cst.Name] = []
    stored: set[int] = set()
    has_inner_scope = False
    for node in nodes:  # The commonest kinds come first, and are taken apart by hand.
        kind = type(node)
        if kind is cst.Name:
            names.append(node)
        elif kind in _WRAPPERS:  # An attribute's own name, or a keyword, is no variable.
            parents[id(node.value)] = node
            nodes.append(node.value)
            if kind is cst.Arg and node.keyword:
                parents[id(node.keyword)] = node
        elif kind not in _LITERALS:
            below = (node.func, *node.args) if kind is cst.Call else children(node)
            for child in below:
                parents[id(child)] = node
            nodes += below
            if kind in _NOTABLE:
                _note(statement, node, stored)
            elif kind is cst.CompFor or kind is cst.Lambda:
                has_inner_scope = True
    for name in names:
        if id(name) in stored or name is getattr(parents[id(name)], "name", None):
            continue
        if not (has_inner_scope and inner_binder(name, parents)):
            statement.reads.append(name)


def reads_in(statement: Statement, node: cst.CSTNode) -> list[cst.Name]:
    inside = set(map(id, walk(node)))
    return [read for read in statement.reads if id(read) in inside]


def declared_in(listed: cst.Parameters) -> list[cst.Param]:
    """In the order in which they are written."""
    before_star = [*listed.posonly_params, *listed.params]
    found = (*before_star, listed.star_arg, *listed.kwonly_params, listed.star_kwarg)
    return [each for each in found if isinstance(each, cst.Param)]


def inner_binder(name: cst.Name, parents: dict[int, cst.CSTNode]) -> cst.CSTNode | None:
    """The lambda or comprehension whose own variable this is."""
    node = parents.get(id(name))
    while node is not None:
        own: list[cst.CSTNode] = []
        if isinstance(node, cst.Lambda):
            own = [param.name for param in declared_in(node.params)]
        elif isinstance(node, _COMPREHENSIONS):
            clause: cst.CompFor | None = node.for_in
            while clause:
                own += _leaves(clause.target)
                clause = clause.inner_for_in
        if name.value in map(name_of, own):
            return node
        node = parents.get(id(node))
    return None


def _note(statement: Statement, node: Any, stored: set[int]) -> None:
    if type(node) is cst.Call:
        if type(node.func) is cst.Attribute and (
            changed := _changed_by(node, node.func.attr.value)
        ):
            statement.changes.append((changed.value, node))
    elif type(node) is cst.ImportAlias:
        if not node.asname:
            statement.binds.add(name_of(root(node.name)))
    else:
        for target in _leaves(getattr(node, "target", None) or node.name):
            if isinstance(target, cst.Name):
                statement.binds.add(target.value)
                if type(node) is cst.AugAssign:
                    statement.changes.append((target.value, target))
                elif type(node) is not cst.Del:
                    stored.add(id(target))
            elif owner := root(target):
                statement.changes.append((owner.value, target))


def _changed_by(call: cst.Call, method: str) -> cst.Name | None:
    if method in _MUTATORS:
        return root(call)
    for arg in call.args:
        if method == "shuffle":
            return root(arg.value)
        if arg.keyword and arg.keyword.value == "inplace" and name_of(arg.value) != "False":
            return root(call)
    return None


def _leaves(target: Any) -> list[cst.CSTNode]:
    if isinstance(target, cst.Tuple | cst.List):
        return [leaf for each in target.elements for leaf in _leaves(each.value)]
    return [target]

"""What each turn of a loop adds to lists, and how that depends on the turn, as the syntax shows."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Flag, auto
from typing import NamedTuple

import libcst as cst

from splitlint.hints.word_lists import has_word
from splitlint.interpreter.nodes import small_statements
from splitlint.syntax.descent import children, walk, walk_suite


class LoopDependence(Flag):
    """How an expression depends on the loop."""

    NONE = 0
    TURN = auto()  # `folder`, `names.index(folder)`
    PARSED = auto()  # `folder.split("_")[0]`
    DERIVED = auto()  # `grades[folder]`, `1 if "ill" in folder else 0`
    FIELD = auto()  # `record["grade"]`, `path.parent`
    INNER = auto()  # It changes within the turn.
    PICKED = auto()  # `signal[i]`, from what the turn loaded.
    CUT = auto()  # `signal[i : i + n]`, likewise.
    LISTING = auto()  # `os.listdir(folder)`
    COUNT = auto()  # `range(n)`
    REPEATED = auto()  # `[label] * n`


class Addition(NamedTuple):
    """`rows.append(...)`, `rows.extend(...)`, or the element of a comprehension."""

    node: cst.CSTNode
    to: str  # The list's name.
    parts: dict[
        str | int, LoopDependence
    ]  # By key, by the name of a variable, or else by position.
    inner: LoopDependence | None  # What the inner loops around it go through, if there are any.
    is_many: bool


class LoopBody:
    def __init__(self, target: cst.BaseExpression) -> None:
        self.additions: list[Addition] = []
        self.inner_names: list[str] = []  # Those in what the inner loops go through.
        self._links = dict.fromkeys(names_in(target), LoopDependence.TURN)

    def read_loop(self, loop: cst.For) -> None:
        for each in walk_suite(loop.body):
            if isinstance(each, cst.AugAssign):  # `label += 1`, at the end, counts the turns.
                self._bind(each.target, LoopDependence.TURN)
        self._read_suite(loop)

    def _read(
        self,
        node: cst.CSTNode,
        inner: LoopDependence | None = None,
        tested: LoopDependence = LoopDependence.NONE,
    ) -> None:
        if isinstance(node, cst.For):
            inner = self.enter(node.target, node.iter, inner)
        elif isinstance(node, cst.While):
            used = _union(self._links.get(name, LoopDependence.NONE) for name in names_in(node))
            inner, tested = (
                used & LoopDependence.TURN | LoopDependence.COUNT,
                tested | LoopDependence.INNER,
            )
        elif isinstance(node, cst.If) and node.orelse and _tests_a_value(node.test):
            if link := self.link(node.test) & (
                LoopDependence.TURN | LoopDependence.INNER | LoopDependence.FIELD
            ):
                tested |= link | LoopDependence.DERIVED
        elif isinstance(node, cst.With):
            for each in node.items:
                self._bind(each.asname, self.link(each.item))
        elif isinstance(node, cst.Assign):
            for target in node.targets:
                self._bind(target, self.link(node.value) | tested)
        elif isinstance(node, cst.AugAssign) and inner is not None:
            self._bind(node.target, LoopDependence.INNER)
        elif isinstance(node, cst.Expr) and isinstance(call := node.value, cst.Call):
            if isinstance(call.func, cst.Attribute) and len(call.args) == 1:
                if (method := call.func.attr.value) in ("append", "extend"):
                    to = _last_name(call.func.value)
                    self.add(call, to, call.args[0].value, inner, tested, method == "extend")
        if isinstance(node, cst.BaseCompoundStatement | cst.Else | cst.ExceptHandler):
            self._read_suite(node, inner, tested)

    def _read_suite(
        self,
        node: cst.CSTNode,
        inner: LoopDependence | None = None,
        tested: LoopDependence = LoopDependence.NONE,
    ) -> None:
        suite = getattr(node, "body", None)
        statements = small_statements(suite) if isinstance(suite, cst.BaseSuite) else []
        if inner is not None and statements and isinstance(statements[-1], cst.Break):
            return  # `rows.append(first); break` adds one row.
        clauses = (*getattr(node, "handlers", ()), getattr(node, "orelse", None))
        for each in (*statements, *filter(None, clauses)):
            self._read(each, inner, tested)

    def enter(
        self, target: cst.CSTNode, iterable: cst.CSTNode, inner: LoopDependence | None
    ) -> LoopDependence:
        link = self.link(iterable)
        self.inner_names += map(_last_name, walk(iterable))
        self._bind(target, LoopDependence.INNER)
        return link | (inner or LoopDependence.NONE) & LoopDependence.TURN

    def add(
        self,
        node: cst.CSTNode,
        to: str,
        value: cst.CSTNode,
        inner: LoopDependence | None,
        tested: LoopDependence = LoopDependence.NONE,
        is_many: bool = False,
    ) -> None:
        parts: dict[str | int, cst.CSTNode] = {0: value}
        if isinstance(value, cst.Dict):
            entries = (each for each in value.elements if isinstance(each, cst.DictElement))
            parts = {_last_name(each.key): each.value for each in entries}
        elif isinstance(value, cst.Tuple | cst.List) and not is_many:
            parts = {index: each.value for index, each in enumerate(value.elements)}
            for each in list(parts.values())[1:]:
                if has_word(name := _last_name(each), "loops", "labels"):
                    parts[name] = each
        # A constant under `if "cat" in folder: ... else: ...` depends on that test.
        links = {key: self.link(each) or tested for key, each in parts.items()}
        self.additions.append(Addition(node, to, links, inner, is_many))

    def link(self, node: cst.CSTNode) -> LoopDependence:
        if isinstance(node, cst.Name):
            return self._links.get(node.value, LoopDependence.NONE)
        if isinstance(node, cst.Attribute):
            return self._member(self.link(node.value), node.attr.value)
        if isinstance(node, cst.Subscript):
            return self._item(node)
        if isinstance(node, cst.Call):
            return self._result(node)
        if isinstance(node, cst.BinaryOperation) and isinstance(node.operator, cst.Multiply):
            if isinstance(node.left, cst.List):
                return self.link(node.left) | LoopDependence.REPEATED
        link = _union(map(self.link, children(node)))
        return link | LoopDependence.DERIVED if link and isinstance(node, cst.Comparison) else link

    @staticmethod
    def _member(owner: LoopDependence, name: str) -> LoopDependence:
        is_own_name = has_word(name, "loops", "own-names") or has_word(name, "loops", "classes")
        return (
            owner | LoopDependence.FIELD
            if LoopDependence.TURN in owner and not is_own_name
            else owner
        )

    def _item(self, node: cst.Subscript) -> LoopDependence:
        owner, key = self.link(node.value), _union(map(self.link, node.slice))
        is_slice = any(isinstance(each.slice, cst.Slice) for each in node.slice)
        if LoopDependence.INNER in key:
            is_of_turn = LoopDependence.TURN in owner and LoopDependence.INNER not in owner
            how = (
                (LoopDependence.CUT if is_slice else LoopDependence.PICKED)
                if is_of_turn
                else LoopDependence.NONE
            )
            return owner | LoopDependence.INNER | how
        if LoopDependence.TURN in key and not owner:
            if has_word(_last_name(node.value), "loops", "class-numbers"):
                return key
            is_of_table = _last_name(node.value) in ("loc", "at") or LoopDependence.DERIVED in key
            return key | (LoopDependence.FIELD if is_of_table else LoopDependence.DERIVED)
        if is_slice:
            return owner and owner | LoopDependence.PARSED
        return self._member(owner, _last_name(node)) if _is_by_text(node) else owner

    def _result(self, node: cst.Call) -> LoopDependence:
        name, given = _last_name(node.func), [self.link(each.value) for each in node.args]
        owner = (
            self.link(node.func.value)
            if isinstance(node.func, cst.Attribute)
            else LoopDependence.NONE
        )
        link = _union([owner, *given])
        if name in ("full", "repeat") and len(given) > 1:
            return given[name == "full"] | LoopDependence.REPEATED
        if name == "range":
            return link | LoopDependence.COUNT
        if has_word(name, "loops", "listings"):
            return link | LoopDependence.LISTING
        if not link or has_word(name, "loops", "own-names"):
            return link
        if name == "get" and LoopDependence.TURN in owner and node.args:
            return self._member(owner, _last_name(node.args[0].value))
        return link | (LoopDependence.PARSED if "split" in name else LoopDependence.DERIVED)

    def _bind(self, target: cst.CSTNode | None, link: LoopDependence) -> None:
        for name in names_in(target) if target else ():
            self._links[name] = (
                self._links.get(name, LoopDependence.NONE) & ~LoopDependence.LISTING | link
            )


def names_in(node: cst.CSTNode) -> list[str]:
    return [each.value for each in walk_suite(node) if type(each) is cst.Name]


def _union(links: Iterable[LoopDependence]) -> LoopDependence:
    found = LoopDependence.NONE
    for each in links:
        found |= each
    return found


def _tests_a_value(test: cst.CSTNode) -> bool:
    return any(type(each) in (cst.SimpleString, cst.Comparison) for each in walk(test))


def _is_by_text(node: cst.Subscript) -> bool:
    key = node.slice[0].slice
    return isinstance(key, cst.Index) and isinstance(key.value, cst.SimpleString)


def _last_name(node: cst.CSTNode) -> str:
    """`labels` in `self.labels`, and in `data["labels"]`."""
    if isinstance(node, cst.Subscript):
        return _last_name(walk(node.slice[0])[-1] if _is_by_text(node) else node.value)
    if isinstance(node, cst.Attribute):
        return node.attr.value
    if isinstance(node, cst.SimpleString):
        return node.raw_value
    return node.value if isinstance(node, cst.Name) else ""

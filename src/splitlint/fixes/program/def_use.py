"""A file's statements in order, and which binding of a name each one sees."""

from __future__ import annotations

import builtins
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import libcst as cst

from splitlint.fixes.program.expressions import callee, elements, listed, name_of
from splitlint.fixes.program.preconditions import known
from splitlint.fixes.program.statements import Statement, declared_in, scan
from splitlint.syntax.descent import walk

Change = tuple[Statement, cst.CSTNode]  # With the target or the call that makes it.
_LASTING = (cst.SimpleStatementLine, cst.FunctionDef, cst.ClassDef, cst.With)
_CLAUSES = ("cases", "handlers", "orelse", "finalbody")


class Outline:
    def __init__(self, body: Sequence[cst.BaseStatement]) -> None:
        self.statements: list[Statement] = []
        self.parents: dict[int, cst.CSTNode] = {}
        self._by_node: dict[int, Statement] = {}
        self.binders: dict[str, list[Statement]] = defaultdict(list)
        self.readers: dict[str, list[tuple[Statement, cst.Name]]] = defaultdict(list)
        self._changers: dict[str, list[Change]] = defaultdict(list)
        self._bindings: dict[object, tuple[Statement | None, list[Statement]]] = {}
        self._all_changers: dict[str, list[Change]] = {}
        self._shared: set[str] = set()  # Declared `global` or `nonlocal` somewhere.
        for node in body:
            self._add(node, None)

    def _add(self, node: Any, parent: Statement | None) -> None:
        statement = self._by_node[id(node)] = Statement(node, len(self.statements), parent)
        self.statements.append(statement)
        scan(statement, self.parents)
        for name in statement.binds:
            self.binders[name].append(statement)
        for read in statement.reads:
            self.readers[read.value].append((statement, read))
        for name, change in statement.changes:
            self._changers[name].append((statement, change))
        if type(node) is cst.SimpleStatementLine:
            for small in node.body:
                if type(small) is cst.Global or type(small) is cst.Nonlocal:
                    self._shared.update(each.name.value for each in small.names)
            return
        if isinstance(getattr(node, "body", None), cst.IndentedBlock):
            for inner in node.body.body:
                self._add(inner, statement)
        statement.last = len(self.statements) - 1
        for field in _CLAUSES:
            clauses = getattr(node, field, None) or ()
            for clause in clauses if isinstance(clauses, Sequence) else [clauses]:
                self._add(clause, parent)

    def parent(self, node: cst.CSTNode) -> cst.CSTNode | None:
        return self.parents.get(id(node))

    def above(self, node: cst.CSTNode) -> Iterator[cst.CSTNode]:
        while (parent := self.parents.get(id(node))) is not None:
            yield (node := parent)

    def statement(self, node: cst.CSTNode) -> Statement:
        """Declines for a node of another file."""
        while (parent := self.parents.get(id(node))) is not None:
            node = parent
        return known(self._by_node.get(id(node)))

    def is_deferred(self, node: cst.CSTNode) -> bool:
        """Whether its statement may run it never, or many times."""
        kinds = cst.Lambda | cst.BaseComp | cst.IfExp
        return any(isinstance(each, kinds) for each in self.above(node))

    @cached_property
    def imports(self) -> list[Statement]:
        return [s for s in self.statements if isinstance(s.small, cst.Import | cst.ImportFrom)]

    def is_taken(self, name: str) -> bool:
        return bool(self.binders.get(name) or self.readers.get(name))

    def is_shared(self, name: str) -> bool:
        return name in self._shared

    def unused_imports(self) -> set[str]:
        return {name for each in self.imports for name in each.binds if name not in self.readers}

    def unbound_names(self) -> set[str]:
        """Those that are read where no binding can have run. Built-in names are left out."""
        return {
            name
            for name, reads in self.readers.items()
            if not hasattr(builtins, name)
            and not all(self._may_be_bound(name, statement) for statement, _ in reads)
        }

    def _may_be_bound(self, name: str, at: Statement) -> bool:
        binders = self.binders.get(name, [])
        if first := next((each for each in binders if each.scope is at.scope), None):
            return (
                may_run_between(first, None, at)
                or name in parameters(at.scope)
                or name in self._shared
            )
        scope = at.scope
        while scope is not None:
            if name in parameters(scope) or any(each.scope is scope.scope for each in binders):
                return True
            scope = scope.scope
        return name in self._shared

    def bindings(self, name: str, at: Statement) -> tuple[Statement | None, list[Statement]]:
        """The last binding that has surely run before `at`, and those that may have run since."""
        if (name, at) not in self._bindings:
            binders = self.binders.get(name, [])
            places = reversed(range(bisect_left(binders, at.index, key=_index)))
            sure = next((binders[each] for each in places if _binds_for(binders[each], at)), None)
            self._bindings[name, at] = sure, self.rebindings(name, sure, at)
        return self._bindings[name, at]

    def rebindings(self, name: str, after: Statement | None, before: Statement) -> list[Statement]:
        """The bindings that may run between two statements."""
        binders = self.binders.get(name, [])
        first, last = (bisect_left(binders, each, key=_index) for each in _between(after, before))
        return [each for each in binders[first:last] if each.scope is before.scope]

    def definition(self, name: str, at: Statement) -> Statement | None:
        """The one statement whose binding `at` sees, which may be a module's only one."""
        if name in self._shared:
            return None
        sure, others = self.bindings(name, at)
        if sure or others or at.scope is None or name in parameters(at.scope):
            return None if others else sure
        outer = [each for each in self.binders.get(name, ()) if each.scope is None]
        return outer[0] if len(outer) == 1 else None

    def value(self, node: cst.CSTNode | None) -> cst.BaseExpression | None:
        """What was assigned to a name; any other expression stands for itself."""
        if not isinstance(node, cst.Name):
            return node if isinstance(node, cst.BaseExpression) else None
        definition = self.definition(node.value, self.statement(node))
        return assigned(definition, node.value) if definition else None

    def is_steady(self, name: str, first: Statement, second: Statement) -> bool:
        """Whether the name holds the same object just before each of the two statements."""
        if name in self._shared or first.scope is not second.scope:
            return False
        early, late = sorted((first, second), key=lambda each: each.index)
        return early is late or not (name in early.binds or self.rebindings(name, early, late))

    def uses(self, name: str, after: Statement) -> list[cst.Name]:
        """Every read that may see what the name holds after this statement."""
        own = [each for each in self.binders.get(name, ()) if each.scope is after.scope]
        later = deque(each for each in own if each.index > after.index)
        found, hidden_until = [], -1
        for statement, read in self.readers.get(name, ()):
            if statement.scope is not after.scope:
                is_seen = self._reaches_into(name, after.scope, statement.scope)
            elif self._may_run_later(read):
                is_seen = True
            elif statement.index > after.index:
                while later and later[0].index < statement.index:
                    hidden_until = max(hidden_until, _reach(later.popleft()))
                is_seen = statement.index > hidden_until
            elif loop := next((each for each in after.loops if each.holds(statement)), None):
                # At the loop's next turn.
                sure = self.bindings(name, statement)[0]
                is_seen = sure is None or not loop.holds(sure)
            else:
                is_seen = False
            if is_seen:
                found.append(read)
        return found

    def _may_run_later(self, read: cst.Name) -> bool:
        """`peek = lambda: X[0]` reads `X` when it is called. `df.apply` calls its own at once."""
        for each in self.above(read):
            if isinstance(each, cst.Lambda):
                given = self.parent(each)
                name = callee(self.parent(given)) if isinstance(given, cst.Arg) else ""
                if not name[:1].islower() or name in ("append", "partial"):
                    return True
        return False

    def _reaches_into(self, name: str, outer: Statement | None, inner: Statement | None) -> bool:
        while inner is not None and inner is not outer:
            is_own = name in parameters(inner) or any(
                each.scope is inner for each in self.binders.get(name, ())
            )
            if is_own and name not in self._shared:
                return False
            inner = inner.scope
        return inner is outer

    def changes(self, name: str, after: Statement | None, before: Statement) -> list[Change]:
        """What may change the name's object in place between two statements, by any route."""
        if name not in self._all_changers:
            own = [pair for alias in self.aliases(name) for pair in self._changers.get(alias, ())]
            own += self._changers_by_call.get(name, ())
            self._all_changers[name] = sorted(own, key=_first_index)
        changes = self._all_changers[name]
        first, last = (bisect_left(changes, n, key=_first_index) for n in _between(after, before))
        return [pair for pair in changes[first:last] if pair[0].scope is before.scope]

    @cached_property
    def _changers_by_call(self) -> dict[str, list[Change]]:
        """What the file's own functions change of their arguments and of the module's names."""
        found: dict[str, list[Change]] = defaultdict(list)
        for function in self.statements:
            if not isinstance(function.node, cst.FunctionDef):
                continue
            body, own = self.statements[function.index : function.last + 1], parameters(function)
            changes = [pair for inner in body for pair in inner.changes]
            local = {name for inner in body for name in inner.binds} - self._shared
            for statement, read in (
                self.readers.get(function.node.name.value, ()) if changes else ()
            ):
                call = self.parent(read)
                given = set(map(name_of, walk(call))) if isinstance(call, cst.Call) else set()
                for changed, change in changes:
                    for name in given if changed in own else {changed} - local:
                        found[name].append((statement, change))
        return found

    def is_own_function(self, call: object) -> bool:
        """Whether this is a call of a function that the file defines."""
        binders = self.binders.get(name_of(getattr(call, "func", None)), ())
        return any(isinstance(each.node, cst.FunctionDef) for each in binders)

    def aliases(self, name: str) -> list[str]:
        """Itself, and the other names through which its object may be at hand."""
        found = [name]
        for each in found:
            found += [alias for alias in self._holders.get(each, ()) if alias not in found]
        return found

    @cached_property
    def _holders(self) -> dict[str, set[str]]:
        """For each name, the others through which its object is at hand: `for d in [a, b]`."""
        holders: dict[str, set[str]] = defaultdict(set)
        for statement in (each for each in self.statements if each.binds):
            target, value = statement.target, statement.value
            if isinstance(statement.node, cst.For):
                target, value = statement.node.target, statement.node.iter
            elif name_of(target) and name_of(value):
                holders[name_of(target)].add(name_of(value))
            if name_of(target):
                for held in filter(None, map(name_of, listed(value))):
                    holders[held].add(name_of(target))
        return holders


def assigned(statement: Statement, name: str) -> cst.BaseExpression | None:
    """The expression that `name = ...` or `name, other = ..., ...` gives to the name."""
    target, value = statement.target, statement.value
    if name_of(target) == name:
        return value
    targets, values = [name_of(each) for each in elements(target)], elements(value)
    return values[targets.index(name)] if name in targets and len(targets) == len(values) else None


def parameters(scope: Statement | None) -> list[str]:
    if scope is None or not isinstance(scope.node, cst.FunctionDef):
        return []
    return [each.name.value for each in declared_in(scope.node.params)]


def may_run_between(statement: Statement, after: Statement | None, before: Statement) -> bool:
    return statement.index in range(*_between(after, before))


def _between(after: Statement | None, before: Statement) -> tuple[int, int]:
    """A range of indexes. It takes in the whole of a loop that only `before` is in."""
    ends = [loop.last + 1 for loop in before.loops if after is None or not loop.holds(after)]
    return after.index + 1 if after else 0, max([before.index, *ends])


def _reach(binder: Statement) -> int:
    """The index of the last statement that can count on this binding."""
    if isinstance(binder.node, _LASTING):
        return binder.block_end
    return binder.last


def _binds_for(binder: Statement, at: Statement) -> bool:
    return binder.scope is at.scope and binder.index < at.index <= _reach(binder)


def _index(statement: Statement) -> int:
    return statement.index


def _first_index(change: Change) -> int:
    return change[0].index

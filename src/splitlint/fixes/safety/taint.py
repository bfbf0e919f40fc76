"""Carries the mark of a changed value through variables, changes in place and functions."""

from __future__ import annotations

from enum import Enum, Flag, auto
from typing import NamedTuple

import libcst as cst

from splitlint.fixes.program.callers import calls_of
from splitlint.fixes.program.column_access import may_touch
from splitlint.fixes.program.def_use import assigned, parameters
from splitlint.fixes.program.expressions import (
    Expression,
    argument,
    callee,
    has_stars,
    name_of,
    positional,
    receiver,
)
from splitlint.fixes.program.preconditions import as_a, known, require
from splitlint.fixes.program.script import Script
from splitlint.fixes.program.statements import Statement

_HOLDERS = cst.Element | cst.DictElement | cst.Assign | cst.AnnAssign
_PIPELINES = ("Pipeline", "make_pipeline")
# They give an object that something else holds too.
_LOOKUPS = ("fit", "get", "items", "values", "zip", "enumerate", "set_params")


class Kind(Enum):
    VALUE = auto()  # A table, a statistic, a model, or what a score has chosen.
    LEARNED = auto()  # Such as `coef_`. It may only be shown.
    PREDICTION = auto()  # It may be shown only if it is also scored.
    SCORE = auto()  # It is meant to change, and may go anywhere.


class Aspect(Flag):
    """What may differ about a changed value besides its numbers."""

    NONE = 0
    ROWS = auto()
    COLUMNS = auto()
    RANGE = auto()  # A held-out row may now lie below the minimum.
    SHAPE = ROWS | COLUMNS


class Taint(NamedTuple):
    kind: Kind
    changes: Aspect = Aspect.NONE
    predicted_by: cst.Call | None = None

    def and_also(self, aspect: Aspect) -> Taint:
        return self._replace(changes=self.changes | aspect)

    @property
    def as_value(self) -> Taint:
        return Taint(Kind.VALUE, self.changes)


SCORE = Taint(Kind.SCORE)


class Propagation:
    """Carries a taint through variables, changes in place and the file's own functions."""

    def __init__(self, script: Script) -> None:
        self._script, self._outline = script, script.outline
        self._seen: set[tuple[object, ...]] = set()
        self.pending: list[tuple[cst.CSTNode, Taint]] = []

    def add(self, node: cst.CSTNode, taint: Taint) -> None:
        if self._is_new(node, taint):
            self.pending.append((node, taint))

    def _is_new(self, *key: object) -> bool:
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def assign(self, target: Expression, taint: Taint) -> None:
        statement = self._outline.statement(target)
        if isinstance(target, cst.Tuple | cst.List):
            for each in target.elements:
                self.assign(each.value, taint)
        elif isinstance(target, cst.Name):
            self._require_private(target.value, statement.scope, statement, taint)
            for read in self._outline.uses(target.value, statement):
                self.add(read, taint)
        else:
            self.mutate(target, taint, written=target)

    def rebind_before(self, name: str, statement: Statement, taint: Taint) -> None:
        """For a line that the edit inserts: `df = df.sort_values("date")`."""
        self._require_private(name, statement.scope, statement, taint)
        own = (read for read in statement.reads if read.value == name)
        for read in (*own, *self._outline.uses(name, statement)):
            self.add(read, taint)

    def mutate(self, node: Expression, taint: Taint, written: Expression | None = None) -> None:
        """For an object that is changed in place. `written` may name the columns that change."""
        owner = node
        while isinstance(owner, cst.Attribute | cst.Subscript):
            owner = owner.value
        if isinstance(owner, cst.Name):
            self._mutate(owner.value, self._outline.statement(node), taint, written)
        else:  # `make_pipeline(scaler, model).fit(X, y)`
            for read in self._sources(owner):
                self.mutate(read, taint)

    def _mutate(self, name: str, at: Statement, taint: Taint, written: Expression | None) -> None:
        if not self._is_new(name, at, taint, written):
            return
        outline, scope = self._outline, at.scope
        sure, others = outline.bindings(name, at)
        made = [each for each in (sure, *others) if each]
        if sure is None and name in parameters(scope):
            self._mutate_argument(name, known(scope), taint)
        elif not made:  # A function changes a variable of the module.
            made = [each for each in outline.binders.get(name, ()) if each.scope is None]
            require(made)
        later = [*outline.uses(name, at)]  # In a fixed order, as the first refusal is the reason.
        for binder in made:
            require(not isinstance(binder.small, cst.Import | cst.ImportFrom))
            self._require_private(name, binder.scope, at, taint)
            reads = outline.uses(name, binder)
            # What took the object earlier sees the change too: `bundle = {"model": model}`.
            later += (r for r in reads if binder.scope is not scope or self._is_held(r))
            value = getattr(binder.node, "iter", None) or assigned(binder, name) or binder.value
            for read in self._sources(value):
                self._mutate(read.value, binder, taint, written)
        for read in later:
            user = known(outline.parent(read))
            is_column = isinstance(user, cst.Subscript) and user.value is read
            if not (written and is_column) or may_touch(written, user):
                self.add(read, taint)

    def _is_held(self, read: cst.Name) -> bool:
        parent = known(self._outline.parent(read))
        if isinstance(parent, cst.Arg):
            name = callee(self._outline.parent(parent))
            return name[:1].isupper() or name in (*_PIPELINES, "append", "dict")
        return isinstance(parent, _HOLDERS)

    def _sources(self, value: Expression | None) -> list[cst.Name]:
        """The variables whose objects the value may be, or hold."""
        outline = self._outline
        if isinstance(value, cst.Call):
            if callee(value) not in (*_PIPELINES, *_LOOKUPS) and not outline.is_own_function(value):
                return []
            given = [] if callee(value) == "fit" else [arg.value for arg in value.args]
            owner = receiver(value) if callee(value) in _LOOKUPS else None
            return [read for each in (owner, *given) for read in self._sources(each)]
        if isinstance(value, cst.List | cst.Tuple | cst.Dict):
            return [read for each in value.elements for read in self._sources(each.value)]
        if isinstance(value, cst.IfExp):
            return self._sources(value.body) + self._sources(value.orelse)
        if isinstance(value, cst.Subscript | cst.Attribute):
            return [] if self._script.form(value) == "pandas" else self._sources(value.value)
        is_variable = isinstance(value, cst.Name) and value.value not in ("None", "True", "False")
        return [as_a(cst.Name, value)] if is_variable else []

    def _mutate_argument(self, name: str, function: Statement, taint: Taint) -> None:
        calls = self._all_calls(function)
        position = parameters(function).index(name)
        for call in calls:
            require(not has_stars(call))
            self.mutate(known(argument(call, position, name)), taint)

    def _all_calls(self, function: Statement) -> list[cst.Call]:
        require(function.node.name.value not in self._script.others.names_in_users)
        calls = calls_of(self._outline, function)
        require(calls)
        return calls

    def _require_private(
        self, name: str, scope: Statement | None, at: Statement, taint: Taint
    ) -> None:
        """Declines for a variable that code out of sight may read."""
        require(not self._outline.is_shared(name))
        require(taint is SCORE or name not in self._script.words_outside_outline)
        require(scope is None or isinstance(scope.node, cst.FunctionDef))
        if scope is None and taint is not SCORE and not self._runs_only_as_script(at):
            is_read = name in self._script.others.names_in_users
            require(not is_read, f"the edit would change `{name}`, which another module may import")

    def _runs_only_as_script(self, statement: Statement) -> bool:
        tests = (each.node.test for each in statement.enclosing() if type(each.node) is cst.If)
        codes = (self._script.file.code(test).replace("'", '"') for test in tests)
        return '__name__ == "__main__"' in codes

    def give_back(self, statement: Statement, taint: Taint) -> None:
        """Only a score may be returned."""
        require(taint is SCORE)
        function = known(statement.scope)
        require(function.scope is None)
        for _, read in self._outline.readers.get(function.node.name.value, ()):
            call = self._outline.parent(read)
            self.add(call if isinstance(call, cst.Call) else read, taint)

    def pass_to(self, call: cst.Call, given: cst.Arg, taint: Taint) -> None:
        """For a call of the file's own function."""
        function = known(self._outline.definition(callee(call), self._outline.statement(call)))
        require(isinstance(function.node, cst.FunctionDef) and not function.node.decorators)
        declared = function.node.params
        require(not (has_stars(call) or isinstance(declared.star_arg, cst.Param)))
        names = dict(zip(positional(call), parameters(function), strict=False))
        name = name_of(given.keyword) or names.get(given.value, "")
        require(name in parameters(function) and not declared.star_kwarg)
        for statement, read in self._outline.readers.get(name, ()):
            if function.holds(statement) and statement is not function:
                self.add(read, taint)

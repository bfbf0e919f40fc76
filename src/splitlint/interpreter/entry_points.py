"""Runs a file as the main program, and then whatever in it nobody called."""

from __future__ import annotations

from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from splitlint.domain.doubts import Reason, doubt
from splitlint.domain.guards import ALWAYS
from splitlint.domain.rows import Provenance, Source
from splitlint.domain.sites import Site
from splitlint.hints.callee_names import is_test_file, is_test_function
from splitlint.hints.row_names import purpose, stem
from splitlint.interpreter.branches import each_case
from splitlint.interpreter.calling_order import callers_first, in_order_of_use
from splitlint.interpreter.calls import Calls
from splitlint.interpreter.imports import module_at, run_module
from splitlint.interpreter.machine import Frame, dispatch_table
from splitlint.interpreter.objects import Call, Class, Function, Instance, Scope
from splitlint.interpreter.values import Const, Returned, Value, operand

if TYPE_CHECKING:
    from splitlint.syntax.parsed import ParsedFile

# Expressions that a file may evaluate: a floor, and a share that grows with its length.
_STEPS = 400_000
_STEPS_PER_CHARACTER = 4
# What unit tests call is entered on its own too, where the file that defines it is checked.
_STEPS_FOR_TESTS = 1_500


class Interpreter(Calls):
    evaluators = dispatch_table(Calls, "evaluate_")
    runners = dispatch_table(Calls, "run_")

    def run_script(self, file: ParsedFile, *, for_its_files: bool = False) -> None:
        steps = _STEPS + _STEPS_PER_CHARACTER * len(file.document.text)
        self.steps_granted += steps
        self.steps_left += steps
        module_at(self, file.path).scope = scope = Scope()
        self.script = file.path
        with self.semantics.deferring():
            run_module(self, file, scope, "__main__")
        self.frame = Frame(file, scope)
        own = [each for each in self.defined if _is_top_level(each, file, scope)]
        own = [each for each in own if self._has_uncalled_code(each)]
        leading = self.workspace.leading_names(file.path, or_to_files=for_its_files) if own else ()
        tests_end = self.steps_taken + _STEPS_FOR_TESTS
        for defined in callers_first([each for each in own if _leads(each, leading)]):
            if is_test_file(file.path) and self.steps_taken > tests_end:
                break
            if self._has_uncalled_code(defined):
                with self._aside(), self.semantics.deferring():
                    if isinstance(defined, Class):
                        self._enter_class(defined)
                    else:
                        self._enter(defined)

    def _has_uncalled_code(self, defined: Function | Class) -> bool:
        if isinstance(defined, Class):
            return bool(self._uncalled_methods(defined))
        return defined.node not in self.called

    @contextmanager
    def _aside(self) -> Iterator[None]:
        """What one entry point does is not seen by the next."""
        path, snapshot = self.path, self.journal.snapshot()
        outer = path.guard, path.case
        path.guard, path.case = ALWAYS, None
        path.diagram.renew()
        yield
        path.guard, path.case = outer
        self.journal.restore(snapshot)

    def _enter(self, function: Function, instance: Instance | None = None) -> None:
        args = [instance] if instance and function.binding != "static" else []
        call = self._unseen_call(function)._replace(args=[*args])
        reason = Reason.UNIT_TEST if _is_unit_test(function) else Reason.UNCALLED
        with self.trace.doubting(doubt(reason, call.site, function.name)):
            result = self.call_function(function, call, is_entry=True)
            self._export(function, result, instance)

    def _export(self, function: Function, result: Value, instance: Instance | None) -> None:
        """What an entry point returns, and what it keeps on `self`, is for its unseen caller."""
        site = Site(function.file, getattr(function.node, "name", function.node))
        # `load_train_data()` and `load_test_data()` give one part each.
        name = function.name if purpose(function.name) else ""
        outlet = (function.owner, stem(name)) if name else function
        if type(result) is not Const:
            each_case(self, lambda: self.semantics.export(operand(result), name, outlet, site))
        if instance and any(map(purpose, instance.scope.cells)):
            each_case(self, lambda: self.semantics.export(instance, "", instance, site))

    def _unseen_call(self, function: Function) -> Call:
        """Defaults and telling names count, unless a caller in another file may overrule them."""
        site, name = Site(function.file, function.node), function.name
        named = [
            each.name.value for each in function.node.params.params if purpose(each.name.value)
        ]
        if name == "__init__" and function.owner:
            name = function.owner.name
        if not (named or function.defaults) or not self.workspace.is_called_elsewhere(
            name, site.file.path
        ):
            return Call(site, [], {})
        given: dict[str, Value] = {}
        for each in named:
            source = Source(site, provenance=Provenance.PARAMETER)
            given[each] = Returned(None, site=site, source=source)
        return Call(site, [], given, is_open=True)

    def _uncalled_methods(self, cls: Class) -> list[Function]:
        methods = (cell.content for cell in cls.scope.cells.values())
        return [
            each
            for each in methods
            if isinstance(each, Function)
            and each.node not in self.called
            and each.name not in ("forward", "call")
        ]

    def _enter_class(self, cls: Class) -> None:
        """Calls its unused methods in turn on one instance, as a user of the class would."""
        instance = Instance(cls, Call(cls.site, [], {}))
        if self.semantics.adopt(instance):
            if isinstance(initialiser := cls.find("__init__"), Function):
                self._enter(initialiser, instance)
            for method in in_order_of_use(self._uncalled_methods(cls)):
                if method.node not in self.called:
                    self._enter(method, instance)


def _leads(defined: Function | Class, leading: Container[str]) -> bool:
    members = defined.scope.cells if isinstance(defined, Class) else ()
    return defined.name in leading or any(name in leading for name in members)


def _is_top_level(defined: Function | Class, file: ParsedFile, scope: Scope) -> bool:
    if isinstance(defined, Class):
        return defined.site.file is file
    return defined.file is file and defined.owner is None and defined.closure is scope


def _is_unit_test(uncalled: Function) -> bool:
    """As pytest would collect it."""
    return is_test_function(uncalled.name) and is_test_file(uncalled.file.path)

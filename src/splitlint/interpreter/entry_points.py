"""Runs a file as the main program, and then whatever in it nobody called."""

from __future__ import annotations

from typing import TYPE_CHECKING

from splitlint.domain.rows import Provenance, Source
from splitlint.domain.sites import Site
from splitlint.hints.words import is_test_file, purpose
from splitlint.interpreter.calls import Calls
from splitlint.interpreter.imports import run_module
from splitlint.interpreter.machine import Frame, dispatch_table
from splitlint.interpreter.objects import Call, Class, Function, Instance, Module, Scope
from splitlint.interpreter.values import Unknown, Value

if TYPE_CHECKING:
    from splitlint.syntax.parsed import ParsedFile

# Expressions that a file may evaluate: a floor, and a share that grows with its length.
_STEPS = 400_000
_STEPS_PER_CHARACTER = 4


class Interpreter(Calls):
    evaluators = dispatch_table(Calls, "evaluate_")
    runners = dispatch_table(Calls, "run_")

    def run_script(self, file: ParsedFile) -> None:
        steps = _STEPS + _STEPS_PER_CHARACTER * len(file.document.text)
        self.steps_granted += steps
        self.steps_left += steps
        module = Module(file.path)
        module.scope = scope = Scope()
        self.modules.setdefault(file.path, module)
        start = len(self.defined)
        run_module(self, file, scope, "__main__")
        outer, self.frame = self.frame, Frame(file, scope)
        # Callers tend to follow what they call, so the last definition goes first.
        for defined in reversed(self.defined[start:]):
            if isinstance(defined, Class):
                if defined.site.file is file:
                    self._enter_class(defined)
            elif defined.file is file and defined.owner is None and defined.closure is scope:
                self._enter(defined)
        self.frame = outer

    def _enter(self, function: Function, instance: Instance | None = None) -> None:
        if function.node in self.called:
            return
        args = [instance] if instance and function.binding != "static" else []
        call = self._unseen_call(function)._replace(args=[*args])
        if instance is None:
            self.journal.begin()
        outer, self.is_in_unit_test = self.is_in_unit_test, _is_unit_test(function)
        self.call_function(function, call, is_entry=True)
        self.is_in_unit_test = outer
        if instance is None:
            self.journal.roll_back()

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
            given[each] = unknown = Unknown(site=site)
            unknown.source = Source(site, provenance=Provenance.PARAMETER)
        return Call(site, [], given, is_open=True)

    def _enter_class(self, cls: Class) -> None:
        """Calls its unused methods in turn on one instance, as a user of the class would."""
        methods = [
            cell.content
            for cell in cls.scope.cells.values()
            if isinstance(cell.content, Function) and cell.content.node not in self.called
        ]
        methods = [each for each in methods if each.name not in ("forward", "call")]
        if not methods:
            return
        self.journal.begin()
        instance = Instance(cls, Call(cls.site, [], {}))
        if self.semantics.adopt(instance):
            if isinstance(initialiser := cls.find("__init__"), Function):
                call = self._unseen_call(initialiser)._replace(args=[instance])
                self.call_function(initialiser, call, is_entry=True)
            for method in sorted(methods, key=_last_if_private):
                self._enter(method, instance)
        self.journal.roll_back()


def _is_unit_test(uncalled: Function) -> bool:
    """As pytest would collect it."""
    return uncalled.name.startswith("test") and is_test_file(uncalled.file.path)


def _last_if_private(method: Function) -> tuple[bool, bool]:
    """Drivers such as `run` go first, so that their helpers get real arguments."""
    is_driver = method.name.startswith(("run", "main", "execute", "initiate"))
    return method.name.startswith("_"), not is_driver

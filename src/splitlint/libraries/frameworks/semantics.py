"""Where the interpreter's questions are about frameworks, or about code that a string names."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from splitlint.domain.sites import Site
from splitlint.interpreter.journal import Cell
from splitlint.interpreter.objects import Bound, Call, Instance
from splitlint.interpreter.values import Const, LibraryName, Seq, Unknown, Value, constant
from splitlint.libraries.dispatch.attributes import AttributeAccess
from splitlint.libraries.dispatch.user_classes import Instances
from splitlint.libraries.estimators.models import PlainObject
from splitlint.libraries.estimators.trainers import members_of
from splitlint.libraries.frameworks import reflection
from splitlint.libraries.frameworks.executors import RESULT_METHODS
from splitlint.libraries.frameworks.flows import Branches, Flow
from splitlint.libraries.frameworks.graph_runs import run_declared
from splitlint.libraries.frameworks.reflection import Namespace
from splitlint.libraries.frameworks.stages import arguments_of_script
from splitlint.libraries.library_objects import object_of
from splitlint.libraries.scoring.metrics import Scorer
from splitlint.libraries.specs.roles import Role


class Wired(AttributeAccess, Instances):
    @contextmanager
    def deferring(self) -> Iterator[None]:
        wiring = self.context.wiring
        outer, wiring.graphs = wiring.graphs, Cell((), born=0)
        yield
        if wiring.graphs.alternatives or wiring.graphs.content:
            run_declared(self.context)
        wiring.graphs = outer

    def decorate(self, decorator: Value, call: Call) -> Value | None:
        maker = decorator.callee if type(decorator) is Bound else decorator
        is_modelled = self._role_of(maker) in (Role.TASK, Role.ASSET)
        return self.context.machine.call(decorator, call) if is_modelled else None

    def command_line(self) -> list[Value] | None:
        return arguments_of_script(self.context)

    def call(self, callee: Value, call: Call) -> Value:
        plain = (
            reflection.FUNCTIONS.get(callee.qualified or "")
            if type(callee) is LibraryName
            else None
        )
        return (plain and plain(self.context.machine, call)) or super().call(callee, call)

    def call_method(self, receiver: Value, name: str, call: Call) -> Value:
        result = None
        if type(receiver) is Namespace and name == "get" and call.args:
            result = self.item(receiver, call.args[0], call.site)
        elif name in RESULT_METHODS and self.context.wiring.has_futures and not call.args:
            result = None if object_of(receiver, Scorer) else receiver
        elif name in ("run_line_magic", "magic"):
            result = reflection.run_magic(self.context.machine, call)
        return result or super().call_method(receiver, name, call)

    def attribute(self, owner: Value, name: str, site: Site) -> Value:
        if name == "argv" and type(owner) is LibraryName and owner.qualified == "sys":
            if (arguments := self.command_line()) is not None:
                return Seq([Const(self.context.machine.script.name), *arguments])
        if type(owner) is PlainObject and name in (members := members_of(owner)):
            return members[name]
        if type(owner) is Branches and name in owner.by_name:
            return owner.by_name[name]
        return super().attribute(owner, name, site)

    def item(self, owner: Value, key: Value, site: Site) -> Value:
        if type(owner) is Namespace:
            return owner.get(self.context.machine, key) or Unknown(site=site)
        if type(owner) is LibraryName and owner.qualified == "sys.modules":
            return reflection.loaded_module(self.context.machine, key) or Unknown(site=site)
        return super().item(owner, key, site)

    def set_item(self, owner: Value, key: Value, value: Value | None, site: Site) -> None:
        if type(owner) is not Namespace:
            super().set_item(owner, key, value, site)
        elif value and isinstance(name := constant(key), str):
            self.context.machine.semantics.name(value, name)
            self.context.write(owner.scope.cell(name), value)

    def adopt(self, instance: Instance) -> bool:
        for base in instance.cls.foreign_bases():
            if self._role_of(base) is Role.FLOW:
                instance.delegate = flow = self.call(base, instance.call)
                if isinstance(flow, Flow):
                    flow.run(instance)
                return False
        return super().adopt(instance)

    def _role_of(self, value: Value) -> Role | None:
        name = value.qualified if type(value) is LibraryName else None
        model = self.context.catalogue.call(name) if name else None
        return model.role if model else None

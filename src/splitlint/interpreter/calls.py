"""Calls and attributes: following the project's own functions, classes and modules."""

from __future__ import annotations

from collections.abc import Hashable

import libcst as cst

from splitlint.domain.doubts import Cap
from splitlint.domain.sites import Site
from splitlint.interpreter.branches import land
from splitlint.interpreter.effort import IDLE_STEPS, REPEATS
from splitlint.interpreter.imports import module_attribute
from splitlint.interpreter.machine import Exit, Frame
from splitlint.interpreter.objects import (
    Bound,
    Call,
    Class,
    Factory,
    Function,
    Instance,
    Module,
    Scope,
    Super,
)
from splitlint.interpreter.python import containers, file_paths
from splitlint.interpreter.python.stdlib import FUNCTIONS
from splitlint.interpreter.recursion import descends
from splitlint.interpreter.statements import Statements
from splitlint.interpreter.values import (
    HALTED,
    NONE,
    Const,
    Dict,
    Returned,
    Seq,
    Text,
    Unknown,
    Value,
    facts_of,
    key_of,
    operand,
    picked,
    text_of,
)

_DEPTH = Cap(40, "calls inside each other")


class Calls(Statements):
    def call(self, callee: Value, call: Call) -> Value:
        return operand(self._call(callee, call))

    def call_method(self, receiver: Value, name: str, call: Call) -> Value:
        return operand(self._call_method(receiver, name, call))

    def attribute(self, owner: Value, name: str, site: Site) -> Value:
        return operand(self.get_attribute(owner, name, site))

    def invoke(self, target: Value, method: str | None, call: Call) -> Value:
        return self._call_method(target, method, call) if method else self._call(target, call)

    def _call(self, callee: Value, call: Call) -> Value:
        if isinstance(callee, Function):
            return self.call_function(callee, call)
        if isinstance(callee, Bound):
            args, kwargs = [*callee.args, *call.args], {**callee.kwargs, **call.kwargs}
            return self._call(callee.callee, call._replace(args=args, kwargs=kwargs))
        if isinstance(callee, Class):
            return self.instantiate(callee, call)
        if isinstance(callee, Instance):
            return self._call_method(callee, "__call__", call)
        call = call.resolved()
        if isinstance(callee, Unknown):
            plain = FUNCTIONS.get(callee.qualified or "")
            if plain and (result := plain(self, call)):
                return result
        return self.semantics.call(callee, call)

    def _call_method(self, receiver: Value, name: str, call: Call) -> Value:
        if isinstance(receiver, Instance):
            if result := self.semantics.call_instance(receiver, name, call):
                return result
            return self.call_own_method(receiver, name, call)
        if isinstance(receiver, Super):
            return self.call_own_method(receiver.instance, name, call, after=receiver.after)
        if isinstance(receiver, (Module, Class)) or (
            isinstance(receiver, Unknown) and receiver.qualified and not receiver.became
        ):
            return self._call(self.attribute(receiver, name, call.site), call)
        call = call.resolved()
        if name in file_paths.METHODS and text_of(receiver) is not None:
            on_path = call._replace(args=[receiver, *call.args])
            return file_paths.METHODS[name](self, on_path) or Unknown()
        plain = containers.call_method(self, receiver, name, call)
        return plain or self.semantics.call_method(receiver, name, call)

    def call_own_method(
        self, instance: Instance, name: str, call: Call, after: Class | None = None
    ) -> Value:
        found = (None if after else instance.scope.get(name)) or instance.cls.find(name, after)
        if found is None:
            return self.semantics.call_method(instance, name, call.resolved())
        if found is instance:
            return Unknown()
        return self._call(operand(self._bound(found, instance, name, call.site)), call)

    def get_attribute(self, owner: Value, name: str, site: Site) -> Value:
        if isinstance(owner, Module):
            return module_attribute(self, owner, name)
        if name == "__name__" and isinstance(owner, (Function, Class)):
            return Const(owner.name)
        if isinstance(owner, Class):
            found = owner.find(name)
            if isinstance(found, Function) and found.binding == "class":
                return Bound(found, [owner])
            return found or self.semantics.attribute(owner, name, site)
        if isinstance(owner, Super):
            owner = owner.instance
        if isinstance(owner, Instance):
            if (cell := owner.scope.cells.get(name)) and cell.content:
                return cell.content
            if found := owner.cls.find(name):
                return self._bound(found, owner, name, site)
        if isinstance(owner, (Const, Text)):
            return file_paths.attribute(owner, name)
        return self.semantics.attribute(owner, name, site)

    def _bound(self, found: Value, instance: Instance, name: str, site: Site) -> Value:
        if not isinstance(found, Function) or instance.scope.get(name) is found:
            return found
        if found.binding == "property":
            return self.call_function(found, Call(site, [instance], {}))
        if found.binding == "static":
            return found
        return Bound(found, [instance.cls if found.binding == "class" else instance])

    def instantiate(self, cls: Class, call: Call) -> Instance:
        self.called.add(cls.site.node)
        if cls.foreign_bases() or cls.find("__getitem__"):  # Libraries read its arguments.
            call = call.resolved()
        instance = Instance(cls, call)
        if not self.semantics.adopt(instance):
            return instance
        if cls.find("__init__"):
            self.call_own_method(instance, "__init__", call)
            return instance
        given = dict(zip(cls.fields, call.args, strict=False)) | call.kwargs
        for name in cls.fields:
            if name not in given and isinstance(default := cls.find(name), Factory):
                given[name] = self.call(default.make, call.passing())
        for name, value in given.items():
            self.store(instance.scope, name, value)
        if cls.find("__post_init__"):
            self.call_own_method(instance, "__post_init__", call.passing())
        return instance

    def call_function(self, function: Function, call: Call, *, is_entry: bool = False) -> Value:
        if function.results is None:
            return self._run_function(function, call, is_entry)
        arguments = (*call.kwargs, *map(key_of, call.values))
        if arguments not in function.results:
            function.results[arguments] = self._run_function(function, call, is_entry)
        return function.results[arguments]

    def _run_function(self, function: Function, call: Call, is_entry: bool) -> Value:
        node = function.node
        self.called.add(node)
        effort, steps = self.effort, self.steps_taken
        allowance = effort.allowance
        caps = self.trace.note(_DEPTH.doubts(len(self.stack), call.site))
        if effort.is_spent(steps):
            caps |= IDLE_STEPS.doubts(steps, call.site)
        if repeated := REPEATS.doubts(effort.repeats(function, call, steps), call.site):
            caps |= self.trace.note(repeated)
            if effort.leads(function):
                self.trace.skipped_modelling |= repeated
        is_endless = function in self.stack and not descends(self.frame, function, call)
        if caps or is_endless or not self.has_steps(call.site):
            values = call.resolved().values
            facts = facts_of(values)
            return Returned(
                function.name,
                facts | caps if facts or not allowance else facts,
                inputs=tuple(values),
            )
        effort.enter(function, steps)
        arguments = self._match_arguments(function, call)
        outer, path, scope = self.frame, self.path, Scope(function.closure)
        frame = self.frame = Frame(function.file, scope, None if is_entry else call.site, function)
        # What the body reads is no reason to run the whole call again.
        guard, case, path.case = path.guard, path.case, None
        self.stack.append(function)
        for name, (where, value) in arguments.items():
            self.bind(name, value or Unknown(site=self.site(where), name=name))
        ended: Exit | None
        if isinstance(node, cst.Lambda):
            ended = self.leave(Exit.RETURN, self.evaluate(node.body))
        elif (ended := self.run_block(node.body.body)) is None:
            self.leave(Exit.RETURN, NONE)
        returns = frame.jumps[Exit.RETURN]
        has_closure = any(isinstance(each.value, Function) for each in returns)
        result = land(self, returns, None if has_closure else scope) if returns else None
        path.guard = guard  # To carry every check that it passed would make guards grow.
        self.stack.pop()
        effort.leave(function, allowance, self.steps_taken)
        effort.charge(function, call, self.steps_taken - steps)
        self.frame, path.case = outer, case
        if frame.yields:
            items = (operand(value) for value, _ in frame.yields)
            return Seq(items, is_open=any(in_loop for _, in_loop in frame.yields))
        # One that seems to raise on every path may have been misread, so its caller goes on.
        return result or (HALTED if ended is Exit.HALT else Unknown())

    def _match_arguments(
        self, function: Function, call: Call
    ) -> dict[str, tuple[cst.Name, Value | None]]:
        """Each parameter's node and value, which is None where the caller's is not known."""
        parameters = function.node.params
        positional = [*parameters.posonly_params, *parameters.params]
        kwargs = dict(call.kwargs)
        matched: dict[str, tuple[cst.Name, Value | None]] = {}
        for position, each in enumerate([*positional, *parameters.kwonly_params]):
            name = each.name.value
            if position < min(len(call.args), len(positional)):
                value: Value | None = call.args[position]
            else:
                value = kwargs.pop(name, None if call.is_open else function.defaults.get(name))
            matched[name] = each.name, value
        if isinstance(rest := parameters.star_arg, cst.Param):
            extra = Seq(map(picked, call.args[len(positional) :]), "tuple", call.is_open)
            matched[rest.name.value] = rest.name, extra
        if named := parameters.star_kwarg:
            entries: dict[Hashable, Value] = {name: picked(each) for name, each in kwargs.items()}
            if call.is_open:
                entries[Unknown()] = Unknown()
            matched[named.name.value] = named.name, Dict(entries)
        return matched

"""Calls and attributes: following the project's own functions, classes and modules."""

from __future__ import annotations

import libcst as cst

from splitlint.domain.sites import Site
from splitlint.interpreter.branches import choose
from splitlint.interpreter.imports import module_attribute
from splitlint.interpreter.machine import Frame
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
from splitlint.interpreter.python import containers
from splitlint.interpreter.python.stdlib import FUNCTIONS
from splitlint.interpreter.statements import Statements
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    Seq,
    Text,
    Unknown,
    Value,
    facts_of,
    key_of,
)

_DEEPEST_CALL = 40


class Calls(Statements):
    def call(self, callee: Value, call: Call) -> Value:
        if isinstance(callee, Function):
            return self.call_function(callee, call)
        if isinstance(callee, Bound):
            args, kwargs = [*callee.args, *call.args], {**callee.kwargs, **call.kwargs}
            return self.call(callee.callee, call._replace(args=args, kwargs=kwargs))
        if isinstance(callee, Class):
            return self.instantiate(callee, call)
        if isinstance(callee, Instance):
            return self.call_method(callee, "__call__", call)
        if isinstance(callee, Unknown):
            plain = FUNCTIONS.get(callee.qualified or "")
            if plain and (result := plain(self, call)):
                return result
        return self.semantics.call(callee, call)

    def call_method(self, receiver: Value, name: str, call: Call) -> Value:
        if isinstance(receiver, Instance):
            if result := self.semantics.call_instance(receiver, name, call):
                return result
            return self.call_own_method(receiver, name, call)
        if isinstance(receiver, Super):
            return self.call_own_method(receiver.instance, name, call, after=receiver.after)
        if isinstance(receiver, (Module, Class)) or (
            isinstance(receiver, Unknown) and receiver.qualified and not receiver.became
        ):
            return self.call(self.attribute(receiver, name, call.site), call)
        plain = containers.call_method(self, receiver, name, call)
        return plain or self.semantics.call_method(receiver, name, call)

    def call_own_method(
        self, instance: Instance, name: str, call: Call, after: Class | None = None
    ) -> Value:
        found = (None if after else instance.scope.get(name)) or instance.cls.find(name, after)
        if found is None:
            return self.semantics.call_method(instance, name, call)
        if found is instance:
            return Unknown()
        return self.call(self._bound(found, instance, name, call.site), call)

    def attribute(self, owner: Value, name: str, site: Site) -> Value:
        if isinstance(owner, Module):
            return module_attribute(self, owner, name)
        if isinstance(owner, Class):
            found = owner.find(name)
            if isinstance(found, Function) and found.binding == "class":
                return Bound(found, [owner])
            return found or Unknown(site=site, name=name)
        if isinstance(owner, Super):
            owner = owner.instance
        if isinstance(owner, Instance) and (found := owner.scope.get(name) or owner.cls.find(name)):
            return self._bound(found, owner, name, site)
        if isinstance(owner, (Const, Text)):  # Such as the parent of a path.
            return Unknown()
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
            self.semantics.name(value, name)
            instance.scope.cell(name).content = value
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
        if (
            function in self.stack
            or len(self.stack) > _DEEPEST_CALL
            or not self.has_steps(call.site)
        ):
            values = call.values
            return Unknown(facts_of(values), inputs=tuple(values), made_by=function.name)
        outer, scope = self.frame, Scope(function.closure)
        frame = self.frame = Frame(function.file, scope, None if is_entry else call.site, function)
        self.stack.append(function)
        self._bind_parameters(function, call)
        if isinstance(node, cst.Lambda):
            frame.returns.append(self.evaluate(node.body))
        elif self.run_block(node.body.body) is None:
            frame.returns.append(NONE)
        self.stack.pop()
        self.frame = outer
        if frame.yields:
            return Seq((v for v, _ in frame.yields), is_open=any(o for _, o in frame.yields))
        return choose(self, frame.returns) if frame.returns else Unknown()

    def _bind_parameters(self, function: Function, call: Call) -> None:
        parameters = function.node.params
        positional = [*parameters.posonly_params, *parameters.params]
        kwargs = dict(call.kwargs)
        for position, each in enumerate([*positional, *parameters.kwonly_params]):
            name = each.name.value
            if position < min(len(call.args), len(positional)):
                value: Value | None = call.args[position]
            else:
                value = kwargs.pop(name, None if call.is_open else function.defaults.get(name))
            self.bind(name, value or Unknown(site=self.site(each.name), name=name))
        if isinstance(parameters.star_arg, cst.Param):
            extra = Seq(call.args[len(positional) :], "tuple", call.is_open)
            self.bind(parameters.star_arg.name.value, extra)
        if parameters.star_kwarg:
            entries = Dict(dict(kwargs.items()))
            if call.is_open:
                entries.content[Unknown()] = Unknown()
            self.bind(parameters.star_kwarg.name.value, entries)

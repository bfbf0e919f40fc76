"""Where the interpreter's questions are about settings."""

from __future__ import annotations

from functools import cached_property

from splitlint.domain.sites import Site
from splitlint.interpreter.objects import Call, Class, Instance
from splitlint.interpreter.python import containers
from splitlint.interpreter.values import NONE, Const, Dict, LibraryName, Unknown, Value, text_of
from splitlint.libraries.frameworks.semantics import Wired
from splitlint.libraries.settings.registry import Loading, handler_of

_MODELS = ("pydantic.", "pydantic_settings.")
_DICTIONARIES = ("builtins.dict", "easydict.", "munch.", "addict.", "box.")


class Configured(Wired):
    @cached_property
    def _loading(self) -> Loading:
        return Loading(self.context.machine)

    def call(self, callee: Value, call: Call) -> Value:
        if type(callee) is LibraryName and callee.qualified == "re.sub" and call.args:
            if unchanged := _without_variables(call.args[0], call.args[2:3]):
                return unchanged
        handler = handler_of(callee.qualified or "") if type(callee) is LibraryName else None
        return (handler and handler(self._loading, call)) or super().call(callee, call)

    def call_method(self, receiver: Value, name: str, call: Call) -> Value:
        machine, result = self.context.machine, None
        if type(receiver) is Dict and name in ("getint", "getfloat", "getboolean"):
            from splitlint.libraries.settings.ini_files import typed_option

            result = typed_option(receiver, name, call)
        elif name == "sub" and isinstance(receiver, Unknown) and receiver.inputs:
            result = _without_variables(receiver.inputs[0], call.args[1:2])
        elif type(receiver) is Dict and name in ("to_dict", "toDict"):
            result = Dict(dict(receiver.content))
        elif isinstance(receiver, Instance) and _inherits(receiver.cls, _MODELS):
            from splitlint.libraries.settings.models import call_method

            result = call_method(machine, receiver, name, call)
        elif isinstance(receiver, Instance) and name == "get" and call.args:
            result = _entry(receiver, call.args[0])
        return result or super().call_method(receiver, name, call)

    def attribute(self, owner: Value, name: str, site: Site) -> Value:
        """Only a dictionary that gives its keys as attributes would be asked for one."""
        if type(owner) is Dict and name in owner.content:
            return owner.content[name]
        if type(owner) is Class:
            return _inherited(owner, name) or Unknown(site=site, name=name)
        return super().attribute(owner, name, site)

    def set_attribute(self, owner: Value, name: str, value: Value, site: Site) -> None:
        if type(owner) is Dict:
            self.context.machine.semantics.name(value, name)
            containers.set_item(self.context.machine, owner, Const(name), value)
            self.entry_changed(owner)
        else:
            super().set_attribute(owner, name, value, site)

    def entry_changed(self, owner: Value) -> None:
        if config := self._loading.interpolated.get(owner):
            from splitlint.libraries.settings.interpolation import resolve_again

            resolve_again(self.context.machine, config)

    def item(self, owner: Value, key: Value, site: Site) -> Value:
        found = _entry(owner, key) if type(owner) is Instance else None
        return found or super().item(owner, key, site)

    def set_item(self, owner: Value, key: Value, value: Value | None, site: Site) -> None:
        if type(owner) is Instance and _entry(owner, key):
            self.context.write(owner.scope.cell(text_of(key) or ""), value or NONE)
        else:
            super().set_item(owner, key, value, site)

    def adopt(self, instance: Instance) -> bool:
        cls, call = instance.cls, instance.call
        if _inherits(cls, _MODELS) and not cls.find("__init__"):
            from splitlint.libraries.settings.models import fill

            fill(self.context.machine, instance)
            return False
        if _inherits(cls, _DICTIONARIES):  # `class AttrDict(dict)`
            given = call._replace(args=[each for each in call.args[:1] if type(each) is Dict])
            for key, value in containers.entries_of(self.context.machine, given).items():
                if isinstance(key, str) and not cls.find(key):
                    instance.scope.cell(key).content = value
        return super().adopt(instance)


def _without_variables(pattern: Value, given: list[Value]) -> Value | None:
    """A loader that fills in `${NAME}` by regular expression leaves other strings as they are."""
    if (text_of(pattern) or "").lstrip("(").startswith("\\$") and given:
        return given[0] if isinstance(given[0], Const) and "$" not in str(given[0].value) else None
    return None


def _inherits(cls: Class, libraries: tuple[str, ...]) -> bool:
    bases = (each for each in cls.foreign_bases() if isinstance(each, LibraryName))
    return any((each.qualified or "").startswith(libraries) for each in bases)


def _inherited(cls: Class, name: str) -> Value | None:
    if not _inherits(cls, _MODELS):
        return None
    from splitlint.libraries.settings.models import class_method

    return class_method(cls, name)


def _entry(instance: Instance, key: Value) -> Value | None:
    name = text_of(key)
    return instance.scope.get(name) if name and _inherits(instance.cls, _DICTIONARIES) else None

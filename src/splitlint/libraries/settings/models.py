"""pydantic's models, and dataclasses that are filled from nested dictionaries."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from splitlint.interpreter.machine import Frame, Machine
from splitlint.interpreter.nodes import dotted_name, small_statements, variable_name
from splitlint.interpreter.objects import Bound, Call, Class, Factory, Function, Instance
from splitlint.interpreter.python.containers import entries_of
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    LibraryName,
    Seq,
    Slice,
    Unknown,
    Value,
    is_none,
    items_of,
    operand,
    text_of,
)
from splitlint.libraries.settings.files import read_given
from splitlint.libraries.settings.registry import Loading, argument, handles
from splitlint.libraries.settings.trees import (
    as_mapping,
    as_option,
    keywords,
    merged,
    overridable,
    rebuilt,
)

_CONSTRUCTORS = ("model_validate", "parse_obj", "model_validate_json", "parse_raw", "parse_file")
_MAPPINGS = ("dict", "Dict", "Mapping")
_DEEPEST = 12
_BOOLEANS = {
    **dict.fromkeys(("1", "on", "t", "true", "y", "yes"), True),
    **dict.fromkeys(("0", "off", "f", "false", "n", "no"), False),
}


@handles("Field PrivateAttr")
def _field(loading: Loading, call: Call) -> Value:
    if factory := call.kwargs.get("default_factory"):
        return Factory(factory)
    default = argument(call, 0, "default")
    return Unknown() if default is None or isinstance(default, Slice) else default  # `...`


@handles("ConfigDict SettingsConfigDict")
def _model_config(loading: Loading, call: Call) -> Value:
    return Dict(entries_of(loading.machine, call))


def class_method(cls: Class, name: str) -> Value | None:
    return Bound(LibraryName("pydantic.from_dict"), [cls]) if name in _CONSTRUCTORS else None


@handles("from_dict")
def _from_dict(loading: Loading, call: Call) -> Value | None:
    """dacite's function, and the class methods of a model."""
    cls, data = argument(call, 0, "data_class"), argument(call, 1, "data", "obj", "json_data")
    if not isinstance(cls, Class) or data is None:
        return None
    if not isinstance(data, (Dict, Instance)):
        data = read_given(loading.machine, data, call.site) or data
    return data if isinstance(data, Instance) else _made(loading.machine, cls, data, call, 0)


def _made(machine: Machine, cls: Class, data: Value, call: Call, depth: int) -> Value:
    is_known = isinstance(data, Dict)
    given = keywords(data) if isinstance(data, Dict) else {"**": data}
    instance = Instance(cls, Call(call.site, [], given, is_open=not is_known))
    machine.called.add(cls.site.node)
    fill(machine, instance, depth + 1)
    return instance


def fill(machine: Machine, instance: Instance, depth: int = 0) -> None:
    """Gives each field what the call has for it, or else its default."""
    cls, call = instance.cls, instance.call
    reads_environment = any(
        (getattr(base, "qualified", None) or "").endswith("Settings")
        for base in cls.foreign_bases()
    )
    given = merged(_from_files(machine, cls, call), Dict(dict(call.kwargs.items())))
    for validator in _validators(cls, ("model_validator", "root_validator"), mode="before"):
        given = machine.call(validator, call.passing(cls, given))
    entries = keywords(given) if isinstance(given, Dict) else {"**": given}
    for name, (owner, field) in _fields(cls).items():
        value = next(filter(None, map(entries.get, (*_aliases(field), name))), None)
        if value is None:
            value = _default(machine, cls, name, entries.get("**"), call)
            value = overridable(value) if reads_environment or call.is_open else value
        else:
            for validator in _validators(cls, ("field_validator", "validator"), field=name):
                extra = [Unknown() for _ in validator.node.params.params[2:]]
                value = machine.call(validator, call.passing(cls, value, *extra))
        if depth < _DEEPEST:
            value = _converted(machine, value, owner, field.annotation.annotation, call, depth)
        machine.semantics.name(value, name)
        machine.journal.write(instance.scope.cell(name), value)
    for hook in (cls.find("model_post_init"), cls.find("__post_init__")):
        if isinstance(hook, Function):
            machine.call(hook, call.passing(instance))
    for validator in _validators(cls, ("model_validator",), mode="after"):
        machine.call(validator, call.passing(instance))


def call_method(machine: Machine, instance: Instance, name: str, call: Call) -> Value | None:
    if name in ("model_dump", "dict"):
        return (
            None if {"include", "exclude"} & {*call.kwargs} else as_mapping(machine, instance, call)
        )
    if name == "__init__":
        instance.call = call
        fill(machine, instance)
        return NONE
    if name not in ("model_copy", "copy"):
        return None
    copy, update = Instance(instance.cls, instance.call), call.kwargs.get("update")
    changes = keywords(update) if isinstance(update, Dict) else {}
    for field in instance.cls.fields:
        value = changes.get(field) or machine.attribute(instance, field, call.site)
        copy.scope.cell(field).content = as_option(value) if isinstance(update, Unknown) else value
    return copy


def _from_files(machine: Machine, cls: Class, call: Call) -> Value:
    """pydantic-settings reads the files in `model_config` only for a class that asks for them."""
    config, found = cls.find("model_config"), Dict({})
    result: Value = found
    if isinstance(config, Dict) and cls.find("settings_customise_sources"):
        for key in ("json_file", "toml_file", "yaml_file"):
            for path in items_of(config.content.get(key)):
                result = merged(result, read_given(machine, path, call.site) or found)
    return result


def _default(machine: Machine, cls: Class, name: str, unknown: Value | None, call: Call) -> Value:
    default = cls.find(name)
    if isinstance(unknown, Unknown) and (is_none(default) or not isinstance(default, Const)):
        return unknown.child(name, call.site)
    if isinstance(default, Factory):
        return machine.call(default.make, call.passing())
    return rebuilt(default) if default else Unknown()


def _statements(cls: Class) -> Iterator[tuple[Class, cst.CSTNode]]:
    for each in reversed(cls.lineage()):
        if isinstance(node := each.site.node, cst.ClassDef):
            yield from ((each, statement) for statement in small_statements(node.body))


def _fields(cls: Class) -> dict[str, tuple[Class, cst.AnnAssign]]:
    return {
        variable_name(each.target): (owner, each)
        for owner, each in _statements(cls)
        if isinstance(each, cst.AnnAssign)
    }


def _strings(call: cst.CSTNode | None, *keywords: str) -> list[str]:
    """The string literals that a call is given under these keywords; "" stands for none."""
    return [
        each.value.raw_value
        for each in (call.args if isinstance(call, cst.Call) else ())
        if isinstance(each.value, cst.SimpleString)
        and (each.keyword.value if each.keyword else "") in keywords
    ]


def _aliases(field: cst.AnnAssign) -> list[str]:
    return _strings(field.value, "alias", "validation_alias")


def _validators(
    cls: Class, kinds: tuple[str, ...], field: str = "", mode: str = ""
) -> list[Function]:
    methods = (cell.content for each in cls.lineage()[::-1] for cell in each.scope.cells.values())
    return [
        method
        for method in methods
        if isinstance(method, Function) and isinstance(method.node, cst.FunctionDef)
        for each in method.node.decorators
        if dotted_name(each.decorator).rpartition(".")[2] in kinds
        and (
            mode in _strings(each.decorator, "mode")
            or {field, "*"} & {*_strings(each.decorator, "")}
        )
    ]


def _converted(
    machine: Machine, value: Value, owner: Class, hint: cst.BaseExpression, call: Call, depth: int
) -> Value:
    """Builds the models that the field's annotation asks for."""

    def as_type(item: Value, inner: cst.BaseExpression) -> Value:
        return _converted(machine, item, owner, inner, call, depth)

    options = _union(hint)
    if type(value) is Const and (text := text_of(value)) and dotted_name(options[0]) == "bool":
        return Const(_BOOLEANS[text.lower()]) if text.lower() in _BOOLEANS else value
    if not isinstance(value, (Dict, Seq, Unknown)) or (isinstance(value, Unknown) and value.known):
        return value
    for option in options:
        if not isinstance(option, cst.Subscript):
            continue
        is_mapping = dotted_name(option.value).rpartition(".")[2] in _MAPPINGS
        if isinstance(value, Dict) and is_mapping:
            inner = _parameters(option)[-1]
            return Dict({key: as_type(each, inner) for key, each in value.content.items()})
        if isinstance(value, Seq) and not is_mapping:
            items = [as_type(each, _parameters(option)[0]) for each in value.content.values]
            return Seq(items, value.kind, value.content.is_open)
    classes = [cls for each in options if (cls := _class_named(machine, owner, each))]
    if isinstance(value, Dict) and len(classes) > 1:
        classes = [each for each in classes if _suits(each, value)][:1]
    is_model = len(classes) == 1 and classes[0].fields and not isinstance(value, Seq)
    if not is_model or (isinstance(value, Unknown) and (len(options) > 1 or value.parent is None)):
        return value
    return _made(machine, classes[0], value, call, depth)


def _parameters(hint: cst.Subscript) -> list[cst.BaseExpression]:
    found = [each.slice.value for each in hint.slice if isinstance(each.slice, cst.Index)]
    return found or [hint.value]


def _union(hint: cst.BaseExpression) -> list[cst.BaseExpression]:
    if isinstance(hint, cst.BinaryOperation):
        return [*_union(hint.left), *_union(hint.right)]
    if isinstance(hint, cst.Subscript):
        generic, parameters = dotted_name(hint.value).rpartition(".")[2], _parameters(hint)
        if generic in ("Optional", "Union", "Annotated"):
            members = parameters if generic == "Union" else parameters[:1]
            found = [each for member in members for each in _union(member)]
            return [*found, cst.Name("None")] if generic == "Optional" else found
    return [hint]


def _class_named(machine: Machine, owner: Class, hint: cst.BaseExpression) -> Class | None:
    if isinstance(hint, cst.SimpleString):
        found = owner.scope.outermost.get(hint.raw_value)
    elif isinstance(hint, (cst.Name, cst.Attribute)):
        outer, machine.frame = machine.frame, Frame(owner.site.file, owner.scope)
        found, machine.frame = operand(machine.evaluate(hint)), outer
    else:
        return None
    return found if isinstance(found, Class) else None


def _suits(cls: Class, data: Dict) -> bool:
    """Whether a member of a union has all of these keys, and allows what they hold."""
    fields = _fields(cls)
    for key, value in keywords(data).items():
        if key not in fields:
            return False
        hint = fields[key][1].annotation.annotation
        if isinstance(hint, cst.Subscript) and dotted_name(hint.value).endswith("Literal"):
            allowed = [getattr(each, "raw_value", None) for each in _parameters(hint)]
            if text_of(value) not in allowed:
                return False
    return True

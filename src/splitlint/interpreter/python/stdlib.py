"""Built-in and standard-library functions on plain Python values. None means: not plain Python."""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from itertools import product

from splitlint.interpreter.loops import known_items
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import (
    Bound,
    Call,
    Class,
    Factory,
    Function,
    Instance,
    Scope,
    Super,
)
from splitlint.interpreter.python import command_line, file_paths
from splitlint.interpreter.python.containers import entries_of, joined_path
from splitlint.interpreter.python.operators import MOST_ITEMS, formatted
from splitlint.interpreter.values import (
    HALTED,
    NONE,
    Const,
    Dict,
    Length,
    LibraryName,
    Seq,
    Slice,
    Table,
    Text,
    Unknown,
    Value,
    Zipped,
    constant,
    items_of,
    settled,
    text_of,
)

_MOST_REDUCED = 30
_MAPPINGS = (".Mapping", ".MutableMapping", ".DictConfig")
Handler = Callable[[Machine, Call], Value | None]
FUNCTIONS: dict[str, Handler] = {}


def _handles(names: str, least_arguments: int = 1) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        def guarded(machine: Machine, call: Call) -> Value | None:
            return handler(machine, call) if len(call.args) >= least_arguments else None

        for name in names.split():
            FUNCTIONS[name if "." in name else f"builtins.{name}"] = guarded
        return handler

    return register


_handles("argparse.ArgumentParser", 0)(command_line.make_parser)
_handles("argparse.add_argument")(command_line.add_option)
_handles("argparse.set_defaults")(command_line.set_defaults)
_handles("argparse.parse_args")(command_line.parse)
_handles("argparse.parse_known_args")(command_line.parse_known)
_handles("os.environ.get os.getenv")(command_line.environment)
_handles("open io.open gzip.open codecs.open")(file_paths.opened)
_handles("os.path.exists os.path.isfile")(file_paths.exists)
_handles("os.path.expandvars")(file_paths.with_variables)


@_handles("sys.exit exit quit os._exit", 0)
def _halt(machine: Machine, call: Call) -> Value:
    return HALTED


@_handles("len")
def _length(machine: Machine, call: Call) -> Value | None:
    sized = call.args[0]
    items = known_items(machine, sized) if isinstance(sized, (Seq, Dict)) else None
    return None if items is None else Length(len(items))


@_handles("range slice")
def _range(machine: Machine, call: Call) -> Value:
    start, stop, step, *_ = [Const(0), *call.args, Const(1)][len(call.args) > 1 :]
    return Slice(start, stop, step, is_range=True)


@_handles("list tuple collections.deque", 0)
def _list(machine: Machine, call: Call) -> Value | None:
    given = call.args[0] if call.args else Seq(())
    if isinstance(given, Seq):
        return Seq(given.content.values, is_open=given.content.is_open)
    if isinstance(given, Dict):
        return Seq(given.keys(), is_open=given.is_open)
    return given if isinstance(given, Zipped) else None


@_handles("set frozenset", 0)
def _set(machine: Machine, call: Call) -> Value | None:
    given = call.args[0] if call.args else Seq(())
    if isinstance(given, Seq) and all(isinstance(item, Const) for item in given.content.values):
        return Seq(given.content.values, "set", given.content.is_open)
    return None


@_handles("dict collections.OrderedDict", 0)
def _dict(machine: Machine, call: Call) -> Value:
    given = settled(call.args[0]) if call.args else None
    if isinstance(given, Table) and given.content.form == "frame" and given.content.by is None:
        return Table(given.content)  # A mapping of its columns.
    return Dict(entries_of(machine, call))


@_handles("collections.defaultdict")
def _default_dict(machine: Machine, call: Call) -> Value:
    return Dict({}, default=call.args[0])


@_handles("zip")
def _zip(machine: Machine, call: Call) -> Value:
    columns = [known_items(machine, each) for each in call.args]
    known = [column for column in columns if column is not None]
    if len(known) < len(columns):
        return Zipped(call.args)
    return Seq(Seq(row, "tuple", call.is_open) for row in zip(*known, strict=False))


@_handles("enumerate")
def _enumerate(machine: Machine, call: Call) -> Value:
    iterable = call.args[0]
    start = constant(call.args[1] if len(call.args) > 1 else call.kwargs.get("start", Const(0)))
    items = known_items(machine, iterable) if isinstance(iterable, (Seq, Dict)) else None
    if items is None or not isinstance(start, int):
        return Zipped([Slice(Const(0), NONE, NONE, is_range=True), iterable])
    return Seq(Seq((Const(i), item), "tuple") for i, item in enumerate(items, start))


@_handles("itertools.product")
def _product(machine: Machine, call: Call) -> Value:
    columns = [known_items(machine, each) or [] for each in call.args]
    rows = [row for row, _ in zip(product(*columns), range(MOST_ITEMS), strict=False)]
    return Seq(Seq(row, "tuple") for row in rows) if 0 < len(rows) <= 8 else Zipped(call.args)


@_handles("int float round abs math.floor math.ceil")
def _number(machine: Machine, call: Call) -> Value | None:
    number = constant(call.args[0])
    if isinstance(number, (int, float)) and abs(number) < 1e18:
        return Const(int(number)) if number >= 1 and len(call.args) == 1 else Const(number)
    return call.args[0] if isinstance(call.args[0], Unknown) else None


@_handles("str os.fspath os.path.abspath os.path.realpath os.path.normpath os.path.expanduser")
def _string(machine: Machine, call: Call) -> Value | None:
    given = settled(call.args[0])
    if isinstance(given, Const) and text_of(given) is None:
        return formatted([given])
    return None if isinstance(given, Table) else given


@_handles("os.path.join pathlib.Path pathlib.PurePath pathlib.PosixPath", 0)
def _path(machine: Machine, call: Call) -> Value:
    return joined_path(call.args or [Const(".")])


@_handles("os.getcwd pathlib.Path.cwd pyprojroot.here rootutils.find_root rootutils.setup_root", 0)
def _working_folder(machine: Machine, call: Call) -> Value:
    """A relative path is looked for in each folder up to the project's root."""
    inside = [each for each in call.args[:1] if not (text_of(each) or "").endswith(".py")]
    return joined_path([file_paths.Folder("."), *inside])


@_handles("os.path.dirname")
def _folder(machine: Machine, call: Call) -> Value | None:
    return None if text_of(call.args[0]) is None else file_paths.parent(call.args[0])


@_handles("os.path.basename")
def _base_name(machine: Machine, call: Call) -> Value | None:
    name = file_paths.base_name(call.args[0])
    return name if isinstance(name, Const) else None


@_handles("os.path.splitext")
def _split_suffix(machine: Machine, call: Call) -> Value | None:
    is_known = isinstance(call.args[0], Const)
    return Seq(file_paths.split_suffix(call.args[0]), "tuple") if is_known else None


@_handles("isinstance")
def _is_instance(machine: Machine, call: Call) -> Value | None:
    value, kinds = settled(call.args[0]), items_of(call.args[-1])
    if isinstance(value, Instance) and any(kind in value.cls.lineage() for kind in kinds):
        return Const(True)
    names = {kind.qualified if isinstance(kind, Unknown) else None for kind in kinds}
    names = {"builtins.dict" if (name or "").endswith(_MAPPINGS) else name for name in names}
    plain = {f"builtins.{name}" for name in ("str", "int", "float", "list", "tuple", "dict")}
    if isinstance(value, (Const, Seq, Dict, Table)) and names <= plain:
        if isinstance(value, Table):
            return Unknown() if value.content.is_item else Const(False)
        own = type(value.value).__name__ if isinstance(value, Const) else "dict"
        return Const(f"builtins.{value.kind if isinstance(value, Seq) else own}" in names)
    return Unknown()


@_handles("getattr", 2)
def _get_attribute(machine: Machine, call: Call) -> Value | None:
    name = constant(call.args[1])
    if not isinstance(name, str):
        return None
    if isinstance(owner := call.args[0], Dict) and len(call.args) > 2:
        return machine.call_method(owner, "get", call.passing(*call.args[1:]))
    return machine.attribute(owner, name, call.site)


@_handles("hasattr", 2)
def _has_attribute(machine: Machine, call: Call) -> Value:
    owner, name = call.args[0], constant(call.args[1])
    if isinstance(owner, Dict) and name in owner.content:
        return Const(True)
    is_set = isinstance(owner, Instance) and (owner.scope.get(name) or owner.cls.find(name))
    # A bare unknown is what we make of an attribute that was read before anything set it.
    return Const(True) if is_set and not isinstance(is_set, Unknown) else Unknown()


@_handles("setattr", 3)
def _set_attribute(machine: Machine, call: Call) -> Value:
    owner, name = call.args[0], constant(call.args[1])
    if isinstance(owner, Instance) and isinstance(name, str):
        machine.journal.write(owner.scope.cell(name), call.args[2])
    elif isinstance(owner, Dict) and isinstance(name, str):
        machine.semantics.set_attribute(owner, name, call.args[2], call.site)
    return NONE


@_handles("super", 0)
def _super(machine: Machine, call: Call) -> Value | None:
    function = machine.frame.function
    if function is None or not function.node.params.params:
        return None
    instance = machine.frame.scope.get(function.node.params.params[0].name.value)
    return Super(instance, function.owner) if isinstance(instance, Instance) else None


@_handles("functools.partial")
def _partial(machine: Machine, call: Call) -> Value:
    return Bound(call.args[0], call.args[1:], call.kwargs)


@_handles("types.SimpleNamespace argparse.Namespace", 0)
def _namespace(machine: Machine, call: Call) -> Value:
    return machine.call(Class("namespace", [], Scope(), call.site), call)


@_handles("collections.namedtuple", 2)
def _named_tuple(machine: Machine, call: Call) -> Value:
    made = Class("tuple", [], Scope(), call.site)
    names = " ".join(text_of(item) or "" for item in items_of(call.args[1]))
    made.fields = names.replace(",", " ").split()
    return made


@_handles("dataclasses.field", 0)
def _field(machine: Machine, call: Call) -> Value:
    if factory := call.kwargs.get("default_factory"):
        return Factory(factory)
    return call.kwargs.get("default") or Unknown()


@_handles("copy.deepcopy")
def _deep_copy(machine: Machine, call: Call) -> Value | None:
    """Each variant of nested settings is changed on its own."""
    copies: dict[Value, Value] = {}

    def copied(value: Value) -> Value:
        if type(value) is not Dict or value in copies:
            return copies.get(value, value)
        copy = copies[value] = Dict({}, value.default)
        copy.content = {key: copied(each) for key, each in value.content.items()}
        return copy

    return copied(call.args[0]) if type(call.args[0]) is Dict else _copy(machine, call)


@_handles("copy.copy")
def _copy(machine: Machine, call: Call) -> Value | None:
    original = call.args[0]
    if isinstance(original, (Seq, Dict)):
        return machine.call_method(original, "copy", call.passing())
    return original if isinstance(original, (Const, Text, Function)) else None


@_handles("iter itertools.cycle")
def _iterator(machine: Machine, call: Call) -> Value:
    return call.args[0]


@_handles("functools.reduce", 2)
def _reduce(machine: Machine, call: Call) -> Value | None:
    function, items = call.args[0], [*call.args[2:], *items_of(call.args[1])[:_MOST_REDUCED]]
    if not isinstance(call.args[1], Seq) or not items:
        return None
    return reduce(lambda total, item: machine.call(function, call.passing(total, item)), items)


@_handles("operator.itemgetter operator.attrgetter")
def _getter(machine: Machine, call: Call) -> Value:
    return Bound(LibraryName("operator.member"), call.args[:1])


@_handles("operator.member", 2)
def _member(machine: Machine, call: Call) -> Value:
    """What a getter does. The name is ours: `operator` has no such function."""
    key, owner = call.args[:2]
    if isinstance(owner, Instance) and (name := text_of(key)):
        return machine.attribute(owner, name, call.site)
    return machine.item(owner, key, call.site)

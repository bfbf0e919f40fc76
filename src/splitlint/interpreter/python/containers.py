"""Items and methods of lists, dictionaries and strings. None means: not plain Python."""

from __future__ import annotations

import re
from collections.abc import Hashable

from splitlint.domain.guards import NEVER
from splitlint.domain.row_purposes import purpose_of
from splitlint.domain.row_relations import contains
from splitlint.domain.sites import Site
from splitlint.hints.row_names import purpose
from splitlint.interpreter.conditions import guard_of
from splitlint.interpreter.joins import Join
from splitlint.interpreter.loops import known_items
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Call
from splitlint.interpreter.python.operators import MOST_ITEMS, formatted, plain_result
from splitlint.interpreter.values import (
    NONE,
    Condition,
    Const,
    Dict,
    Items,
    Member,
    Names,
    Option,
    Returned,
    Seq,
    Slice,
    Table,
    Text,
    Unknown,
    Value,
    constant,
    facts_of,
    is_none,
    is_tracked,
    items_of,
    key_of,
    settled,
    text_of,
)

_STRING_METHODS = frozenset(
    [
        "lower",
        "upper",
        "strip",
        "lstrip",
        "rstrip",
        "startswith",
        "endswith",
        "replace",
        "removeprefix",
        "removesuffix",
        "isdigit",
        "split",
        "rsplit",
        "partition",
        "rpartition",
        "title",
        "capitalize",
    ]
)
_SET_METHODS = {"union": "BitOr", "difference": "Subtract", "intersection": "BitAnd"}
_PATH_METHODS = frozenset({"resolve", "absolute", "expanduser", "as_posix"})
_FIELD = re.compile(r"\{(\w*)[^{}]*\}")


def get_item(machine: Machine, owner: Value, key: Value, site: Site) -> Value | None:
    if isinstance(owner, Dict):
        return _lookup(machine, owner, key, site)
    if not isinstance(owner, Seq) or owner.is_ranked:
        return None
    if isinstance(settled(key), (Table, Seq)):
        return None
    values, is_open = owner.content
    if is_open and isinstance(key, Slice) and not key.is_whole and any(map(_has_numbers, values)):
        return None  # Its samples would stand for all of the rows, whichever slice is taken.
    if is_open and any(isinstance(settled(value), (Table, Unknown, Names)) for value in values):
        if isinstance(key, Slice):
            return None
    elif isinstance(key, Slice):
        bounds = (key.start, key.stop, key.step)
        numbers = [constant(bound, "") for bound in bounds]
        if all(n is None or isinstance(n, int) for n in numbers) and numbers[2] != 0:
            return Seq(values[slice(*numbers)], owner.kind, is_open)
        return Seq(values, owner.kind, is_open=True)
    for sample in values if is_open else ():
        if isinstance(sample, Table):
            sample.is_sample = True
    position = constant(key)
    if isinstance(position, int) and -len(values) <= position < len(values):
        if not is_open or not isinstance(values[position], Const):
            return values[position]
    return _any_of(machine, list(values), key)


def _has_numbers(record: Value) -> bool:
    """Whether it is a tuple that holds the numbers of some rows."""
    fields = record.content.values if isinstance(record, Seq) else ()
    return any(isinstance(each, Table) and each.content.form == "positions" for each in fields)


def set_item(machine: Machine, owner: Value, key: Value, value: Value | None) -> bool:
    if isinstance(owner, Dict):
        entries = dict(owner.content)
        if value is None:
            entries.pop(key_of(key), None)
        elif len(entries) < MOST_ITEMS:
            entries[key_of(key)] = value
        machine.journal.write(owner, entries)
        return True
    if not isinstance(owner, Seq):
        return False
    values, is_open = list(owner.content.values), owner.content.is_open
    position = constant(key)
    if isinstance(position, int) and -len(values) <= position < len(values) and not is_open:
        values[position : position + 1 or None] = [] if value is None else [value]
        machine.journal.write(owner, Items(tuple(values)))
    elif value is not None and (at := _reworked_item(machine, values, value)) is not None:
        values[at] = value
        machine.journal.write(owner, Items(tuple(values), True))
    else:
        extend(machine, owner, [] if value is None else [value], is_open=True)
    return True


def _reworked_item(machine: Machine, values: list[Value], new: Value) -> int | None:
    """The place of the table that a loop is at, if `new` is made from it and so replaces it."""
    if not values or not machine.loops:
        return None
    at = machine.loops[-1].turn % len(values)
    old, new = settled(values[at]), settled(new)
    if isinstance(old, Table) and isinstance(new, Table):
        return at if contains(old.content.rows, new.content.rows) else None
    return None


def extend(machine: Machine, target: Seq, added: list[Value], is_open: bool = False) -> None:
    values = (*target.content.values, *added)
    is_open = is_open or target.content.is_open or len(values) > MOST_ITEMS
    machine.journal.write(target, Items(values[:MOST_ITEMS], is_open))


def call_method(machine: Machine, receiver: Value, name: str, call: Call) -> Value | None:
    if isinstance(receiver, Seq):
        return _list_method(machine, receiver, name, call)
    if isinstance(receiver, Dict):
        return _dict_method(machine, receiver, name, call)
    if isinstance(receiver, Text) and name == "readlines":  # A file stands for its path.
        return None
    if isinstance(receiver, (Const, Text)):
        return _string_method(receiver, name, call)
    return None


def _any_of(machine: Machine, values: list[Value], key: Value) -> Value:
    """An item at an unknown place. Parallel lists give the items that belong together."""
    tracked = [value for value in values if is_tracked(value)]
    if not tracked:
        return Unknown(key.facts())
    return tracked[(machine.loops[-1].turn if machine.loops else -1) % len(tracked)]


def _lookup(
    machine: Machine, owner: Dict, key: Value, site: Site, default: Value | None = None
) -> Value:
    is_registry = type(key) is Option and not any(v.facts() for v in owner.content.values())
    is_open_key = is_registry or (isinstance(key, Text) and key.joined)
    if is_open_key and (found := _by_key(machine, owner, key)):
        return found
    if (found := owner.content.get(key_of(key))) is not None:
        return found
    if owner.default is not None:
        made = machine.call(owner.default, Call(site, [], {}))
        set_item(machine, owner, key, made)
        return made
    if isinstance(key, Const) and not owner.is_open:
        return default or Unknown(site=site)
    values = list(owner.content.values())
    if isinstance(settled(key), Table) and not (owner.is_open and any(map(_is_table, values))):
        return machine.semantics.operate("Lookup", [key, Unknown(owner.facts())], site)
    if isinstance(key, Text) and key.pattern in owner.content:
        return owner.content[key.pattern]
    if not machine.loops and not key.facts() and (found := _by_key(machine, owner, key)):
        return found
    found = _any_of(machine, values, key)
    if isinstance(key, Const) and isinstance(found, Seq) and found.kind == "list":
        # One of the lists that items were sorted into holds only some of those items.
        return Returned("", found.facts(), site=site, inputs=(found,))
    if isinstance(key, Const) and purpose(name := text_of(key) or "") and _is_unnamed(found):
        # In `{name: load(name) for name in names}`, one table stands for each of the sets.
        return machine.semantics.item(found, Member(owner, name), site)
    return found


def _is_unnamed(value: Value) -> bool:
    return isinstance(value, Table) and _is_table(value) and not purpose_of(value.content.rows)


def _is_table(value: Value) -> bool:
    return isinstance(value := settled(value), Table) and not value.content.is_item


def _by_key(machine: Machine, owner: Dict, key: Value) -> Value | None:
    """`models[name]` is each of the models, on the paths where `name` is its key."""
    if owner.is_open or not any(map(is_tracked, owner.content.values())):
        return None
    path, options = machine.path, []
    for each, value in owner.content.items():
        is_key = Condition("Equal", key, Const(each))
        if (guard := path.guard & guard_of(path.diagram, is_key)) is not NEVER:
            options.append((guard, value))
    return Join(machine).values(options) if options else None


def _gathered(machine: Machine, target: Seq, value: Value, site: Site) -> Value:
    loops = [loop for loop in machine.loops if loop.born > target.born]
    return machine.semantics.gathered(value, loops, site) if loops else value


def _list_method(machine: Machine, target: Seq, name: str, call: Call) -> Value | None:
    values, is_open = target.content
    argument = call.args[-1] if call.args else NONE
    if name in ("append", "add", "insert", "appendleft"):
        kept = machine.semantics.kept_if(argument, machine.conditions, call.site)
        kept = _gathered(machine, target, kept, call.site)
        if name == "insert" and constant(call.args[0] if call.args else None) == 0:
            machine.journal.write(target, Items((kept, *values), is_open))
        else:
            extend(machine, target, [kept])
    elif name in ("extend", "update"):
        argument = _gathered(machine, target, argument, call.site)
        items = known_items(machine, argument) if isinstance(argument, (Seq, Dict)) else None
        extend(machine, target, items or list(items_of(argument)), is_open=items is None)
    elif name in ("remove", "discard"):
        others = (value for value in values if key_of(value) != key_of(argument))
        left = tuple(e.without(argument) if is_open and isinstance(e, Names) else e for e in others)
        machine.journal.write(target, Items(left, is_open or not isinstance(argument, Const)))
    elif name == "pop":
        key = argument if call.args else Const(-1)
        popped = get_item(machine, target, key, call.site)
        set_item(machine, target, key, None)
        return popped
    elif name == "clear":
        machine.journal.write(target, Items(()))
    elif name == "copy":
        return Seq(values, target.kind, is_open)
    elif name in _SET_METHODS and target.kind == "set" and len(call.args) == 1:
        if isinstance(argument, Seq):
            return plain_result(_SET_METHODS[name], [target, argument])
        return machine.semantics.operate(_SET_METHODS[name], [target, argument], call.site)
    elif name in ("index", "count"):
        return Unknown(facts_of(call.args))
    else:
        return None
    return NONE


def _dict_method(machine: Machine, owner: Dict, name: str, call: Call) -> Value | None:
    entries, args = owner.content, call.args
    if name in ("get", "pop", "setdefault") and args:
        default = args[1] if len(args) > 1 else NONE
        if name == "setdefault" and key_of(args[0]) not in entries:
            set_item(machine, owner, args[0], default)
        found = _lookup(machine, owner, args[0], call.site, default)
        if name == "pop":
            set_item(machine, owner, args[0], None)
        return found
    if name == "keys":
        return Seq(owner.keys(), is_open=owner.is_open)
    if name == "values":
        return Seq(entries.values(), is_open=owner.is_open)
    if name == "items":
        pairs = zip(owner.keys(), entries.values(), strict=True)
        return Seq((Seq(pair, "tuple") for pair in pairs), is_open=owner.is_open)
    if name == "copy":
        return Dict(dict(entries), owner.default)
    if name == "update":
        machine.journal.write(owner, {**entries, **entries_of(machine, call)})
        return NONE
    return None


def entries_of(machine: Machine, call: Call) -> dict[Hashable, Value]:
    """What the arguments of `dict(...)` or `update(...)` hold."""
    entries: dict[Hashable, Value] = {}
    for given in call.args:
        if isinstance(given, Dict):
            entries.update(given.content)
            continue
        pairs = known_items(machine, given)
        for pair in items_of(given) if pairs is None else pairs:
            key, *value = items_of(pair) or (pair,)
            if len(value) == 1:
                entries[key_of(key)] = value[0]
            else:
                entries[pair] = Unknown(pair.facts())
    entries.update(call.kwargs.items())
    return entries


def _string_method(receiver: Const | Text, name: str, call: Call) -> Value:
    text = text_of(receiver)
    if text is None:
        return Unknown(facts_of(call.values))
    if name == "format":
        pieces, positional = _FIELD.split(text), iter(call.args)
        return formatted(
            [
                call.kwargs.get(piece) or next(positional, Unknown()) if i % 2 else Const(piece)
                for i, piece in enumerate(pieces)
            ]
        )
    if name in _PATH_METHODS or (type(receiver) is Text and name == "strip" and not call.args):
        return receiver
    if name == "joinpath":
        return joined_path([receiver, *call.args])
    if name == "join" and call.args:
        joined = call.args[0]
        if isinstance(joined, Seq) and not joined.content.is_open:
            return formatted([p for item in joined.content.values for p in (receiver, item)][1:])
        if isinstance(joined, Table) and joined.content.is_item:  # One row's words.
            return Table(joined.content)
        return Returned("join", joined.facts(), inputs=(joined,))
    arguments: list[object] = [_text_or_texts(each) for each in call.args if not is_none(each)]
    if name in ("split", "rsplit") and arguments[:1] and len(call.values) == 2:
        arguments[1:] = [constant(call.values[1])]  # `"a.b.C".rsplit(".", 1)`
    if name in _STRING_METHODS and isinstance(receiver, Const) and None not in arguments:
        try:
            result = getattr(text, name)(*arguments)
        except (TypeError, ValueError):
            return Unknown()
        if type(receiver) is Option and isinstance(result, str):
            return receiver if result == text else Option(result)
        return Seq(map(Const, result)) if isinstance(result, list | tuple) else _bounded(result)
    return Unknown(facts_of(call.values))


def _text_or_texts(value: Value) -> str | tuple[str, ...] | None:
    """`name.startswith` takes several prefixes."""
    if not isinstance(value, Seq) or value.content.is_open:
        return text_of(value)
    texts = tuple(constant(each) for each in value.content.values)
    return texts if all(isinstance(each, str) for each in texts) else None


def _bounded(result: str | bool) -> Value:
    return formatted([Const(result)]) if isinstance(result, str) else Const(result)


def joined_path(parts: list[Value]) -> Value:
    return formatted([piece for part in parts for piece in (Const("/"), part)][1:])

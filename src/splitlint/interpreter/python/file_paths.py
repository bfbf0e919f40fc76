"""Paths. One is a string, whether `pathlib`, `os.path` or an f-string built it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from pathlib import Path

from splitlint.domain.text_patterns import GAP
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.objects import Call
from splitlint.interpreter.python.operators import formatted
from splitlint.interpreter.values import (
    Const,
    Option,
    Returned,
    Seq,
    Text,
    Unknown,
    Value,
    text_of,
)

_MOST_PARENTS = 8
_DEEPEST = 20
_VARIABLE = re.compile(r"\$(?:\w+|\{[^}]*\})")
# Programs do not write these, as they may a JSON file that saves them work on the next run.
_HAND_WRITTEN = (".yaml", ".yml", ".toml", ".ini", ".cfg")


class Folder(Text):
    """A script's own folder or the working one. As text it is a gap, the same on every machine."""

    __slots__ = ("path",)

    def __init__(self, path: str) -> None:
        super().__init__(GAP)
        self.path = path


class FileText(Returned):
    """What `read()` gave."""

    __slots__ = ("path",)

    def __init__(self, path: Value) -> None:
        super().__init__(None)
        self.path = path


def spelled_out(path: Value) -> str | None:
    """The whole path, if it is known and the same wherever the run comes from."""
    path = first = _by_default(path)
    text = text_of(path)
    if text is None or _is_one_of_several(path):
        return None
    while isinstance(first, Text) and first.inputs:
        first = first.inputs[0]
    # `Path(__file__).parent`, or in a notebook `Path.cwd()`: the script's own folder is the surer.
    starts = (
        [each for _, each in first.joined.options]
        if isinstance(first, Text) and first.joined
        else [first]
    )
    folders = [each.path for each in starts if isinstance(each, Folder)]
    if folders and text.startswith(GAP):
        text = min(folders, key=lambda each: (each.startswith("."), each)) + text[1:]
    return None if GAP in text else text.replace("\\\\", "/").replace("\\", "/")


def _by_default(path: Value) -> Value:
    """`path = "quick.yaml" if args.mode == "quick" else "full.yaml"`, when no option is given."""
    inner = path
    while isinstance(inner, Text) and not inner.joined and len(inner.inputs) == 1:
        if text_of(inner.inputs[0]) != inner.pattern:
            break
        inner = inner.inputs[0]  # As `open` and `Path` wrap it.
    options = inner.joined.options if isinstance(inner, Text) and inner.joined else ()
    usual: list[Value] = [each for guard, each in options if not guard.changed_options]
    return usual[0] if len(usual) == 1 else path


def _is_one_of_several(path: Value, depth: int = 0) -> bool:
    if not isinstance(path, Text):
        return False
    if path.joined and len({text_of(each) for _, each in path.joined.options} - {None}) > 1:
        return True
    return depth > _DEEPEST or any(_is_one_of_several(each, depth + 1) for each in path.inputs[:1])


def find_file(machine: Machine, path: str) -> Path | None:
    """The working folder may be that of the script that runs, or of the module at hand."""
    script = machine.stack[0].file if machine.stack else machine.frame.file
    readers = dict.fromkeys((script.path, machine.frame.file.path))
    return next(filter(None, (machine.workspace.find_file(path, each) for each in readers)), None)


def parent(path: Value) -> Value:
    whole = spelled_out(path)
    if whole is None:
        folder, _, name = (text_of(path) or GAP).rpartition("/")
        return _like(path, folder) if folder and name.replace(GAP, "") else Text(GAP)
    folder = posixpath.normpath(posixpath.join(whole, ".."))
    is_written = GAP not in (text_of(path) or "") and not whole.endswith((".py", ".ipynb"))
    return Const(folder) if is_written else Folder(folder)


def _like(path: Value, text: str) -> Value:
    return Text(text, path.inputs) if GAP in text and isinstance(path, Text) else Const(text)


def base_name(path: Value) -> Value:
    name = (text_of(path) or GAP).rpartition("/")[2]
    return Const(name) if GAP not in name else Unknown() if name == GAP else Text(name)


def split_suffix(path: Value) -> tuple[Value, Value]:
    root, suffix = posixpath.splitext(text_of(path) or GAP)
    if GAP in (suffix or root.rpartition("/")[2]):
        return Text(GAP, (path,)), Unknown()
    return _like(path, root), Const(suffix)


def attribute(path: Value, name: str) -> Value:
    match name if text_of(path) is not None else None:
        case "parent":
            return parent(path)
        case "parents":
            return Seq([path := parent(path) for _ in range(_MOST_PARENTS)], "tuple")
        case "name":
            return base_name(path)
        case "stem":
            return split_suffix(base_name(path))[0]
        case "suffix":
            return split_suffix(path)[1]
    return Unknown()


def opened(machine: Machine, call: Call) -> Value:
    """A file stands for its path."""
    path = call.args[0]
    return Text(text, (path,)) if (text := text_of(path)) is not None else formatted([path])


def exists(machine: Machine, call: Call) -> Value | None:
    path = spelled_out(call.args[0]) or ""
    return Option(True) if path.endswith(_HAND_WRITTEN) and find_file(machine, path) else None


def with_variables(machine: Machine, call: Call) -> Value | None:
    text = text_of(call.args[0])
    if text is None:
        return None
    return Text(_VARIABLE.sub(GAP, text)) if _VARIABLE.search(text) else call.args[0]


def _read(machine: Machine, call: Call) -> Value:
    """A query is a string like any other, which the program may fill in or cut up."""
    name = spelled_out(call.args[0]) or ""
    path = find_file(machine, name) if name.lower().endswith(".sql") else None
    query = path and machine.workspace.read_query(path)
    return Const(query) if query else FileText(call.args[0])


def _with_name(machine: Machine, call: Call) -> Value:
    return formatted([parent(call.args[0]), Const("/"), call.values[-1]])


def _with_stem(machine: Machine, call: Call) -> Value:
    return formatted([_with_name(machine, call), split_suffix(call.args[0])[1]])


def _with_suffix(machine: Machine, call: Call) -> Value:
    return formatted([split_suffix(call.args[0])[0], call.values[-1]])


# Each is given the path as its first argument.
METHODS: dict[str, Callable[[Machine, Call], Value | None]] = {
    "open": opened,
    "cwd": lambda *_: Folder("."),
    "with_name": _with_name,
    "with_stem": _with_stem,
    "with_suffix": _with_suffix,
    **dict.fromkeys(("exists", "is_file"), exists),
    **dict.fromkeys(("read", "read_text", "read_bytes"), _read),
}

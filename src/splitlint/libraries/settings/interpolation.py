"""OmegaConf's `${...}`. A resolved value keeps its template, since a later merge may change it."""

from __future__ import annotations

import re
from typing import Any

from splitlint.domain.text_patterns import GAP
from splitlint.interpreter.machine import Machine
from splitlint.interpreter.python.containers import set_item
from splitlint.interpreter.python.file_paths import Folder
from splitlint.interpreter.python.operators import formatted
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    Member,
    Option,
    Seq,
    Text,
    Unknown,
    Value,
    text_of,
)
from splitlint.libraries.settings.files import from_text
from splitlint.libraries.settings.formats import DEEPEST
from splitlint.libraries.settings.registry import Loading
from splitlint.libraries.settings.trees import Keys, rebuilt

_BRACES = re.compile(r"\$\{|\}")
_EXPONENT = re.compile(r"[-+]?\d+(?:\.\d*)?[eE][-+]?\d{1,2}")  # A string to YAML 1.1.


class _Resolved(Const):
    __slots__ = ("template",)
    template: str


class _PartlyResolved(Text):
    __slots__ = ("template",)
    template: str


def templates(config: Value) -> Value:
    """A copy in which interpolations are as they were written."""

    def written(value: Value, _: Keys) -> Value:
        return Const(value.template) if isinstance(value, (_Resolved, _PartlyResolved)) else value

    return rebuilt(config, written)


def resolved(config: Value) -> Value:
    return rebuilt(root := templates(config), _Resolver(root).leaf)


def live(loading: Loading, config: Value) -> Value:
    """It is resolved, and will be again whenever the program assigns to it."""
    watch(loading, config := resolved(config))
    return config


def watch(loading: Loading, config: Value) -> None:
    sections = [each for each, _ in _containers(config, config)]
    if any(_is_template(each) for section in sections for each in _entries(section).values()):
        loading.interpolated.update(dict.fromkeys(sections, config))


def resolve_again(machine: Machine, config: Value) -> None:
    """In place, as the program may hold any of its sections."""
    for section, fresh in _containers(config, resolved(config)):
        values = _entries(fresh)
        for key, old in _entries(section).items():
            if _is_template(old) and _spelled(old) != _spelled(new := values.get(key, old)):
                set_item(machine, section, Const(key), new)


def _spelled(value: Value) -> object:
    return value.value if isinstance(value, Const) else text_of(value)


def _is_template(value: Value) -> bool:
    return isinstance(value, (_Resolved, _PartlyResolved))


def _entries(node: Value) -> dict[Any, Value]:
    if isinstance(node, Seq):
        return dict(enumerate(node.content.values))
    return node.content if isinstance(node, Dict) else {}


def _containers(config: Value, copy: Value) -> list[tuple[Value, Value]]:
    """Its dictionaries and lists, each with its like in the copy, which holds no cycle."""
    pairs = [(config, copy)]
    for node, twin in pairs:
        own, theirs = _entries(node), _entries(twin)
        pairs += ((own[k], v) for k, v in theirs.items() if k in own and isinstance(v, (Dict, Seq)))
    return pairs


def select(config: Value, dotted: str) -> Value | None:
    found: Value | None = config
    for key in _keys(dotted):
        found = found and _member(found, key)
    return found


def _keys(dotted: str) -> Keys:
    return tuple(re.findall(r"[^.\[\]\s]+", dotted))


def _member(node: Value, key: object) -> Value | None:
    if isinstance(node, Seq):
        items = {str(at): each for at, each in enumerate(node.content.values)}
        return items.get(str(key))
    return node.content.get(key) if isinstance(node, Dict) else None


def _symbol(keys: Keys) -> Value:
    """It is unknown, but the same as what other programs find under these keys."""
    value = Unknown(name="settings")
    for key in keys:
        value = Member(value, key)
    return value


class _Resolver:
    def __init__(self, root: Value) -> None:
        self._root = root
        self._done: dict[Keys, Value] = {}
        self._depth = 0

    def leaf(self, value: Value, keys: Keys) -> Value:
        text = text_of(value) if type(value) is Const else None
        if text is None:
            return value
        if "${" not in text:
            is_number = _EXPONENT.fullmatch(text)
            return _symbol(keys) if text == "???" else Const(float(text)) if is_number else value
        if keys not in self._done:
            self._done[keys] = _symbol(keys)  # For one that refers to itself.
            self._done[keys] = _remembering(self._expand(text, keys), text, keys)
        return self._done[keys]

    def _expand(self, text: str, keys: Keys) -> Value:
        if self._depth > DEEPEST:
            return Unknown()
        self._depth += 1
        parts: list[Value] = []
        depth = start = 0
        for brace in _BRACES.finditer(text):
            if brace[0] == "${":
                if not depth:
                    parts.append(Const(text[start : brace.start()]))
                    start = brace.end()
                depth += 1
            elif depth and not (depth := depth - 1):
                parts.append(self._evaluate(text[start : brace.start()].strip(), keys))
                start = brace.end()
        self._depth -= 1
        parts = [each for each in (*parts, Const(text[start:])) if text_of(each) != ""]
        return parts[0] if len(parts) == 1 else formatted(parts)

    def _evaluate(self, expression: str, keys: Keys) -> Value:
        """What stands between the braces."""
        call = re.fullmatch(r"([\w.]+):([^,]*)(?:,(.*))?", expression, re.S)
        if call is None:
            return self._node(expression, keys) or Unknown()
        resolver, argument, written = call[1], call[2].strip(), (call[3] or "").strip(" '\"")
        default = self._expand(written, keys) if written else None
        if resolver == "oc.select":
            literal = from_text(text, "yaml") if (text := text_of(default)) else None
            return self._node(argument, keys) or literal or default or NONE
        if resolver in ("oc.env", "env") and default and written != "null":
            return Option(default.value) if isinstance(default, Const) else default
        return Folder(".") if (resolver, argument) == ("hydra", "runtime.cwd") else Unknown()

    def _node(self, reference: str, keys: Keys) -> Value | None:
        dotted = text_of(self._expand(reference, keys)) or GAP
        dots = len(dotted) - len(dotted.lstrip("."))
        path = (*(keys[:-dots] if dots else ()), *_keys(dotted))
        node = self._root
        for at, key in enumerate(path, 1):
            if (member := _member(node, key)) is None:
                return None
            node = self.leaf(member, path[:at])
        if not isinstance(node, (Dict, Seq)):
            return node
        if path not in self._done:
            self._done[path] = Unknown()
            self._done[path] = rebuilt(node, lambda each, inner: self.leaf(each, (*path, *inner)))
        return self._done[path]


def _remembering(value: Value, template: str, keys: Keys) -> Value:
    kept: _Resolved | _PartlyResolved
    if isinstance(value, Const) and not isinstance(value, Option):
        kept = _Resolved(value.value)
    elif isinstance(value, Text):
        kept = _PartlyResolved(value.pattern, (value,))
    elif type(value) is Unknown:
        kept = _PartlyResolved(GAP, (_symbol(keys),))
    else:
        return value
    kept.template = template
    return kept

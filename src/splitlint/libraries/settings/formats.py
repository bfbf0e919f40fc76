"""Parses settings as plain data. Nothing in a file is run, and no object that it names is built."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

if TYPE_CHECKING:
    import yaml

Format = Literal["yaml", "toml", "json"]
MOST_VALUES = 20_000
DEEPEST = 40
_LONGEST_YAML = 200_000  # Characters. The parser is written in Python.
UNKNOWN = object()  # Stands for a value under a tag of the program's own, such as `!ENV`.


class Refusal(NamedTuple):
    reason: str


class _TooLargeError(Exception):
    pass


@lru_cache(maxsize=64)
def parsed(text: str, syntax: Format) -> Any:
    """The data, which the caller must not change, or a `Refusal`."""
    parsers: dict[Format, Callable[[str], Any]]
    parsers = {"yaml": _from_yaml, "toml": _from_toml, "json": json.loads}
    try:
        data = parsers[syntax](text)
        _check_size(data, _members)
    except (_TooLargeError, RecursionError):
        return Refusal("too large or too deeply nested")
    except ValueError:
        return Refusal(f"not valid {syntax.upper()}")
    return data


def _from_toml(text: str) -> Any:
    import tomli

    return tomli.loads(text)


def _from_yaml(text: str) -> Any:
    import yaml

    if len(text) > _LONGEST_YAML:
        raise _TooLargeError
    try:
        loader = _safe_loader()(text)
        root = loader.get_single_node()
        # Before anything is built, since `<<: [*a, *a]` copies what its aliases stand for.
        _check_size(root, _child_nodes)
        return root and loader.construct_document(root)
    # A scalar that does not suit its tag, as in `!!bool maybe`, raises no error of YAML's own.
    except (yaml.YAMLError, LookupError, TypeError, OverflowError) as error:
        raise ValueError from error


@cache
def _safe_loader() -> type[yaml.SafeLoader]:
    """Not the one in C, whose stack a deeply nested file overflows."""
    import yaml

    class Loader(yaml.SafeLoader):
        pass

    Loader.add_constructor("tag:yaml.org,2002:timestamp", lambda _, node: node.value)
    Loader.add_constructor("tag:yaml.org,2002:python/tuple", _tuple)
    Loader.add_multi_constructor("", lambda *_: UNKNOWN)
    return Loader


def _tuple(loader: Any, node: yaml.Node) -> Any:
    return loader.construct_sequence(node, deep=True)


def _check_size(root: Any, members: Callable[[Any], Iterable[Any]]) -> None:
    """An alias counts each time that it is used."""
    pending, count = [(root, 0)], 0
    while pending:
        node, depth = pending.pop()
        inside = [(each, depth + 1) for each in members(node)]
        count += len(inside)
        if count > MOST_VALUES or depth > DEEPEST:
            raise _TooLargeError
        pending += inside


def _members(data: Any) -> Iterable[Any]:
    return data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()


def _child_nodes(node: yaml.Node | None) -> Iterable[yaml.Node]:
    children = node.value if node and isinstance(node.value, list) else ()
    return [each for child in children for each in (child if type(child) is tuple else [child])]

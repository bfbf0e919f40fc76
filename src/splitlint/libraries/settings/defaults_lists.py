"""How Hydra composes one config from a folder of them."""

from __future__ import annotations

import re
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from splitlint.domain.doubts import Cap
from splitlint.domain.sites import Site
from splitlint.interpreter.values import (
    NONE,
    Const,
    Dict,
    Unknown,
    Value,
    is_none,
    items_of,
    text_of,
)
from splitlint.libraries.settings.files import note_unread, read
from splitlint.libraries.settings.interpolation import live
from splitlint.libraries.settings.omegaconf_calls import assigned
from splitlint.libraries.settings.registry import Loading
from splitlint.libraries.settings.trees import keywords, merged, nested

_CONFIGS = Cap(100, "configs in defaults lists")
_HEADER = re.compile(r"(?:[ \t]*(?:#.*)?\r?\n)*?[ \t]*#[ \t]*@package[ \t]+(\S+)")
_SELF = "_self_"

Package = tuple[str, ...]


class _Default(NamedTuple):
    """An entry such as `optional db@backup: mysql`. One that names a file has no choice."""

    keywords: list[str]
    path: str
    package: str | None
    choice: Value | None


class Composition:
    def __init__(self, loading: Loading, folder: Path | None, site: Site) -> None:
        self._machine, self._stored = loading.machine, loading.config_store.content
        self._loading, self._folder, self._site = loading, folder, site
        self._choices: dict[str, Value] = {}  # By group. The first one to be made holds.
        self._count = 0

    def compose(self, name: str, overrides: list[str]) -> Value:
        assignments, appended = [], []
        for each in overrides:
            key, _, choice = each.lstrip("+").partition("=")
            if not self._is_group(key.partition("@")[0]):
                assignments.append(each.lstrip("+"))
            elif each.startswith("+"):
                appended.append(_default(Dict({key: Const(choice)})))
            else:
                self._choices[key] = NONE if choice == "null" else Const(choice)
        configs = self._configs(name, (), None, appended=appended)
        config = assigned(reduce(merged, [Dict({}), *configs]), assignments)
        if isinstance(config, Dict):
            config = Dict({key: each for key, each in config.content.items() if key != "hydra"})
        return live(self._loading, config)

    def _is_group(self, name: str) -> bool:
        is_stored = any(str(each).startswith(f"{name}/") for each in self._stored)
        folder = self._folder
        return is_stored or bool(folder and self._machine.workspace.list_folder(folder / name))

    def _configs(
        self,
        name: str,
        package: Package,
        moved_to: Package | None,
        *,
        is_optional: bool = False,
        appended: list[_Default] | None = None,
    ) -> list[Value]:
        """A config and those that its defaults list names, in the order of merging."""
        self._count += 1
        if self._machine.note_cap(_CONFIGS, self._count):
            return []
        name = name.removesuffix(".yaml")
        config, header = self._load(name, is_optional=is_optional)
        if header is not None and header not in ("_group_", "_group_._name_"):
            package = _package((), header)
        package = package if moved_to is None else moved_to
        if not isinstance(config, Dict):
            return [] if is_none(config) else [nested(package, Unknown())]
        own = Dict({key: each for key, each in config.content.items() if key != "defaults"})
        defaults = [_default(each) for each in items_of(config.content.get("defaults"))]
        if all(each.path != _SELF for each in defaults):
            defaults.append(_default(Const(_SELF)))
        defaults += appended or ()
        # Later entries go first, since their overrides hold for the earlier ones.
        pending = sorted(
            enumerate(defaults),
            key=lambda each: (
                "override" not in each[1].keywords,
                _is_interpolated(each[1]),
                -each[0],
            ),
        )
        found = {
            at: [nested(package, own)] if each.path == _SELF else self._follow(each, name, package)
            for at, each in pending
        }
        return [each for at in sorted(found) for each in found[at]]

    def _follow(self, default: _Default, parent: str, outer: Package) -> list[Value]:
        base = "" if default.path.startswith("/") else parent.rpartition("/")[0]
        path = f"{base}/{default.path}".strip("/")
        if path.partition("/")[0] == "hydra":
            return []
        group = default.path if default.choice else default.path.rpartition("/")[0]
        package = _package(outer, group.replace("/", "."))
        moved_to = None if default.package is None else _package(outer, default.package)
        names = [path]
        if default.choice:
            key = path if moved_to is None else f"{path}@{'.'.join(moved_to)}"
            choice = self._choices.setdefault(key, default.choice)
            if "override" in default.keywords:
                return []
            if text_of(choice) == "???":
                return [nested(package, Const("???"))] if package else []
            names = [f"{path}/{self._option(each)}" for each in items_of(choice)]
        is_optional = "optional" in default.keywords
        return [
            config
            for name in names
            for config in self._configs(name, package, moved_to, is_optional=is_optional)
        ]

    def _option(self, choice: Value) -> str:
        """`${dataset}_${model}` refers to the choices in other groups."""
        written = str(choice.value) if isinstance(choice, Const) else ""
        return re.sub(r"\$\{(.*?)\}", lambda m: text_of(self._choices.get(m[1])) or "", written)

    def _load(self, name: str, *, is_optional: bool) -> tuple[Value, str | None]:
        """A config, and the package that its header names."""
        machine, folder = self._machine, self._folder
        path = folder and machine.workspace.find_file(f"{folder}/{name}.yaml", self._site.file.path)
        if path:
            header = _HEADER.match(machine.workspace.read_text(path) or "")
            return read(machine, path, self._site) or Unknown(), header[1] if header else None
        if name in self._stored:
            return self._stored[name], None
        if not is_optional:
            note_unread(machine, self._site, f"{name}.yaml", "not in the project")
        return NONE if is_optional else Unknown(), None


def _default(entry: Value) -> _Default:
    choices: dict[str, Value | None] = {**keywords(entry)} if isinstance(entry, Dict) else {}
    text, choice = next(iter(choices.items()), (text_of(entry) or "", None))
    *words, target = text.split() or [""]
    path, at, package = target.partition("@")
    return _Default(words, path, package if at else None, choice)


def _is_interpolated(default: _Default) -> bool:
    return "${" in (text_of(default.choice) or "")


def _package(outer: Package, dotted: str) -> Package:
    for part in filter(None, dotted.split(".")):
        outer = () if part == "_global_" else outer if part == "_here_" else (*outer, part)
    return outer

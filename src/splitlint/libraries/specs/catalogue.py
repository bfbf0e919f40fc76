"""Finds the model for a name. A library's file is read when a program first uses the library."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

import tomli

from splitlint.base.knowledge import LIBRARIES
from splitlint.libraries.specs.roles import Role
from splitlint.libraries.specs.schema import CallModel, model_from

# Methods that many libraries share, since a table's or estimator's library is often unknown.
_SHARED = ("any-table", "any-estimator", "any-database")


def load_toml(name: str) -> dict[str, Any]:
    return tomli.loads(_text(name))


def models_in_roles(library: str, roles: Iterable[Role]) -> tuple[CallModel, ...]:
    """Parses only the entries that are asked for, and those only up to their `role`."""
    wanted = re.compile(f'\nrole = "(?:{"|".join(role.value for role in roles)})"')
    found = filter(None, map(wanted.search, _text(library).split("\n[[")))
    entries = (f"\n[[{each.string[: each.end()]}" for each in found)
    return _models(tomli.loads("".join(entries)))


@cache
def _text(name: str) -> str:
    return (LIBRARIES / f"{name}.toml").read_bytes().decode()


def _models(table: dict[str, Any]) -> tuple[CallModel, ...]:
    return tuple(map(model_from, [*table.get("calls", ()), *table.get("methods", ())]))


@cache
def library_names() -> frozenset[str]:
    return frozenset(path.stem for path in LIBRARIES.iterdir() if path.suffix == ".toml")


class Catalogue:
    def __init__(self, user_models: tuple[CallModel, ...]) -> None:
        self._calls: dict[str, CallModel] = {}
        self._methods: dict[tuple[str, str], CallModel] = {}
        self._aliases: dict[str, str] = {}
        self._loaded: set[str] = set()
        self._found: dict[str, CallModel | None] = {}
        self._add(user_models)
        for name in _SHARED:
            self._load(name)

    def call(self, qualified: str) -> CallModel | None:
        """The model that lists this name, or else the nearest `module.*`."""
        if qualified not in self._found:
            name = self._canonical(qualified)
            found = self._calls.get(name)
            while found is None and "." in name:
                name = name.rpartition(".")[0]
                found = self._calls.get(f"{name}.*")
            self._found[qualified] = found
        return self._found[qualified]

    def lists(self, qualified: str) -> bool:
        return self._canonical(qualified) in self._calls

    def method(self, name: str, *owners: str) -> CallModel | None:
        for owner in owners:
            self._load(owner.partition("-")[0])  # `keras-metric` is in keras.toml.
            if found := self._methods.get((owner, name)):
                return found
        return None

    def _canonical(self, name: str) -> str:
        for _ in range(4):  # An alias may lead to another.
            self._load(name.partition(".")[0])
            prefix = name
            while prefix and prefix not in self._aliases:
                prefix = prefix.rpartition(".")[0]
            if not prefix or name in self._calls:
                break
            name = self._aliases[prefix] + name[len(prefix) :]
        return name

    def _load(self, library: str) -> None:
        if library not in self._loaded and library in library_names():
            self._loaded.add(library)
            table = load_toml(library)
            self._aliases.update(table.get("aliases", {}))
            self._add(_models(table))

    def _add(self, models: tuple[CallModel, ...]) -> None:
        """The first model for a name stands, so users' own overrule ours."""
        for model in models:
            for name in model.names:
                if model.of:
                    self._methods.setdefault((model.of, name), model)
                else:
                    self._calls.setdefault(name, model)


@cache
def catalogue(user_models: tuple[CallModel, ...]) -> Catalogue:
    return Catalogue(user_models)

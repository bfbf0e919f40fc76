"""Checks a library model against the schema, and says what is wrong in the author's terms."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from splitlint.libraries.specs.catalogue import load_toml
from splitlint.libraries.specs.schema import CallModel, ModelError, model_from


def read_models(table: Mapping[str, Any]) -> tuple[CallModel, ...]:
    """Checks and reads the `calls` and `methods` of a table."""
    return tuple(map(model_from, _checked_entries(table)))


def _checked_entries(table: Mapping[str, Any]) -> Iterator[Mapping[str, Any]]:
    roles = load_toml("all-roles")
    for section in ("calls", "methods"):
        entries = table.get(section, [])
        if not isinstance(entries, list) or not all(isinstance(e, dict) for e in entries):
            raise ModelError(f"`{section}` must be an array of tables, written [[...{section}]]")
        for number, entry in enumerate(entries, 1):
            try:
                _check(entry, section, roles)
            except ModelError as error:
                raise ModelError(f"`{section}` entry {number}: {error}") from None
            yield entry


def _check(entry: Mapping[str, Any], section: str, roles: Mapping[str, Any]) -> None:
    shared = ("names", "role", "parameters", "arguments", "defaults", "traits", "interface")
    keys = (*shared, "module" if section == "calls" else "of")
    for key in entry:
        _one_of(key, keys, "key")
    for key in ("names", "role", "of")[: 2 if section == "calls" else 3]:
        if not entry.get(key):
            raise ModelError(f"`{key}` is missing")
    for key in ("role", "of", "interface", "module"):
        if not isinstance(entry.get(key, ""), str):
            raise ModelError(f"`{key}` must be a string")
    for key in ("names", "parameters", "traits"):
        if not _is_strings(entry.get(key, [])):
            raise ModelError(f"`{key}` must be a list of strings")
    for key in ("arguments", "defaults"):
        if not isinstance(entry.get(key, {}), dict):
            raise ModelError(f"`{key}` must be a table")
    bare = [name for name in entry["names"] if "." not in name]
    if bare and section == "calls" and "module" not in entry:
        raise ModelError(f"`{bare[0]}` must be a full name, such as `mypackage.{bare[0]}`")

    _one_of(entry["role"], roles, "role")
    role = roles[entry["role"]]
    for trait in entry.get("traits", []):
        _one_of(trait, role.get("traits", {}), f"trait of `{entry['role']}`")
    for slot, parameter in entry.get("arguments", {}).items():
        _one_of(slot, role.get("slots", []), f"slot of `{entry['role']}`")
        if not isinstance(parameter, str) and not _is_strings(parameter):
            raise ModelError(f"`arguments.{slot}` must name a parameter, or list several")
    for parameter, default in entry.get("defaults", {}).items():
        if not isinstance(default, str | int | float):
            raise ModelError(f"`defaults.{parameter}` must be a string, number or boolean")


def _is_strings(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _one_of(word: str, allowed: Collection[str], kind: str) -> None:
    if word not in allowed:
        close = get_close_matches(word, allowed, 1)
        hint = f"did you mean `{close[0]}`?" if close else f"known: {', '.join(allowed) or 'none'}"
        raise ModelError(f"unknown {kind}: `{word}`; {hint}")

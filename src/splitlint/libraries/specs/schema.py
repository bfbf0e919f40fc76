"""The schema of library models, the same for `rules/libraries/` and for users' own."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from splitlint.libraries.specs.roles import Role, Trait

Scalar = str | int | float | bool


class ModelError(ValueError):
    pass


class CallModel(NamedTuple):
    """What some functions, classes or methods do, and where to find their arguments."""

    names: tuple[str, ...]
    role: Role
    of: str = ""  # For a method or attribute, what it belongs to.
    interface: str = ""  # Whose methods its result has beyond the usual ones.
    parameters: tuple[str, ...] = ()  # In positional order.
    arguments: tuple[tuple[str, tuple[str, ...]], ...] = ()  # The parameters that fill each slot.
    defaults: tuple[tuple[str, Scalar], ...] = ()
    traits: tuple[Trait, ...] = ()


def model_from(entry: Mapping[str, Any]) -> CallModel:
    arguments = entry.get("arguments", {}).items()
    prefix = f"{entry['module']}." if "module" in entry else ""
    return CallModel(
        tuple(prefix + name for name in entry["names"]),
        Role(entry["role"]),
        entry.get("of", ""),
        entry.get("interface", ""),
        tuple(entry.get("parameters", ())),
        tuple((slot, (p,) if isinstance(p, str) else tuple(p)) for slot, p in arguments),
        tuple(entry.get("defaults", {}).items()),
        tuple(map(Trait, entry.get("traits", ()))),
    )

"""The list of roles, the handlers and the shipped models agree with each other."""

import re
from collections import Counter
from pathlib import Path

import pytest

from splitlint import libraries
from splitlint.libraries.context import HANDLERS
from splitlint.libraries.dispatch import handlers  # noqa: F401
from splitlint.libraries.specs.catalogue import library_names, load_toml
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.specs.validation import read_models

ROLES = load_toml("all-roles")
HANDLER_SOURCE = "".join(
    path.read_text(encoding="utf-8") for path in Path(libraries.__file__).parent.rglob("*.py")
)


def test_each_role_has_a_handler_and_each_handler_a_role():
    assert set(map(Role, ROLES)) == set(HANDLERS) == set(Role) - {Role.UNKNOWN}


def test_each_role_is_described():
    for role in ROLES.values():
        assert set(role) == {"summary", "slots", "traits"}
        assert role["summary"].endswith(".")


def test_the_listed_traits_are_those_that_handlers_read():
    listed = {Trait(name) for role in ROLES.values() for name in role["traits"]}
    assert listed == set(Trait)
    read = {Trait[name] for name in re.findall(r"Trait\.([A-Z_]+)", HANDLER_SOURCE)}
    assert listed == read


def test_the_listed_slots_are_those_that_handlers_read():
    listed = {name for role in ROLES.values() for name in role["slots"]}
    reading = r'(?:\.given|\.all_given|\.constant|(?:invocation|made)\.get)\("([\w-]+)"'
    assert set(re.findall(reading, HANDLER_SOURCE)) - listed == set()
    assert {name for name in listed if f'"{name}"' not in HANDLER_SOURCE} == set()


@pytest.mark.parametrize("library", sorted(library_names() - {"all-roles"}))
def test_shipped_models_follow_the_schema(library):
    table = load_toml(library)
    assert set(table) <= {"aliases", "customary", "calls", "methods"}
    names = Counter((model.of, name) for model in read_models(table) for name in model.names)
    assert [name for name, times in names.items() if times > 1] == []

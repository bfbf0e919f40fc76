"""The list of roles, the handlers and the shipped models agree with each other."""

import re
from collections import Counter
from pathlib import Path

import pytest

from splitlint import libraries
from splitlint.libraries.context import HANDLERS
from splitlint.libraries.dispatch import handlers  # noqa: F401
from splitlint.libraries.specs.catalogue import library_names, load_toml
from splitlint.libraries.specs.schema import read_models

ROLES = load_toml("all-roles")
HANDLER_SOURCE = "".join(
    path.read_text(encoding="utf-8") for path in Path(libraries.__file__).parent.rglob("*.py")
)


def test_each_role_has_a_handler_and_each_handler_a_role():
    assert set(ROLES) == set(HANDLERS)


def test_each_role_is_described():
    for role in ROLES.values():
        assert set(role) == {"summary", "slots", "traits"}
        assert role["summary"].endswith(".")


@pytest.mark.parametrize(
    ("kind", "reading"),
    [
        ("traits", r"\.has"),
        ("slots", r"(?:\.given|\.all_given|\.constant|(?:invocation|made)\.get)"),
    ],
)
def test_what_handlers_read_is_listed(kind, reading):
    listed = {name for role in ROLES.values() for name in role[kind]}
    assert set(re.findall(reading + r'\("([\w-]+)"', HANDLER_SOURCE)) - listed == set()


@pytest.mark.parametrize("kind", ["traits", "slots"])
def test_what_is_listed_is_read(kind):
    listed = {name for key, role in ROLES.items() if key != "operator" for name in role[kind]}
    assert {name for name in listed if f'"{name}"' not in HANDLER_SOURCE} == set()


@pytest.mark.parametrize("library", sorted(library_names() - {"all-roles"}))
def test_shipped_models_follow_the_schema(library):
    table = load_toml(library)
    assert set(table) <= {"aliases", "customary", "calls", "methods"}
    names = Counter((model.of, name) for model in read_models(table) for name in model.names)
    assert [name for name, times in names.items() if times > 1] == []

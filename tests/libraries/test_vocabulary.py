import pytest

from splitlint.libraries.specs.catalogue import library_names, load_toml, models_in_roles
from splitlint.libraries.specs.roles import Role
from splitlint.libraries.specs.schema import model_from
from splitlint.libraries.specs.trigger_words import ROLES


@pytest.mark.parametrize("library", sorted(library_names()))
def test_picking_entries_from_the_text_misses_none(library):
    table = load_toml(library)
    entries = [*table.get("calls", ()), *table.get("methods", ())]
    expected = tuple(model_from(entry) for entry in entries if Role(entry["role"]) in ROLES)
    assert [each[:3] for each in models_in_roles(library, ROLES)] == [each[:3] for each in expected]

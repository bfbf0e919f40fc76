import pytest

from splitlint.libraries.catalogue import library_names, load_toml, models_in_roles
from splitlint.libraries.schema import model_from
from splitlint.libraries.vocabulary import ROLES


@pytest.mark.parametrize("library", sorted(library_names()))
def test_picking_entries_from_the_text_misses_none(library):
    table = load_toml(library)
    entries = [*table.get("calls", ()), *table.get("methods", ())]
    expected = tuple(model_from(entry) for entry in entries if entry["role"] in ROLES)
    assert models_in_roles(library, ROLES) == expected

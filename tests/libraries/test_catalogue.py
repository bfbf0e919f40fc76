"""The catalogue reads files on demand, and its answers never depend on which it has read."""

import pytest

from splitlint.libraries.specs.catalogue import Catalogue, library_names, load_toml

LIBRARIES = sorted(name for name in library_names() - {"all-roles"} if not name.startswith("any-"))


@pytest.mark.parametrize("library", LIBRARIES)
def test_a_file_describes_only_names_that_lead_to_it(library):
    table = load_toml(library)
    calls = [
        f"{entry['module']}.{name}" if "module" in entry else name
        for entry in table.get("calls", ())
        for name in entry["names"]
    ]
    roots = {name.partition(".")[0] for name in [*calls, *table.get("aliases", ())]}
    roots |= {entry["of"].partition("-")[0] for entry in table.get("methods", ())}
    assert roots <= {library}


@pytest.mark.parametrize(
    ("name", "owner"),
    [
        ("get_best_score", "estimator"),
        ("smoothed_state", "statsmodels-attribute"),
        ("update_state", "keras-metric"),
        ("obs", "anndata-attribute"),
    ],
)
def test_a_method_is_found_before_its_library_is_used(name, owner):
    assert Catalogue(()).method(name, owner)

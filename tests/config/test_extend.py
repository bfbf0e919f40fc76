import pytest

from splitlint.config.resolver import Resolver
from splitlint.config.settings import ConfigError
from splitlint.libraries.specs.catalogue import catalogue

TEAM = """
ignore = ["time", "group"]
fail-on = "error"
min-confidence = "high"
baseline = "known.json"
exclude = ["archive"]
quiet = true
per-file-ignores = { tutorials = ["SPL101"], "./old.py" = ["SPL102"], "*.ipynb" = ["SPL103"] }
task = { predicts = ["future"], time-column = "day" }
calls = [{ names = ["acme.load", "acme.other"], role = "read" }]
"""
CHILD = """
[tool.splitlint]
extend = "../team/team.toml"
extend-select = ["group"]
min-confidence = "low"
per-file-ignores = { "*.ipynb" = [] }
task = { time-column = "date" }
calls = [{ names = ["acme.load"], role = "transformer" }]
"""


def test_the_child_overrides_and_paths_follow_the_file_that_names_them(write, tmp_path):
    write("team/team.toml", TEAM)
    app = write("app/pyproject.toml", CHILD).parent
    resolver = Resolver()
    settings, config = resolver.settings_for(app / "old.py"), resolver.config_of(app)
    assert {"SPL101", "SPL102", "SPL401"} <= settings.rules
    assert "SPL302" not in settings.rules
    assert (settings.min_confidence, resolver.fail_on(app / "a.py")) == ("low", "error")
    assert (settings.task.time_column, list(settings.task.predicts)) == ("date", ["future"])
    assert (config.baseline, config.run_options) == (tmp_path / "team/known.json", {"quiet": True})
    assert resolver.excluded(app / "archive")
    assert "SPL101" not in resolver.settings_for(app / "tutorials/a.py").rules
    assert "SPL103" in resolver.settings_for(app / "a.ipynb").rules
    models = catalogue(settings.models)
    assert [models.call(f"acme.{name}").role.value for name in ("load", "other")] == [
        "transformer",
        "read",
    ]


@pytest.mark.parametrize(
    ("parent", "message"),
    [
        (None, r"splitlint.toml: extends \S*team.toml: cannot be read: No such file"),
        ('extend = "splitlint.toml"', r"team.toml: extends \S*splitlint.toml: .* in a cycle"),
        ("selekt = []", "team.toml: unknown key `selekt`"),
        ("extend = 1", "team.toml: `extend` must be a non-empty string"),
    ],
)
def test_a_bad_parent_is_named(parent, message, write, tmp_path):
    write("splitlint.toml", 'extend = "team.toml"')
    if parent:
        write("team.toml", parent)
    with pytest.raises(ConfigError, match=message):
        Resolver().config_of(tmp_path)

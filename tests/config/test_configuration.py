import os
import pickle
import subprocess
import sys

import pytest

from splitlint.base.catalog import all_rules
from splitlint.base.task import Task
from splitlint.config.patterns import Patterns
from splitlint.config.resolver import Resolver
from splitlint.config.selection import RuleSelection, read_selectors
from splitlint.config.settings import ConfigError, Settings
from splitlint.config.tables import Layer
from splitlint.config.task import task_from_directive

EVERY_RULE = frozenset(all_rules())


@pytest.fixture(autouse=True)
def in_project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def settings(tmp_path):
    return lambda name="a.py", *args, **options: Resolver(*args, **options).settings_for(
        tmp_path / name
    )


def test_defaults(settings):
    assert settings() == Settings(EVERY_RULE, "medium", Task(), ())


def test_settings_survive_pickling_and_print_alike_in_every_process(settings):
    assert pickle.loads(pickle.dumps(settings())) == settings()
    program = "from splitlint.config.settings import Settings; print(Settings())"
    printed = {
        subprocess.check_output(
            [sys.executable, "-c", program], env={**os.environ, "PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(printed) == 1


def test_the_nearest_file_applies_alone(write, settings):
    write("pyproject.toml", '[tool.splitlint]\nmin-confidence = "low"\nignore = ["time"]')
    write("sub/splitlint.toml", 'min-confidence = "high"')
    write("sub/pyproject.toml", '[tool.splitlint]\nmin-confidence = "medium"')
    write("other/pyproject.toml", '[project]\ndependencies = ["splitlint"]')
    write("unrelated/pyproject.toml", "not = = toml")
    assert settings("sub/deep/a.py") == Settings(EVERY_RULE, "high")
    assert settings("other/a.py").min_confidence == "low"
    assert settings("unrelated/a.py").min_confidence == "low"
    assert settings("sub/a.py", isolated=True) == Settings()


def test_an_empty_file_restores_the_defaults(write, settings):
    write("splitlint.toml", 'min-confidence = "low"')
    write("sub/splitlint.toml", "")
    assert settings("sub/a.py") == Settings()


def test_a_named_file_applies_everywhere_with_paths_from_the_working_directory(write, settings):
    write("splitlint.toml", 'min-confidence = "low"')
    named = write("ci/strict.toml", '[per-file-ignores]\n"src/*" = ["SPL101"]')
    assert settings("src/a.py", config_file=named) == Settings(EVERY_RULE - {"SPL101"})
    with pytest.raises(ConfigError, match=r"has no `tool\.splitlint` table"):
        settings(config_file=write("pyproject.toml", "[project]"))


@pytest.mark.parametrize(
    "content",
    [
        '\ufeffmin-confidence = "low"\r\n[task]\r\npredicts = ["future"]\r\n',
        'min-confidence = "LOW"\ntask.predicts = ["Future"]',
        '[tool.splitlint]\nmin-confidence = "low"\n[tool.splitlint.task]\npredicts = ["future"]',
    ],
)
def test_files_as_people_save_them(write, settings, content):
    write("splitlint.toml", content)
    assert settings() == Settings(EVERY_RULE, "low", Task(predicts=("future",)))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("selct = []", "unknown key `selct`; did you mean `select`?"),
        ('min_confidence = "low"', "did you mean `min-confidence`?"),
        ("zzz = 1", "the keys are select, "),
        ('select = "SPL101"', "`select` must be a list"),
        ('ignore = ["SPL999"]', "ignore: unknown rule `SPL999`"),
        ('select = ["fit-befor-split"]', "did you mean `fit-before-split`?"),
        ('select = ["S"]', "unknown rule `S`"),
        ('fail-on = "fatal"', "`fail-on` must be one of warning, error, not `fatal`"),
        ("jobs = true", "`jobs` must be a whole number"),
        ('quiet = "yes"', "`quiet` must be true or false"),
        ('predicts = ["future"]', "`predicts` belongs in the `task` table"),
        ('[task]\ntime-colum = "d"', "task: unknown key `time-colum`; did you mean `time-column`?"),
        ('[task]\npredicts = ["future", "same-population"]', "cannot combine"),
        ("[overrides]\npaths = []", "double brackets"),
        ("[[overrides]]\nignore = []", "override 1: `paths` must say"),
        ('[per-file-ignores]\n"a.py" = "SPL101"', "per-file-ignores: `a.py` must be a list"),
        ("select = [", "is not valid TOML"),
        ("a = " + "[" * 5000, "is not valid TOML"),
        ("select = []\n[tool.splitlint.task]", "`select` stands outside"),
        ("select = []".encode("utf-16"), "is not saved as UTF-8"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_names_the_file_and_the_cause(write, settings, content, message):
    write("sub/splitlint.toml", content)
    with pytest.raises(ConfigError, match=r"^sub/splitlint\.toml: ") as caught:
        settings("sub/a.py")
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("select", "extend", "ignore", "expected"),
    [
        (["spl101"], [], [], {"SPL001", "SPL101"}),
        (["Fit-Before-Split"], ["GROUP"], [], {"SPL001", "SPL101", "SPL401", "SPL402"}),
        (["SPL4"], [], ["groups-ignored", "not-analysed"], {"SPL401"}),
        (["SPL401"], [], ["group"], {"SPL001", "SPL401"}),
        (["SPL401"], [], ["SPL401"], {"SPL001"}),
        (["ALL"], [], [], EVERY_RULE),
        ([], [], [], {"SPL001"}),
    ],
)
def test_selection(select, extend, ignore, expected):
    selection = RuleSelection(*map(read_selectors, (select, extend, ignore)))
    assert selection.apply(EVERY_RULE) == expected


def test_the_command_line_overrules_the_file_except_for_per_file_ignores(write, settings):
    write(
        "splitlint.toml",
        'select = ["group"]\nignore = ["SPL402"]\nmin-confidence = "low"\n'
        '[per-file-ignores]\n"old.py" = ["SPL402"]',
    )
    extended = Layer(RuleSelection(extend_select=("SPL402",)), min_confidence="high")
    assert settings("a.py", extended) == Settings({"SPL001", "SPL401", "SPL402"}, "high")
    assert settings("old.py", extended).rules == {"SPL001", "SPL401"}
    assert settings("a.py", Layer(RuleSelection(("SPL402",)))).rules == {"SPL001", "SPL402"}
    assert settings("a.py", Layer(RuleSelection(ignore=("SPL401",)))).rules == {"SPL001"}


def test_overrides_apply_in_order_and_keep_what_they_do_not_set(write, settings, tmp_path):
    write(
        "pyproject.toml",
        """
        [tool.splitlint.task]
        entity-columns = ["patient"]

        [[tool.splitlint.overrides]]
        paths = ["forecast"]
        fail-on = "error"
        task = { predicts = ["future"], time-column = "day" }

        [[tool.splitlint.overrides]]
        paths = ["forecast/*.ipynb"]
        time-column = "week"
        ignore = ["SPL101"]
        """,
    )
    assert settings("a.py").task == Task(entity_columns=("patient",))
    assert settings("forecast/a.py").task == Task(("future",), "day", ("patient",))
    assert settings("forecast/a.ipynb") == Settings(
        EVERY_RULE - {"SPL101"}, task=Task(("future",), "week", ("patient",))
    )
    assert Resolver().fail_on(tmp_path / "a.py") == "warning"
    assert Resolver().fail_on(tmp_path / "forecast/a.py") == "error"


def test_a_negated_per_file_ignore_covers_the_other_files(write, settings):
    write("splitlint.toml", '[per-file-ignores]\n"!src/**" = ["SPL101"]')
    assert "SPL101" in settings("src/deep/a.py").rules
    assert "SPL101" not in settings("scratch/a.py").rules


@pytest.mark.parametrize(
    ("pattern", "path", "expected"),
    [
        ("a.py", "x/y/a.py", True),
        ("*.ipynb", "x/a.ipynb", True),
        ("*.ipynb", "x/a.py", False),
        ("old", "x/old/a.py", True),
        ("old/", "x/old/a.py", True),
        ("old", "older/a.py", False),
        ("./old", "old/a.py", True),
        ("./old", "x/old/a.py", False),
        ("x/*.py", "x/y/a.py", True),
        ("x/*.py", "y/x/a.py", False),
        ("x/**/a.py", "x/a.py", True),
        ("x/**/a.py", "x/y/z/a.py", True),
        ("x/**/a.py", "x/ya.py", False),
        ("**/old/*", "old/a.py", True),
        ("**/old/*", "x/old/a.py", True),
        ("{x,y}/a.{py,ipynb}", "y/a.ipynb", True),
        ("x\\a.py", "x/a.py", True),
        (".", "x/a.py", True),
        ("../tests[[]1]/x/*", "x/a.py", True),
        ("tests*", "x/a.py", False),
    ],
)
def test_patterns(tmp_path, pattern, path, expected):
    root = tmp_path / "tests[1]"
    assert Patterns([pattern], root).cover(root / path) is expected


def test_exclude_on_the_command_line_replaces_the_files(write, tmp_path):
    write("splitlint.toml", 'exclude = ["old"]')
    assert Resolver().excluded(tmp_path / "old")
    assert not Resolver().excluded(tmp_path / "new")
    assert not Resolver(exclude=["new"]).excluded(tmp_path / "old")
    assert Resolver(exclude=["new"]).excluded(tmp_path / "new")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("predicts=future time-column=Day", Task(("future",), "Day", ("id",))),
        ("Predicts=Future, new-entities", Task(("future", "new-entities"), None, ("id",))),
        ('time-column="claim date" -- it\'s weekly', Task((), "claim date", ("id",))),
        ("entity-columns=a,b transductive # note", Task((), None, ("a", "b"), (), True)),
        ("entity-columns= transductive=false", Task()),
        (
            "horizon=28 known-ahead-columns=price,promotion",
            Task(entity_columns=("id",), known_ahead_columns=("price", "promotion"), horizon=28),
        ),
    ],
)
def test_task_directive(text, expected):
    assert task_from_directive(text, Task(entity_columns=("id",))) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "at least one key"),
        ("predict=future", "did you mean `predicts`"),
        ("predicts=past", "must be one of"),
        ("time-column", "needs a value"),
        ("transductive=maybe", "true or false"),
        ("horizon=0", "whole number of steps"),
        ("horizon=4w", "whole number of steps"),
        ('time-column="day', "no closing quotation"),
    ],
)
def test_bad_task_directive(text, message):
    with pytest.raises(ConfigError, match=message):
        task_from_directive(text, Task())

"""A script that writes a file is run once, and its readers get what a run of their own would."""

import inspect
import random
from collections import Counter
from textwrap import indent

import pytest

from splitlint.config.settings import Settings
from splitlint.engine.run import check_files
from splitlint.engine.schedule import Schedule
from splitlint.interpreter.entry_points import Interpreter
from splitlint.libraries.io import other_runs, transfer
from splitlint.syntax import workspace

PRELUDE = """\
import joblib
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
"""
SPLIT = 'train, test = train_test_split(df)\ntrain.to_csv("train.csv")\ntest.to_csv("test.csv")\n'
CLEAN = 'df = pd.read_csv("raw.csv")\n' + SPLIT
LEAKY = (
    'df = pd.read_csv("raw.csv")\ndf[["a"]] = StandardScaler().fit_transform(df[["a"]])\n' + SPLIT
)


def study(train="train.csv", test="test.csv"):
    return (
        f'a, b = pd.read_csv("{train}"), pd.read_csv("{test}")\n'
        'print(Ridge().fit(a[["a"]], a.y).score(b[["a"]], b.y))\n'
    )


def relay(source, target):
    return f'pd.read_csv("{source}").to_csv("{target}")\n'


@pytest.fixture
def check(write, monkeypatch):
    """Checks the scripts in the order given."""

    def check(**scripts):
        paths = [write(f"{name}.py", PRELUDE + text) for name, text in scripts.items()]
        monkeypatch.setattr("splitlint.engine.run.schedule", lambda *_: Schedule([paths], set()))
        result = check_files(paths, lambda _: Settings(), jobs=1)
        assert result.internal_errors == []
        return result

    return check


@pytest.fixture
def runs_as_writer(monkeypatch):
    runs, run_script = Counter(), Interpreter.run_script

    def counting(self, file, *, for_its_files=False):
        if for_its_files and type(self) is Interpreter:
            runs[file.path.stem] += 1
        run_script(self, file, for_its_files=for_its_files)

    monkeypatch.setattr(Interpreter, "run_script", counting)
    return runs


def places(result):
    return [(each.code, each.location.path.rpartition("/")[2]) for each in result.findings]


def test_a_writer_runs_once_for_all_of_its_readers(check, runs_as_writer):
    result = check(prepare=LEAKY, **{f"study_{n}": study() for n in range(5)})
    assert runs_as_writer == {"prepare": 1}
    (finding,) = result.findings
    readers = {each.location.path for each in finding.related if each.role == "evaluate"}
    assert finding.code == "SPL101" and len(readers) >= 5


def test_a_split_stays_one_split_through_two_other_writers(check, runs_as_writer):
    result = check(
        first=study("left.csv", "right.csv"),
        second=study("left.csv", "test.csv"),
        prepare=CLEAN,
        left=relay("train.csv", "left.csv"),
        right=relay("test.csv", "right.csv"),
    )
    assert runs_as_writer == {"prepare": 1, "left": 1, "right": 1}
    assert result.findings == []
    assert all(was for key, was in result.scores.items() if "prepare" not in key)


def test_a_reader_and_its_writer_get_the_same_rows_from_one_file(check):
    assert places(check(prepare=CLEAN, reader=study("raw.csv"))) == [("SPL202", "reader.py")]


def test_what_one_reader_does_to_a_saved_model_is_not_seen_by_the_next(check):
    saved = 'joblib.dump(Ridge().fit(train[["a"]], train.y), "model.pkl")\n'
    load = 'model, test = joblib.load("model.pkl"), pd.read_csv("test.csv")\n'
    score = 'print(model.score(test[["a"]], test.y))\n'
    refit = 'model.fit(test[["a"]], test.y)\n'
    result = check(refits=load + refit + score, scores=load + score, prepare=CLEAN + saved)
    assert [name for _, name in places(result)] == ["refits.py"]


PROJECTS = {
    "chain": {
        "prepare": LEAKY,
        "left": relay("train.csv", "left.csv"),
        "one": study("left.csv"),
        "two": study(),
        "three": study("raw.csv"),
    },
    "cycle": {
        "prepare": LEAKY + relay("back.csv", "again.csv"),
        "left": relay("train.csv", "left.csv") + relay("again.csv", "back.csv"),
        "one": study("left.csv"),
        "two": study("back.csv") + study(),
        "three": study("again.csv") + study("left.csv"),
    },
    "imported": {
        "prepare": "from tools import scaled\n"
        + CLEAN.replace("train, ", "df = scaled(df)\ntrain, "),
        "tools": "def scaled(t):\n    return t.fillna(t.mean())\n" + study(),
        "one": "import tools\ntools.scaled(None)\n" + study(),
    },
}


@pytest.mark.parametrize("name", PROJECTS)
def test_the_result_is_the_same_in_any_order_and_with_reuse_off(check, monkeypatch, name):
    scripts = list(PROJECTS[name].items())
    with monkeypatch.context() as patch:
        patch.setattr(other_runs, "_KEPT_STEPS", -1)
        expected = check(**dict(scripts))
    assert expected.findings
    for seed in range(8):
        random.Random(seed).shuffle(scripts)
        if seed > 5:
            monkeypatch.setattr(workspace, "_KEPT_CHARACTERS", 0)
        assert check(**dict(scripts)) == expected


FIT = 'joblib.dump(Ridge().fit(train[["a"]], train.y), "model.pkl")\n'
SCORE = 'print(joblib.load("model.pkl").score(test[["a"]], test.y))\n'
READ = 'df = pd.read_csv("raw.csv")\n'
SAVE = "def save(t):\n    t.to_csv('train.csv')\n"


def codes(result):
    return [each.code for each in result.findings]


@pytest.mark.parametrize("save", ["part.to_csv('train.csv')", "from files import save\nsave(part)"])
@pytest.mark.parametrize(("part", "expected"), [("train", []), ("df", ["SPL202"])])
def test_rows_that_come_back_through_a_writer_are_the_readers_own(check, save, part, expected):
    fit = 'train = pd.read_csv("train.csv")\n' + FIT
    driver = READ + f"train, test = train_test_split(df)\npart = {part}\n{save}\n" + SCORE
    other = 'joblib.load("model.pkl")\nRidge().fit(pd.read_csv("b.csv"), 1)\n'
    assert codes(check(other=other, driver=driver, fit=fit, files=SAVE)) == expected
    assert codes(check(driver=driver, other=other, fit=fit, files=SAVE)) == expected


def shared(tools, fit="train, _ = parts()\n", score="_, test = parts()\n"):
    """Two scripts that take their rows from one module."""
    use = "from tools import *\n"
    return {
        "tools": "import acme, os, sqlite3\n" + tools,
        "fit": use + fit + FIT,
        "score": use + score + SCORE,
    }


@pytest.mark.parametrize(
    ("settings", "test"),
    [
        ("", 'os.getenv("STRATIFY")'),
        ("", 'os.environ["MODE"] == "even"'),
        ('EVEN = os.getenv("EVEN", "yes")', 'EVEN == "yes"'),
        ('EVEN = os.getenv("EVEN", "0").lower() == "true"', "EVEN"),
        ('try:\n    EVEN = int(os.environ["EVEN"])\nexcept KeyError:\n    EVEN = 0', "EVEN"),
        ("NAMES = [acme.name()]", '"y" in NAMES'),
        ("", "len(df) > 1000"),
        ("", "df.y.nunique() < 20"),
        ("", "df.y.value_counts().min() >= 2"),
        ("", "len(df.y.unique()) > 1"),
        ("CONFIG = acme.settings()", 'CONFIG["even"]'),
        ("class Config:\n    even = acme.flag()", "Config.even"),
        ('CONFIG = {"even": acme.flag()}', 'CONFIG["even"]'),
    ],
)
@pytest.mark.parametrize(("side", "expected"), [(1, []), (0, ["SPL202"])])
def test_a_setting_has_one_value_for_a_writer_and_its_reader(check, settings, test, side, expected):
    tools = f"""{settings}
def parts():
    df = pd.read_csv("raw.csv")
    if {test}:
        return train_test_split(df, random_state=1, stratify=df.y)
    return train_test_split(df, random_state=2)
"""
    assert codes(check(**shared(tools, score=f"test = parts()[{side}]\n"))) == expected


QUERY = 'def rows(sql):\n    return pd.read_sql(sql, sqlite3.connect("a.db"))\n'
UNTIL = """rows(f"SELECT * FROM sales WHERE day < '{DAY}'")"""
LIMITED = 'rows("SELECT * FROM sales ORDER BY day LIMIT 100")'


@pytest.mark.parametrize(
    ("tools", "train", "test"),
    [
        (READ + 'ALL = df.groupby("k").mean()\n', "ALL", "train_test_split(ALL)[1]"),
        ("ALL = acme.load()\n", "ALL", "train_test_split(ALL)[1]"),
        (READ + "CUT = acme.cut()\n", "df[df.n < CUT]", "df[df.n < CUT].sample(9)"),
        (QUERY, LIMITED, LIMITED + ".sample(9)"),
        (QUERY + "DAY = acme.day()\n", UNTIL, UNTIL + ".sample(9)"),
    ],
)
def test_a_module_gives_a_writer_and_its_reader_the_same_rows(check, tools, train, test):
    assert codes(check(**shared(tools, f"train = {train}\n", f"test = {test}\n"))) == ["SPL202"]


PARTS = (
    'PATH = os.environ["DATA"]\n'
    "def parts():\n    return train_test_split(pd.read_csv(PATH), random_state=1)\n"
)


def test_a_module_is_shared_even_if_the_reader_imports_it_later(check):
    scripts = shared(PARTS)
    scripts["score"] = (
        'model = joblib.load("model.pkl")\nfrom tools import parts\ntest, _ = parts()\n'
        'print(model.score(test[["a"]], test.y))\n'
    )
    assert codes(check(**scripts)) == ["SPL202"]


def test_two_writers_share_a_module_that_their_reader_does_not_import(check):
    save = 'from tools import parts\nparts()[0].to_csv("{}.csv")\n'
    scripts = {"tools": "import os\n" + PARTS, "a": save.format("train"), "b": save.format("test")}
    assert codes(check(**scripts, reader=study())) == ["SPL203"]


@pytest.mark.parametrize(
    ("seed", "more", "expected"),
    [
        ("np.random.seed(4)", "", []),
        ("", "", ["SPL202"]),
        ("np.random.seed(4)", "parts()", ["SPL202"]),
        ("np.random.seed(None)", "", ["SPL202"]),
        ("import torch\ntorch.manual_seed(4)", "", ["SPL202"]),
        ("import torch\nnp.random.seed(4)\ntorch.manual_seed(4)", "", []),
    ],
)
def test_a_global_seed_fixes_each_later_draw_by_its_turn(check, seed, more, expected):
    tools = (
        f"import numpy as np\n{seed}\n"
        'def parts():\n    return train_test_split(pd.read_csv("raw.csv").sample(frac=1))\n'
    )
    assert codes(check(**shared(tools, score=f"{more}\n_, test = parts()\n"))) == expected


@pytest.mark.parametrize(("part", "expected"), [("train", []), ("df", ["SPL202"])])
def test_a_writer_sees_the_tables_of_the_script_that_waits_for_it(check, part, expected):
    connect = 'import sqlite3\ndb = sqlite3.connect("a.db")\n'
    driver = connect + READ + f'train, test = train_test_split(df)\n{part}.to_sql("rows", db)\n'
    fit = connect + 'train = pd.read_sql("SELECT * FROM rows", db)\n' + FIT
    assert codes(check(driver=driver + SCORE, fit=fit)) == expected


@pytest.mark.parametrize("seed", [*range(12), 438])
def test_reuse_changes_nothing_among_scripts_that_read_each_others_files(check, monkeypatch, seed):
    draw = random.Random(seed)
    count = draw.randint(3, 4)
    names = [f"part{n}{side}.csv" for n in range(count) for side in "ab"]
    scripts = {}
    for n in range(count):
        first, second = own = names[2 * n : 2 * n + 2]
        others = [name for name in names if name not in own]
        if n:
            start = relay(draw.choice([names[0], *others]), first)
        else:
            saved = draw.choice(["x", "df"])
            start = READ + f'x, y = train_test_split(df)\n{saved}.to_csv("{first}")\n'
        scripts[f"step{n}"] = start + relay(draw.choice(others), second)
    scripts |= {f"study{n}": study(*draw.sample(names, 2)) for n in range(3)}
    results = check(**scripts), check(**dict(reversed(scripts.items())))
    monkeypatch.setattr(other_runs, "_KEPT_STEPS", -1)
    assert results == (check(**scripts),) * 2


EITHER_SPLIT = """import os
df = pd.read_csv("raw.csv")
if os.getenv("EVEN"):
    train, test = train_test_split(df, stratify=df.y)
else:
    train, test = {}
train.to_csv("train.csv")
test.to_csv("test.csv")
"""


@pytest.mark.parametrize(
    ("otherwise", "expected"),
    [("train_test_split(df)", []), ("df, train_test_split(df)[1]", ["SPL202"])],
)
@pytest.mark.parametrize("writers", [["prepare"], ["prepare", "prepare_again"]])
def test_the_parts_of_a_split_come_from_one_path_of_one_script(check, otherwise, expected, writers):
    scripts = dict.fromkeys(writers, EITHER_SPLIT.format(otherwise))
    assert codes(check(**scripts, reader=study())) == expected


def test_the_parts_stay_together_under_a_long_condition(check):
    test = " or ".join(f'os.getenv("{name}") and os.getenv("{name}2")' for name in "ABC")
    prepare = EITHER_SPLIT.format("train_test_split(df)").replace('os.getenv("EVEN")', test)
    assert codes(check(prepare=prepare, reader=study())) == []


def test_a_writer_may_have_run_with_other_options_than_its_reader(check):
    start = "import os\n" + READ + "train, test = train_test_split(df, random_state=1)\n"
    fit = f'if os.getenv("MODE") == "train":\n    train = df\n    {FIT}else:\n    {FIT}'
    score = (
        'model = joblib.load("model.pkl")\n'
        'if os.getenv("MODE") == "test":\n    print(model.score(test[["a"]], test.y))\n'
    )
    assert codes(check(fit=start + fit, score=start + score)) == ["SPL202"]


def test_a_module_that_only_the_writer_imports_writes_nothing_for_the_reader(check):
    score = 'model, test = joblib.load("model.pkl"), pd.read_csv("test.csv")\n'
    score += 'print(model.score(test[["a"]], test.y))\n'
    assert codes(check(tools=CLEAN, fit="from tools import train\n" + FIT, score=score)) == []


def test_a_statistic_is_asked_anew_once_its_table_has_changed(check):
    script = READ + (
        "def gaps(t):\n    return t.isna().sum().sum()\n"
        "if gaps(df):\n    df.fillna(df.mean(), inplace=True)\n"
        "if gaps(df):\n    raise ValueError\n"
        "a, b = train_test_split(df)\n"
    )
    assert codes(check(script=script + study().partition("\n")[2])) == ["SPL102"]


def test_a_script_may_read_what_another_of_its_modes_wrote(check):
    prepare, use = (
        indent(e, "    ") for e in (EITHER_SPLIT.format("train_test_split(df)"), study())
    )
    assert codes(check(both=f"import sys\nif sys.argv[1]:\n{prepare}else:\n{use}")) == []


def test_a_model_that_a_writer_fitted_is_not_the_one_in_the_readers_module(check):
    scripts = shared(READ + "MODEL = acme.Model()\n", score="test = train_test_split(df)[1]\n")
    scripts["fit"] = (
        'from tools import *\nMODEL.fit(df[["a"]], df.y)\njoblib.dump([MODEL], "model.pkl")\n'
    )
    scripts["score"] = scripts["score"].replace('"model.pkl")', '"model.pkl")[0]')
    assert codes(check(**scripts)) == ["SPL202"]


def test_a_reader_sees_the_tables_that_a_writer_stored_in_a_database(check):
    connect = 'import sqlite3\ndb = sqlite3.connect("a.db")\n'
    fit = connect + READ + 'train = df\ndf.to_sql("rows", db)\n' + FIT
    score = (
        connect + 'model = joblib.load("model.pkl")\n'
        'test = train_test_split(pd.read_sql("SELECT * FROM rows", db))[1]\n'
        'print(model.score(test[["a"]], test.y))\n'
    )
    assert codes(check(fit=fit, score=score)) == ["SPL202"]


def test_a_saved_column_expression_is_computed_in_the_readers_run(check):
    save = (
        'import polars as pl\njoblib.dump({"a": pl.col("a") - pl.col("a").mean()}, "steps.pkl")\n'
    )
    use = (
        'import polars as pl\ndf = pl.read_csv("raw.csv")\n'
        'df = df.with_columns(joblib.load("steps.pkl")["a"])\n'
        "train, test = train_test_split(df)\n"
        'print(Ridge().fit(train[["a"]], train["y"]).score(test[["a"]], test["y"]))\n'
    )
    result = check(save=save, one=use, two=use)
    scored = {e.location.path for f in result.findings for e in f.related if e.role == "evaluate"}
    assert codes(result) == ["SPL102"] and len(scored) == 2


def test_whatever_is_copied_has_all_of_its_state_in_slots():
    def with_subclasses(kind):
        return [kind, *(each for sub in kind.__subclasses__() for each in with_subclasses(sub))]

    kinds = [k for base in (*transfer._RECORDS, *transfer._CHANGING) for k in with_subclasses(base)]
    # `dataclass(slots=True)` leaves the class that it replaces behind.
    kinds = [kind for kind in kinds if getattr(inspect.getmodule(kind), kind.__name__) is kind]
    assert len(kinds) > 50
    assert [kind for kind in kinds if "__dict__" in dir(kind)] == []

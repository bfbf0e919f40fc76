import pytest

from splitlint.base.stubs import Stub
from splitlint.config.resolver import Resolver
from splitlint.config.settings import ConfigError
from splitlint.engine.run import check_files

SCRIPT = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
df = {read}
{features}
X_train, X_test, y_train, y_test = train_test_split(X, df["cost"])
print(Ridge().fit(X_train, y_train).score(X_test, y_test))
"""
READ = 'pd.read_csv("data/claims.csv")'
ALL = 'X = df.drop(columns="cost")'


def stub(*columns, path="data/claims.csv", **lists):
    lines = (f"{key} = {value}\n" for key, value in lists.items())
    return f"[[tables]]\npath = '{path}'\ncolumns = {['age', 'cost', *columns]}\n{''.join(lines)}"


REPEATS = stub("holder", repeats=["holder"])


@pytest.fixture
def codes(write):
    """Those of the findings and the open questions of a script under a configuration."""

    def check(config, read=READ, features=ALL, name="train.py"):
        write("splitlint.toml", config)
        script = write(name, SCRIPT.format(read=read, features=features))
        result = check_files([script], Resolver().settings_for, use_cache=True, plans_fixes=False)
        assert not result.internal_errors
        return [each.code for each in (*result.findings, *result.remarks) if each.code != "SPL003"]

    return check


def test_an_id_that_the_code_never_names_is_seen_and_keys_the_cache(codes):
    assert codes("") == []
    assert codes(stub("patient_id")) == ["SPL004"]
    assert codes(stub("patient_id", repeats=["patient_id"])) == ["SPL401"]
    assert codes(stub("patient_id", unique=["patient_id"])) == []


def test_a_unique_id_keys_no_periods_and_leaves_the_question_of_time(codes):
    assert codes(stub("customer_id", "date")) == ["SPL301"]
    assert codes(stub("customer_id", "date", unique=["customer_id"])) == ["SPL004"]


def test_a_unique_id_may_repeat_after_a_merge(codes):
    merged = f'{READ}.merge(pd.read_csv("visits.csv"), on="patient_id")'
    assert codes(stub("patient_id", unique=["patient_id"]), merged) == codes("", merged) != []


def test_dates_are_known_whatever_their_name(codes):
    assert codes(stub("opened")) == []
    assert codes(stub("opened", dates=["opened"])) == ["SPL004"]
    assert codes(stub("birth_date", dates=["birth_date"])) == []


def test_the_label_in_another_unit_is_seen(codes):
    assert codes(stub("log_cost")) == ["SPL602"]
    assert codes(stub("log_cost"), features='X = df.drop(columns=["cost", "log_cost"])') == []


@pytest.mark.parametrize(
    "picked",
    [
        'df[[c for c in df.columns if c.startswith("{}")]]',
        'df.filter(like="{}")',
        'df.filter(regex="^{}")',
        'df.loc[:, df.columns.str.startswith("{}")]',
    ],
)
def test_a_filter_on_names_is_followed(codes, picked):
    assert codes(stub("colour"), features="X = " + picked.format("co")) == ["SPL601"]
    assert codes(stub("colour"), features="X = " + picked.format("col")) == []


@pytest.mark.parametrize(
    ("read", "name", "applies"),
    [
        (READ, "src/train.py", True),
        ('pd.read_csv("../data/claims.csv")', "src/train.py", True),
        (r'pd.read_csv(r".\data\claims.csv")', "train.py", True),
        ('pd.read_csv(f"{home()}/data/claims.csv")', "train.py", True),
        ('pd.read_csv(f"{home()}/old/claims.csv")', "train.py", False),
        ('pd.read_csv("/opt/app/data/claims.csv")', "train.py", True),
        ('pd.read_csv("/opt/app/old/claims.csv")', "train.py", False),
        ('pd.read_csv("claims.csv")', "train.py", False),
        ('pd.read_csv("data/claims.csv", header=None)', "train.py", False),
    ],
)
def test_which_reads_a_stub_is_for(codes, read, name, applies):
    assert codes(REPEATS, read, name=name) == ["SPL401"] * applies


def test_a_path_is_relative_to_the_file_that_names_it_and_the_child_holds(write, tmp_path):
    write("team/shared.toml", stub(path="../a.csv") + stub(path="../b.csv"))
    write("splitlint.toml", "extend = 'team/shared.toml'\n" + stub("x", path="b.csv"))
    assert Resolver().settings_for(tmp_path / "a.py").stubs == (
        Stub(tmp_path / "a.csv", ("age", "cost")),
        Stub(tmp_path / "b.csv", ("age", "cost", "x")),
    )


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("[tables]\npath = 'a'", "double brackets"),
        ("[[tables]]\npath = 'a'", "table 1: `columns` must list"),
        (stub(dates=["agee"]), "did you mean `age`"),
        (stub(repeats=["age"], unique=["age"]), "cannot be in both"),
        (stub() + stub(), "table 2: an earlier table"),
    ],
)
def test_a_wrong_stub_is_refused(write, tmp_path, config, message):
    write("splitlint.toml", config)
    with pytest.raises(ConfigError, match=message):
        Resolver().settings_for(tmp_path / "a.py")


def test_a_declared_column_that_no_table_has_is_an_error(write, splitlint):
    write("splitlint.toml", "task.entity-columns = ['holdr']\n" + REPEATS)
    write("train.py", SCRIPT.format(read=READ, features=ALL))
    done = splitlint("check")
    assert done.returncode == 2
    assert "`holdr`, which no table has; did you mean `holder`?" in done.stderr


def test_a_declared_column_may_be_derived_or_in_a_table_with_no_stub(codes, write):
    config = "task.time-column = 'week'\n" + stub()
    assert "SPL001" in codes(config)
    assert "SPL001" not in codes(config, f"{READ}.assign(week=weeks())")
    assert "SPL001" not in codes(config, f'{READ}.merge(pd.read_csv("other.csv"))')
    write("other.py", "import pandas\ndef add(df):\n    df['week'] = 1\n")
    assert "SPL001" not in codes(config)

"""Which rows a value holds, and which rows it has learned from."""

import pytest

from splitlint.domain.events import Choice

SPLIT = "a, b = train_test_split(df, random_state=1)\n"
RELATIONS = {
    "one split": (SPLIT, "apart"),
    "two tables": ("a, b = df, other", "apart"),
    "one file read twice": ("a, b = df, pd.read_csv('a.csv')", "overlapping"),
    "same seed": (SPLIT + "_, b = train_test_split(df, random_state=1)", "apart"),
    "other seed": (SPLIT + "_, b = train_test_split(df, random_state=2)", "overlapping"),
    "no seed": ("a, _ = train_test_split(df)\n_, b = train_test_split(df)", "overlapping"),
    "whole and part": (SPLIT + "a = df", "overlapping"),
    "slices": ("n = int(len(df) * 0.8)\na, b = df[:n], df.iloc[int(0.8 * df.shape[0]):]", "apart"),
    "slices from the end": ("a, b = df[:-60], df.tail(60)", "apart"),
    "slices with a gap": ("n = unknown()\na, b = df[:n - 5], df[n:]", "apart"),
    "slices that overlap": ("a, b = df[:800], df[700:]", "overlapping"),
    "unrelated bounds": ("a, b = df[:f()], df[g():]", "unknown"),
    "mask": ("m = np.random.rand(len(df)) < 0.8\na, b = df[m], df[~m]", "apart"),
    "dates": ("a, b = df[df.date < '2020'], df[df['date'] >= '2020']", "apart"),
    "dates that overlap": (
        "a, b = df[df.date < '2021'], df.query(\"date > '2020'\")",
        "overlapping",
    ),
    "sample and drop": ("a = df.sample(frac=0.8)\nb = df.drop(a.index)", "apart"),
    "renumbered": ("a = df.sample(frac=0.8).reset_index()\nb = df.drop(a.index)", "overlapping"),
    "permutation": (
        "p = np.random.permutation(len(df))\na, b = df.iloc[p[:9]], df.iloc[p[9:]]",
        "apart",
    ),
    "ids": (
        "i, j = train_test_split(df.id.unique())\na, b = df[df.id.isin(i)], df[df.id.isin(j)]",
        "apart",
    ),
    "folds": ("for i, j in KFold().split(df):\n  a, b = df.iloc[i], df.iloc[j]", "apart"),
    "unknown calls": ("a, b = f(df), g(df)", "unknown"),
}


@pytest.mark.parametrize(("code", "expected"), RELATIONS.values(), ids=RELATIONS)
def test_relation(ask, code, expected):
    assert ask(code + "\nrelated(a, b)") == [expected]


@pytest.mark.parametrize(
    "take", ["both[len(df):]", "both.loc['test']", "both[both['part'] == 'test']"]
)
def test_stacked_tables_come_apart_again(ask, take):
    code = f"train, test = df, other\nboth = pd.concat([train, test])\nrows(both)\nrows({take})"
    assert ask(code) == ["a.csv + b.csv", "b.csv"]


def test_windows_stand_for_the_rows_that_they_were_cut_from(ask):
    code = "v = df.values\nw = [v[i:i + 5] for i in range(len(v) - 5)]\nrows(np.array(w))"
    assert ask(code) == ["a.csv"]


INFLUENCES = {
    "transformer": ("x = StandardScaler().fit(other).transform(df)", ["StandardScaler of b.csv"]),
    "refit starts afresh": (
        "s = StandardScaler().fit(other)\nx = s.fit_transform(df)",
        ["StandardScaler of a.csv"],
    ),
    "in place": ("df['a'].fillna(df['a'].median(), inplace=True)\nx = df", ["median of a.csv"]),
    "in place, by unknown names": (
        "for c in df.dtypes.index:\n  df[c].fillna(df[c].max(), inplace=True)\nx = df",
        ["max of a.csv"],
    ),
    "dropped column": ("df['z'] = df.a / df.a.max()\nx = df.drop(columns='z')", []),
    "unselected column": ("df['z'] = df.a / df.a.max()\nx = df[['a', 'b']]", []),
    "copy": ("x = df.copy()\ndf['z'] = df.a / df.a.max()", []),
    "printed": ("print(df.mean())\nx = df", []),
    "along a row": ("x = df - df.mean(axis=1)", []),
    "one row": ("x = np.array([row / row.max() for row in df.values])", []),
    "fixed bins": ("x = pd.cut(df.a, [0, 1, 2])", []),
    "counted bins": ("x = pd.cut(df.a, 3)", ["cut of a.csv"]),
    "mapped back": ("x = df.k.map(other.groupby('k').v.mean())", ["mean of b.csv"]),
    "in a row's function": (
        "m = df.a.mean()\nx = df.apply(lambda r: 1 if r['a'] > m else 0, axis=1)",
        ["mean of a.csv"],
    ),
    "picked columns": ("x = df[df.corr()['y'].nlargest(5).index]", ["corr of a.csv"]),
}


@pytest.mark.parametrize(("code", "expected"), INFLUENCES.values(), ids=INFLUENCES)
def test_influences(ask, code, expected):
    assert ask(code + "\nlearned(x)") == [expected]


def test_columns_know_what_they_were_computed_from(ask):
    code = "df['r'] = df.a / df.b.shift(2)\norigins(df['r'])\norigins(unknown(df))"
    assert ask(code) == [[("a", 0), ("b", -2)], [("", 0)]]


def test_a_lag_undoes_a_look_ahead(ask):
    code = "y = df.a.shift(-3)\nahead(y)\nahead(y.shift(1))\nahead(y.shift(3))"
    assert ask(code) == [[("shift", 3)], [("shift", 2)], []]


def test_order(ask):
    code = """
        newest = df.sort_values("date", ascending=False)
        order(newest); order(newest[::-1]); order(newest.sample(frac=1))
        order(df.sort_values(["shop", "date"]))
    """
    assert ask(code) == ["descending", "ascending", "shuffled", "other-key"]


SCORED = "s = [Ridge(a).fit(df).score(other) for a in (1, 2)]\n"


def test_scores_survive_containers_and_arithmetic(ask):
    code = SCORED + "scores(pd.DataFrame({'e': [1 - v for v in s], 'n': [1, 2]})['e'])"
    assert ask(code) == [["b.csv", "b.csv"]]


@pytest.mark.parametrize(
    ("code", "chooses"),
    [
        ("max(s)", True),
        ("np.argmin(s)", True),
        ("sorted(s)[0]", True),
        ("pd.DataFrame({'s': s}).sort_values('s').iloc[0]", True),
        ("if s[0] > s[1]:\n  best = 1", True),
        ("if s[0] > s[1]:\n  print('first')", False),
        ("pd.DataFrame({'s': s}).sort_values('s')", False),
        ("np.mean(s)", False),
        ("max(s[0], 0)", False),
    ],
)
def test_what_counts_as_a_choice(run, code, chooses):
    assert bool(run(SCORED + code).trace.all(Choice)) == chooses


WRITER = """
    import pandas as pd
    raw = pd.read_csv("raw.csv")
    (raw - raw.mean()).to_csv("ready.csv")
"""


def test_a_table_is_followed_through_a_file_from_each_place_that_writes_it(ask):
    code = "learned(pd.read_csv('ready.csv'))"
    assert ask(code, {"prepare.py": WRITER}) == [["mean of raw.csv"]]
    assert ask(code, {"prepare.py": WRITER, "again.py": WRITER}) == [["mean of raw.csv"] * 2]

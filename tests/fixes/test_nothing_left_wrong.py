"""An edit leaves no warning, dead line or false label behind."""

import pytest

FUTURE = "# splitlint: task predicts=future\n"
SCORE = 'print(Ridge().fit(train[["a"]], train["y"]).score(test[["a"]], test["y"]))\n'


def has_fix(bench, body, code):
    (finding,) = (each for each in bench.findings(bench.program(body)) if each.code == code)
    return finding.fix is not None


@pytest.mark.parametrize(
    ("change", "parts"),
    [
        ("", "df[is_past], df[~is_past]\n"),
        ('test["twice"] = 2 * test["a"]\n', "df[is_past], df[~is_past].copy()\n"),
        (
            'for part in (train, test):\n    part["twice"] = 2 * part["a"]\n',
            "df[is_past].copy(), df[~is_past].copy()\n",
        ),
    ],
)
def test_a_part_that_is_written_to_is_a_copy(bench, change, parts):
    body = "# splitlint: task predicts=future time-column=date\n"
    body += "train, test = train_test_split(df)\n"
    fixed = bench.fixed(bench.program(body + change + SCORE), unsafe=True)
    assert f"train, test = {parts}" in fixed
    assert bench.run(fixed).fits


@pytest.mark.parametrize(
    ("shuffle", "is_fixed"),
    [
        ("np.random.shuffle(indices)", True),
        ("np.random.seed(0)\nnp.random.shuffle(indices)", False),
        ("rng = np.random.default_rng(0)\nrng.shuffle(indices)", False),
    ],
)
def test_a_shuffle_is_not_taken_from_under_its_seed(bench, shuffle, is_fixed):
    body = f"""{FUTURE}X, y = df[["a"]].values, df["y"].values
indices = list(range(len(X)))
{shuffle}
train, test = indices[:60], indices[60:]
print(Ridge().fit(X[train], y[train]).score(X[test], y[test]))
"""
    assert has_fix(bench, body, "SPL301") is is_fixed


@pytest.mark.parametrize(
    ("name", "caption", "is_fixed"),
    [("scores", "Latest", True), ("test_scores", "Best", False), ("scores", "Test R2", False)],
)
def test_a_score_of_folds_is_not_passed_off_as_a_test_score(bench, name, caption, is_fixed):
    body = f"""X_train, X_test, y_train, y_test = train_test_split(df[["a"]], df["y"])
{name} = []
for alpha in (1, 10):
    model = Ridge(alpha=alpha).fit(X_train, y_train)
    {name}.append(model.score(X_test, y_test))
print("{caption}", max({name}))
"""
    assert has_fix(bench, body, "SPL501") is is_fixed


@pytest.mark.parametrize(
    ("entities", "filled", "is_fixed"),
    [
        ("", 'df["gappy"].bfill()', True),
        (" entity-columns=patient_id", 'df["gappy"].bfill()', False),
        (" entity-columns=patient_id", 'df.groupby("patient_id")["gappy"].bfill()', True),
    ],
)
def test_a_gap_is_not_filled_from_another_entity(bench, entities, filled, is_fixed):
    body = f"""{FUTURE.strip()}{entities}
df["a"] = {filled}
df = df.dropna()
train, test = df[:40], df[40:]
{SCORE}"""
    assert has_fix(bench, body, "SPL304") is is_fixed


@pytest.mark.parametrize(("keys", "is_fixed"), [(["date"], True), (["date", "kind"], False)])
def test_the_keys_of_a_join_show_that_entities_share_the_table(bench, keys, is_fixed):
    body = f"""df = pd.merge(df, pd.read_csv("other.csv"), on={keys})
df["a"] = df["gappy"].interpolate()
df["date"] = pd.to_datetime(df["date"])
df = df.sort_values("date")
train, test = df[:40], df[40:]
{SCORE}"""
    assert has_fix(bench, body, "SPL304") is is_fixed


@pytest.mark.parametrize("count", [2, 3])
def test_the_last_of_several_replaced_splits_takes_its_import_along(bench, count):
    splits = (f"train, test = train_test_split(df, random_state={n})\n" for n in range(count))
    task = "# splitlint: task predicts=future time-column=date\n"
    fixed = bench.fixed(bench.program(task + "".join(each + SCORE for each in splits)))
    assert "train_test_split" not in fixed
    assert len(bench.run(fixed).fits) == count

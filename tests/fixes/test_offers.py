"""A finding that is said to have a fix is gone after `--fix`."""

import pytest
from click.testing import CliRunner

from splitlint.cli.main import cli
from splitlint.engine import fixing

XY = 'X, y = df[["a", "b"]], df["y"]\n'
SCALE = "X = StandardScaler().fit_transform(X)\n"
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=1)\n"
SCORE = "print(Ridge().fit(X_train, y_train).score(X_test, y_test))\n"
SEARCH = 'search = GridSearchCV(Ridge(), {"alpha": [1, 2]})\n'

WOULD_STAY = {
    "SPL103": "def assess(model, X, y):\n    print(cross_val_score(model, X, y))\n"
    + XY
    + SCALE
    + SEARCH
    + "assess(search, X, y)\n",
    "SPL202": "train = df.sample(frac=0.7).reset_index(drop=True)\ntest = df.drop(train.index)\n"
    + 'print(Ridge().fit(df[["a"]], df["y"]).score(test[["a"]], test["y"]))\n',
    "SPL401": "# splitlint: task entity-columns=patient_id\n"
    + XY
    + SEARCH
    + "print(cross_val_score(search, X, y, cv=KFold(3)))\n",
    "SPL501": "# splitlint: task predicts=future time-column=date\n"
    + XY
    + SPLIT
    + "scores = []\nfor alpha in (1, 2, 3):\n    model = Ridge(alpha).fit(X_train, y_train)\n"
    + "    scores.append(model.score(X_test, y_test))\nprint(max(scores))\n",
}


@pytest.mark.parametrize("code", WOULD_STAY)
def test_no_offer_of_an_edit_that_would_leave_a_leak(bench, code):
    findings = bench.findings(bench.program(WOULD_STAY[code]))
    assert {each.fix for each in findings if each.code == code} == {None}


def test_a_leak_that_training_on_the_test_rows_hid_is_fixed_in_turn(bench):
    refit = "s = StandardScaler()\nX_train = s.fit_transform(X_train)\n"
    refit += "X_test = s.fit_transform(X_test)\n"
    both = "model = Ridge().fit(np.vstack([X_train, X_test]), pd.concat([y_train, y_test]))\n"
    leaky = bench.program(XY + SPLIT + refit + both + "print(model.score(X_test, y_test))\n")
    assert [each.code for each in bench.findings(leaky)] == ["SPL202"]
    assert not bench.leaks(bench.fixed(leaky))


def test_a_step_moves_below_its_split_before_that_is_replaced(bench):
    task = "# splitlint: task entity-columns=patient_id\n"
    fixed = bench.fixed(bench.program(task + XY + SCALE + SPLIT + SCORE))
    assert "GroupShuffleSplit" in fixed
    assert not bench.leaks(fixed)


def test_a_fix_that_was_dropped_is_not_offered_again(bench, monkeypatch):
    monkeypatch.setattr(fixing._Version, "after", lambda *_: None)
    (bench.folder / "train.py").write_text(bench.program(XY + SCALE + SPLIT + SCORE))
    shown = CliRunner().invoke(cli, ["check", "--fix", "--no-cache", "--jobs=1"]).output
    assert "no fix: the edit was tried" in shown
    assert "--fix" not in shown

"""Messages call rows what the user calls them, where the finding is."""

import pytest

from splitlint.config.resolver import Resolver
from splitlint.engine.run import check_files

IMPORTS = """\
import pandas as pd
from imblearn.over_sampling import SMOTE
from sklearn.model_selection import GridSearchCV, train_test_split
from sklearn.svm import SVC
"""


def message_for(path):
    (finding,) = check_files([path], Resolver().settings_for, jobs=1).findings
    return finding.message


def test_a_fold_is_not_named_after_the_rows_that_it_was_cut_from(tmp_path, write):
    write(
        "main.py",
        IMPORTS
        + """\
from sklearn.model_selection import TimeSeriesSplit
df = pd.read_csv("a.csv")
X_train, X_test, y_train, y_test = train_test_split(df[["a"]], df["y"])
X_train, y_train = SMOTE().fit_resample(X_train, y_train)
GridSearchCV(SVC(), {}, cv=TimeSeriesSplit()).fit(X_train, y_train)
""",
    )
    assert "before the held-out fold is split off" in message_for(tmp_path / "main.py")


def test_rows_are_not_named_by_the_script_that_saved_them(tmp_path, write):
    write("pyproject.toml", "")
    write(
        "prepare.py",
        IMPORTS
        + """\
raw_train, raw_test = train_test_split(pd.read_csv("raw.csv"))
raw_train.to_csv("first.csv")
raw_test.to_csv("second.csv")
""",
    )
    write(
        "main.py",
        IMPORTS
        + """\
train, test = pd.read_csv("first.csv"), pd.read_csv("second.csv")
models = [SVC(C=c).fit(train[["a"]], train["y"]) for c in (1, 2)]
print(max(model.score(test[["a"]], test["y"]) for model in models))
""",
    )
    assert "scores on `test` is picked" in message_for(tmp_path / "main.py")


SPLIT_AND_SCORE = """\
X_train, X_test, y_train, y_test = train_test_split(X, y)
print(SVC().fit(X_train, y_train).score(X_test, y_test))
"""
TABLE = 'df = pd.read_csv("a.csv")\nX, y = df[["a"]], df["y"]\n'


@pytest.mark.parametrize(
    ("sampler", "words"),
    [
        ("over_sampling.SMOTE", "synthesises rows"),
        ("over_sampling.ADASYN", "synthesises rows"),
        ("combine.SMOTETomek", "synthesises rows"),
        ("over_sampling.RandomOverSampler", "adds copies of rows"),
    ],
)
def test_synthetic_rows_are_not_called_copies(write, sampler, words):
    resample = f"import imblearn\nX, y = imblearn.{sampler}().fit_resample(X, y)\n"
    message = message_for(write("main.py", IMPORTS + TABLE + resample + SPLIT_AND_SCORE))
    assert words in message
    assert ("copies" in message) == ("copies" in words)


@pytest.mark.parametrize(
    "maker",
    [
        'hydra.utils.instantiate({"_target_": "sklearn.decomposition.PCA"})',
        'getattr(decomposition, "PCA")()',
        "decomposition.PCA()",
    ],
)
def test_a_step_without_a_variable_is_called_by_its_class(write, maker):
    step = f"import hydra\nfrom sklearn import decomposition\nX = {maker}.fit_transform(X)\n"
    message = message_for(write("main.py", IMPORTS + TABLE + step + SPLIT_AND_SCORE))
    assert message.startswith("`PCA` learns")

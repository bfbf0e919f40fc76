"""One cause is one finding, and is still known by each of its parts."""

import pytest

from splitlint.config.resolver import Resolver
from splitlint.engine.run import check_files

IMPORTS = """\
import numpy as np
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
X, y = np.load("x.npy"), np.load("y.npy")
"""
BY_HAND = """\
centre = X.mean(axis=0)
spread = X.std(axis=0){comment}
print(cross_val_score(SVC(), (X - centre) / spread, y))
"""


@pytest.fixture
def findings(write):
    def check(body):
        path = write("main.py", IMPORTS + body)
        return check_files([path], Resolver().settings_for, jobs=1).findings

    return check


def test_a_comment_on_the_absorbed_line_covers_the_finding(findings):
    (finding,) = findings(BY_HAND.format(comment=""))
    assert [(each.step, each.location.line) for each in finding.faults] == [("mean", 8), ("std", 9)]
    assert findings(BY_HAND.format(comment="  # splitlint: ignore[SPL103]")) == []


def test_every_caller_is_shown(findings):
    (finding,) = findings("""\
def scaled(rows):
    return StandardScaler().fit_transform(rows)
print(cross_val_score(SVC(), scaled(X), y))
print(cross_val_score(SVC(), scaled(np.load("z.npy")), y))
""")
    assert [each.location.line for each in finding.related if each.role == "call"] == [10, 11]


@pytest.mark.parametrize(
    ("model", "features", "is_harmless"),
    [
        ("RandomForestClassifier()", "X", True),
        ("SVC()", "X", False),
        ("RandomForestClassifier()", "PCA().fit_transform(X)", False),
    ],
)
def test_a_scaler_before_trees_is_said_to_be_harmless(findings, model, features, is_harmless):
    body = (
        f"X = StandardScaler().fit_transform(X)\nprint(cross_val_score({model}, {features}, y))\n"
    )
    assert ("cannot move the score" in findings(body)[0].message) == is_harmless

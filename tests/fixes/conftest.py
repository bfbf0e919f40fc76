"""Fixes programs, and runs them on a small table with the real libraries."""

import textwrap
import warnings
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from oracle.fixing import fix_document
from sklearn.linear_model import LogisticRegression, Ridge

from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.sources.document import Document

ROWS = 80
HEADER = """\
import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score, train_test_split
from sklearn.preprocessing import StandardScaler

df = pd.read_csv("table.csv")
"""


def make_table():
    """`y` tells the rows apart. The dates are text, in no order."""
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(ROWS, 3)), columns=["a", "b", "c"])
    table["gappy"] = random.normal(size=ROWS)
    table.loc[::5, "gappy"] = np.nan
    table["y"] = table["a"] + random.normal(size=ROWS)
    table["rare"] = (np.arange(ROWS) % 4 == 0).astype(int)
    table["kind"] = random.choice(["x", "y", "z"], ROWS)
    table["patient_id"] = np.arange(ROWS) // 4
    table["date"] = random.permutation(
        pd.date_range("2020-11-01", periods=ROWS).strftime("%m/%d/%Y")
    )
    return table


class Run(NamedTuple):
    names: dict
    fits: list  # The features and labels that each model was fitted on.


class Bench:
    def __init__(self, folder, monkeypatch):
        self.folder, self.table, self._fits = folder, make_table(), []
        (folder / "pyproject.toml").touch()
        monkeypatch.chdir(folder)
        for kind in (Ridge, LogisticRegression):
            monkeypatch.setattr(kind, "fit", self._recording(kind.fit))

    def _recording(self, fit):
        def record(model, X, y, **options):
            dense = X.toarray() if hasattr(X, "toarray") else X
            self._fits.append((np.array(dense, dtype=float), np.array(y)))
            return fit(model, X, y, **options)

        return record

    def program(self, body):
        return HEADER + textwrap.dedent(body).lstrip("\n")

    def _document(self, code):
        return Document.from_text(self.folder / "train.py", code)

    def findings(self, code):
        return Checker().check(self._document(code), Settings()).findings

    def attempted(self, code, *, unsafe=False):
        assert self.findings(code), "the program has no finding to fix"
        result = fix_document(self._document(code), Settings(), unsafe=unsafe)
        return result.document.apply(()).decode()

    def fixed(self, code, *, unsafe=False):
        """Every finding must be gone, with nothing left for a second run to do."""
        text = self.attempted(code, unsafe=unsafe)
        assert [finding.code for finding in self.findings(text)] == [], text
        return text

    def run(self, code, table=None):
        table = self.table if table is None else table
        table.to_csv("table.csv", index=False)
        table[:60].to_csv("train.csv", index=False)
        table[60:].to_csv("test.csv", index=False)
        self._fits, names = [], {}
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            warnings.filterwarnings("ignore", ".*'eval_set' is deprecated")
            exec(compile(code, "train.py", "exec"), names)
        return Run(names, self._fits)

    def leaks(self, code):
        """Whether changing only the rows that a model is not fitted on changes what it is given."""
        fits = self.run(code).fits
        for number in {0, len(fits) // 2, len(fits) - 1}:
            features, labels = fits[number]
            is_trained = np.isclose(self.table["y"].to_numpy()[:, None], labels).any(axis=1)
            changed = self.table.copy()
            changed.loc[~is_trained, ["a", "b", "c", "gappy"]] += 50
            again = self.run(code, changed).fits[number][0]
            if again.shape != features.shape or not np.allclose(again, features):
                return True
        return False


@pytest.fixture
def bench(tmp_path, monkeypatch):
    return Bench(tmp_path, monkeypatch)

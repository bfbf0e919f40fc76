import textwrap

import pytest

from splitlint.audit.run import audit_files
from splitlint.config.resolver import Resolver

IMPORTS = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import *
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
"""
HOSTILE = '<img src=x onerror=alert(1)>"]|*b* [a](http://127.0.0.1:9) &amp; %%{init}'


@pytest.fixture
def script(write):
    """Saves modelling code, after the usual imports, in a project of its own."""
    write("pyproject.toml", "")

    def save(code, task="", name="train.py"):
        comment = f"# splitlint: task {task}\n" if task else "\n"
        return write(name, comment + IMPORTS + textwrap.dedent(code))

    return save


@pytest.fixture
def audited(script):
    def run(code, task="predicts=same-population"):
        audit = audit_files([script(code, task)], Resolver().settings_for)
        assert audit.errors == []
        (file,) = audit.files
        return file

    return run


@pytest.fixture
def marked_up(script):
    """A leaky script with markup in its name, its code, and the names of a column and a table."""
    column = "<b>date</b>|`x`\\x1b[31m\\n# y"
    code = f"""
        df = pd.read_csv('<i>|data.csv', parse_dates=["{column}"]).sort_values("{column}")
        df["lag"] = df['{HOSTILE}'].shift(1)
        X, y = df[["lag"]], df['{HOSTILE}']
        X = StandardScaler().fit_transform(X)  # </code></style><script>alert(1)</script> \u202e
        X_train, X_test, y_train, y_test = train_test_split(X, y)
        Ridge().fit(X_train, y_train).score(X_test, y_test)
    """
    script(code, name="plain.py")
    return script(code, name='<img src=x onerror=alert(1)>|`*a*".py'), HOSTILE

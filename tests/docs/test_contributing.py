"""The steps in CONTRIBUTING.md work on a copy of the package."""

import re
import shutil
import subprocess
import sys

PROGRAM = """\
import pandas as pd
from sklearn.linear_model import Ridge
from tidykit import Winsoriser

X = Winsoriser().fit_transform(pd.read_csv("a.csv"))
Ridge().fit(X[5:]).score(X[:5])
"""


def test_a_page_and_a_module_add_a_rule_and_one_file_adds_a_library(checkout, tmp_path, write):
    guide = (checkout / "CONTRIBUTING.md").read_text()
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", guide, flags=re.DOTALL))
    package = tmp_path / "copy" / "splitlint"
    shutil.copytree(checkout / "src" / "splitlint", package)
    shutil.copytree(checkout / "rules", package / "knowledge")
    (package / "knowledge" / "SPL205-tiny-holdout.md").write_text("# SPL205\n\nToo few rows.\n")
    (package / "rules" / "overlap" / "tiny_holdout.py").write_text(blocks["python"])
    (package / "knowledge" / "libraries" / "tidykit.toml").write_text(blocks["toml"])
    write("train.py", PROGRAM)

    command = [sys.executable, "-m", "splitlint", "check", "--no-cache", tmp_path / "train.py"]
    done = subprocess.run(command, cwd=package.parent, capture_output=True, text=True, check=False)

    assert re.findall(r"\[(SPL\d+)\]", done.stdout) == ["SPL101", "SPL205"], done.stderr

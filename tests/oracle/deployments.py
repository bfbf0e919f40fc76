"""Programs that do more than score: they save what they made, serve new rows, or are imported.

A safe fix must leave those results as they were. A second module, `serve.py`, reloads what was
saved or imports it, and applies each model and step to new rows.
"""

import io
import pickle
import sys
import warnings
from contextlib import redirect_stdout
from typing import NamedTuple

import numpy as np
import pandas as pd
import pytest
from hypothesis import strategies as st

from oracle import dress
from oracle.comparison import SETTINGS
from oracle.fixing import fix_document
from oracle.programs import Program, in_random_dress, plain_scripts
from oracle.tables import contents
from oracle.writer import Dice
from splitlint.sources.document import Document

_STEPS = ("encoder", "imputer", "scaler", "reducer")
_RELOADS = "import pickle\nwith open('saved.pkl', 'rb') as file:\n    results = pickle.load(file)\n"


class Deployment(NamedTuple):
    use: str
    program: Program
    second_module: str


class Outcome(NamedTuple):
    deployment: Deployment
    fixed: str | None  # The program after its safe fixes, if it has any.
    fault: str | None


@st.composite
def deployments(draw):
    dice = Dice(draw)
    tables, script = draw(plain_scripts())
    names = dress.variables(script.body)
    features = [name for name in names if name.startswith("X")] or ["df"]
    lines, models = [], [name for name in names if name in ("model", "search")]
    if not models or dice.one_in(2):
        kind = "Classifier" if tables[0].has_classes else "Regressor"
        rows = f"{dice.pick(*features)}, {'y' if 'y' in names else 'df.outcome'}"
        lines, models = [f"final = DecisionTree{kind}(random_state=0).fit({rows})"], ["final"]
    model = dice.pick(*models)
    kept = dice.pick(model, model, *features[-1:], *(name for name in names if name in _STEPS))
    use = dice.pick("saved", "served", "imported")
    if use == "served":
        lines.append(f"print('served', list({model}.predict({dice.pick(*features)}[:5] + 0.5)))")
    elif use == "saved":
        lines.append(f"with open('saved.pkl', 'wb') as out:\n    pickle.dump([{kept}], out)")
    script = script._replace(body=script.body + dress.statements("\n".join(lines)))
    second = {
        "saved": _RELOADS,
        "served": "results = []\n",
        "imported": f"from program import {kept}\nresults = [{kept}]\n",
    }
    text = in_random_dress(dice, tables, script, keeps_names=use == "imported")
    return Deployment(use, Program(text, tables), second[use])


def outcome(deployment, folder):
    """None if the program does not run as it is."""
    for table in deployment.program.tables:
        contents(table).to_csv(folder / table.file, index=False)
    (folder / "serve.py").write_text(deployment.second_module)
    text = deployment.program.text
    try:
        before = _results(text, folder)
    except Exception:
        return None
    result = fix_document(Document.read(folder / "program.py"), SETTINGS)
    if not result.fixed:
        return Outcome(deployment, None, None)
    try:
        fault = None if _results(result.document.text, folder) == before else "other results"
    except Exception as error:
        fault = f"{type(error).__name__}: {error}"
    return Outcome(deployment, result.document.text, fault)


def _results(text, folder):
    (folder / "program.py").write_text(text)
    module, printed = type(sys)("__main__"), io.StringIO()
    with pytest.MonkeyPatch.context() as patch, redirect_stdout(printed), warnings.catch_warnings():
        patch.chdir(folder)
        for name in ("__main__", "program"):  # For pickle, and for the second module.
            patch.setitem(sys.modules, name, module)
        warnings.simplefilter("ignore")
        exec(compile(text, "program.py", "exec"), vars(module))
        second = {}
        exec((folder / "serve.py").read_text(), second)
        applied = [_applied_to_new_rows(each) for each in second["results"]]
    return applied, [line for line in printed.getvalue().splitlines() if line.startswith("served")]


def _applied_to_new_rows(value):
    """What a model predicts, what a step gives, or what a table holds."""
    if hasattr(value, "n_features_in_"):
        names = getattr(value, "feature_names_in_", None)
        numbers = np.random.default_rng(0).normal(5, 6, (40, value.n_features_in_))
        rows = pd.DataFrame(numbers, columns=names)
        if "region" in rows and "OneHotEncoder" in repr(value):
            rows["region"] = "west"
        value = value.predict(rows) if hasattr(value, "predict") else value.transform(rows)
    elif hasattr(value, "fit"):
        return pickle.dumps(vars(value))
    return pd.DataFrame(value).to_csv()

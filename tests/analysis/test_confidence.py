"""The table that turns signs and doubts into a confidence."""

import ast
import json

import pytest
import tomli

from splitlint.analysis.confidence import confidence_of, sentence
from splitlint.analysis.diagnosis import Grounds
from splitlint.base.knowledge import KNOWLEDGE
from splitlint.domain.doubts import Cap, Doubt, Reason
from splitlint.domain.evidence import EntitySign, FlowSign, TimeSign

SECTIONS = {"flow": FlowSign, "time": TimeSign, "entity": EntitySign, "doubt": Reason}
GUESSES = [Reason.JOINED, Reason.STACKED, Reason.COLLECTED, Reason.UNKNOWN_CALL]


def weighed(signs, reasons=()):
    doubts = frozenset(Doubt(reason, None, str(n)) for n, reason in enumerate(reasons))
    return confidence_of(Grounds(tuple(signs), doubts))


@pytest.mark.parametrize("section", SECTIONS)
def test_the_table_lists_just_the_known_signs_and_reasons(section):
    entries = tomli.loads((KNOWLEDGE / "confidence.toml").read_text("utf-8"))[section]
    keys = {"guess", "at-most"} if section == "doubt" else {"strength", "bears", "despite", "basis"}
    assert set(entries) == {each.value for each in SECTIONS[section]}
    for entry in entries.values():
        assert set(entry) - keys == {"says"}
        assert entry["says"].format(subject="X").endswith(".")


@pytest.mark.parametrize(
    ("signs", "reasons", "confidence"),
    [
        ([TimeSign.DATE_NAME], [], "low"),
        ([TimeSign.DATE_NAME, TimeSign.TIMESTAMPS], [], "low"),  # One fact, seen twice.
        ([TimeSign.DATE_NAME, EntitySign.ID_NAME], [], "medium"),
        ([TimeSign.LAG], GUESSES[:3], "high"),
        ([TimeSign.LAG], GUESSES, "low"),
        ([TimeSign.LAG], [Reason.UNKNOWN_CALL] * 9, "high"),
        ([TimeSign.LAG, TimeSign.DECLARED], GUESSES, "high"),
        ([FlowSign.FITTED_STEP], GUESSES, "high"),
        ([FlowSign.FITTED_STEP], [Reason.NAME_MATCH], "medium"),
        ([FlowSign.FITTED_STEP], [Reason.NAME_MATCH, Reason.NOT_SCORED], "low"),
        ([FlowSign.RISKY_PRACTICE], [Reason.NAME_MATCH], "low"),
    ],
)
def test_signs_add_up_and_doubts_limit_them(signs, reasons, confidence):
    assert weighed(signs, reasons) == confidence


def test_a_cap_names_itself_once_it_bites():
    cap = Cap(2000, "steps")
    assert not cap.doubts(2000, None)
    assert [*map(sentence, cap.doubts(2001, None))] == [
        "The analysis stopped at its limit of 2,000 steps."
    ]


def test_only_the_table_names_a_confidence(checkout):
    folders = ("domain", "interpreter", "libraries", "analysis", "rules")
    naming = {
        path.name
        for folder in folders
        for path in (checkout / "src/splitlint" / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in ("low", "medium", "high")
    }
    assert naming <= {"confidence.py", "diagnosis.py"}


@pytest.mark.parametrize(
    ("metric", "confidence"), [("r2_score", "high"), ("acme.my_score", "medium")]
)
def test_a_metric_that_is_known_by_its_name_alone_is_a_doubt(write, splitlint, metric, confidence):
    program = f"""\
import acme
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split

df = pd.read_csv("rows.csv")
X_train, X_test, y_train, y_test = train_test_split(df[["a", "b"]], df["price"])
best, kept = 0, None
for alpha in acme.alphas:
    model = Ridge(alpha).fit(X_train, y_train)
    score = {metric}(y_test, model.predict(X_test))
    if score > best:
        best, kept = score, model
print(best, kept.coef_)
"""
    report = json.loads(
        splitlint("check", "--output-format", "json", write("train.py", program)).stdout
    )
    assert [(e["code"], e["confidence"]) for e in report["findings"]] == [("SPL501", confidence)]

"""Signs of the task from the whole project, and the questions that one weak sign leaves open."""

import json

import pytest

from splitlint.base.task import Task
from splitlint.config.resolver import Resolver
from splitlint.engine.core import Checker
from splitlint.sources.document import Document


def program(*dropped, head="", body=""):
    return f"""{head}
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
df = pd.read_csv("rows.csv")
{body}
a, b, ya, yb = train_test_split(df.drop(columns={[*dropped, "y"]}), df["y"])
print(Ridge().fit(a, ya).score(b, yb))
"""


@pytest.fixture
def check(write):
    write("pyproject.toml", "")

    def report(text, name="main.py", **changes):
        path = write(name, text)
        settings = Resolver().settings_for(path)._replace(**changes)
        return Checker(plans_fixes=False).check(Document.read(path), settings)

    return report


def codes(report):
    return [each.code for each in report.findings]


@pytest.mark.parametrize(
    ("column", "about", "task"),
    [
        ("claim_date", "time", Task(("future",), "claim_date")),
        ("customer_id", "entity", Task(("new-entities",), None, ("customer_id",))),
    ],
)
def test_one_weak_sign_is_a_question_whose_answers_settle_it(check, column, about, task):
    report = check(program(column))
    (question,) = report.analysis.questions
    assert (codes(report), question.about, question.column) == ([], about, column)
    assert [each.task for each in question.answers] == [task, Task(("same-population",))]
    for answer in question.answers:
        answered = check(program(column), task=answer.task)
        assert (bool(answered.findings), answered.analysis.questions) == (answer.leaks, [])


def test_a_date_and_an_id_share_their_answers(check):
    first, second = check(program("signup_date", "customer_id")).analysis.questions
    assert first.answers == second.answers
    assert Task(("future", "new-entities"), "signup_date", ("customer_id",)) in [
        each.task for each in first.answers
    ]


@pytest.mark.parametrize(
    "text",
    [
        program("model_year"),
        program("release_date"),
        program("dob", body='df["age"] = 2020 - pd.to_datetime(df["dob"]).dt.year'),
        program("date").replace('df["y"])', 'df["y"], shuffle=False)'),
    ],
)
def test_nothing_is_asked(check, text):
    report = check(text)
    assert (report.findings, report.analysis.questions) == ([], [])


def test_an_id_and_a_period_are_one_finding_under_either_rule(check):
    text = program("building_id", "month")
    report = check(text)
    assert [[fault.code for fault in each.faults] for each in report.findings] == [
        ["SPL301", "SPL401"]
    ]
    assert report.analysis.questions == []
    assert codes(check(text, rules=frozenset({"SPL401"}))) == ["SPL401"]
    assert codes(check(f"# splitlint: ignore-file[SPL401]\n{text}")) == []


@pytest.mark.parametrize(
    ("other", "is_found"),
    [
        ('print(rows.groupby("customer_id").size())', True),
        ('folds = splitter.split(rows, groups=rows["customer_id"])', True),
        ('# print(rows.groupby("customer_id").size())', False),
        ('print(rows["customer_id"].nunique())', False),
        ('orders.groupby("customer_id").sum().to_csv(path)', False),
        ('model.fit(other.groupby("customer_id").transform("mean"), other.z)', False),
    ],
)
def test_a_key_that_another_file_groups_by(check, write, other, is_found):
    write("explore.py", other)
    assert codes(check(program("customer_id"))) == ["SPL401"] * is_found


def test_an_edit_to_the_other_file_outdates_the_result(write):
    write("pyproject.toml", "")
    path = write("main.py", program("customer_id"))
    settings, checker = Resolver().settings_for(path), Checker()
    inquiry = checker.inquiry(settings)
    checker.check(Document.read(path), settings, inquiry)
    assert Checker().inquiry(settings).confirms(inquiry.records)
    write("explore.py", 'print(rows.groupby("customer_id").size())')
    assert not Checker().inquiry(settings).confirms(inquiry.records)


@pytest.mark.parametrize(("text", "found"), [("# Sales forecast", ["SPL301"]), ("# Sales", [])])
def test_a_notebook_heading_speaks_of_forecasting(check, text, found):
    code = program("date", body='df["day"] = pd.to_datetime(df["date"]).dt.day  # forecast')
    cells = [{"cell_type": "markdown", "source": [text]}, {"cell_type": "code", "source": code}]
    assert codes(check(json.dumps({"cells": cells}), "main.ipynb")) == found

"""Whatever a modelled call is given, the analysis ends without an internal error."""

import random

import pytest

from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.libraries.specs.catalogue import library_names, load_toml
from splitlint.libraries.specs.schema import model_from
from splitlint.sources.document import Document

PREAMBLE = """\
import pandas, polars, sklearn
table = pandas.read_csv("a.csv")
model = sklearn.svm.SVC().fit(table[:5], table["y"][:5])
"""
VALUES = (
    *("table", 'table["a"]', "[table, table]", "(table, table)", '{"train": table}', "model"),
    *("None", "0", "-1", "0.5", '"a"', '""', "[]", "()", "{}", "[[]]", "unknown", "len"),
    *('polars.col("a")', "model.score(table)", "model.predict(table)", "lambda x: x"),
)
USES = ("fit(table)", "predict(table)", "transform(table)", "split(table)", "over(made)")


def arguments(model, draw):
    keywords = sorted({name for _, names in model.arguments for name in names})
    given = draw.choices(VALUES, k=draw.randrange(4)) + draw.choice([[], [], ["*unknown"]])
    given += [f"{name}={draw.choice(VALUES)}" for name in keywords if draw.random() < 0.5]
    return ", ".join(given + draw.choice([[], [], ["**unknown"]]))


def odd_program(library, seed):
    table, draw, lines = load_toml(library), random.Random(seed), []
    calls, methods = ([*map(model_from, table.get(key, ()))] for key in ("calls", "methods"))
    for model in calls:
        name = draw.choice(model.names).replace("*", "anything")
        lines += [f"import {name.partition('.')[0]}", f"made = {name}({arguments(model, draw)})"]
        lines += [f"made.{use}" for use in draw.sample(USES, 2)]
        own = [method for method in methods if method.of == model.interface]
        lines += [f"made.{draw.choice(each.names)}({arguments(each, draw)})" for each in own]
        lines.append("table.with_columns(made)")
    for model in methods:
        receiver, name = draw.choice(("table", "model", "unknown")), draw.choice(model.names)
        lines.append(f"{receiver}.{name}({arguments(model, draw)})")
    return PREAMBLE + "\n".join(lines) + "\n"


@pytest.mark.parametrize("library", sorted(library_names() - {"all-roles"}))
def test_odd_arguments_cause_no_internal_error(library, tmp_path):
    for seed in range(3):
        document = Document.from_text(tmp_path / "odd.py", odd_program(library, seed))
        outcome = Checker().check(document, Settings())
        assert outcome.analysis is not None
        assert [each.message for each in outcome.findings if each.code == "SPL001"] == []

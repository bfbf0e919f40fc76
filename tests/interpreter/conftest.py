"""A probe that shows what a value holds, so that the interpreter is tested apart from the rules."""

from textwrap import dedent

import pytest

import splitlint.libraries.dispatch.handlers  # noqa: F401
from splitlint.base.task import Task
from splitlint.config.settings import Settings
from splitlint.domain.events import Learn, Score, in_order
from splitlint.domain.facts import LookAhead, Origin, of_type
from splitlint.domain.row_relations import relation
from splitlint.domain.rows import Span
from splitlint.engine.core import Checker
from splitlint.interpreter.entry_points import Interpreter
from splitlint.interpreter.values import NONE, Const, Seq, Table, Text
from splitlint.libraries.dispatch.library_semantics import Meaning
from splitlint.libraries.io.other_runs import KeptRuns
from splitlint.libraries.specs.catalogue import catalogue
from splitlint.libraries.tables.coercion import as_data, tables_in
from splitlint.sources.document import Document
from splitlint.syntax.parsed import parse
from splitlint.syntax.workspace import Trees, Workspace

PRELUDE = """\
import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, train_test_split
from sklearn.preprocessing import StandardScaler
df = pd.read_csv("a.csv")
other = pd.read_csv("b.csv")
"""


def show_rows(data):
    def part(each):
        side = "" if isinstance(each.side, Span) else each.side
        return f"/{each.split.kind}{side}"

    pieces = data.rows.pieces
    return " + ".join((s.label or "?") + "".join(map(part, parts)) for s, parts in pieces)


def show(value):
    if isinstance(value, Const):
        return value.value
    if isinstance(value, Text):
        return f"like {value.pattern}"
    if isinstance(value, Seq):
        return [*map(show, value.content.values), *["..."] * value.content.is_open]
    return show_rows(value.content) if isinstance(value, Table) else "unknown"


class Probe(Meaning):
    """Answers calls to the undefined functions that `questions` names."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.answers = []

    def call(self, callee, call):
        def data(index=0):
            return as_data(self.context, call.args[index], call.site)

        def facts():
            return data().facts if tables_in(call.args) else call.args[0].facts()

        questions = {
            "reveal": lambda: show(call.args[0]),
            "rows": lambda: show_rows(data()),
            "related": lambda: relation(data(0).rows, data(1).rows),
            "learned": lambda: [
                f"{e.name} of {show_rows(e.data)}" for e in in_order(Learn, facts())
            ],
            "origins": lambda: sorted((o.column, o.offset) for o in of_type(Origin, facts())),
            "ahead": lambda: [(each.how, each.steps) for each in of_type(LookAhead, facts())],
            "scores": lambda: [show_rows(s.evaluation.data) for s in in_order(Score, facts())],
            "order": lambda: data().order.kind,
        }
        if question := questions.get(getattr(callee, "name", None)):
            self.answers.append(question())
            return NONE
        return super().call(callee, call)


@pytest.fixture
def run(tmp_path):
    """Interprets a program beside other files, and returns the machine."""

    def run(code, files=None):
        for name, text in {"pyproject.toml": "", "main.py": code, **(files or {})}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(dedent(text))
        file = parse(Document.from_text(tmp_path / "main.py", PRELUDE + dedent(code)))
        assert not file.problems
        machine = Interpreter(Workspace(file, Checker().inquiry(Settings()), Trees()))
        Probe(machine, catalogue(()), Task(), (), KeptRuns())
        machine.run_script(file)
        return machine

    return run


@pytest.fixture
def ask(run):
    return lambda *args, **kwargs: run(*args, **kwargs).semantics.answers

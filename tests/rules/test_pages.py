"""Every example on a rule's page is linted, and run with the real libraries."""

import math
import re
import runpy
from pathlib import Path

import pytest
from marked import mismatches, take_marks

from splitlint.base.catalog import all_rules
from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.sources.document import Document

ROOT = Path(__file__).parents[2]
HARM = runpy.run_path(str(ROOT / "benchmarks/harm.py"))
PAGES = HARM["pages"]()
LOOK_ALIKES = [
    pytest.param(page, program, id=f"{page.code}-{number}")
    for page in PAGES
    for number, program in enumerate(page.look_alikes, 1)
]
# Too heavy to install for a few lines; such examples are only linted.
HEAVY = re.compile(r"^(import|from) (keras|xgboost)\b", re.MULTILINE)
MADE_SAFE = re.compile(r"declared\stask\smakes\sit\ssafe")

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.code)


@pytest.fixture
def lint(tmp_path):
    def check(program):
        path = tmp_path / "example.py"
        text, marks = take_marks(path, program)
        report = Checker().check(Document.from_text(path, text), Settings(min_confidence="low"))
        return report.findings, marks

    return check


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    HARM["write_tables"](folder, seed=0)
    return folder


@pytest.fixture(scope="module")
def index():
    """The cells of each row of the index, by rule code."""
    text = (ROOT / "docs/rules.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| \[(SPL\d+)\](.*) \|$", text, re.MULTILINE)
    return {code: cells.split(" | ") for code, cells in rows}


@each_page
def test_reported_example_gives_its_rule_alone(page, lint, index):
    findings, marks = lint(page.reported)
    assert [mark.code for mark in marks] == [page.code]
    assert mismatches(findings, marks) == []
    (finding,) = (each for each in findings if each.code == page.code)
    *_, severities, confidences, fix = index[page.code]
    assert finding.severity in severities
    assert finding.confidence in confidences
    assert finding.fix is None or finding.fix.applicability == fix


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if MADE_SAFE.search(page.path.read_text(encoding="utf-8"))],
    ids=lambda page: page.code,
)
def test_declared_task_makes_the_fix_safe(page, lint):
    is_time = page.code.startswith("SPL3")
    task = "future time-column=date" if is_time else "new-entities entity-columns=patient_id"
    findings, _ = lint(f"# splitlint: task predicts={task}\n{page.reported}")
    assert [(f.code, f.confidence, f.fix and f.fix.applicability) for f in findings] == [
        (page.code, "high", "safe")
    ]


@each_page
def test_corrected_example_is_silent_at_any_confidence(page, lint):
    findings, _ = lint(page.corrected)
    assert mismatches(findings, [], strict=True) == []


@pytest.mark.parametrize(("page", "program"), LOOK_ALIKES)
def test_look_alike_is_left_alone(page, program, lint):
    findings, _ = lint(program)
    assert mismatches(findings, []) == []
    assert page.code not in [finding.code for finding in findings]


@each_page
def test_examples_run(page, tables):
    table = HARM["HARM_TABLE"].search(page.path.read_text(encoding="utf-8"))
    for program in (page.reported, page.corrected):
        metric, value = HARM["score"](program, tables)
        assert math.isfinite(value)
        assert not page.is_measured or f"\n| {metric} | " in table[0]
    for program in page.look_alikes:
        if not HEAVY.search(program):
            assert re.search(r"\d", HARM["run"](program, tables))


def test_index_is_in_step_with_the_pages(index):
    assert list(index) == list(all_rules())
    for code, rule in all_rules().items():
        link, name, summary, *_, fix = index[code]
        assert link == f"(../rules/{code}-{rule.name}.md)"
        assert (name, summary) == (rule.name, rule.summary())
        assert rule.page().startswith(f"# {code} {rule.name}\n\n")
        if rule.family != "tool":
            assert rule.page().split("\n## Fix\n\n")[1].lower().startswith(fix)

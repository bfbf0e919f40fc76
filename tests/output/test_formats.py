import json
import re
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import nbformat
import pytest

from splitlint.base.catalog import all_rules
from splitlint.base.findings import Edit, Finding, Fix, Location, Related
from splitlint.config.tables import OUTPUT_FORMATS
from splitlint.engine.originals import Originals
from splitlint.engine.run import RunResult
from splitlint.output import statistics
from splitlint.output.report import Report
from splitlint.output.summary import summary

SCRIPT = (
    "\n" * 8
    + "X = scaler.fit_transform(X)\n"
    + "X_train, X_test, y_train, y_test = train_test_split(X, y)\n"
    + "\n" * 3
    + "print(model.score(X_test, y_test))\n"
)
MESSAGE = "`scaler` learns from rows that are later held out as `X_test`"
SUGGESTION = "Split first, fit `scaler` on `X_train`, then transform both parts."
AWKWARD = '`df["<a&b>"]` {0} 100%\n::error::x \x1b[31m \u202e \\ \udc80 é'


@pytest.fixture(autouse=True)
def in_project(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    monkeypatch.chdir(tmp_path)


def span(path, text, cell=None):
    """Where `text` first stands in the file or cell."""
    source = "\n".join(Originals().document(str(path)).lines(cell))
    start = source.index(text)
    before, through = source[:start].split("\n"), source[: start + len(text)].split("\n")
    return Location(
        str(path), cell, len(before), len(before[-1]) + 1, len(through), len(through[-1]) + 1
    )


def finding(location, *related, **fields):
    label = "learns from all rows"
    plain = Finding("SPL101", "error", "high", MESSAGE, location, label, related, SUGGESTION)
    return plain._replace(**fields)


def report(*findings, **options):
    return Report(findings, 1, Originals(), **options)


def render(output_format, *findings):
    return report(*findings).render(output_format)


@pytest.fixture
def leak(write):
    path = write("train.py", SCRIPT)
    cause = span(path, "scaler.fit_transform(X)")
    score = span(path, "model.score(X_test, y_test)")
    return finding(
        cause,
        Related("split", "rows are held out only here", span(path, "train_test_split(X, y)")),
        Related("evaluate", "so this is not a score on unseen data", score),
        fix=Fix("safe", "Fit after the split", (Edit(cause, "X\npass"),)),
    )


@pytest.fixture
def notebook_leak(write):
    cells = [
        nbformat.v4.new_markdown_cell("# Title\ntext"),
        nbformat.v4.new_code_cell("%matplotlib inline\nX = scaler.fit_transform(X)\nX"),
        nbformat.v4.new_code_cell('parts = split(X, "é")'),
    ]
    path = write("n.ipynb", nbformat.writes(nbformat.v4.new_notebook(cells=cells)))
    cause, split = span(path, "scaler.fit_transform(X)", 2), span(path, 'split(X, "é")', 3)
    fix = Fix("unsafe", "Move it", (Edit(cause, "X"), Edit(split, 'split(X)\nfit("a")')))
    return finding(cause, Related("split", "held out", split), fix=fix)


@pytest.fixture
def awkward_leak(write):
    path = write("::a b,%<é>\x1b.py", "f('\x1b[2J\u202e')\n")
    place = span(path, "f(")
    related = Related("evaluate", AWKWARD, place)
    return finding(place, related, related, message=AWKWARD, label=AWKWARD, suggestion=AWKWARD)


def json_line_of(location, text):
    with Path(location.path).open(encoding="utf-8") as file:
        return next(number for number, line in enumerate(file, 1) if text in line)


def test_full(leak):
    assert render("full", leak) == (
        f"error[SPL101] fit-before-split: {MESSAGE}\n"
        "  --> train.py:9:5\n"
        "   |\n"
        " 9 | X = scaler.fit_transform(X)\n"
        "   |     ^^^^^^^^^^^^^^^^^^^^^^^ learns from all rows\n"
        "10 | X_train, X_test, y_train, y_test = train_test_split(X, y)\n"
        f"   | {' ' * 35}---------------------- rows are held out only here\n"
        "   :\n"
        "14 | print(model.score(X_test, y_test))\n"
        "   |       --------------------------- so this is not a score on unseen data\n"
        "   |\n"
        "help: split first, fit `scaler` on `X_train`, then transform both parts (--fix does this)"
        "\n\n"
    )


def test_full_names_each_other_file_and_cell(leak, notebook_leak):
    mixed = notebook_leak._replace(related=(*notebook_leak.related, *leak.related))
    text = render("full", mixed)
    assert re.findall("--> (.*)", text) == [
        "n.ipynb:cell 2:2:5",
        "n.ipynb:cell 3:1:9",
        "train.py:10:36",
    ]
    assert ' 1 | parts = split(X, "é")' in text


def test_carets_stay_under_wide_characters_accents_tabs_and_escapes(write):
    path = write("a.py", "\t名前 = 'e\u0301\x07' + fit(列)\r\n")
    assert render("full", finding(span(path, "fit(列)"))).splitlines()[3:5] == [
        "1 |     名前 = 'e\u0301\\x07' + fit(列)",
        "  | " + " " * 21 + "^^^^^^^ learns from all rows",
    ]


def test_a_long_line_is_shown_around_each_span(write):
    path = write("a.py", "a, " * 500 + "fit(X), " + "b, " * 500 + "score(X)\n")
    score = Related("evaluate", "scored", span(path, "score(X)"))
    lines = render("full", finding(span(path, "fit(X)"), score)).splitlines()
    assert max(map(len, lines)) <= 130
    assert lines[3].index("fit(X)") == lines[4].index("^^^^^^ learns")
    assert lines[5].index("score(X)") == lines[6].index("-------- scored")


def test_a_long_span_loses_its_middle(write):
    call = "fit(\n" + "".join(f"    a{n},\n" for n in range(6)) + ")"
    path = write("a.py", f"x = {call}\n")
    assert render("full", finding(span(path, call))).splitlines()[3:10] == [
        "1 | x = fit(",
        "  |     ^^^^",
        "2 |     a0,",
        "  |     ^^^",
        "  :",
        "8 | )",
        "  | ^ learns from all rows",
    ]


def test_labels_of_one_span_share_its_underline(write):
    place = span(write("a.py", "cv(X)\n"), "cv(X)")
    lines = render("full", finding(place, Related("evaluate", "and scores", place))).splitlines()
    assert lines[4:6] == ["  | ^^^^^ learns from all rows", "  |       and scores"]


def test_full_shows_the_first_evaluations_and_json_all(write):
    path = write("a.py", "fit()\n" + "".join(f"score({n})\n" for n in range(5)))
    scores = [Related("evaluate", "scored", span(path, f"score({n})")) for n in range(5)]
    leak = finding(span(path, "fit()"), *scores)
    assert render("full", leak).count("scored") == 3
    assert "= and 2 more evaluations" in render("full", leak)
    assert render("json", leak).count("scored") == 5
    splits = [score._replace(role="split") for score in scores[:4]]
    both = leak._replace(related=(*splits, *scores))
    assert "= and 1 more split, 2 more evaluations" in render("full", both)


@pytest.mark.parametrize("output_format", OUTPUT_FORMATS)
def test_a_file_that_cannot_be_read_is_still_reported(output_format, write):
    place = Location(str(write("broken.ipynb", "{")), None, 7, 1, 7, 1)
    assert "broken.ipynb" in render(output_format, finding(place, code="SPL001"))


@pytest.mark.parametrize("output_format", OUTPUT_FORMATS)
def test_users_text_stays_text(output_format, awkward_leak):
    lines = render(output_format, awkward_leak).split("\n")
    assert all(line.isprintable() for line in lines)
    commands = [line for line in lines if line.lstrip().startswith("::")]
    assert len(commands) == (output_format == "github")


def test_colour_adds_nothing_else(leak):
    for output_format in ("full", "concise"):
        colored = report(leak, color=True).render(output_format)
        assert "\x1b[31m" in colored
        assert re.sub("\x1b\\[\\d+m", "", colored) == render(output_format, leak)


def test_concise(leak, notebook_leak):
    line = json_line_of(notebook_leak.location, "fit_transform")
    assert render("concise", leak, notebook_leak._replace(severity="warning")) == (
        f"train.py:9:5: error SPL101 {MESSAGE}\n"
        f"n.ipynb:{line}:1: warning SPL101 cell 2, line 2: {MESSAGE}\n"
    )


def test_json(leak):
    place = {"path": "train.py", "cell": None, "line": 9, "column": 5}
    place |= {"end_line": 9, "end_column": 28}
    split = {**place, "line": 10, "column": 36, "end_line": 10, "end_column": 58}
    assert json.loads(render("json", leak._replace(related=leak.related[:1]))) == {
        "files_checked": 1,
        "coverage": {"scores": 0, "followed": 0, "lost_trails": []},
        "questions": [],
        "findings": [
            {
                "code": "SPL101",
                "name": "fit-before-split",
                "family": "preprocessing",
                "severity": "error",
                "confidence": "high",
                "message": MESSAGE,
                **place,
                "related": [{"role": "split", "message": "rows are held out only here", **split}],
                "suggestion": SUGGESTION,
                "no_fix": None,
                "fix": {
                    "applicability": "safe",
                    "title": "Fit after the split",
                    "edits": [{"text": "X\npass", **place}],
                },
            }
        ],
    }


def test_github(leak, notebook_leak, awkward_leak):
    findings = (notebook_leak._replace(severity="warning"), leak, awkward_leak)
    script, awkward, notebook = render("github", *findings).splitlines()
    assert script.startswith(
        "::error title=splitlint SPL101 (fit-before-split),file=train.py,line=9,endLine=9,"
        f"col=5,endColumn=28::train.py:9:5: SPL101 {MESSAGE}%0Ahelp: "
    )
    assert "file=%3A%3Aa b%2C%25<é>" in awkward
    assert "100%25" in awkward
    line = json_line_of(notebook_leak.location, "fit_transform")
    assert f"file=n.ipynb,line={line},endLine={line}::n.ipynb:cell 2:2:5: " in notebook


def test_code_hosts_get_paths_from_the_repository_root(leak, tmp_path, monkeypatch):
    (tmp_path / "sub").mkdir()
    monkeypatch.chdir(tmp_path / "sub")
    assert "file=train.py," in render("github", leak)
    assert render("concise", leak).startswith("../train.py:")
    (tmp_path / ".git").rmdir()
    monkeypatch.setenv("CI_PROJECT_DIR", str(tmp_path))
    assert json.loads(render("gitlab", leak))[0]["location"]["path"] == "train.py"


def test_gitlab(leak, notebook_leak, write):
    first, twin, notebook = json.loads(render("gitlab", leak, leak, notebook_leak))
    assert first == {
        "description": f"SPL101 {MESSAGE}. {SUGGESTION}",
        "check_name": "SPL101",
        "fingerprint": first["fingerprint"],
        "severity": "major",
        "location": {"path": "train.py", "lines": {"begin": 9, "end": 9}},
    }
    assert twin["fingerprint"] != first["fingerprint"]
    assert notebook["location"]["lines"]["begin"] == json_line_of(notebook_leak.location, "fit_tr")
    assert "cell 2, line 2" in notebook["description"]
    moved = finding(span(write("train.py", "\n\n" + SCRIPT), "scaler.fit_transform(X)"))
    assert json.loads(render("gitlab", moved))[0]["fingerprint"] == first["fingerprint"]


def test_junit(leak, notebook_leak, awkward_leak):
    root = ElementTree.fromstring(render("junit", leak, notebook_leak, awkward_leak))
    script, notebook, awkward = root.iter("testcase")
    assert (root.get("tests"), root.get("failures"), len(root)) == ("3", "3", 3)
    assert script.get("name") == "SPL101 fit-before-split at 9:5"
    assert script.find("failure").get("message") == MESSAGE
    assert int(notebook.get("line")) == json_line_of(notebook_leak.location, "fit_transform")
    assert '`df["<a&b>"]`' in awkward.find("failure").text
    clean = ElementTree.fromstring(render("junit"))
    assert (clean.get("failures"), len(list(clean.iter("testcase")))) == ("0", 1)


def test_sarif_is_valid(leak, notebook_leak, awkward_leak, require, checkout):
    schema = json.loads(require(checkout / ".tools/sarif-schema.json").read_bytes())
    validator = jsonschema.Draft4Validator(schema, format_checker=jsonschema.FormatChecker())
    validator.validate(json.loads(render("sarif")))
    log = json.loads(report(leak, notebook_leak, awkward_leak, errors=["x"]).render("sarif"))
    validator.validate(log)
    log["runs"][0]["results"][0]["level"] = "fatal"
    assert not validator.is_valid(log)


def test_sarif(leak, notebook_leak, awkward_leak):
    (run,) = json.loads(render("sarif", leak, notebook_leak, awkward_leak))["runs"]
    script, notebook, awkward = run["results"]
    rules = run["tool"]["driver"]["rules"]
    assert [rule["id"] for rule in rules] == list(all_rules())
    assert rules[script["ruleIndex"]]["id"] == "SPL101"
    assert "[rows are held out only here](1)" in script["message"]["text"]
    steps = [step["location"] for step in script["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert [step["physicalLocation"]["region"]["startLine"] for step in steps] == [9, 10, 14]
    region = notebook["locations"][0]["physicalLocation"]["region"]
    assert region["startLine"] == json_line_of(notebook_leak.location, "fit_transform")
    assert notebook["message"]["text"].startswith("cell 2, line 2: ")
    uri = awkward["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert uri == "%3A%3Aa%20b%2C%25%3C%C3%A9%3E%1B.py"
    assert awkward["message"]["text"].startswith(r'`df\["<a&b>"\]` {{0}} ')


@pytest.mark.parametrize("form", ["script", "crlf", "notebook", "minified"])
def test_a_sarif_fix_makes_the_same_file_as_the_edits(form, leak, notebook_leak, tmp_path):
    chosen = leak if form in ("script", "crlf") else notebook_leak
    path = tmp_path / chosen.location.path
    text = path.read_bytes().decode()
    if form == "crlf":
        text = text.replace("\n", "\r\n")
    elif form == "minified":
        text = json.dumps(json.loads(text)) + "\n"
    path.write_bytes(text.encode())
    (fix,) = json.loads(render("sarif", chosen))["runs"][0]["results"][0]["fixes"]
    starts = [0, *(end.end() for end in re.finditer("\n", text))]
    for replacement in reversed(fix["artifactChanges"][0]["replacements"]):
        region = replacement["deletedRegion"]
        start = starts[region["startLine"] - 1] + region["startColumn"] - 1
        end = starts[region["endLine"] - 1] + region["endColumn"] - 1
        text = text[:start] + replacement["insertedContent"]["text"] + text[end:]
    assert text.encode() == Originals().document(str(path)).apply(chosen.fix.edits)


def test_statistics_and_summary(leak):
    counted = report(leak, *[leak._replace(code="SPL302", severity="warning")] * 10)
    assert statistics.render(counted) == (
        "10  SPL302  kfold-on-time-data\n 1  SPL101  fit-before-split\n"
    )
    assert [row["count"] for row in json.loads(statistics.render_json(counted))] == [10, 1]
    assert summary(counted, RunResult([], 1, []), in_baseline=2) == (
        "Checked 1 file: 1 error and 10 warnings (not shown: 2 in the baseline)."
    )


@pytest.mark.parametrize("output_format", ["github", "gitlab", "sarif", "junit"])
def test_errors_come_first_for_ci(leak, output_format):
    mild = leak._replace(severity="warning", message="the mild one")
    text = render(output_format, mild, leak._replace(message="the grave one"))
    assert text.index("the grave one") < text.index("the mild one")

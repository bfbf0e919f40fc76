import json
import re
import subprocess
import sys
from html import unescape
from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

FORMATS = ["text", "markdown", "html", "json"]


class Markup(HTMLParser):
    def __init__(self, page):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(page)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


def test_leaks_do_not_fail_the_run(splitlint, checkout):
    done = splitlint("audit", "examples", cwd=checkout)
    assert (done.returncode, done.stderr) == (0, "")
    assert "examples/churn.py: leaking" in done.stdout
    assert "SPL101 at examples/features.py, line" in done.stdout
    assert "SPL302 at examples/demand.ipynb, cell 4, line 3" in done.stdout
    assert done.stdout.splitlines()[-1].startswith("First, at examples/")


def test_the_summary_has_one_line_a_score(splitlint, checkout):
    *scores, tally, _ = splitlint(
        "audit", "examples", "--summary", cwd=checkout
    ).stdout.splitlines()
    assert tally.startswith(f"{len(scores)} scores in")
    assert scores[0].startswith("leaking  examples/churn.py, line 18 | `RandomForestClassifier`")
    source = splitlint("audit", "examples", "--summary", "--output-format=markdown", cwd=checkout)
    page = Markup(MarkdownIt("commonmark").enable("table").render(source.stdout))
    assert page.tags.count("tr") == len(scores) + 1


def test_the_summary_is_no_page(splitlint):
    done = splitlint("audit", "--summary", "-o", "audit.html")
    assert done.returncode == 2
    assert "text or markdown" in done.stderr


def test_json(splitlint, checkout):
    audit = json.loads(splitlint("audit", "examples", "--output-format=json", cwd=checkout).stdout)
    assert "examples/features.py" in audit["files_without_models"]
    (design,) = audit["files"][0]["designs"]
    assert {name: answer["verdict"] for name, answer in design["answers"].items()} == {
        "target": "unknown",
        "split": "sound",
        "learned_steps": "leaking",
        "final_assessment": "leaking",
        "meaning": "leaking",
    }
    (score,) = design["scores"]
    assert (score["model"], score["metrics"], score["sources"], score["origin_known"]) == (
        "RandomForestClassifier",
        ["log_loss"],
        ["customers.csv"],
        True,
    )


@pytest.mark.parametrize("output_format", FORMATS)
def test_files_that_were_not_analysed_say_so(splitlint, script, write, output_format):
    script("Ridge().fit(X, y", name="broken.py")
    write("broken.ipynb", "{")
    done = splitlint("audit", "--output-format", output_format)
    assert done.returncode == 0
    assert all(name in done.stdout for name in ("broken.py", "broken.ipynb"))
    assert len(set(re.findall("This file was not analysed: .{10}", done.stdout))) == 2


def test_a_missing_path_is_an_error_that_the_report_names(splitlint, checkout):
    done = splitlint("audit", checkout / "examples/churn.py", "gone.py", "--output-format=json")
    assert (done.returncode, done.stderr) == (2, "error: gone.py: no such file or folder\n")
    audit = json.loads(done.stdout)
    assert (len(audit["files"]), audit["errors"]) == (1, ["gone.py: no such file or folder"])


def test_the_output_file_decides_the_format_and_is_never_an_input(splitlint, script, tmp_path):
    source = script("Ridge().fit(X, y).score(X, y)").read_text()
    done = splitlint("audit", "-o", "out/audit.HTML")
    assert (done.stdout, done.stderr) == ("", "1 score in 1 file: 0 leaking, 1 unknown, 0 sound.\n")
    assert (tmp_path / "out/audit.HTML").read_text("utf-8").startswith("<!doctype html>")
    assert splitlint("audit", "-o", "train.py").returncode == 2
    assert (tmp_path / "train.py").read_text() == source


def test_standard_input_is_shown_in_the_page(splitlint, script):
    source = script("Ridge().fit(X, y).score(X, y)  # from a pipe").read_text()
    done = splitlint("audit", "--stdin-filename=new.py", "--output-format=html", stdin=source)
    assert "# from a pipe" in done.stdout


def test_workers_and_hash_order_change_nothing(splitlint, checkout):
    one, two = (
        splitlint("audit", checkout / "examples", "--output-format=html", "-j", n, env=seed).stdout
        for n, seed in ((1, {"PYTHONHASHSEED": "1"}), (2, {"PYTHONHASHSEED": "2"}))
    )
    assert "<svg viewBox" in one
    assert one == two


def test_only_the_page_imports_jinja(checkout):
    command = [sys.executable, "-X", "importtime", "-m", "splitlint", "audit", "examples"]
    done = subprocess.run(command, cwd=checkout, capture_output=True, text=True, check=True)
    assert "libcst" in done.stderr
    assert "jinja2" not in done.stderr


def test_names_stay_text_in_the_terminal_and_in_json(splitlint, marked_up):
    path, column = marked_up
    text = splitlint("audit").stdout
    assert all(line.isprintable() for line in text.split("\n"))
    assert path.name in text
    assert "\n# y" not in text
    file = json.loads(splitlint("audit", "--output-format=json").stdout)["files"][0]
    assert file["path"] == path.name
    assert column in file["designs"][0]["answers"]["target"]["points"][1]["text"]


def test_names_stay_text_in_the_summary(splitlint, marked_up):
    source = splitlint("audit", "--summary", "--output-format=markdown").stdout
    page = Markup(MarkdownIt("commonmark").enable("table").render(source))
    ours = "h3 p ol li strong code table thead tbody tr th td"
    assert set(page.tags) <= set(ours.split())
    assert page.tags.count("td") == 4 * (page.tags.count("tr") - 1)
    assert marked_up[0].name in page.text


def test_names_stay_text_in_markdown(splitlint, marked_up):
    path, column = marked_up
    source = splitlint("audit", "--output-format=markdown").stdout
    page = Markup(MarkdownIt("commonmark").enable("table").render(source))
    ours = "h1 h2 h3 p ol ul li strong code pre br table thead tbody tr th td"
    assert set(page.tags) <= set(ours.split())
    assert page.tags.count("h1") == 1
    assert path.name in page.text
    assert column in page.text
    diagram = re.search(r"```mermaid\n(.*?)```", source, re.DOTALL)[1]
    labels = [label.replace("<br>", " ") for label in re.findall('"(.*?)"', diagram)]
    assert all(re.fullmatch(r"([A-Za-z0-9 ,]|#\d+;)*", label) for label in labels)
    assert "<i>|data.csv read_csv" in [unescape(label.replace("#", "&#")) for label in labels]
    assert "==>" in diagram

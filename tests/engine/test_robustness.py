"""A file as people really save it gives the findings of the plain file."""

import json
import resource
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest
from programs import FIT, IMPORTS, LEAKY, LOAD, SCORE, SPLIT

from splitlint.config.settings import Settings
from splitlint.engine.run import check_bytes, check_files
from splitlint.sources.document import Document

CELLS = [IMPORTS, LOAD, FIT, SPLIT, SCORE]


def defaults(path):
    return Settings()


def indented(text, margin="    "):
    return "".join(f"{margin}{line}\n" for line in text.splitlines())


def notebook(cells, version=4):
    content = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    return nbformat.writes(content, version)


def before_fit(text):
    return LEAKY.replace(FIT, f"{text}\n{FIT}")


def marimo_cell(inputs, code, outputs):
    return f"@app.cell\ndef _({inputs}):\n{indented(code)}    return {outputs}\n\n"


SCRIPTS = {
    "bom": lambda: "\ufeff" + LEAKY,
    "crlf": lambda: LEAKY.replace("\n", "\r\n"),
    "cr": lambda: LEAKY.replace("\n", "\r"),
    "no final newline": lambda: LEAKY.rstrip(),
    "latin-1": lambda: f"# coding: latin-1\n{before_fit('é = 1')}".encode("latin-1"),
    "tabs": lambda: "if __name__ == '__main__':\n" + indented(LEAKY, "\t"),
    "form feeds": lambda: before_fit("\f\n\fa = 1"),
    "non-ASCII names": lambda: LEAKY.replace(FIT, f"größe = '🙂'; {FIT}"),
    "newer syntax": lambda: before_fit(
        'type A[T] = T\ndef f[T](): pass\nf"{d["#"]}"\nt"{a}"\ntry: pass\nexcept* E: pass'
    ),
    "magics": lambda: before_fit("%matplotlib inline\n!echo it's\ntable?\nnames = !ls"),
    "%time": lambda: LEAKY.replace(FIT, f"%time {FIT}"),
    "jupytext": lambda: "\n# %%\n".join(CELLS).replace(FIT, f"# %%time\n# %time {FIT}"),
    "nbconvert": lambda: LEAKY.replace(
        f"{FIT}\n{SPLIT}", f"get_ipython().run_cell_magic('time', '', '{FIT}\\n{SPLIT}\\n')"
    ),
    "databricks": lambda: (
        "# Databricks notebook source\n"
        + "\n# COMMAND ----------\n".join(["%pip install a", "# MAGIC %md\n# MAGIC a", *CELLS])
    ),
    "marimo": lambda: (
        "import marimo\napp = marimo.App()\n"
        + marimo_cell("Ridge, X_test, X_train, y_test, y_train", SCORE, "")
        + marimo_cell("X, train_test_split, y", SPLIT, "X_test, X_train, y_test, y_train")
        + marimo_cell("StandardScaler, table", FIT, "(X,)")
        + marimo_cell("", IMPORTS + LOAD, "Ridge, StandardScaler, table, train_test_split, y")
    ),
    "600-term sum": lambda: before_fit("total = " + " + ".join(["a"] * 600)),
    "400 elifs": lambda: before_fit("if a: b = 0\n" + "elif a(): b = 1\n" * 400),
    "400 chained calls": lambda: before_fit("table = table" + ".copy()" * 400),
    "20,000 lines": lambda: before_fit("a = f(b)\n" * 20_000),
}
NOTEBOOKS = {
    "plain": lambda: notebook(CELLS),
    "bom and crlf": lambda: "\ufeff" + notebook(CELLS).replace("\n", "\r\n"),
    "crlf in cells": lambda: notebook([cell.replace("\n", "\r\n") for cell in CELLS]),
    "%%time": lambda: notebook([f"%%time\n{cell}" for cell in CELLS]),
    "%%bash and help": lambda: notebook(["%%bash\necho 'a (", *CELLS, "table?"]),
    "source as one string": lambda: json.dumps(nbformat.reads(notebook(CELLS), 4)),
    "nbformat 3": lambda: notebook(CELLS, version=3),
    "50 MB of outputs": lambda: notebook(CELLS).replace(
        '"outputs": []', f'"outputs": [{{"text": "{"x" * 10**7}"}}]'
    ),
}


def seen(path, content):
    """The findings, with the text that each place covers standing in for its position."""
    data = content if isinstance(content, bytes) else content.encode()
    result = check_bytes(path, data, defaults)
    assert (result.internal_errors, result.files_checked) == ([], 1)
    document = Document.from_bytes(path, data)

    def text(place):
        return document.line(place.cell, place.line)[place.column - 1 : place.end_column - 1]

    return [
        (f.code, f.message, text(f.location), [(r.role, text(r.location)) for r in f.related])
        for f in result.findings
    ]


@pytest.fixture
def plain(tmp_path):
    findings = seen(tmp_path / "plain.py", LEAKY)
    assert [(code, text) for code, _, text, _ in findings] == [("SPL101", FIT[4:])]
    return findings


@pytest.mark.parametrize("form", SCRIPTS)
def test_scripts(form, plain, tmp_path):
    assert seen(tmp_path / "größe 1.py", SCRIPTS[form]()) == plain


@pytest.mark.parametrize("form", NOTEBOOKS)
def test_notebooks(form, plain, tmp_path):
    assert seen(tmp_path / "größe 1.ipynb", NOTEBOOKS[form]()) == plain


def test_a_broken_cell_costs_one_finding(plain, tmp_path):
    broken, *others = seen(tmp_path / "n.ipynb", notebook([*CELLS[:2], "a = (", *CELLS[2:]]))
    assert broken[:2] == (
        "SPL001",
        "this cell was not analysed: syntax error: '(' was never closed",
    )
    assert others == plain


def test_an_r_notebook_is_skipped():
    text = notebook(["m <- fit(x)"]).replace(
        '\n "metadata": {}', '"metadata": {"kernelspec": {"language": "R"}}'
    )
    assert check_bytes(Path("r.ipynb"), text.encode(), defaults)[:3] == ([], 0, [])


def test_files_that_cannot_be_analysed_say_why_and_stop_no_other(tmp_path, write):
    (link := tmp_path / "a.py").symlink_to("nowhere.py")
    files = [
        link,
        write("b.ipynb", notebook(CELLS)[:200]),
        write("c.py", f"{LEAKY}print 'done'\n"),
        write("d.py", LEAKY),
        write("not_modelling.py", "print 'hello'\n"),
    ]
    result = check_files(files, defaults)
    causes = ["No such file", "not valid JSON", "Python 2", "learns from"]
    assert [f.code for f in result.findings] == ["SPL001"] * 3 + ["SPL101"]
    assert all(cause in f.message for cause, f in zip(causes, result.findings, strict=True))


PAST_A_LIMIT = {
    "brackets": ("a = " + "(" * 50_000 + ")" * 50_000, "brackets are nested more than 200"),
    "unclosed": ("a = " + "[" * 50_000, "brackets are nested more than 200"),
    "in_f_string": ("f'{" + "(" * 50_000 + ")" * 50_000 + "}'", "brackets are nested"),
    "calls": ("a" + ".b()" * 50_000, "chains more than 2,000"),
    "sum": ("a" + " + a" * 50_000, "chains more than 2,000"),
    "signs": ("-" * 50_000 + "a", "chains more than 2,000"),
    "lambdas": ("lambda a, b: " * 50_000 + "a", "chains more than 2,000"),
    "strings": ("'a' " * 50_000, "chains more than 2,000"),
    "attributes": ("a1" + ".b1" * 50_000, "chains more than 2,000"),
    "elifs": ("if a: b\n" + "elif a: b\n" * 50_000, "more than 2,000 `elif`"),
    "blocks": ("".join(" " * n + "if a:\n" for n in range(500)) + " " * 500 + "b", "blocks are"),
    "size": ("a = 1\n" * 400_000, "more than 2,000,000 characters"),
}
AT_A_LIMIT = {
    "brackets": "a = " + "[" * 200 + "]" * 200,
    "calls": "table = table" + ".copy()" * 999,
    "sum": "a" + " + a" * 2000,
    "elifs": "if a: b\n" + "elif a: b\n" * 2000,
    "long_list": "a = [" + "-1.5, " * 5000 + "]",
    "many_fields": "a = [" + "f'{b:.2f} {c:{d}}', " * 300 + "]",
    "recursion": "def f(a):\n    return g(a) + f(a)\ndef g(a):\n    return f(a)\nf(table)",
    "cycle": "from within_cycle import *\nimport within_cycle",
}
DOUBLING = "def f0(a): return a\n" + "".join(
    f"def f{n + 1}(a): return f{n}(a + 1), f{n}(a * 2)\n" for n in range(60)
)
# No call is costly, so only the limit on all steps ends it.
MANY_CALLS = "def f(a):\n" + "    b = a\n" * 300 + "f(table)\n" * 3000


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
def test_limits_hold_under_a_cap_on_memory_and_time(tmp_path, write):
    for name, (code, _) in PAST_A_LIMIT.items():
        write(f"past_{name}.py", f"{LEAKY}{code}\n")
    for name, code in AT_A_LIMIT.items():
        write(f"within_{name}.py", before_fit(code))
    write("doubling.py", f"{LEAKY}{DOUBLING}f60(table)\n")
    write("many_calls.py", LEAKY + MANY_CALLS)

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    command = [sys.executable, "-m", "splitlint", "check", "--jobs=1", "--output-format=json"]
    run = subprocess.run(command, cwd=tmp_path, preexec_fn=cap, capture_output=True, check=False)
    assert (run.returncode, run.stderr) == (1, b"")
    by_file = {}
    for finding in json.loads(run.stdout)["findings"]:
        by_file.setdefault(finding["path"], []).append((finding["code"], finding["message"]))
    for name, (_, cause) in PAST_A_LIMIT.items():
        ((code, message),) = by_file[f"past_{name}.py"]
        assert (name, code, cause in message) == (name, "SPL001", True)
    for name in AT_A_LIMIT:
        assert (name, [code for code, _ in by_file[f"within_{name}.py"]]) == (name, ["SPL101"])
    assert "SPL101" in dict(by_file["doubling.py"])
    assert "SPL101" in dict(by_file["many_calls.py"])
    assert "cut short" in dict(by_file["many_calls.py"])["SPL001"]

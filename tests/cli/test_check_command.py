import json
import os
import subprocess
import sys
from contextlib import suppress

import pytest

from splitlint import __version__
from splitlint.base.catalog import all_rules
from splitlint.cli import progress
from splitlint.cli.main import _run

STALE = "x = 1  # splitlint: ignore[SPL999]\n"  # SPL002, a warning.


def test_findings_and_a_clean_run(splitlint, write, leaky, sound):
    write("good.py", sound)
    done = splitlint("check")
    assert (done.returncode, done.stdout, done.stderr) == (
        0,
        "Checked 1 file: no findings.\nFollowed 1 of 1 score from its data.\n",
        "",
    )
    write("bad.py", leaky)
    done = splitlint("check")
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith("warning[SPL101] fit-before-split: ")
    assert "7 | X = StandardScaler().fit_transform(X)\n" in done.stdout
    assert "\n\nChecked 2 files: 1 warning.\n1 can be fixed with --fix.\n" in done.stdout


def test_what_fails_a_run(splitlint, write, leaky):
    write("stale.py", STALE)
    assert splitlint("check").returncode == 1
    passing = splitlint("check", "--fail-on", "ERROR")
    assert passing.returncode == 0
    assert "warning[SPL002]" in passing.stdout
    write("bad.py", leaky)
    assert splitlint("check", "--fail-on", "error").returncode == 0
    write(
        "bad.py",
        leaky.replace("StandardScaler()", "SelectKBest()")
        .replace("form(X)", "form(X, y)")
        .replace("preprocessing import StandardScaler", "feature_selection import SelectKBest"),
    )
    assert splitlint("check", "--fail-on", "error").returncode == 1
    assert splitlint("check", "--exit-zero").returncode == 0
    assert splitlint("check", "--exit-zero", "absent.py").returncode == 2


def test_bad_input_does_not_stop_the_other_files(splitlint, write, leaky):
    write("bad.py", leaky)
    write("broken.ipynb", '{"cells": [')
    write("sub/splitlint.toml", "selct = []")
    write("sub/a.py", leaky)
    write("sub/b.py", leaky)
    done = splitlint("check", ".", "absent.py", "--output-format=json")
    assert done.returncode == 2
    assert done.stderr.splitlines() == [
        "error: absent.py: no such file or folder",
        "error: sub/splitlint.toml: unknown key `selct`; did you mean `select`?",
    ]
    findings = json.loads(done.stdout)["findings"]
    assert [(item["path"], item["code"]) for item in findings] == [
        ("bad.py", "SPL101"),
        ("broken.ipynb", "SPL001"),
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("chek", "did you mean `check`?"),
        ("train.py", "try `splitlint check train.py`"),
        ("check --selct x", "--selct"),
        ("check --select SPL1,tim", "--select: unknown rule `tim`; did you mean `time`?"),
        ("check --jobs 0", "--jobs"),
        ("check --config absent.toml", "absent.toml: cannot be read"),
        ("check --config a.toml --isolated", "cannot be used with"),
        ("check --baseline absent.json", "absent.json: there is no such baseline"),
        ("check --write-baseline b --changed-since HEAD", "cannot be used with"),
        ("check --statistics --output-format sarif", "has no sarif format"),
        ("check - --add-ignore", "standard input"),
        ("check - a.py", "standard input"),
        ("check --changed-since HEAD", "not a git repository"),
        ("check --output-file file/report.txt", "file"),
        ("rule SPL999", "unknown rule `SPL999`"),
    ],
)
def test_wrong_usage_gets_one_line(arguments, message, write, tmp_path, monkeypatch, capsys):
    write("file", "")
    monkeypatch.chdir(tmp_path)
    with (tmp_path / "file").open() as empty:
        monkeypatch.setattr(sys, "stdin", empty)
        assert _run(arguments.split()) == 2
    out, err = capsys.readouterr()
    (line,) = err.splitlines()
    assert (out, line[:7]) == ("", "error: ")
    assert message in line


def test_a_crash_is_an_error_and_ctrl_c_is_quiet(monkeypatch, capsys):
    def raising(error):
        def fail(*_):
            raise error

        return fail

    monkeypatch.setattr("splitlint.cli.rule.emit", raising(KeyError("x")))
    assert _run(["rule"]) == 2
    assert capsys.readouterr().err.startswith("error: internal error: KeyError('x')")
    monkeypatch.setattr("splitlint.cli.rule.emit", raising(KeyboardInterrupt()))
    assert _run(["rule"]) == 130
    assert capsys.readouterr().err == ""


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(["splitlint", "rule"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_selection_on_the_command_line(found, write, leaky):
    write("bad.py", leaky + STALE)
    write("splitlint.toml", 'ignore = ["SPL101"]')
    assert found() == ["bad.py:10 SPL002"]
    assert found("--select", "time, Preprocessing", "--ignore", "unused-ignore") == [
        "bad.py:7 SPL101"
    ]
    assert found("--isolated") == ["bad.py:7 SPL101", "bad.py:10 SPL002"]


def test_a_file_that_was_not_analysed_shows_through_any_selection(found, write):
    write("broken.ipynb", "{")
    assert found("--select", "time", "--fail-on", "error") == ["broken.ipynb:1 SPL001"]


def test_a_teams_own_function_is_described_in_the_configuration(splitlint, found, write, leaky):
    write("a.py", "import acme\n" + leaky.replace("StandardScaler().fit_transform", "acme.whiten"))
    assert found() == []
    model = '[[calls]]\nnames = ["acme.whiten"]\nrole = "{}"\n'
    write("splitlint.toml", model.format("rescale"))
    assert found() == ["a.py:8 SPL102"]
    write("splitlint.toml", model.format("splt"))
    done = splitlint("check")
    assert done.returncode == 2
    assert done.stderr.startswith("error: splitlint.toml: ")
    assert "splt" in done.stderr


def test_exclusion(found, write):
    write("splitlint.toml", 'exclude = ["old"]')
    write("old/a.py", STALE)
    write("b.py", STALE)
    assert found() == ["b.py:1 SPL002"]
    assert found("old") == found("old/a.py") == ["old/a.py:1 SPL002"]
    assert found("old/a.py", "--force-exclude") == []
    assert found("--exclude", "{b,c}.py,d.py") == ["old/a.py:1 SPL002"]
    assert found("--stdin-filename", "old/new.py", "--force-exclude", stdin=STALE) == []


def test_stdin_stands_in_for_the_named_file(splitlint, found, write, leaky, sound, leaky_notebook):
    write("a.py", sound)
    assert found("-", stdin=leaky) == ["-:7 SPL101"]
    assert found("--stdin-filename", "n.ipynb", stdin=leaky_notebook) == ["n.ipynb:1 SPL101"]
    saved_on_windows = leaky.replace("\n", "\r\n").encode("utf-8-sig")
    done = splitlint("check", "--stdin-filename", "a.py", "-", stdin=saved_on_windows)
    assert b"7 | X = StandardScaler().fit_transform(X)\n" in done.stdout


def test_options_of_the_run_come_from_the_configuration(splitlint, write):
    write("a.py", STALE)
    write("pyproject.toml", '[tool.splitlint]\noutput-format = "concise"\nexit-zero = true')
    done = splitlint("check")
    assert (done.returncode, done.stderr) == (0, "Checked 1 file: 1 warning.\n")
    assert done.stdout.startswith("a.py:1:")
    done = splitlint("check", "--output-format=full", "--statistics", "--quiet")
    assert (done.stdout, done.stderr) == ("1  SPL002  unused-ignore\n", "")


@pytest.mark.parametrize(
    ("arguments", "env", "colored"),
    [
        ([], {"FORCE_COLOR": "1"}, True),
        ([], {"FORCE_COLOR": "1", "NO_COLOR": "1"}, False),
        (["--color=always"], {"NO_COLOR": "1"}, True),
        (["--color=never"], {"FORCE_COLOR": "1"}, False),
    ],
)
def test_colour(splitlint, write, arguments, env, colored):
    write("a.py", STALE)
    assert ("\x1b[" in splitlint("check", *arguments, env=env).stdout) is colored


def test_output_file_is_plain_utf8(splitlint, write, tmp_path):
    write("é.py", STALE)
    done = splitlint("check", "-o", "out/report.txt", env={"FORCE_COLOR": "1"})
    assert (done.returncode, done.stdout) == (1, "")
    assert "\n --> é.py:1:" in (tmp_path / "out/report.txt").read_text(encoding="utf-8")


def test_a_terminal_gets_colour_and_a_bar_that_is_erased(write, tmp_path, monkeypatch):
    pty = pytest.importorskip("pty")
    write("a.py", STALE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    screen, device = pty.openpty()
    with os.fdopen(device, "w") as terminal, monkeypatch.context() as patch:
        patch.setattr(sys, "stdout", terminal)
        patch.setattr(sys, "stderr", terminal)
        assert _run(["check"]) == 1
    shown = b""
    with suppress(OSError):  # How Linux says that the other end is closed.
        while chunk := os.read(screen, 4096):
            shown += chunk
    os.close(screen)
    assert b"] 1/1\r\x1b[K\x1b[33m" in shown


def test_rule(splitlint):
    assert splitlint("rule", "Fit-Before-Split").stdout == all_rules()["SPL101"].page()
    listing = splitlint("rule").stdout
    assert all(rule.name in listing for rule in all_rules().values())
    assert splitlint("rule", "group").stdout.count("\n  SPL") == 2


def test_running_as_a_module_imports_nothing_from_the_working_directory(write, tmp_path):
    write("click.py", "raise SystemExit('imported')")
    command = [sys.executable, "-m", "splitlint", "--version"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True) == f"splitlint {__version__}\n"


def test_a_run_without_modelling_code_imports_nothing_heavy(splitlint, write):
    write("a.py", "print(1)\n")
    done = splitlint("check", "a.py", env={"PYTHONPROFILEIMPORTTIME": "1"})
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert (done.returncode, "click" in imported) == (0, True)
    assert not imported & {"libcst", "pygls", "jinja2", "multiprocessing", "xml"}

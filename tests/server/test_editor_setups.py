"""The snippets of docs/editors.md, each given to the program that it is for."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest
from editing import CALL, LEAK_LINE, LEAKY

NEOVIM_USER = """
local function wait_for(count)
  assert(vim.wait(60000, function() return #vim.diagnostic.get(0) == count end, 10), "timed out")
end
vim.cmd.edit("train.py")
wait_for(1)
local shown = vim.diagnostic.get(0)[1]
io.write(vim.json.encode({ shown.code, shown.lnum, shown.col, shown.end_col }))
vim.api.nvim_win_set_cursor(0, { shown.lnum + 1, 0 })
vim.cmd(os.getenv("ACTION"))
wait_for(0)
vim.cmd.write()
"""
QUICK_FIX = (
    "lua vim.lsp.buf.code_action({ apply = true, filter = function(a) return a.isPreferred end })"
)


@pytest.fixture
def snippets(checkout):
    """`snippets("Vim")` gives the code blocks under that heading."""
    page = (checkout / "docs/editors.md").read_text(encoding="utf-8")

    def under(heading):
        section = page.split(f"\n## {heading}\n")[1].split("\n## ")[0]
        return re.findall(r"(?s)```\w+\n(.*?)```", section)

    return under


def run(folder, *command, stdin="", **variables):
    homes = {f"XDG_{kind}_HOME": str(folder / ".home") for kind in ("STATE", "CACHE", "DATA")}
    return subprocess.run(
        command,
        cwd=folder,
        env={**os.environ, **homes, **variables},
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=150,
    )


@pytest.mark.parametrize("action", ["quick fix", "fix all"])
def test_neovim_shows_a_finding_and_applies_its_fix(
    action, snippets, require, write, splitlint, tmp_path
):
    set_up, fix_all = snippets("Neovim")
    text = LEAKY.replace("scaler", "échelle")
    script, twin = write("train.py", text), write("twin/train.py", text)
    done = run(
        tmp_path,
        *(require("nvim"), "--headless", "-i", "NONE", "-u", write("init.lua", set_up)),
        *("-l", write("user.lua", NEOVIM_USER)),
        ACTION=QUICK_FIX if action == "quick fix" else fix_all,
    )
    assert done.returncode == 0, done.stderr
    end = 4 + len(CALL.replace("scaler", "échelle").encode())
    assert json.loads(done.stdout) == ["SPL101", LEAK_LINE, 4, end]
    assert splitlint("check", "--fix", twin).returncode == 0
    assert script.read_bytes() == twin.read_bytes() != text.encode()


def test_vims_quickfix_list_reads_concise_output(snippets, require, write, tmp_path):
    [set_up] = snippets("Vim")
    refit = "print(Ridge().fit(X_test, y_test).score(X_test, y_test))\n"
    write("my train.py", f"{LEAKY}z = 1  # splitlint: ignore[SPL301]\n{refit}")
    vimrc = write("vimrc", f"set nocompatible\nfiletype on\n{set_up}")
    listed = "map(getqflist(), {_, e -> [bufname(e.bufnr), e.lnum, e.col, e.type, e.text[:5]]})"
    run(
        tmp_path,
        *(require("vim"), "-es", "-i", "NONE", "-u", vimrc, "my train.py", "-c", "silent make"),
        *("-c", f"call writefile([json_encode({listed})], 'list.json')", "-c", "qa!"),
    )
    assert json.loads((tmp_path / "list.json").read_text()) == [
        ["my train.py", LEAK_LINE + 1, 5, "w", "SPL101"],
        ["my train.py", LEAK_LINE + 5, 8, "w", "SPL002"],
        ["my train.py", LEAK_LINE + 6, 7, "e", "SPL202"],
    ]


def test_the_vs_code_matcher_reads_the_tasks_output(snippets, require, write, tmp_path):
    [task] = json.loads(snippets("VS Code")[0])["tasks"]
    write("src/my train.py", f"{LEAKY}z = 1  # splitlint: ignore[SPL301]\n")
    cell = {"cell_type": "code", "source": LEAKY.splitlines(keepends=True)}
    write("study.ipynb", json.dumps({"cells": [cell]}, indent=1))
    output = run(tmp_path, task["command"], *task["args"]).stdout
    pattern = task["problemMatcher"]["pattern"]
    # VS Code matches with JavaScript's regular expressions.
    program = """const lines = fs.readFileSync(0, "utf8").trimEnd().split("\\n");
        JSON.stringify(lines.map(line => RegExp(process.argv[1]).exec(line)))"""
    matched = run(tmp_path, require("node"), "-p", program, pattern["regexp"], stdin=output)
    matches = json.loads(matched.stdout)
    fields = ("file", "line", "column", "severity", "code")
    assert [[match[pattern[field]] for field in fields] for match in matches] == [
        ["src/my train.py", "8", "5", "warning", "SPL101"],
        ["src/my train.py", "12", "8", "warning", "SPL002"],
        ["study.ipynb", "13", "1", "warning", "SPL101"],
    ]
    assert "cell 1" in matches[2][pattern["message"]]


def test_other_editors_pipe_their_buffer(snippets, tmp_path):
    output = run(tmp_path, *snippets("Other editors")[0].split(), stdin=LEAKY).stdout
    assert output.startswith(f"path/to/train.py:{LEAK_LINE + 1}:5: warning SPL101 ")


def framed(*bodies):
    texts = (body if isinstance(body, str) else json.dumps(body) for body in bodies)
    return "".join(f"Content-Length: {len(text)}\r\n\r\n{text}" for text in texts)


START = {"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {"capabilities": {}}}
SHUTDOWN = {"jsonrpc": "2.0", "id": 2, "method": "shutdown"}
EXIT = {"jsonrpc": "2.0", "method": "exit"}


def test_malformed_messages_do_not_end_the_server(splitlint):
    opened = {"jsonrpc": "2.0", "method": "textDocument/didOpen", "params": {"textDocument": 3}}
    messages = framed(START, "{not json", "[]", "[" * 100_000, opened, SHUTDOWN, EXIT)
    done = splitlint("server", "--stdio", stdin=messages.encode())
    assert done.returncode == 0
    assert b'"id": 2' in done.stdout


def test_leaving_without_a_shutdown_is_status_1(splitlint):
    assert splitlint("server", stdin=framed(START, EXIT).encode()).returncode == 1


def test_ctrl_c_ends_the_server_quietly():
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-m", "splitlint", "server"], **pipes) as server:
        server.stdin.write(framed(START).encode())
        server.stdin.flush()
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(60) == -signal.SIGINT
        assert server.stderr.read() == b""


def test_only_the_server_imports_pygls(splitlint, write):
    write("train.py", LEAKY)
    for arguments in (["--help"], ["check"]):
        imports = splitlint(*arguments, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "click" in imports and "pygls" not in imports and "lsprotocol" not in imports

"""What Windows does differently, as far as it can be shown on any system."""

from pathlib import Path

import pytest

from splitlint.cli.inputs import expanded


def test_wildcards_are_expanded_unless_a_file_has_that_name(write, tmp_path, monkeypatch):
    for name in ("b.py", "a.py", "[a].py", "sub/c.py"):
        write(name, "")
    monkeypatch.chdir(tmp_path)
    assert expanded(Path("?.py")) == [Path("a.py"), Path("b.py")]
    assert expanded(Path("**/c.py")) == [Path("sub/c.py")]
    assert expanded(Path("[a].py")) == [Path("[a].py")]
    assert expanded(Path("*.ipynb")) == [Path("*.ipynb")]


@pytest.mark.parametrize("output_format", ["github", "concise"])
def test_a_pipe_gets_utf_8_under_a_legacy_code_page(output_format, splitlint, write, leaky):
    write("é模型.py", leaky)
    done = splitlint("check", "--output-format", output_format, env={"PYTHONIOENCODING": "cp1252"})
    assert "é模型.py" in done.stdout

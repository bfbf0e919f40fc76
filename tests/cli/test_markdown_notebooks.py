import json
from pathlib import Path

import pytest

from splitlint.sources.document import Document

JUPYTEXT = "---\njupyter:\n  jupytext:\n    formats: ipynb,md\n---\n"
MYST = "---\nkernelspec:\n  name: python3\n  language: python\n---\n"
FORMATS = [
    ("a.qmd", "---\ntitle: Rents\n---\n", "```{python}\n#| label: step\n"),
    ("a.md", JUPYTEXT, "```python tags=[]\n"),
    ("a.md", MYST, "```{code-cell} ipython3\n:tags: [hide-input]\n\n"),
    ("a.md", MYST, "```{code-cell}\n---\ntags: [hide-input]\n---\n"),
]


def in_chunks(script, front_matter, opening):
    lines = script.splitlines(keepends=True)
    chunks = ["".join(lines[start:end]) for start, end in ((0, 4), (4, 6), (6, 7), (7, None))]
    prose = "\n# Decoding: it's (prose\n\n"
    return front_matter + "".join(f"{prose}{opening}{chunk}```\n" for chunk in chunks)


def without_code(text):
    return [line for line in text.splitlines() if line and line[0] in "`#-:"]


@pytest.mark.parametrize(("name", "front_matter", "opening"), FORMATS)
def test_a_leak_is_found_on_its_line_and_fixed_within_the_chunks(
    name, front_matter, opening, splitlint, found, write, leaky
):
    text = in_chunks(leaky, front_matter, opening)
    path = write(name, text.replace("\n", "\r\n"))
    line = text[: text.index("X = Standard")].count("\n") + 1
    assert found() == [f"{name}:{line} SPL101"]
    assert splitlint("check", "--fix", "--unsafe-fixes", name).returncode == 0
    assert without_code(path.read_text()) == without_code(text)
    write(name, text)
    assert splitlint("check", "--add-ignore", name).returncode == 0
    assert found(name) == []


@pytest.mark.parametrize(
    ("name", "front_matter", "opening"),
    [
        ("a.qmd", "", "```python\n"),
        ("a.qmd", "", "```{r}\n"),
        ("a.qmd", "", "```{{python}}\n"),
        ("a.qmd", "", "```{python}\n#| eval: false\n"),
        ("a.qmd", "````markdown\n", "```{python}\n"),
        ("a.md", "", "```python\n"),
        ("a.md", "---\ntitle: A post\n---\n", "```python\n"),
        ("a.md", JUPYTEXT + "<!-- #region -->\n", "```python\n"),
        ("a.md", MYST + "```{code-cell}\n```\n", "```python\n"),
    ],
)
def test_code_that_is_only_shown_is_not_checked(name, front_matter, opening, leaky):
    assert "fit" not in Document.from_text(Path(name), in_chunks(leaky, front_matter, opening)).text


def test_plain_markdown_is_no_file_to_check(splitlint, write):
    write("README.md", "# Café\n".encode("latin-1"))
    done = splitlint("check", "--output-format=json", "README.md")
    assert (done.returncode, json.loads(done.stdout)["files_checked"]) == (0, 0)
    assert splitlint("check", "-o", "README.md").returncode == 0


def test_a_broken_chunk_costs_only_itself(found, write, leaky):
    write("a.qmd", in_chunks(leaky, "```{python}\nf(\n```\n", "```{python}\n"))
    assert found("a.qmd") == ["a.qmd:2 SPL001", "a.qmd:24 SPL101"]

"""The manual's commands run, its samples are what splitlint prints, and its links resolve."""

import json
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

from splitlint import __version__

ROOT = Path(__file__).parents[2]
README = ROOT / "README.md"
DOCS = sorted(ROOT.glob("docs/*.md"))
PAGES = [*sorted(ROOT.glob("*.md")), *DOCS, *sorted(ROOT.glob("rules/*.md"))]
# The paths that the manual's commands stand in for.
SCRIPTS = ("train.py", "path/to/train.py", "path/to/project/train.py")
SET_UP = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler

homes = pd.read_csv("homes.csv")
X, y = homes[["area", "rooms"]], homes["price"]
scaler, model = StandardScaler(), Ridge()
"""


def tokens(page):
    for block in MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8")):
        yield block
        yield from block.children or ()


def blocks(page, language):
    return [each.content for each in tokens(page) if each.type == "fence" and each.info == language]


def commands(page):
    """Those in blocks and in running text, but for the ones with a placeholder in capitals."""
    for token in tokens(page):
        if token.type in ("fence", "code_inline"):
            pattern = r"^[ $!-]*(splitlint (?:check|audit|rule|server|--)\b.*?)(?: +#.*)?$"
            for command in re.findall(pattern, token.content, re.MULTILINE):
                if not re.search(r" [A-Z]+\b", command):
                    yield command


def anchors(page):
    found = list(tokens(page))
    titles = (found[at + 1].content for at, each in enumerate(found) if each.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """The file and the anchor of each relative link and picture."""
    for token in tokens(page):
        target = token.attrs.get("href") or token.attrs.get("src")
        if target and not (url := urlsplit(target)).scheme:
            yield (page.parent / unquote(url.path)).resolve() if url.path else page, url.fragment


@pytest.fixture
def shell(tmp_path, git, write, require):
    """Runs a command line in a repository that holds the examples."""
    examples = shutil.copytree(ROOT / "examples", tmp_path / "examples")
    for name in SCRIPTS:
        write(name, SET_UP)
    shutil.copy(examples / "demand.ipynb", tmp_path / "notebook.ipynb")
    write("splitlint-baseline.json", '{"splitlint-baseline": 1, "findings": []}')
    git("add", ".")
    git("commit", "--message=Start")
    git("update-ref", "refs/remotes/origin/main", "HEAD")

    def run(command):
        line = [require("bash"), "-c", f"GITHUB_STEP_SUMMARY=summary.md; {command}"]
        return subprocess.run(
            line, cwd=tmp_path, input="", capture_output=True, encoding="utf-8", timeout=120
        )

    return run


@pytest.mark.parametrize("command", sorted({each for page in PAGES for each in commands(page)}))
def test_command_runs(shell, command):
    done = shell(command)
    assert done.returncode in (0, 1), done.stderr
    assert not re.search(r"^error: |Traceback", done.stderr, re.MULTILINE)


def test_the_sample_output_is_what_is_printed(shell):
    (sample,) = (block for block in blocks(README, "console") if block.startswith("$ "))
    command, output = sample.removeprefix("$ ").split("\n", 1)
    assert shell(command).stdout == output


def test_the_changelog_and_the_extension_have_the_version():
    newest = re.search(r"^## (\d\S*)", (ROOT / "CHANGELOG.md").read_text(encoding="utf-8"), re.M)
    extension = json.loads((ROOT / "editors/vscode/package.json").read_bytes())
    assert newest[1] == extension["version"] == __version__


def test_the_sample_fix_is_what_is_written(splitlint, write):
    (diff,) = blocks(README, "diff")

    def without(sign):
        return SET_UP + "".join(line[1:] for line in diff.splitlines(True) if line[0] != sign)

    script = write("train.py", without("+"))
    assert splitlint("check", "--fix").returncode == 0
    assert script.read_text() == without("-")


def test_the_diff_of_safe_fixes_tells_of_the_others(splitlint, write):
    (diff,) = blocks(README, "diff")
    leaky = "".join(line[1:] for line in diff.splitlines(True) if line[0] != "+")
    write("train.py", f"{SET_UP}{leaky}import joblib\njoblib.dump(model, 'model.pkl')\n")
    assert "1 can be shown with --diff --unsafe-fixes." in splitlint("check", "--diff").stderr
    assert "+X_test = " in splitlint("check", "--diff", "--unsafe-fixes").stdout


@pytest.mark.parametrize(
    ("writers", "said"), [(4, "error[SPL602]"), (5, "Followed 0 of 1 score from its data. Lost")]
)
def test_a_table_is_followed_to_as_many_writers_as_stated(splitlint, write, writers, said):
    for number in range(writers):
        given = "price" if number == 0 else "rooms"
        steps = f"homes['area'] = homes['{given}'] / 2\nhomes.to_csv('homes.csv')\n"
        write(f"make_{number}.py", "import pandas as pd\nhomes = pd.read_csv('raw.csv')\n" + steps)
    write("train.py", SET_UP + "print(model.fit(X[:80], y[:80]).score(X[80:], y[80:]))\n")
    assert said in splitlint("check", "--jobs=1").stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_resolve(page):
    broken = [
        (path, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]
    assert broken == []


def test_the_readme_links_every_page():
    linked = {path for path, _ in links(README)}
    assert linked >= {*DOCS, ROOT / "CONTRIBUTING.md", ROOT / "CHANGELOG.md"}

"""Each test opens a window, which is slow, so each follows one user through several steps."""

import json

import nbformat
from playwright.sync_api import expect

CELLS = [
    """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
""",
    """\
homes = pd.read_csv("homes.csv")
X, y = homes[["area", "rooms"]], homes["price"]
scaler = StandardScaler()
X = scaler.fit_transform(X)
X_train, X_test, y_train, y_test = train_test_split(X, y)
print(Ridge().fit(X_train, y_train).score(X_test, y_test))
""",
]
LEAK = "learns from rows that are later held out"
FIX = "SPL101: Fit on `X_train` only"
SCRIPT = "\n".join(CELLS)


def set_workspace(project, settings):
    (project / ".vscode").mkdir(exist_ok=True)
    (project / ".vscode/settings.json").write_text(json.dumps(settings))


def set_path(project, value):
    set_workspace(project, {"splitlint.path": value})


def write_notebook(project):
    cells = [nbformat.v4.new_markdown_cell("# Homes"), *map(nbformat.v4.new_code_cell, CELLS)]
    metadata = {"language_info": {"name": "python"}}
    notebook = project / "homes.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=metadata), notebook)
    return notebook


def fixed(text):
    return "fit_transform(X_train)" in text and "fit_transform(X)" not in text


def test_a_script_shows_its_leak_and_is_fixed(
    open_window, project, install, starts, home, tmp_path
):
    (script := project / "train.py").write_text(SCRIPT)
    install(home / "bin")
    own = install(project / ".venv/bin")
    window = open_window("train.py", {"workbench.activityBar.location": "hidden"})
    window.show_problems()

    expect(window.problem(LEAK)).to_contain_text("SPL101")
    expect(window.problem(LEAK)).to_contain_text("[Ln 9, Col 5]")
    expect(window.problem("rows are held out only here")).to_contain_text("Ln 10")
    assert starts.read_text().splitlines() == [own]
    window.hover(LEAK, "splitlint rule SPL101")

    (configuration := project / "splitlint.toml").write_text('ignore = ["SPL101"]\n')
    expect(window.problem(LEAK)).to_have_count(0)
    configuration.unlink()

    window.quick_fix(LEAK, FIX, picture=tmp_path / "vscode.png")  # The one in the docs.
    expect(window.problem(LEAK)).to_have_count(0)
    window.save_until(lambda: fixed(script.read_text()))


def test_a_quarto_file_shows_its_leak(open_window, project, install, home):
    (project / "homes.qmd").write_text(f"# Homes\n\n```{{python}}\n{SCRIPT}```\n")
    install(home / "bin")
    window = open_window("homes.qmd")
    window.show_problems()
    expect(window.problem(LEAK)).to_contain_text("[Ln 12, Col 5]")


def test_a_notebook_shows_its_leak_and_is_fixed(open_window, project, install, home):
    notebook = write_notebook(project)
    install(home / "bin")
    # Until its extensions have loaded, VS Code opens a notebook as JSON.
    (project / "notes.md").write_text("Notes\n")
    window = open_window("notes.md")
    expect(window.status("Markdown")).to_be_visible()
    window.open("homes.ipynb")
    window.show_problems()

    expect(window.problem(LEAK)).to_contain_text("[Ln 4, Col 5]")
    window.hover(LEAK, "splitlint rule SPL101")

    window.quick_fix(LEAK, FIX)
    expect(window.problem(LEAK)).to_have_count(0)
    window.save_until(lambda: fixed(notebook.read_text()))
    assert fixed(nbformat.read(notebook, 4).cells[2].source)


def test_saving_applies_the_safe_fixes_if_asked_to(open_window, project, install, home):
    (script := project / "train.py").write_text(SCRIPT)
    notebook = write_notebook(project)
    install(home / "bin")
    settings = {
        "editor.codeActionsOnSave": {"source.fixAll.splitlint": "explicit"},
        "notebook.codeActionsOnSave": {"notebook.source.fixAll.splitlint": "explicit"},
    }
    window = open_window("train.py", settings)
    window.show_problems()
    for file in (script, notebook):
        window.open(file.name)
        expect(window.problem(file.name).first).to_be_visible()
        window.hover(LEAK, "splitlint rule SPL101")
        window.save_until(lambda file=file: fixed(file.read_text()))
        expect(window.problem(LEAK)).to_have_count(0)


def test_a_missing_program_is_named_and_the_setting_mends_it(
    open_window, project, install, starts, home
):
    (project / "train.py").write_text(SCRIPT)
    window = open_window("train.py")
    expect(window.message("pip install path/to/clone")).to_contain_text("not on PyPI")
    expect(window.status("splitlint: not found")).to_be_visible()
    window.show_problems()

    install(home / "bin")  # A wrong setting is not covered up by another installation.
    set_path(project, "nowhere/[a](command:b)")
    expect(window.message('"nowhere/[a] (command:b)", which is not a program')).to_be_visible()

    broken = install(project / "broken", "exit 1")
    set_path(project, "broken/splitlint")
    expect(window.message(f'"{broken}" did not start')).to_be_visible()
    expect(window.status("splitlint: stopped")).to_be_visible()

    mute = install(home / "mute", "exec cat 3>&1 > /dev/null")
    set_path(project, "~/mute/splitlint")
    window.wait_until(lambda: mute in starts.read_text())

    working = install(project / "tools")
    set_path(project, "${workspaceFolder}/tools/splitlint")
    expect(window.problem(LEAK)).to_have_count(1)
    expect(window.status("splitlint:")).to_have_count(0)

    window.run("splitlint: Restart Server")
    window.wait_until(lambda: starts.read_text().splitlines() == [broken, mute, working, working])
    expect(window.problem(LEAK)).to_have_count(1)


def test_nothing_runs_until_the_workspace_is_trusted(open_window, project, install, starts, home):
    (project / "train.py").write_text(SCRIPT)
    install(home / "bin")
    install(project / ".venv/bin")
    named = install(project / "tools")
    set_path(project, named)
    window = open_window("train.py", {"security.workspace.trust.enabled": True})

    window.status("splitlint: workspace not trusted").click()
    trust = window.page.get_by_role("button", name="Trust", exact=True)
    expect(trust).to_be_visible()
    assert starts.read_text() == ""

    trust.click()
    expect(window.page.get_by_role("button", name="Warnings: 1")).to_be_visible()
    assert starts.read_text().splitlines()[-1] == named


def test_the_selected_interpreter_comes_first_and_is_followed(
    python_extension, open_window, project, install, starts, tmp_path
):
    (project / "train.py").write_text(SCRIPT)
    selected = install(tmp_path / "conda/bin")
    own = install(project / "venv/bin")
    set_workspace(project, {"standIn.environment": str(tmp_path / "conda")})
    window = open_window("train.py")
    window.show_problems()
    expect(window.problem(LEAK)).to_be_visible()
    assert starts.read_text().splitlines() == [selected]

    set_workspace(project, {"standIn.environment": str(tmp_path / "without splitlint")})
    window.wait_until(lambda: starts.read_text().splitlines() == [selected, own])

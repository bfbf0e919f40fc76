"""The editor knows as much about the project as the command does."""

import pytest
from editing import CALL, CALLER, HELPER, LEAK_LINE, LEAKY, applied, codes
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_a_helpers_leak_shows_while_its_caller_is_closed(editor, write):
    sound = HELPER.replace(CALL, "table")
    write("helper.py", sound)
    caller = write("train.py", CALLER)
    assert await editor.open("helper.py", sound) == []
    editor.send("helper.py", HELPER)
    (leak,) = await editor.shows("helper.py", "SPL101")
    (moved,) = await editor.change("helper.py", f"\n{HELPER}")
    assert moved.range.start.line == leak.range.start.line + 1
    assert editor.history("train.py") == []

    caller.unlink()
    event = types.FileEvent(caller.as_uri(), types.FileChangeType.Deleted)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await editor.shows("helper.py")


async def test_the_editors_folder_is_a_project_without_a_marker(plain_editor, write):
    write("notebooks/train.py", CALLER.replace("from helper", "from src.helper"))
    write("src/helper.py", HELPER)
    await plain_editor.open("src/helper.py", HELPER)
    await plain_editor.shows("src/helper.py", "SPL101")


async def test_a_baseline_hides_old_findings_and_no_new_one(editor, write, splitlint):
    write("train.py", LEAKY)
    write("splitlint.toml", 'baseline = "known.json"')
    assert splitlint("check", "--write-baseline", "known.json").returncode == 0
    assert await editor.open("train.py", LEAKY) == []
    assert await editor.change("train.py", f"# Moved down.\n{LEAKY}") == []
    assert codes(await editor.open("other.py", LEAKY)) == ["SPL101"]


LOOKS_AHEAD = """\
def with_level(table):
    table["level"] = table["price"].shift(-1)
    return table.dropna()
"""
FORECAST = """\
import pandas as pd
from sklearn.linear_model import Ridge
from features import with_level
df = with_level(pd.read_csv("prices.csv").sort_values("date"))
train, test = df[:80], df[80:]
print(Ridge().fit(train[["level"]], train["sales"]).score(test[["level"]], test["sales"]))
"""


async def test_a_helper_is_fixed_while_its_caller_is_closed(plain_editor, write):
    editor = plain_editor
    write("features.py", LOOKS_AHEAD)
    write("train.py", FORECAST)
    await editor.open("features.py", LOOKS_AHEAD)
    [shown] = await editor.shows("features.py", "SPL304")
    fix, _ = await editor.actions("features.py", shown.range)
    edits = fix.edit.changes[editor.uri("features.py")]
    assert applied(LOOKS_AHEAD, edits) == LOOKS_AHEAD.replace("-1", "1")

    [shown] = await editor.open("train.py", FORECAST)
    told = await editor.hover("train.py", shown.range.start.line, shown.range.start.character)
    assert "Its fix is offered in features.py, line 2." in told.contents.value


async def test_hover_says_why_there_is_no_fix(editor, write):
    write("helper.py", HELPER)
    await editor.open("train.py", CALLER)
    told = (await editor.hover("train.py", LEAK_LINE, 5)).contents.value
    assert told.startswith("```python\n# No fix: train.py would have to change too.\n")
    assert "scaler.fit(X_train)" in told and "**SPL101 " in told


async def test_an_unsaved_repair_of_a_writers_module_reaches_its_reader(editor, write):
    prepare = (
        "import pandas as pd\nfrom sklearn.model_selection import train_test_split\n"
        'from steps import prepared\ndf = prepared(pd.read_csv("raw.csv"))\n'
        'a, b = train_test_split(df)\na.to_csv("train.csv")\nb.to_csv("test.csv")\n'
    )
    study = (
        "import pandas as pd\nfrom sklearn.linear_model import Ridge\n"
        'a, b = pd.read_csv("train.csv"), pd.read_csv("test.csv")\n'
        'print(Ridge().fit(a[["x"]], a.y).score(b[["x"]], b.y))\n'
    )
    broken = "def prepared(t:\n    return t.fillna(t.mean())\n"
    for name, text in {"prepare": prepare, "study": study, "steps": broken}.items():
        write(f"{name}.py", text)
    await editor.open("study.py", study)
    await editor.open("steps.py", broken)
    editor.send("steps.py", broken.replace("(t:", "(t):"))
    (leak,) = await editor.shows("steps.py", "SPL102")
    assert any(each.location.uri.endswith("study.py") for each in leak.related_information)

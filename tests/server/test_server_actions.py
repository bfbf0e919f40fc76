import pytest
from editing import (
    CALL,
    CALLER,
    FIT,
    HELPER,
    IMPORTS,
    LEAK_LINE,
    LEAKY,
    LOAD,
    SCORE,
    SPLIT,
    applied,
    codes,
    span,
)

pytestmark = pytest.mark.asyncio(loop_scope="session")

AT_LEAK = span(LEAK_LINE, 0)
# SPL101 has a safe fix. That of SPL302 assumes that the model is for later dates.
MIXED = f"""{LEAKY}
from sklearn.model_selection import KFold, cross_val_score
sales = pd.read_csv("sales.csv", parse_dates=["day"], index_col="day").resample("D").sum()
sales["before"] = sales["sold"].shift(1)
folds = KFold(5, shuffle=True)
print(cross_val_score(Ridge(), sales[["before"]], sales["sold"], cv=folds))
"""


def edits_by_uri(action):
    return {change.text_document.uri: change.edits for change in action.edit.document_changes}


@pytest.fixture
def fixed_by_command(splitlint):
    def fix(text, *options):
        arguments = ("check", "--fix", *options, "--stdin-filename", "train.py")
        return splitlint(*arguments, stdin=text.encode()).stdout.decode()

    return fix


@pytest.mark.parametrize(
    "text",
    [LEAKY, "\ufeff" + LEAKY.replace("\n", "\r\n").replace("(X, y)", "(X, y)  # 😀")],
    ids=["plain", "bom-crlf-astral"],
)
async def test_a_quick_fix_does_what_the_command_does(editor, fixed_by_command, text):
    [shown] = await editor.open("train.py", text)
    fix, _ = await editor.actions("train.py", AT_LEAK)
    assert (fix.kind, fix.is_preferred, list(fix.diagnostics)) == ("quickfix", True, [shown])
    [change] = fix.edit.document_changes
    assert change.text_document.version == editor.versions["train.py"]
    assert applied(text, change.edits) == fixed_by_command(text) != text
    assert await editor.change("train.py", applied(text, change.edits)) == []


async def test_actions_are_for_the_present_text(editor):
    await editor.open("train.py", LEAKY)
    editor.send("train.py", f"\n\n{LEAKY}")
    assert await editor.actions("train.py", AT_LEAK) == []
    assert len(await editor.actions("train.py", span(LEAK_LINE + 2, 0))) == 2


async def test_a_finding_that_is_only_held_has_no_actions(editor):
    await editor.open("train.py", LEAKY)
    assert codes(await editor.change("train.py", f"{LEAKY}(")) == ["SPL101"]
    assert await editor.actions("train.py", AT_LEAK) == []
    assert await editor.actions("train.py", AT_LEAK, ["source.fixAll"]) == []


async def test_ignoring_clears_the_finding_at_once(editor):
    await editor.open("train.py", LEAKY)
    _, ignore = await editor.actions("train.py", AT_LEAK, ["quickfix"])
    ignored = applied(LEAKY, edits_by_uri(ignore)[editor.uri("train.py")])
    assert ignored == LEAKY.replace(CALL, f"{CALL}  # splitlint: ignore[SPL101]")
    assert await editor.change("train.py", ignored) == []


async def test_a_cause_in_another_module_is_ignored_there(editor, write):
    helper = write("helper.py", HELPER)
    await editor.open("train.py", CALLER)
    *_, ignore = await editor.actions("train.py", AT_LEAK)
    ignored = applied(HELPER, edits_by_uri(ignore)[helper.as_uri()])
    assert ignored == HELPER.replace(CALL, f"{CALL}  # splitlint: ignore[SPL101]")


async def test_fix_all_leaves_unsafe_fixes_to_a_quick_fix(editor, fixed_by_command):
    safe, unsafe = await editor.open("train.py", MIXED)
    assert codes([safe, unsafe]) == ["SPL101", "SPL302"]
    for kind in ("source", "source.fixAll", "source.fixAll.splitlint"):
        [action] = await editor.actions("train.py", span(0, 0), [kind])
        assert action.kind == "source.fixAll.splitlint"
    for kind in ("source.fix", "source.fixAll.ruff", "refactor", "notebook.source.fixAll"):
        assert await editor.actions("train.py", AT_LEAK, [kind]) == []
    fix, _, everything = await editor.actions("train.py", unsafe.range)
    assert fix.title.endswith("(unsafe)") and not fix.is_preferred
    assert everything == action
    fixed = applied(MIXED, edits_by_uri(action)[editor.uri("train.py")])
    assert fixed == fixed_by_command(MIXED)
    assert codes(await editor.change("train.py", fixed)) == ["SPL302"]


async def test_a_notebook_is_fixed_once_as_a_whole(editor):
    cells = await editor.open_notebook("study.ipynb", IMPORTS + LOAD, FIT, SPLIT + SCORE)
    assert await editor.actions(cells[1], span(0, 0), ["source.fixAll"]) == []
    [action] = await editor.actions(cells[0], span(0, 0), ["notebook.source.fixAll"])
    assert action.kind == "notebook.source.fixAll.splitlint"
    edits = edits_by_uri(action)
    fixed = [applied(editor.texts[cell], edits.get(cell, [])) for cell in cells]
    assert "X_train" in "".join(fixed).split("fit_transform(")[1].split(")")[0]
    again = await editor.open_notebook("fixed.ipynb", *fixed)
    assert [await editor.until(cell) for cell in again] == [[], [], []]


@pytest.mark.parametrize(
    ("name", "language", "head", "fence"),
    [
        ("study.qmd", "quarto", "# Prices (\n", "{python}"),
        ("study.QMD", "plaintext", "", "{python}"),
        ("study.md", "markdown", "---\njupytext: {}\n---\n", "python"),
    ],
)
async def test_a_notebook_in_markdown_is_checked_and_fixed(editor, name, language, head, fence):
    chunks = (
        f"Some prose.\n\n```{fence}\n{code}```\n" for code in (IMPORTS + LOAD, FIT + SPLIT + SCORE)
    )
    text = head + "".join(chunks)
    [shown] = await editor.open(name, text, language)
    assert text.splitlines()[shown.range.start.line] == f"X = {CALL}"
    fix, _ = await editor.actions(name, shown.range)
    fixed = applied(text, edits_by_uri(fix)[editor.uri(name)])
    assert fixed.count("Some prose.") == 2 and "fit_transform(X_train)" in fixed
    assert await editor.change(name, fixed) == []


async def test_plain_markdown_is_left_alone(editor):
    assert await editor.open("README.md", f"# Use (\n```python\n{LEAKY}```\n", "markdown") == []


async def test_a_client_without_versioned_edits_gets_plain_ones(plain_editor):
    await plain_editor.open("train.py", LEAKY)
    fix, _ = await plain_editor.actions("train.py", AT_LEAK)
    fixed = applied(LEAKY, fix.edit.changes[plain_editor.uri("train.py")])
    assert await plain_editor.change("train.py", fixed) == []


async def test_an_open_question_is_a_hint_whose_actions_write_each_answer(editor):
    lone_id = 'X = pd.read_csv("c.csv").drop(columns="customer_id")\ny = X.pop("y")\n'
    text = IMPORTS + lone_id + SPLIT + SCORE
    [hint] = await editor.open("train.py", text)
    assert (hint.code, hint.severity) == ("SPL004", 4)
    *answers, _ignore = await editor.actions("train.py", hint.range)
    texts = [applied(text, *edits_by_uri(each).values()) for each in answers]
    found = [codes(await editor.open(f"answered{n}.py", each)) for n, each in enumerate(texts)]
    assert found == [["SPL401"], []]

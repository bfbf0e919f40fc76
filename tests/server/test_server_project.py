"""The editor knows as much about the project as the command does."""

import pytest
from editing import CALL, CALLER, HELPER, LEAKY, codes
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

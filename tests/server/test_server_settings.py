"""Findings follow the settings files that a script reads."""

import pytest
from editing import LEAKY
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="session")


async def test_findings_follow_a_settings_file(editor, write):
    def tell(change):
        event = types.FileEvent(settings.as_uri(), change)
        editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))

    (fit,) = (line for line in LEAKY.splitlines() if "fit_transform" in line)
    switch = f'if yaml.safe_load(open("a.yaml"))["scale"]: {fit}'
    script = LEAKY.replace(fit, f"import yaml\nX = table\n{switch}")
    write("train.py", script)
    settings = write("a.yaml", "scale: true")
    await editor.open("train.py", script)
    await editor.shows("train.py", "SPL101")
    write("a.yaml", "scale: false")
    tell(types.FileChangeType.Changed)
    await editor.shows("train.py")
    settings.unlink()
    tell(types.FileChangeType.Deleted)
    await editor.shows("train.py", "SPL003", "SPL101")

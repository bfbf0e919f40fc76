"""The built extension, installed in a code-server on loopback and opened in Chromium."""

import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import sysconfig
from pathlib import Path
from zipfile import ZipFile

import pytest
from playwright.sync_api import expect, sync_playwright
from workbench import PATIENCE_MS, Workbench

ROOT = Path(__file__).parents[3]
SPLITLINT = Path(sysconfig.get_path("scripts")) / "splitlint"
RUN_SPLITLINT = f'exec {shlex.quote(str(SPLITLINT))} "$@"'
BROWSER_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
SETTINGS = {
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.ignoreRecommendations": True,
    "files.autoSave": "off",
    "git.enabled": False,
    "json.schemaDownload.enable": False,
    "security.workspace.trust.enabled": False,
    "security.workspace.trust.startupPrompt": "never",
    "telemetry.telemetryLevel": "off",
    "workbench.enableExperiments": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
    "editor.minimap.enabled": False,
}


def required(name):
    found = shutil.which(name, path=ROOT / ".tools/code-server/bin") or shutil.which(name)
    return Path(found) if found else pytest.fail(f"{name} is missing; .ci/run installs it")


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("home")


@pytest.fixture(scope="session")
def launch(home):
    """Starts code-server. Of the folders on its PATH, only `home/bin` ever holds a `splitlint`."""
    program = required("code-server")
    environment = {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(home / "bin"), str(program.parent), os.defpath]),
        "EXTENSIONS_GALLERY": "{}",  # No marketplace.
        "VSCODE_CLI": "1",  # Or a login shell's PATH would replace this one.
    }
    command = [program, "--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
    command += ["--disable-telemetry", "--disable-update-check"]
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    return lambda *arguments: subprocess.Popen(
        [*command, *arguments], env=environment, start_new_session=True, **output
    )


def finish(process):
    output, _ = process.communicate(timeout=PATIENCE_MS / 1000)
    assert process.returncode == 0, output


@pytest.fixture(scope="session")
def code_server(launch):
    """The address of one that has the extension."""
    finish(launch("--install-extension", ROOT / "dist/splitlint.vsix"))
    with launch("--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy") as process:
        try:
            for line in process.stdout:
                print(line, end="")
                if address := re.search(r"http://127\.0\.0\.1:\d+/", line):
                    break
            else:
                pytest.fail("code-server did not start")
            yield address[0]
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@pytest.fixture
def python_extension(code_server, launch, tmp_path):
    """Installs a stand-in, since the real one comes only from a marketplace."""
    with ZipFile(package := tmp_path / "python.vsix", "w") as archive:
        for file in (Path(__file__).parent / "python_stand_in").iterdir():
            archive.write(file, f"extension/{file.name}")
    finish(launch("--install-extension", package))
    yield
    finish(launch("--uninstall-extension", "ms-python.python"))


@pytest.fixture(scope="session")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=required("chromium"), args=BROWSER_FLAGS)


@pytest.fixture
def project(tmp_path):
    return shutil.copytree(ROOT / "examples", tmp_path / "my project")


@pytest.fixture
def starts(tmp_path):
    """A file with a line for each start of a program from `install`: that program's path."""
    (file := tmp_path / "starts").touch()
    return file


@pytest.fixture
def install(starts):
    """Puts a `splitlint` in a folder for the length of one test, and gives its path."""
    programs = []

    def put(folder, body=RUN_SPLITLINT):
        folder.mkdir(parents=True, exist_ok=True)
        programs.append(program := folder / "splitlint")
        program.write_text(f'#!/bin/sh\necho "$0" >> {shlex.quote(str(starts))}\n{body}\n')
        program.chmod(0o755)
        return str(program)

    yield put
    for program in programs:
        program.unlink()


@pytest.fixture
def open_window(browser, code_server, home, project, tmp_path):
    """Opens one of the project's files in a new window, which is pictured when the test ends."""
    page = browser.new_page(viewport={"width": 1100, "height": 640})
    page.set_default_timeout(PATIENCE_MS)

    def open_file(name, settings=None):
        (user := home / "data/User").mkdir(parents=True, exist_ok=True)
        (user / "settings.json").write_text(json.dumps(SETTINGS | (settings or {})))
        return Workbench(page, code_server, project, name)

    yield open_file
    page.screenshot(path=tmp_path / "window.png")
    page.close()

"""What a user does and sees in a VS Code window."""

import json
import time
from urllib.parse import quote, urlencode, urlsplit

from playwright.sync_api import expect

PATIENCE_MS = 120_000
_RETRY_MS = 10_000


class Workbench:
    def __init__(self, page, address, folder, name):
        self.page = page
        file = f"vscode-remote://{urlsplit(address).netloc}{quote(str(folder / name))}"
        query = {"folder": folder, "payload": json.dumps([["openFile", file]])}
        page.goto(f"{address}?{urlencode(query, quote_via=quote)}")
        expect(page.locator(".editor-group-container .view-line").first).to_be_visible()

    def run(self, title):
        """Runs a command from the palette."""
        self.page.keyboard.press("F1")
        self.page.locator(".quick-input-box input").fill(f">{title}")
        self.page.locator(".quick-input-list .monaco-list-row", has_text=title).first.click()

    def open(self, name):
        self.page.locator(".explorer-item", has_text=name).click()

    def show_problems(self):
        self.page.locator("#status\\.problems").click()

    def problem(self, text):
        return self.page.locator(".markers-panel .monaco-list-row", has_text=text)

    def message(self, text):
        return self.page.locator(".notification-list-item", has_text=text)

    def status(self, text):
        return self.page.locator(".statusbar-item", has_text=text)

    def hover(self, finding, text):
        """Waits for `text` in the tooltip of a finding."""
        tooltip = self.page.locator(".monaco-hover", has_text=text)
        self._at(finding, ["Control+k", "Control+i"], tooltip)

    def quick_fix(self, finding, title, picture=None):
        """Applies the first fix in a finding's menu, which must have this title."""
        action = self.page.locator(".action-widget .monaco-list-row", has_text=title)
        self._at(finding, ["Control+."], action)
        expect(action).to_contain_class("focused")
        if picture:
            self.page.screenshot(path=picture)
        self.page.keyboard.press("Enter")

    def save_until(self, condition):
        """VS Code drops the actions on save if another extension starts up meanwhile."""

        def is_saved():
            self.page.keyboard.press("Control+s")
            return self._comes_true(condition, _RETRY_MS)

        self.wait_until(is_saved)

    def wait_until(self, condition):
        assert self._comes_true(condition, PATIENCE_MS)

    def _comes_true(self, condition, within_ms):
        deadline = time.monotonic() + within_ms / 1000
        while not condition():
            if time.monotonic() > deadline:
                return False
            self.page.wait_for_timeout(100)
        return True

    def _at(self, finding, keys, widget):
        """Presses keys at a finding until a widget shows: a late check or layout closes it."""

        def is_shown():
            self.page.keyboard.press("Escape")
            self.problem(finding).get_by_text(finding).click()
            self.page.keyboard.press("Enter")
            try:
                expect(self.page.locator(".monaco-editor.focused")).to_be_visible(timeout=_RETRY_MS)
                for key in keys:
                    self.page.keyboard.press(key)
                expect(widget).to_be_visible(timeout=_RETRY_MS)
            except AssertionError:
                return False
            return True

        self.wait_until(is_shown)

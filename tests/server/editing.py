"""A user at an editor, speaking to the real server through pytest-lsp's client."""

import asyncio
import itertools

from lsprotocol import types

IMPORTS = """\
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
"""
LOAD = 'table = pd.read_csv("houses.csv")\ny = table.pop("price")\n'
CALL = "scaler.fit_transform(table)"
FIT = f"scaler = StandardScaler()\nX = {CALL}\n"
SPLIT = "X_train, X_test, y_train, y_test = train_test_split(X, y)\n"
SCORE = "model = Ridge().fit(X_train, y_train)\nprint(model.score(X_test, y_test))\n"
LEAKY = IMPORTS + LOAD + FIT + SPLIT + SCORE
CLEAN = LEAKY.replace(CALL, "table")
LEAK_LINE = 7  # Counted from 0, as the protocol does.

HELPER = f"{IMPORTS}def scale(table):\n    scaler = StandardScaler()\n    return {CALL}\n"
CALLER = LEAKY.replace(FIT, "from helper import scale\nX = scale(table)\n")

_PATIENCE_SECONDS = 60
_versions = itertools.count(1)


def span(line, start, end=None, end_line=None):
    last = types.Position(line if end_line is None else end_line, start if end is None else end)
    return types.Range(types.Position(line, start), last)


def codes(diagnostics):
    return [diagnostic.code for diagnostic in diagnostics]


def applied(text, edits):
    """For text with LF line ends, and edits in UTF-16."""
    lines = [f"{line}\n".encode("utf-16-le") for line in text.split("\n")]
    data = text.encode("utf-16-le")

    def offset(position):
        return sum(map(len, lines[: position.line])) + 2 * position.character

    for edit in sorted(edits, key=lambda edit: edit.range.start)[::-1]:
        start, end = offset(edit.range.start), offset(edit.range.end)
        data = data[:start] + edit.new_text.encode("utf-16-le") + data[end:]
    return data.decode("utf-16-le")


class Editor:
    """Each method that changes a document returns the diagnostics of the new version."""

    def __init__(self, client, folder):
        self.client = client
        self.folder = folder
        self.texts = {}
        self.versions = {}
        self.notebooks = {}
        client.published.clear()

    def uri(self, name):
        return name if ":" in name else (self.folder / name).as_uri()

    def history(self, name):
        return [sent for sent in self.client.published if sent.uri == self.uri(name)]

    async def until(self, name, holds=lambda _: True):
        async def wait():
            while True:
                last = self.history(name)[-1:]
                if last and last[0].version == self.versions.get(name):
                    if holds(last[0].diagnostics):
                        return list(last[0].diagnostics)
                await asyncio.sleep(0.005)

        return await asyncio.wait_for(wait(), _PATIENCE_SECONDS)

    async def shows(self, name, *wanted):
        return await self.until(name, lambda shown: codes(shown) == list(wanted))

    def item(self, name, text, language="python"):
        self.texts[name], self.versions[name] = text, next(_versions)
        return types.TextDocumentItem(self.uri(name), language, self.versions[name], text)

    def identifier(self, name):
        return types.TextDocumentIdentifier(self.uri(name))

    def next_version(self, name):
        self.versions[name] = next(_versions)
        return types.VersionedTextDocumentIdentifier(
            version=self.versions[name], uri=self.uri(name)
        )

    async def open(self, name, text, language="python"):
        item = self.item(name, text, language)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.until(name)

    def send(self, name, text):
        self.texts[name] = text
        change = types.TextDocumentContentChangeWholeDocument(text)
        params = types.DidChangeTextDocumentParams(self.next_version(name), [change])
        self.client.text_document_did_change(params)

    async def change(self, name, text):
        self.send(name, text)
        return await self.until(name)

    def save(self, name):
        self.client.text_document_did_save(types.DidSaveTextDocumentParams(self.identifier(name)))

    def close(self, name):
        del self.versions[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.identifier(name)))

    async def hover(self, name, line, column):
        params = types.HoverParams(self.identifier(name), types.Position(line, column))
        return await self.client.text_document_hover_async(params)

    async def actions(self, name, where, only=None):
        context = types.CodeActionContext([], only)
        params = types.CodeActionParams(self.identifier(name), where, context)
        return list(await self.client.text_document_code_action_async(params) or ())

    def cell(self, name, language="python"):
        is_prose = language == "markdown"
        kind = types.NotebookCellKind.Markup if is_prose else types.NotebookCellKind.Code
        return types.NotebookCell(kind, name)

    async def open_notebook(self, name, *cells):
        """A cell is its text, or a language and its text. Gives the cells' URIs."""
        cells = [cell if isinstance(cell, tuple) else ("python", cell) for cell in cells]
        uris = self.notebooks[name] = [f"cell:{next(_versions)}" for _ in cells]
        items = [self.item(uri, text, kind) for uri, (kind, text) in zip(uris, cells, strict=True)]
        listed = [self.cell(item.uri, item.language_id) for item in items]
        notebook = types.NotebookDocument(self.uri(name), "jupyter-notebook", 1, listed)
        self.client.notebook_document_did_open(types.DidOpenNotebookDocumentParams(notebook, items))
        for uri in uris:
            await self.until(uri)
        return list(uris)

    def change_notebook(self, name, **changes):
        notebook = types.VersionedNotebookDocumentIdentifier(next(_versions), self.uri(name))
        event = types.NotebookDocumentChangeEvent(
            cells=types.NotebookDocumentCellChanges(**changes)
        )
        self.client.notebook_document_did_change(
            types.DidChangeNotebookDocumentParams(notebook, event)
        )

    async def type_in_cell(self, name, cell, where, text):
        change = types.TextDocumentContentChangePartial(where, text)
        content = types.NotebookDocumentCellContentChanges(self.next_version(cell), [change])
        self.change_notebook(name, text_content=[content])
        return await self.until(cell)

    def splice(self, name, start, deleted, cells=(), opened=(), closed=()):
        array = types.NotebookCellArrayChange(start, deleted, [self.cell(uri) for uri in cells])
        for uri in closed:
            del self.versions[uri]
        structure = types.NotebookDocumentCellChangeStructure(
            array, list(opened), [self.identifier(uri) for uri in closed]
        )
        self.change_notebook(name, structure=structure)

    def close_notebook(self, name):
        cells = self.notebooks.pop(name)
        for uri in cells:
            self.versions.pop(uri, None)
        notebook = types.NotebookDocumentIdentifier(self.uri(name))
        self.client.notebook_document_did_close(
            types.DidCloseNotebookDocumentParams(notebook, list(map(self.identifier, cells)))
        )

    def close_all(self):
        for name in list(self.notebooks):
            self.close_notebook(name)
        for name in list(self.versions):
            self.close(name)

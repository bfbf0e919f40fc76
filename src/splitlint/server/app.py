"""The protocol's messages, each handed to the part that deals with it."""

from __future__ import annotations

import gc
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.lsp.server import LanguageServer

from splitlint import __version__
from splitlint.server import actions, buffers
from splitlint.server.buffers import Buffer, BufferPart
from splitlint.server.diagnostics import Publisher
from splitlint.server.hover import hover
from splitlint.server.session import Session
from splitlint.server.view import View
from splitlint.sources.discovery import SETTINGS_SUFFIXES, SKIPPED_FOLDERS, SUFFIXES

_CELLS = [types.NotebookCellLanguage(name) for name in ("python", "markdown")]
_NOTEBOOKS = types.NotebookDocumentSyncOptions(
    [types.NotebookDocumentFilterWithNotebook("*", _CELLS)], save=True
)
_WATCHED = [f"**/*{suffix}" for suffix in (*SUFFIXES, *SETTINGS_SUFFIXES)]


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("splitlint", __version__, types.TextDocumentSyncKind.Full, _NOTEBOOKS)
        self.was_shut_down = False
        self.session = Session(self._publish)
        self._publisher = Publisher(self.text_document_publish_diagnostics)
        own_copies: dict[str, Callable[..., None]] = {
            types.TEXT_DOCUMENT_DID_OPEN: _did_open,
            types.TEXT_DOCUMENT_DID_CHANGE: _did_change,
            types.TEXT_DOCUMENT_DID_CLOSE: _did_close,
            types.NOTEBOOK_DOCUMENT_DID_OPEN: _did_open_notebook,
            types.NOTEBOOK_DOCUMENT_DID_CHANGE: _did_change_notebook,
            types.NOTEBOOK_DOCUMENT_DID_CLOSE: _did_close_notebook,
        }
        # pygls's own handlers for these count lines wrongly, and keep a future for each message.
        for method in own_copies:
            del self.protocol.fm.builtin_features[method]
        handlers: dict[str, Callable[..., Any]] = {
            **own_copies,
            types.INITIALIZED: _initialized,
            types.SHUTDOWN: _shutdown,
            types.TEXT_DOCUMENT_DID_SAVE: _did_save,
            types.NOTEBOOK_DOCUMENT_DID_SAVE: _did_save_notebook,
            types.WORKSPACE_DID_CHANGE_CONFIGURATION: _did_change_configuration,
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES: _did_change_files,
            types.TEXT_DOCUMENT_HOVER: _hover,
        }
        for method, handler in handlers.items():
            self.feature(method)(handler)
        options = types.CodeActionOptions(code_action_kinds=actions.KINDS)
        self.feature(types.TEXT_DOCUMENT_CODE_ACTION, options)(_code_actions)

    def _publish(self) -> None:
        self._publisher.publish(self.session.board, self.view(), self.session.unchecked)

    def view(self) -> View:
        return View(self.session.buffers, self.workspace.position_codec, self.client_capabilities)

    def path_of(self, uri: str) -> Path:
        return buffers.path_of(uri, Path(self.workspace.root_path or Path.cwd()))


def serve() -> bool:
    """Speaks on stdio until the client leaves. Tells whether it asked for a shutdown first."""
    server = Server()
    import_module("splitlint.analysis.run")
    gc.freeze()  # The collection after each check then has only that check's objects to walk.
    server.start_io()
    return server.was_shut_down


def _initialized(ls: Server, _params: types.InitializedParams) -> None:
    uris = ls.workspace.folders or filter(None, [ls.workspace.root_uri])
    ls.session.work_in(map(ls.path_of, uris))
    if ls.view().capability("workspace.did_change_watched_files.dynamic_registration"):
        watchers = [types.FileSystemWatcher(pattern) for pattern in _WATCHED]
        registration = types.Registration(
            "splitlint-files",
            types.WORKSPACE_DID_CHANGE_WATCHED_FILES,
            types.DidChangeWatchedFilesRegistrationOptions(watchers),
        )
        ls.client_register_capability(types.RegistrationParams([registration]))


def _shutdown(ls: Server, _params: None) -> None:
    ls.was_shut_down = True
    ls.session.stop()


def _did_open(ls: Server, params: types.DidOpenTextDocumentParams) -> None:
    if (part := BufferPart.opened(params.text_document)).is_python:
        ls.session.open(Buffer(ls.path_of(part.uri), {None: part}))


def _did_change(ls: Server, params: types.DidChangeTextDocumentParams) -> None:
    if script := _script(ls, params.text_document.uri):
        codec = ls.workspace.position_codec
        part = script.parts[None].changed(
            params.text_document.version, params.content_changes, codec
        )
        ls.session.edit(Buffer(script.path, {None: part}))


def _did_save(ls: Server, params: types.DidSaveTextDocumentParams) -> None:
    ls.session.save(ls.path_of(params.text_document.uri))


def _did_close(ls: Server, params: types.DidCloseTextDocumentParams) -> None:
    if script := _script(ls, params.text_document.uri):
        ls.session.close(script.path)


def _script(ls: Server, uri: str) -> Buffer | None:
    """A notebook's path can be open a second time, as JSON text."""
    buffer = ls.session.buffers.get(ls.path_of(uri))
    return buffer if buffer and None in buffer.parts else None


def _did_open_notebook(ls: Server, params: types.DidOpenNotebookDocumentParams) -> None:
    notebook = params.notebook_document
    path = ls.path_of(notebook.uri)
    ls.session.open(buffers.opened_notebook(path, notebook.cells, params.cell_text_documents))


def _did_change_notebook(ls: Server, params: types.DidChangeNotebookDocumentParams) -> None:
    notebook = ls.session.buffers.get(ls.path_of(params.notebook_document.uri))
    change = params.change.cells
    if notebook and change and (change.structure or change.data or change.text_content):
        ls.session.edit(buffers.changed_notebook(notebook, change, ls.workspace.position_codec))


def _did_save_notebook(ls: Server, params: types.DidSaveNotebookDocumentParams) -> None:
    ls.session.save(ls.path_of(params.notebook_document.uri))


def _did_close_notebook(ls: Server, params: types.DidCloseNotebookDocumentParams) -> None:
    ls.session.close(ls.path_of(params.notebook_document.uri))


def _did_change_configuration(ls: Server, _params: types.DidChangeConfigurationParams) -> None:
    ls.session.refresh()


def _did_change_files(ls: Server, params: types.DidChangeWatchedFilesParams) -> None:
    if any(SKIPPED_FOLDERS.isdisjoint(change.uri.split("/")) for change in params.changes):
        ls.session.refresh()


async def _hover(ls: Server, params: types.HoverParams) -> types.Hover | None:
    view = ls.view()
    cursor = view.selection(params.text_document.uri, params.position, params.position)
    return cursor and await hover(cursor, ls.session, view)


async def _code_actions(ls: Server, params: types.CodeActionParams) -> list[types.CodeAction]:
    await ls.session.catch_up()
    view = ls.view()
    selection = view.selection(params.text_document.uri, params.range.start, params.range.end)
    return (
        await actions.code_actions(selection, params.context, ls.session, view) if selection else []
    )

import asyncio
import sys
from contextlib import asynccontextmanager

import pytest_asyncio
from editing import Editor
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient, client_capabilities
from pytest_lsp.client import DEFAULT_CLIENT_FEATURES, register_lsp_features


def recording_client():
    client = LanguageClient()
    client.published, client.registered = [], []
    features = {
        types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS: lambda params: client.published.append(params),
        types.CLIENT_REGISTER_CAPABILITY: lambda params: client.registered.append(params),
    }
    register_lsp_features(client, DEFAULT_CLIENT_FEATURES | features)
    return client


@asynccontextmanager
async def connected(capabilities, root):
    command = [sys.executable, "-m", "splitlint", "server"]
    client = await ClientServerConfig(command, recording_client).start()
    params = types.InitializeParams(capabilities, root_uri=root.as_uri())
    client.offered = (await client.initialize_session(params)).capabilities
    try:
        yield client
    finally:
        await asyncio.wait_for(client.shutdown_session(), 60)
        await client.stop()
    assert client.messages == []


@pytest_asyncio.fixture(scope="session", loop_scope="session")
async def client(tmp_path_factory):
    """One server for most tests, which is also how long an editor keeps it."""
    capabilities = client_capabilities("visual-studio-code")
    # The recorded release is older than notebooks in the protocol.
    sync = types.NotebookDocumentSyncClientCapabilities()
    capabilities.notebook_document = types.NotebookDocumentClientCapabilities(sync)
    async with connected(capabilities, tmp_path_factory.mktemp("workspace")) as client:
        yield client


@pytest_asyncio.fixture(loop_scope="session")
async def editor(client, tmp_path):
    editor = Editor(client, tmp_path)
    yield editor
    editor.close_all()


@pytest_asyncio.fixture(loop_scope="session")
async def plain_editor(tmp_path):
    """Counts in UTF-8, and has no other capability."""
    general = types.GeneralClientCapabilities(position_encodings=["utf-8"])
    async with connected(types.ClientCapabilities(general=general), tmp_path) as client:
        yield Editor(client, tmp_path)

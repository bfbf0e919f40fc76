"""`splitlint server`: the language server."""

from __future__ import annotations

import signal

import click


@click.command("server")
# Some clients add this flag on their own.
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)
def command() -> int:
    """Run the language server for an editor, on standard input and output."""
    from splitlint.server.app import serve

    # After a KeyboardInterrupt, pygls would wait for the thread that is reading stdin.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The protocol asks for status 1 when the client leaves without a shutdown.
    return 0 if serve() else 1

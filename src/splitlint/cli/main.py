"""The entry point: finds the command, and turns however it ends into an exit status."""

from __future__ import annotations

import gc
import io
import os
import sys
from importlib import import_module
from typing import NoReturn

import click

from splitlint import __version__
from splitlint.cli.console import Status, print_error
from splitlint.config.settings import ConfigError

# `--help` imports them all, so each keeps its heavy imports inside its function.
COMMANDS = ("check", "audit", "init", "rule", "server")
# Commands of other tools, and how splitlint spells them.
_OTHER_NAMES = {"fix": "check --fix", "explain": "rule", "help": "--help", "version": "--version"}

# Imports and syntax trees make many objects and few cycles: collecting often only costs time.
_ALLOCATIONS_PER_COLLECTION = 200_000


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"splitlint.cli.{cmd_name}").command
        return command

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        if args[0] not in COMMANDS and not ctx.resilient_parsing:
            ctx.fail(f"unknown command `{args[0]}`{_hint(args[0])}")
        return super().resolve_command(ctx, args)


def _hint(word: str) -> str:
    from splitlint.config.values import did_you_mean

    if word in _OTHER_NAMES:
        return f"; try `splitlint {_OTHER_NAMES[word]}`"
    if "." in word or os.path.lexists(word):
        return f"; try `splitlint check {word}`"
    return did_you_mean(word, COMMANDS) or f"; the commands are {', '.join(COMMANDS)}"


@click.group(
    cls=_LazyGroup,
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, "-V", "--version", message="splitlint %(version)s")
@click.pass_context
def cli(ctx: click.Context) -> None:
    """Find data leakage and validation mistakes in modelling code, without running it."""
    if ctx.invoked_subcommand is None:
        click.echo(ctx.get_help(), err=True)
        ctx.exit(Status.ERROR)


def main() -> NoReturn:
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # CI runners and editors read UTF-8, but Windows gives a pipe its legacy code page.
            encoding = None if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    status = _run(sys.argv[1:])
    # All output is flushed by now, and taking the interpreter apart would only cost time.
    os._exit(status)


def _run(arguments: list[str]) -> int:
    # Not `cli.main`, whose status 1 for a crash, Ctrl-C or a closed pipe would mean findings.
    try:
        with cli.make_context("splitlint", arguments) as ctx:
            return int(cli.invoke(ctx) or Status.CLEAN)
    except click.exceptions.Exit as request:
        return request.exit_code
    except (KeyboardInterrupt, click.Abort):
        return Status.INTERRUPTED
    except BrokenPipeError:
        return Status.PIPE_CLOSED
    except click.ClickException as error:
        print_error(error.format_message())
    except ConfigError as error:
        print_error(str(error))
    except OSError as error:
        print_error(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except Exception as error:
        if os.environ.get("SPLITLINT_DEBUG"):
            raise
        print_error(f"internal error: {error!r} (set SPLITLINT_DEBUG=1 for a traceback)")
    return Status.ERROR

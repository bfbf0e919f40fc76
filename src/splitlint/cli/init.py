"""`splitlint init`: its options."""

from __future__ import annotations

import click

from splitlint.cli.console import Status


@click.command("init")
@click.option("-y", "--yes", is_flag=True, help="Ask nothing: declare what the evidence settles.")
@click.option("--no-data", is_flag=True, help="Open no data file.")
def command(yes: bool, no_data: bool) -> Status:
    """Set up the project in this folder.

    Describes the tables that the code reads, asks what each model is for, and offers the
    pre-commit hook and a baseline. It shows each edit first, and never stores a cell's value.
    """
    from splitlint.cli.dialogue import Dialogue
    from splitlint.cli.setting_up import set_up

    return set_up(Dialogue(assumes_yes=yes), opens_data=not no_data)

"""`splitlint rule`: one rule's page, or the list."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from itertools import groupby

import click

from splitlint.base.catalog import Rule, all_rules
from splitlint.cli.console import emit, wants_color
from splitlint.config.selection import matching, read_selectors
from splitlint.output.text import Paint, painter


@click.command("rule")
@click.argument("selector", metavar="[CODE|NAME]", default="all")
def command(selector: str) -> None:
    """Explain a rule, or list the rules.

    A family or the start of a code lists the rules that it covers.
    """
    rules = [all_rules()[code] for code in sorted(matching(read_selectors([selector])))]
    paint = painter(wants_color("auto", sys.stdout))
    lines = _page(rules[0], paint) if len(rules) == 1 else _listing(rules, paint)
    emit("\n".join(lines) + "\n")


def _page(rule: Rule, paint: Paint) -> Iterator[str]:
    in_code = False
    for line in rule.page().splitlines():
        if line.startswith("```"):
            in_code = not in_code
            yield paint(line, dim=True)
        else:
            yield paint(line, bold=True) if line.startswith("#") and not in_code else line


def _listing(rules: list[Rule], paint: Paint) -> Iterator[str]:
    name_width = max(len(rule.name) for rule in rules)
    for family, members in groupby(rules, key=lambda rule: rule.family):
        yield paint(family, bold=True)
        for rule in members:
            yield f"  {paint(rule.code, fg='cyan')}  {rule.name:<{name_width}}  {rule.summary()}"

"""The list of rules. A rule exists because `rules/` has a page named `CODE-name.md`."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from splitlint.base.knowledge import KNOWLEDGE

# Indexed by the first digit of a code.
FAMILIES = ("tool", "preprocessing", "overlap", "time", "group", "selection", "target")


class Rule(NamedTuple):
    code: str
    name: str

    @property
    def family(self) -> str:
        return FAMILIES[int(self.code[3])]

    @property
    def can_be_adopted(self) -> bool:
        """By a comment or a baseline. A file that was not analysed must not look clean."""
        return self.code not in ("SPL001", "SPL002")

    def page(self) -> str:
        return (KNOWLEDGE / f"{self.code}-{self.name}.md").read_text(encoding="utf-8")

    def summary(self) -> str:
        """The first paragraph under the page's title, on one line."""
        return " ".join(self.page().split("\n\n")[1].split())


@cache
def all_rules() -> dict[str, Rule]:
    """Every rule by its code, in order."""
    rules = (Rule(*page.stem.split("-", 1)) for page in sorted(KNOWLEDGE.glob("SPL*.md")))
    return {rule.code: rule for rule in rules}


def is_leak(code: str) -> bool:
    """False for the rules about the check itself, such as a file that was not analysed."""
    return all_rules()[code].family != "tool"

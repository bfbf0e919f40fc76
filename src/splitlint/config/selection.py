"""Which rules `select`, `extend-select` and `ignore` leave enabled."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from splitlint.base.catalog import FAMILIES, all_rules
from splitlint.config.settings import ConfigError
from splitlint.config.values import did_you_mean

_EVERY_RULE = "SPL"
# `select` does not switch this off: a file that was not analysed must not pass as clean.
_NOT_ANALYSED = "SPL001"


def read_selectors(selectors: Iterable[str]) -> tuple[str, ...]:
    """Each code, prefix, name or family, in any letter case, as a prefix of codes."""
    return tuple(_prefix(selector.strip()) for selector in selectors)


def matching(prefixes: tuple[str, ...]) -> frozenset[str]:
    return frozenset(code for code in all_rules() if code.startswith(prefixes))


def _prefix(selector: str) -> str:
    rules = all_rules()
    names = {rule.name: code for code, rule in rules.items()}
    names |= {family: f"{_EVERY_RULE}{digit}" for digit, family in enumerate(FAMILIES)}
    names["all"] = _EVERY_RULE
    prefix = names.get(selector.lower().replace("_", "-"), selector.upper())
    if prefix.startswith(_EVERY_RULE) and matching((prefix,)):
        return prefix
    hint = did_you_mean(selector, [*names, *rules]) or "; `splitlint rule` lists them"
    raise ConfigError(f"unknown rule `{selector}`{hint}")


class RuleSelection(NamedTuple):
    """One source's choice of rules, as prefixes of codes."""

    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()

    def apply(self, enabled: frozenset[str]) -> frozenset[str]:
        """As in Ruff: `select` starts afresh, the longer prefix wins, and `ignore` wins a tie."""
        if self.select is not None:
            enabled &= {_NOT_ANALYSED}
        steps = [(prefix, False) for prefix in (*(self.select or ()), *self.extend_select)]
        steps += [(prefix, True) for prefix in self.ignore]
        for prefix, ignored in sorted(steps, key=lambda step: (len(step[0]), step[1])):
            codes = matching((prefix,))
            enabled = enabled - codes if ignored else enabled | codes
        return enabled

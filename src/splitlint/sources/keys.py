"""The columns that a file groups, counts or splits rows by, told from its text."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from splitlint.sources.lexing import STRING

# "summed up" is a grouping whose result, with one row for each key, may be another file's table.
KeyUse = Literal["split", "grouped", "counted", "summed up"]

_KEY = r"""["'](\w+)["']"""
_COLUMN = r"""(?:\[["'](\w+)["']\]|\.(\w+))"""
_WITHIN = r"size|transform|cumcount|cumsum|shift|diff|rolling|expanding|rank|ffill|ngroup"
_USES: dict[str, KeyUse] = {
    rf"\bgroups *= *\w+{_COLUMN}": "split",
    rf"(?i:\bgroup_?(?:col|column|key|by)) *(?:: *str *)?= *{_KEY}": "split",
    rf"{_COLUMN}\.isin\(\w*(?:train|test|val)": "split",
    rf"\.group_?by\((?:by=)?\[?{_KEY}": "grouped",
    rf"{_COLUMN}\.value_counts\(": "grouped",
    rf"{_COLUMN}\.n?unique\(": "counted",
    rf"\.drop_duplicates\((?:subset=)?\[?{_KEY}\]?(?:\)|, *\w+=)": "summed up",
}
_GROUPED_BY_ONE = rf"\.group_?by\((?:by=)?\[?{_KEY}\]?(?:, *\w+=\w+)*\)"
_KEEPS_ROWS = rf"(?:\[[^\]]*\]+)?\.(?:{_WITHIN})\b|:"
_IF_HANDED_ON: dict[str, KeyUse] = {f"{_GROUPED_BY_ONE}(?!{_KEEPS_ROWS})": "summed up"}


class Keys(NamedTuple):
    uses: dict[str, set[KeyUse]]
    strings: frozenset[str]  # Those that may name a column or a file.
    trains: bool


def _unless_prose(match: re.Match[str]) -> str:
    return "" if match[0].startswith(("#", '"""', "'''")) else match[0]


def keys_in(text: str) -> Keys:
    code = re.sub(f"{STRING}|#.*", _unless_prose, text)
    uses: dict[str, set[KeyUse]] = {}
    hands_on = re.search(r"\.to_(?:csv|parquet|pickle|feather|sql)\(|\.write|\bmerge\(", code)
    for pattern, use in (_USES | _IF_HANDED_ON if hands_on else _USES).items():
        for match in re.finditer(pattern, code):
            uses.setdefault(match[match.lastindex or 0], set()).add(use)
    strings = frozenset(re.findall(r"""([\w.-]+)["']""", code))
    return Keys(uses, strings, bool(re.search(r"\.fit\(|\bcross_val|\.backward\(", code)))

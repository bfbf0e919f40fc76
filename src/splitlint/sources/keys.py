"""The columns that a file groups, counts or splits rows by, told from its text."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple

from splitlint.sources.lexing import STRING, lines_matching

# "summed up" is a grouping whose result, with one row for each key, may be another file's table.
KeyUse = Literal["split", "grouped", "counted", "summed up"]

_KEY = r"""["'](\w+)["']"""
_COLUMN = r"""(?:\[["'](\w+)["']\]|\.(\w+))"""
_WITHIN = r"size|transform|cumcount|cumsum|shift|diff|rolling|expanding|rank|ffill|ngroup"
# Each line that matches one of `_USES` holds this, which is far quicker to look for.
_SIGN = r"group|Group|GROUP|\.(?:isin|value_counts|n?unique|drop_duplicates)\("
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
_SUMS_UP = f"{_GROUPED_BY_ONE}(?!{_KEEPS_ROWS})"
_HANDS_ON = r"\.to_(?:csv|parquet|pickle|feather|sql)\(|\.write|\bmerge\("


class Keys(NamedTuple):
    """`strings` and `trains` are worked out only for a file that has `uses`."""

    uses: dict[str, set[KeyUse]]
    strings: frozenset[str] = frozenset()  # Those that may name a column or a file.
    trains: bool = False


def _unless_prose(match: re.Match[str]) -> str:
    return "" if match[0].startswith(("#", '"""', "'''")) else match[0]


def keys_in(text: str) -> Keys:
    code = re.sub(f"{STRING}|#.*", _unless_prose, text) if re.search(_SIGN, text) else ""
    lines = lines_matching(_SIGN, code)
    found = [(match, use) for each, use in _USES.items() for match in re.finditer(each, lines)]
    if re.search(_HANDS_ON, code):
        found += ((match, "summed up") for match in re.finditer(_SUMS_UP, code))
    if not found:
        return Keys({})
    uses: dict[str, set[KeyUse]] = {}
    for match, use in found:
        uses.setdefault(match[match.lastindex or 0], set()).add(use)
    strings = frozenset(re.findall(r"""(?<![\w.-])([\w.-]+)["']""", code))
    return Keys(uses, strings, bool(re.search(r"\.fit\(|\bcross_val|\.backward\(", code)))

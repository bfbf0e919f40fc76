"""Strings of which only some pieces are known."""

import re

# Stands for an unknown run of characters.
GAP = "\ufffd"


def fits(text: str, pattern: str) -> bool:
    """Whether filling the pattern's gaps may give the text."""
    if GAP not in pattern:
        return text == pattern
    return re.fullmatch(re.escape(pattern).replace(GAP, ".*"), text) is not None

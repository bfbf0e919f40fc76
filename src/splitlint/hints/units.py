"""Names that say the same quantity in another unit, currency or scale."""

from __future__ import annotations

import re
from functools import lru_cache
from typing import NamedTuple

from splitlint.hints.word_lists import word_list

_WORD = re.compile(r"[Ll]og(?:1p|10|2)|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_DIMENSIONS = ("currency", "mass", "length", "area", "volume", "speed", "energy", "heat", "time")


class _Quantity(NamedTuple):
    stem: tuple[str, ...]
    scales: frozenset[str]
    unit: str
    dimension: str


@lru_cache(maxsize=4096)
def _quantity(column: str) -> _Quantity:
    parts = [word.lower() for word in _WORD.findall(column)]
    scales = word_list("units", "scales").intersection(parts[:1] + parts[-1:])
    parts = [word for word in parts if word not in scales]
    unit = parts[-1] if len(parts) > 1 else ""
    dimension = next((each for each in _DIMENSIONS if unit in word_list("units", each)), "")
    if not dimension:
        return _Quantity(tuple(parts), scales, "", "")
    stem = parts[:-2] if parts[-2] == "in" else parts[:-1]  # `price_in_usd`
    return _Quantity(tuple(stem), scales, unit, dimension)


def is_same_quantity(first: str, second: str) -> bool:
    """True of `weight_lb` and `weight_kg`, and of `log_rent` and `rent`."""
    a, b = _quantity(first), _quantity(second)
    if not a.stem or a.stem != b.stem or (a.unit, a.scales) == (b.unit, b.scales):
        return False
    if a.unit == b.unit:
        return True
    if word_list("units", "of-each-unit").intersection(a.stem) or a.stem[-1] == "per":
        return False
    plain = {a.unit, b.unit} - word_list("units", "ambiguous") - {""}
    if a.unit and b.unit:
        is_temperature = a.dimension == "heat" and any(word.startswith("temp") for word in a.stem)
        return a.dimension == b.dimension and (bool(plain) or is_temperature)
    return bool(plain) and "time" not in (a.dimension, b.dimension)  # `sales_days`

"""Lengths of time, as pandas, polars and xarray spell them."""

from __future__ import annotations

import re

from splitlint.interpreter.values import Returned, Value, amount_of, text_of

_TERM = re.compile(r"(\d{0,9})([A-Za-z]+)")
_SPELLINGS = {
    1 / 86_400: "s S sec",
    1 / 1_440: "m T min Min",
    1 / 24: "h H",
    1: "d D B",
    7: "w W",
    15: "SM SME SMS",
    30: "mo M ME MS BM BME BMS",
    91: "q Q QE QS BQ BQE BQS",
    365: "y Y YE YS A AS BA BAS BY BYE BYS",
}
_DAYS = {unit: days for days, units in _SPELLINGS.items() for unit in units.split()}
# pandas labels periods of these units by their last day, and all others by their start.
_LABELLED_BY_END = re.compile(r"W|B?[MQYA]E?")


def _terms(text: str) -> list[tuple[str, str]]:
    """`"-1h30m"` has two. The anchor of `"W-MON"` says nothing about length."""
    return _TERM.findall(text.removeprefix("-").partition("-")[0])


def days_in(frequency: Value | None) -> float | None:
    text = text_of(frequency) or ""
    terms = _terms(text) if re.fullmatch(r"[-\w]+", text) else []
    if not terms or not all(unit in _DAYS for _, unit in terms):
        return None
    days = sum(int(count or 1) * _DAYS[unit] for count, unit in terms)
    return -days if text.startswith("-") else days


def is_negative(duration: Value) -> bool:
    """`"-1D"`, `-one_day` or `Timedelta(days=-1)`."""
    parts = duration.inputs if isinstance(duration, Returned) else ()
    return any(
        (text_of(each) or "").startswith("-") or amount_of(each).sign() == -1
        for each in (duration, *parts)
    )


def is_labelled_by_end(frequency: Value | None) -> bool:
    return any(_LABELLED_BY_END.fullmatch(unit) for _, unit in _terms(text_of(frequency) or ""))

"""Calls that gather rows by the period that they fall in."""

from __future__ import annotations

from splitlint.domain.events import Learn
from splitlint.domain.evidence import Evidence, TimeSign
from splitlint.domain.facts import NO_FACTS, SUMMARISED, Facts, Period, of_type, without
from splitlint.domain.rows import Rows, Source
from splitlint.domain.table import Data, Order
from splitlint.hints.periods import names_one_period, unit_days
from splitlint.interpreter.values import Table, Value, text_of
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_objects import LibraryObject
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.fills import with_new_rows
from splitlint.libraries.tables.coercion import subject_data
from splitlint.libraries.tables.column_names import names_in
from splitlint.libraries.tables.durations import days_in, is_labelled_by_end


@handles(Role.RESAMPLE_TIME)
def resample_time(invocation: Invocation) -> Value | None:
    if (data := subject_data(invocation)) is None:
        return None
    if data.window:  # `resample("D").asfreq()`
        return Table(data._replace(window=None, by_facts=NO_FACTS))
    site, column = invocation.site, text_of(invocation.given("on")) or data.date_index or ""
    data = resampled(invocation, data, column)._replace(
        order=Order("ascending", site, column), by=None
    )
    data = with_new_rows(invocation, data)
    if invocation.has(Trait.KEEPS_ROWS):
        return Table(data)
    # Each new row sums up rows of its own period only, as a window does.
    periods = bars_of(invocation, data)
    if invocation.given("on") and column:
        data = data.setting(column, data.column_facts(column) | {SUMMARISED})
    return Table(data._replace(rows=Rows.of(Source(site)), window="trailing", by_facts=periods))


@handles(Role.PERIOD_KEY)
def period_key(invocation: Invocation) -> Value | None:
    """`Grouper(key="day", freq="W")`. Without a frequency it is just that column."""
    return LibraryObject(invocation) if invocation.given("frequency") else invocation.given("on")


def resampled(invocation: Invocation, data: Data, column: str) -> Data:
    if days := days_in(invocation.given("frequency")):  # Finer bars vanish into the new ones.
        data = data.changing(
            lambda f: f.difference(e for e in of_type(Period, f) if e.days <= days)
        )
    reason = "rows are resampled to a regular frequency"
    return data.with_evidence(Evidence(TimeSign.RESAMPLED, invocation.site, reason, column))


def bars_of(invocation: Invocation, data: Data) -> Facts:
    """The periods of a regular frequency."""
    frequency, label = invocation.given("frequency"), invocation.get("label")
    if not (days := days_in(frequency)):
        return NO_FACTS
    is_at_end = is_labelled_by_end(frequency) if label is None else text_of(label) != "left"
    return frozenset({Period(invocation.site, data.rows, days, "end" if is_at_end else "start")})


def named_periods(invocation: Invocation, data: Data, keys: list[str]) -> Facts:
    """The periods of `groupby(["team", "season"])`."""
    lengths = {key: days for key in keys if (days := unit_days(key)) is not None}
    if not all(keys) or not any(map(names_one_period, lengths)) or not min(lengths.values()):
        return NO_FACTS
    period = Period(invocation.site, data.rows, min(lengths.values()), "keys", tuple(lengths))
    return frozenset({period})


def on_own_rows(key_facts: Facts) -> Facts:
    """For `transform` and `rank`, which hand each figure to the rows that it sums up."""
    periods = of_type(Period, key_facts)
    return without(key_facts, Period).union(each._replace(stamp="start") for each in periods)


def summed_up(key_facts: Facts, steps: Facts) -> Facts:
    """What the keys of groups pass to statistics of them. Each period is blamed on its step."""
    return without(key_facts, Period).union(
        period._replace(site=step.site)
        for period in of_type(Period, key_facts)
        for step in of_type(Learn, steps)
        if step.name != "first"
    )


def matched(invocation: Invocation, right: Data, keys: list[str]) -> Data:
    """The right table of a join, whose figures for a period may now meet rows of that period."""
    periods = of_type(Period, right.facts)
    own = names_in(invocation.given("other_on"))[0] or keys
    # `totals["season"] += 1` makes the join a lag, as `left_on="last_season"` does. A key
    # that was written to is no longer marked as summarised.
    is_lagged = any(
        (theirs in right.columns and SUMMARISED not in right.columns[theirs])
        or (ours != theirs and unit_days(ours))
        for ours, theirs in zip(keys, own, strict=False)
    )

    def joined(facts: Facts) -> Facts:
        kept = () if is_lagged else of_type(Period, facts)
        return without(facts, Period).union(
            e._replace(stamp="start") if e.keys and set(e.keys) <= set(keys) else e for e in kept
        )

    return right.changing(joined) if periods else right

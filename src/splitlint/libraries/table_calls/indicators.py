"""Technical indicators: figures of each bar and the bars before it."""

from __future__ import annotations

from splitlint.domain.evidence import Evidence, TimeSign
from splitlint.domain.facts import LookAhead, Origin, without
from splitlint.domain.table import Data
from splitlint.interpreter.values import Seq, Table, Unknown, Value, settled
from splitlint.libraries.context import Invocation, handles
from splitlint.libraries.library_objects import LibraryObject
from splitlint.libraries.specs.roles import Role, Trait
from splitlint.libraries.table_calls.time_series import over_window
from splitlint.libraries.tables.arithmetic import combine
from splitlint.libraries.tables.assignment import update
from splitlint.libraries.tables.coercion import subject_data, tables_in
from splitlint.libraries.tables.look_ahead import looking_ahead


class Indicator(LibraryObject):
    """`BollingerBands(close)`, each of whose methods gives one of its lines."""

    __slots__ = ()

    def call_unknown_method(self, invocation: Invocation) -> Value:
        line = _line(self.made)
        return Table(line) if line else Unknown()


@handles(Role.INDICATOR)
def indicator(invocation: Invocation) -> Value | None:
    if invocation.has(Trait.WITH_LINES):
        return Indicator(invocation)
    if (line := _line(invocation)) is None:
        return None
    bars = _bars(invocation)
    if bars and (invocation.has(Trait.KEEPS_FRAME) or invocation.constant("appends")):
        # The new columns have names that only the library knows.
        added = without(line.facts, Origin)
        rest = None if bars.content.rest is None else bars.content.rest | added
        widened = bars.content._replace(rest=rest).setting(f"{invocation.name}_*", added)
        update(invocation.context, bars, widened)
        if invocation.has(Trait.KEEPS_FRAME):
            return bars
    outputs = invocation.constant("outputs")
    count = outputs if outputs in (2, 3) else 0
    return Seq([Table(line) for _ in range(int(count))], "tuple") if count else Table(line)


def _bars(invocation: Invocation) -> Table | None:
    """The whole table, for `abstract.RSI(bars)` and `bars.ta.rsi()`."""
    subject = invocation.subject
    if isinstance(subject, Table) and invocation.receiver is not None:
        subject = subject.view_of or subject
    return subject if isinstance(subject, Table) and subject.content.form == "frame" else None


def _line(invocation: Invocation) -> Data | None:
    if invocation.receiver is not None and not isinstance(settled(invocation.receiver), Table):
        return None
    if (data := subject_data(invocation)) is None:
        return None
    if bars := _bars(invocation):
        named = (name for name in bars.content.rows.pieces[0].source.mentions)
        data = bars.content.column(next((n for n in named if n.lower() == "close"), "close"))
    data = combine(data, [Table(each) for each in tables_in(invocation.others)])
    if data.is_item:
        return data
    site = invocation.site
    is_centred = invocation.constant("centred") and invocation.constant("looks_ahead", True)
    if is_centred or data.order.kind == "descending":
        data = looking_ahead(invocation.context.task, data, LookAhead(site, "window", None))
    evidence = Evidence(TimeSign.MOVING_WINDOW, site, "an indicator runs over the rows")
    return over_window(data.series(data.facts | {evidence}, invocation.name.lower()))

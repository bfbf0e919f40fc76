"""The tables that a query may name."""

from __future__ import annotations

from collections.abc import Hashable

from splitlint.domain.rows import Provenance, Source
from splitlint.domain.sites import Site
from splitlint.domain.table import Data
from splitlint.interpreter.journal import Slot
from splitlint.interpreter.values import LibraryName, Returned, Table, Unknown, Value, settled
from splitlint.libraries.context import Context
from splitlint.libraries.io.writer_runs import borrowed_table
from splitlint.libraries.tables.coercion import as_data
from splitlint.libraries.tables.loaded_rows import spelling

_LONGEST_CHAIN = 12


def database_of(connection: Value | None) -> Hashable:
    """Equal for the engines, connections and cursors that were opened with equal arguments."""
    for _ in range(_LONGEST_CHAIN):
        if not isinstance(connection, Unknown) or isinstance(connection, LibraryName):
            break
        if isinstance(connection, Returned) and "." in (connection.made_by or ""):
            inner = [each for each in connection.inputs[:1] if isinstance(each, Returned)]
            if not inner:
                return connection.made_by, *map(spelling, connection.inputs)
        opener = (
            connection.inputs[0] if isinstance(connection, Returned) and connection.inputs else None
        )
        if opener is None:
            break
        connection = opener
    return connection and spelling(connection)


class Database:
    """`key` is None for the views of a session, which a frame makes without naming the session."""

    def __init__(self, context: Context, key: Hashable, *, sees_variables: bool = False) -> None:
        self.context, self.key, self.sees_variables = context, key, sees_variables

    def store(self, name: str, data: Data) -> None:
        self.context.write(self._slot(self.key, name), Table(data))

    def forget(self, name: str, site: Site) -> None:
        """After an `INSERT` or a `DELETE`, it holds other rows than it did."""
        self.store(name, Data.from_source(Source(site, name, Provenance.DATABASE)))

    def table(self, name: str, identity: Hashable, site: Site) -> Data:
        context, key = self.context, ("table", self.key, identity)
        stored = self._slot(self.key, name).content or self._slot(None, name).content
        stored = stored or borrowed_table(context, (self.key, name.lower()))
        if stored is None and self.sees_variables and key not in context.sources:
            stored = self._variable(name)
        if data := as_data(context, stored, site):
            return data._replace(form="frame", by=None, window=None, mask=())
        source = Source(site, name.rpartition(".")[2], Provenance.DATABASE)
        return Data.from_source(context.sources.setdefault(key, source))

    def _slot(self, key: Hashable, name: str) -> Slot[Value | None]:
        return self.context.named_tables.setdefault((key, name.lower()), Slot(None, born=0))

    def _variable(self, name: str) -> Value | None:
        scope = self.context.machine.frame.scope
        value = scope.get(name) or scope.outermost.get(name)
        is_data = value and isinstance(settled(value), (Table, Unknown))
        return value if is_data and not isinstance(value, LibraryName) else None

"""What the program calls a set of rows, and so what its author means them for."""

from __future__ import annotations

from collections.abc import Sequence

from splitlint.domain.rows import HELD_OUT, Deal, Part, Piece, Provenance, Rows, Source
from splitlint.domain.table import Alias, Data
from splitlint.hints.row_names import Purpose, is_batch, purpose


def names_of(rows: Rows) -> list[str]:
    """What the program calls these rows, the most specific names first."""
    source, parts = rows.pieces[-1]
    names = _names_of(source, parts)
    # `concat([test[test.y == 0], test[test.y == 1]])` is still `test`.
    return (
        names + _names_of(source, shared) if 0 < len(shared := rows.parts) < len(parts) else names
    )


def _names_of(source: Source, parts: Sequence[Part]) -> list[str]:
    names: list[str] = []
    for part in reversed(parts):
        names += [*part.names, part.split.label] if part.side == HELD_OUT else part.names
        is_like_whole = part.split.kind in ("item", "unknown") or part.is_moving
        is_like_whole = is_like_whole or any(map(is_batch, part.names))
        if not is_like_whole and (part.names or part.split.by_chance):
            return names
    if source.provenance is Provenance.PARAMETER:
        return names
    return [*names, source.label.rpartition("/")[2], *source.names, source.label]


def telling_name(rows: Rows) -> str:
    """The name that `purpose_of` goes by, or ""."""
    return next(filter(purpose, names_of(rows)), "")


def purpose_of(rows: Rows) -> Purpose | None:
    """What the author means these rows for, going by their first telling name."""
    return next(filter(None, map(purpose, names_of(rows))), None)


def is_named_held_out(part: Part) -> bool:
    """Whether a library dealt it, and the program calls it a test or validation part."""
    is_dealt = isinstance(part.split, Deal) and part.split.understood
    return is_dealt and not {"test", "validation"}.isdisjoint(map(purpose, part.names))


def alias_of(data: Data) -> Alias | None:
    """It holds for as long as the value has the rows that were so named, or a batch of them."""
    alias = data.alias
    return alias if alias and _unbatched(data.rows) == _unbatched(alias.rows) else None


def _unbatched(rows: Rows) -> set[Piece]:
    return {
        Piece(source, tuple(part for part in parts if not part.is_moving))
        for source, parts in rows.whole.pieces
    }


def purpose_in_use(data: Data) -> Purpose | None:
    """That of its rows, or where they have none, of the name that this value went through."""
    alias = alias_of(data)
    return purpose_of(data.rows) or (purpose(alias.name) if alias else None)


def meant_as(rows: Rows, label: str) -> Rows | None:
    """Those of several stacked tables that a label such as "train" picks out."""
    wanted = purpose(label)
    meant = {piece: purpose_of(Rows((piece,))) for piece in rows.pieces} if wanted else {}
    pieces = tuple(piece for piece, each in meant.items() if each == wanted)
    is_clear = list(meant.values()).count(None) <= 1  # Else some unnamed ones may belong too.
    return Rows(pieces) if is_clear and 0 < len(pieces) < len(rows.pieces) else None


def not_meant_otherwise(rows: Rows, label: str) -> Rows | None:
    """Stacked tables, without those whose purpose a label such as "train" rules out."""
    if len(rows.pieces) == 1 or not (wanted := purpose(label)):
        return rows
    pieces = tuple(each for each in rows.pieces if purpose_of(Rows((each,))) in (wanted, None))
    return Rows(pieces) if pieces else None

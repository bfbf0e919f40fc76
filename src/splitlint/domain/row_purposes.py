"""What the program calls a set of rows, and so what its author means them for."""

from __future__ import annotations

from collections.abc import Sequence

from splitlint.domain.rows import HELD_OUT, Part, Provenance, Rows, Source
from splitlint.hints.row_names import Purpose, purpose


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


def meant_as(rows: Rows, label: str) -> Rows | None:
    """Those of several stacked tables that a label such as "train" picks out."""
    wanted = purpose(label)
    meant = {piece: purpose_of(Rows((piece,))) for piece in rows.pieces} if wanted else {}
    pieces = tuple(piece for piece, each in meant.items() if each == wanted)
    is_clear = list(meant.values()).count(None) <= 1  # Else some unnamed ones may belong too.
    return Rows(pieces) if is_clear and 0 < len(pieces) < len(rows.pieces) else None

"""The small synthetic tables that generated programs read, and how their rows are perturbed."""

from functools import cache
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

SIZE = 60
MEASURES = ["length", "width", "weight", "price"]
CLASSES = ("no", "yes")
REGIONS = ("east", "north", "south", "west")


class Table(NamedTuple):
    """A `series` or `panel` is for predicting later dates, and `visits` for new patients."""

    file: str
    kind: Literal["plain", "series", "panel", "visits"] = "plain"
    has_classes: bool = False
    has_gaps: bool = False

    @property
    def is_dated(self):
        return self.kind in ("series", "panel")


class Row(NamedTuple):
    table: Table
    number: int

    @property
    def date(self):
        return _column(self.table, "date")[self.number]

    @property
    def patient(self):
        return _column(self.table, "patient_id")[self.number]


class ClassName(str):
    """A class label that remembers its row, or the rows that a synthetic row was drawn from."""

    rows: frozenset[Row]

    @classmethod
    def of(cls, name, rows):
        label = cls(name)
        label.rows = frozenset(rows)
        return label


@cache
def contents(table):
    """Rows are stored in no useful order, and each numeric label occurs once in all tables."""
    random = np.random.default_rng(list(repr(table).encode()))
    numbers = np.arange(SIZE)
    measures = random.normal(10, 2, (SIZE, len(MEASURES)))
    region = random.choice(len(REGIONS), SIZE, p=[0.1, 0.2, 0.3, 0.4])
    outcome = region + measures.sum(axis=1) / 4 + random.normal(0, 1, SIZE)
    if table.has_gaps:
        measures[random.random(measures.shape) < 0.2] = np.nan
    frame = pd.DataFrame(measures, columns=MEASURES)
    frame["region"] = pd.Series(np.array(REGIONS)[region], dtype=object)
    frame["outcome"] = outcome
    if table.kind == "visits":
        frame["patient_id"], frame["visit"] = numbers // 4, numbers % 4
    if table.is_dated:
        stores = 2 if table.kind == "panel" else 1
        days = pd.Timestamp("2024-01-01") + pd.to_timedelta(numbers // stores, unit="D")
        frame["date"] = pd.Series(days.strftime("%Y-%m-%d"), dtype=object)
        frame["store"] = numbers % stores
        frame["stock"] = np.where(numbers // stores % 5 == 0, random.normal(10, 2, SIZE), np.nan)
    frame = frame.iloc[random.permutation(SIZE)].reset_index(drop=True)
    if table.has_classes:
        frame["outcome"] = _classes(table, frame["outcome"], 0.6)
    return frame


def _classes(table, values, share):
    is_high = values > np.quantile(values, share)
    names = [
        ClassName.of(CLASSES[high], [Row(table, n)]) for n, high in enumerate(is_high.tolist())
    ]
    return pd.Series(names, dtype=object)


def unbalanced(table):
    """The table with other classes, so uneven that a sampler has many rows to add in any part."""
    return contents(table).assign(
        outcome=_classes(table, np.random.default_rng(0).random(SIZE), 0.75)
    )


@cache
def _column(table, name):
    return contents(table)[name].tolist()


def perturbed(table, rows, variant):
    """The table with every value of `rows` far from the rest, and a new or rare region.

    In variants 0 and 1, one or the other half of the columns follows the label, so that a choice
    of features changes too. Variant 2 moves each column the other way, in case it is clipped.
    Gaps, dates, ids and classes stay, so that the same split is drawn.
    """
    frame = contents(table).copy()
    numbers = sorted(row.number for row in rows)
    random = np.random.default_rng(variant)
    if table.has_classes:
        label = np.where(frame["outcome"].to_numpy()[numbers] == CLASSES[1], 1.0, -0.7)
    else:
        label = np.resize([1.0, -1.0], len(numbers)) + random.normal(0, 0.2, len(numbers))
        _overwrite(frame, "outcome", numbers, 10 + 30 * label)
    for position, name in enumerate(frame.columns.intersection([*MEASURES, "stock"])):
        centre = label if position // 2 % 2 == variant else (-1) ** (position + variant // 2)
        _overwrite(frame, name, numbers, 500 * (centre + random.normal(0, 0.1, len(numbers))))
    regions = [REGIONS[0]] if variant == 1 else ["abroad", "offshore"]
    frame.loc[numbers, "region"] = np.resize(regions, len(numbers)).tolist()
    return frame


def _overwrite(frame, name, numbers, values):
    column = frame[name].to_numpy(copy=True)
    column[numbers] = np.where(np.isnan(column[numbers]), np.nan, values)
    frame[name] = column

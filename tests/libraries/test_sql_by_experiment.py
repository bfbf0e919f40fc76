"""Changes later rows in a real SQLite database, and sees whether earlier values move."""

import random
import sqlite3
from contextlib import closing
from datetime import date, timedelta

import pytest
from twins.programs import findings_in

ROWS, CUT = 60, 40
ROLLING = "avg(x) over (order by date {})"
OTHERS = "(select {} from sales b where {})"
FEATURES = [
    "x * 2",
    "max(x, 0.5)",
    "lag(x) over (order by date)",
    "lead(x, 3) over (partition by shop order by date)",
    "lag(x) over (order by date desc)",
    "lead(x) over (order by date desc)",
    "x - lead(x, 0) over (order by date)",
    "sum(x) over (order by date)",
    "sum(x) over (order by date desc)",
    "avg(x) over ()",
    "max(x) over (partition by shop)",
    "sum(x) over (partition by strftime('%Y-%m', date))",
    "sum(x) filter (where shop = 1) over (order by date)",
    "rank() over (order by x)",
    "row_number() over (partition by shop order by date)",
    "first_value(x) over (order by date)",
    "first_value(x) over (order by date desc)",
    "last_value(x) over (order by date)",
    "last_value(x) over (order by date rows between current row and unbounded following)",
    ROLLING.format("rows 3 preceding"),
    ROLLING.format("rows between 3 preceding and 1 preceding"),
    ROLLING.format("rows between 3 preceding and 1 following"),
    ROLLING.format("rows between 1 following and 2 following"),
    ROLLING.format("desc rows between 1 following and 2 following"),
    ROLLING.format("desc rows 2 preceding"),
    ROLLING.format("rows between unbounded preceding and unbounded following"),
    OTHERS.format("avg(b.x)", "b.shop = a.shop"),
    OTHERS.format("avg(b.x)", "b.shop = a.shop and b.date < a.date"),
    OTHERS.format("avg(b.x)", "b.date <= date(a.date, '+3 days')"),
    OTHERS.format("avg(b.x)", "a.date >= date(b.date, '+3 days')"),
    OTHERS.format("b.x", "b.date = date(a.date, '+1 day')"),
    OTHERS.format("b.x", "b.date = date(a.date, '-1 day')"),
    OTHERS.format("b.x", "b.date > a.date order by b.date limit 1"),
    OTHERS.format("b.x", "b.date < a.date order by b.date desc limit 1"),
]
PROGRAM = """\
import pandas as pd
from sklearn.linear_model import Ridge
df = pd.read_sql("{}", connection)
train, test = df[df.date < "2024-02-10"], df[df.date >= "2024-02-10"]
print(Ridge().fit(train[["f"]], train.y).score(test[["f"]], test.y))
"""


def earlier_values(query, change):
    draw, first = random.Random(0), date(2024, 1, 1)
    rows = [
        (str(first + timedelta(n)), n % 2, draw.randrange(100) + change * (n >= CUT), 0)
        for n in range(ROWS)
    ]
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute("create table sales (date, shop, x, y)")
        connection.executemany("insert into sales values (?, ?, ?, ?)", rows)
        return connection.execute(query).fetchall()[:CUT]


@pytest.mark.parametrize("feature", FEATURES)
def test_a_feature_is_reported_just_if_later_rows_move_it(feature):
    query = f"select date, y, {feature} as f from sales a order by date"
    moves = any(earlier_values(query, 0) != earlier_values(query, by) for by in (500, -500))
    found = findings_in({"main.py": PROGRAM.format(query)}, None)
    assert any(each.is_shown for each in found) == moves

"""Queries in `.sql` files and in strings, checked as their users would."""

import json

import pytest

TRAIN = """\
from pathlib import Path
import pandas as pd
from sklearn.linear_model import Ridge

query = (Path(__file__).parent / "sql" / "features.sql").read_text().format(table="sales")
df = pd.read_sql(query, "sqlite:///shop.db")
train, test = df[df.date < "2025-01-01"], df[df.date >= "2025-01-01"]
print(Ridge().fit(train[["trend"]], train.units).score(test[["trend"]], test.units))
"""
LEAD = "    LEAD(price) OVER (ORDER BY date) AS trend\n"
LEAKY = f"-- One row a day.\nSELECT date, units,\n{LEAD}FROM {{table}};\n"
SOUND = LEAKY.replace("LEAD", "LAG")
QUERY, LEAK = "sql/features.sql", ["sql/features.sql:3 SPL304"]


@pytest.fixture(autouse=True)
def project(write, git):
    write("train.py", TRAIN)
    write(QUERY, SOUND)
    git("add", ".")
    git("commit", "-m", "Start")


def test_an_edit_renews_the_cache_and_has_the_querys_users_checked(found, write):
    assert found() == []
    write(QUERY, LEAKY)
    assert found() == found(QUERY) == found("--changed-since", "HEAD") == LEAK
    assert found("--force-exclude", "--hook", QUERY) == LEAK  # As pre-commit calls it.
    write(QUERY, SOUND)
    assert found() == []


def test_a_file_saved_on_windows_gives_the_same_place(splitlint, tmp_path):
    (tmp_path / QUERY).write_bytes(LEAKY.replace("\n", "\r\n").encode("utf-8-sig"))
    assert f"{QUERY}:3:5" in splitlint("check").stdout


def test_a_comment_in_the_query_suppresses_its_own_line_or_the_next(found, write):
    comment = "-- splitlint: ignore[SPL304] -- prices are set a day ahead\n"
    for line in (comment + LEAD, f"{LEAD.rstrip()} {comment}"):
        write(QUERY, LEAKY.replace(LEAD, line))
        assert found() == []
    write(QUERY, LEAKY.replace(LEAD, LEAD + comment))
    assert found() == LEAK


def test_a_comment_after_a_string_covers_the_query_in_it(found, write):
    inline = f'query = """{LEAKY.format(table="sales")}"""'
    program = TRAIN.replace(TRAIN.splitlines()[4], inline)
    write("train.py", program)
    assert found() == ["train.py:7 SPL304"]
    write("train.py", program.replace(inline, f"{inline}  # splitlint: ignore[SPL304]"))
    assert found() == []


def test_a_baseline_knows_the_finding_after_its_lines_have_moved(splitlint, found, write):
    write(QUERY, LEAKY)
    splitlint("check", "--write-baseline", "known.json")
    write(QUERY, f"\n\n{LEAKY}")
    assert found("--baseline", "known.json") == []
    write(QUERY, LEAKY.replace("(price)", "(cost)"))
    assert found("--baseline", "known.json") == LEAK


def test_only_a_query_imports_the_parser(splitlint, write, leaky, monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    write("plain.py", leaky)
    assert "sqlglot" not in splitlint("check", "--jobs=1", "plain.py").stderr
    assert "sqlglot" in splitlint("check", "--jobs=1", "train.py").stderr


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("SELECT date, ((units FROM", "it could not be parsed"),
        ("SELEKT * FROM sales", "it could not be parsed"),
        ("SELECT " + "units, " * 100_000 + "date FROM sales", "it has 50,000 characters or more"),
    ],
    ids=["broken", "misspelt", "huge"],
)
def test_a_query_that_is_not_read_is_a_lost_trail(splitlint, write, query, cause):
    write(QUERY, query)
    done = splitlint("check", "--strict", "--output-format=json")
    (finding,) = json.loads(done.stdout)["findings"]
    assert (finding["code"], finding["path"], finding["line"]) == ("SPL003", "train.py", 6)
    assert cause in finding["message"]
    assert done.stderr == ""


def test_a_column_is_one_in_any_letter_case(found, write):
    write(QUERY, "SELECT date, UNITS * 2 AS trend, units FROM sales\n")
    assert found() == ["sql/features.sql:1 SPL602"]

"""Makes a stub of a CSV or Parquet file. This is the only module that opens data.

Only names of columns and counts leave DuckDB. Its error messages quote rows, so none is passed on.
"""

from __future__ import annotations

import codecs
import glob
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import duckdb

from splitlint.base.stubs import Stub
from splitlint.hints.column_names import entity_in, is_account, is_id, is_individual
from splitlint.onboarding.data_files import PARQUET_SUFFIXES, DataFile, is_profiled

_LIMITS: dict[str, Any] = {
    "memory_limit": "512MB",
    "threads": 2,
    "temp_directory": "",  # Nothing spills to disk.
    "preserve_insertion_order": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
# By Python's name for each. Headers and ids seldom hold the letters in which cp1252 differs.
_ENCODINGS = {"iso8859-1": "latin-1", "cp1252": "latin-1", "utf-16": "utf-16"}
_MISSING = ["", "NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None", "#N/A", "?"]
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DATE = (
    r"(?i)(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-.]\d\d?[-.]\d{4}|\d\d?/\d\d?/\d\d(\d\d)?|\d\d-\d\d-\d\d"
    rf"|\d\d?[- ]{_MONTH}[- ,]+\d\d(\d\d)?|{_MONTH}\.? \d\d?,? \d{{4}})([ T,]+\d\d?:.*)?"
)
_SAMPLED_ROWS = 2000
_MOST_IDS_HELD = 2_000_000
_LEAST_SHARE_OF_DATES = 0.9
# Below this share of rows, repeats are more likely slips than the table's design.
_LEAST_SHARE_OF_REPEATS = 0.05


class ProfileError(Exception):
    """Its message names the cause, and quotes nothing from the file."""


def profiled(file: DataFile) -> Stub:
    """Raises `ProfileError`."""
    _check_kind(file)
    with _database() as database:
        database.execute("SET VARIABLE path = ?", [glob.escape(str(file.path))])
        is_parquet = file.path.suffix.lower() in PARQUET_SUFFIXES
        names = _open_parquet(database) if is_parquet else _open_csv(database, file)
        ids = {at: name for at, name in enumerate(names, 1) if _is_key(name)}
        dates = _dates(database, names)
        counts = _counts(database, ids)
    return Stub(
        file.path,
        tuple(name for name in names if not name.startswith("__index_level_")),
        dates,
        tuple(
            name
            for name, (rows, distinct) in counts.items()
            if distinct > 1 and rows - distinct >= rows * _LEAST_SHARE_OF_REPEATS
        ),
        tuple(name for name, (rows, distinct) in counts.items() if rows == distinct > 1),
    )


def _check_kind(file: DataFile) -> None:
    if not is_profiled(file.path.name) or not file.path.is_file():
        raise ProfileError("it is not a CSV or Parquet file")
    if not file.takes_header:
        raise ProfileError("the code takes no column names from it")
    try:
        with file.path.open("rb") as stream:
            start = stream.read(64)
    except OSError as error:
        raise ProfileError(f"it cannot be read: {error.strerror}") from None
    if not start.strip():
        raise ProfileError("it is empty")
    if start.startswith(b"version https://git-lfs"):
        raise ProfileError("it is a Git LFS pointer; `git lfs pull` fetches the data")


@contextmanager
def _database() -> Iterator[duckdb.DuckDBPyConnection]:
    try:
        with duckdb.connect(config=_LIMITS) as database:
            database.execute("SET enable_progress_bar = false")
            yield database
    except (duckdb.Error, UnicodeError) as error:
        raise ProfileError(_cause(error)) from None
    except RuntimeError as error:  # How DuckDB passes Ctrl-C on.
        if "interrupted" in str(error):
            raise KeyboardInterrupt from None
        raise


def _cause(error: Exception) -> str:
    text = str(error).lower()
    line = re.match(r"[\w ]+: csv error on line: (\d+)", text)
    place = f" (line {line[1]})" if line else ""
    if isinstance(error, duckdb.OutOfMemoryException):
        return "it is too wide to be read in 512 MB of memory"
    if isinstance(error, UnicodeError) or "invalid unicode" in text or "encoded" in text:
        return f"it is not UTF-8{place}; save it so, or give the code's reader its `encoding`"
    if "parquet" in text or "magic bytes" in text:
        return "it is not valid Parquet, or is cut short"
    if "maximum line size" in text:
        return f"a row is longer than 2 MB, or a quote is not closed{place}"
    if "quote" in text and line:
        return f"a quote is not closed{place}"
    if line or "sniff" in text:
        return f"its rows do not all have the same number of fields{place}"
    return f"DuckDB cannot read it ({type(error).__name__})"


def _open_parquet(database: duckdb.DuckDBPyConnection) -> list[str]:
    table = "read_parquet(getvariable('path'), hive_partitioning = false)"
    database.execute(f"CREATE VIEW data AS FROM {table}")
    return list(database.view("data").columns)


def _open_csv(database: duckdb.DuckDBPyConnection, file: DataFile) -> list[str]:
    # Quotes are as pandas reads them.
    options = (
        f"getvariable('path'), encoding = '{_encoding(file.encoding)}', nullstr = {_MISSING},"
        """ quote = '"', escape = '"', strict_mode = false, hive_partitioning = false"""
    )
    options += f", skip = {file.skipped}" if file.skipped else ""
    table = f"read_csv({options}, header = true, all_varchar = true)"
    database.execute(f"CREATE VIEW data AS FROM {table}")
    names = list(database.view("data").columns)
    if len(names) == 1 and re.search(r"[,;\t|]", names[0]):
        raise ProfileError("its rows do not all have the same number of fields")
    is_vouched_for = not {name.strip() for name in file.named}.isdisjoint(names)
    if not (is_vouched_for or _has_header(database.sql(f"FROM read_csv({options})"), names)):
        raise ProfileError("its first row may be data or a title: the code names no column in it")
    # pandas has another name than DuckDB for a column that has none.
    return [re.sub(rf"^column0*{at}$", f"Unnamed: {at}", name) for at, name in enumerate(names)]


def _encoding(name: str) -> str:
    try:
        return _ENCODINGS.get(codecs.lookup(name).name, "utf-8")
    except LookupError:
        return "utf-8"


def _has_header(sniffed: duckdb.DuckDBPyRelation, names: list[str]) -> bool:
    """Words stand over several columns of numbers or dates. DuckDB takes any text for a header."""
    typed = [e for e, kind in zip(sniffed.columns, sniffed.types, strict=True) if kind != "VARCHAR"]
    has_words = all(re.search(r"[^\W\d]", name) for name in typed)
    return sniffed.columns == names and len(typed) > 1 and has_words


def _is_key(name: str) -> bool:
    """A bare `engine` or `unit` may as well name a kind, and kinds always repeat."""
    is_spelled_so = is_id(name) or name.lower().endswith("id")
    return bool(entity_in(name)) and (is_spelled_so or is_individual(name) or is_account(name))


def _dates(database: duckdb.DuckDBPyConnection, names: list[str]) -> tuple[str, ...]:
    share = "avg(regexp_full_match(trim(CAST(COLUMNS(*) AS VARCHAR)), $date)::INTEGER)"
    query = f"SELECT {share} FROM (FROM data LIMIT {_SAMPLED_ROWS})"
    (shares,) = database.execute(query, {"date": _DATE}).fetchall()
    pairs = zip(names, shares, strict=True)
    return tuple(name for name, found in pairs if (found or 0) >= _LEAST_SHARE_OF_DATES)


def _counts(database: duckdb.DuckDBPyConnection, ids: dict[int, str]) -> dict[str, tuple[int, int]]:
    """The rows that have each id, and its distinct values: in a long table, those of a sample."""
    if not ids:
        return {}
    hashes = (f"CASE WHEN #{at} NOTNULL THEN hash(trim(#{at}::VARCHAR)) END id{at}" for at in ids)
    table = f"(SELECT {', '.join(hashes)} FROM data)"

    def counted(pairs: dict[int, str]) -> dict[int, tuple[int, int]]:
        query = f"SELECT {', '.join(f'[{pair}]' for pair in pairs.values())} FROM {table}"
        return dict(zip(pairs, database.execute(query).fetchall()[0], strict=True)) if pairs else {}

    counts = counted({at: f"count(id{at}), approx_count_distinct(id{at})" for at in ids})
    # The estimate is rough. Ids are sampled by their hash, so that each keeps all of its rows.
    unsure = {at: rows for at, (rows, distinct) in counts.items() if distinct * 4 > rows}
    one_in = sum(unsure.values()) // _MOST_IDS_HELD + 1
    sampled = {at: f"CASE WHEN id{at} % {one_in} = 0 THEN id{at} END" for at in unsure}
    counts |= counted({at: f"count({e}), count(DISTINCT {e})" for at, e in sampled.items()})
    return {name: counts[at] for at, name in ids.items()}

import gzip

import duckdb
import pytest

from splitlint.onboarding.data_files import DataFile
from splitlint.onboarding.profile import ProfileError, profiled

TABLE = """\
claim_id,patient_id,opened,cost
1,SECRET1,2021-03-14,5.5
2,SECRET1,2021-03-15,6.5
3,SECRET2,2021-03-16,
"""
STUB = (("claim_id", "patient_id", "opened", "cost"), ("opened",), ("patient_id",), ("claim_id",))


@pytest.fixture
def profile(write):
    def run(content, name="a.csv", named=("cost",), **options):
        return profiled(DataFile(write(name, content), frozenset(named), **options))[1:]

    return run


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t"),
        "Claims, as of March\n\n" + TABLE,
        TABLE + ",,,\n\n,,,\n",
        TABLE.replace("2021-03-1", "3/1/202"),
        TABLE.replace("2021-03-1", "14-Mar-2"),
    ],
)
def test_a_table_as_people_save_it(profile, content):
    assert profile(content) == STUB


def test_other_encodings_and_formats(profile, write, tmp_path):
    assert profile(TABLE.replace("SECRET", "É").encode("cp1252"), encoding="cp1252") == STUB
    assert profile(TABLE.encode("utf-16"), encoding="UTF-16") == STUB
    assert profile(gzip.compress(TABLE.encode()), "a.csv.gz") == STUB
    duckdb.read_csv(str(write("b.csv", TABLE))).to_parquet(str(tmp_path / "b.parquet"))
    assert profile((tmp_path / "b.parquet").read_bytes(), "year=2021/b.parquet") == STUB


def test_the_lines_that_the_code_skips_are_skipped(profile):
    assert profile("Claims,,,\n,,,\n" + TABLE, skipped=2) == STUB


def test_a_name_is_no_pattern_and_a_column_no_sql(profile, write):
    write("a1.csv", "other,cost\n1,2\n")
    assert profile('"x"" FROM y; --",,cost\n1,2,3\n', "a[1].csv")[0] == (
        ('x" FROM y; --', "Unnamed: 1", "cost")
    )


def test_words_over_numbers_are_a_header_though_the_code_names_none(profile):
    assert profile(TABLE, named=()) == STUB


def test_a_few_doubled_rows_make_an_id_neither_unique_nor_repeating(profile):
    rows = "".join(f"{number},1\n" for number in (*range(100), 0))
    assert profile(f"patient_id,cost\n{rows}")[2:] == ((), ())


def test_a_sample_of_the_ids_keeps_their_rows_together(profile, monkeypatch):
    monkeypatch.setattr("splitlint.onboarding.profile._MOST_IDS_HELD", 200)
    rows = "".join(f"{number},{number // 2},{number % 2},1\n" for number in range(2000))
    stub = profile(f"claim_id,patient_id,clinic_id,cost\n{rows}")
    assert stub[2:] == (("patient_id", "clinic_id"), ("claim_id",))


@pytest.mark.parametrize(
    ("content", "name", "cause"),
    [
        (TABLE.partition("\n")[2], "a.csv", "first row may be data"),
        ("SECRET,Oslo\nBob,Rome\n", "a.csv", "first row may be data"),
        ("SECRET,?,NA\nBob,1,2\nCy,3,4\n", "a.csv", "first row may be data"),
        (b"a,cost\nSECRET\xe9,1\n", "a.csv", "not UTF-8"),
        ("SECRET", "a.parquet", "not valid Parquet"),
        ("SECRET", "a.xlsx", "not a CSV or Parquet"),
        ("", "a.csv", "empty"),
        ("version https://git-lfs.github.com/spec/v1\n", "a.csv", "Git LFS"),
    ],
)
def test_an_unreadable_table_gives_its_cause_and_no_value(profile, content, name, cause):
    with pytest.raises(ProfileError, match=cause) as caught:
        profile(content, name)
    assert "SECRET" not in str(caught.value)

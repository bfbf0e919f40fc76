"""Paths are strings, however they were built."""

import pytest


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ('Path("data/raw/a.csv").parent', "data/raw"),
        ('Path("data/raw/a.csv").parents[1] / "b.csv"', "data/b.csv"),
        ('Path("data/a.csv").with_suffix(".parquet")', "data/a.parquet"),
        ('Path("data/a.csv").with_name("b.csv")', "data/b.csv"),
        ('Path("data/a.csv").with_stem("b")', "data/b.csv"),
        (
            '[Path("d/a.csv").name, Path("d/a.csv").stem, Path("a.csv").suffix]',
            ["a.csv", "a", ".csv"],
        ),
        ('os.path.join(os.path.dirname("data/a.csv"), "b.csv")', "data/b.csv"),
        ('os.path.splitext("data/a.csv")[0] + ".npy"', "data/a.npy"),
        ('Path(input(), "a.csv").with_suffix(".npy")', "like \ufffd/a.npy"),
        ('os.path.expandvars("$HOME/a.csv")', "like \ufffd/a.csv"),
        # What is reported must not depend on where the project was checked out.
        ('Path(__file__).resolve().parent / "a.csv"', "like \ufffd/a.csv"),
        ("Path(input()).stem", "like \ufffd"),
    ],
)
def test_a_path_is_worked_out(ask, expression, expected):
    assert ask(f"import os\nfrom pathlib import Path\nreveal({expression})") == [expected]


def test_recursion_is_followed_down_nested_settings(ask):
    assert ask("""
        def upper(tree):
            if isinstance(tree, dict):
                return {key: upper(each) for key, each in tree.items()}
            return tree.upper()
        def endless(tree):
            return endless(tree)
        reveal(upper({"a": {"b": {"c": "x"}}})["a"]["b"]["c"])
        reveal(endless({"a": 1}))
    """) == ["X", "unknown"]

"""What names say about the purpose of rows."""

import pytest

from splitlint.hints.row_names import purpose


@pytest.mark.parametrize(
    ("name", "expected"),
    [("n_to_test", None), ("depthsToTest", None), ("rows_to_test", "test"), ("X_test", "test")],
)
def test_settings_to_try_are_not_test_rows(name, expected):
    assert purpose(name) == expected

"""Leaky programs and their clean twins, from `samples/FAMILY/TOPIC.twins`."""

from collections import Counter

import pytest
from twins.notation import all_twins
from twins.verdicts import cases, verify


@pytest.mark.parametrize(("twins", "side"), cases("rules"))
def test_twin(twins, side):
    verify(twins, side)


def test_names_are_unique_within_a_file():
    assert [label for label, n in Counter(t.label for t in all_twins()).items() if n > 1] == []

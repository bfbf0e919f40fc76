"""Leaky programs and their clean twins for each modelled library, from `samples/*.twins`."""

import pytest
from twins.verdicts import cases, verify


@pytest.mark.parametrize(("twins", "side"), cases("libraries"))
def test_twin(twins, side):
    verify(twins, side)

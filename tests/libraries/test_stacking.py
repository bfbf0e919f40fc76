"""When stacking the tables that a loop gave counts as copying rows."""

import pytest

from splitlint.domain.doubts import Reason, doubt
from splitlint.domain.rows import Source
from splitlint.domain.table import Data
from splitlint.libraries.tables.concatenation import row_on_row


@pytest.mark.parametrize(("are_batches", "copies"), [(False, 1), (True, 0)])
def test_a_batch_and_the_remainder_after_its_loop_are_no_copies(are_batches, copies):
    table = Data.from_source(Source(None)).doubted(doubt(Reason.COLLECTED, None, when=are_batches))
    stacked = row_on_row([table, table], None, may_copy=True, is_collected=True)
    assert len(stacked.copies) == copies

"""SPL1xx: a learned step saw the rows that assess it."""

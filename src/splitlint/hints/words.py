"""The hints that several layers use."""

from splitlint.hints.callee_names import is_test_file
from splitlint.hints.column_names import entity_in, is_date
from splitlint.hints.row_names import purpose
from splitlint.hints.word_lists import words

__all__ = ["entity_in", "is_date", "is_test_file", "purpose", "words"]

"""One clock for everything that must be put in order: loops, and the birth of cells."""

from itertools import count

now = count().__next__

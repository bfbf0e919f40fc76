"""The stated limits on what is analysed. `docs/files.md` lists them."""

FILE_BYTES = 200 * 10**6
CODE_CHARACTERS = 2 * 10**6
# As in CPython.
NESTED_BRACKETS = 200
NESTED_BLOCKS = 100
# Operators, calls and attributes that build on each other in one expression.
CHAIN_LINKS = 2000
ELIF_BRANCHES = 2000

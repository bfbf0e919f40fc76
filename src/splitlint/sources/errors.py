"""Why a file could not be turned into Python text."""


class UnreadableError(Exception):
    """The message names the cause, as a clause that can follow "not analysed: "."""

    def __init__(self, cause: str, line: int = 1) -> None:
        super().__init__(cause)
        self.line = line

"""The state of a program while it is being generated."""

from contextlib import contextmanager
from typing import NamedTuple

from hypothesis import strategies as st


class Part(NamedTuple):
    """Expressions for some rows. While `table` is set, the others are columns of it."""

    suffix: str
    X: str
    y: str
    groups: str | None = None
    table: str | None = None


class Dice:
    def __init__(self, draw):
        self._draw = draw

    def pick(self, *options):
        return options[self._draw(st.sampled_from(range(len(options))))]

    def one_in(self, times):
        return self.pick(*range(times)) == times - 1

    def shuffled(self, items):
        return self._draw(st.permutations(items))


class Writer(Dice):
    """Writes the statements that model one table."""

    def __init__(self, draw, table):
        super().__init__(draw)
        self.table = table
        self.lines = []
        self.is_frame = True  # The features are a DataFrame, not an array.
        self.is_series = True  # The labels are a Series.
        self.has_source = True  # The table as read still lines up with the features.
        self.pipeline = []  # Names and constructors of steps that are left to a `Pipeline`.
        self._reassigns = not self.one_in(3)
        self._depth = 0

    def write(self, *lines):
        self.lines += ["    " * self._depth + line for line in lines]

    @contextmanager
    def block(self, header):
        self.write(header)
        self._depth += 1
        yield
        self._depth -= 1

    def result_name(self, part, stage):
        """Where the features go after a step: back into their variable, or into a new one."""
        return part.X if self._reassigns or part.table else f"X{part.suffix}_{stage}"

    def unpacked(self, part):
        """The part as separate variables."""
        if not part.table:
            return part
        X, y, groups = (f"{name}{part.suffix}" for name in ("X", "y", "groups"))
        self.write(f"{X} = {part.X}", f"{y} = {part.y}")
        if part.groups:
            self.write(f"{groups} = {part.groups}")
        return Part(part.suffix, X, y, part.groups and groups)

    def of_table(self, suffix, name):
        groups = f"{name}['patient_id']" if self.table.kind == "visits" else None
        return Part(suffix, f"{name}[columns]", f"{name}['outcome']", groups, name)

    def joined(self, expressions, is_pandas):
        function = "pd.concat" if is_pandas else "np.concatenate"
        return f"{function}([{', '.join(expressions)}])"

    def together(self, parts):
        """Expressions for the rows of all `parts`."""
        X = self.joined([part.X for part in parts], self.is_frame)
        return Part("", X, self.joined([part.y for part in parts], self.is_series))

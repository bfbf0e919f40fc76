"""The values that the interpreter computes with."""

from __future__ import annotations

from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from splitlint.domain.facts import NO_FACTS, Facts
from splitlint.domain.linear_forms import Amount
from splitlint.interpreter.journal import Cell, Slot
from splitlint.interpreter.paths import Alternatives

if TYPE_CHECKING:
    from splitlint.domain.rows import Source
    from splitlint.domain.sites import Site
    from splitlint.domain.table import Data

_DEEPEST = 4


class Value:
    __slots__ = ()
    is_always_true = False

    def facts(self, depth: int = 0) -> Facts:
        return NO_FACTS


class Const(Value):
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value


class Length(Const):
    """The length of a list that we know item by item."""

    __slots__ = ()


class Option(Const):
    """An option's default. It serves as the value, but a test of it may go either way."""

    __slots__ = ("test",)

    def __init__(self, value: Any, test: Value | None = None) -> None:
        super().__init__(value)
        self.test = test  # For `args.shuffle == "yes"`: the comparison, which is left open.


NONE, TRUE, FALSE = Const(None), Const(True), Const(False)


HALTED = Const(None)  # What a call that ends the program gives.


class Text(Value):
    """A string that is partly known, or known for just one path through the program."""

    __slots__ = ("inputs", "joined", "pattern")

    def __init__(self, pattern: str, inputs: tuple[Value, ...] = ()) -> None:
        self.pattern = pattern
        self.inputs = inputs  # What fills the gaps.
        self.joined: Alternatives | None = None  # What it was on each path.


class Unknown(Value):
    """A value of which we know what it was derived from, such as a statistic or a score.

    Use may later show it to be a table or a model, which `became` then holds. That refines what we
    know and changes nothing in the program, so no branch undoes it.
    """

    __slots__ = ("became", "children", "inputs", "joined", "known", "name", "site", "stored")

    # Each belongs to one of the kinds below, and is empty for the others.
    qualified: str | None = None
    amount: Amount | None = None
    made_by: str | None = None
    source: Source | None = None
    definition: Hashable = None
    operator = ""
    parent: Value | None = None
    key: Hashable = None

    def __init__(
        self,
        known: Facts = NO_FACTS,
        *,
        site: Site | None = None,
        name: str = "",
        inputs: tuple[Value, ...] = (),
    ) -> None:
        self.known = known
        self.site = site
        self.name = name  # The first variable that held it.
        self.inputs = inputs  # The operands or arguments that it came from.
        self.became: Value | None = None
        self.joined: Alternatives | None = None  # What it was on each path.
        self.children: dict[Hashable, Value] | None = None  # Members as they were first read.
        self.stored: dict[Hashable, Slot[Value | None]] | None = None  # Members that were set.

    def facts(self, depth: int = 0) -> Facts:
        return self.known if self.became is None else self.became.facts(depth)

    def child(self, key: Hashable, site: Site | None = None) -> Value:
        """Its attribute or item, which is the same value each time."""
        if self.stored and key in self.stored:
            return picked(self.stored[key].content or NONE)
        if self.children is None:
            self.children = {}
        child = self.children.get(key)
        if child is None:
            if self.qualified and isinstance(key, str):
                child = LibraryName(f"{self.qualified}.{key}", self, key, site)
            else:
                child = Member(self, key, self.known, site)
            self.children[key] = child
        return child

    def member(self, key: Hashable) -> Slot[Value | None]:
        """The place where the program may set an attribute or item."""
        if self.stored is None or key not in self.stored:
            self.stored = {**(self.stored or {}), key: Slot(self.child(key), born=0)}
        return self.stored[key]

    def has_member(self, key: Hashable) -> bool:
        return key in (self.stored or ()) or key in (self.children or ())


class Member(Unknown):
    """An attribute or item of something unknown, or what a turn of a loop takes from it."""

    __slots__ = ("key", "parent")

    def __init__(
        self, parent: Value | None, key: Hashable, known: Facts = NO_FACTS, site: Site | None = None
    ) -> None:
        super().__init__(known, site=site)
        self.parent, self.key = parent, key


class LibraryName(Member):
    """Something that was imported from outside the project, by its dotted name."""

    __slots__ = ("qualified",)

    def __init__(
        self, qualified: str, module: Value | None = None, key: str = "", site: Site | None = None
    ) -> None:
        super().__init__(module, key or None, NO_FACTS, site)
        self.qualified = qualified


class Quantity(Unknown):
    """A number that slices can be compared by, such as a length or a loop's counter."""

    __slots__ = ("amount",)

    def __init__(
        self, amount: Amount | None, known: Facts = NO_FACTS, inputs: tuple[Value, ...] = ()
    ) -> None:
        super().__init__(known, inputs=inputs)
        self.amount = amount


class Statistic(Unknown):
    """A figure of a table. Those with equal definitions are equal."""

    __slots__ = ("definition",)

    def __init__(self, definition: Hashable, known: Facts) -> None:
        super().__init__(known)
        self.definition = definition


class Condition(Unknown):
    """The result of a comparison, `and`, `or` or `not`, by LibCST's name for the operator."""

    __slots__ = ("operator",)

    def __init__(self, operator: str, *operands: Value) -> None:
        super().__init__(facts_of(operands), inputs=operands)
        self.operator = operator


class Returned(Unknown):
    """The result of a call that was not followed."""

    __slots__ = ("made_by", "source")

    def __init__(
        self,
        made_by: str | None,
        known: Facts = NO_FACTS,
        *,
        site: Site | None = None,
        inputs: tuple[Value, ...] = (),
        source: Source | None = None,
    ) -> None:
        super().__init__(known, site=site, inputs=inputs)
        self.made_by = made_by
        self.source = source  # Where its rows start, should it turn out to have any.


class Either(Value):
    """Different values on different paths. Only variables and expressions hold one."""

    __slots__ = ("joined",)

    def __init__(self, joined: Alternatives) -> None:
        self.joined = joined

    def facts(self, depth: int = 0) -> Facts:
        return facts_of((value for _, value in self.joined.options), depth)


class Table(Cell["Data"], Value):
    """Data that can change in place. A column taken from a frame writes through to it."""

    __slots__ = ("is_list", "is_sample", "view_of")

    def __init__(self, data: Data, view_of: Table | None = None, *, is_list: bool = False) -> None:
        super().__init__(data)
        self.view_of = view_of
        self.is_list = is_list  # Surely a plain list, which `+` extends.
        self.is_sample = False  # It was taken for any item of a list that a loop built.

    def facts(self, depth: int = 0) -> Facts:
        return self.content.facts


class Items(NamedTuple):
    values: tuple[Value, ...]
    is_open: bool = False  # `values` are samples of an unknown number of items.


class Seq(Cell[Items], Value):
    """A list, tuple, set or generator."""

    __slots__ = ("_ranking", "kind")

    def __init__(
        self,
        values: Iterable[Value],
        kind: Literal["list", "tuple", "set", "array"] = "list",
        is_open: bool = False,
    ) -> None:
        super().__init__(Items(tuple(values), is_open))
        self.kind = kind
        self._ranking: Slot[Value | None] | None = None

    @property
    def ranking(self) -> Slot[Value | None]:
        """The scores that it was sorted by, so that taking its first item is a choice."""
        if self._ranking is None:
            self._ranking = Slot(None, self.born)
        return self._ranking

    @property
    def is_ranked(self) -> bool:
        return self._ranking is not None and self._ranking.content is not None

    def facts(self, depth: int = 0) -> Facts:
        return facts_of(self.content.values, depth + 1)


class Dict(Cell[dict[Hashable, Value]], Value):
    """Constant keys are stored as themselves, and others as their `Value`."""

    __slots__ = ("default",)

    def __init__(self, entries: dict[Hashable, Value], default: Value | None = None) -> None:
        super().__init__(entries)
        self.default = default  # The factory of a `defaultdict`.

    @property
    def is_open(self) -> bool:
        return any(isinstance(key, Value) for key in self.content)

    def keys(self) -> list[Value]:
        return [key if isinstance(key, Value) else Const(key) for key in self.content]

    def facts(self, depth: int = 0) -> Facts:
        keys = (key for key in self.content if isinstance(key, Unknown))
        return facts_of([*self.content.values(), *keys], depth + 1)


class Names(Value):
    """A list of names of which only some are known. In an open `Seq`, it stands for its items."""

    __slots__ = ()

    def without(self, names: Value) -> Names:
        raise NotImplementedError


class Slice(Value):
    """A subscript such as `a:b`, or a `range`."""

    __slots__ = ("is_range", "start", "step", "stop")

    def __init__(self, start: Value, stop: Value, step: Value, is_range: bool = False) -> None:
        self.start, self.stop, self.step, self.is_range = start, stop, step, is_range

    @property
    def is_whole(self) -> bool:
        return all(is_none(bound) for bound in (self.start, self.stop, self.step))


class Zipped(Value):
    """`zip` or `enumerate` over things that we do not know item by item."""

    __slots__ = ("iterables",)

    def __init__(self, iterables: Iterable[Value]) -> None:
        self.iterables = tuple(iterables)

    def facts(self, depth: int = 0) -> Facts:
        return facts_of(self.iterables, depth + 1)


def facts_of(values: Iterable[Value], depth: int = 0) -> Facts:
    if depth > _DEEPEST:  # A list may hold itself.
        return NO_FACTS
    return NO_FACTS.union(*[value.facts(depth) for value in values if type(value) is not Const])


def settled(value: Value) -> Value:
    """What use has shown an unknown value to be."""
    return value.became or value if isinstance(value, Unknown) else value


def picked(value: Value) -> Value:
    """What it is in the case that is being run."""
    return value.joined.pick() if type(value) is Either else value


def operand(value: Value) -> Value:
    """As `picked`, but a None or a blank beside a real value is what a failed path left."""
    return value.joined.pick(_is_blank) if type(value) is Either else value


def each_value(value: Value) -> list[Value]:
    return [each for _, each in value.joined.options] if type(value) is Either else [value]


def _is_blank(value: Value) -> bool:
    return is_scalar(value) and not value.facts() and not text_of(value)


def is_scalar(value: Value) -> bool:
    """Whether it is a number, a string or a figure, for all that we know."""
    if not isinstance(value, Unknown):
        return isinstance(value, (Const, Text))
    if value.became or value.qualified or value.source or value.stored:
        return False
    whole = value.parent if isinstance(value.parent, Unknown) else value
    return not any(isinstance(settled(each), Table) for each in whole.inputs)


def is_tracked(value: Value | None) -> bool:
    """Whether losing this value could lose a finding."""
    value = None if value is None else settled(value)
    if isinstance(value, Seq):
        return any(not isinstance(item, (Const, Text)) for item in value.content.values)
    if isinstance(value, Unknown):
        return bool(value.known)
    return value is not None and not isinstance(value, (Const, Text))


def is_none(value: Value | None) -> bool:
    return value is None or (isinstance(value, Const) and value.value is None)


def constant(value: Value | None, default: Any = None) -> Any:
    return value.value if isinstance(value, Const) else default


def text_of(value: Value | None) -> str | None:
    if isinstance(value, Text):
        return value.pattern
    return value.value if isinstance(value, Const) and isinstance(value.value, str) else None


def items_of(value: Value | None) -> tuple[Value, ...]:
    """The items of a list, or the value alone."""
    if isinstance(value, Seq):
        return value.content.values
    return () if value is None or is_none(value) else (value,)


def key_of(value: Value) -> Hashable:
    """What stands for a value as a dictionary key or in a comparison of settings."""
    if isinstance(value, Seq) and all(isinstance(item, Const) for item in value.content.values):
        return tuple(constant(item) for item in value.content.values)
    return value.value if isinstance(value, Const) else value


def amount_of(value: Value) -> Amount:
    if isinstance(value, Const) and isinstance(value.value, (int, float)):
        return Amount(value.value)
    if isinstance(value, Unknown) and value.amount is not None:
        return value.amount
    return Amount.of(value)

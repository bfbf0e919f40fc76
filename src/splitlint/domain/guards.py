"""The conditions under which something holds, as a reduced ordered binary decision diagram.

Equal formulas are one object, so `is` compares them. Later tests sit nearer the root, which makes
it cheap to add one more test to a path.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable
from functools import reduce
from math import inf
from typing import NamedTuple

from splitlint.domain.doubts import Cap

MOST_WORK = Cap(40_000, "comparisons of the conditions on paths")


class Atom(NamedTuple):
    """One question that the program asks, and that its code does not answer."""

    rank: int
    usual: bool | None = None  # The answer that its author most likely expects.
    default: bool | None = None  # The answer under the options' defaults.
    question: Hashable = None  # Equal for tests that have one answer, in another run too.


class Equality(NamedTuple):
    symbol: Hashable
    constant: Hashable


class Guard:
    """`if atom then yes else no`."""

    __slots__ = ("_diagram", "_negation", "atom", "no", "size", "yes")
    _diagram: Diagram
    yes: Guard
    no: Guard

    def __init__(self, atom: Atom, size: int = 0) -> None:
        self.atom = atom
        self.size = size  # How many tests it would take to write it out as nested conditions.
        self._negation: Guard | None = None

    def __invert__(self) -> Guard:
        if self._negation is None:
            self._negation = self._diagram.node(self.atom, ~self.yes, ~self.no)
            self._negation._negation = self
        return self._negation

    def __and__(self, other: Guard) -> Guard:
        if self is other or other is ALWAYS or self is NEVER:
            return self
        if self is ALWAYS or other is NEVER:
            return other
        if self._negation is other:
            return NEVER
        top, rest = (self, other) if self.atom.rank >= other.atom.rank else (other, self)
        diagram = top._diagram
        found = diagram.conjunctions.get((top, rest))
        if found is None:
            if top.size > 1 and diagram.work_left < 0:
                return top  # Too wide, and so a few paths may be taken that do not exist.
            yes, no = (rest.yes, rest.no) if rest.atom is top.atom else (rest, rest)
            found = diagram.node(top.atom, top.yes & yes, top.no & no)
            diagram.conjunctions[top, rest] = found
            diagram.work_left -= 1
        return found

    def __or__(self, other: Guard) -> Guard:
        if self is NEVER or self is other:
            return other
        return self if other is NEVER else ~(~self & ~other)

    def among(self, paths: Guard) -> Guard:
        """A smaller guard that picks the same of these paths: Coudert and Madre's `restrict`."""
        if paths is self:
            return ALWAYS
        if paths is ALWAYS or paths is NEVER or self is ALWAYS or self is NEVER:
            return self
        diagram = self._diagram
        found = diagram.restrictions.get((self, paths))
        if found is None:
            yes, no = (paths.yes, paths.no) if paths.atom is self.atom else (paths, paths)
            if paths.atom.rank > self.atom.rank:
                found = self.among(paths.yes | paths.no)
            elif yes is NEVER or no is NEVER:
                found = self.no.among(no) if yes is NEVER else self.yes.among(yes)
            else:
                found = diagram.node(self.atom, self.yes.among(yes), self.no.among(no))
            diagram.restrictions[self, paths] = found
        return found

    def agrees(self, other: Guard) -> bool:
        """Whether some path meets both."""
        if self is NEVER or other is NEVER or self._negation is other:
            return False
        if self is other or self is ALWAYS or other is ALWAYS:
            return True
        # The search ends at the first such path, where `&` would build them all.
        top, rest = (self, other) if self.atom.rank >= other.atom.rank else (other, self)
        diagram = top._diagram
        found = diagram.agreements.get((top, rest))
        if found is None:
            if top.size > 1 and diagram.work_left < 0:
                return True
            yes, no = (rest.yes, rest.no) if rest.atom is top.atom else (rest, rest)
            found = diagram.agreements[top, rest] = top.yes.agrees(yes) or top.no.agrees(no)
            diagram.work_left -= 1
        return found

    def implies(self, other: Guard) -> bool:
        return not self.agrees(~other)

    @property
    def changed_options(self) -> float:
        """The fewest options that must be set to other than their defaults for it to hold."""
        return self._fewest_answers_against(lambda atom: atom.default, {})

    @property
    def surprises(self) -> float:
        """The fewest tests that must go against their usual answers for it to hold."""
        return self._fewest_answers_against(lambda atom: atom.usual, {})

    def _fewest_answers_against(
        self, expected: Callable[[Atom], bool | None], known: dict[Guard, float]
    ) -> float:
        if self is ALWAYS or self is NEVER:
            return 0 if self is ALWAYS else inf
        if self not in known:
            answer = expected(self.atom)
            known[self] = min(
                self.yes._fewest_answers_against(expected, known) + (answer is False),
                self.no._fewest_answers_against(expected, known) + (answer is True),
            )
        return known[self]


ALWAYS, NEVER = Guard(Atom(-1)), Guard(Atom(-1))
ALWAYS._negation, NEVER._negation = NEVER, ALWAYS


def any_of(guards: Iterable[Guard]) -> Guard:
    return reduce(Guard.__or__, guards, NEVER)


class Diagram:
    """The guards of one run. Those of two runs must not meet."""

    def __init__(self) -> None:
        self.conjunctions: dict[tuple[Guard, Guard], Guard] = {}
        self.agreements: dict[tuple[Guard, Guard], bool] = {}
        self.restrictions: dict[tuple[Guard, Guard], Guard] = {}
        self.questions = 0
        self.work_left = MOST_WORK.limit
        self._nodes: dict[tuple[int, Guard, Guard], Guard] = {}
        self._answers: dict[Hashable, Guard] = {}
        self._equalities: dict[Hashable, list[Guard]] = {}

    @property
    def is_full(self) -> bool:
        """Then conditions are no longer related to each other, and a join keeps one alternative."""
        return self.work_left < 0

    def renew(self) -> None:
        if self.is_full:  # What was worked out from then on is too wide.
            for table in (self.conjunctions, self.agreements, self.restrictions):
                table.clear()
        self.work_left = MOST_WORK.limit

    def reserve(self, questions: int) -> int:
        """The rank of the first of so many new atoms."""
        self.questions += questions
        return self.questions - questions

    def close(self) -> None:
        """Once no guard will be combined again. It spares the garbage collector a long walk."""
        for guard in self._nodes.values():
            guard._negation = None
        for table in (self.conjunctions, self.agreements, self.restrictions, self._nodes):
            table.clear()

    def node(self, atom: Atom, yes: Guard, no: Guard) -> Guard:
        if yes is no:
            return yes
        guard = self._nodes.get((atom.rank, yes, no))
        if guard is None:
            guard = self._nodes[atom.rank, yes, no] = Guard(atom, yes.size + no.size + 1)
            guard._diagram, guard.yes, guard.no = self, yes, no
        return guard

    def ask(
        self, question: Hashable, usual: bool | None = None, default: bool | None = None
    ) -> Guard:
        """Where the answer is yes. Equal questions have one answer."""
        if question not in self._answers:
            self.answer(Atom(self.reserve(1), usual, default, question))
        return self._answers[question]

    def equals(
        self,
        symbol: Hashable,
        constant: Hashable,
        usual: bool | None = None,
        default: bool | None = None,
    ) -> Guard:
        """Where `symbol == constant`, which rules out the others that it was tested for."""
        return self.ask(Equality(symbol, constant), usual, default)

    def answer(self, atom: Atom) -> Guard:
        """As `ask`. The atom has a reserved rank, and is used if its question is new."""
        question = atom.question
        if question not in self._answers:
            guard = self.node(atom, ALWAYS, NEVER)
            if isinstance(question, Equality):
                others = self._equalities.setdefault(question.symbol, [])
                guard &= ~any_of(others)
                others.append(guard)
            self._answers[question] = guard
        return self._answers[question]

    def choice(self, test: Guard, yes: Guard, no: Guard) -> Guard:
        """`if test then yes else no`, whatever the ranks of their atoms."""
        is_atom = test.size == 1 and test.yes is ALWAYS
        if is_atom and test.atom.rank > max(yes.atom.rank, no.atom.rank):
            return self.node(test.atom, yes, no)
        return (test & yes) | (~test & no)

"""Functions, classes, instances and modules that the program defines, and their namespaces."""

from __future__ import annotations

from collections.abc import Hashable
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from splitlint.domain.clock import now
from splitlint.domain.facts import Facts
from splitlint.interpreter.journal import Slot
from splitlint.interpreter.values import Either, Value, facts_of, operand, picked

if TYPE_CHECKING:
    import libcst as cst

    from splitlint.domain.sites import Site
    from splitlint.syntax.parsed import ParsedFile


class Scope:
    """Names, each in a cell that holds None while the name is unbound."""

    __slots__ = ("born", "cells", "parent", "star_imports")

    def __init__(self, parent: Scope | None = None) -> None:
        self.parent = parent
        self.cells: dict[str, Slot[Value | None]] = {}
        self.star_imports: list[Value] = []
        self.born = now()

    def cell(self, name: str) -> Slot[Value | None]:
        cell = self.cells.get(name)
        if cell is None:
            cell = self.cells[name] = Slot(None, self.born)
        return cell

    def get(self, name: str) -> Value | None:
        cell = self.cells.get(name)
        return None if cell is None or cell.content is None else operand(cell.content)

    @property
    def outermost(self) -> Scope:
        return self.parent.outermost if self.parent else self


class Function(Value):
    __slots__ = ("binding", "closure", "defaults", "file", "name", "node", "owner", "results")
    is_always_true = True

    def __init__(
        self,
        node: cst.FunctionDef | cst.Lambda,
        name: str,
        file: ParsedFile,
        closure: Scope,
        defaults: dict[str, Value],
    ) -> None:
        self.node, self.name, self.file = node, name, file
        self.closure, self.defaults = closure, defaults
        self.binding: Literal["instance", "static", "class", "property"] = "instance"
        self.owner: Class | None = None
        self.results: dict[Hashable, Value] | None = None  # By arguments, if it is memoised.


class Class(Value):
    __slots__ = ("bases", "fields", "name", "scope", "site")
    is_always_true = True

    def __init__(self, name: str, bases: list[Value], scope: Scope, site: Site) -> None:
        self.name, self.bases, self.scope, self.site = name, bases, scope, site
        self.fields: list[str] = []  # Annotated names, which a dataclass takes as arguments.

    def lineage(self) -> list[Class]:
        """Itself and the project's own classes that it inherits from, nearest first."""
        found = [self]
        for base in self.bases:
            if isinstance(base, Class):
                inherited = base.lineage()
                found = [each for each in found if each not in inherited] + inherited
        return found

    def find(self, name: str, after: Class | None = None) -> Value | None:
        classes = self.lineage()
        if after in classes:
            classes = classes[classes.index(after) + 1 :]
        return next((found for each in classes if (found := each.scope.get(name))), None)

    def foreign_bases(self) -> list[Value]:
        return [b for each in self.lineage() for b in each.bases if not isinstance(b, Class)]


class Instance(Value):
    __slots__ = ("as_pairs", "as_table", "call", "cls", "delegate", "name", "scope")

    def __init__(self, cls: Class, call: Call) -> None:
        self.cls, self.call = cls, call
        self.scope = Scope()
        self.delegate: Value | None = None  # The library object that it inherits its meaning from.
        self.name = ""  # Of the first variable that held it and says what it is for.
        # What its `__getitem__` gives, worked out when it is first used as a dataset.
        self.as_table: Value | None = None
        self.as_pairs: Value | None = None

    def facts(self, depth: int = 0) -> Facts:
        """A record, such as a dataclass, holds what its fields hold."""
        return facts_of(filter(None, map(self.scope.get, self.cls.fields)), depth + 1)


class Bound(Value):
    """A callable with its first arguments given: a method, or a `functools.partial`."""

    __slots__ = ("args", "callee", "kwargs")

    def __init__(
        self, callee: Value, args: list[Value], kwargs: dict[str, Value] | None = None
    ) -> None:
        self.callee, self.args, self.kwargs = callee, args, kwargs or {}


class Factory(Value):
    """A dataclass field's default, which is made anew for each instance."""

    __slots__ = ("make",)

    def __init__(self, make: Value) -> None:
        self.make = make


class Super(Value):
    __slots__ = ("after", "instance")

    def __init__(self, instance: Instance, after: Class | None) -> None:
        self.instance, self.after = instance, after


class Module(Value):
    """One of the project's own modules. It runs when one of its names is first needed."""

    __slots__ = ("path", "scope")
    is_always_true = True

    def __init__(self, path: Path) -> None:
        self.path = path
        self.scope: Scope | None = None


class Imported(Value):
    """`from module import name`, until the name is used."""

    __slots__ = ("module", "name")

    def __init__(self, module: Module, name: str) -> None:
        self.module, self.name = module, name


class Call(NamedTuple):
    site: Site
    args: list[Value]
    kwargs: dict[str, Value]
    is_open: bool = False  # Unknown `*args` or `**kwargs` may hold any other argument.

    def passing(self, *args: Value, **kwargs: Value) -> Call:
        """Another call at the same site."""
        return Call(self.site, list(args), kwargs)

    def resolved(self) -> Call:
        """With the arguments of the case that is being run. A keyword is often None on purpose."""
        if Either not in map(type, self.args) and Either not in map(type, self.kwargs.values()):
            return self
        args = [operand(each) for each in self.args]
        return Call(self.site, args, {k: picked(v) for k, v in self.kwargs.items()}, self.is_open)

    @property
    def values(self) -> list[Value]:
        return [*self.args, *self.kwargs.values()]

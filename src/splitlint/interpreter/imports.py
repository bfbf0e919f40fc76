"""Imports. The project's own modules are run when first needed; all others are just names."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

import libcst as cst

from splitlint.domain.doubts import Cap
from splitlint.domain.guards import ALWAYS
from splitlint.interpreter.machine import Frame, Machine
from splitlint.interpreter.objects import Imported, Module, Scope
from splitlint.interpreter.values import Const, LibraryName, Unknown, Value
from splitlint.sources.registries import may_keep_registry

if TYPE_CHECKING:
    from splitlint.syntax.parsed import ParsedFile

_DEEPEST_PACKAGE = 6
_REGISTRANTS = Cap(12, "modules that add to one registry")


def import_module(machine: Machine, name: str, level: int = 0) -> Value:
    importer, script = machine.frame.file.path, machine.script
    path = machine.workspace.find_module(name, importer, level)
    if path is None and not level and script != importer and not machine.semantics.is_library(name):
        # The main script's folder is on `sys.path`, and so are those that it adds.
        path = machine.workspace.find_module(name, script)
    # An installed library comes before a plain folder of the same name.
    is_shadowed = path and path.suffix != ".py" and machine.semantics.is_library(name)
    if path is None or (is_shadowed and not level):
        return LibraryName("." * level + name)
    return module_at(machine, path)


def import_name(machine: Machine, module: Value, name: str) -> Value:
    if isinstance(module, Unknown):
        return module.child(name)
    return Imported(module, name) if isinstance(module, Module) else Unknown()


def module_attribute(machine: Machine, module: Module, name: str) -> Value:
    return _find(machine, module, name) or Unknown(name=name)


def star_import(machine: Machine, scope: Scope, name: str) -> Value | None:
    """What `from module import *` bound to this name, latest import first."""
    modules, scope.star_imports = scope.star_imports, []  # Star imports can form a cycle.
    found = None
    for module in reversed(modules):
        if isinstance(module, Module):
            found = _find(machine, module, name)
        elif isinstance(module, Unknown) and machine.semantics.is_known(
            f"{module.qualified}.{name}"
        ):
            found = module.child(name)
        if found:
            break
    scope.star_imports = modules
    return found


def run_module(machine: Machine, file: ParsedFile, scope: Scope, name: str) -> None:
    """Runs top-level code as if nothing else were under way: no branch undoes an import."""
    scope.cell("__name__").content = Const(name)
    scope.cell("__file__").content = Const(file.path.as_posix())
    outer = getattr(machine, "frame", None), machine.loops, machine.conditions, machine.repetition
    machine.frame = Frame(file, scope)
    machine.loops, machine.conditions, machine.repetition = (), [], 1
    path = machine.path
    around = path.guard, path.case, machine.repeats
    path.guard, path.case, machine.repeats = ALWAYS, None, ()
    for statement in file.body:
        # A block that seems to raise on every path may have been misread, so it ends only itself.
        ended = machine.run_block([statement])
        if (
            ended
            and isinstance(statement, cst.SimpleStatementLine)
            and not file.document.is_notebook
        ):
            break
    path.guard, path.case, machine.repeats = around
    frame, machine.loops, machine.conditions, machine.repetition = outer
    machine.frame = frame or machine.frame


def module_scope(machine: Machine, path: Path) -> Scope:
    return _loaded(machine, module_at(machine, path))


def run_into(machine: Machine, path: Path, *, is_shared: bool) -> None:
    """As `%run` does. A notebook shares the caller's names, and a script hands its own over."""
    module, scope = module_at(machine, path), machine.frame.scope.outermost
    if module.scope is None and (file := machine.workspace.parsed(path)):
        is_shared = is_shared or file.document.is_notebook
        module.scope = scope if is_shared else Scope()
        run_module(machine, file, module.scope, "__main__")
    if module.scope and module.scope is not scope:
        scope.star_imports.append(module)
        for name, cell in module.scope.cells.items():
            # A name that the script only read stands for nothing of its own.
            is_unbound = type(cell.content) is Unknown and not cell.content.known
            if cell.content is not None and not is_unbound and not name.startswith("__"):
                machine.journal.write(scope.cell(name), cell.content)


def _loaded(machine: Machine, module: Module) -> Scope:
    if module.scope is None:
        module.scope = Scope()
        if module.path.suffix == ".py" and (file := machine.workspace.parsed(module.path)):
            machine.import_depth += 1
            run_module(machine, file, module.scope, module.path.stem)
            machine.import_depth -= 1
            if may_keep_registry(file.document.text):
                machine.unfilled_registries.append(module.path)
            if not machine.import_depth:
                _fill_registries(machine)
    return module.scope


def _fill_registries(machine: Machine) -> None:
    """`import models.forest` may be there for its `@register` alone, and no name of it be used."""
    while machine.unfilled_registries:
        paths = machine.workspace.registrants(machine.unfilled_registries.pop(), machine.script)
        for path in () if machine.note_cap(_REGISTRANTS, len(paths)) else paths:
            module_scope(machine, path)


def module_at(machine: Machine, path: Path) -> Module:
    if path not in machine.modules:
        machine.modules[path] = Module(path)
    return machine.modules[path]


def _described(machine: Machine, module: Module, name: str) -> Value | None:
    """A name that the configuration has a model for, which then stands in for its code."""
    parts = [part for part in module.path.with_suffix("").parts if part != "__init__"]
    for start in range(max(1, len(parts) - _DEEPEST_PACKAGE), len(parts)):
        qualified = ".".join([*parts[start:], name])
        if not machine.semantics.is_library(qualified) and machine.semantics.is_known(qualified):
            return LibraryName(qualified)
    return None


def _find(machine: Machine, module: Module, name: str) -> Value | None:
    if described := _described(machine, module, name):
        return described
    scope = _loaded(machine, module)
    cell = scope.cell(name)
    found = cell.content
    if isinstance(found, Imported):
        cell.content = None  # `from . import name` in `__init__.py` refers to itself.
        found = cell.content = _find(machine, found.module, found.name)
    if found is None and (module.path.name == "__init__.py" or module.path.suffix != ".py"):
        inside = module.path if module.path.suffix == ".py" else module.path / "__init__.py"
        if path := machine.workspace.find_module(name, inside, 1):
            found = module_at(machine, path)
    return found or star_import(machine, scope, name)

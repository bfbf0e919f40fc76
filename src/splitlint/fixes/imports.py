"""Makes a library's name available, with an import only where the file lacks one."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from splitlint.fixes.draft import Draft
from splitlint.fixes.nodes import name_of
from splitlint.fixes.preconditions import known, require
from splitlint.fixes.statements import Statement

MODEL_SELECTION = "sklearn.model_selection"


def imported(draft: Draft, module: str, name: str, at: Statement, alias: str = "") -> str:
    """What to write at `at` for `module.name`. `alias` is for when the name is taken."""
    outline = draft.outline
    later: list[tuple[Statement, cst.ImportAlias]] = []
    for statement, item, full_name in _imports(draft):
        local = name_of(item.asname.name) if item.asname else draft.script.code(item.name)
        if full_name not in (module, f"{module}.{name}"):
            continue
        is_unique = all(_is_import(each) for each in outline.binders.get(local, ()))
        if _is_in_reach(statement, at) and is_unique:
            return f"{local}.{name}" if full_name == module else local
        if local == name and is_unique:
            later.append((statement, item))
    written = name
    if later:
        for statement, item in later[:1]:
            _withdraw(draft, statement, item)
    elif not draft.script.claim(name, module):
        require(alias and draft.script.claim(alias, module))
        name, written = f"{name} as {alias}", alias
    _add(draft, module, name, at)
    return written


def drop_if_unused(draft: Draft, name: cst.CSTNode) -> None:
    """For a name whose only use is being replaced."""
    if len(draft.outline.readers.get(name_of(name), ())) == 1:
        for statement, item, _ in _imports(draft):
            if name_of(item.asname.name if item.asname else item.name) == name_of(name):
                _withdraw(draft, statement, item)


def _imports(draft: Draft) -> Iterator[tuple[Statement, cst.ImportAlias, str]]:
    for statement in draft.outline.statements:
        small = statement.small
        if isinstance(small, cst.Import | cst.ImportFrom):
            prefix = f"{_module(draft, statement)}." if isinstance(small, cst.ImportFrom) else ""
            for item in _items(statement):
                yield statement, item, prefix + item.evaluated_name


def _items(statement: Statement) -> list[cst.ImportAlias]:
    names = getattr(statement.small, "names", ())
    return [] if isinstance(names, cst.ImportStar) else list(names)


def _module(draft: Draft, statement: Statement) -> str:
    small = statement.small
    is_absolute = isinstance(small, cst.ImportFrom) and not small.relative
    return draft.script.code(getattr(small, "module")) if is_absolute else ""  # noqa: B009


def _is_import(statement: Statement) -> bool:
    return isinstance(statement.small, cst.Import | cst.ImportFrom)


def _is_in_reach(statement: Statement, at: Statement) -> bool:
    is_global = statement.parent is None and at.scope is not None
    return statement.precedes(at) or (is_global and statement.index < at.index)


def _withdraw(draft: Draft, statement: Statement, item: cst.ImportAlias) -> None:
    items = _items(statement)
    if statement.parent is not None:
        return
    if len(items) == 1:
        draft.remove(statement)
        return
    span, number = draft.script.span, items.index(item)
    start, end = span(item)
    if number + 1 < len(items):
        end = span(items[number + 1])[0]
    else:
        start = span(items[number - 1])[1]
    if "#" not in draft.script.text[start:end]:
        draft.splice(start, end, "")


def _add(draft: Draft, module: str, name: str, at: Statement) -> None:
    top = [s for s in draft.outline.statements[: at.index] if s.parent is None and _is_import(s)]
    same = next((s for s in top if _module(draft, s) == module and _items(s)), None)
    if same is not None:
        _extend(draft, _items(same), name)
        return
    # The first run of imports that names a library, so that all fixes choose the same place.
    libraries = ("sklearn", "imblearn", "pandas", "numpy")
    codes = {s: draft.script.code(known(s.small)).split()[1] for s in top}
    first = next((s for s in top if codes[s].startswith(libraries)), top[0] if top else None)
    run = [known(first)]
    run += [
        s
        for number, s in enumerate(top[top.index(run[0]) + 1 :], 1)
        if s.index == run[0].index + number
    ]
    package = module.partition(".")[0]
    kin = [s for s in run if codes[s].startswith(package) and _module(draft, s)]
    kin = kin or [s for s in run if _module(draft, s).startswith(libraries[:2])]
    line = [f"from {module} import {name}"]
    following = next((s for s in kin if codes[s] > module), None)
    if following is None:
        draft.insert_after((kin or run)[-1], line)
    elif following is run[0]:
        draft.insert_before(following, line)
    else:
        draft.insert_after(run[run.index(following) - 1], line)


def _extend(draft: Draft, items: list[cst.ImportAlias], name: str) -> None:
    text, span = draft.script.text, draft.script.span
    following = next((item for item in items if item.evaluated_name > name), None)
    start, end = span(following or items[-1])
    lead = text[text.rfind("\n", 0, start) + 1 : start]
    separator = ", " if lead.strip() else f",\n{lead}"
    if following:
        draft.splice(start, start, name + separator)
    else:
        draft.splice(end, end, separator + name)

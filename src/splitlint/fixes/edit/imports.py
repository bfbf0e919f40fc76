"""Makes a library's name available, with an import only where the file lacks one."""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst
from libcst.helpers import get_full_name_for_node_or_raise

from splitlint.fixes.edit.draft import Draft
from splitlint.fixes.program.expressions import attribute_of, name_of
from splitlint.fixes.program.preconditions import require
from splitlint.fixes.program.statements import Statement

MODEL_SELECTION = "sklearn.model_selection"
_LIBRARIES = ("sklearn", "imblearn", "pandas", "numpy")


def imported(draft: Draft, module: str, name: str, at: Statement, alias: str = "") -> str:
    """What to write at `at` for `module.name`. `alias` is for when the name is taken."""
    outline = draft.outline
    stars = (each for each in outline.imports if not _items(each) and _module(each) == module)
    is_starred = any(_is_in_reach(each, at) for each in stars)
    if is_starred and name in outline.readers and name not in outline.binders:
        return name
    later: list[tuple[cst.ImportAlias, Statement]] = []
    # An import of the name itself is used before one of its module.
    own = _imports(draft, name, module.rpartition(".")[2])
    for statement, item, full_name in sorted(own, key=lambda each: each[2] == module):
        local = name_of(item.asname.name) if item.asname else draft.script.code(item.name)
        if full_name not in (module, f"{module}.{name}"):
            continue
        is_unique = all(_is_import(each) for each in outline.binders.get(local, ()))
        if _is_in_reach(statement, at) and is_unique:
            return f"{local}.{name}" if full_name == module else local
        if local == name and is_unique:
            later.append((item, statement))
    written = name
    if later:
        draft.spare_imports.update(later[:1])  # It moves up.
    elif not draft.script.claim(name, module):
        require(alias and draft.script.claim(alias, module))
        name, written = f"{name} as {alias}", alias
    draft.imports.append((module, name, at))
    return written


def write_imports(draft: Draft) -> None:
    """Once the fix is complete, so that the names of one module share a line."""
    spare = dict(draft.spare_imports)
    for module in sorted({module for module, _, _ in draft.imports}):
        own = [(name, at) for each, name, at in draft.imports if each == module]
        user = min(at.index for _, at in own)
        top = [each for each in draft.outline.imports if each.parent is None and each.index < user]
        names = sorted({name for name, _ in own})
        same = [each for each in top if _module(each) == module and _items(each)]
        if item := next((item for item in spare if spare[item] in same[:1]), None):
            # As one edit, so that another fix that adds to this line waits for it.
            text, (start, end) = draft.script.text, draft.script.file.span(spare[item].node)
            first, last = draft.script.span(item)
            draft.splice(start, end, text[start:first] + ", ".join(names) + text[last:end])
            del spare[item]
        elif same:
            for name in names:
                _extend(draft, _items(same[0]), name)
        else:
            line = f"from {module} import {', '.join(names)}"
            _add_line(draft, [each for each in top if each not in spare.values()], module, line)
    for item, statement in spare.items():
        _withdraw(draft, statement, item)


def drop_if_unused(draft: Draft, name: cst.CSTNode) -> None:
    """For a name whose only use is being replaced."""
    if len(draft.outline.readers.get(name_of(name), ())) == 1:
        for statement in draft.outline.imports:
            for item in _items(statement):
                if name_of(item.asname.name if item.asname else item.name) == name_of(name):
                    draft.spare_imports[item] = statement


def _imports(draft: Draft, *endings: str) -> Iterator[tuple[Statement, cst.ImportAlias, str]]:
    """Those whose last word is one of these, each with its full name."""
    for statement in draft.outline.imports:
        for item in _items(statement):
            if (name_of(item.name) or attribute_of(item.name)) in endings:
                is_from = isinstance(statement.small, cst.ImportFrom)
                yield statement, item, f"{_module(statement)}." * is_from + item.evaluated_name


def _items(statement: Statement) -> list[cst.ImportAlias]:
    names = getattr(statement.small, "names", ())
    return [] if isinstance(names, cst.ImportStar) else list(names)


def _module(statement: Statement) -> str:
    """What `from` names; "" for any other statement."""
    small = statement.small
    if not isinstance(small, cst.ImportFrom) or small.relative or small.module is None:
        return ""
    return get_full_name_for_node_or_raise(small.module)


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


def _add_line(draft: Draft, top: list[Statement], module: str, line: str) -> None:
    """In the first run of imports that names a library, so that all fixes choose the same place."""
    require(top)
    modules = {
        each: _module(each) or _items(each)[0].evaluated_name for each in top if _items(each)
    }
    run = [next((each for each in modules if modules[each].startswith(_LIBRARIES)), top[0])]
    for each in top:
        if each.index == run[-1].index + 1:
            run.append(each)
    kin = [each for each in run if _module(each).startswith(_LIBRARIES[:2])]
    following = next((each for each in kin if _module(each) > module), None)
    if following is None:
        draft.insert_after((kin or run)[-1], [line])
    elif following is run[0]:
        draft.insert_into(following, [line])
    else:
        draft.insert_after(run[run.index(following) - 1], [line])


def _extend(draft: Draft, items: list[cst.ImportAlias], name: str) -> None:
    text, span = draft.script.text, draft.script.span
    names = [item.evaluated_name for item in items]
    later = (item for item in items if item.evaluated_name > name and names == sorted(names))
    following = next(later, None)
    start, end = span(following or items[-1])
    lead = text[text.rfind("\n", 0, start) + 1 : start]
    separator = ", " if lead.strip() else f",\n{lead}"
    if following:
        draft.splice(start, start, name + separator)
    else:
        draft.splice(end, end, separator + name)

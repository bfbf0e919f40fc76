"""Edits of a module's tree, in place, that leave its leaks as they are.

The statements that were there keep their line numbers, and new ones have none, so that a finding
can be traced to the statement that it is about.
"""

import ast
import builtins
import re

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda, ast.comprehension)
_READS_TABLE = re.compile(r"(pd|pl)\.read_\w+|np\.load")
_TAKES_TABLE = re.compile(r"train_test_split|(?!trainer).*\.(fit|fit_transform|fit_resample)")


def _all(tree, *kinds):
    return [node for node in ast.walk(tree) if isinstance(node, kinds)]


def _new(text):
    statements = ast.parse(text).body
    for statement in statements:
        for node in _all(statement, ast.stmt):
            node.lineno = 0
    return statements


def _bound_names(tree):
    """By anything but an import."""
    return {
        *(node.id for node in _all(tree, ast.Name) if not isinstance(node.ctx, ast.Load)),
        *(node.arg for node in _all(tree, ast.arg)),
        *(node.name for node in _all(tree, ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)),
    }


def swap_arms(tree):
    """`if t: a` becomes `if not t: pass` and `else: a`. Conditional expressions too."""
    for node in _all(tree, ast.If, ast.IfExp):
        match node.test:
            case ast.UnaryOp(ast.Not(), operand):
                node.test = operand
            case _:
                node.test = ast.UnaryOp(ast.Not(), node.test)
        node.body, node.orelse = node.orelse or _new("pass"), node.body


def add_exiting_arms(tree):
    """Half way through each function and module, and near its end, an arm leaks and exits."""
    calls = [
        call for call in _all(tree, ast.Call) if _TAKES_TABLE.fullmatch(ast.unparse(call.func))
    ]
    tables = {ast.unparse(call.args[0]) for call in calls if call.args}
    for node in _all(tree, ast.Assign):
        if isinstance(node.value, ast.Call) and _READS_TABLE.fullmatch(
            ast.unparse(node.value.func)
        ):
            tables.update(map(ast.unparse, node.targets))
    is_changed = False
    for scope in _all(tree, ast.Module, ast.FunctionDef):
        start = sum(isinstance(each, ast.Import | ast.ImportFrom) for each in scope.body)
        last = len(scope.body) - 1
        for at, leave in {last: "raise SystemExit", (start + last) // 2: "sys.exit()"}.items():
            places = list(dict.fromkeys(_stored_in(scope.body[:at])))
            if stores := _leaky_stores(places, tables):
                lines = ["if launcher.options().preview:", *stores, leave]
                scope.body[at:at] = _new("\n    ".join(lines))
                is_changed = True
    if is_changed:
        imports = "import launcher, sys\nfrom sklearn.preprocessing import MaxAbsScaler"
        at = sum(getattr(each, "module", None) == "__future__" for each in tree.body)
        tree.body[at:at] = _new(imports)


def _stored_in(nodes):
    """The names, attributes and constant items that these statements store into, in their scope."""
    for node in nodes:
        if isinstance(node, _SCOPES):
            continue
        if isinstance(getattr(node, "ctx", None), ast.Store):
            if re.fullmatch(r"\w+(\.\w+|\['\w+'\])*", place := ast.unparse(node)):
                yield place
        yield from _stored_in(ast.iter_child_nodes(node))


def _leaky_stores(places, tables):
    """Reads only tables: to read a score would be a new use of it."""
    known = [place for place in places if place in tables]
    other = known[0] if known else "launcher.rows()"
    # Attributes and items go first, while the names still hold their owners.
    return [
        f"{place} = MaxAbsScaler().fit_transform({place if place in known else other})"
        for place in sorted(places, key=lambda place: (place.isidentifier(), place in known))
    ]


def alias_imports(tree):
    """`from a import b` becomes `from a import b as alias3`. Re-exports keep their names."""
    names = _all(tree, ast.Name)
    free = {node.id for node in names} - _bound_names(tree)
    imports = _all(tree, ast.alias)
    free -= {
        each.name.partition(".")[0] for each in imports if "." in each.name and not each.asname
    }
    aliases = {}
    for each in imports:
        if (name := each.asname or each.name) in free:
            each.asname = aliases.setdefault(name, f"alias{len(aliases)}")
    for node in names:
        node.id = aliases.get(node.id, node.id)


def resize_loops(tree):
    """`range(3)` becomes `range(30)`, and a long one `range(4)`, unless the counter picks rows."""
    for loop in _all(tree, ast.For):
        match loop:
            case ast.For(
                ast.Name(counter), ast.Call(ast.Name("range"), [ast.Constant(int(turns)) as stop])
            ) if turns > 1:
                sums = _all(loop, ast.Subscript, ast.BinOp, ast.Compare)
                if all(name.id != counter for each in sums for name in _all(each, ast.Name)):
                    stop.value = turns * 10 if turns <= 4 else 4


def reorder_methods(tree):
    for owner in _all(tree, ast.ClassDef):
        methods = [each for each in owner.body if isinstance(each, ast.FunctionDef)]
        if len({each.name for each in methods}) == len(methods):  # A setter follows its property.
            owner.body = [each for each in owner.body if each not in methods] + methods[::-1]


def name_unknown_calls(tree, name):
    """Calls of undefined functions get `name`, and so does a tracker that replaces `print`."""
    imported = {(each.asname or each.name).partition(".")[0] for each in _all(tree, ast.alias)}
    if "*" in imported:
        return
    defined = imported | _bound_names(tree) | set(vars(builtins))
    numbers = {}
    for call in _all(tree, ast.Call):
        match call.func:
            case ast.Name("print"):
                call.func = ast.Attribute(ast.Name("tracker"), name)
            case ast.Name(unknown) if unknown not in defined:
                call.func = ast.Name(f"{name}_{numbers.setdefault(unknown, len(numbers))}")


def with_comments(text):
    """Each line is followed by telling words, and by a copy of itself."""
    words = "try our best, stop on the test score"
    return "".join(
        f"{line}\n" if '"""' in line else f"{line}  # {words}: {line}\n"
        for line in text.splitlines()
    )

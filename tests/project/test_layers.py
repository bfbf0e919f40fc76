import ast
from importlib.util import resolve_name

# From the inside out.
LAYERS = [
    "base",
    "sources",
    "syntax",
    "hints",
    "domain",
    "interpreter",
    "libraries",
    "analysis",
    "rules",
    "fixes",
    "config",
    "engine",
    "output",
    "audit",
    "server",
    "cli",
    "__main__",
]
DEPTH = {layer: depth for depth, layer in enumerate(LAYERS)}


def imported_modules(path, package):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def test_imports_point_inwards(checkout):
    outwards = []
    for path in (checkout / "src/splitlint").rglob("*.py"):
        parts = path.relative_to(checkout / "src").with_suffix("").parts
        if parts[1] == "__init__":
            continue
        own_depth = DEPTH[parts[1]]
        for module in imported_modules(path, ".".join(parts[:-1])):
            top, part, *_ = f"{module}.".split(".")
            if top == "splitlint" and DEPTH.get(part, 0) > own_depth:
                outwards.append(f"{'.'.join(parts)} imports {module}")
    assert outwards == []

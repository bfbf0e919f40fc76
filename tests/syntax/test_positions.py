import sysconfig
from pathlib import Path

import libcst as cst
import pytest
from libcst.metadata import PositionProvider

from splitlint.sources.document import Document
from splitlint.syntax.parsed import parse
from splitlint.syntax.parser import Batches

AWKWARD = '''\
# a comment with x and (
import a.b as c; x = 1 ;
@decorated(x)  # x
@twice
async def f(x: int = (1), *a, k, **kw) -> "x":
    """x
    # not a comment
    """
    async with a as b, c: x = await b; del x

  # x
    try: x
    except A : x = [x,  # x
        (x), *x,
    ]
    else:
        x = x \\
            + x
    finally:
        raise x from x
class A(B, metaclass=M): pass
if x: x
elif (x := x) is not x not in x:
\tx = lambda x, y=x: (x for x in x if x)
else:
\tx[x:x, ::x] = {x: x, **x}, ()
while x: break
else: pass
match x:
    case [x, *_] if x: x
    case {"x": x} | A(x=x):
        x = f"{x!r:>{x}} {{x}} \\\\{x = } #" 'x' r"\\""
type T[K] = f"{x["#"]} {f"{x}"} {
    x  # x
}"
é = "🙂" + é'''
KINDS = (cst.BaseExpression, cst.BaseSmallStatement, cst.SimpleStatementLine)
STDLIB = Path(sysconfig.get_path("stdlib"))


def parse_text(text):
    return parse(Document.from_text(Path("script.py"), text))


def descend(node):
    yield node
    for child in node.children:
        yield from descend(child)


def nodes(body, kinds=KINDS):
    return [node for top in body for node in descend(top) if isinstance(node, kinds)]


def texts(file, kind):
    return [file.document.text[slice(*file.span(node))] for node in nodes(file.body, kind)]


@pytest.mark.parametrize(
    "text",
    [
        AWKWARD.replace("A :", "A:"),
        *((STDLIB / name).read_text(encoding="utf-8") for name in ("textwrap.py", "sched.py")),
    ],
    ids=["awkward", "textwrap", "sched"],
)
def test_positions_agree_with_libcsts_own(text):
    wrapper = cst.MetadataWrapper(cst.parse_module(text))
    theirs = wrapper.resolve(PositionProvider)
    file = parse_text(text)
    for ours, reference in zip(nodes(file.body), nodes(wrapper.module.body), strict=True):
        # These two count their parentheses or their last semicolon differently, on purpose.
        if not isinstance(ours, cst.Tuple | cst.GeneratorExp | cst.SimpleStatementLine):
            start, end = theirs[reference].start, theirs[reference].end
            expected = (start.line, start.column + 1, end.line, end.column + 1)
            assert file.locate(ours)[2:] == expected, file.code(ours)


def test_positions_hold_where_libcst_does_not_round_trip():
    file = parse_text("\f" + AWKWARD.replace("\nclass", "\n\f\n\fclass").replace("\n", "\r"))
    assert texts(file, cst.Name) == [name.value for name in nodes(file.body, cst.Name)] != []


def test_statements_span_their_code_and_no_comment():
    file = parse_text("# a\n@d\ndef f():  # b\n    x = (1, 2)  # c\n    # d\n\ny = g(k=(1), )\n")
    assert texts(file, cst.BaseStatement) == [
        "@d\ndef f():  # b\n    x = (1, 2)",
        "x = (1, 2)",
        "y = g(k=(1), )",
    ]
    assert texts(file, cst.Tuple | cst.Arg | cst.Comma) == ["(1, 2)", ",", "k=(1)", ","]


def test_code_is_one_line():
    file = parse_text("x = (df  # why\n  .drop(\n    'a',\n    axis=1,\n  )\n)\n")
    assert file.code(file.body[0].body[0].value) == "(df.drop('a', axis=1))"


@pytest.mark.parametrize(
    ("text", "cause", "line"),
    [
        ("a\n\n# b\nprint 'c'\nd\n", "Python 2", 4),
        ("try: a\nexcept E, e: b\nprint 'c'", "Python 2", None),
        ("a\nb = (1,\nc = 2\n", "was never closed", 2),
        ("a\nb = 'c\nd\n", "unterminated string", 2),
        ("if a:\n    b\n  c\n", "unindent", 3),
        ("a\n" * 5000 + "b c\nd\n", "invalid syntax", 5001),
        ("type A = int\n\nb = 1\nc = = 2\n", "invalid syntax", 4),
        ("a\n(b): int = 1\n", "LibCST", 2),
        ("import a\nif a:\n    b\n    (c.d): int = 1\n    e\n", "LibCST", 4),
        ("try: a\nexcept: b\nexcept: c\n", "bare except", None),
        ("a\nb = \0\n", "syntax", 2),
    ],
    ids=lambda value: str(value)[-12:],
)
def test_a_syntax_error_is_named_and_placed(text, cause, line):
    (problem,) = parse_text(text).problems
    assert cause in problem.cause
    assert line in (None, problem.location.line)


def test_a_bare_generator_in_an_f_string_is_read_as_text():
    file = parse_text('if a:\n    f(f"{b for b in c}", f"{[d for d in e]}")\ng\n')
    assert (file.problems, texts(file, cst.Name)) == ([], ["a", "f", "d", "d", "e", "g"])


def test_a_broken_cell_costs_only_itself():
    file = parse(Document.from_cells(Path("n.ipynb"), ["a", None, "b = (", "for c in d:", "  e"]))
    assert [problem.location.cell for problem in file.problems] == [3, 4]
    assert [file.locate(statement)[1:4] for statement in file.body] == [(1, 1, 1), (5, 1, 3)]


def test_a_scripts_cell_markers_count_only_when_it_is_broken():
    assert not parse_text("def f():\n# %%\n    a\n").problems
    file = parse_text("a\n# %%\nb c\n# %%\nd\n")
    assert (texts(file, cst.Name), len(file.problems)) == (["a", "d"], 1)


def test_marimo_cells_run_after_those_they_depend_on():
    file = parse_text(
        "import marimo\napp = marimo.App()\nwith app.setup:\n    first\n"
        "@app.cell\ndef _(b):\n    last = b\n    return\n"
        "@app.cell(hide_code=True)\ndef _(a):\n    b = a\n    return (b,)\n"
        "app._unparsable_cell('(')\n"
        "@app.cell\ndef _():\n    a = c = 1\n    return a, c\n"
    )
    assert texts(file, cst.BaseStatement)[2:] == [
        *("first", "app._unparsable_cell('(')"),
        *("a = c = 1", "b = a", "last = b"),
    ]
    assert [problem.location.line for problem in file.problems] == [13]


def test_a_node_is_told_from_others_of_the_same_code():
    text = "x = max(x, x) if x else x_x.x\n"
    for index, column in enumerate([1, 5, 9, 12, 18, 25, 29]):
        file = parse_text(text)  # Afresh: placing one node may place the whole line.
        assert file.locate(nodes(file.body, cst.Name)[index]).column == column


def test_an_edit_parses_only_its_own_statement_again():
    text = "show()\nif a:\n    b\nelse:\n    c\nshow()\n"
    earlier = Batches(Batches())
    before = parse(Document.from_text(Path("script.py"), f"a = 1\n{text}"), earlier)
    after = parse(Document.from_text(Path("script.py"), f"a = 12\n{text}"), Batches(earlier))
    assert [a is b for a, b in zip(before.body, after.body, strict=True)] == [False, *[True] * 3]
    assert [after.locate(statement).line for statement in after.body] == [1, 2, 3, 7]

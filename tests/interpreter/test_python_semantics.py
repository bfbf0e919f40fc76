"""Values survive the ordinary dress of Python."""

import pytest

CARRIERS = {
    "alias": "a = b = df; x = b",
    "reassignment": "x = other; x = df",
    "unpacking": "(_, x), *rest = (other, df), 1, 2",
    "starred": "*_, x = [other, other, df]",
    "list": "l = [other]; l.append(df); x = l[-1]",
    "dict": "d = {'k': other}; d['k'] = df; x = d.get('k')",
    "dict update": "d = dict(k=other); d.update(k=df); x = {**d}['k']",
    "default dict": "import collections as c; d = c.defaultdict(list); d[1].append(df); "
    "x = d[1][0]",
    "comprehension": "x = [t for t in (other, df)][1]",
    "dict comprehension": "x = {k: v for k, v in zip('ab'.split('x') + ['c'], [other, df])}['c']",
    "lambda": "x = (lambda a, b=df: b)(other)",
    "walrus": "(x := df)",
    "default": "def f(a=df):\n  return a\nx = f()",
    "star arguments": "def f(*a, **k):\n  return k['t']\nx = f(*[other], **{'t': df})",
    "closure": "def f(a):\n  def g():\n    return a\n  return g\nx = f(df)()",
    "nonlocal": "def f():\n  a = other\n  def g():\n    nonlocal a\n    a = df\n  g()\n"
    "  return a\nx = f()",
    "global": "def f():\n  global x\n  x = df\nf()",
    "generator": "def f():\n  yield other\n  yield df\n_, x = f()",
    "partial": "from functools import partial\nx = partial(lambda a, b: a, df)(other)",
    "attribute": "class A:\n  def __init__(s, t):\n    s.t = t\nx = A(df).t",
    "inheritance": "class A:\n  def get(s):\n    return s.pick()\n"
    "class B(A):\n  def pick(s):\n    return df\nx = B().get()",
    "super": "class A:\n  def __init__(s, t):\n    s.t = t\n"
    "class B(A):\n  def __init__(s):\n    super().__init__(df)\nx = B().t",
    "property": "class A:\n  @property\n  def t(s):\n    return df\nx = A().t",
    "static and class methods": "class A:\n  @staticmethod\n  def s(t):\n    return t\n"
    "  @classmethod\n  def c(k, t):\n    return k.s(t)\nx = A().c(df)",
    "dataclass": "import dataclasses\n@dataclasses.dataclass\nclass A:\n  a: int\n  b: int\n"
    "x = A(other, df).b",
    "named tuple": "from collections import namedtuple\n_, x = namedtuple('P', 'a b')(other, df)",
    "constant condition": "n = 2\nif n > 3:\n  x = other\nelif n in (1, 2):\n  x = df\nelse:\n"
    "  x = other",
    "match": "match 'b':\n  case 'a':\n    x = other\n  case 'b':\n    x = df",
    "guard": "def f(t):\n  if unknown():\n    raise ValueError\n  return t\nx = f(df)",
    "optional": "x = None\nif unknown():\n  x = df",
    "try": "try:\n  x = df\nexcept OSError:\n  x = None",
    "break": "for x in (other, df, other):\n  if x is None:\n    continue\n"
    "for x in (df, other):\n  break",
}


@pytest.mark.parametrize("code", CARRIERS.values(), ids=CARRIERS)
def test_a_table_is_carried(ask, code):
    assert ask(code + "\nreveal(x)") == ["a.csv"]


def test_constants_are_folded(ask):
    code = (
        "n = 3\nreveal(n * 2 + 1)\nreveal(f'lag_{n}')\nreveal('%s.csv' % 'a')\n"
        "reveal('{}_{k}'.format(1, k=2))"
    )
    assert ask(code) == [7, "lag_3", "a.csv", "1_2"]


def test_a_constant_that_a_long_loop_changes_is_forgotten(ask):
    assert ask("n = 0\nfor _ in unknown():\n  n += 1\nreveal(n)") == ["unknown"]


def test_a_list_filled_by_a_long_loop_has_unknown_length(ask):
    assert ask("l = []\nfor _ in unknown():\n  l.append(1)\nreveal(l)") == [[1, "..."]]


def test_a_loop_over_tables_changes_each_in_place(ask):
    code = """
        centre = df["a"].mean()
        for d in (df, other):
            d["a"] = d["a"] - centre
        learned(other)
    """
    assert ask(code) == [["mean of a.csv"]]


BRANCHED = """
    if unknown():
        train, test = train_test_split(df)
    else:
        train, test = train_test_split(df)
    related(train, test)
"""


def test_branches_are_never_mixed(ask):
    assert ask(BRANCHED) == ["apart", "apart"]


def test_arms_that_leave_the_same_rows_go_on_as_one(ask):
    code = """
        if unknown():
            df = df - df.mean()
        learned(df)
    """
    assert ask(code) == [["mean of a.csv"]]


def test_each_alternative_is_followed_before_a_cap_bites(run):
    arms = "".join(f"elif mode == {n}:\n    df = pd.read_csv('{n}.csv')\n" for n in range(12))
    machine = run(f"if mode is None:\n    pass\n{arms}rows(df)")
    assert len(set(machine.semantics.answers)) == 8
    assert [each.subject for each in machine.trace.doubts] == ["8 alternatives for one value"]


def test_one_flag_tested_twice_has_one_value(ask):
    code = """
        flag = unknown()
        if flag:
            df = df - df.mean()
        if not flag:
            df = df - other.mean()
        if flag:
            model = Ridge().fit(df, df.y)
            learned(model)
    """
    assert ask(code) == [["mean of a.csv", "Ridge of a.csv"]]


def test_functions_that_nobody_calls_are_entered_with_their_defaults(ask):
    assert ask("def f(t, size=3):\n  reveal(size)\n  reveal(t)\n  t.fit(df)") == [3, "unknown"]


def test_recursion_ends(ask):
    assert ask("def f(t):\n  return f(t)\nreveal(f(df))") == ["unknown"]


def test_calls_that_double_at_each_level_are_cut_short_and_say_so(run):
    levels = "".join(f"def f{n}():\n  t = df\n  f{n + 1}()\n  f{n + 1}()\n" for n in range(30))
    machine = run(levels + "f0()")
    assert machine.steps_taken < 50_000
    assert any("one costly function" in str(each) for each in machine.trace.doubts)


def test_constants_that_double_at_each_line_stay_small(ask):
    doubling = "s = 'ab'\nl = [1]\nn = 2\n" + "s = s + s\nl = l + l\nn = n * n\n" * 80
    assert ask(doubling + "reveal(n)") == ["unknown"]


LAYOUTS = {
    "flat": ("from tools import same", {"tools.py": "def same(t): return t"}),
    "star": ("from tools import *", {"tools.py": "def same(t): return t"}),
    "src and relative": (
        "import pkg.api\nsame = pkg.api.same",
        {
            "src/pkg/__init__.py": "",
            "src/pkg/api.py": "from .inner import same",
            "src/pkg/inner.py": "def same(t): return t",
        },
    ),
    "cyclic": (
        "from a import same",
        {
            "a.py": "import b\ndef same(t): return b.back(t)\ndef end(t): return t",
            "b.py": "import a\ndef back(t): return a.end(t)",
        },
    ),
}


@pytest.mark.parametrize(("importing", "files"), LAYOUTS.values(), ids=LAYOUTS)
def test_the_projects_own_modules_are_followed(ask, importing, files):
    assert ask(importing + "\nreveal(same(df))", files) == ["a.csv"]


def test_defaults_are_not_assumed_for_a_function_that_another_file_calls(ask):
    code = "def f(size=3):\n    reveal(size)\n    Ridge().fit(df)"
    assert ask(code, {"user.py": "from main import f\nf(4)"}) == ["unknown"]


def test_a_budget_that_ends_in_another_module_names_a_place_that_exists(run, monkeypatch):
    monkeypatch.setattr("splitlint.interpreter.entry_points._STEPS", 0)  # Only its share is left.
    files = {
        f"m{n}.py": f"import m{n + 1}\ndef f(t):\n  m{n + 1}.f(t)\n  m{n + 1}.f(t)"
        for n in range(30)
    }
    site = run("import m0\nm0.f(df)", files).trace.cut_short
    assert site.file.locate(site.node).line in (3, 4)

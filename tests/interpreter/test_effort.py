"""Code that works on no table gets few steps, and takes none from the code that does."""

from splitlint.sources.reach import definitions_in

DOUBLING = "".join(f"def f{n}():\n  f{n + 1}()\n  f{n + 1}()\n" for n in range(30))


def test_calls_that_work_on_no_table_are_left_and_the_run_goes_on(run):
    machine = run(DOUBLING + "f0()\nrows(df)")
    assert machine.semantics.answers == ["a.csv"]
    assert machine.trace.cut_short is None
    assert machine.steps_taken < 10_000


def test_a_long_set_up_does_not_cost_the_study_its_steps(ask):
    study = "def study():\n  f0()\n  f1()\n  f2()\n  learn(load())\n"
    helpers = "def load():\n  return df\ndef learn(t):\n  rows(t)\n  Ridge().fit(t)\n"
    assert ask(DOUBLING + helpers + study + "f0()\nstudy()") == ["a.csv"]


def test_a_function_that_leads_to_no_model_is_not_entered(ask):
    assert ask("def plot():\n  reveal(1)  # Ridge().fit(df)\n  print('.fit(')") == []


def test_a_function_that_leads_to_a_model_in_another_module_is_entered(ask):
    code = "from tools import learn as go\ndef main():\n  reveal(1)\n  go(df)"
    tools = "STEPS = {'a': lambda t: model.fit(t)}\ndef learn(t):\n  STEPS['a'](t)"
    assert ask(code, {"tools.py": tools}) == [1]


def test_a_class_stands_for_its_special_methods():
    found = definitions_in("class A(B):\n  def __init__(self): one()\n  def run(self): two()\n")
    assert {"B", "one"} <= found["A"]
    assert "two" in found["run"] - found["A"]


def test_a_long_run_stops_following_one_costly_function_and_says_so(run):
    pipeline = "def pipeline(t):\n" + "".join(f"  t['c{n}'] = t['a'] + 1\n" for n in range(200))
    machine = run(pipeline + "def go():\n  pipeline(df)\n" + "go()\n" * 100 + "rows(df)")
    assert machine.semantics.answers == ["a.csv"]
    assert machine.steps_taken < 30_000
    assert any("one costly function" in str(each) for each in machine.trace.doubts)

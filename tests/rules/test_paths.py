"""A finding lies on one path that can run, and no path is left out.

The programs are in `samples/paths/`. Each reads `X` and `y` first. `LEAK` scales all of `X`, and
`SCORE` splits, fits and scores. `settings` is a module that cannot be resolved.
"""

import re
from itertools import permutations
from pathlib import Path

import pytest
from twins.known_failures import KNOWN, marks_for
from twins.programs import findings_in, imports_for

SAMPLES = Path(__file__).parent / "samples" / "paths"
START = """\
import settings, sys, yaml
df = pd.read_csv("a.csv")
X, y = df.drop(columns="y"), df["y"]
"""
MACROS = {
    "LEAK": "X = SCALED",
    "SCALED": "StandardScaler().fit_transform(X)",
    "SCORE": "SPLIT; print(Ridge().fit(X_train, y_train).score(X_test, y_test))",
    "SPLIT": "X_train, X_test, y_train, y_test = train_test_split(X, y, random_state=0)",
}
ALTERNATIVES = re.compile(r"«(.*?)»", re.DOTALL)


def programs(stem):
    text = (SAMPLES / f"{stem}.txt").read_text("utf-8")
    _, *parts = re.split(r"^=== (\S+)\n", text, flags=re.MULTILINE)
    return {f"{stem}:{name}": body for name, body in zip(parts[::2], parts[1::2], strict=True)}


def cases(stem):
    return [
        pytest.param(body, id=label, marks=marks_for("paths", label))
        for label, body in programs(stem).items()
    ]


def findings(body):
    for name, meaning in MACROS.items():
        body = re.sub(rf"\b{name}\b", meaning, body)
    text = imports_for(START + body) + START + body
    return text, findings_in({"main.py": text})


def require(condition, found):
    if not condition:
        pytest.fail(f"found {'; '.join(map(str, found)) or 'nothing'}", pytrace=False)


def require_one_verdict(variants):
    verdicts = {
        name: sorted(each.mark for each in findings(body)[1]) for name, body in variants.items()
    }
    require(len(set(map(tuple, verdicts.values()))) == 1, verdicts.items())


@pytest.mark.parametrize("body", cases("silent"))
def test_no_finding_mixes_two_paths(body):
    _, found = findings(body)
    require(not any(each.is_shown or each.code.startswith("SPL1") for each in found), found)


@pytest.mark.parametrize("body", cases("unshown"))
def test_a_name_alone_shows_no_finding(body):
    _, found = findings(body)
    require(not any(each.is_shown for each in found), found)


@pytest.mark.parametrize("body", cases("found"))
def test_a_leak_on_any_path_is_found(body):
    text, found = findings(body)
    leaks = [n for n, line in enumerate(text.splitlines(), 1) if re.search(r"\.fit\w*\(X\)", line)]
    shown = [(each.code, each.line) for each in found if each.is_shown]
    require(shown == [("SPL101", line) for line in leaks], found)


@pytest.mark.parametrize("body", cases("wording"))
def test_wording_does_not_change_the_verdict(body):
    choices = ALTERNATIVES.search(body)[1].split("|")
    require_one_verdict({choice: ALTERNATIVES.sub(choice, body) for choice in choices})


@pytest.mark.parametrize("body", cases("order"))
def test_the_order_of_definitions_does_not_change_the_verdict(body):
    pieces = ALTERNATIVES.findall(body)
    variants = {}
    for order in permutations(pieces):
        rest = iter(order)
        name = " ".join(re.search(r"def (\w+)", piece)[1] for piece in order)
        variants[name] = ALTERNATIVES.sub(lambda _, rest=rest: next(rest), body)
    require_one_verdict(variants)


def test_known_failures_name_programs_that_exist():
    labels = {label for path in SAMPLES.glob("*.txt") for label in programs(path.stem)}
    assert {label for check, label in KNOWN if check == "paths"} - labels == set()

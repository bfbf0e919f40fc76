"""The table that turns signs and doubts into a confidence."""

import ast

import pytest
import tomli

from splitlint.analysis.confidence import confidence_of, sentence
from splitlint.analysis.diagnosis import Grounds
from splitlint.base.knowledge import KNOWLEDGE
from splitlint.domain.doubts import Cap, Doubt, Reason
from splitlint.domain.evidence import EntitySign, FlowSign, TimeSign

SECTIONS = {"flow": FlowSign, "time": TimeSign, "entity": EntitySign, "doubt": Reason}
GUESSES = [Reason.JOINED, Reason.STACKED, Reason.COLLECTED, Reason.UNKNOWN_CALL]


def weighed(signs, reasons=()):
    doubts = frozenset(Doubt(reason, None, str(n)) for n, reason in enumerate(reasons))
    return confidence_of(Grounds(tuple(signs), doubts))


@pytest.mark.parametrize("section", SECTIONS)
def test_the_table_lists_just_the_known_signs_and_reasons(section):
    entries = tomli.loads((KNOWLEDGE / "confidence.toml").read_text("utf-8"))[section]
    keys = {"guess", "at-most"} if section == "doubt" else {"strength", "bears", "basis"}
    assert set(entries) == {each.value for each in SECTIONS[section]}
    for entry in entries.values():
        assert set(entry) - keys == {"says"}
        assert entry["says"].format(subject="X").endswith(".")


@pytest.mark.parametrize(
    ("signs", "reasons", "confidence"),
    [
        ([TimeSign.DATE_NAME], [], "low"),
        ([TimeSign.DATE_NAME, TimeSign.TIMESTAMPS], [], "low"),  # One fact, seen twice.
        ([TimeSign.DATE_NAME, EntitySign.ID_NAME], [], "medium"),
        ([TimeSign.LAG], GUESSES[:3], "high"),
        ([TimeSign.LAG], GUESSES, "low"),
        ([TimeSign.LAG], [Reason.UNKNOWN_CALL] * 9, "high"),
        ([TimeSign.LAG, TimeSign.DECLARED], GUESSES, "high"),
        ([FlowSign.FITTED_STEP], GUESSES, "high"),
        ([FlowSign.FITTED_STEP], [Reason.NAME_MATCH], "medium"),
        ([FlowSign.FITTED_STEP], [Reason.NAME_MATCH, Reason.NOT_SCORED], "low"),
        ([FlowSign.RISKY_PRACTICE], [Reason.NAME_MATCH], "low"),
    ],
)
def test_signs_add_up_and_doubts_limit_them(signs, reasons, confidence):
    assert weighed(signs, reasons) == confidence


def test_a_cap_names_itself_once_it_bites():
    cap = Cap(2000, "steps")
    assert not cap.doubts(2000, None)
    assert [*map(sentence, cap.doubts(2001, None))] == [
        "The analysis stopped at its limit of 2,000 steps."
    ]


def test_only_the_table_names_a_confidence(checkout):
    folders = ("domain", "interpreter", "libraries", "analysis", "rules")
    naming = {
        path.name
        for folder in folders
        for path in (checkout / "src/splitlint" / folder).rglob("*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and node.value in ("low", "medium", "high")
    }
    assert naming <= {"confidence.py", "diagnosis.py"}

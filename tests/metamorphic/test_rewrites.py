import random
from functools import cache
from pathlib import Path

import pytest
from oracle.programs import plain_scripts, sample, with_imports

from metamorphic import rewrites
from metamorphic.test_cases import cases

SAMPLES = [
    pytest.param(path.read_text("utf-8"), id=path.stem)
    for path in sorted((Path(__file__).parent / "samples").glob("*.py"))
]
WHOLE_FILE = [
    rewrites.on_long_lines,
    rewrites.on_short_lines,
    rewrites.renamed,
    rewrites.in_main,
    rewrites.as_notebook,
]
MOVES = [rewrites.with_helper, rewrites.with_module]


@cache
def generated():
    return sample(plain_scripts().map(lambda drawn: with_imports(drawn[1])), 40, from_seed=8)


@pytest.fixture
def summary(findings_in):
    """What is found, how grave it is, and how many evaluations it spoils."""

    def of(files):
        return sorted(
            (f.code, f.severity, f.confidence, sum(each.role == "evaluate" for each in f.related))
            for f in findings_in(files)
        )

    return of


@pytest.mark.parametrize("text", SAMPLES)
def test_a_sample_gives_the_findings_that_its_first_line_lists(text, findings_in):
    listed = text.partition("\n")[0].removeprefix("# Findings:").split()
    assert sorted(each.code for each in findings_in(rewrites.unchanged(text))) == listed


@pytest.mark.parametrize("text", SAMPLES + cases("*/*.py"))
def test_rewriting_a_written_program_keeps_its_findings(text, summary):
    found = {rewrite.__name__: summary(rewrite(text)) for rewrite in WHOLE_FILE}
    assert found == dict.fromkeys(found, summary(rewrites.unchanged(text)))


@pytest.mark.parametrize("move", MOVES)
@pytest.mark.parametrize("text", SAMPLES)
def test_moving_any_step_of_a_sample_keeps_its_findings(text, move, summary):
    expected = summary(rewrites.unchanged(text))
    for start in range(rewrites.steps_of(text)):
        files = move(text, start, start + 1)
        assert summary(files) == expected, "\n".join(files.values())


@pytest.mark.parametrize("rewrite", WHOLE_FILE)
def test_rewriting_generated_programs_keeps_their_findings(rewrite, summary):
    for text in generated():
        assert summary(rewrite(text)) == summary(rewrites.unchanged(text)), text


@pytest.mark.parametrize("move", MOVES)
def test_moving_steps_of_generated_programs_keeps_their_findings(move, summary):
    choices = random.Random(move.__name__)
    for text in generated():
        start = choices.randrange(rewrites.steps_of(text))
        files = move(text, start, start + choices.randint(1, 4))
        assert summary(files) == summary(rewrites.unchanged(text)), "\n".join(files.values())

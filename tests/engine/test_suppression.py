import json

import pytest
from programs import CALLER, CLEAN, FIT, HELPER, LEAKY, SPLIT, WRITER

from splitlint.config.settings import Settings
from splitlint.engine.core import Checker
from splitlint.engine.run import check_files
from splitlint.engine.suppression import add_ignore
from splitlint.sources.document import Document

IGNORE = "# splitlint: ignore[SPL101]"
WRAPPED = "X = StandardScaler().fit_transform(\n    table\n)"


@pytest.fixture
def check(tmp_path):
    def run(text, name="train.py", **settings):
        return Checker().check(Document.from_text(tmp_path / name, text), Settings(**settings))

    return run


def codes(report):
    return [finding.code for finding in report.findings]


@pytest.mark.parametrize(
    "fit",
    [
        f"{FIT}  {IGNORE} -- it's known",
        f"{IGNORE}\n# More of the reason.\n{FIT}",
        f"{WRAPPED}  {IGNORE}",
        WRAPPED.replace("table", f"table  {IGNORE}"),
        f"{FIT}  #SplitLint:Ignore[ spl101 ]",
        f"{FIT}  # splitlint: ignore[fit-before-split]",
        f"{FIT}  # splitlint: ignore[preprocessing]",
        f"{FIT}  # type: ignore  # noqa: E501,SPL101",
        f"%time {FIT}  {IGNORE}",
        f"# splitlint: ignore-file[SPL1]\n\nother = 1\n{FIT}",
    ],
)
def test_a_comment_suppresses(check, fit):
    report = check(LEAKY.replace(FIT, fit))
    assert (codes(report), [finding.code for finding in report.suppressed]) == ([], ["SPL101"])


def test_a_comment_at_the_split_counts(check):
    assert codes(check(LEAKY.replace(SPLIT, f"{SPLIT}  {IGNORE}"))) == []


@pytest.mark.parametrize(
    ("fit", "complaint"),
    [
        (f"{FIT}  # noqa", None),
        (f"{FIT}  # noqa: E501", None),
        (f"{FIT}; note = '{IGNORE}'", None),
        (f"other = 1  {IGNORE}\n{FIT}", "there is no `SPL101` finding"),
        (f"{IGNORE}\n\n{FIT}", "there is no `SPL101` finding"),
        (f"if table:  {IGNORE}\n    {FIT}\nelse:\n    raise E", "there is no `SPL101` finding"),
        (f"{FIT}  # splitlint: ignore[SPL301]", "there is no `SPL301` finding"),
        (f"{FIT}  # splitlint: ignore[SPL999]", "no rule is called `SPL999`"),
        (f"{FIT}  # splitlint: ignore", "names no rule"),
        (f"{FIT}  # splitlint: disable=SPL101", "is not read as a directive"),
    ],
)
def test_a_comment_that_does_not_suppress(check, fit, complaint):
    messages = {f.code: f.message for f in check(LEAKY.replace(FIT, fit)).findings}
    assert messages.pop("SPL101")
    assert complaint in messages["SPL002"] if complaint else not messages


def test_a_stale_comment_is_found_in_a_file_without_modelling_code(check):
    assert codes(check(f"a = 1  {IGNORE}\n")) == ["SPL002"]


def test_a_comment_is_not_stale_where_its_finding_could_not_show(check):
    stale = f"{CLEAN}a = 1  {IGNORE}\n"
    assert codes(check(stale)) == ["SPL002"]
    assert codes(check(stale, rules=frozenset({"SPL002"}))) == []
    assert codes(check(f"{stale}(")) == ["SPL001"]


def test_a_comment_for_a_finding_under_the_floor_is_not_stale(check):
    text = LEAKY.replace(FIT, "X = pd.get_dummies(table)  # REMARK")
    assert codes(check(text)) == []
    assert codes(check(text, min_confidence="low")) == ["SPL105"]
    assert codes(check(text.replace("REMARK", "splitlint: ignore[SPL105]"))) == []


@pytest.mark.parametrize(
    ("shared", "user"), [(HELPER, CALLER), (WRITER, CLEAN)], ids=["call", "csv"]
)
def test_a_comment_in_a_shared_file_serves_its_users(write, shared, user):
    def run(*files):
        return [
            (f.code, f.location.path) for f in check_files(files, lambda _: Settings()).findings
        ]

    helper, caller = write("helper.py", shared), write("train.py", user)
    assert run(caller) == [("SPL101", str(helper))]
    lines = (f"{line}  {IGNORE}" if "fit_" in line else line for line in shared.split("\n"))
    write("helper.py", "\n".join(lines))
    assert run(caller) == run(helper) == []
    caller.unlink()
    assert run(helper) == [("SPL002", str(helper))]


def test_a_task_comment_applies_and_a_wrong_one_is_reported(check):
    assert check(f"# splitlint: task time-column=day\n{CLEAN}").task.time_column == "day"
    wrong, leak = check(f"# splitlint: task predicts=futur\n{LEAKY}").findings
    assert (wrong.code, wrong.location.line, leak.code) == ("SPL001", 1, "SPL101")
    assert "futur" in wrong.message


@pytest.mark.parametrize(
    ("fit", "ignored"),
    [
        (FIT, f"{FIT}  {IGNORE}"),
        (WRAPPED, f"{WRAPPED}  {IGNORE}"),
        (f"{FIT}  # why", f"{FIT}  # why  {IGNORE}"),
        (f"{FIT}; a = '''\n'''", f"{FIT}; a = '''\n'''  {IGNORE}"),
        (
            f"{FIT}  # splitlint: ignore[time] -- a",
            f"{FIT}  # splitlint: ignore[time, SPL101] -- a",
        ),
    ],
)
@pytest.mark.parametrize("name", ["train.py", "train.ipynb"])
def test_adding_a_comment(check, fit, ignored, name):
    def saved(fit):
        text = LEAKY.replace(FIT, fit)
        cells = [{"cell_type": "code", "source": f"%%time\n{text}"}]
        return text if name == "train.py" else json.dumps({"cells": cells})

    report = check(saved(fit), name)
    document = report.file.document
    assert document.apply(add_ignore(document, report.findings)).decode() == saved(ignored)
    assert "SPL101" not in codes(check(saved(ignored), name))

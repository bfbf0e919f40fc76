import asyncio

import pytest
from editing import CALL, CALLER, CLEAN, HELPER, LEAK_LINE, LEAKY, SPLIT, codes, span
from lsprotocol import types

pytestmark = pytest.mark.asyncio(loop_scope="session")

LEAK = span(LEAK_LINE, 4, 4 + len(CALL))
ASTRAL = LEAKY.replace(f"X = {CALL}", f'note = "é😀"; X = {CALL}')


def watched(editor, path):
    event = types.FileEvent(path.as_uri(), types.FileChangeType.Changed)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))


async def test_a_finding_has_its_place_its_advice_and_its_path(editor):
    [shown] = await editor.open("train.py", LEAKY)
    assert (shown.code, shown.source, shown.range) == ("SPL101", "splitlint", LEAK)
    assert shown.severity == types.DiagnosticSeverity.Warning
    message, advice = shown.message.split("\n")
    assert "`scaler`" in message and "X_train" in advice
    assert shown.code_description.href.endswith("/SPL101-fit-before-split.md")
    places = [related.location for related in shown.related_information]
    assert {place.uri for place in places} == {editor.uri("train.py")}
    assert {LEAK_LINE + 1, LEAK_LINE + 3} <= {place.range.start.line for place in places}


async def test_findings_follow_edits_and_are_cleared_on_close(editor):
    assert await editor.open("train.py", CLEAN) == []
    assert codes(await editor.change("train.py", LEAKY)) == ["SPL101"]
    editor.close("train.py")
    await editor.shows("train.py")


async def test_a_burst_of_edits_ends_with_the_last(editor):
    await editor.open("train.py", CLEAN)
    for blank_lines in range(50):
        editor.send("train.py", "\n" * blank_lines + LEAKY)
    [shown] = await editor.until("train.py")
    assert shown.range.start.line == LEAK_LINE + 49


async def test_a_version_is_sent_only_once_it_has_been_checked(editor):
    await editor.open("other.py", LEAKY)
    await editor.open("train.py", CLEAN)
    editor.send("train.py", LEAKY)
    editor.close("other.py")  # Which is published at once.
    await editor.shows("train.py", "SPL101")
    assert [codes(sent.diagnostics) for sent in editor.history("train.py")] == [[], ["SPL101"]]


async def test_columns_count_utf_16_units(editor):
    [shown] = await editor.open("train.py", ASTRAL)
    assert shown.range == span(LEAK_LINE, 18, 18 + len(CALL))


async def test_a_client_without_capabilities_gets_utf_8_and_the_path_as_text(plain_editor):
    [shown] = await plain_editor.open("train.py", ASTRAL)
    assert shown.range == span(LEAK_LINE, 21, 21 + len(CALL))
    assert (shown.related_information, shown.code_description) == (None, None)
    assert f"\nline {LEAK_LINE + 2}: " in shown.message
    assert (await plain_editor.hover("train.py", LEAK_LINE, 21)).contents.kind == "plaintext"
    assert await plain_editor.hover("train.py", LEAK_LINE, 20) is None
    assert plain_editor.client.registered == []


@pytest.mark.parametrize(
    "text",
    [
        LEAKY.replace("\n", "\r\n"),
        LEAKY.replace("\n", "\r"),
        f"\ufeff{LEAKY}",
        LEAKY.replace("\n", "  # \u2028 \f \x85 \x1c\n", 1),
        LEAKY.replace("\n", "  # \ud800\n", 1),
        LEAKY.rstrip(),
    ],
    ids=["crlf", "cr", "bom", "unicode-breaks", "surrogate", "no-last-newline"],
)
async def test_lines_end_where_the_protocol_says(editor, text):
    assert [shown.range for shown in await editor.open("train.py", text)] == [LEAK]


@pytest.mark.parametrize("name", ["untitled:Untitled-1", "données 100%;#?.py", "no-suffix"])
async def test_any_name_will_do(editor, name):
    assert codes(await editor.open(name, LEAKY)) == ["SPL101"]


async def test_half_typed_code_leaves_the_finding_in_place(editor):
    typed = '(X := X.clip(-3, 3, name="x"))'
    await editor.open("train.py", LEAKY)
    for length in range(1, len(typed) + 1):
        await editor.change("train.py", "\n" + LEAKY.replace(SPLIT, f"{typed[:length]}\n{SPLIT}"))
    _, *later = editor.history("train.py")
    assert len(later) >= len(typed)
    for sent in later:
        [shown] = sent.diagnostics
        assert (shown.code, shown.range) == ("SPL101", span(LEAK_LINE + 1, 4, 4 + len(CALL)))


async def test_a_syntax_error_outlasts_a_pause_and_is_reported_on_save(editor):
    await editor.open("other.py", LEAKY)
    await editor.open("train.py", LEAKY)
    await editor.change("train.py", f"print(\n{LEAKY}")
    await editor.change("other.py", CLEAN)
    await editor.shows("other.py")  # The pause has come.
    await editor.actions("train.py", span(0, 0))
    [held] = await editor.shows("train.py", "SPL101")
    assert held.range.start.line == LEAK_LINE + 1
    editor.save("train.py")
    await editor.shows("train.py", "SPL001", "SPL101")
    await editor.change("train.py", CLEAN)
    await editor.shows("train.py")


async def test_a_finding_goes_with_its_line_even_in_broken_code(editor):
    await editor.open("train.py", LEAKY)
    assert await editor.change("train.py", LEAKY.replace(f"X = {CALL}\n", "") + "(") == []


@pytest.mark.parametrize(
    "line",
    [
        "z = " + "(" * 6000 + ")" * 6000,
        "z = X" + ".copy()" * 6000,
        "z = " + "-" * 50_000 + "1",
        'z = f"' + "{(" * 3000 + '"',
        "z = \0",
        'print "Python 2"',
        "z = 1\n" * 400_000,
    ],
    ids=["brackets", "calls", "signs", "f-string", "nul", "python-2", "size"],
)
async def test_no_input_ends_the_server(editor, line):
    assert codes(await editor.open("hard.py", f"{LEAKY}{line}\n")) == ["SPL001"]
    assert codes(await editor.open("train.py", LEAKY)) == ["SPL101"]


async def test_deep_code_within_the_limits_is_analysed(editor):
    deep = f"z = {' + '.join(['1'] * 1500)}\nw = {'[' * 150}{']' * 150}\n"
    assert codes(await editor.open("train.py", LEAKY + deep)) == ["SPL101"]


async def test_messages_about_unknown_documents_are_passed_over(editor):
    editor.send("never-opened.py", LEAKY)
    editor.save("never-opened.py")
    editor.change_notebook("never-opened.ipynb")
    assert await editor.hover("never-opened.py", 0, 0) is None
    assert await editor.actions("never-opened.py", span(0, 0)) == []
    await editor.open("train.py", LEAKY)
    assert await editor.hover("train.py", 10**6, 10**6) is None


async def test_a_cause_in_a_closed_module_shows_at_the_call(editor, write):
    helper = write("helper.py", HELPER.replace("return", 'note = "😀"; return'))
    [shown] = await editor.open("train.py", CALLER)
    assert shown.range == span(LEAK_LINE, 4, 16)
    assert "(helper.py, line 7)" in shown.message
    cause = shown.related_information[0].location
    assert cause == types.Location(helper.as_uri(), span(6, 24, 24 + len(CALL)))


async def test_the_unsaved_buffer_of_a_module_stands_in_for_its_file(editor, write):
    clean = HELPER.replace(CALL, "table")
    write("helper.py", clean)
    assert await editor.open("train.py", CALLER) == []
    await editor.open("helper.py", clean)
    await editor.change("helper.py", HELPER)
    await editor.shows("train.py", "SPL101")
    [shown] = await editor.shows("helper.py", "SPL101")
    assert shown.range == span(6, 11, 11 + len(CALL))
    editor.close("helper.py")
    await editor.shows("train.py")


async def test_a_module_that_was_never_saved_is_found(editor):
    await editor.open("train.py", CALLER)
    await editor.open("helper.py", HELPER)
    await editor.shows("train.py", "SPL101")


async def test_a_half_typed_module_keeps_its_callers_findings(editor, write):
    write("helper.py", HELPER)
    await editor.open("train.py", CALLER)
    await editor.open("helper.py", HELPER)
    await editor.change("helper.py", f"def draft(\n{HELPER}")
    editor.save("helper.py")
    _, held = await editor.shows("helper.py", "SPL001", "SPL101")
    await editor.actions("train.py", span(0, 0))
    assert held.range.start.line == 7
    assert all(codes(sent.diagnostics) == ["SPL101"] for sent in editor.history("train.py"))


async def test_a_module_that_changes_on_disk_is_read_again(editor, write):
    write("helper.py", HELPER)
    await editor.open("train.py", CALLER)
    watched(editor, write("helper.py", HELPER.replace(CALL, "table")))
    await editor.shows("train.py")


async def test_configuration_is_reloaded(editor, write):
    [registration] = editor.client.registered[0].registrations
    assert {"globPattern": "**/*.toml"} in registration.register_options["watchers"]
    await editor.open("train.py", LEAKY)
    watched(editor, write("pyproject.toml", '[tool.splitlint]\nignore = ["SPL101"]\n'))
    await editor.shows("train.py")
    watched(editor, write("pyproject.toml", "[tool.splitlint]\nignor = []\n"))
    [shown] = await editor.shows("train.py", "SPL001")
    assert "pyproject.toml" in shown.message and "`ignore`" in shown.message
    write("pyproject.toml", "")  # A client that watches nothing.
    assert "SPL101" in codes(await editor.change("train.py", f"{LEAKY}\n"))


async def test_excluded_files_and_installed_libraries_get_no_findings(editor, write):
    write("splitlint.toml", 'exclude = ["drafts"]\n')
    assert await editor.open("drafts/train.py", LEAKY) == []
    assert await editor.open("env/site-packages/train.py", LEAKY) == []


async def test_hover_explains_the_rule(editor):
    await editor.open("train.py", f"{LEAKY}z = 1  # splitlint: ignore[spl301]\n")
    over_finding, over_comment, elsewhere = await asyncio.gather(
        editor.hover("train.py", LEAK_LINE, 10),
        editor.hover("train.py", LEAK_LINE + 4, 28),
        editor.hover("train.py", 0, 3),
    )
    assert over_finding.contents.kind == "markdown"
    assert over_finding.contents.value.startswith("**SPL101 fit-before-split**\n\n")
    assert "```" not in over_finding.contents.value
    assert over_comment.contents.value.startswith("**SPL301 ")
    assert elsewhere is None

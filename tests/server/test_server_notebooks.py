import pytest
from editing import CALL, CALLER, FIT, HELPER, IMPORTS, LOAD, SCORE, SPLIT, codes, span

pytestmark = pytest.mark.asyncio(loop_scope="session")

NAME = "study.ipynb"
CELLS = (("markdown", "# Prices ("), f"%matplotlib inline\n{IMPORTS}{LOAD}", FIT, SPLIT + SCORE)


async def test_findings_are_published_for_their_cell(editor):
    assert editor.client.offered.notebook_document_sync.save
    prose, imports, fit, score = await editor.open_notebook(NAME, *CELLS)
    [shown] = await editor.until(fit)
    assert shown.range == span(1, 4, 4 + len(CALL))
    assert score in {related.location.uri for related in shown.related_information}
    assert [await editor.until(cell) for cell in (prose, imports, score)] == [[], [], []]
    editor.close_notebook(NAME)
    await editor.shows(fit)


async def test_cells_in_other_languages_are_left_out(editor):
    *_, query = await editor.open_notebook(NAME, *CELLS, ("sql", "SELECT * FROM houses"))
    assert await editor.until(query) == []


async def test_ranged_changes_count_lines_and_units_as_the_protocol_does(editor):
    cells = (CELLS[1], f"# \u2028 \f\n{FIT}".replace("X =", 'n = "😀"; X ='), CELLS[3])
    _, fit, _ = await editor.open_notebook(NAME, *cells)
    [shown] = await editor.type_in_cell(NAME, fit, span(2, 10), "m = 1; ")
    assert shown.range == span(2, 21, 21 + len(CALL))
    await editor.type_in_cell(NAME, fit, shown.range, "table")
    await editor.shows(fit)


async def test_cells_are_inserted_moved_and_deleted(editor):
    _, _, fit, score = await editor.open_notebook(NAME, *CELLS)
    added = editor.item("cell:added", "size = 3")
    editor.splice(NAME, 0, 0, [added.uri], opened=[added])
    assert await editor.until(added.uri) == []
    assert codes(await editor.until(fit)) == ["SPL101"]
    editor.splice(NAME, 3, 2, [score, fit])
    await editor.shows(fit)
    editor.splice(NAME, 3, 2, [fit, score])
    await editor.shows(fit, "SPL101")
    editor.splice(NAME, 3, 1, closed=[fit])
    await editor.shows(fit)


async def test_a_half_typed_cell_holds_findings_until_work_moves_elsewhere(editor):
    _, _, fit, score = await editor.open_notebook(NAME, *CELLS)
    assert await editor.type_in_cell(NAME, score, span(0, 0), "(") == []
    assert codes(await editor.until(fit)) == ["SPL101"]
    await editor.type_in_cell(NAME, fit, span(2, 0), "size = 3")
    await editor.shows(score, "SPL001")
    await editor.shows(fit)


async def test_the_same_notebook_open_as_json_changes_nothing(editor):
    _, _, fit, _ = await editor.open_notebook(NAME, *CELLS)
    editor.send(NAME, '{"cells": []}')
    editor.close(NAME)
    assert codes(await editor.type_in_cell(NAME, fit, span(0, 0), "\n")) == ["SPL101"]


async def test_jupyterlabs_script_of_a_notebook_finds_the_modules_beside_it(editor, write):
    write("work/helper.py", HELPER)
    shown = await editor.open(f".virtual_documents/work/{NAME}", CALLER)
    assert codes(shown) == ["SPL101"]


async def test_a_cell_that_changes_only_its_kind(editor):
    _, _, fit, _ = await editor.open_notebook(NAME, *CELLS)
    editor.change_notebook(NAME, data=[editor.cell(fit, "markdown")])
    await editor.shows(fit)
    editor.change_notebook(NAME, data=[editor.cell(fit)])
    await editor.shows(fit, "SPL101")


@pytest.mark.parametrize(("title", "code"), [("# Forecasting", "SPL301"), ("# Homes", "SPL004")])
async def test_a_heading_is_evidence_as_for_the_command(editor, title, code):
    dated = 'table["month"] = pd.to_datetime(table["date"]).dt.month\nX = table[["month"]]\n'
    cells = (("markdown", title), IMPORTS + LOAD + dated, SPLIT + SCORE)
    *_, score = await editor.open_notebook(NAME, *cells)
    assert codes(await editor.until(score)) == [code]

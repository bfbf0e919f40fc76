"""The HTML page, in a real browser."""

from itertools import combinations

import pytest
from playwright.sync_api import expect, sync_playwright

from splitlint.audit.formats import html
from splitlint.audit.run import audit_files
from splitlint.config.resolver import Resolver
from splitlint.engine.originals import Originals

LEAKY = """
    df = pd.read_csv("rows.csv")
    X, y = df[["a", "b"]], df["price"]
    scaler = StandardScaler()
    X = scaler.fit_transform(X)
    X_train, X_test, y_train, y_test = train_test_split(X, y)
    Ridge().fit(X_train, y_train).score(X_test, y_test)
"""
BRANCHING = """
    X_fit, X_val, y_fit, y_val = train_test_split(X_train, y_train)
    Ridge().fit(X_fit, y_fit).score(X_val, y_val)
    cross_val_score(make_pipeline(StandardScaler(), Ridge()), X_train, y_train)
    GridSearchCV(Ridge(), {}).fit(X, y).score(X_test, y_test)
"""


@pytest.fixture(scope="module")
def browser(require):
    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic"]
        yield playwright.chromium.launch(executable_path=require("chromium"), args=flags)


@pytest.fixture
def show(browser, tmp_path, monkeypatch):
    """Opens the audit of the folder's scripts. It must ask for nothing, and cause no complaint."""
    monkeypatch.chdir(tmp_path)
    page, events, file = browser.new_page(), [], tmp_path / "audit.html"
    page.on("request", lambda request: events.append(request.url))
    page.on("console", lambda message: events.append(message.text))

    def open_page():
        audit = audit_files(list(tmp_path.glob("*.py")), Resolver().settings_for)
        file.write_text(html.render(audit, Originals()), encoding="utf-8")
        page.goto(file.as_uri())
        return page

    yield open_page
    page.close()
    assert events == [file.as_uri()]


def test_markup_stays_text(show, marked_up):
    path, column = marked_up
    page = show()
    assert page.locator("script, img, iframe, [onerror], a:not([href^='#'])").count() == 0
    assert page.locator(".file h3 .path").all_inner_texts() == [path.name, "plain.py"]
    text = page.locator("body").text_content()
    assert column in text
    assert "# </code></style><script>alert(1)</script> \\u202e" in text
    assert "<i>|data.csv" in page.locator(".node.source").first.text_content()


def test_each_node_leads_to_its_lines(show, script):
    script(LEAKY)
    page = show()
    marked = {}
    for node in page.locator(".node").all():
        node.click()
        marked[node.get_attribute("class").split()[1]] = page.inner_text(".panel:visible mark")
        page.click(".panel:visible .close")
        assert page.locator(".panel:visible").count() == 0
    assert marked == {
        "source": 'pd.read_csv("rows.csv")',
        "step": "scaler.fit_transform(X)",
        "split": "train_test_split(X, y)",
        "model": "Ridge().fit(X_train, y_train)",
        "score": "Ridge().fit(X_train, y_train).score(X_test, y_test)",
    }


def test_a_leak_shows_without_colour(show, script):
    script(LEAKY)
    page = show()
    width = "edge => parseFloat(getComputedStyle(edge).strokeWidth)"
    thick, thin = (page.locator(s).first.evaluate(width) for s in (".leaks", ".edge:not(.leaks)"))
    assert thick > 2 * thin
    assert "leaking" in page.locator(".node.step").text_content()


def test_themes_follow_the_system_and_the_switch(show, script):
    script(LEAKY)
    page = show()

    def is_dark():
        color = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return int(color.removeprefix("rgb(").partition(",")[0]) < 128

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.check("#light")
    assert not is_dark()


def test_boxes_do_not_overlap_and_the_page_fits_a_phone(show, script):
    script(LEAKY + BRANCHING)
    page = show()
    boxes = [rect.bounding_box() for rect in page.locator(".node").all()]
    assert len(boxes) > 10
    for a, b in combinations(boxes, 2):
        assert abs(a["x"] - b["x"]) >= a["width"] or abs(a["y"] - b["y"]) >= a["height"]
    page.set_viewport_size({"width": 380, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


def test_a_leaking_node_shows_the_diff_that_fix_applies(show, script, splitlint):
    path = script(LEAKY)
    page, before = show(), path.read_text()
    page.click(".node.step")
    old, new = (
        "\n".join(page.locator(f".panel:visible :is(.kept, {side}) code").all_inner_texts())
        for side in (".removed", ".added")
    )
    splitlint("check", "--fix")
    assert old != new
    assert path.read_text() == before.replace(old, new)


@pytest.mark.parametrize(("width", "height"), [(1280, 720), (375, 667)])
def test_the_first_screen_says_what_to_do(show, script, tmp_path, width, height):
    script(LEAKY + BRANCHING)
    page = show()
    page.set_viewport_size({"width": width, "height": height})
    expected = {
        "h1": tmp_path.name,
        ".headline": "spoiled by a leak",
        ".first li": "train.py, line",
    }
    for selector, words in expected.items():
        first = page.locator(selector).first
        box = first.bounding_box()
        assert words in first.inner_text()
        assert box["y"] + box["height"] < height
    for node in page.locator(".node.leaking").all():
        box = node.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= width


def test_each_link_shows_its_target(show, script):
    script(LEAKY + BRANCHING)
    script(LEAKY.replace("scaler.fit_transform", "acme.tidy") + "    import acme", name="other.py")
    page = show()
    targets = set(page.eval_on_selector_all("a", "all => all.map(a => a.hash)"))
    assert {"#SPL101", "#todo-1", "#group-2", "#top"} < targets
    for target in sorted(targets):
        page.evaluate("hash => { location.hash = hash }", target)
        expect(page.locator(target)).to_be_in_viewport()


def test_a_panel_works_by_keyboard(show, script):
    script(LEAKY)
    page = show()
    page.focus(".node.source")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert "Split first" in page.inner_text(".panel:visible")
    expect(page.locator(".panel:visible .close")).to_be_focused()
    page.keyboard.press("Escape")
    assert page.locator(".panel:visible").count() == 0
    expect(page.locator(".node.step")).to_be_focused()


def test_each_leaking_box_says_what_to_do(show, script):
    script(LEAKY + BRANCHING)
    page = show()
    panels = page.locator(".node.leaking + .panel").all()
    assert len(panels) > 2
    assert all(panel.locator(".remedy").count() for panel in panels)


def test_every_answer_is_printed(show, script):
    script(LEAKY + BRANCHING)
    script(LEAKY, name="other.py")
    page = show()
    hidden = "all => all.filter(e => !e.checkVisibility()).length"
    answers = "dd .point, .todo .paste, .todo .source, .node"
    assert page.eval_on_selector_all(answers, hidden) > 0
    page.emulate_media(media="print")
    assert page.eval_on_selector_all(answers, hidden) == 0
    smallest = "all => Math.min(...all.map(e => parseFloat(getComputedStyle(e).fontSize)))"
    assert page.eval_on_selector_all(".node *, dd p", smallest) >= 11

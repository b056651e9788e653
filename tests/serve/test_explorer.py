"""The explorer in Chromium."""

import pytest

from tests.browser import browser_page
from tests.serve import world
from tests.serve.world import fact_about


@pytest.fixture(scope="module")
def browser(program, web):
    with browser_page(program, base_url=str(web.base_url)) as page:
        yield page


@pytest.fixture
def page(browser, web):
    """Whatever a test visits, nothing may be fetched from elsewhere, run, or be refused by the page's own policy."""
    faults = []
    listeners = {
        "request": lambda request: request.url.startswith(str(web.base_url)) or faults.append(request.url),
        "console": lambda message: "Content Security Policy" in message.text and faults.append(message.text),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
    }
    for event, listener in listeners.items():
        browser.on(event, listener)
    browser.set_viewport_size({"width": 1280, "height": 800})
    yield browser
    for event, listener in listeners.items():
        browser.remove_listener(event, listener)
    assert faults == []


def tab_to(page, text):
    for _ in range(60):
        page.keyboard.press("Tab")
        if text in page.evaluate("document.activeElement.textContent"):
            return
    pytest.fail(f"Tab never reaches {text!r}")


def press_enter(page):
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_from_a_search_to_a_highlighted_quote_by_keyboard_alone(page):
    page.goto("/")
    tab_to(page, "north")
    press_enter(page)
    page.locator("input[name=q]:focus").wait_for()
    page.keyboard.type("복숭아")
    press_enter(page)
    tab_to(page, "박서연 is allergic to 복숭아")
    press_enter(page)
    assert page.locator("mark").all_text_contents() == [world.KOREAN_QUOTE]
    assert page.locator(".source").text_content() == world.KOREAN_BEFORE + world.KOREAN_QUOTE + world.KOREAN_AFTER
    tab_to(page, "chat / k1")
    press_enter(page)
    assert page.locator("mark#quote").text_content() == world.KOREAN_QUOTE
    assert page.title() == "Episode · citegraph"


def test_a_fact_shows_its_tags_policies_and_end(page, clinics):
    page.goto(f"/facts/{fact_about(clinics, 'biopsy').fact_id}")
    parents = [" ".join(text.split()) for text in page.locator("#tags li").all_text_contents()]
    assert parents == ["ehr / n2 kind=ehr verified=true", "chat / c2 kind=chat verified=false"]
    assert page.locator("#policies .badge").all_text_contents() == ["fails"]
    assert "with 1 of 2" in page.inner_text("#policies")
    assert "2 independent sources" in page.inner_text("#weights")
    page.goto(f"/facts/{fact_about(clinics, 'Ghent').fact_id}")
    assert page.locator(".evidence.ends mark").all_text_contents() == ["We settled in Porto."]


def test_a_long_episode_is_shown_as_a_window(page, clinics):
    page.goto(f"/facts/{fact_about(clinics, 'bees').fact_id}")
    assert page.locator("mark").text_content() == world.BURIED
    assert len(page.locator(".source").text_content()) < 1000
    page.locator(".evidence a").click()
    assert page.locator("mark#quote").text_content() == world.BURIED
    assert len(page.content()) < len(world.LONG_NOTE) / 10
    page.get_by_text("Later text").click()
    assert "Still nothing." in page.locator(".source").text_content()
    assert world.BURIED not in page.locator(".source").text_content()


def test_many_quotes_are_paged(page, clinics):
    page.goto(f"/facts/{fact_about(clinics, 'caves').fact_id}")
    quotes = page.locator("mark").all_text_contents()
    for number in (2, 3):
        page.get_by_text("Later quotes").click()
        page.get_by_text(f"Page {number} of 3").wait_for()
        quotes += page.locator("mark").all_text_contents()
    assert len(quotes) == len(set(quotes)) == world.ECHOES


def test_the_picture_of_a_hub_is_bounded_keeps_the_allergy_and_takes_focus(page, clinics):
    page.goto(f"/entities/{fact_about(clinics, 'zinc').subject_id}")
    assert page.locator("svg.wide .node").count() == 16
    assert f"16 of the {world.HUB_FACTS + 1} facts" in page.inner_text(".picture figcaption")
    tab_to(page, "Hub is allergic to zinc")
    assert page.evaluate("document.activeElement.closest('svg').classList.value") == "wide"
    press_enter(page)
    assert page.inner_text("h1") == "Hub is allergic to zinc"


def test_the_switcher_changes_what_is_searched(page):
    page.goto("/?namespace=north&q=Zebulon")
    assert page.locator(".empty h3").text_content() == "Nothing matches"
    page.locator(".switcher summary").click()
    page.get_by_role("link", name="south").click()
    assert "Zebulon Rook" in page.locator(".card h3").text_content()


def test_a_mistake_in_a_filter_keeps_the_form(page):
    page.goto("/?namespace=north&q=latex&tag=verified&status=&at=")
    assert "KEY=VALUE" in page.get_by_role("alert").text_content()
    page.get_by_label("Tags").fill("verified=true")
    press_enter(page)
    assert "is allergic to latex" in page.locator(".card h3").first.text_content()
    assert "not allergic" not in "".join(page.locator(".card h3").all_text_contents())


def test_every_page_fits_a_phone_and_keeps_text_as_text(page, clinics):
    marked_up = fact_about(clinics, world.SCRIPT)
    searches = [f"/?namespace=north&q=onerror+script&over={over}" for over in ("facts", "entities", "episodes")]
    theirs = [
        *searches,
        f"/?namespace=north&around={marked_up.subject_id}",
        f"/facts/{marked_up.fact_id}",
        f"/entities/{marked_up.subject_id}",
        f"/episodes/{marked_up.citations[0].episode_id}",
        f"/?namespace={world.MARKUP}",
    ]
    ours = ["/?namespace=north", "/namespaces", "/disputes", "/receipts", "/docs", "/entities/none"]
    page.set_viewport_size({"width": 340, "height": 700})
    for path in [*theirs, *ours, f"/entities/{fact_about(clinics, 'latex').subject_id}"]:
        assert page.goto(path).status in (200, 404), path
        assert page.locator("script, main img, [onerror]").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") == 340, path
        assert page.locator("h1").count() == 1, path
        assert path not in theirs or world.MARKUP in page.inner_text("main"), path


def test_disputes_show_both_sides_and_tell_namesakes_apart(page):
    page.goto("/disputes?namespace=north")
    assert page.locator(".card h3 a").all_text_contents() == [
        "Ines Rook is allergic to latex",
        "Ines Rook is not allergic to latex",
    ]
    assert "has_mrn=52" in page.inner_text("main")

"""The explorer in Chromium."""

import shlex

import pytest
from click.testing import CliRunner

from citegraph.cli import cli
from tests.browser import browser_page
from tests.serve import world
from tests.serve.conftest import serving
from tests.serve.proxy import tls_proxy
from tests.serve.world import INES, fact_about
from tests.support import Clinic, episode, triple


@pytest.fixture(scope="module")
def browser(program, web):
    with browser_page(program, base_url=str(web.base_url), ignore_https_errors=True) as page:
        page.goto(web.printed)
        yield page


@pytest.fixture
def page(browser):
    """Whatever a test visits, nothing may be fetched from elsewhere, run, or be refused by the page's own policy."""
    faults = []
    listeners = {
        "request": lambda request: "://127.0.0.1:" in request.url or faults.append(request.url),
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


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def follow(page, link):
    with page.expect_navigation():
        (page.get_by_role("link", name=link) if isinstance(link, str) else link).first.click()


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
    tab_to(page, "batch-1.jsonl")
    press_enter(page)
    assert page.locator("mark#quote").text_content() == world.KOREAN_QUOTE
    assert page.title() == "Episode · citegraph"


def test_a_fact_shows_its_tags_policies_and_end(page, clinics):
    page.goto(f"/facts/{fact_about(clinics, 'biopsy').fact_id}")
    assert texts(page, "#tags li") == ["batch-1.jsonl kind=ehr verified=true", "batch-1.jsonl kind=chat verified=false"]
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


def test_one_box_gives_facts_and_passages_and_nothing_where_nothing_fits(page):
    page.goto("/?namespace=north&q=Is+Ines+allergic+to+penicillin%3F")
    assert texts(page, "#facts h3")[0] == "Ines Rook is allergic to penicillin current"
    assert "I am allergic to penicillin, sadly." in texts(page, "#episodes blockquote")
    assert "lives in" not in page.inner_text("#facts")
    page.goto("/?namespace=north&q=What+did+Ines+research%3F")
    assert texts(page, "#facts h3") == []
    assert texts(page, "#episodes blockquote") == [world.UNREAD]
    page.goto("/?namespace=north&q=Ines+xqzv")
    assert texts(page, "main h3") == ["Nothing fits"]
    follow(page, "Show the nearest anyway")
    assert INES in page.inner_text("#facts")


def test_a_filter_applies_to_an_empty_box_and_a_hit_keeps_its_date(page):
    page.goto("/?namespace=north")
    page.get_by_label("Status").select_option("ended")
    follow(page, page.get_by_role("button", name="Search"))
    assert texts(page, "#facts h3") == ["Ines Rook lives in Ghent ended"]
    page.goto("/?namespace=north&at=2023-06-01")
    assert texts(page, "#facts h3") == ["Ines Rook lives in Ghent current"]
    follow(page, "Ines Rook lives in Ghent")
    assert (texts(page, ".heading .badge"), "2023-06-01" in page.inner_text(".as-of")) == (["current"], True)
    follow(page, page.locator(".heading").get_by_role("link", name=INES))
    assert page.locator(".timeline > li").count() == 1
    follow(page, "Show them as of now")
    assert "Porto" in page.inner_text(".timeline")


def test_a_turn_leads_to_its_conversation_and_its_speaker(page):
    page.goto("/?namespace=north&q=ferry+timetable+12")
    follow(page, f"#harbour, {world.DAY}")
    assert page.inner_text("h1") == f"#harbour, {world.DAY}"
    assert texts(page, ".thread blockquote") == [f"Ferry timetable {number}" for number in range(2, 23)]
    assert texts(page, "[aria-current].turn blockquote") == ["Ferry timetable 12"]
    follow(page, "later turns")
    assert texts(page, ".thread .gave") == ["Oda Brink lives in Bergen"]
    follow(page, page.locator("#turn .speaker"))
    assert page.inner_text("h1") == "Ravi Nair"
    assert texts(page, "#named blockquote") == ["I live in Bergen. Ask Ravi Nair."]
    follow(page, "all 25 episodes")
    assert len(texts(page, "#said blockquote")) == 25
    page.go_back()
    follow(page, "Search around it")
    follow(page, page.locator("#episodes").get_by_role("link", name="Show more"))
    assert texts(page, "#episodes .speaker").count("Ravi Nair") == 25


def test_a_source_goes_by_its_subject_and_a_speaker_with_no_entity_has_a_page(page):
    page.goto("/?namespace=north&q=dredger")
    assert {"Mooring fees", "Re: Mooring fees"} <= set(texts(page, "#episodes .meta a"))
    assert "@" not in page.inner_text("#episodes")
    follow(page, "Front desk")
    assert (page.inner_text("h1"), texts(page, "#said blockquote")) == ("Front desk", ["The dredger is late."])


def test_the_home_page_shows_a_namespace_at_a_glance(page):
    page.goto("/?namespace=north")
    assert texts(page, "#people li")[:2] == ["Hub 121 facts", "Ravi Nair 0 facts, 25 turns"]
    assert "2024-07-01: 45 episodes, 45 with facts" in texts(page, "#activity title")
    assert "passages" in page.inner_text("#coverage")
    follow(page, page.locator(".topic h3 a", has_text=INES))
    assert "penicillin" in page.inner_text("#members")
    assert "allergic to penicillin" in texts(page, ".card blockquote")


def test_one_namespace_at_a_time_and_switching_keeps_the_query(page):
    page.goto("/?namespace=north&q=Zebulon")
    assert texts(page, "main h3") == ["Nothing fits"]
    page.locator(".switcher summary").click()
    follow(page, "south")
    assert (page.input_value("[name=q]"), "Zebulon Rook" in page.inner_text("#facts")) == ("Zebulon", True)
    for path in ("/disputes", "/receipts", "/topics"):
        page.goto(path)
        assert page.inner_text("h1") == "Choose a namespace"
        follow(page, page.locator("main").get_by_role("link", name="south"))
        assert (page.inner_text("h1").lower(), INES in page.inner_text("main")) == (path[1:], False)
    assert page.goto("/facts/none?namespace=south").status == 404
    follow(page, "Start a search")
    assert "south" in page.inner_text(".switcher summary")


def test_a_denial_says_whose_answer_holds(page, clinics):
    (denial,) = (fact for fact in clinics.graph.facts(object="latex", namespace="north") if fact.negated)
    page.goto(f"/facts/{denial.fact_id}")
    assert texts(page, "#policies .spread") == ["allergy for Ines Rook and latex holds by another fact"]
    assert page.locator("#policies .holds").count() == 0


def test_a_mistake_in_a_filter_keeps_the_form(page):
    page.goto("/?namespace=north&q=latex&tag=verified&status=&at=")
    assert "KEY=VALUE" in page.get_by_role("alert").text_content()
    page.get_by_label("Tags").fill("verified=true")
    press_enter(page)
    assert "is allergic to latex" in page.locator(".card h3").first.text_content()
    assert "not allergic" not in "".join(page.locator(".card h3").all_text_contents())


def test_every_page_fits_a_phone_and_keeps_text_as_text(page, clinics):
    marked_up = fact_about(clinics, world.SCRIPT)
    searches = [f"/?namespace=north&q=onerror+script&over={over}" for over in ("", "entities")]
    theirs = [
        *searches,
        f"/?namespace=north&around={marked_up.subject_id}",
        f"/facts/{marked_up.fact_id}",
        f"/entities/{marked_up.subject_id}",
        f"/episodes/{marked_up.citations[0].episode_id}",
        f"/episodes/{marked_up.citations[0].episode_id}/speaker",
        f"/entities/{marked_up.subject_id}/episodes",
        f"/?namespace={world.MARKUP}",
    ]
    paths = ["", "namespaces", "disputes", "receipts", "docs", "entities/none", "topics"]
    paths.append(f"topics/{clinics.graph.topics(namespace='north')[0].topic_id}")
    ours = [f"/{path}?namespace=north" for path in paths]
    page.set_viewport_size({"width": 340, "height": 700})
    for path in [*theirs, *ours, f"/entities/{fact_about(clinics, 'latex').subject_id}"]:
        assert page.goto(path).status in (200, 404), path
        assert page.locator("script, main img, [onerror]").count() == 0, path
        assert page.evaluate("document.documentElement.scrollWidth") == 340, path
        assert page.locator("h1").count() == 1, path
        assert path not in theirs or world.MARKUP in page.inner_text("main"), path


@pytest.mark.filterwarnings("ignore:coroutine")  # Dagster's event loop meets Playwright's.
def test_a_review_from_its_page_to_its_receipt_behind_a_tls_proxy(page, tmp_path):
    clinic = Clinic(tmp_path / "a folder", world.CONFIG)
    clinic.build(
        world.north("n", "2024-01-01", "ehr", triple(INES, "allergic_to", "latex"), content="Latex: rash."),
        world.north(
            "c", "2024-02-01", "chat", triple(INES, "allergic_to", "latex", negated=True), content="Not latex."
        ),
        world.north("t1", "2024-03-01", "ehr", triple("Tom Vale", "has_mrn", "17"), content="Admitted."),
        world.north("t2", "2024-03-02", "ehr", triple("Tom Vale", "has_mrn", "52"), content="Discharged."),
        world.north("t3", "2024-03-03", "chat", triple("Tom Vale", "likes", "chess"), content="Chess?"),
        *(
            episode(id, None, content=id, namespace=name)
            for id, name in [("a", "south"), ("b", "south"), ("z", "east")]
        ),
    )
    clinic.erase(episodes=["a"], reference="SOUTH-1")
    clinic.erase(namespace="east", reference="EAST-1")
    with serving(clinic) as web, tls_proxy(web.base_url.port, tmp_path) as site:
        assert page.request.get(f"{site}/api/namespaces").status == 401
        page.goto(web.printed.replace(str(web.base_url).rstrip("/"), site) + "&namespace=north")
        assert page.url == f"{site}/?namespace=north"
        assert [cookie["httpOnly"] for cookie in page.context.cookies(site) if cookie["secure"]] == [True]

        follow(page, "Disputes")
        assert page.locator("#conflicts .card").count() == 1
        assert texts(page, "#conflicts blockquote") == ["Latex: rash.", "Not latex."]
        assert texts(page, "#conflicts .tag") == ["kind=ehr", "verified=true", "kind=chat", "verified=false"]
        assert sorted(texts(page, "#look-alikes blockquote")) == ["Admitted.", "Chess?", "Chess?", "Discharged."]
        assert "has_mrn=52" in page.inner_text("#look-alikes")
        _, _, _, wrong, merge, split, _, _ = (shlex.split(each) for each in texts(page, ".commands code"))
        assert (wrong[3], split[1], split[2:]) == ("--false", "split", merge[2:])
        for command in (wrong, merge):
            assert CliRunner().invoke(cli, command[1:]).exit_code == 0

        ends = {page.goto(f"{site}/entities/{each}").url for each in merge[2:4]}
        assert (len(ends), page.inner_text("h1"), page.url.startswith(site)) == (1, "Tom Vale", True)
        page.goto(f"{site}/entities/{fact_about(clinic, 'latex').subject_id}")
        assert [row.locator("blockquote").count() for row in page.locator(".timeline > li").all()] == [1] * 5
        assert sorted(texts(page, ".timeline > .disputed blockquote")) == ["Latex: rash.", "Not latex."]

        follow(page, "Receipts")
        assert texts(page, "main h3") == ["No receipts here"]
        page.goto(f"{site}/receipts?namespace=south")
        assert ("SOUTH-1" in page.inner_text("main"), "EAST-1" in page.inner_text("main")) == (True, False)
        follow(page, "1 receipt of no namespace")
        assert ("SOUTH-1" in page.inner_text("main"), "EAST-1" in page.inner_text("main")) == (False, True)
    with clinic.store.session() as session:
        assert session.column("SELECT namespace_key FROM receipt_namespaces") == [session.key_of("south")]

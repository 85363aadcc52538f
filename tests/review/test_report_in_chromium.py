"""The report in a real browser. `.ci/browser` installs what this needs."""

import pytest

from browsers import chromium, needs_chromium
from clincoref.cli.main import main
from clincoref.review.report import page_name
from patient_records import record, resolved

pytestmark = needs_chromium

MARKUP = '</div><script>window.ran = true</script><img src="x.png" onerror="window.ran = true"> {{ 7 * 7 }}'
PATIENT = '"><script>window.ran = true</script>'
FIRST = f"She has a left breast mass. The mass is firm. Her sister drove, and her sister agrees.\n\n{MARKUP}"
SECOND = "The left breast mass is 2 cm."


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    notes = {"<b>a.xmi": resolved(FIRST, PATIENT, "2024-01-05"), "b.xmi": resolved(SECOND, PATIENT, "2024-03-20")}
    assert main(["report", str(record(folder / "in", notes)), str(folder / "out")]) == 0
    return folder / "out"


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, site):
    """The first note's page. Whatever a test does there, nothing may be fetched, run or complained of."""
    page, trouble = browser.new_page(), []
    page.set_default_timeout(15_000)
    page.on("request", lambda request: request.is_navigation_request() or trouble.append(request.url))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("pageerror", trouble.append)
    page.goto((site / page_name("note", "<b>a.xmi")).as_uri())
    yield page
    assert page.evaluate("window.ran") is None
    assert trouble == []
    page.close()


def related(page):
    return page.locator("#text .related").all_text_contents()


def test_markup_in_a_note_or_a_name_stays_text(page):
    assert page.text_content("#text") == FIRST
    assert page.text_content("h1") == "<b>a.xmi"
    page.click("text=All notes")
    page.get_by_role("link", name=PATIENT).click()
    page.wait_for_selector("#timeline")
    assert page.text_content("h1") == f"Patient {PATIENT}"


def test_a_click_shows_the_chain_and_why(page):
    page.locator("#text .mark", has_text="The mass").click()
    assert related(page) == ["a left breast mass", "The mass"]
    details = page.inner_text("#details")
    assert all(words in details for words in ("same head", "confidence", "problem", "affirmed"))


def test_a_nested_mention_can_be_chosen(page):
    page.locator("#text .mark .mark", has_text="Her").first.click()
    assert related(page) == ["She", "Her", "her"]


def test_the_keyboard_is_enough(page):
    for _ in range(page.locator("nav a").count() + 2):  # the links, "She", and then the mass
        page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.text_content(".chosen") == "a left breast mass"
    page.keyboard.press("ArrowRight")
    assert page.text_content(":focus") == page.inner_text("#details h2:visible") == "The mass"
    page.keyboard.press("Escape")
    assert related(page) == []


def test_a_number_tells_chains_apart_without_colour(page):
    shown = "subs => subs.map(sub => [getComputedStyle(sub, '::after').content, sub.parentNode.dataset.chain])"
    numbers = page.eval_on_selector_all("#text sub", shown)
    assert len(numbers) == page.locator("#chains a").count() > 0
    assert all(content == f'"{chain}"' for content, chain in numbers)


def test_filtering_by_kind(page):
    page.select_option("#kind", "problem")
    assert page.locator("#chains li:visible a").all_text_contents() == ["a left breast mass", "The mass"]
    assert set(page.eval_on_selector_all("#text [tabindex='0']", "all => all.map(m => m.dataset.kind)")) == {"problem"}
    assert page.text_content("#text") == FIRST


def test_the_timeline_leads_to_the_mention_in_a_later_note(page):
    page.locator("#text .mark", has_text="The mass").click()
    page.click("#details a:visible")
    assert "2 cm" in page.inner_text("tr:target")
    assert page.locator("tr:target circle:visible").count() == 2
    page.click("tr:target li:has-text('2024-03-20') a")
    assert page.text_content(".chosen") == "The left breast mass"
    assert "Joined by" in page.inner_text("#details")

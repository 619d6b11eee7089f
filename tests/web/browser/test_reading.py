"""Finding a record and reading a long one, live and from a static site."""

from urllib.parse import urljoin

import pytest
from playwright.sync_api import expect

from dibs.web.site import build_site
from dibs.workspace.stores import Stores
from tests.support.browser import follow
from tests.support.rfds import rfds, start_site
from tests.support.tickets import put_ticket

DETAILS = "rfd/1000-use-queues/DETAILS.md"
SECTIONS = "".join(f"\n## Part {n}\n\n" + "A line of text.\n\n" * 30 for n in range(5))


@pytest.fixture(params=["live", "static"])
def page(request, work, open_page):
    start_site(work)
    rfds(work).new("Use queues", details=True)
    rfds(work).new("Drop cron")
    long = f"{SECTIONS}\nThe Walrus waits on Straße 9, 東京都. See T-0000001.\n"
    work.write(DETAILS, work.read(DETAILS) + long)
    put_ticket(work, "0000005", r"Feed the walrus with ask\_user")
    if request.param == "live":
        return open_page(request.getfixturevalue("api").url + "/rfd")
    build_site(Stores(work), "_site")
    return open_page((work.path / "_site/rfd/index.html").as_uri())


def test_one_search_finds_every_kind_with_its_passage(page):
    assert page.locator("script[src*='index/']").count() == 0
    page.keyboard.press("Control+k")
    box, names = page.get_by_role("combobox"), page.locator("#palette .name")
    for words, found in {
        "WALRUS": ["Feed the walrus with ask_user", "Gamma", "Use queues"],
        "oat": ["Buy milk"],
        "ask_user": ["Feed the walrus with ask_user"],
        "user_ask": [],
        "京都 strasse": ["Use queues"],
        "t-0000002": ["Beta"],
        "shop": ["Go to Shop", "Buy milk", "rent"],
        "walr wait": ["Use queues"],
    }.items():
        box.fill(words)
        expect(names).to_have_text(found)
    expect(page.locator("#palette .passage")).to_contain_text("The Walrus waits on Straße")
    expect(page.locator("#palette mark")).to_have_text(["Walr", "wait"])
    box.fill("drop cron")
    with page.expect_navigation():
        page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Drop cron")

    page.get_by_role("button", name="Find").click()
    page.keyboard.type("dark\n")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")
    follow(page.locator("#back"))
    page.get_by_label("Search the RFDs").fill("waits")
    expect(page.locator("#found .name")).to_have_text(["Use queues"])


def test_a_long_page_scrolls_by_key_keeps_its_place_and_its_contents_follow(page):
    follow(page.get_by_role("link", name="Use queues"))
    # Chromium drops a key that is pressed before it has shown the page.
    page.wait_for_function("() => performance.getEntriesByName('first-contentful-paint').length")
    page.keyboard.press("PageDown")
    page.wait_for_function("() => scrollY > 300")
    current = page.locator("#contents [aria-current]")
    page.locator("#contents").get_by_text("Part 2").click()
    expect(current).to_have_text("Part 2")
    expect(page.get_by_role("heading", name="Part 2")).to_be_in_viewport()
    link = page.locator(".prose").get_by_role("link", name="T-0000001")
    follow(link)
    page.go_back()
    expect(link).to_be_in_viewport()
    page.reload()
    expect(link).to_be_in_viewport()
    expect(current).not_to_have_text("Part 0")


def test_githubs_anchor_and_a_dark_diagram(visit, work):
    work.write("notes/Home/d.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>')
    work.write("notes/Home/n.md", f"![d](d.svg)\n{SECTIONS}")
    page = visit("/task/Home/n#part-3", color_scheme="dark")
    expect(page.get_by_role("heading", name="Part 3")).to_be_in_viewport()
    expect(page.locator(".prose img")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_at_phone_width_text_wraps_and_buttons_can_be_touched(visit, work):
    title = "A decision with a very long title that goes on well past the edge of any phone"
    start_site(work, title)
    put_ticket(work, "0000005", title, Label="ui", Team=title)
    page = visit("/rfd/1000", viewport={"width": 360, "height": 700})
    page.evaluate("dibs.refreshRegions()")
    expect(page.locator("#contents nav")).to_be_hidden()
    for path in ("/rfd", "/rfd/1000", "/ticket/T-0000005", "/overview", "/agenda"):
        page.goto(urljoin(page.url, path))
        cut = "all => all.filter((each) => each.scrollWidth > each.clientWidth + 1).length"
        assert page.locator("html, aside dl, .wide, .wide a, .title").evaluate_all(cut) == 0
        assert (
            min(each.bounding_box()["height"] for each in page.locator("main button:visible").all())
            >= 32
        )
    page.keyboard.press("?")
    page.set_viewport_size({"width": 360, "height": 400})
    expect(page.locator("#shortcuts")).to_be_in_viewport(ratio=1)

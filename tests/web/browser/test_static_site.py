from playwright.sync_api import expect

from dibs.web.site import build_site
from dibs.workspace.stores import Stores
from tests.support.browser import card, follow, titles
from tests.support.rfds import start_site
from tests.support.web import ODD_NAME


def test_the_site_works_from_files_with_no_server(work, open_page):
    start_site(work, "Use queues", "Drop cron")
    build_site(Stores(work), "_site")
    page = open_page((work.path / "_site/index.html").as_uri(), offline=True)
    expect(titles(page, "todo")).to_have_text(["Alpha", "Beta", "Gamma"])
    expect(page.locator(".columns")).to_have_css("display", "flex")
    expect(page.get_by_role("button", name="New ticket")).to_have_count(0)
    page.get_by_label("Search this board").fill("walrus")
    expect(page.locator(".card .title")).to_have_text(["Gamma"])
    page.reload()
    expect(page.locator(".card .title")).to_have_text(["Gamma"])

    page.goto((work.path / "_site/ticket/index.html").as_uri())
    follow(page.locator("tbody").get_by_role("link", name="Beta"))
    follow(page.locator(".prose").get_by_role("link", name="T-0000001"))
    expect(page.get_by_role("checkbox", name="two")).to_be_disabled()

    follow(page.get_by_role("link", name="Home"))
    follow(card(page, ODD_NAME))
    follow(page.get_by_role("link", name="milk"))
    expect(page.locator("h1")).to_have_text("Buy milk")

    follow(page.get_by_role("link", name="Serials"))
    page.get_by_label("Search the serials").fill("cron")
    expect(page.locator("tbody tr:visible")).to_have_count(1)
    follow(page.get_by_role("link", name="drop-cron"))
    expect(page.locator("h1")).to_have_text("Drop cron")
    page.keyboard.press("t")
    expect(page.locator("html")).to_have_css("color-scheme", "dark")

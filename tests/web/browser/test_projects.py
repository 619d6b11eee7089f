"""A vault from an empty folder to a planned week, with no terminal."""

from playwright.sync_api import expect

import dibs
from tests.support.browser import card, follow
from tests.support.vaults import note
from tests.support.web import serving
from tests.web.browser.test_arranging import saved


def test_a_project_is_made_filled_renamed_given_columns_and_archived(folder, open_page):
    folder.write("dibs.toml", '[vault]\ndir = "notes"\n')
    (folder.path / "notes").mkdir()
    with serving(folder) as api:
        page = open_page(api.url)
        page.get_by_role("button", name="Make the first project").click()
        with page.expect_navigation(url="**/board/Home"):
            page.keyboard.type("Home\n")
        page.keyboard.press("q")
        page.keyboard.type("Pay rent #flat p2 tomorrow !friday")
        said = ["Pay rent", "flat", "High priority", "Planned 2026-12-02", "Due 2026-12-04"]
        expect(page.get_by_label("Understood as").locator("> *")).to_have_text(said)
        page.reload()
        page.keyboard.press("q")
        page.keyboard.press("Enter")
        expect(card(page, "Pay rent")).to_be_visible()
        (task,) = dibs.open(folder).list()
        assert (task.project, task.tags, task.due_date) == ("Home", ("flat",), "2026-12-04")

        page.get_by_role("button", name="Project settings").click()
        page.get_by_label("The new column’s title").fill("Paid")
        page.keyboard.press("Enter")
        page.get_by_label("Stage of Paid").select_option("closed")
        page.get_by_label("Move up Paid").click()
        expect(page.get_by_label("Move down Paid")).to_be_enabled()
        page.get_by_label("Delete Backlog").click()
        expect(page.get_by_label("Delete Backlog")).to_have_count(0)
        page.get_by_role("button", name="Undo").click()
        page.get_by_label("Delete Backlog").press("Enter")
        expect(page.get_by_label("The new column’s title")).to_be_focused()
        expect(page.get_by_label("Delete To Do")).to_be_disabled()
        page.get_by_label("The project’s title").fill("The flat")
        page.get_by_label("Archived").check()
        page.get_by_role("button", name="Save").click()
        expect(page.locator("h1")).to_have_text("The flat")
        page.close()
    home = dibs.open(folder, project="Home")
    columns = [(column.name, column.stage) for column in home.board()]
    assert columns[2:] == [("done", "closed"), ("paid", "closed"), ("archive", "closed")]
    assert [(each.title, each.archived) for each in home.projects()] == [("The flat", True)]


def test_the_week_is_planned_postponed_and_closed_in_one_step_each(visit, work):
    rule = ("due_date: 2026-12-01", "repeat: {every: 1, unit: week, from: due}")
    work.write("notes/Shop/bins.md", note(*rule))
    page = visit("/agenda")

    def listed(section):
        return page.locator(f"#{section} .title")

    expect(listed("overdue")).to_have_text(["rent"])
    expect(listed("today")).to_have_text(["bins"])
    expect(listed("week")).to_have_text(["Buy milk"])
    shelf = page.locator('li[data-id="shelf"]')
    shelf.hover()
    shelf.get_by_role("button", name="Today").click()
    expect(listed("today")).to_have_text(["bins", "shelf"])
    assert work.read("notes/Shop/shelf.md").startswith('---\nplanned_date: "2026-12-01"\n---')
    listed("overdue").focus()
    page.keyboard.press("p")
    saved(page, "“rent” is now due on 2026-12-02")
    page.get_by_role("button", name="Close bins").click()
    saved(page, "“bins” repeats, and is next on 2026-12-08")
    expect(listed("today")).to_have_text(["shelf"])

    follow(page.get_by_role("link", name="All projects"))
    home = page.get_by_role("region", name="Home")
    expect(home.locator("h2 .chip")).to_have_text(["2 this week"])
    home.get_by_role("link", name="Buy milk").focus()
    page.keyboard.press("3")
    saved(page, "Planned “Buy milk” for next week")
    assert dibs.open(work, project="Home").show("milk").details["planned_date"] == "2026-W50"
    page.get_by_role("button", name="Quick add").click()
    page.keyboard.type("Oil the saw today")
    page.locator("#quick-add").get_by_label("Project").select_option("Shop")
    page.get_by_role("button", name="Add", exact=True).click()
    expect(page.get_by_role("region", name="Shop")).to_contain_text("Oil the saw")
    assert len(dibs.open(work, project="Shop").search("saw")) == 1

import pytest
from playwright.sync_api import expect

import dibs
from dibs.web.site import build_site
from dibs.workspace.stores import Stores
from tests.support.browser import card, follow
from tests.support.tickets import comment_text, put_ticket
from tests.support.vaults import note
from tests.support.web import eventually

ALPHA, BETA, GAMMA, DELTA = (f"T-000000{n}" for n in range(1, 5))


def enter(page, *texts):
    """Type each text into the picker that is open, and take its first option."""
    for text in texts:
        page.locator("#picker input:read-write").fill(text)
        box = page.locator("#picker").element_handle()
        page.keyboard.press("Enter")
        box.wait_for_element_state("hidden")


def change(page, label, *texts):
    page.get_by_role("button", name=f"Change {label}").press("Enter")
    enter(page, *texts)


def edges(page):
    return page.locator(".edge title")


def test_a_tickets_properties_are_edited_in_place_and_undone(visit, work):
    page, tickets = visit(f"/ticket/{ALPHA}"), dibs.open(work)
    page.keyboard.press("a")
    enter(page, "Cy")
    page.get_by_role("button", name="Change Parent").click()
    page.keyboard.type("elt")
    # The list shrinks to what was typed, and a click where a row was would close it.
    expect(page.locator("#picker").get_by_role("option")).to_have_count(1)
    page.get_by_role("option", name="Delta").click()
    expect(page.locator("aside").get_by_role("link", name="Delta")).to_be_visible()
    change(page, "Blocked by", "gam")
    change(page, "Team", "<b>green")
    page.get_by_role("button", name="Add a field").click()
    enter(page, "Size", "3")
    expect(page.get_by_role("button", name="Change Size")).to_be_visible()
    alpha = tickets.show(ALPHA)
    assert (alpha.assignees, alpha.parent, alpha.blocked_by) == (("Cy",), DELTA, (GAMMA,))
    assert (alpha.extra["Team"], alpha.extra["Size"]) == ("<b>green", "3")
    before = work.read(alpha.path)
    change(page, "Resolution", "dup", "gamma")
    expect(page.locator("aside")).to_contain_text("Duplicate of Gamma")
    assert tickets.show(ALPHA).duplicate_of == GAMMA
    page.keyboard.press("Control+z")
    eventually(lambda: work.read(alpha.path) == before)
    page.get_by_role("button", name="Delete").click()
    follow(page.get_by_role("dialog").get_by_role("button", name="Delete"))
    assert not (work.path / alpha.path).exists()
    page.get_by_role("button", name="Undo").click()
    expect(card(page, "Alpha")).to_be_visible()
    assert work.read(alpha.path) == before


def test_a_picker_keeps_its_text_when_refused_and_replaces_nothing_unseen(visit, work, errors):
    page, home = visit("/task/Home/milk"), dibs.open(work, project="Home")
    failure = page.locator("#picker .failure")
    page.get_by_role("button", name="Change Due").click()
    page.keyboard.type("soonish\n")
    expect(failure).to_contain_text("soonish")
    expect(page.locator("#picker input")).to_have_value("soonish")
    assert "400" in errors.pop()
    page.keyboard.press("Escape")
    page.locator("[data-editor=extra]").click()
    home.edit("milk", fields={"owner": "kim"})
    page.keyboard.type("lee\n")
    expect(failure).to_contain_text("changed on disk to kim")
    expect(page.locator(".toast")).to_have_count(0)
    assert home.show("milk").extra["owner"] == "kim"
    enter(page, "lee")
    assert "owner: lee  # for now\n" in work.read("notes/Home/milk.md")


def test_a_ticket_that_another_holds_is_closed_only_after_asking(visit, work):
    dibs.open(work.worktree("other")).start(ALPHA)
    page, tickets = visit(f"/ticket/{ALPHA}"), dibs.open(work)
    page.get_by_label("Status").press("ArrowDown")
    for key in ("ArrowDown", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.locator("#may-take")).to_have_count(0)
    page.keyboard.press("Enter")
    page.locator("#may-take").get_by_role("button", name="Cancel").click()
    expect(page.get_by_label("Status")).to_be_focused()
    expect(page.get_by_label("Status")).to_have_value("todo")
    assert tickets.show(ALPHA).column == "todo"
    change(page, "Resolution", "wont")
    page.get_by_role("button", name="Close anyway").click()
    expect(page.locator(".toast")).to_contain_text("Closed as won’t fix")
    assert tickets.show(ALPHA).resolution == "wont-fix"


def test_a_task_is_planned_repeated_and_moved_to_another_project(visit, work, errors):
    page, home = visit("/task/Home/milk"), dibs.open(work, project="Home")
    change(page, "Planned", "2026-12-02")
    change(page, "Repeats", "weekly from due")
    assert home.show("milk").details["planned_date"] == "2026-12-02"
    for key in ("s", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".toast")).to_contain_text("repeats, and is next on")
    expect(page.locator(".toast")).to_contain_text(home.show("milk").due_date)
    expect(page.get_by_label("Status")).to_have_value(home.show("milk").column)
    page.get_by_role("button", name="Change Project").click()
    follow(page.get_by_role("option", name="Shop"))
    assert page.url.endswith("/task/Shop/milk")
    assert "title: Buy milk" in work.read("notes/Shop/milk.md")
    follow(page.get_by_role("button", name="Undo"))
    assert page.url.endswith("/task/Home/milk")
    assert not (work.path / "notes/Shop/milk.md").exists()
    # The page in Shop learnt that its task had left by asking for it.
    errors.expected = "404"


def test_a_new_cards_draft_survives_with_its_properties_and_no_old_error(visit, work, errors):
    page = visit("/board/Home")
    page.keyboard.press("c")
    page.keyboard.type("Bake")
    picks = {
        "Owner": ["Cy"],
        "Parent": ["rent"],
        "Blocked by": ["buy"],
        "Repeats": ["weekly"],
        "Field": ["oven", "hot"],
        "Due": ["soonish"],
    }
    for label, texts in picks.items():
        page.locator("#new-properties").get_by_role("button", name=label).click()
        enter(page, *texts)
    page.get_by_role("button", name="Add task").click()
    expect(page.locator("#new-card .failure")).to_contain_text("soonish")
    assert "400" in errors.pop()
    page.keyboard.press("Escape")
    follow(card(page, "rent"))
    follow(page.locator("#back"))
    page.keyboard.press("c")
    expect(page.locator("#new-card [name=title]")).to_have_value("Bake")
    expect(page.locator("#new-card .failure")).to_be_hidden()
    page.get_by_role("button", name="Due soonish").click()
    enter(page, "2026-12-24")
    page.get_by_role("button", name="Add task").click()
    expect(card(page, "Bake")).to_be_visible()
    (made,) = dibs.open(work, project="Home").search("Bake")
    assert (made.assignees, made.parent, made.blocked_by) == (("Cy",), "rent", ("milk",))
    assert (made.repeats, made.extra["oven"], made.due_date) == (True, "hot", "2026-12-24")
    page.keyboard.press("c")
    expect(page.locator("#new-card [name=title]")).to_have_value("")
    page.keyboard.type("Elsewhere")
    page.locator("#new-project_id").click()
    enter(page, "shop")
    page.get_by_role("button", name="Add task").click()
    eventually(lambda: len(dibs.open(work, project="Shop").search("Elsewhere")) == 1)


def test_an_edit_and_a_reply_survive_a_reload_and_a_checkout(visit, work, errors):
    page = visit(f"/ticket/{GAMMA}")
    page.get_by_label("Reply to comment 1").click()
    page.keyboard.type("Because.")
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Description", exact=True).fill("A walrus.\n\nTyped.")
    page.keyboard.press("Escape")
    work.git("switch", "-c", "other")
    other = "On disk.\n\nA walrus.\n\n## Comments\n" + comment_text("Cy", "Ship it?")
    put_ticket(work, "0000003", "Gamma", other)
    work.commit()
    page.reload()
    expect(page.get_by_label("Your comment")).to_have_value("Because.")
    page.get_by_role("button", name="Comment", exact=True).click()
    expect(page.locator("#composer .failure")).to_contain_text("by Bo that you are answering")
    assert "412" in errors.pop()
    put_ticket(work, "0000003", "Gamma", other + comment_text("Bo", "Why?"))
    expect(page.locator("#replying")).to_have_text("Replying to Bo, #2")
    page.get_by_role("button", name="Comment", exact=True).click()
    expect(page.get_by_label("Your comment")).to_have_value("")
    page.get_by_role("button", name="Resume").click()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#editor")).to_be_hidden()
    saved = dibs.open(work).show(GAMMA)
    assert saved.body == "On disk.\n\nA walrus.\n\nTyped."
    assert [(c.body, c.re) for c in saved.comments][2:] == [("Because.", 2)]
    assert page.evaluate("localStorage.length") == 0


def test_a_note_that_is_saved_and_renamed_under_its_form_is_offered(visit, work, errors):
    page = visit("/task/Shop/shelf#edit")
    page.get_by_label("Description", exact=True).fill("Put up a shelf.\nIn oak.\n")
    work.write("notes/Shop/shelf.md", note("tags: [diy]", body="First this.\nPut up a shelf.\n"))
    expect(page.locator("#changed-on-disk")).to_be_visible()
    (work.path / "notes/Shop/shelf.md").rename(work.path / "notes/Shop/Oak shelf.md")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#editor .failure")).to_be_visible()
    expect(page.locator("#renamed")).to_contain_text("Shop/Oak shelf.md")
    follow(page.get_by_role("button", name="Continue there"))
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#editor")).to_be_hidden()
    body = "First this.\nPut up a shelf.\nIn oak.\n"
    assert work.read("notes/Shop/Oak shelf.md") == note("tags: [diy]", body=body)
    errors.expected = "404"


def test_a_parent_lists_adds_and_draws_its_children(visit, work):
    page, tickets = visit(f"/ticket/{ALPHA}"), dibs.open(work)
    expect(page.locator("#blocks a")).to_contain_text(["Beta"])
    page.get_by_role("button", name="Add a child").click()
    enter(page, "<i>Small")
    page.keyboard.press("Enter")
    page.keyboard.type("gamma")
    page.get_by_role("option", name=GAMMA).click()
    expect(page.locator("#children .name")).to_have_text(["Gamma", "<i>Small"])
    assert [child.title for child in tickets.related(ALPHA).children] == ["Gamma", "<i>Small"]
    tickets.close(GAMMA)
    expect(page.locator("#children h2")).to_contain_text("1 of 2 closed")
    expect(edges(page)).to_have_count(3)
    follow(page.locator("svg").get_by_role("link", name="Beta"))
    expect(page.locator("h1")).to_have_text("Beta")


@pytest.mark.parametrize("static", [False, True])
def test_the_filtered_board_is_drawn_as_a_graph(api, work, open_page, static):
    dibs.open(work).edit(BETA, parent=DELTA)
    dibs.open(work).edit(GAMMA, blocked_by="<b>legal")
    if static:
        build_site(Stores(work), "_site")
    page = open_page((work.path / "_site/index.html").as_uri() if static else api.url)
    if static:
        page.get_by_role("button", name="Graph").click()
    else:
        page.keyboard.press("Control+k")
        page.keyboard.type("dependency graph\n")
    expect(edges(page)).to_have_count(3)
    lefts = [
        page.locator(".node", has_text=t).bounding_box()["x"] for t in ("Alpha", "Beta", "Delta")
    ]
    assert lefts == sorted(set(lefts))
    page.get_by_label("Search this board").fill("walrus")
    expect(edges(page)).to_have_text(["<b>legal blocks Gamma"])
    page.get_by_label("Search this board").fill("beta")
    expect(page.locator(".node.outside")).to_have_count(2)
    follow(page.locator("svg").get_by_role("link", name="Delta"))
    expect(page.locator("#children .name")).to_have_text(["Beta"])
    expect(edges(page)).to_have_count(2)
    expect(page.locator("#add-child")).to_have_count(0 if static else 1)

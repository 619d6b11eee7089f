import json

from playwright.sync_api import expect

import dibs
from bench.generate import RARE_WORD, write_tickets
from tests.support.browser import card, follow, hold_over, titles
from tests.support.tickets import put_ticket
from tests.support.vaults import note
from tests.support.web import eventually


def on_disk(work, column, project="tickets"):
    return [c.title for c in dibs.open(work, project=project).list(status=column)]


def test_dragging_shows_where_a_card_will_land_and_writes_it_there(visit, work):
    before = work.read("docs/ticket/0000003-gamma.md")
    page = visit("/")
    hold_over(page, card(page, "Gamma"), card(page, "Delta"))
    expect(page.locator('[data-column="in-progress"] .landing + .card')).to_contain_text("Delta")
    page.mouse.up()
    expect(titles(page, "in-progress")).to_have_text(["Gamma", "Delta"])
    eventually(lambda: on_disk(work, "in-progress") == ["Gamma", "Delta"])
    assert work.read("docs/ticket/0000003-gamma.md") == before.replace("Todo", "In Progress")
    expect(card(page, "Gamma").get_by_title("Claimed by main")).to_be_visible()

    hold_over(page, card(page, "Beta"), card(page, "Alpha"))
    page.mouse.up()
    eventually(lambda: on_disk(work, "todo") == ["Beta", "Alpha"])
    assert json.loads(work.read("docs/ticket/.board.json"))["todo"][0] == "T-0000002"
    card(page, "Beta").click()
    expect(page.locator("h1")).to_have_text("Beta")


def test_dragging_a_note_changes_only_its_status_or_its_position(visit, work):
    before = work.read("notes/Home/milk.md")
    page = visit("/board/Home")
    hold_over(page, card(page, "Buy milk"), page.locator('[data-column="todo"]'), 0.8)
    page.mouse.up()
    eventually(lambda: on_disk(work, "todo", "Home") == ["rent", "Buy milk"])
    assert work.read("notes/Home/milk.md") == before.replace("1000", "3000")
    before = work.read("notes/Home/rent.md")
    hold_over(page, card(page, "rent"), page.locator('[data-column="backlog"]'))
    page.mouse.up()
    eventually(lambda: on_disk(work, "backlog", "Home") == ["rent"])
    assert work.read("notes/Home/rent.md").replace("status: backlog\n", "") == before


def test_escape_drops_nothing_and_a_refused_move_goes_back(visit, work, errors):
    page = visit("/")
    hold_over(page, card(page, "Beta"), card(page, "Delta"))
    page.keyboard.press("Escape")
    page.mouse.up()
    hold_over(page, card(page, "Alpha"), card(page, "Delta"))
    # The page hears of this claim only after the drop, so it has nothing to ask about.
    page.route("**/ui/tickets", lambda _: None)
    dibs.open(work.worktree("side")).start("T-0000001")
    page.mouse.up()
    expect(page.get_by_role("alert")).to_contain_text("claimed by side")
    expect(titles(page, "todo")).to_have_text(["Alpha", "Beta", "Gamma"])
    assert work.git("status", "--porcelain") == ""
    assert "409" in errors.pop()


def test_the_keyboard_moves_cards_between_and_within_columns(visit, work):
    page = visit("/")
    for key in ("j", "Shift+ArrowDown", "Shift+J"):
        page.keyboard.press(key)
    eventually(lambda: on_disk(work, "todo") == ["Beta", "Gamma", "Alpha"])
    for key in ("Shift+ArrowRight", "Shift+ArrowUp"):
        page.keyboard.press(key)
    expect(page.locator("#announcer")).to_have_text("Moved to In Progress, place 1 of 2")
    eventually(lambda: on_disk(work, "in-progress") == ["Alpha", "Delta"])
    assert "- **Status**: In Progress\n" in work.read("docs/ticket/0000001-alpha.md")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Move the card")
    for key in ("Escape", "ArrowLeft", "e"):
        page.keyboard.press(key)
    expect(page.get_by_label("Title", exact=True)).to_have_value("Beta")


def test_a_long_touch_drags_on_a_phone(visit, work):
    page = visit("/", viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    touches = page.context.new_cdp_session(page)

    def touch(kind, *titles):
        boxes = (card(page, title).bounding_box() for title in titles)
        points = [{"x": box["x"] + 100, "y": box["y"] + 10} for box in boxes]
        touches.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    touch("touchStart", "Gamma")
    expect(page.locator(".landing")).to_be_visible()
    touch("touchMove", "Alpha")
    expect(page.locator(".landing + .card")).to_contain_text("Alpha")
    touch("touchEnd")
    eventually(lambda: on_disk(work, "todo") == ["Gamma", "Alpha", "Beta"])
    page.get_by_role("button", name="Projects").tap()
    page.get_by_role("link", name="Shop").tap()
    expect(card(page, "shelf")).to_be_attached()


def test_quick_add_makes_a_file_and_a_refusal_keeps_the_text(visit, work, errors):
    page = visit("/board/Shop")
    page.get_by_label("New task in Backlog").click()
    page.keyboard.type("Paint it")
    page.get_by_label("Tags", exact=True).fill("two words")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("tags can't be 'two words'")
    expect(page.get_by_label("Title", exact=True)).to_have_value("Paint it")
    assert "400" in errors.pop()
    page.get_by_label("Tags", exact=True).fill("diy, blue")
    page.keyboard.press("Enter")
    expect(card(page, "Paint it").get_by_role("link")).to_be_focused()
    (made,) = dibs.open(work, project="Shop").list(status="backlog")
    assert (made.title, made.tags) == ("Paint it", ("diy", "blue"))


def test_filters_search_lanes_and_sorting_survive_a_reload(visit):
    page = visit("/")
    page.keyboard.press("f")
    page.get_by_role("checkbox", name="Todo").check()
    page.keyboard.press("Escape")
    page.get_by_label("Swimlanes").select_option("Team")
    page.reload()
    expect(page.locator(".lane summary")).to_have_text(["blue1", "red1", "No Team1"])
    expect(page.locator(".lane .title")).to_have_text(["Beta", "Alpha", "Gamma"])
    page.get_by_role("button", name="List").click()
    for _ in range(2):
        page.get_by_role("button", name="Title").click()
    page.reload()
    expect(page.locator("tbody a")).to_have_text(["Gamma", "Beta", "Alpha"])
    page.get_by_label("Search this board").fill("WALRUS")
    expect(page.locator("tbody a")).to_have_text(["Gamma"])
    page.reload()
    follow(page.locator("tbody a").get_by_text("Gamma"))
    follow(page.locator("#back"))
    expect(page.locator("tbody a")).to_have_text(["Gamma"])
    page.get_by_label("Search this board").fill("nothing")
    page.get_by_role("button", name="Clear the search").click()
    expect(page.locator("tbody a")).to_have_count(4)


def test_cards_show_their_facts_and_columns_their_limits(visit, work):
    page = visit("/")
    expect(card(page, "Alpha").get_by_label("1 of 2 done")).to_be_visible()
    expect(card(page, "Alpha").get_by_label("Bug")).to_be_visible()
    expect(card(page, "Beta").get_by_title("Blocked by T-0000001")).to_be_visible()
    expect(card(page, "Gamma").get_by_label("1 comment")).to_be_visible()
    work.write("notes/Home/index.md", note("buckets: [{name: todo, max_tasks: 1}, {name: done}]"))
    work.write("notes/Home/today.md", note("status: Waiting", "due_date: 2026-12-01"))
    page.get_by_role("link", name="Home").click()
    expect(page.locator(".column .count")).to_have_text(["2 / 1", "1", "1"])
    expect(page.locator(".count.over")).to_have_count(1)
    expect(card(page, "Buy milk").get_by_label("High priority")).to_be_visible()
    expect(card(page, "rent").get_by_title("Overdue since 2026-11-20")).to_be_visible()
    expect(card(page, "today").get_by_title("Due 2026-12-01")).to_have_text("Today")


def test_duplicates_and_broken_files_appear_live_while_a_form_keeps_its_text(visit, work):
    page = visit("/")
    page.keyboard.press("c")
    page.keyboard.type("Half a thought")
    put_ticket(work, "0000001", "Twin")
    work.write("docs/ticket/0000005-x.md", "# X\n<<<<<<< a\n=======\n>>>>>>> b\n")
    expect(card(page, "Twin")).to_contain_text("Duplicate id")
    expect(page.locator("#problems")).to_contain_text("0000005-x.md:2 has conflict markers")
    work.git("clean", "--force")
    expect(page.locator("#problems")).to_be_hidden()
    expect(card(page, "Twin")).to_have_count(0)
    expect(page.get_by_label("Title", exact=True)).to_have_value("Half a thought")


def test_a_long_column_is_drawn_as_it_is_scrolled_and_searched_whole(visit, work):
    write_tickets(work.path / "docs/ticket", 300)
    page = visit("/")
    expect(page.locator("#total")).to_have_text("304")
    expect(titles(page, "todo")).to_have_count(30)
    page.locator('[data-column="todo"] .more').evaluate("more => more.scrollIntoView()")
    expect(titles(page, "todo")).to_have_count(60)
    page.get_by_label("Search this board").fill(RARE_WORD)
    expect(page.locator(".card")).to_have_count(3)


def test_a_board_whose_folder_has_gone_says_so(visit, work, errors):
    page = visit("/board/Shop")
    work.git("rm", "-r", "notes/Shop")
    expect(page.locator("#unavailable")).to_contain_text("no project 'Shop'")
    work.git("restore", "--staged", "--worktree", "notes/Shop")
    expect(page.locator("#unavailable")).to_be_hidden()
    errors.expected = "404"


def test_a_shortcut_works_the_moment_that_a_menu_has_closed(visit):
    page = visit("/board/tickets")
    page.keyboard.press("f")
    page.get_by_label("Find a value to filter by").evaluate("""field => {
        field.parentElement.hidePopover();
        field.dispatchEvent(new KeyboardEvent("keydown", {key: "c", bubbles: true}));
    }""")
    expect(page.get_by_role("dialog", name="New ticket")).to_be_visible()

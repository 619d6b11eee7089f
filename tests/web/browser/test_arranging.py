"""Selecting, dragging between lanes, Undo, and a board that shows only what was saved."""

from playwright.sync_api import expect

import dibs
from tests.support.browser import card, hold_over, titles
from tests.support.tickets import put_ticket
from tests.support.vaults import note
from tests.support.web import eventually
from tests.web.browser.test_board import on_disk


def saved(page, text):
    expect(page.locator(".toast").last).to_contain_text(text)


def cell(page, lane, column):
    return page.locator(f'[data-lane="{lane}"] [data-column="{column}"]')


def test_selected_cards_are_tagged_assigned_moved_and_closed_and_each_is_undone(visit, work):
    page, tickets = visit("/"), dibs.open(work)
    card(page, "Alpha").hover()
    page.get_by_label("Select Alpha").click()
    card(page, "Gamma").click(modifiers=["Shift"])
    card(page, "Beta").click(modifiers=["Control"])
    expect(page.locator("#selection b")).to_have_text("2 selected")
    page.get_by_role("button", name="Tag", exact=True).click()
    page.get_by_role("option", name="ui", exact=True).click()
    saved(page, "Tagged 2 tickets")
    assert [c.title for c in tickets.list(tags="ui")] == ["Alpha", "Gamma", "Delta"]
    page.wait_for_function("() => board.data.cards[2].tags")
    page.keyboard.type("gui\n")
    saved(page, "Removed the tag ui from 2 tickets")
    page.keyboard.type("abo, cy\n")
    saved(page, "Assigned 2 tickets to bo, cy")
    assert [(c.tags, c.assignees) for c in tickets.list(assignees="cy")] == [((), ("bo", "cy"))] * 2
    page.wait_for_function("() => board.data.cards[0].owners?.length === 2")
    hold_over(page, card(page, "Gamma"), card(page, "Delta"))
    page.mouse.up()
    saved(page, "Moved 2 tickets to In Progress")
    assert on_disk(work, "in-progress") == ["Alpha", "Gamma", "Delta"]
    page.keyboard.press("d")
    saved(page, "Closed 2 tickets")
    assert on_disk(work, "done") == ["Gamma", "Alpha"]

    page.get_by_role("button", name="Undo").click()
    saved(page, "Undone: Closed")
    assert len(tickets.claims()) == 2
    page.reload()
    for text in ("Moved", "Assigned", "Removed", "Tagged"):
        page.keyboard.press("Control+z")
        saved(page, f"Undone: {text}")
    assert (work.git("status", "--porcelain"), tickets.claims()) == ("", ())
    expect(titles(page, "todo")).to_have_text(["Alpha", "Beta", "Gamma"])

    # The arrows only go through the columns, and Enter chooses one.
    for key in ("v", "j", "x", "m", "ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    saved(page, "Moved “Alpha” to Done")
    page.keyboard.press("Control+z")
    saved(page, "Undone: Moved “Alpha” to Done")
    assert work.git("status", "--porcelain") == ""


def test_the_focused_card_is_changed_by_key_and_a_refusal_keeps_the_text(visit, work, errors):
    page = visit("/task/Home/rent")
    with page.expect_navigation():
        page.keyboard.press("u")
    expect(card(page, "rent").get_by_role("link")).to_be_focused()
    page.keyboard.type("gtwo words\n")
    expect(page.locator("#picker .failure")).to_contain_text("two words")
    expect(page.locator("#picker input")).to_have_value("two words")
    assert "400" in errors.pop()
    page.keyboard.press("Escape")
    page.keyboard.type("ame\n")
    saved(page, "Assigned “rent”")
    assert dibs.open(work, project="Home").show("rent").assignees == ("Ada",)
    expect(card(page, "rent").get_by_role("link")).to_be_focused()


def test_undo_never_overwrites_a_later_change(visit, work, errors):
    page = visit("/")
    for key in ("j", "Shift+ArrowRight"):
        page.keyboard.press(key)
    saved(page, "Moved “Alpha” to In Progress")
    dibs.open(work).comment("T-0000001", "Mine.")
    before = work.snapshot()
    page.keyboard.press("Control+z")
    expect(page.get_by_role("alert")).to_contain_text("0000001-alpha.md has changed since")
    assert work.snapshot() == before
    assert "412" in errors.pop()


def test_a_card_changes_lanes_by_mouse_and_by_keyboard(visit, work):
    put_ticket(work, "0000002", "Beta", Team="blue, green")
    page, tickets = visit("/board/tickets?group=team"), dibs.open(work)
    beta = cell(page, "blue", "todo").locator(".card")
    hold_over(page, beta, cell(page, "red", "in-progress"))
    page.mouse.up()
    saved(page, "Moved “Beta” to In Progress, red")
    assert tickets.show("T-0000002").extra == {"Team": "green, red"}
    assert on_disk(work, "in-progress") == ["Beta", "Delta"]
    card(page, "Alpha").get_by_role("link").focus()
    page.keyboard.press("Shift+ArrowDown")
    expect(cell(page, "", "todo").locator(".title")).to_have_text(["Alpha", "Gamma"])
    eventually(lambda: tickets.show("T-0000001").extra == {})

    page.goto(page.url.replace("group=team", "view=list&sort=id"))
    page.get_by_role("button", name="Columns").click()
    page.get_by_role("checkbox", name="Team").check()
    page.reload()
    expect(page.locator("tbody td:last-child")).to_have_text(["", "green, red", "", "red"])
    for bare in ("1s9s8jx", "1s40bdy"):
        put_ticket(work, bare, bare)
    expect(page.locator("tr:nth-child(n+5) a")).to_have_text(["1s40bdy", "1s9s8jx"])


def test_only_what_was_saved_is_shown_and_announced(visit, work, errors):
    put_ticket(work, "0000004", "Twin", status="In Progress")
    page = visit("/")
    expect(page.locator("#problems")).to_be_visible()
    hold_over(page, card(page, "Gamma"), card(page, "Twin"), 0.9)
    dibs.open(work).edit("T-0000003", title="Renamed")
    page.wait_for_function("() => board.data.cards.some((card) => card.title === 'Renamed')")
    page.mouse.up()
    saved(page, "Moved “Renamed” to In Progress")
    assert dibs.open(work).show("T-0000003").column == "in-progress"

    announced = page.locator("#announcer").text_content()
    page.route("**/ui/**", lambda route: route.abort())
    card(page, "Alpha").get_by_role("link").focus()
    for _ in range(2):
        page.keyboard.press("Shift+ArrowRight")
    expect(page.get_by_role("alert")).to_have_count(2)
    expect(titles(page, "todo")).to_have_text(["Alpha", "Beta"])
    expect(page.locator("#announcer")).to_have_text(announced)
    errors.expected = "ERR_FAILED"


def test_a_status_of_ones_own_can_be_gone_back_to_and_empty_columns_make_room(visit, work):
    work.write("notes/Shop/paint.md", note("status: Waiting"))
    rule = ("due_date: 2026-12-01", "repeat: {every: 1, unit: week, from: due}")
    work.write("notes/Shop/shelf.md", note(*rule))
    page = visit("/board/Shop")
    expect(card(page, "paint")).to_be_in_viewport(ratio=1)
    hold_over(page, card(page, "paint"), card(page, "shelf"))
    page.mouse.up()
    saved(page, "Moved “paint” to")
    page.wait_for_function("() => board.column('Waiting').isGone")
    page.mouse.move(0, 0)
    hold_over(page, card(page, "paint"), page.locator('[data-column="Waiting"]'))
    page.mouse.up()
    eventually(lambda: "status: Waiting" in work.read("notes/Shop/paint.md"))
    card(page, "shelf").get_by_role("link").focus()
    for key in ("x", "d"):
        page.keyboard.press(key)
    saved(page, "“shelf” repeats, and is next on 2026-12-08")
    expect(titles(page, "todo")).to_have_text(["shelf"])

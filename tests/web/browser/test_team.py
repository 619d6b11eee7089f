from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

import dibs
from tests.support.browser import card, follow, hold_over, titles
from tests.support.team import at, commit, on_branch
from tests.support.tickets import put_ticket
from tests.support.web import eventually

ALPHA, BETA, GAMMA = "T-0000001", "T-0000002", "T-0000003"


@pytest.fixture
def visit_at_noon(visit):
    """Tests' claims are made at 09:15, and the browser measures their age by its own clock."""

    def visit_at_noon(path):
        page = visit(path)
        page.clock.set_fixed_time(datetime(2026, 12, 1, 12, 20, tzinfo=UTC))
        return page

    return visit_at_noon


def test_the_board_follows_worktrees_commits_and_fetches(visit_at_noon, work):
    page = visit_at_noon("/")
    switch = page.get_by_role("group", name="Whose cards")
    expect(titles(page, "todo")).to_have_text(["Alpha", "Beta", "Gamma"])
    expect(switch).to_be_hidden()
    expect(titles(page, "awaiting-merge")).to_have_count(0)

    side = work.worktree("side")
    holder = dibs.open(side).start(ALPHA)[0].claimed_by.holder
    expect(titles(page, "in-progress")).to_have_text(["Alpha", "Delta"])
    expect(card(page, "Alpha").locator(".work")).to_have_text(f"{holder}on side3 h")
    # Only a file of the other worktree changes.
    path = "docs/ticket/0000003-gamma.md"
    side.write(path, side.read(path).replace("Gamma", "Walrus"))
    expect(card(page, "Walrus").get_by_title(f"Changed by {holder} on side")).to_be_visible()

    clone = work.clone("clone")
    on_branch(clone, "fix/beta", lambda there: there.close(BETA), "Bo", at(28))
    work.git("fetch", "--quiet", clone.path, "fix/beta:refs/remotes/bo/fix/beta")
    expect(titles(page, "awaiting-merge")).to_have_text(["Beta"])
    expect(card(page, "Beta").locator(".work")).to_have_text("Boon bo/fix/beta3 d")
    expect(page.get_by_role("button", name="New ticket in Awaiting merge")).to_have_count(0)

    switch.get_by_role("button", name="This worktree").click()
    expect(titles(page, "todo")).to_have_text(["Alpha", "Beta", "Gamma"])
    page.reload()
    expect(switch.get_by_role("button", pressed=True)).to_have_text("This worktree")
    expect(titles(page, "todo")).to_have_text(["Alpha", "Beta", "Gamma"])
    page.keyboard.press("b")
    expect(titles(page, "awaiting-merge")).to_have_text(["Beta"])

    work.git("merge", "--quiet", "bo/fix/beta")
    expect(titles(page, "done")).to_have_text(["Beta"])
    commit(side)
    work.git("worktree", "remove", side.path)
    expect(card(page, "Alpha").locator(".work.stale")).to_contain_text("Stale")
    assert work.git("status", "--porcelain") == ""


def test_moving_a_card_that_another_holds_asks_first(visit, work):
    dibs.open(work.worktree("side")).start(ALPHA)
    page = visit("/")
    dialog, before = page.locator("#may-take"), work.snapshot()
    hold_over(page, card(page, "Alpha"), page.locator('[data-column="done"]'))
    page.mouse.up()
    expect(dialog).to_contain_text("on side")
    dialog.get_by_role("button", name="Cancel").click()
    expect(titles(page, "in-progress")).to_have_text(["Alpha", "Delta"])

    card(page, "Alpha").get_by_role("link").focus()
    page.keyboard.press("Shift+ArrowLeft")
    expect(page.locator("#toasts")).to_contain_text("is in Todo in this worktree already")
    page.keyboard.press("Shift+ArrowDown")
    expect(dialog).to_be_visible()
    page.keyboard.press("Escape")
    expect(titles(page, "in-progress")).to_have_text(["Alpha", "Delta"])
    expect(page.locator("#announcer")).not_to_contain_text("Moved")
    assert work.snapshot() == before

    page.keyboard.press("Shift+ArrowDown")
    expect(dialog).to_be_visible()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(card(page, "Alpha").get_by_title("Claimed by main")).to_be_visible()
    assert "In Progress" in work.read("docs/ticket/0000001-alpha.md")
    # It is ours now, so nothing asks.
    page.keyboard.press("Shift+ArrowRight")
    eventually(lambda: dibs.open(work).show(ALPHA).column == "done")


def test_deleting_a_card_that_another_holds_asks_first_and_leaves_the_claim(visit, work):
    side = dibs.open(work.worktree("side"))
    path = side.start(ALPHA)[0].path
    page = visit(f"/ticket/{ALPHA}")
    for answer in ("Cancel", "Delete anyway"):
        assert (work.path / path).exists()
        page.locator("#delete").click()
        page.locator("#confirm-delete .danger").click()
        page.locator("#may-take").get_by_role("button", name=answer).click()
    expect(titles(page, "todo")).to_have_text(["Beta", "Gamma"])
    assert not (work.path / path).exists()
    assert [claim.branch for claim in side.claims()] == ["side"]


def test_a_card_that_is_only_elsewhere_is_read_only_until_it_is_merged(visit, work):
    new = on_branch(work, "idea", lambda there: there.add("<b>New</b>", body="- [ ] a\n\nOtter"))
    page = visit("/")
    page.get_by_label("Search this board").fill("otter")
    expect(titles(page, "todo")).to_have_text(["<b>New</b>"])
    link = card(page, "<b>New</b>").get_by_role("link")
    link.focus()
    page.keyboard.press("Shift+ArrowRight")
    page.keyboard.press("Control+k")
    page.keyboard.type("otter")
    follow(page.get_by_role("option", name="on idea"))
    page.go_back()
    follow(link)
    expect(page.locator("#absent")).to_contain_text("only on idea")
    expect(page.locator("h1")).to_have_text("<b>New</b>")
    expect(page.locator("#elsewhere")).to_contain_text("filed by Bo")
    expect(page.locator("main :is(select, textarea, input:enabled, #edit)")).to_have_count(0)
    assert work.git("status", "--porcelain") == ""

    work.git("merge", "--quiet", "idea")
    expect(page.locator("#absent")).to_have_count(0)
    expect(page.locator("#connection")).to_have_text("Live")
    page.locator(".prose [data-line]").check()
    eventually(lambda: "[x] a" in work.read(new.path))


def test_a_cards_page_and_the_overview_tell_what_other_branches_do(visit, work):
    side = work.worktree("side")
    there = dibs.open(side)
    page = visit(f"/ticket/{GAMMA}")
    there.start(GAMMA)
    there.edit(GAMMA, body="A <seal>.", priority="high")
    there.comment(GAMMA, "Because.", author="Cy")
    line = page.locator("#elsewhere")
    expect(line.locator(".prose")).to_have_text(["Because."])
    expect(line.locator("dd")).to_have_text(["Todo In Progress", "high"])
    expect(line.locator(".diff > *")).to_have_text(["A walrus.", "A <seal>."])
    expect(line).to_contain_text("Not committed")
    commit(side, "Cy")
    expect(line).not_to_contain_text("Not committed")
    expect(page.locator("#text")).to_contain_text("A walrus.")

    follow(page.get_by_role("link", name="Overview"))
    expect(page.locator("#in_progress .title")).to_have_text(["Gamma", "Delta"])
    expect(page.locator("#blocked li")).to_contain_text("Waits on Alpha")
    expect(page.locator("#log")).to_contain_text("Cy started Gamma")
    there.close(GAMMA)
    commit(side, "Cy", at(30, 10))
    expect(page.locator("#awaiting_merge .title")).to_have_text(["Gamma"])
    expect(page.locator("#log")).to_contain_text("Cy closed Gamma")
    page.locator("#awaiting_merge a").focus()
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Gamma")


def test_faces_show_owners_progress_resolutions_and_repeats(visit, work):
    put_ticket(work, "0000005", "Child", Parent=ALPHA, Assignee="bo, cy")
    put_ticket(work, "0000006", "Dropped", status="Done", Parent=ALPHA, Resolution="wont-fix")
    page = visit("/")
    expect(card(page, "Child").get_by_title("Assigned to bo, cy")).to_have_text("BC")
    expect(card(page, "Alpha").get_by_title("1 of 2 done")).to_be_visible()
    expect(card(page, "Alpha").get_by_title("1 of 2 children closed")).to_be_visible()
    expect(card(page, "Dropped")).to_contain_text("Won’t fix")
    expect(card(page, "Beta")).to_contain_text("Waits on Alpha")
    workspace = dibs.open(work)
    workspace.close("T-0000005")
    workspace.edit(ALPHA, title="Omega")
    expect(card(page, "Omega").get_by_title("2 of 2 children closed")).to_be_visible()
    expect(card(page, "Beta")).to_contain_text("Waits on Omega")
    workspace.project("Home").edit("rent", repeat="monthly")
    follow(page.locator("#sidebar").get_by_role("link", name="Home"))
    expect(card(page, "rent").get_by_title("Repeats")).to_be_visible()

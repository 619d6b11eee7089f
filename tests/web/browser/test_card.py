import pytest
from playwright.sync_api import expect

import dibs
from tests.support.browser import card, follow
from tests.support.web import ODD_NAME, eventually

ALPHA = "docs/ticket/0000001-alpha.md"


def test_editing_ticking_and_choosing_change_only_those_parts(visit, work):
    before = work.read(ALPHA)
    page = visit("/ticket/T-0000001")
    page.get_by_role("checkbox", name="one").check()
    page.get_by_role("checkbox", name="two").uncheck()
    expected = before.replace("[ ] one", "[x] one").replace("[x] two", "[ ] two")
    eventually(lambda: work.read(ALPHA) == expected)
    page.get_by_label("Status").select_option("Done")
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Title", exact=True).fill("Omega")
    page.get_by_label("Tags", exact=True).fill("ui, late")
    page.keyboard.press("Control+Enter")
    expect(page.locator("h1")).to_have_text("Omega")
    expected = expected.replace("Alpha", "Omega").replace("Todo", "Done")
    expected = expected.replace(": ui\n", ": ui\n- **Label**: late\n")
    eventually(lambda: work.read("docs/ticket/0000001-omega.md") == expected)


def test_comments_and_replies_form_threads(visit, work):
    page = visit("/ticket/T-0000003")
    page.get_by_label("Your comment").fill("On its **own**")
    page.get_by_role("button", name="Comment", exact=True).click()
    expect(page.get_by_label("Your comment")).to_have_value("")
    page.get_by_label("Reply to comment 1").click()
    page.keyboard.type("Because.")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".thread .prose")).to_have_text(["Why?", "Because.", "On its own"])
    comments = dibs.open(work).show("T-0000003").comments
    assert [(c.author, c.re) for c in comments] == [("Bo", None), ("Ada", None), ("Ada", 1)]


def test_an_edit_on_disk_appears_while_the_form_is_open_and_both_survive(visit, work):
    page = visit("/ticket/T-0000001")
    page.get_by_label("Your comment").fill("Half a thought")
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Tags", exact=True).fill("ui, typed")
    page.get_by_label("Description", exact=True).press("Control+End")
    page.keyboard.type("\nTyped in the form.")
    on_disk = (
        work.read(ALPHA).replace("# Alpha", "# Alpha 2").replace("Team**: red", "Label**: disk")
    )
    work.write(ALPHA, on_disk + "Added on disk.\n")
    expect(page.get_by_text("Added on disk.")).to_be_visible()
    expect(page.get_by_label("Title", exact=True)).to_have_value("Alpha 2")
    page.keyboard.type(" And more.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#editor")).to_be_hidden()
    saved = dibs.open(work).show("T-0000001")
    assert saved.body.endswith("The end.\nAdded on disk.\nTyped in the form. And more.")
    assert (saved.title, set(saved.tags)) == ("Alpha 2", {"ui", "typed", "disk"})
    expect(page.get_by_label("Your comment")).to_have_value("Half a thought")


@pytest.mark.parametrize("heard", [True, False], ids=["heard of", "not yet heard of"])
def test_a_value_set_both_on_disk_and_in_the_form_is_shown_both_ways_until_one_is_chosen(
    visit, work, heard
):
    page = visit("/task/Home/milk#edit")
    if not heard:
        page.evaluate("dibs.isLeaving = true")  # the page then passes over the server's events
    page.get_by_label("Title", exact=True).fill("Buy cream")
    page.get_by_label("Due", exact=True).fill("2026-12-24")
    page.get_by_label("Tags", exact=True).fill("shop")
    home = dibs.open(work, project="Home")
    on_disk = home.edit("milk", title="Buy <b>oats", due="2026-12-31")
    title, due = (page.locator(f"[data-field={name}]") for name in ("title", "due_date"))
    if heard:
        expect(title).to_be_visible()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#editor .failure")).to_contain_text("Nothing was saved")
    expect(title.locator("b")).to_have_text(["Buy <b>oats", "Buy cream"])
    expect(due.locator("b")).to_have_text(["2026-12-31", "2026-12-24"])
    expect(page.get_by_label("Title", exact=True)).to_have_value("Buy cream")
    assert home.show("milk") == on_disk
    title.get_by_role("button", name="Keep mine").click()
    due.get_by_role("button", name="Use the one on disk").click()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#editor")).to_be_hidden()
    saved = home.show("milk")
    assert (saved.title, saved.due_date, saved.tags) == ("Buy cream", "2026-12-31", ("shop",))


def test_a_picker_does_not_replace_a_value_that_the_page_never_showed(visit, work):
    page = visit("/task/Home/milk")
    page.evaluate("dibs.isLeaving = true")
    home = dibs.open(work, project="Home")
    home.edit("milk", priority="urgent")
    page.get_by_label("Priority", exact=True).select_option("Low")
    expect(page.locator(".toast")).to_contain_text("changed on disk to Urgent, so Low was not")
    assert home.show("milk").priority == "urgent"


def test_a_failed_save_keeps_the_typed_text_until_it_can_be_saved(visit, work, errors):
    page = visit("/ticket/T-0000001#edit", viewport={"width": 1100, "height": 400})
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    page.get_by_label("Description", exact=True).fill("An hour's work")
    other_tab.get_by_role("button", name="Edit").click()
    other_tab.close()
    page.reload()
    expect(page.get_by_role("button", name="Save")).to_be_in_viewport()
    (work.path / ALPHA).unlink()
    expect(page.locator("#unavailable")).to_contain_text("T-0000001 is not in this worktree")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#editor .failure")).to_contain_text("T-0000001 is not in this worktree")
    expect(page.locator("#editor .failure")).to_be_in_viewport()
    expect(page.get_by_label("Description", exact=True)).to_have_value("An hour's work")
    work.git("restore", ALPHA)
    expect(page.locator("#unavailable")).to_be_hidden()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#text .prose")).to_have_text("An hour's work")
    errors.expected = "404"


def test_a_note_with_any_name_can_be_opened_edited_attached_to_and_deleted(visit, work):
    path = f"notes/Home/{ODD_NAME}.md"
    page = visit("/board/Home")
    card(page, ODD_NAME).get_by_role("link").press("Shift+ArrowLeft")
    eventually(lambda: "status: in-progress" in work.read(path))
    follow(card(page, ODD_NAME))
    expect(page.locator("h1")).to_have_text(ODD_NAME)
    upload = {"name": "50% #2.txt", "mimeType": "text/plain", "buffer": b"half"}
    page.get_by_label("Attach a file").set_input_files(upload)
    with page.expect_download() as download:
        page.get_by_role("link", name="50% #2.txt").click()
    assert download.value.path().read_bytes() == b"half"
    with page.expect_event("dialog") as asked:
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.get_by_label("Attach a file").set_input_files(upload | {"buffer": b"other"})
    assert asked.value.message == "Replace the attached file 50% #2.txt?"
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Description", exact=True).fill("Grüße 日本")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#text .prose")).to_have_text("Grüße 日本")
    assert "Grüße 日本" in work.read(path)
    assert work.read(f"notes/Home/attachments/{ODD_NAME}/50% #2.txt") == "half"
    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator(".card")).to_have_count(2)
    assert not (work.path / path).exists()


def test_code_in_a_title_looks_like_code_and_keeps_its_text(visit, work):
    title = "`<b>` breaks `a`, not ` alone"
    dibs.open(work).add(title)
    page = visit("/")
    expect(card(page, title).locator("code")).to_have_text(["`<b>`", "`a`"])
    follow(card(page, title))
    expect(page.locator("h1")).to_have_text(title)
    expect(page.locator("h1 code")).to_have_text(["`<b>`", "`a`"])

import re
from html import unescape
from urllib.parse import quote

import dibs
from dibs.web.site import build_site
from dibs.workspace.stores import Stores
from tests.support.rfds import adr, start_site
from tests.support.rfds import serving as serving_pages
from tests.support.tickets import put_ticket
from tests.support.vaults import note
from tests.support.web import ODD_NAME, serving

PIXEL = b"GIF89a\x01\x00\x01\x00\x00\x00\x00;"


def text_of(api, path):
    page = api.get(path)
    assert page.status_code == 200, page.text
    return page.text.partition("<article>")[2].partition("</article>")[0]


def links(html):
    """Each link's address by its text; None for one that dangles."""
    found = re.findall(r'<(?:a href="([^"]*)"|span class="dangling")[^>]*>(.*?)</(?:a|span)>', html)
    return {unescape(re.sub("<[^>]*>", "", label)): href or None for href, label in found}


def test_citations_are_links_and_dangling_ones_look_so(api, work):
    start_site(work, "Use queues")
    body = (
        "T-0000003#1, T-000000Z, RFD\n1000, RFD 1999, `T-0000002`, [[milk|the milk]], [[none]],\n"
        f"[[{ODD_NAME}]], [beta](0000002-beta.md), [rfd](../../rfd/1000-use-queues/),\n"
        "(https://example.org/a?b=1), [code](../../src/main.py)"
    )
    put_ticket(work, "0000005", "Links", body)
    assert links(text_of(api, "/ticket/T-0000005").replace("\n", " ")) == {
        "T-0000003#1": "/ticket/T-0000003#comment-1",
        "T-000000Z": None,
        "RFD 1000": "/rfd/1000",
        "RFD 1999": None,
        "the milk": "/task/Home/milk",
        "none": None,
        ODD_NAME: f"/task/Home/{quote(ODD_NAME)}",
        "beta": "/ticket/T-0000002",
        "rfd": "/rfd/1000",
        "https://example.org/a?b=1": "https://example.org/a?b=1",
        "code": None,
    }
    for cited in ("/ticket/T-0000003", "/rfd/1000", f"/task/Home/{quote(ODD_NAME)}"):
        assert "/ticket/T-0000005" in text_of(api, cited).partition("Cited by")[2]


def test_code_that_names_a_ticket_is_found(api, work):
    work.write("src/main.py", "\n# Works round T-0000001.\n")
    assert api.ok("GET", "/ui/tickets/T-0000001/mentions") == ["src/main.py:2"]


def test_only_pictures_inside_the_vault_are_shown_and_none_is_fetched(api, work):
    work.write("notes/Home/attachments/pics/own.gif", PIXEL)
    work.write("notes/shared.gif", PIXEL)
    work.write("outside.gif", PIXEL)
    body = (
        "![[own.gif]] ![a](../shared.gif) ![b](../../outside.gif) ![c](https://example.org/c.gif)"
    )
    work.write("notes/Home/pics.md", body)
    html = text_of(api, "/task/Home/pics")
    assert re.findall(r'<img src="data:image/gif[^>]*alt="(.*?)"', html) == ["own.gif", "a"]
    assert links(html) == {"b": None, "c": "https://example.org/c.gif"}


def test_a_checklist_in_code_is_neither_counted_nor_tickable(api, work):
    put_ticket(work, "0000005", "Boxes", "- [x] a\n  1. [ ] b\n\n```\n- [ ] code\n```")
    (face,) = [c for c in api.ok("GET", "/ui/tickets")["cards"] if c["title"] == "Boxes"]
    assert face["checklist"] == [1, 2]
    assert re.findall(r'data-line="(\d)"', text_of(api, "/ticket/T-0000005")) == ["0", "1"]


def test_a_tick_changes_one_byte_of_a_note_however_it_was_saved(api, work):
    text = "\ufeff---\r\nzip: 01234\r\n---\r\n\r\n\r\n> * [ ] a  \r\n\r\nNo last newline"
    work.write("notes/Home/n.md", text)
    line, source = re.search(
        r'data-line="(\d)" data-source="(.*?)"', api.get("/task/Home/n").text
    ).groups()
    api.ok("POST", "/ui/Home/n/tick", {"line": line, "source": unescape(source), "checked": True})
    assert work.read("notes/Home/n.md") == text.replace("[ ]", "[x]")


def test_a_card_that_cant_be_shown_says_why(api, work):
    put_ticket(work, "0000001", "Twin")
    page = api.get("/ticket/T-0000001")
    assert page.status_code == 409
    assert "0000001-twin.md" in page.text
    assert "dibs refresh" in page.text
    assert api.get("/task/Home/nothing").status_code == api.get("/nothing").status_code == 404


def test_an_rfd_shows_its_details_and_its_tickets(api, work):
    start_site(work)
    dibs.open(work).rfds.new("Use queues", details=True)
    dibs.open(work).edit("T-0000004", implements="RFD 1000")
    assert "in development" in api.get("/rfd").text
    html = text_of(api, "/rfd/1000")
    assert '<section id="DETAILS.md">' in html
    assert "Delta" in html.partition("Tickets")[2]
    assert "urn:oid:1.3.6.1.4.1.32473.1.1.1000" in api.get("/serials").text


def test_plain_adrs_have_pages_too(api, work):
    work.write("doc/adr/0001-use-git.md", adr(1, "Use git"))
    work.write("doc/adr/0002-use-text.md", adr(2, "Use text", body="Follows ADR 1."))
    assert links(text_of(api, "/rfd/2")) == {"ADR 1": "/rfd/0001"}
    assert "Use text" in text_of(api, "/rfd/0001")
    assert api.get("/serials").status_code < 500


def test_a_notes_title_and_blockers_are_shown_once(api, work):
    work.write("notes/Home/n.md", note("blocked_by: [milk]", body="# Plan\n\n- [ ] a\n\n# Later\n"))
    page = api.get("/task/Home/n").text
    assert re.findall("<h1[^>]*>(.*?)<", page) == ["Plan", "Later"]
    assert re.findall("(?i)<dt>(blocked.by)", page) == ["Blocked by"]


def test_a_deleted_serial_says_where_that_is_recorded(api, work):
    start_site(work, "Use queues", "Use cron")
    dibs.open(work).rfds.delete("1001", recorded_in="1000")
    assert "use-cron recorded in 1000" in re.sub("<[^>]*>", "", api.get("/serials").text)


def test_a_citation_of_a_site_in_a_remote_layer_doesnt_dangle(work):
    start_site(work, "Use queues")
    put_ticket(work, "0000005", "Far", "RFD 3007, but not RFD 1999.")
    with serving_pages({}) as (address, _):
        work.write("dibs.toml", f'[rfds]\npen_layer = "{address}/pen-32473.usda"\n')
        with serving(work) as api:
            found = links(text_of(api, "/ticket/T-0000005"))
    assert found == {"RFD 3007": "/serials#3007", "RFD 1999": None}


def test_a_form_keeps_the_blockers_that_were_added_on_disk(api, work):
    dibs.open(work).edit("T-0000002", blocked_by=["T-0000001", "T-0000003"])
    base = {"body": "", "tags": [], "blocked_by": ["T-0000001"]}
    edit = {"changes": {"blocked_by": ["T-0000004"]}, "base": base}
    api.ok("POST", "/ui/tickets/T-0000002/edit", edit)
    assert dibs.open(work).show("T-0000002").blocked_by == ("T-0000003", "T-0000004")


def test_a_notes_links_and_embeds_lead_where_obsidians_do(api, work):
    work.write("notes/Extras/2026/Pasted image.gif", PIXEL)
    work.write("notes/Extras/spec.pdf", "%PDF")
    work.write("notes/Home/README.md", "About")
    work.write("notes/Far/Long.md", "## Part two\n")
    body = "![[Pasted image.gif]] ![[spec.pdf]] [[README]] [[long#Part two]] [far](Long.md)"
    work.write("notes/Home/embeds.md", body)
    html = text_of(api, "/task/Home/embeds")
    assert re.findall(r'<img src="data:image/gif[^>]*alt="(.*?)"', html) == ["Pasted image.gif"]
    found = links(html)
    assert (found["long#Part two"], found["far"]) == ("/task/Far/Long#h-part-two", "/task/Far/Long")
    assert [api.get(found[name]).text for name in ("spec.pdf", "README")] == ["%PDF", "About"]


def test_a_link_to_a_note_that_is_off_the_board_gives_nothing_away(folder):
    folder.write("notes/p/a.md", "---\nstatus: todo\n---\n[[Diary]] ![[scan.pdf]] ![[spec.pdf]]")
    for path in ("p/Diary.md", "private/scan.pdf", "p/spec.pdf"):
        folder.write(f"notes/{path}", f"text of {path}")
    build_site(Stores(folder, vault="notes", require="status", exclude=["private"]), "_site")
    texts = [file.read_bytes() for file in (folder.path / "_site").rglob("*") if file.is_file()]
    assert [text for text in texts if text.startswith(b"text of ")] == [b"text of p/spec.pdf"]


def test_a_recurrence_is_told_in_words_unless_that_would_leave_something_out(api, work):
    for rule, shown in {
        "DTSTART:20261201;FREQ=WEEKLY;BYDAY=MO,TH": "every Mon, Thu",
        "FREQ=DAILY;INTERVAL=1": "daily",
        "FREQ=WEEKLY;BYDAY=MO;COUNT=3": "FREQ=WEEKLY;BYDAY=MO;COUNT=3",
    }.items():
        work.write("notes/Home/bins.md", f"---\nrecurrence: {rule}\n---\n")
        assert f'<dd class="property">{shown}' in api.get("/task/Home/bins").text

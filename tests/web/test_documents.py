"""How a text is rendered, and what is published with an RFD."""

import os
import re
from html import unescape

import pytest

import dibs
from dibs.web.site import build_site
from dibs.workspace.stores import Stores
from tests.support.rfds import adr, row_register, serving, start_site
from tests.support.tickets import put_ticket
from tests.support.web import serving as serving_board
from tests.web.test_pages import PIXEL, links, text_of

ONE = "rfd/1000-one"


def write_rfd(work, body):
    start_site(work, "One", "Two")
    work.write(f"{ONE}/README.md", work.read(f"{ONE}/README.md") + f"\n{body}\n")


def published(work):
    build_site(Stores(work), "../site")
    return {
        path: path.read_bytes() for path in (work.path / "../site").rglob("*") if path.is_file()
    }


def test_links_lead_to_headings_by_githubs_anchors(api, work):
    body = "[a](DETAILS.md#measurements) [b](../1001-two/README.md#decision) [c](#results-1)"
    write_rfd(work, f"{body}\n\n## Results\n\n## Results\n\n## Use `a_b` [now](#x), café!")
    work.write(f"{ONE}/DETAILS.md", "## Measurements\n\n## Results\n\n[d](#results)\n")
    html = text_of(api, "/rfd/1000")
    assert [links(html)[name] for name in "abcd"] == [
        "/rfd/1000#DETAILS.md-h-measurements",
        "/rfd/1001#h-decision",
        "#h-results-1",
        "#DETAILS.md-h-results",
    ]
    ids = re.findall(r'<h2 id="(.*?)"', html)
    assert ids[-5:] == [
        *("h-results", "h-results-1", "h-use-a_b-now-café"),
        *("DETAILS.md-h-measurements", "DETAILS.md-h-results"),
    ]


def test_alerts_and_footnotes_render_and_an_unused_note_stays(api, work):
    body = "> [!TIP]\n> Do.\n\n> [!warning]- *Own* title\n\nSo[^b].\n\n[^a]: Lone.\n\n[^b]: Ibid."
    put_ticket(work, "0000005", "Notes", body)
    html = text_of(api, "/ticket/T-0000005")
    assert re.findall(r'data-alert="(\w+)">\s*<p><strong class="alert">(.*?)</strong>', html) == [
        ("tip", "Tip"),
        ("warning", "<em>Own</em> title"),
    ]
    assert re.findall(r'(?s)class="footnote" id="(.*?)".*?<p>(.*?)</p>', html) == [
        ("note-2", "Lone."),
        ("note-1", "Ibid."),
    ]
    assert '<sup><a href="#note-1" id="noted-1"' in html


HTML = """<!-- one

hidden -->
Press <kbd class="notice" onclick="x()">K</kbd><br>a<sub>2</sub> <!-- hidden --> Vec<String>

<details open>
<summary>More</summary>

<img src="p.gif" width="90" onerror="x()"> <img src="https://example.org/far.gif" alt="far">

</details>

<script>x()</script> `<!-- code -->` <!-- never closed
"""


def test_an_rfd_may_use_a_few_tags(api, work):
    write_rfd(work, HTML)
    work.write(f"{ONE}/p.gif", PIXEL)
    html = text_of(api, "/rfd/1000").partition('class="prose"')[2]
    assert "Press <kbd>K</kbd><br>a<sub>2</sub>  Vec&lt;String&gt;" in html
    assert re.search(r'(?s)<details open="">\s*<summary>More</summary>.*far.*</details>', html)
    assert re.findall(r"<img [^>]*?src=\"(\w+)", html) == ["data"]
    assert '<img width="90"' in html
    assert "&lt;script&gt;x()&lt;/script&gt; <code>&lt;!-- code --&gt;</code> &lt;!-- never" in html
    assert not re.search("hidden|onerror|onclick|notice", html)


def test_a_tickets_html_stays_text_but_for_comments(api, work):
    put_ticket(work, "0000005", "Tags", f"So:\n\n{HTML}")
    html = text_of(api, "/ticket/T-0000005").partition('class="prose"')[2].partition("</div>")[0]
    assert set(re.findall(r"<(\w+)", html)) == {"p", "code", "a"}
    assert "&lt;summary&gt;More" in html
    assert "hidden" not in html


def test_a_skill_shows_its_name_and_description(api, work):
    write_rfd(work, "")
    work.write(f"{ONE}/SKILL.md", "---\nname: queue\ndescription: >-\n  Use <b>\n  it.\n---\nGo.\n")
    assert "<b>queue</b> Use &lt;b&gt; it." in text_of(api, "/rfd/1000")


def test_relations_show_at_both_ends_and_in_the_list(api, work):
    work.write("doc/adr/0001-cron.md", adr(1, "Cron"))
    work.write("doc/adr/0002-queue.md", adr(2, "Queue", "Accepted\n\nSupersedes [1](0001-cron.md)"))
    assert links(text_of(api, "/rfd/1"))["ADR 0002: Queue"] == "/rfd/0002"
    assert re.search(r"<dt>Supersedes</dt>\s*<dd><a href=\"/rfd/0001\"", api.get("/rfd/2").text)
    listed = api.get("/rfd").text
    assert "<h1>ADRs</h1>" in listed
    assert re.findall(r'class="superseded">\s*<td[^>]*>(.*?)<', listed) == ["ADR 0001"]
    assert "Superseded by 0002" in listed


def test_a_linked_file_is_served_and_published_and_no_other_is(api, work):
    write_rfd(work, "[data](data.csv) [page](x/a%20b.html) [env](.env) [up](../../up.csv) [l](l)")
    for name in ("data.csv", "x/a b.html", ".env", "../../up.csv", "unlinked.csv"):
        work.write(f"{ONE}/{name}", f"inside {name}")
    os.symlink("../../up.csv", work.path / ONE / "l")
    found = links(text_of(api, "/rfd/1000"))
    assert [found[name] for name in ("env", "up", "l")] == [None] * 3
    assert api.get(found["data"]).text == "inside data.csv"
    assert api.get(found["page"]).headers["content-type"] == "application/octet-stream"
    assert api.get(f"/rfd/1000/{ONE}/unlinked.csv").status_code == 404
    files = {p.suffix: data for p, data in published(work).items() if data.startswith(b"inside")}
    assert files == {".csv": b"inside data.csv", ".bin": b"inside x/a b.html"}


def test_nothing_that_git_ignores_is_published(work):
    write_rfd(work, "[data](secret.csv) ![p](secret.gif) [l](link.csv)")
    work.write(".gitignore", "*secret*\nShop/\n")
    for name in ("secret.md", "secret.csv"):
        work.write(f"{ONE}/{name}", "walled off")
    work.write(f"{ONE}/secret.gif", PIXEL)
    os.symlink("secret.csv", work.path / ONE / "link.csv")
    put_ticket(work, "0000005", "Secret", "walled off")
    work.write("notes/Home/secret.md", "walled off")
    Stores(work).vault.project("Home").save_attachment("milk", "secret.txt", b"walled off")
    work.git("rm", "-r", "--cached", "notes/Shop")
    everything = b"".join(published(work).values())
    assert b"walrus" in everything
    assert not re.search(rb"walled|data:image/gif|shelf|0000005", everything)
    assert "git ignores it" in work.dibs("site", "../site").stderr


def test_a_title_is_shown_and_found_without_its_escapes(api, work):
    put_ticket(work, "0000005", r"Add ask\_user to `a\_b`")
    work.write("notes/Home/n.md", "# Call ask\\_user\n")
    heading = re.search("<h1>(.*?)</h1>", api.get("/ticket/T-0000005").text)[1]
    assert unescape(re.sub("<[^>]*>", "", heading)) == r"Add ask_user to `a\_b`"
    assert [each["label"] for each in api.ok("GET", "/ui/all/find?q=ask_user")] == [
        "T-0000005",
        "n",
    ]
    assert len(api.ok("GET", "/ui/tickets/search?q=ask_user")) == 1
    assert [len(dibs.open(work).project(p).search("ask_user")) for p in (None, "Home")] == [1, 1]


@pytest.fixture
def far_site(work):
    start_site(work, "One")
    put_ticket(work, "0000005", "Far", "RFD 3000, RFD 3001 and RFD 4000.")
    pages = {"/s.usda": row_register({3000: "kept"}, site=3, name="labs", deleted=[3001])}
    with serving(pages) as (address, asked):
        source = f'register = "{address}/s.usda"\nurl = "https://example.org/{{number}}"\n'
        work.write("dibs.toml", f"[rfds.sources.3]\n{source}")
        yield pages, asked


def test_another_sites_deleted_rfd_leads_to_its_row(work, far_site):
    with serving_board(work) as api:
        found = links(text_of(api, "/ticket/T-0000005"))
        assert far_site[1] == []
        targets = [api.get(found[f"RFD {n}"], follow_redirects=False) for n in (3000, 3001)]
    assert [t.headers["location"] for t in targets] == ["https://example.org/3000", "/serials#3001"]
    assert found["RFD 4000"] is None


def test_a_register_that_cant_be_read_is_asked_once_and_its_rfds_are_not_known(work, far_site):
    pages, asked = far_site
    pages.clear()
    work.write("dibs.toml", work.read("dibs.toml").partition("url")[0])
    with serving_board(work) as api:
        assert api.get("/serials").status_code == 200
        assert len(asked) == 1
        assert "RFD 3000 is not known" in api.get("/serials/3000").text
    build_site(Stores(work), "_site", skip_missing=True)
    titles = re.findall(
        'class="dangling" title="(.*?)"', work.read("_site/ticket/T-0000005/index.html")
    )
    assert [title[:9] for title in titles] == ["Not known", "Not known", "There is "]


def test_text_that_is_nested_very_deeply_is_still_shown(api, work):
    items = "".join(f"{'  ' * n}- item{n}\n" for n in range(14))
    write_rfd(work, f'{items}\n{">" * 30} quoted\n\n<img src="no.png" alt="a > b"> last')
    html = text_of(api, "/rfd/1000")
    assert all(word in html for word in ("item9", "item13", "quoted", ">a &gt; b</span> last"))

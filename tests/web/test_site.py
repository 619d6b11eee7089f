import re
import threading
from html import unescape

import pytest

import dibs
from bench.generate import write_tickets
from dibs.core import files
from dibs.web.site import build_site
from dibs.workspace.stores import Stores
from tests.support.rfds import refusal, row_register, serving, start_site
from tests.support.tickets import put_ticket
from tests.support.web import ODD_NAME
from tests.support.web import serving as serving_board


def build(place, out="_site", **options):
    return build_site(Stores(place), out, **options)


def test_every_link_is_relative_and_leads_to_a_file(work):
    start_site(work, "Use queues")
    dibs.open(work).edit("T-0000001", body="See RFD 1000 and [[milk]].", implements="1000")
    Stores(work).vault.project("Home").save_attachment(ODD_NAME, "a page.html", b"<script>")
    assert work.json("site", "_site") == {"path": str(work.path / "_site"), "pages": 18}
    site = work.path / "_site"
    assert (site / "ticket/T-0000001/index.html").is_file()
    for page in site.rglob("*.html"):
        text = page.read_text()
        assert (page.name, 'type="module"' in text, "<form id" in text) == (
            "index.html",
            False,
            False,
        )
        for link in re.findall(r'(?:href|src|searchIndex)"?[=:]"([^"#?]+)', text):
            target = (page.parent / unescape(link)).resolve()
            assert target.is_file(), (page, link)
            assert target.is_relative_to(site)
    assert [file.read_bytes() for file in site.rglob("*.bin")] == [b"<script>"]


def test_the_site_tells_nothing_of_the_machine_that_built_it(work):
    dibs.open(work.worktree("secret-plan")).start("T-0000001")
    build(work)
    for path, data in work.snapshot().items():
        assert b"secret-plan" not in data, path
        assert str(work.path).encode() not in data, path


def test_serials_come_from_a_local_and_a_remote_register_and_both_must_be_there(work):
    start_site(work, "Use queues")
    put_ticket(work, "0000005", "Far", "See RFD 3007.")
    pages = {"/SERIALS.usda": row_register({3007: "far-away"}, site=3, name="manuals")}
    with serving(pages) as (address, _):
        source = f'register = "{address}/SERIALS.usda"\nurl = "{address}/{{number}}-{{slug}}/"\n'
        work.write("dibs.toml", f"[rfds.sources.3]\n{source}")
        build(work)
        serials = work.read("_site/serials/index.html")
        assert '<a href="../rfd/1000/index.html">use-queues</a>' in serials
        assert f'<a href="{address}/3007-far-away/">far-away</a>' in serials
        assert f"{address}/3007-far-away/" in work.read("_site/ticket/T-0000005/index.html")
        pages.clear()
        assert "the server answered 404" in work.refused("site", "_site")
        assert "answered 404" in work.dibs("site", "_site", "--skip-missing").stderr
        assert "answered 404" in work.read("_site/serials/index.html")


def test_an_error_of_check_leaves_the_site_as_it_was(work):
    build(work)
    put_ticket(work, "0000001", "Twin")
    assert "names two tickets" in refusal(work, build, work)
    refusal(work, build, work, "new/site")
    assert not (work.path / "new").exists()


@pytest.mark.parametrize(("step", "failing"), [("write_unsynced", 30), ("move", 4), ("move", 8)])
def test_a_build_that_fails_half_way_leaves_the_site_as_it_was(work, monkeypatch, step, failing):
    build(work)
    put_ticket(work, "0000005", "Epsilon")
    real, calls = getattr(files, step), iter(range(1000))

    def flaky(path, *rest):
        if next(calls) == failing:
            raise dibs.FileError(path, "can't be written", "free some disk space")
        real(path, *rest)

    monkeypatch.setattr(files, step, flaky)
    assert "can't be written" in refusal(work, build, work)


@pytest.mark.parametrize("out", ["docs", ".", "dibs.toml", "notes"])
def test_a_folder_that_dibs_didnt_make_is_never_emptied(work, out):
    assert "name a new folder" in refusal(work, build, work, out)


def test_a_new_build_drops_old_pages_and_keeps_other_peoples_files(work):
    build(work)
    work.write("_site/CNAME", "example.org")
    dibs.open(work).delete("T-0000003")
    build(work)
    assert not (work.path / "_site/ticket/T-0000003").exists()
    assert work.read("_site/CNAME") == "example.org"


def test_a_site_inside_its_vault_is_the_same_when_built_again(folder):
    folder.write("Home/a.md", "A")
    build_site(Stores(folder, vault="."), "_site")
    first = folder.snapshot()
    build_site(Stores(folder, vault="."), "_site")
    assert folder.snapshot() == first


def test_a_long_build_shows_progress(repo):
    write_tickets(repo.path / "docs/ticket", 1000)
    assert "Writing files: 1,000 of 1," in repo.dibs("site", "_site").stderr


def test_the_next_build_clears_what_a_killed_one_left(work):
    work.write(f"_site/{files.TEMPORARY_PREFIX}0123456789ab/new/index.html", "half")
    build(work)
    assert not list((work.path / "_site").glob(f"{files.TEMPORARY_PREFIX}*"))


def test_a_second_build_waits_and_takes_no_page_from_the_first(work):
    second = threading.Thread(target=build, args=[work])

    def start_second(done, total):
        if done == total:
            second.start()
            second.join(0.5)
            assert second.is_alive()

    build(work, progress=start_second)
    second.join()
    assert (work.path / "_site/ticket/T-0000001/index.html").is_file()


def test_a_repository_with_only_rfds_opens_on_them(repo):
    start_site(repo, "Use queues")
    build(repo)
    assert 'href="rfd/1000/index.html">Use queues' in repo.read("_site/index.html")
    assert "Tickets" not in repo.read("_site/index.html")
    with serving_board(repo) as api:
        assert api.get("/").headers["location"] == "/rfd"


def test_with_many_boards_only_the_first_page_lists_them_all(folder):
    for n in range(40):
        folder.write(f"notes/p{n}/plan.md", "See [[plan]] and [[p7/plan]].\n")
    build_site(Stores(folder, vault="notes"), "_site")
    site = folder.path / "_site"
    assert len(set(re.findall(r'href="board/[^"]+', (site / "index.html").read_text()))) == 40
    [board], [note] = site.glob("board/p9-*/index.html"), site.glob("task/p9-*/*/index.html")
    for page in (board, note):
        assert set(re.findall(r'href="[./]+board/(p\d+)', page.read_text())) == {"p9"}
        assert "All 40 boards" in page.read_text()
    assert re.findall(r'href="[./]+task/(p\d+)', note.read_text()) == ["p9", "p7"]

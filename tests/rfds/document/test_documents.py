import itertools
import os
import shutil

import pytest
import yaml

import dibs
from tests.support.rfds import (
    PEN,
    codes,
    readme,
    refusal,
    rfds,
    row_register,
    start_site,
    usd_rows,
    write_site,
)

TITLES = [
    "修复登录",
    "???",
    "Why a<b?",
    "CON",
    "in/out",
    "Done.",
    "Cache: drop it",
    "no",
    "語" * 300,
]


def test_a_new_rfd_has_a_folder_a_row_and_an_oid(repo):
    made = rfds(start_site(repo, site=4)).new("Queue uploads", details=True, skill=True)
    assert made.to_json() == {
        "number": "4000",
        "title": "Queue uploads",
        "state": "prediscussion",
        "oid": f"urn:oid:{PEN}.1.4.4000",
        "path": "rfd/4000-queue-uploads/README.md",
        "in_development": False,
        "label": "RFD 4000",
        "draft": False,
        "date": None,
        "authors": [],
        "links": [],
    }
    assert rfds(repo).list() == [made]
    assert sorted(rfds(repo).show(4000).files) == ["DETAILS.md", "SKILL.md"]
    assert usd_rows(repo.read("SERIALS.usda")) == {4000: ("allocated", {"slug": "queue-uploads"})}
    assert codes(repo) == []


def test_any_title_is_kept_exactly(folder):
    titles = [*TITLES, '"Quoted" \\ #1', "03-04 outage", "404", "RFD 1000: again", "__init__"]
    site = rfds(start_site(folder, site=2))
    folder.write("SERIALS.usda", row_register({}, site=2, deleted=[2016]))
    for title in titles:
        skill = site.show(site.new(title, details=True, skill=True).number).files["SKILL.md"]
        front = yaml.safe_load(skill.split("---\n")[1])
        assert isinstance(front["name"], str)
        assert front["description"].endswith(title)
    assert [rfd.title for rfd in site.list()] == titles
    for rfd, title in zip(site.list(), reversed(titles), strict=True):
        assert site.retitle(rfd.number, title).title == title
    assert set(codes(folder)) <= {"unknown-rfd"}


def test_a_title_cannot_set_the_state(folder):
    made = rfds(start_site(folder)).new("A\n\n**State:** published")
    assert (made.title, made.state) == ("A **State:** published", "prediscussion")


def test_an_rfd_is_found_however_it_is_named(folder):
    site = rfds(start_site(folder, "A"))
    oid = f"{PEN}.1.1.1000"
    for name in (1000, "RFD 1000", "rfd-1000", oid, f"URN:OID:{oid}", "rfd/1000-a/README.md"):
        assert site.show(name).title == "A"
    for name in ("100", "1001", "107c", "", "x", "1.2.3.1000", "9" * 5000):
        refusal(folder, site.show, name)


def test_a_retitle_changes_folder_headings_row_and_links_but_not_the_number(repo):
    site = rfds(start_site(repo))
    site.new("Old", details=True, skill=True)
    site.new("Old one")
    repo.write("rfd/1000-old/img/plot.png", b"\x89PNG\0")
    links = "[a](rfd/1000-old/DETAILS.md#x) rfd/1000-old. 1001-old-one 21000-old 1000-older\r\n"
    pinned = "https://example.org/r/blob/0123456789abcdef/rfd/1000-old/README.md\r\n"
    repo.write("NOTES.md", links + pinned)
    assert site.retitle(1000, "New name").path == "rfd/1000-new-name/README.md"
    assert repo.read("NOTES.md") == links.replace("rfd/1000-old", "rfd/1000-new-name") + pinned
    assert repo.read("rfd/1000-new-name/DETAILS.md").startswith("# RFD 1000 details: New name\n")
    assert "name: new-name\n" in repo.read("rfd/1000-new-name/SKILL.md")
    assert "\n# New name\n" in repo.read("rfd/1000-new-name/SKILL.md")
    assert (repo.path / "rfd/1000-new-name/img/plot.png").exists()
    assert codes(repo) == []


def test_a_retitle_leaves_no_empty_folder_to_hold_the_number(folder):
    site = rfds(start_site(folder, "Old"))
    (folder.path / "rfd/1000-old/empty").mkdir()
    site.retitle(1000, "New")
    assert os.listdir(folder.path / "rfd") == ["1000-new"]


def test_a_change_of_state_changes_one_word(folder):
    write_site(folder, {1000: "a"})
    text = "\ufeff" + readme(1000, "a", "State: kept").replace("\n", "\r\n").rstrip()
    folder.write("rfd/1000-a/README.md", text)
    assert rfds(folder).state(1000, "Published").state == "published"
    assert folder.read("rfd/1000-a/README.md") == text.replace("discussion", "published")
    assert "did you mean committed" in refusal(folder, rfds(folder).state, 1000, "comitted")


def test_superseding_marks_both_and_adds_no_line_to_the_old_one(folder):
    write_site(folder, {1000: "a"})
    folder.write("rfd/1000-a/README.md", readme(1000, "a", "line\n" * 35 + "end"))
    new = rfds(folder).show(rfds(folder).new("B", supersedes=1000).number)
    assert "**Supersedes:** RFD 1000" in new.body
    assert [mention.id for mention in new.cited_by] == ["RFD 1000"]
    assert rfds(folder).show(1000).state == "moved"
    assert codes(folder) == []
    refusal(folder, rfds(folder).new, "C", supersedes=1500)
    assert rfds(folder).new("C").number == "1002"


def test_a_deleted_rfd_keeps_its_row_and_its_number_never_returns(repo):
    site = rfds(start_site(repo, "A", "B"))
    repo.commit()
    for record in (None, 1001, 1500):
        refusal(repo, site.delete, 1001, recorded_in=record)
    repo.write("rfd/1001-b/plot.png", b"\xff\0")
    site.delete(1001, recorded_in="RFD 1000")
    assert os.listdir(repo.path / "rfd") == ["1000-a"]
    assert (site.resolve(1001).state, site.resolve(1001).recorded_in) == ("deleted", "1000")
    assert "RFD 1000 records why" in refusal(repo, site.show, 1001)
    assert site.new("C").number == "1002"
    assert codes(repo, "main") == []


def test_a_serial_whose_folder_was_removed_by_hand_can_be_retired(folder):
    site = rfds(start_site(folder, "A", "B"))
    shutil.rmtree(folder.path / "rfd/1001-b")
    site.delete(1001, recorded_in=1000)
    assert codes(folder) == []


def test_a_broken_document_is_named_and_never_written(folder):
    site = rfds(start_site(folder, "A", "B"))
    folder.write("rfd/1000-a/README.md", readme(1000, "A", "<<<<<<< x\n=======\n>>>>>>> y"))
    listed = site.list()
    assert [rfd.number for rfd in listed] == ["1001"]
    assert [(p.path, p.line) for p in listed.problems] == [("rfd/1000-a/README.md", 5)]
    refusal(folder, site.retitle, 1000, "Other")
    refusal(folder, site.state, 1000, "moved")
    refusal(folder, site.new, "C", supersedes=1000)


def test_a_file_that_cannot_be_read_does_not_hide_its_rfd(folder):
    start_site(folder, "A").write("rfd/1000-a/notes.md", b"\xe9")
    assert "not UTF-8" in rfds(folder).show(1000).files["notes.md"]


def test_folders_without_their_register_do_not_start_a_second_numbering(folder):
    (write_site(folder, {1000: "a"}).path / "SERIALS.usda").unlink()
    assert "dibs rfd adopt" in refusal(folder, rfds(folder).new, "B")
    assert [problem.path for problem in rfds(folder).list().problems] == ["rfd/1000-a"]


def test_a_number_with_two_folders_is_refused(folder):
    start_site(folder, "A").write("rfd/1000-b/README.md", readme(1000, "B"))
    message = refusal(folder, rfds(folder).state, 1000, "moved")
    assert all(word in message for word in ("rfd/1000-a", "rfd/1000-b", "dibs refresh"))


def test_a_symlink_out_of_the_repository_is_neither_read_nor_written(repo, folder):
    start_site(repo)
    (repo.path / "rfd").symlink_to(folder.path)
    assert "symlink" in refusal(folder, rfds(repo).new, "A")


def test_superseding_keeps_the_old_states_remark_and_every_successor(folder):
    write_site(folder, {1000: "a"})
    folder.write("rfd/1000-a/README.md", readme(1000, "a", state="published (legal agreed)"))
    for title in ("B", "C"):
        rfds(folder).new(title, supersedes=1000)
    state = "moved (superseded by RFD 1002) (superseded by RFD 1001) (legal agreed)"
    assert folder.read("rfd/1000-a/README.md") == readme(1000, "a", state=state)


class Killed(BaseException):
    pass


CHANGES = {
    "new": lambda site: site.new("C", details=True, supersedes=1000),
    "retitle": lambda site: site.retitle(1000, "Other"),
    "delete": lambda site: site.delete(1000, recorded_in=1001),
    "freeze": lambda site: site.freeze(1),
}


@pytest.mark.parametrize("name", CHANGES)
def test_a_change_cut_short_at_any_write_is_finished_by_running_it_again(folder, monkeypatch, name):
    def prepared(n):
        place = start_site(type(folder)(folder.path / str(n) / "same"))
        rfds(place).new("A", details=True)
        rfds(place).new("B", body="[A](../1000-a/README.md)")
        return place

    def dying(real, calls):
        def call(*args):
            if next(calls) == 0:
                raise Killed
            return real(*args)

        return call

    whole = prepared("whole")
    CHANGES[name](rfds(whole))
    for n in itertools.count():
        place, calls = prepared(n), itertools.count(n, -1)
        with monkeypatch.context() as patch:
            for function in ("replace", "rename", "unlink", "rmdir"):
                patch.setattr(os, function, dying(getattr(os, function), calls))
            try:
                CHANGES[name](rfds(place))
                break
            except Killed:
                pass
        CHANGES[name](rfds(place))
        assert place.snapshot() == whole.snapshot()
        assert dibs.open(place).check().problems == ()
    assert n > 3

"""Two clones give one number to two RFDs, and it is found and repaired with real git."""

from datetime import timedelta
from itertools import count

import pytest

import dibs
from dibs.core import clock
from dibs.rfds.register.merge import conflict_sides
from tests.support.rfds import (
    PEN,
    adr,
    array_register,
    readme,
    rfds,
    start_site,
    usd_rows,
    write_site,
)

THEIRS = "Uploads go through a queue, so that a slow store never holds up a request."
OURS = "The board gets a dark theme, which follows the setting of the system."


class Clash:
    """`main` and its clone's branch `work` have each made RFD 1001, and cited it."""

    def __init__(self, main, form="rows", driver=False, title="Dark mode"):
        if form == "plain":
            main.write("doc/adr/1000-first.md", adr(1000, "First"))
        elif form == "arrays":
            write_site(main, {1000: "first"}, array_register({1000: "first"}))
        else:
            start_site(main, "First")
        main.write("NOTES.md", "top\n\n.\n.\n.\n\nbottom\n")
        if driver:
            main.dibs("init")
        main.commit()
        self.main, self.work, self.form = main, main.clone("work"), form
        self.work.git("switch", "-qc", "work")
        if driver:
            self.work.dibs("init")
        self.theirs = self._add(main, "Queue uploads", THEIRS, "top")
        self.ours = self._add(self.work, title, OURS, "bottom")
        self.work.git("fetch", "-q")

    def _add(self, repo, title, body, where):
        made = rfds(repo).new(title, body=body, details=self.form != "plain")
        note = f"{where}: RFD\n1001 at [RFD 1001]({made.path})"
        repo.write("NOTES.md", repo.read("NOTES.md").replace(where, note))
        dibs.open(repo).add(title, implements="RFD 1001")
        repo.commit()
        return made

    def merge(self, code=None):
        return self.work.run("git", "merge", "--no-edit", "origin/main", code=code)

    def assert_repaired(self):
        work, new_path = self.work, self.ours.path.replace("1001", "1002")
        listed = {rfd.number: rfd.path for rfd in rfds(work).list()}
        assert (listed["1001"], listed["1002"]) == (self.theirs.path, new_path)
        assert OURS in work.read(new_path)
        assert "1001" not in work.read(new_path)
        assert work.read("NOTES.md") == (
            f"top: RFD\n1001 at [RFD 1001]({self.theirs.path})\n\n.\n.\n.\n\n"
            f"bottom: RFD\n1002 at [RFD 1002]({new_path})\n"
        )
        tickets = [rfds(work).show(number).tickets for number in (1001, 1002)]
        assert [[t.path.partition("-")[2] for t in each] for each in tickets] == [
            ["queue-uploads.md"],
            [self.ours.path.partition("-")[2].partition("/")[0].removesuffix(".md") + ".md"],
        ]
        if self.form != "plain":
            assert list(usd_rows(work.read("SERIALS.usda"))) == [1000, 1001, 1002]
        assert dibs.open(work).check(strict=True).problems == ()


@pytest.fixture(autouse=True)
def tickets_that_never_clash(monkeypatch):
    """Two clones that add a ticket in one frozen second could share its id as well."""
    now, ticks = clock.now, count()
    monkeypatch.setattr(clock, "now", lambda: now() + timedelta(minutes=next(ticks)))


def codes(repo):
    """What `check` finds, other than that git will stop in the coming merge."""
    return [p.code for p in dibs.open(repo).check().problems if p.code != "merge-conflict"]


FORMS = ["rows", "arrays", "plain"]


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("title", ["Dark mode", "Queue uploads"])
def test_a_clash_is_found_and_repaired_before_the_merge(repo, form, title):
    clash = Clash(repo, form, driver=True, title=title)
    workspace = dibs.open(clash.work)
    assert codes(clash.work) == ["duplicate-id"]
    before = clash.work.snapshot()
    planned = workspace.refresh(dry_run=True)
    assert clash.work.snapshot() == before
    assert workspace.refresh().renamed == planned.renamed
    noun = "ADR" if form == "plain" else "RFD"
    assert [(r.old, r.new) for r in planned.renamed] == [(f"{noun} 1001", f"{noun} 1002")]
    assert workspace.check().ok
    clash.work.commit()
    clash.merge(code=0)
    clash.assert_repaired()


@pytest.mark.parametrize("form", ["rows", "arrays"])
@pytest.mark.parametrize(("driver", "style"), [(True, "merge"), (False, "merge"), (False, "diff3")])
def test_refresh_in_the_middle_of_the_merge_settles_the_register(repo, form, driver, style):
    clash = Clash(repo, form, driver)
    clash.work.git("config", "merge.conflictStyle", style)
    stopped = clash.merge(code=1)
    assert ("dibs refresh" in stopped.stdout + stopped.stderr) == driver
    assert "<<<<<<<" in clash.work.read("SERIALS.usda")
    assert not dibs.open(clash.work).check().ok
    clash.work.dibs("refresh")
    clash.assert_repaired()
    clash.work.commit()
    clash.assert_repaired()


def resolved(text, keep):
    if keep == "both":
        second = '                }\n                def "S1001"\n                {\n'
        lines = text.replace("=======\n", second).splitlines(keepends=True)
        return "".join(line for line in lines if not line.startswith(("<<<<<<<", ">>>>>>>")))
    return conflict_sides(text)[keep == "theirs"]


@pytest.mark.parametrize("keep", ["ours", "theirs", "both"])
def test_refresh_after_the_merge_mends_whichever_rows_were_kept(repo, keep):
    clash = Clash(repo)
    clash.merge(code=1)
    clash.work.write("SERIALS.usda", resolved(clash.work.read("SERIALS.usda"), keep))
    clash.work.commit()
    assert "duplicate-id" in [problem.code for problem in dibs.open(clash.work).check().problems]
    dibs.open(clash.work).refresh()
    clash.assert_repaired()


def test_plain_files_merge_in_silence_and_check_and_refresh_catch_it(repo):
    clash = Clash(repo, "plain")
    clash.merge(code=0)
    assert "dibs refresh" in clash.work.refused("rfd", "show", "1001")
    dibs.open(clash.work).refresh()
    clash.assert_repaired()


@pytest.mark.parametrize("form", ["rows", "plain"])
def test_when_both_have_landed_the_later_one_loses(repo, form):
    clash = Clash(repo, form)
    repo.git("pull", "--no-rebase", "--no-ff", "--no-edit", clash.work.path, "work", code=None)
    if form == "rows":
        repo.write("SERIALS.usda", resolved(repo.read("SERIALS.usda"), "both"))
    repo.commit()
    clash.work = repo
    dibs.open(repo).refresh()
    clash.assert_repaired()


def test_refresh_works_in_the_middle_of_a_rebase(repo):
    clash = Clash(repo, driver=True)
    clash.work.git("rebase", "origin/main", code=1)
    dibs.open(clash.work).refresh()
    clash.work.git("add", "--all")
    clash.work.git("rebase", "--continue")
    clash.assert_repaired()


def test_several_clashes_are_repaired_at_once_with_what_names_them(repo):
    clash = Clash(repo, driver=True)
    rfds(repo).new("Theirs too", body=THEIRS)
    repo.commit()
    work = clash.work
    rfds(work).new("Ours too", body=f"After RFD 1001, urn:oid:{PEN}.1.1.1001.")
    rfds(work).delete(1000, recorded_in=1002)
    work.commit()
    work.git("fetch", "-q")
    clash.merge(code=1)
    renamed = dibs.open(work).refresh().renamed
    assert [(r.old, r.new) for r in renamed] == [("RFD 1001", "RFD 1003"), ("RFD 1002", "RFD 1004")]
    assert f"After RFD 1003, urn:oid:{PEN}.1.1.1003." in rfds(work).show(1004).body
    assert rfds(work).resolve(1000).recorded_in == "1004"
    assert dibs.open(work).check(strict=True).problems == ()


def test_a_number_that_the_base_used_and_deleted_is_a_clash_too(repo):
    clash = Clash(repo, driver=True)
    rfds(repo).delete(1001, recorded_in=1000)
    repo.commit()
    clash.work.git("fetch", "-q")
    assert set(codes(clash.work)) == {"duplicate-id"}
    clash.merge(code=1)
    dibs.open(clash.work).refresh()
    assert [(s.number, s.state) for s in rfds(clash.work).serials()][1:] == [
        ("1001", "deleted"),
        ("1002", "allocated"),
    ]
    assert dibs.open(clash.work).check().ok


@pytest.mark.parametrize("form", ["rows", "plain"])
def test_two_rfds_at_one_path_are_never_fused_and_the_way_out_works(repo, form):
    clash = Clash(repo, form, driver=True, title="Queue uploads")
    assert "dibs refresh" in clash.merge(code=1).stderr
    assert "git merge --abort" in clash.work.refused("refresh", clash.ours.path)
    clash.work.git("merge", "--abort")
    clash.work.dibs("refresh")
    clash.work.commit()
    clash.merge(code=0)
    clash.assert_repaired()


def test_a_retitle_and_a_squash_merge_are_no_clash(repo):
    start_site(repo, "First").commit()
    work = repo.worktree("work")
    rfds(work).new("Dark mode", body=OURS)
    work.commit()
    repo.git("merge", "--squash", "work")
    repo.commit("Squashed")
    rfds(work).retitle(1001, "Night mode")
    assert "duplicate-id" not in codes(work) and dibs.open(work).check().ok


@pytest.mark.parametrize("driver", [True, False])
def test_one_rfd_that_a_merge_left_in_two_folders_becomes_one_again(repo, driver):
    start_site(repo, "First")
    if driver:
        repo.dibs("init")
    repo.commit()
    work = repo.worktree("work")
    rfds(work).new("Dark mode", body=OURS, details=True, skill=True)
    work.commit()
    repo.git("merge", "--squash", "work")
    repo.commit("Squashed")
    rfds(repo).state(1001, "published")
    repo.commit()
    rfds(work).retitle(1001, "Night mode")
    work.commit()
    work.git("merge", "--no-edit", "main", code=0 if driver else 1)
    dibs.open(work).refresh()
    assert [(r.number, r.title, r.state) for r in rfds(work).list()][1:] == [
        ("1001", "Night mode", "published")
    ]
    assert dibs.open(work).check(strict=True).problems == ()


def test_a_copy_made_by_hand_gets_its_own_number_and_row(repo):
    start_site(repo, "First").commit()
    repo.git("switch", "-qc", "work")
    repo.write("rfd/1000-copy/README.md", readme(1000, "Copy"))
    dibs.open(repo).refresh()
    assert [(s.number, s.slug) for s in rfds(repo).serials()] == [
        ("1000", "first"),
        ("1001", "copy"),
    ]
    assert dibs.open(repo).check(strict=True).problems == ()


@pytest.mark.parametrize("how", ["merge", "rebase", "cherry-pick"])
def test_the_driver_keeps_both_sides_rows_retitles_and_deletions(repo, how):
    start_site(repo, "A").dibs("init")
    for title in "BC":
        rfds(repo).new(title, body=f"{title}: all of its text is its own.\n" * 15)
    repo.write("SERIALS.usda", repo.read("SERIALS.usda").replace("\n", "\r\n"))
    repo.commit()
    work = repo.worktree("work")
    rfds(repo).new("Main's", body=THEIRS)
    rfds(repo).retitle(1002, "Later")
    repo.commit()
    rfds(work).new("Work's", body=OURS)
    rfds(work).delete(1001, recorded_in=1000)
    work.commit()
    work.git(how, "main")
    assert [(s.state, s.slug) for s in rfds(work).serials()] == [
        ("allocated", "a"),
        ("deleted", "b"),
        ("allocated", "later"),
        ("allocated", "main-s"),
        ("allocated", "work-s"),
    ]
    assert "\n" not in work.read("SERIALS.usda").replace("\r\n", "")
    assert dibs.open(work).check().ok

import subprocess

import pytest

import dibs
from tests.support.team import at, commit, filed, on_branch, squash


def everywhere(repo, **options):
    return dibs.open(repo, **options).list(all_branches=True)


def rows(repo, **options):
    return {
        (
            card.title,
            card.column,
            card.awaiting_merge,
            *((e.branch, e.change) for e in card.elsewhere),
        )
        for card in everywhere(repo, **options)
    }


@pytest.fixture
def ticket(repo):
    return filed(repo, "Retry", body="One.\n\nTwo.\n\nThree.")[0]


def test_lines_are_merged_by_id_at_their_furthest_stage(repo, ticket):
    on_branch(repo, "a", lambda w: w.edit(ticket, status="done", body="1.\n\nTwo.\n\nThree."))
    on_branch(repo, "a", lambda w: w.comment(ticket, "From a."), "Al", at(27))
    tree = repo.worktree("b")
    dibs.open(tree).edit(ticket, title="Retry twice", status="in-progress", tags="net", force=True)
    dibs.open(tree).edit(ticket, body="One.\n\nTwo.\n\n3.")
    before = repo.snapshot()

    card = dibs.open(repo).show(ticket, all_branches=True)

    assert (card.title, card.column, card.tags) == ("Retry twice", "done", ("net",))
    assert (card.body, [c.body for c in card.comments]) == ("1.\n\nTwo.\n\n3.", ["From a."])
    assert card.awaiting_merge
    assert not card.warnings
    uncommitted, committed = card.to_json()["elsewhere"]
    assert committed == {
        "branch": "a",
        "worktree": None,
        "change": "changed",
        "column": "done",
        "author": "Al",
        "time": at(27),
    }
    assert (uncommitted["worktree"], uncommitted["column"]) == (str(tree.path), "in-progress")
    assert [c.id for c in dibs.open(repo).search("from", all_branches=True)] == [ticket]
    assert "elsewhere" not in dibs.open(repo).show(ticket).to_json()
    assert repo.snapshot() == before


def test_a_closed_card_awaits_its_merge_seen_from_anywhere_until_a_squash(repo, ticket):
    tree = repo.worktree("fix")
    dibs.open(tree).close(ticket)
    commit(tree)
    assert rows(repo) == {("Retry", "done", True, ("fix", "changed"))}
    assert rows(tree) == {("Retry", "done", True)}
    columns = dibs.open(repo).board(all_branches=True)
    assert [(c.title, c.count) for c in columns] == [
        *[("Todo", 0), ("In Progress", 0), ("Awaiting merge", 1), ("Done", 0)]
    ]
    assert len(dibs.open(repo).list(all_branches=True, where={"awaiting_merge": "true"})) == 1
    squash(repo, "fix")
    assert rows(repo) == rows(tree) == {("Retry", "done", False)}
    assert len(dibs.open(repo).board()) == 3


def test_what_is_closed_on_the_bases_own_worktree_awaits_nothing(repo, ticket):
    tree = repo.worktree("fix")
    dibs.open(repo).close(ticket)
    assert rows(repo) == {("Retry", "done", False)}
    assert rows(tree) == {("Retry", "done", False, ("main", "changed"))}


def test_where_lines_disagree_ours_is_shown_and_the_other_named(repo, ticket):
    on_branch(repo, "other", lambda w: w.edit(ticket, title="Theirs", tags="kept"))
    dibs.open(repo).edit(ticket, title="Ours")
    listing = everywhere(repo)
    assert [(card.title, card.tags) for card in listing] == [("Ours", ("kept",))]
    assert [p.message for p in listing.problems] == ["other has 'Theirs', which conflicts"]


def test_a_branch_cut_from_another_does_not_disagree_with_it(repo, ticket):
    new = on_branch(repo, "a", lambda w: [w.edit(ticket, title="Second"), w.add("New", kind="bug")])
    on_branch(repo, "b", lambda w: w.edit(ticket, title="Third"), start="a")
    on_branch(repo, "b", lambda w: w.edit(new[1].id, title="Newer"))
    for branch in ("main", "a", "b"):
        repo.git("switch", "--quiet", branch)
        listing = everywhere(repo)
        assert ([card.title for card in listing], listing.problems) == (["Third", "Newer"], [])


def test_a_clash_shows_as_two_cards(repo, ticket):
    clone = repo.clone("clone")
    on_branch(repo, "dark", lambda w: w.add("Dark mode", kind="feature"))
    mine = dibs.open(clone).add("Sign in", kind="feature")
    listing = dibs.open(clone).list(fetch=True)
    assert sorted(card.title for card in listing if card.id == mine.id) == ["Dark mode", "Sign in"]
    [problem] = listing.problems
    assert (
        problem.message
        == f"{mine.id} names two tickets: 'Sign in' here, 'Dark mode' on origin/dark"
    )
    shown = dibs.open(clone).show(mine.id, all_branches=True)
    assert (shown.title, shown.warnings) == ("Sign in", (problem,))


def test_a_clash_between_the_base_and_a_branch_names_the_branch(repo, ticket):
    clone = repo.clone("clone")
    theirs = on_branch(clone, "dark", lambda w: w.add("Dark mode", kind="feature"))
    assert filed(repo, "Sign in") == [theirs.id]
    repo.git("fetch", "--quiet", clone.path, "dark:dark")
    assert [problem.message for problem in everywhere(repo).problems] == [
        f"{theirs.id} names two tickets: 'Sign in' here, 'Dark mode' on dark"
    ]


def test_a_branch_with_no_commit_yet_sees_the_others(repo, ticket):
    on_branch(repo, "fix", lambda w: w.start(ticket))
    repo.git("switch", "--quiet", "--orphan", "new")
    assert rows(repo) == {("Retry", "in-progress", False, ("main", "added"), ("fix", "changed"))}


def test_nothing_is_fetched_unless_asked_and_a_failed_fetch_warns(repo, ticket):
    clone = repo.clone("clone")
    on_branch(repo, "fix", lambda w: w.start(ticket))
    assert rows(clone) == {("Retry", "todo", False)}
    assert dibs.open(clone).list(fetch=True)[0].column == "in-progress"
    clone.git("remote", "set-url", "origin", clone.path / "nowhere")
    listing = dibs.open(clone).list(fetch=True)
    assert (listing[0].column, [p.code for p in listing.problems]) == (
        "in-progress",
        ["fetch-failed"],
    )


def test_a_card_that_the_base_has_deleted_says_so(repo, ticket):
    tree = repo.worktree("behind")
    dibs.open(repo).delete(ticket)
    commit(repo, "Cy")
    assert rows(tree) == {("Retry", "todo", False, ("main", "deleted"))}
    [warning] = dibs.open(tree).show(ticket, all_branches=True).warnings
    assert warning.message == f"{ticket} was deleted on main, by Cy"
    with pytest.raises(dibs.NotFoundError, match=f"{ticket} was deleted on main, by Cy") as caught:
        dibs.open(repo).show(ticket)
    assert "# Retry" in repo.run("sh", "-c", caught.value.hint.removeprefix("read it: ")).stdout


def test_a_deletion_shows_although_the_other_side_has_changed_the_card(repo, ticket):
    tree = repo.worktree("work")
    dibs.open(tree).start(ticket)
    dibs.open(repo).delete(ticket)
    commit(repo, "Cy")
    assert rows(tree) == {("Retry", "in-progress", False, ("main", "deleted"))}
    [warning] = dibs.open(tree).show(ticket, all_branches=True).warnings
    assert warning.message == f"{ticket} was deleted on main, by Cy"
    assert rows(repo) == {("Retry", "in-progress", False, ("work", "changed"))}
    [warning] = dibs.open(repo).show(ticket, all_branches=True).warnings
    assert warning.message == "was deleted on the base, but work has changed it"


def test_a_broken_file_on_a_line_is_named_and_hides_nothing(repo, ticket):
    tree = repo.worktree("broken")
    tree.write(dibs.open(tree).show(ticket).path, b"\xff\xfe no title")
    tree.write("docs/ticket/0000009-new.md", b"\xff")
    listing = everywhere(repo)
    assert [card.title for card in listing] == ["Retry"]
    assert [(p.severity, "broken" in p.message) for p in listing.problems] == [
        ("warning", True)
    ] * 2


WRITES = {
    "start": lambda w, key: w.start(key),
    "close": lambda w, key: w.close(w.list()[0].id, key),
    "edit": lambda w, key: w.edit(key, title="X"),
    "move": lambda w, key: w.move(key, top=True),
    "comment": lambda w, key: w.comment(key, "Hello"),
    "delete": lambda w, key: w.delete(key),
}


def test_a_write_to_a_card_that_is_only_elsewhere_says_where(repo, ticket):
    new = on_branch(repo, "fix", lambda w: w.add("New", kind="bug"))
    before = repo.snapshot()
    for write in WRITES.values():
        with pytest.raises(dibs.NotFoundError, match=f"{new.id} is not in this worktree") as caught:
            write(dibs.open(repo), new.id)
        assert list(caught.value.details) == [f"branch fix: {new.path}"]
    assert repo.snapshot() == before


def test_check_warns_of_one_title_on_two_open_tickets(repo, ticket):
    twin = on_branch(repo, "a", lambda w: w.add("retry!", kind="bug"))
    on_branch(repo, "b", lambda w: w.add("Retry", kind="bug", status="done"))
    assert not dibs.open(repo).check().problems
    report = dibs.open(repo).check(all_branches=True)
    assert [(p.code, p.message) for p in report.problems] == [
        ("duplicate-title", f"{twin.id} (on a) has the same title as {ticket}: 'retry!'")
    ]
    assert report.ok


def test_tasks_are_cards_too_even_in_a_project_that_is_only_elsewhere(repo):
    repo.write("notes/Home/milk.md", "---\ntitle: Milk\nstatus: todo\n---\n")
    commit(repo)
    tree = repo.worktree("trip")
    dibs.open(tree, vault="notes").close("milk")
    tree.write("notes/Trip/pack.md", "---\ntitle: Pack\nstatus: in-progress\n---\n")
    commit(tree, "Bo", at(28))
    assert rows(repo, vault="notes") == {
        ("Milk", "done", True, ("trip", "changed")),
        ("Pack", "in-progress", False, ("trip", "added")),
    }
    workspace = dibs.open(repo, vault="notes")
    assert workspace.show("pack", all_branches=True).project == "Trip"
    assert sum(column.count for column in workspace.project("Trip").board(all_branches=True)) == 1
    [started] = workspace.status().to_json()["in_progress"]
    assert (started["id"], started["who"], started["where"]) == ("pack", "Bo", "trip")
    assert {(e.event, e.id, e.branch) for e in workspace.log(all_branches=True)} == {
        *[("filed", "milk", "main"), ("closed", "milk", "trip")],
        *[("filed", "pack", "trip"), ("started", "pack", "trip")],
    }
    with pytest.raises(dibs.NotFoundError, match="pack is not in this worktree"):
        workspace.close("pack")


def test_a_task_that_a_line_has_moved_to_a_new_project_is_one_card_there(repo):
    repo.write("notes/Home/milk.md", "---\nid: milk\ntitle: Milk\nstatus: todo\n---\n")
    commit(repo)
    tree = repo.worktree("shop")
    (tree.path / "notes/Home").rename(tree.path / "notes/Shop")
    workspace = dibs.open(repo, vault="notes")
    columns = workspace.board(all_branches=True)
    assert [(column.project, column.count) for column in columns if column.count] == [("Shop", 1)]
    [warning] = workspace.project("Home").show("milk", all_branches=True).warnings
    assert warning.message == "milk has become Shop/milk on shop"


def test_outside_git_and_before_the_first_commit_there_are_no_lines(folder):
    dibs.open(folder).add("Alone", kind="bug", status="in-progress")
    for _ in range(2):
        assert rows(folder) == {("Alone", "in-progress", False)}
        assert len(dibs.open(folder).status().in_progress) == 1
        folder.run("git", "init", "--quiet")
    assert not dibs.open(folder).log()


def test_the_number_of_git_processes_does_not_grow_with_the_branches(repo, monkeypatch):
    ids = filed(repo, *"ABCDEFGH", body="One.\n\nTwo.")
    started, run = [], subprocess.run
    monkeypatch.setattr(subprocess, "run", lambda *a, **k: started.append(a) or run(*a, **k))

    def count_after_adding(*numbers):
        for n in numbers:
            on_branch(repo, f"s{n}", lambda w, n=n: w.close(ids[n]))
            squash(repo, f"s{n}")
            on_branch(repo, f"a{n}", lambda w, n=n: w.edit(ids[n + 4], body="1.\n\nTwo."))
            on_branch(
                repo, f"b{n}", lambda w, n=n: w.edit(ids[n + 4], body="One.\n\n2.", status="done")
            )
        started.clear()
        assert len(dibs.open(repo).status().awaiting_merge) == numbers[-1] + 1
        dibs.open(repo).log(all_branches=True)
        return len(started)

    assert count_after_adding(0, 1) >= count_after_adding(2, 3)

"""Parents, blockers and resolutions, where they meet lines of work and the log."""

import pytest

import dibs
from tests.support.team import at, commit, filed, on_branch
from tests.support.web import serving


def test_relatives_on_other_lines_are_found_with_all_branches(repo):
    [here] = filed(repo, "Here")
    epic = on_branch(repo, "plan", lambda w: w.add("Epic", parent=here)).id
    part = on_branch(repo, "plan", lambda w: w.add("Part", parent=epic)).id
    workspace = dibs.open(repo)
    assert [card.id for card in workspace.list(parent=epic, all_branches=True)] == [part]
    assert [card.id for card in workspace.search("part", parent=epic, all_branches=True)] == [part]
    assert workspace.related(here).children == ()
    assert [each.id for each in workspace.related(here, all_branches=True).children] == [epic]
    children = repo.json("show", epic, "--all-branches", "--related")["children"]
    assert children == [{"id": part, "title": "Part", "column": "todo"}]
    with serving(repo) as client:
        answer = client.get(f"/api/projects/tickets/tasks/{epic}/related?all_branches=true")
    assert answer.json()["children"] == children


def test_an_argument_that_names_a_card_on_another_line_says_where_it_is(repo):
    [here] = filed(repo, "Here")
    there = on_branch(repo, "plan", lambda w: w.add("There")).id
    workspace = dibs.open(repo)
    for refused in (
        lambda: workspace.add("Part", parent=there),
        lambda: workspace.edit(here, block_on=there),
        lambda: workspace.close(here, duplicate_of=there),
        lambda: workspace.list(parent=there),
        lambda: workspace.next(parent=there),
    ):
        with pytest.raises(dibs.InvalidInputError, match=f"{there} is not in this worktree") as e:
            refused()
        assert e.value.details == (f"branch plan: docs/ticket/{there[2:]}-there.md",)


def test_status_calls_nothing_ready_that_needs_unmerged_work(repo):
    epic, twin = filed(repo, "Epic", "Twin")
    [part] = filed(repo, "Part", parent=epic)
    filed(repo, "After the twin", blocked_by=twin)
    dibs.open(repo).close(twin, duplicate_of=part)
    commit(repo, when=at(24))
    on_branch(repo, "work", lambda w: w.close(part))
    status = dibs.open(repo).status()
    assert status.ready == ()
    assert [(card.title, card.waiting_on) for card in status.blocked] == [
        ("After the twin", (part,))
    ]


def test_release_notes_have_just_what_was_completed_since(repo):
    repo.write("dibs.toml", """[tickets]\ncolumns = [{name = "Won't Fix", stage = "closed"}]""")
    late, dropped = filed(repo, "Done after all", "Dropped")
    workspace = dibs.open(repo)
    workspace.close(late, resolution="wont-fix")
    commit(repo, when=at(24))
    repo.git("tag", "v1")
    workspace.close(late, resolution="completed")
    assert workspace.move(dropped, "Won't Fix").resolution == "wont-fix"
    commit(repo, when=at(25))
    assert workspace.log(since="v1").release_notes() == f"## Chores\n\n- Done after all ({late})\n"


def test_a_teams_own_column_for_what_awaits_merge_is_not_shown_twice(repo):
    repo.write("dibs.toml", '[tickets]\ncolumns = [{name = "Awaiting Merge", stage = "active"}]')
    [ticket] = filed(repo, "One")
    on_branch(repo, "work", lambda w: w.close(ticket))
    assert [len(column.cards) for column in dibs.open(repo).board(all_branches=True)] == [
        0,
        0,
        1,
        0,
    ]


def test_a_column_that_only_another_branch_has_frees_no_ticket(repo):
    settings = '[tickets]\ncolumns = [{name = "QA", stage = "active"}]'
    [ticket] = filed(repo, "One")
    newer = repo.worktree("newer")
    newer.write("dibs.toml", settings)
    dibs.open(newer).move(ticket, "qa")
    workspace = dibs.open(repo)
    assert workspace.next().card is None
    assert [card.id for card in workspace.status().in_progress] == [ticket]
    with pytest.raises(dibs.ClaimedError):
        workspace.start(ticket)


def test_next_passes_over_what_the_base_has_taken_out_of_its_queues(repo):
    repo.write("dibs.toml", '[tickets]\ncolumns = [{name = "Backlog", stage = "open"}]')
    shelved, tested, free = filed(repo, "Shelved", "Tested", "Free")
    older = repo.worktree("older")
    dibs.open(repo).move(shelved, "backlog")
    path = dibs.open(repo).show(tested).path
    repo.write(path, repo.read(path).replace("Todo", "QA"))
    commit(repo)
    assert [card.id for card in dibs.open(older).list(ready=True)] == [free]

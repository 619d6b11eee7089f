"""The planning fields through the merge driver and `refresh`."""

import os

import pytest

from dibs.git.command import Git
from dibs.model.records import Sides
from dibs.tickets.merge.ticket import merge_ticket
from dibs.vault.merge import merge_tasks
from tests.support.clash import ID, Clash, refresh
from tests.support.tickets import put_ticket, ticket_text
from tests.support.vaults import note


def sides(*texts):
    return Sides(*texts, Git(os.curdir).merge_text, lambda: None)


def test_owners_merge_one_by_one():
    owners = ("ada, bo", "ada, bo, cy", "bo, di")
    merged = merge_ticket(sides(*(ticket_text(Assignee=each) for each in owners)))
    assert merged.text == ticket_text(Assignee="bo, cy, di")
    merged = merge_tasks(sides(*(note(f"assignee: [{each}]") for each in owners)))
    assert merged.text == note("assignee: [bo, cy, di]")


def test_one_side_may_close_what_the_other_gives_a_parent():
    closed = ticket_text(status="Done", Resolution="wont-fix")
    merged = merge_ticket(sides(ticket_text(), closed, ticket_text(Parent=ID)))
    assert merged.text == ticket_text(status="Done", Resolution="wont-fix", Parent=ID)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ({"Parent": "T-0aaaaaa"}, {"Parent": "T-0bbbbbb"}),
        ({"status": "Done"}, {"status": "Done", "Resolution": "wont-fix"}),
        ({"status": "Done", "Resolution": "wont-fix"}, {"status": "Done"}),
    ],
)
def test_two_parents_or_two_resolutions_are_a_conflict(ours, theirs):
    merged = merge_ticket(sides(ticket_text(), ticket_text(**ours), ticket_text(**theirs)))
    assert merged.conflicted
    assert merged.text.count("**Parent**") + merged.text.count("**Resolution**") == 2


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize(
    ("was", "now", "conflicts"),
    [("todo", "done", True), ("todo", "in-progress", False), ("done", "done", False)],
)
def test_a_task_that_was_completed_is_not_given_up_without_a_word(was, now, conflicts, step):
    both = note(f"status: {now}"), note("status: done\nresolution: wont-fix")
    merged = merge_tasks(sides(note(f"status: {was}"), *both[::step]))
    assert merged.conflicted == ("resolution: completed" in merged.text) == conflicts
    assert "resolution: wont-fix" in merged.text


def test_children_and_duplicates_follow_a_refreshed_id(repo):
    branch = Clash(repo).branch
    put_ticket(branch, "0aaaaaa", "Part", Parent=ID)
    put_ticket(branch, "0bbbbbb", "Twin", status="Done", Parent=ID[2:], Duplicate_of=ID[2:])
    branch.commit()
    new, undecided = refresh(branch)
    part, twin = (branch.json("show", name) for name in ("0aaaaaa", "0bbbbbb"))
    assert (part["parent"], twin["parent"], twin["duplicate_of"], undecided) == (new, new, new, [])


def test_next_heeds_what_the_base_has_planned_since(repo):
    for bare, title in (("0aaaaaa", "Split"), ("0bbbbbb", "Epic"), ("0dddddd", "Twin")):
        put_ticket(repo, bare, title)
    put_ticket(repo, "0cccccc", "Part", Parent="T-0bbbbbb")
    put_ticket(repo, "0eeeeee", "Waits", Blocked_by="T-0dddddd")
    put_ticket(repo, "0ffffff", "Original")
    repo.commit()
    branch = repo.worktree("work")
    put_ticket(repo, "0gggggg", "Half", Parent="T-0aaaaaa")
    put_ticket(repo, "0bbbbbb", "Epic", Blocked_by="legal review")
    put_ticket(repo, "0dddddd", "Twin", status="Done", Duplicate_of="T-0ffffff")
    repo.commit()
    done = branch.dibs("next")
    assert done.stdout.startswith("T-0ffffff")
    assert "only on the base: T-0gggggg\n" in done.stderr

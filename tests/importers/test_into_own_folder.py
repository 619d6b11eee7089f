"""Importing into a folder that has its own labels, kinds, columns and history."""

import json
import os
import stat

import pytest

import dibs
from tests.importers.test_beads import imported, issue, ready
from tests.support.backlogs import by_old_id, write_task

OWN = '[tickets]\nkinds = ["epic"]\ncolumns = [{name = "In Review", stage = "active"}]\n'


def test_every_source_writes_a_type_as_the_folders_label(repo, remote):
    repo.write("docs/ticket/.labels.json", json.dumps({"type": {"values": ["bug", "task"]}}))
    workspace = dibs.open(repo)
    imported(repo, workspace, issue(1, issue_type="task"), issue(2, labels=["type=bug"]))
    write_task(repo, "task-1", type="task")
    dibs.import_backlog(workspace, "backlog")
    for own_type in ("Task", "Spike"):
        remote.add_issue(type={"name": own_type})
    dibs.import_github(workspace, all=True)
    cards = sorted(workspace.list(), key=lambda card: card.id)
    task, bug = ("type=task",), ("type=bug",)
    assert [card.tags for card in cards] == [task, bug, task, task, ()]
    assert [card.extra.get("Type") for card in cards] == [None] * 4 + ["Spike"]
    assert not any("**Kind**" in repo.read(card.path) for card in cards)


def test_a_status_or_a_type_that_the_board_has_arrives_as_that(repo):
    repo.write("dibs.toml", OWN)
    workspace = dibs.open(repo)
    write_task(repo, "task-1", status="In Review", type="Epic", ordinal="1")
    dibs.import_backlog(workspace, "backlog")
    _, cards = imported(repo, workspace, issue(1, status="in_review", labels=["epic"]))
    found = [(card.column, card.kind, card.blocked_by) for card in cards.values()]
    assert found == [("in-review", "epic", ())] * 2


@pytest.mark.parametrize(
    ("status", "resolution"),
    [("Won't Do", "wont-fix"), ("Cancelled", "wont-fix"), ("Shipped", "completed")],
)
def test_a_task_that_is_over_is_not_offered_as_work(repo, workspace, status, resolution):
    write_task(repo, "task-1", status=status)
    dibs.import_backlog(workspace, "backlog")
    assert by_old_id(workspace)["task-1"].resolution == resolution
    assert not ready(workspace)


def test_a_review_goes_by_the_day_that_an_issue_was_closed_in_its_tracker(repo, workspace, remote):
    def closed_lately():
        return {card.title for card in workspace.list(closed_since="2026-01-01")}

    repo.commit("Start")
    old, new = "2025-01-05T12:00:00Z", "2026-06-05T12:00:00Z"
    issues = (issue(n, status="closed", closed_at=at) for n, at in enumerate((old, new, None), 1))
    imported(repo, workspace, *issues)
    remote.add_issue("Old", state="closed", closed_at=old)
    dibs.import_github(workspace, state="all")
    assert closed_lately() == {"Issue 2", "Issue 3"}
    repo.commit("Import")
    assert closed_lately() == {"Issue 2", "Issue 3"}
    workspace.reopen("bd-1")
    repo.commit("Reopen")
    workspace.close("bd-1")
    assert closed_lately() == {"Issue 1", "Issue 2", "Issue 3"}


def test_the_folder_is_synced_once_a_pass_and_before_a_new_id_is_cited(
    repo, workspace, monkeypatch
):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda file: synced.append(os.fstat(file).st_mode))
    ahead, back = ("blocks", 4), ("blocks", 1)
    imported(repo, workspace, issue(1, ahead), issue(2, ahead), issue(3, back), issue(4))
    passes = "file file folder file file folder", "file file folder"
    assert " ".join("folder" if stat.S_ISDIR(m) else "file" for m in synced) == " ".join(passes)

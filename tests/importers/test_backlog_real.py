"""Folders made by Backlog.md itself."""

import json

import pytest

from bench import backlog_md
from dibs.importers.backlog import import_backlog
from tests.support.backlogs import by_old_id

pytestmark = pytest.mark.skipif(not backlog_md.find(), reason=backlog_md.NOT_INSTALLED)

TEXT = "Line one.\n\n```\n## Comments\n<!-- AC:BEGIN -->\n```"


@pytest.mark.parametrize(
    ("options", "ids"),
    [
        ([], ["TASK-1", "TASK-1.1", "TASK-2", "TASK-3"]),
        (
            ["--task-prefix", "web", "--zero-padded-ids", "3"],
            ["WEB-001", "WEB-001.01", "WEB-002", "WEB-003"],
        ),
    ],
)
def test_a_real_backlog_arrives_with_its_dependencies(repo, workspace, options, ids):
    def task(*words):
        backlog_md.run(repo.path, "task", *words)

    backlog_md.init(repo.path, *options)
    backlog_md.run(repo.path, "milestone", "add", "First release")
    people = ("-a", "@ada,@bo", "-l", "ui,api", "--priority", "high", "--type", "bug")
    task("create", "Cache: drop it", "-d", TEXT, "--ac", "It is gone", *people)
    task("create", "修复登录", "-p", ids[0], "-m", "First release")
    task("create", "no", "--dep", ids[1], "-s", "In Progress")
    task("create", "Finished", "-s", "Done")
    task("edit", ids[0], "--dep", ids[3], "--comment", "One\n\nTwo", "--comment-author", "@bo")
    task("complete", ids[3])
    repo.write("backlog/tasks/task-9 - Broken.md", "---\nid: task-9\ntitle: [a\n---\n")
    source = repo.snapshot()

    done = repo.dibs("import", "backlog", "backlog", "--json", code=1)

    [problem] = json.loads(done.stdout)["problems"]
    assert problem["path"] == "backlog/tasks/task-9 - Broken.md"
    assert source.items() <= repo.snapshot().items()
    first, child, third, finished = cards = [by_old_id(workspace)[old] for old in ids]
    assert [card.title for card in cards] == ["Cache: drop it", "修复登录", "no", "Finished"]
    assert [card.column for card in cards] == ["todo", "todo", "in-progress", "done"]
    assert [card.blocked_by for card in cards] == [(finished.id,), (), (child.id,), ()]
    assert (first.blocked, third.blocked) == (False, True)
    assert (child.extra["Parent"], child.extra["Milestone"]) == (first.id, "First release")
    assert (first.kind, first.tags, first.extra["Assignee"]) == ("bug", ("ui", "api"), "ada, bo")
    assert first.body == f"{TEXT}\n\n## Acceptance Criteria\n- [ ] #1 It is gone"
    assert [(comment.author, comment.body) for comment in first.comments] == [("bo", "One\n\nTwo")]
    assert workspace.check(strict=True).ok

    imported = repo.snapshot()
    import_backlog(workspace, ".")
    assert repo.snapshot() == imported


def test_backlog_md_reads_the_tasks_that_benchmarks_write_for_it(repo):
    backlog_md.init(repo.path)
    backlog_md.write_tasks(repo.path, [("Cache: drop it", "Some text."), ("Old", "", "Done")])
    assert "Some text." in backlog_md.run(repo.path, "task", "view", "1", "--plain")
    listed = backlog_md.run(repo.path, "task", "list", "--plain", "--status", "Done")
    assert "Old" in listed and "Cache" not in listed
    assert "remote_operations: false" in repo.read("backlog/config.yml")

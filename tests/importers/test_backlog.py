from concurrent.futures import ThreadPoolExecutor

import pytest

from dibs.core.errors import FileError
from dibs.importers.backlog import import_backlog
from tests.support.backlogs import by_old_id, write_task


def test_tickets_come_in_order_of_creation(repo, workspace):
    write_task(repo, "task-1", created_date="2026-05-01")
    write_task(repo, "task-2", created_date=None)
    for same_minute in ("task-10", "task-4.10", "task-4.2", "task-4"):
        write_task(repo, same_minute)
    write_task(repo, "task-20", created_date="31.12.25", where="completed")
    import_backlog(workspace, "backlog")
    cards = sorted(by_old_id(workspace).items(), key=lambda pair: pair[1].id)
    numbers = ["20", "4", "4.2", "4.10", "10", "1", "2"]
    assert [old for old, _ in cards] == [f"task-{number}" for number in numbers]
    assert (cards[0][1].details["date"], cards[0][1].column) == ("2025-12-31", "done")


def test_dependencies_may_point_ahead_in_a_circle_and_in_any_spelling(repo, workspace):
    write_task(repo, "task-1", dependencies="[TASK-004.01, 2, task-1]", parent_task_id="task-2")
    write_task(repo, "task-2", dependencies="[task-1]")
    write_task(repo, "task-4.1")
    write_task(repo, "task-4.10")
    assert not import_backlog(workspace, "backlog").problems
    cards = by_old_id(workspace)
    assert cards["task-1"].blocked_by == (cards["task-4.1"].id, cards["task-2"].id)
    assert cards["task-1"].extra["Parent"] == cards["task-2"].id
    assert cards["task-2"].blocked_by == (cards["task-1"].id,)


def test_a_run_that_is_cut_short_leaves_tickets_blocked_and_the_next_links_them(repo, workspace):
    write_task(repo, "task-1", dependencies="[task-101, task-102]")
    for n in range(2, 103):
        write_task(repo, f"task-{n}")

    def stop(_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_backlog(workspace, "backlog", progress=stop)
    assert [card.blocked for card in workspace.list()] == [True] + [False] * 99
    report = import_backlog(workspace, "backlog")
    assert [ticket.action for ticket in report.tickets] == (
        ["updated"] + ["unchanged"] * 99 + ["added"] * 2
    )
    assert by_old_id(workspace)["task-1"].blocked_by == tuple(t.id for t in report.tickets[-2:])


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"---\ntitle: \xff\n---\n", ":2: is not UTF-8"),
        ("---\nid: task-2\ntitle: a: b\n---\n", ":3: "),
        ("---\n<<<<<<< a\nid: task-2\n=======\n>>>>>>> b\n---\n", ":2: has conflict markers"),
        ("Only text.\n", ": has no front matter"),
        (f"---\ntitle: {'a' * 1001}\n---\n", ": the title has 1,001 characters"),
    ],
)
def test_a_file_that_cant_be_read_is_named_and_the_rest_arrive(repo, workspace, content, said):
    write_task(repo, "task-1", dependencies="[task-2]")
    repo.write("backlog/tasks/task-2 - Task-task-2.md", content)
    repo.write("backlog/tasks/readme.md", "About this folder.\n")
    report = import_backlog(workspace, "backlog")
    [error] = [problem for problem in report.problems if problem.severity == "error"]
    assert error.describe().startswith(f"backlog/tasks/task-2 - Task-task-2.md{said}")
    assert by_old_id(workspace)["task-1"].blocked_by == ("task-2",)

    write_task(repo, "task-2")
    assert import_backlog(workspace, "backlog").ok
    cards = by_old_id(workspace)
    assert cards["task-1"].blocked_by == (cards["task-2"].id,)


def test_a_second_run_adds_nothing_and_undoes_no_local_change(repo, workspace):
    write_task(repo, "task-1", dependencies="[task-2]")
    write_task(repo, "task-2", created_date=None)
    for ticket in import_backlog(workspace, "backlog").tickets:
        workspace.edit(ticket.id, title="Mine", status="done", blocked_by=[])
    before = repo.snapshot()
    assert import_backlog(workspace, "backlog").ok
    assert repo.snapshot() == before


def test_a_dry_run_prints_the_plan_and_writes_nothing(repo):
    write_task(repo, "task-1", "First", dependencies="[task-2]")
    write_task(repo, "task-2", "Second")
    write_task(repo, "draft-1", where="drafts")
    before = repo.snapshot()
    done = repo.dibs("import", "backlog", ".", "--dry-run")
    assert done.stdout == "-\tadded\ttask-1\tFirst\n-\tadded\ttask-2\tSecond\n"
    assert "backlog/drafts: is left out" in done.stderr
    assert repo.snapshot() == before
    assert not list((repo.path / ".git").glob("dibs*"))


def test_other_keys_are_kept_as_fields_and_never_become_a_tickets_own(repo, workspace):
    extra = (
        "assignee: [@sam, @bo]\nreporter: @eve\nzip: 01234\ngithub: 7\nkind: epic\nbody: b\n"
        "'a: *b': {c: d}\nnote: |\n  one\n  - **Status**: Done\nempty: []\ntype: enhancement\n"
    )
    write_task(repo, "task-1", extra=extra, created_date="some day")
    import_backlog(workspace, "backlog")
    card = by_old_id(workspace)["task-1"]
    assert (card.status, card.kind, card.details["authors"]) == ("Todo", "feature", "eve")
    assert card.extra == {
        "Assignee": "sam, bo",
        "Imported from": "task-1",
        "Created date": "some day",
        "Zip": "01234",
        "Backlog github": "7",
        "Backlog kind": "epic",
        "Backlog body": "b",
        "A b": '{"c": "d"}',
        "Note": "one - **Status**: Done",
        "Type": "enhancement",
    }


@pytest.mark.parametrize(
    ("statuses", "status", "column"),
    [
        ("[Ideas, To Do, In Progress, QA, Done, Blocked]", "Ideas", "todo"),
        ("[Ideas, To Do, In Progress, QA, Done, Blocked]", "QA", "in-progress"),
        ("[Ideas, To Do, In Progress, QA, Done, Blocked]", "Blocked", "todo"),
        ("[Offen, Fertig]", "Fertig", "done"),
        ("[To Do, ✅ Done, Blocked]", "✅ Done", "done"),
        ("[Offen, Fertig, Blocked]", "Blocked", "todo"),
        ("[broken", "Review", "in-progress"),
    ],
)
def test_a_teams_own_status_finds_a_column_and_is_kept(repo, workspace, statuses, status, column):
    repo.write("backlog/config.yml", f"statuses: {statuses}\n")
    write_task(repo, "task-1", status=status)
    import_backlog(workspace, "backlog")
    [card] = workspace.list()
    assert (card.column, card.extra["Backlog status"]) == (column, status)


def test_a_file_saved_on_windows_reads_the_same(repo, workspace):
    thread = (
        "## Comments\n\n<!-- COMMENTS:BEGIN -->\nauthor: bo\n---\nHi\n---\n<!-- COMMENTS:END -->"
    )
    file = write_task(repo, "task-1", body=f"## Description\n\nOne\nTwo\n\n{thread}", labels="[a]")
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n").rstrip())
    import_backlog(workspace, "backlog")
    card = by_old_id(workspace)["task-1"]
    assert (card.body, card.tags, card.comments[0].body) == ("One\nTwo", ("a",), "Hi")


def test_a_thread_in_another_form_stays_in_the_text(repo, workspace):
    thread = "<!-- COMMENTS:BEGIN -->\nWritten by hand.\n---\nAnd more.\n---\n<!-- COMMENTS:END -->"
    write_task(repo, "task-1", body=thread)
    import_backlog(workspace, "backlog")
    assert by_old_id(workspace)["task-1"].body == thread


def test_two_tasks_with_one_id_both_arrive_once_and_both_block(repo, workspace):
    write_task(repo, "task-1", "Retry uploads")
    write_task(repo, "task-2", dependencies="[task-1]")
    import_backlog(workspace, "backlog")
    write_task(repo, "task-1", "Dark mode")
    write_task(repo, "task-3", dependencies="[task-1]")
    report = import_backlog(workspace, "backlog")
    assert [(t.title, t.action) for t in report.tickets[:2]] == [
        ("Dark mode", "added"),
        ("Retry uploads", "unchanged"),
    ]
    assert by_old_id(workspace)["task-3"].blocked_by == tuple(t.id for t in report.tickets[:2])
    assert [problem.code for problem in report.problems] == ["duplicate-id"]
    import_backlog(workspace, "backlog")
    assert len(workspace.list()) == 4


def test_a_second_backlog_has_its_own_task_1(repo, workspace, folder):
    write_task(repo, "task-1", "Ours")
    write_task(folder, "task-1", "Theirs", created_date="2025-01-01")
    write_task(folder, "task-2", dependencies="[task-1]")
    import_backlog(workspace, "backlog")
    theirs, second = import_backlog(workspace, folder).tickets
    assert (theirs.action, workspace.show(second.id).blocked_by) == ("added", (theirs.id,))


def test_imports_at_once_make_no_duplicates(repo, workspace):
    for n in range(1, 61):
        write_task(repo, f"task-{n}", dependencies=f"[task-{n + 1}]" if n < 60 else None)
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda _: repo.dibs("import", "backlog", "backlog"), range(3)))
    cards = workspace.list().cards
    assert len(cards) == 60
    assert [card.blocked_by for card in cards[:-1]] == [(card.id,) for card in cards[1:]]


def test_the_folder_is_listed_once_in_a_while_and_not_for_each_task(repo, workspace, listings):
    for n in range(1, 121):
        write_task(repo, f"task-{n}", dependencies=f"[task-{n % 120 + 1}]")
    for _ in range(2):
        assert len(import_backlog(workspace, "backlog").tickets) == 120
    assert len(listings) <= 10


def test_tasks_in_subfolders_arrive_and_every_other_folder_is_named(repo, workspace, folder):
    write_task(repo, "task-1", where="tasks/epics/search")
    write_task(repo, "task-2", where="completed/2025")
    write_task(folder, "task-3")
    (repo.path / "backlog/tasks/linked").symlink_to(folder.path / "backlog")
    for name in ("tasks/epics/notes.md", "docs/a/b.md", "archive/tasks/old/c.md", "ideas/d.md"):
        repo.write(f"backlog/{name}", "Text.\n")
    report = import_backlog(workspace, "backlog")
    columns = {old: card.column for old, card in by_old_id(workspace).items()}
    assert (report.ok, columns) == (True, {"task-1": "todo", "task-2": "done"})
    assert {problem.path.removeprefix("backlog/") for problem in report.problems} == {
        *("tasks/epics/notes.md", "docs", "archive/tasks", "ideas", "tasks/linked")
    }


def test_links_under_an_earlier_prefix_are_followed_where_the_number_names_one_task(
    repo, workspace
):
    write_task(repo, "BACK-1", dependencies="[task-2, task-3, task-4, draft-2]")
    write_task(repo, "BACK-5", parent_task_id="task-002")
    for task_id in ("BACK-2", "BACK-3", "WEB-3", "BACK-4"):
        write_task(repo, task_id)
    write_task(repo, "task-4", where="archive/tasks")
    import_backlog(workspace, "backlog")
    cards = by_old_id(workspace)
    assert cards["BACK-1"].blocked_by == (cards["BACK-2"].id, "task-3", "task-4", "draft-2")
    assert cards["BACK-5"].parent == cards["BACK-2"].id


def test_a_later_run_leaves_a_blocker_that_a_user_wrote(repo, workspace):
    write_task(repo, "BACK-1")
    write_task(repo, "BACK-2", dependencies="[BACK-3]")
    first, second = import_backlog(workspace, "backlog").tickets
    workspace.edit(second.id, blocked_by=["BACK-3", "JIRA-1", f"{first.id} (a note)"])
    write_task(repo, "BACK-3")
    third = import_backlog(workspace, "backlog").tickets[2]
    assert f"{third.id}, JIRA-1, {first.id} (a note)\n" in repo.read(second.path)


@pytest.mark.parametrize("key", ["Backlog parent", "Parent"], ids=["today", "as released"])
def test_a_parent_that_did_not_arrive_is_no_parent_until_it_does(repo, workspace, key):
    write_task(repo, "task-1", parent_task_id="task-9")
    [child] = import_backlog(workspace, "backlog").tickets
    repo.write(child.path, repo.read(child.path).replace("Backlog parent", key))
    assert [p.code for p in import_backlog(workspace, "backlog").problems] == ["lost-parent"]
    assert workspace.show(child.id).extra == {"Imported from": "task-1", "Backlog parent": "task-9"}
    write_task(repo, "task-9")
    parent = import_backlog(workspace, "backlog").tickets[1]
    assert workspace.show(child.id).extra == {"Imported from": "task-1", "Parent": parent.id}


@pytest.mark.parametrize(
    ("written", "day", "time"),
    [
        ("2031-03-04 14:00", "2031-03-04", "14:00"),
        ("'2031-03-04T14:00:00Z'", "2031-03-04", "14:00:00Z"),
        ("2031-03-04", "2031-03-04", None),
        ("next week", None, None),
    ],
)
def test_a_due_date_arrives_with_or_without_a_time(repo, workspace, written, day, time):
    write_task(repo, "task-1", due_date=written)
    import_backlog(workspace, "backlog")
    [card] = workspace.list()
    assert (card.due_date, card.extra["Due"], card.extra.get("Due time")) == (
        day,
        day or written,
        time,
    )


def test_ordinals_give_the_order_and_a_second_run_keeps_yours(repo, workspace):
    for n, ordinal in enumerate((None, "3000", "500.5", "1000", "soon"), 1):
        write_task(repo, f"task-{n}", str(n), ordinal=ordinal)
    import_backlog(workspace, "backlog")
    assert [card.title for card in workspace.list()] == list("34215")
    repo.dibs("move", "task-2", "--top")
    import_backlog(workspace, "backlog")
    assert [card.title for card in workspace.list()] == list("23415")


def test_many_warnings_of_one_kind_fold_into_one_with_a_count(repo):
    for n in range(1, 13):
        write_task(repo, f"task-{n}", dependencies="[task-99]", parent_task_id="task-98")
    warnings = [
        line for line in repo.dibs("import", "backlog", ".").stderr.split("\n") if "warning" in line
    ]
    assert ["12 of this kind" in line for line in warnings] == [True, True]
    assert len(repo.json("import", "backlog", ".")["problems"]) == 24


def test_a_folder_that_is_no_backlog_is_refused(repo):
    assert "has no tasks/ or completed/" in repo.refused("import", "backlog", "missing")


def test_every_file_that_gives_no_ticket_is_named(repo, workspace):
    write_task(repo, "task-1", priority="Critical")
    strays = ["archive/old/task-2.md", "assets/shot.png", "task-3.md", "tasks/task-4.markdown"]
    for name in (*strays, "config.yml", "README.md", "tasks/.gitkeep"):
        repo.write(f"backlog/{name}", "")
    for name, text in (("m-1", "Milestone: Beta"), ("m-2", "Why it matters")):
        head = f"---\nid: {name}\ntitle: Beta\n---\n"
        repo.write(f"backlog/milestones/{name}.md", f"{head}\n## Description\n\n{text}\n")
    named = sorted(p.path[len("backlog/") :] for p in import_backlog(workspace, ".").problems)
    assert named == ["archive/old", "assets", "milestones/m-2.md", *strays[2:]]
    assert [card.priority for card in workspace.list()] == ["urgent"]


def test_a_dry_run_stops_at_a_bad_epoch_as_a_real_one_does(repo, workspace):
    write_task(repo, "task-1")
    repo.write("docs/ticket/.epoch", "soon\n")
    with pytest.raises(FileError, match="no ticket id can be made"):
        import_backlog(workspace, "backlog", dry_run=True)


def test_an_import_is_not_the_day_that_old_work_was_closed(repo, workspace):
    write_task(repo, "task-1", status="Done", updated_date="'2026-03-05 10:00'")
    import_backlog(workspace, "backlog")
    found = [len(workspace.list(closed_since=day)) for day in ("2026-03-05", "2026-03-06")]
    assert found == [1, 0]


def test_comments_in_the_older_form_arrive_as_comments(repo, workspace):
    block = "<!-- COMMENT:BEGIN -->\nindex: 1\nauthor: bo\n\nOne\n\n---\n<!-- COMMENT:END -->\n"
    thread = f"## Comments\n<!-- COMMENTS:BEGIN -->\n{block * 2}<!-- COMMENTS:END -->"
    write_task(repo, "task-1", body=f"Text\n\n{thread}")
    import_backlog(workspace, "backlog")
    card = by_old_id(workspace)["task-1"]
    assert card.body == "Text"
    assert [(each.author, each.body) for each in card.comments] == [("bo", "One\n\n---")] * 2


def test_other_files_are_named_whatever_the_backlogs_folder_is_called(repo, workspace):
    repo.write("backlog.config.yml", "statuses: [To Do, Done]\n")
    repo.write("planning/tasks/task-1.md", "---\nid: task-1\n---\n")
    repo.write("planning/later/task-2.md", "")
    assert [p.path for p in import_backlog(workspace, "planning").problems] == ["planning/later"]

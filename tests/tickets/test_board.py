import json

import pytest

import dibs
from dibs.workspace.stores import Stores
from tests.support.tickets import FOLDER, comment_text, put_ticket, ticket_names


@pytest.fixture
def workspace(repo):
    return dibs.open(repo)


def test_a_new_ticket_is_written_in_the_documented_form(repo, workspace):
    card = workspace.add("Export stalls", kind="BUG", body="The text.\r\n", tags=["export", "ui"])
    workspace.comment(card.id, "First.", author="bo")
    workspace.comment(card.id, "A reply.", re=1)
    assert repo.read(f"{FOLDER}/{card.id[2:]}-export-stalls.md") == (
        "# Export stalls\n\n- **Status**: Todo\n- **Kind**: Bug\n- **Authors**: Ada\n"
        "- **Date**: 2026-12-01\n- **Label**: export\n- **Label**: ui\n\nThe text.\n\n"
        "## Comments\n\n-----\n\n- **From**: bo\n- **Date**: 2026-12-01T09:15:00Z\n\nFirst.\n\n"
        "-----\n\n- **From**: Ada\n- **Date**: 2026-12-01T09:15:00Z\n- **Re**: #1\n\nA reply.\n"
    )


def test_awkward_titles_stay_exact_in_portable_files(repo, workspace):
    titles = ["修复登录", "???", "Why a<b?", "CON", "in/out", "Done.", "Cache: drop it"]
    titles += ["Fix bug #12", "no", "語" * 300]
    for title in titles:
        workspace.add(title)
    assert [card.title for card in workspace.list()] == titles
    assert [name[8:-3] for name in ticket_names(repo)] == [
        *("untitled", "untitled", "why-a-b", "con", "in-out", "done", "cache-drop-it"),
        *("fix-bug-12", "no", "untitled"),
    ]


def test_a_deleted_id_never_comes_back(repo, workspace):
    first, second = workspace.add("One"), workspace.add("Two")
    workspace.delete(second.id)
    assert first.id < second.id < workspace.add("Three").id


def test_nor_does_one_that_came_from_elsewhere_or_cannot_be_read(repo, workspace):
    bucket = workspace.add("One").id[2:7]
    put_ticket(repo, f"{bucket}zx")
    workspace.delete(f"{bucket}zx")
    assert workspace.add("Two").id == f"T-{bucket}zy"
    repo.write(f"{FOLDER}/{bucket}zz-broken.md", b"\xff")
    assert workspace.add("Three").id > f"T-{bucket}zz"


def test_a_body_read_and_written_back_keeps_its_bytes(repo, workspace):
    body = "Intro\n\n---\n\n```\n## Comments\nstatus: done\n```\n\n```open"
    card = workspace.add("One", body=body)
    before = (repo.snapshot(), (repo.path / card.path).stat().st_ino)
    for _ in range(3):
        card = workspace.edit(card.id, body=workspace.show(card.id).body, title="One", kind="chore")
    assert (repo.snapshot(), (repo.path / card.path).stat().st_ino) == before
    assert (card.body, card.column) == (body, "todo")


def test_a_new_title_renames_the_file_and_keeps_the_id(repo, workspace):
    card = workspace.add("Old name")
    assert workspace.edit(card.id, title="New name").id == card.id
    assert ticket_names(repo) == [f"{card.id[2:]}-new-name.md"]


def test_fields_are_set_and_unset_under_any_spelling(repo, workspace):
    put_ticket(repo, "005zd00", Labels="a, b", Assignee="bo", Blocked_by="legal")
    card = workspace.edit(
        "005zd00", tags="c", untag="A", fields={"assignee": "cy\n- **x**: y"}, unset="blocked-by"
    )
    assert (card.tags, card.blocked_by) == (("b", "c"), ())
    assert card.extra == {"Assignee": "cy - **x**: y"}


def test_code_that_a_person_left_open_hides_no_new_comment(repo, workspace):
    put_ticket(repo, "005zd00", body="```\nlog")
    card = workspace.comment("005zd00", "Seen.")
    assert (card.body, [comment.body for comment in card.comments]) == ("```\nlog", ["Seen."])


def test_a_redaction_keeps_the_block_and_the_replies(repo, workspace):
    card = workspace.add("One")
    workspace.comment(card.id, "a secret\n```")
    workspace.comment(card.id, "Oops.", re=1)
    comments = workspace.redact(card.id, 1, reason="spam").comments
    assert [(c.body, c.re) for c in comments] == [("*[redacted: spam]*", None), ("Oops.", 1)]
    assert "secret" not in repo.read(card.path)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda w: w.add("x", kind="epic"), "Bug, Feature or Chore"),
        (lambda w: w.add("x", status="later"), "todo, in-progress, done"),
        (lambda w: w.add("x", id="005zd09"), "can't be chosen"),
        (lambda w: w.add("x" * 1001), "limit is 1,000"),
        (lambda w: w.add("x", body="x" * 2**24), "16 MiB"),
        (lambda w: w.edit("005zd00", fields={"a**: b": "c"}), "can't be a field's key"),
        (lambda w: w.edit("005zd00", fields={"date": "2026-02-30"}), "YYYY-MM-DD"),
        (lambda w: w.edit("005zd00", title="New", unset="status"), "must have its Status"),
        (lambda w: w.edit("005zd00", blocked_by="005zd00"), "can't block itself"),
        (lambda w: w.edit("005zd00", status="done", if_version="old"), "has changed since"),
        (lambda w: w.comment("005zd00", " \n"), "is empty"),
        (lambda w: w.comment("005zd00", "x", re=1), "has no comment #1"),
        (lambda w: w.redact("005zd00", 0), "has no comment #0"),
        (lambda w: w.close("005zd00", "005zd07"), "there is no ticket T-005zd07"),
        (lambda w: w.close("005zd"), "T-005zd01  docs/ticket/005zd01-a-title.md"),
        (lambda w: w.move("005zd00", "todo", before="005zd01"), "is in done, not in todo"),
        (lambda w: w.move("005zd00", after="005zd00"), "beside itself"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(repo, workspace, attempt, message):
    put_ticket(repo, "005zd00")
    put_ticket(repo, "005zd01", status="Done")
    before = repo.snapshot()
    with pytest.raises(dibs.DibsError) as raised:
        attempt(workspace)
    assert message in raised.value.describe() and raised.value.hint
    assert (repo.snapshot(), workspace.claims()) == (before, ())


def test_two_files_with_one_id_stop_lists_and_that_id_alone(repo, workspace):
    paths = [put_ticket(repo, "005zd00", title) for title in ("One", "Two")]
    put_ticket(repo, "005zd01")
    for attempt in (workspace.list, workspace.board, workspace.next):
        with pytest.raises(dibs.DuplicateIdError) as raised:
            attempt()
        assert raised.value.details == tuple(paths) and "dibs refresh" in raised.value.hint
    with pytest.raises(dibs.DuplicateIdError):
        workspace.close("005zd00")
    assert workspace.close("005zd01")[0].column == "done"


class TestOrder:
    @pytest.fixture(autouse=True)
    def six_tickets(self, repo):
        for n, title in enumerate("abcxyz"):
            put_ticket(repo, f"005zd0{n}", title, status="Done" if n > 2 else "Todo")

    def shown(self, workspace):
        return "".join(card.title for card in workspace.list())

    def test_unlisted_tickets_are_oldest_first_but_newest_first_in_done(self, workspace):
        assert self.shown(workspace) == "abczyx"

    @pytest.mark.parametrize(
        ("n", "place", "expected"),
        [
            (2, {"top": True}, "cabzyx"),
            (0, {"after": "005zd01"}, "baczyx"),
            (0, {"after": "005zd02"}, "bcazyx"),
            (2, {"before": "005zd01"}, "acbzyx"),
            (3, {"top": True}, "abcxzy"),
            (5, {"after": "005zd03"}, "abcyxz"),
            (0, {"before": "005zd04"}, "bczayx"),
            (4, {"status": "todo", "top": True}, "yabczx"),
        ],
    )
    def test_a_card_lands_where_it_was_put(self, workspace, n, place, expected):
        workspace.move(f"005zd0{n}", **place)
        assert self.shown(workspace) == expected

    def test_only_a_move_with_a_place_writes_the_order(self, repo, workspace):
        workspace.move("005zd00", "done")
        workspace.delete(workspace.add("d").id)
        assert not (repo.path / FOLDER / ".board.json").exists()

    def test_the_status_wins_over_stale_entries(self, repo, workspace):
        order = {"todo": ["T-005zd05", "T-gone000", "005ZD01"], "done": ["T-005zd00"]}
        repo.write(f"{FOLDER}/.board.json", json.dumps(order))
        assert self.shown(workspace) == "baczyx"

    def test_a_move_keeps_the_rest_of_the_order_file(self, repo, workspace):
        text = (
            '\ufeff{\r\n\t"note": "a: \\"b\\"",\r\n\t"todo": ["T-005zd01"],\r\n\t"done": [ ]\r\n}'
        )
        repo.write(f"{FOLDER}/.board.json", text)
        workspace.move("005zd02", top=True)
        assert repo.read(f"{FOLDER}/.board.json") == text.replace('["T', '["T-005zd02", "T')

    @pytest.mark.parametrize("text", ['{"todo": [', "[]", '{"todo": "a"}', "[" * 100_000])
    def test_a_broken_order_is_named_and_never_overwritten(self, repo, workspace, text):
        repo.write(f"{FOLDER}/.board.json", text)
        before = repo.snapshot()
        assert [p.path for p in workspace.list().problems] == [f"{FOLDER}/.board.json"]
        with pytest.raises(dibs.FileError):
            workspace.move("005zd00", "done", top=True)
        assert (self.shown(workspace), repo.snapshot()) == ("abczyx", before)


def test_a_thread_that_a_formatter_has_broken_is_not_erased_with_the_description(repo, workspace):
    put_ticket(
        repo, "005zd00", body="Text.\n" + comment_text("bo", "Mine.").replace("-----", "---")
    )
    with pytest.raises(dibs.FileError, match=r"md:10: has a comment that reads as description"):
        workspace.edit("005zd00", body="New.")


def test_no_local_text_gets_into_a_ticket_that_the_next_import_replaces(repo, workspace):
    card = workspace.add("Imported", author="gh:octo", fields={"GitHub": "1"})
    edited = (repo.read(card.path) + "\nMine.\n").encode()
    with pytest.raises(dibs.InvalidInputError, match="come from GitHub issue #1"):
        Stores(repo).tickets.replace_file(card.id, edited)
    workspace.edit(card.id, unset="GitHub", body="Mine.")
    with pytest.raises(dibs.InvalidInputError, match="would take the text"):
        workspace.edit(card.id, fields={"GitHub": "1"})


def test_priority_and_due_show_on_the_card_where_they_hold_what_a_tasks_would(workspace):
    card = workspace.add("One", priority="High", due="2026-12-24")
    assert (card.priority, card.due_date) == ("high", "2026-12-24")
    card = workspace.edit(card.id, fields={"Priority": "P1"}, due="")
    assert (card.priority, card.due_date, card.extra) == (None, None, {"Priority": "P1"})
    with pytest.raises(dibs.InvalidInputError, match="is not a day"):
        workspace.edit(card.id, due="soon")

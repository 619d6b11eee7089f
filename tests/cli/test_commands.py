import json
import os
import subprocess
import sys

import pytest

import dibs
from tests.support.repos import DIBS
from tests.support.tickets import FOLDER, put_ticket, ticket_text

ID = "T-005zd00"


@pytest.fixture
def board(repo):
    put_ticket(
        repo, "005zd00", "Export", "Stalls on an ÉMPTY sheet.", Label="csv", Assignee="bo, cy"
    )
    put_ticket(repo, "005zd01", "Import", status="Done", Label="csv")
    repo.commit()
    return repo


def test_a_working_day_in_plain_text(repo):
    repo.write("sub/body.md", "\ufeffFrom a file.\r\n")
    added = repo.dibs("-C", "sub", "add", "bug", "A\ttab", "--body-file", "body.md", "--tag", "a,b")
    card_id, path = added.stdout.split()
    assert (
        repo.dibs("comment", card_id, "--body-file", "-", input="Piped.").stdout
        == f"{card_id} #1 added\n"
    )
    assert repo.dibs("close", path).stdout == f"{card_id}\tdone\tbug\tA tab\t#a #b\n"
    assert repo.dibs("reopen", card_id[2:].upper()).stdout == repo.dibs("list").stdout
    assert repo.dibs(card_id).stdout == (
        f"{card_id} A tab\n\nStatus: Todo\nKind: bug\nTags: a, b\nAuthors: Ada\nDate: 2026-12-01\n"
        f"File: {path}\n\nFrom a file.\n\n--- #1 Ada, 2026-12-01T09:15:00Z\n\nPiped.\n"
    )
    assert repo.dibs("projects").stdout == "tickets\tTickets\t1\t1 todo\n"


def test_json_is_one_full_card_or_an_array(board):
    for args in (["add", "New"], ["edit", ID, "--tag", "x"], ["move", ID, "--top"], ["next"], [ID]):
        assert {"body", "comments", "extra", "version", "authors"} < board.json(*args).keys()
    assert board.json("comment", ID, "Hi.")["comments"][0]["from"] == "Ada"
    for args in (["search", "export"], ["start", ID], ["close", ID], ["reopen", ID]):
        assert [card["id"] for card in board.json(*args)] == [ID]
    assert [(c["name"], c["count"]) for c in board.json("board")] == [
        ("todo", 2),
        ("in-progress", 0),
        ("done", 1),
    ]
    assert board.json("projects")[0]["count"] == 3


@pytest.mark.parametrize(
    ("args", "titles"),
    [
        (["list", "--status", "DONE,in progress"], ["Import"]),
        (["list", "--open"], ["Export"]),
        (["list", "--tag", "CSV", "--limit", "1"], ["Export"]),
        (["list", "--kind", "feature"], []),
        (["list", "--where", "assignee=Cy", "--where", "author=ada"], ["Export"]),
        (["list", "--where", "assignee="], ["Import"]),
        (["search", "émpty EXPORT"], ["Export"]),
        (["search", "port", "--status", "done"], ["Import"]),
        (["search", "export", "nowhere"], []),
        (["search", "bug"], []),
    ],
    ids=str,
)
def test_filters(board, args, titles):
    assert [card["title"] for card in board.json(*args)] == titles


def test_search_reads_comments_but_not_their_fields(board):
    workspace = dibs.open(board)
    workspace.comment(ID, "A zebra.", author="quentin")
    assert [len(workspace.search(word)) for word in ("zebra", "quentin", "comments")] == [1, 0, 0]


def test_a_board_shows_only_the_head_of_done(repo):
    for n in range(10, 22):
        put_ticket(repo, f"005zd{n}", status="Done")
    lines = repo.dibs("board").stdout.splitlines()
    assert (lines[2], lines[3][:9], len(lines)) == ("# Done (12)", "T-005zd21", 13)


def test_history_follows_a_retitle_and_finds_when_it_was_closed(board):
    steps = {
        "02": ("close", ID),
        "03": ("edit", ID, "--title", "New"),
        "04": ("comment", ID, "Hi."),
    }
    for day, args in steps.items():
        board.dibs(*args)
        board.commit(args[0], env={"GIT_AUTHOR_DATE": f"2026-12-{day}T00:00:00Z"})
    board.dibs("edit", ID, "--title", "Uncommitted")
    card = board.json("show", ID, "--history")
    assert [commit["subject"] for commit in card["history"]] == ["comment", "edit", "close", "Work"]
    assert card["closed"] == "2026-12-02T00:00:00Z"


def test_delete_names_what_still_cites_it(board):
    board.write("NOTES.md", f"\n{ID}\n[a]({FOLDER}/005zd00-export.md)")
    assert "  NOTES.md:2\n  NOTES.md:3\n" in board.dibs("delete", ID, "--yes").stderr


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["edit", ID], "no terminal"),
        (["delete", ID], "--yes"),
        (["move", ID], "give a STATUS"),
        (["move", ID, "--top", "--after", ID], "give a STATUS"),
        (["comment", ID], "give one of"),
        (["comment", ID, "a", "--re", "x"], "not a comment's number"),
        (["add", "three", "loose", "words"], "in quotes"),
        (["add", "bug"], "give the title"),
        (["edit", ID, "--set", "a=1", "--unset", "A"], "both set and unset"),
        (["add", "T", "--set", "novalue"], "KEY=VALUE"),
        (["commnet"], "Did you mean 'comment'?"),
        (["migrata"], "Did you mean 'migrate'?"),
    ],
    ids=str,
)
def test_wrong_usage_exits_2_at_once(board, args, message):
    assert message in board.refused(*args, code=2, env={"EDITOR": "sleep 600"})


def test_a_commands_name_wins_over_an_id_and_a_near_miss_does_not(repo):
    put_ticket(repo, "c0mment", "Folded")
    put_ticket(repo, "m1grata", "Near")
    assert "Missing argument" in repo.refused("comment", code=2)
    assert repo.json("migrata")["title"] == "Near"


@pytest.mark.parametrize(
    ("args", "env", "message"),
    [
        (["-C", "nowhere", "list"], {}, "nowhere is not a folder"),
        (["add", "T"], {"DIBS_NOW": "noon"}, "DIBS_NOW is not an ISO time"),
        (["add", "T"], {"DIBS_NOW": "2026-01-01"}, "check the system's clock"),
        (["add", "T", "--body-file", "nowhere"], {}, "nowhere: can't be read"),
        (["add", "T", "--body-file", "/dev/zero"], {}, "16 MiB"),
        (["add", "T", "--dir", f"{FOLDER}/005zd00-export.md"], {}, "Not a directory"),
        (["list", "--status", "later"], {}, "todo, in-progress, done"),
        (["list", "--kind", "bgu"], {}, "bug, feature, chore"),
        (["add", "Fix", "it"], {}, "dibs add 'Fix it'"),
        (["list", "-p", "work"], {}, "--vault DIR"),
        (["005zd"], {}, "T-005zd01"),
    ],
    ids=str,
)
def test_a_refusal_exits_1_with_a_hint(board, args, env, message):
    assert message in board.refused(*args, env=env)


def test_a_file_over_the_limit_is_named_and_left_alone(board):
    os.truncate(board.path / FOLDER / "005zd00-export.md", 2**24 + 1)
    assert "005zd00-export.md: is over the limit of 16 MiB" in board.dibs("list").stderr
    assert "16 MiB" in board.refused("close", ID)


def test_a_symlink_out_of_the_repository_is_neither_read_nor_written(board, folder):
    outside = folder.write("secret.md", ticket_text("Secret"))
    (board.path / FOLDER / "005zd09-link.md").symlink_to(outside)
    listed = board.dibs("list")
    assert "Secret" not in listed.stdout and "005zd09-link.md: is reached through" in listed.stderr
    board.refused("close", "005zd09")
    (board.path / "out").symlink_to(folder.path)
    assert "leads out of" in board.refused("add", "New", "--dir", "out")
    assert folder.snapshot() == {"secret.md": ticket_text("Secret").encode()}


def test_any_title_can_be_printed_in_any_encoding(repo):
    env = {"PYTHONIOENCODING": "cp1252"}
    assert json.loads(repo.dibs("add", "Łódź ✓", "--json", env=env).stdout)["title"] == "Łódź ✓"
    assert "\\u2713" in repo.dibs("list", env=env).stdout


def test_a_closed_pipe_ends_quietly(board):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([DIBS, "list"], cwd=board, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""


def test_dates_are_local_and_times_are_utc(repo):
    env = {"TZ": "America/Los_Angeles", "DIBS_NOW": "2027-03-04T23:30:00"}
    card = repo.json("comment", repo.json("add", "T", env=env)["id"], "Hi.", env=env)
    assert (card["date"], card["comments"][0]["date"]) == ("2027-03-04", "2027-03-05T07:30:00Z")


def test_the_author_is_the_flag_the_variable_gits_user_or_the_login(repo):
    def author(*args, **env):
        return repo.json("add", "T", *args, env=env)["authors"]

    assert author("--author", "Flag", DIBS_AUTHOR="Variable") == "Flag"
    assert (author(DIBS_AUTHOR="Variable"), author()) == ("Variable", "Ada")
    assert author(GIT_CONFIG_GLOBAL=os.devnull, LOGNAME="login") == "login"


@pytest.mark.parametrize(
    ("line", "offered"),
    [
        ("dibs clo", ["close"]),
        ("dibs show t-005zd01", ["T-005zd01"]),
        ("dibs close 005", ["005zd00", "005zd01"]),
        ("dibs T-005zd00", [ID]),
        ("dibs show --dir nowhere T", []),
    ],
)
def test_the_shell_completes_commands_and_ids(board, line, offered):
    script = f"""
        eval "$(_DIBS_COMPLETE=bash_source dibs)"
        COMP_WORDS=({line}); COMP_CWORD={line.count(" ")}
        _dibs_completion dibs; echo "${{COMPREPLY[@]}}"
    """
    assert board.run("bash", "-c", script).stdout.split() == offered


@pytest.mark.parametrize("args", [[ID], ["show", ID, "--json"], ["list"], ["add", "New"]], ids=str)
def test_everyday_commands_load_no_vault_rfd_or_web_code_nor_yaml_or_rich(board, args):
    script = (
        "import atexit, sys; from dibs.cli.main import main\n"
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    loaded = board.run(sys.executable, "-c", script, *args).stderr.split()
    heavy = ("vault", "rfd", "web", "mcp", "importers", "terminal", "merging", "clashes")
    assert "dibs.tickets.board" in loaded
    assert [m for m in loaded if m.startswith("dibs") and any(part in m for part in heavy)] == []
    assert {"rich", "yaml", "markdown_it", "httpx", "fastapi", "mcp"}.isdisjoint(loaded)


def test_slips_that_would_otherwise_pass_in_silence_get_a_warning(board):
    board.write("NOTES.md", f"[a]({FOLDER}/005zd00-export.md)")
    assert "  NOTES.md\n" in board.dibs("edit", ID, "--title", "New").stderr
    assert "no card here is called 005zd" in board.dibs("add", "T", "--blocked-by", "005zd").stderr
    assert board.dibs("add", "T", "--blocked-by", f"{FOLDER}/005zd01-import.md").stderr == ""
    assert "[no-folder]" in board.dibs("check", "--dir", "nope").stdout


def test_history_finds_a_close_made_beside_a_retitle_and_goes_back_through_a_new_id(board):
    side = board.worktree("side")
    side.dibs("close", ID)
    side.commit("close", env={"GIT_AUTHOR_DATE": "2026-12-02T00:00:00Z"})
    board.dibs("edit", ID, "--title", "New")
    board.commit("retitle")
    board.git("merge", "--no-edit", "side")
    new_id = board.json("refresh", f"{FOLDER}/005zd00-new.md")["renamed"][0]["new"]
    board.commit("refresh")
    card = board.json("show", new_id, "--history")
    assert {commit["subject"] for commit in card["history"]} == {
        "refresh",
        "retitle",
        "close",
        "Work",
    }
    assert card["closed"] == "2026-12-02T00:00:00Z"


def test_nested_values_are_shown_as_text_and_not_as_python(folder):
    folder.write("Plan.md", "---\nreview: {every: week, days: [mon, thu]}\nurgent: true\n---\n")
    shown = folder.dibs("show", "Plan", "--vault", ".").stdout
    assert "review: every: week, days: mon, thu\nurgent: true\n" in shown

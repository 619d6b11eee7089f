import pytest
from rich.cells import cell_len

import dibs
from tests.support.terminal import on_terminal, without_colour
from tests.support.tickets import FOLDER, comment_text, put_ticket, ticket_text

ID = "T-005zd00"


@pytest.fixture(autouse=True)
def tickets(repo):
    put_ticket(
        repo, "005zd00", "Export", "Some **bold** `code`, a Vec<T> and [a link](http://a.b)."
    )
    repo.write(
        f"{FOLDER}/005zd01-wide.md", ticket_text("修复登录" * 20, status="In Progress", Label="ui")
    )


def test_a_list_is_aligned_coloured_and_no_wider_than_the_terminal(repo):
    shown = on_terminal(repo, "list")
    first, second = without_colour(shown).splitlines()
    assert "\x1b[" in shown and first == f"{ID}  todo         bug  Export"
    assert second.endswith("…") and cell_len(second) <= 80


def test_a_list_gives_up_tags_before_the_title_and_always_fits(repo):
    title, tags = "Retry uploads that the proxy cuts off", "alpha, beta, gamma, delta, epsilon"
    put_ticket(repo, "005zd02", title, Labels=tags, Priority="high")
    put_ticket(repo, "005zd03", title, Assignee="x" * 90, Blocked_by=f"{ID}, T-005zd01")
    lines = without_colour(on_terminal(repo, "list")).splitlines()
    assert lines[1].endswith(f"{title}  !high +5")
    assert f"waits:{ID}" in lines[2]
    assert max(map(cell_len, lines)) == 80


@pytest.mark.parametrize(
    "command", [("add", "Export"), ("comment", ID, "Hi"), ("delete", ID, "-y")]
)
def test_every_write_shows_the_title(repo, command):
    assert "Export" in on_terminal(repo, *command)


def test_the_board_fits_the_screen_and_counts_the_rest(repo):
    for n in range(10, 40):
        put_ticket(repo, f"005zd{n}", "A title that is long enough for more than two lines " * 2)
    shown = without_colour(on_terminal(repo, "board", LINES="24"))
    assert 18 <= len(shown.splitlines()) < 24
    assert f"and {31 - (shown.count('T-005zd') - 1)} more" in shown


def test_the_boards_columns_stay_straight_around_wide_characters(repo):
    lines = without_colour(on_terminal(repo, "board", "--group-by", "tag")).splitlines()
    assert {cell_len(line) for line in lines if line[0] in "╭│├╰"} == {80}
    assert [line for line in lines if line[0] not in "╭│├╰"] == ["ui", "no tag"]


def test_show_renders_markdown_and_indents_replies(repo):
    dibs.open(repo).comment(ID, "Why?")
    dibs.open(repo).comment(ID, "Because.", re=1)
    shown = without_colour(on_terminal(repo, ID))
    assert "Some bold code, a Vec<T> and a link (http://a.b)." in shown
    assert "\nWhy?" in shown and "\n  Because." in shown and "in reply to #1" in shown


@pytest.mark.parametrize("command", ["list", "board", "projects", "check", ID])
def test_no_color_means_no_escape_codes_even_from_a_hostile_file(repo, command):
    hostile = "\x1b]0;owned\x07 \x9b2J &#27;[31m [red]x[/red] \u202e"
    text = ticket_text(hostile, f"{hostile}\n[a](&#27;b)", Label=hostile, Note=hostile)
    repo.write(f"{FOLDER}/005zd00-export.md", text + comment_text(hostile, hostile))
    repo.write(f"{FOLDER}/\x1b[31m.md", "")
    piped = repo.dibs(command)
    shown = on_terminal(repo, command, NO_COLOR="1") + piped.stdout + piped.stderr
    assert set(shown).isdisjoint("\x1b\x07\x9b\u202e")


def test_delete_asks_first(repo):
    on_terminal(repo, "delete", ID, typed="n\n", code=1)
    assert len(dibs.open(repo).list()) == 2
    assert f"Delete {ID} (Export)?" in on_terminal(repo, "delete", ID, typed="y\n")
    assert len(dibs.open(repo).list()) == 1


def editor(repo, script):
    program = repo.path.with_name("editor")
    program.write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    return str(program)


RETITLE = """sed 's/# Export/# Import/' "$1" > "$1.new" && mv "$1.new" "$1" """


def test_the_editors_changes_merge_with_those_made_meanwhile(repo):
    on_terminal(repo, "edit", ID, EDITOR=editor(repo, f"dibs comment {ID} Meanwhile.\n{RETITLE}"))
    card = dibs.open(repo).show(ID)
    assert (card.path, card.comments[0].body) == (f"{FOLDER}/005zd00-import.md", "Meanwhile.")


@pytest.mark.parametrize(
    "script", [f"dibs edit {ID} --title Other\n{RETITLE}", 'echo "Import, untitled" > "$1"']
)
def test_an_edit_that_cannot_be_saved_is_kept(repo, script):
    shown = on_terminal(repo, "edit", ID, code=1, EDITOR=editor(repo, script))
    [draft] = (repo.path / ".git/dibs/drafts").rglob("*.md")
    assert str(draft) in shown and "Import" in draft.read_text()
    assert dibs.open(repo).show(ID).title != "Import"


def test_a_board_of_many_tags_counts_the_lanes_and_tags_that_it_leaves_out(repo):
    put_ticket(repo, "005zd02", "Tagged", Labels=", ".join(f"t{n}" for n in range(300)))
    shown = without_colour(on_terminal(repo, "board", "--group-by", "tag", LINES="24"))
    assert shown.count("+297") == 2 and "and 3 more below" in shown
    assert repo.dibs("board", "--group-by", "tag").stdout.count("#t299") == 300

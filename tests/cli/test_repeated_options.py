"""An option that is given twice uses both values, or says that it doesn't."""

import click
import pytest

from dibs.cli.group import repeated_options
from dibs.cli.main import dibs
from tests.support.commands import all_commands
from tests.support.tickets import put_ticket

ID = "T-005zd00"


@pytest.fixture(autouse=True)
def tickets(repo):
    put_ticket(repo, "005zd00", "Export", Label="old")
    put_ticket(repo, "005zd01", "Import")
    repo.commit()


@pytest.mark.parametrize("name", all_commands())
def test_every_option_of_every_command_takes_several_values_or_is_reported(name):
    for option in all_commands()[name].params:
        if isinstance(option, click.Option) and not option.is_flag:
            first, last = option.opts[0], option.opts[-1]
            found = list(repeated_options(dibs, [*name.split(), first, "a", f"{last}=b"]))
            assert found == ([] if option.multiple else [(last, 2)])


def test_the_last_of_a_single_option_still_counts_with_a_warning(repo):
    done = repo.dibs("-C", "no", "-C", ".", "edit", ID, "--title", "One", "--title=Two")
    assert "\tTwo" in done.stdout
    assert "-C is given 2 times" in done.stderr and "--title is given 2 times" in done.stderr
    assert "--dir is given" in repo.dibs(ID, "--dir", "no", "--dir", "docs/ticket").stderr


def test_flags_and_values_that_look_like_options_are_no_repetition(repo):
    assert repo.dibs("add", "--json", "--json", "--body", "--body", "--", "--body").stderr == ""


@pytest.mark.parametrize(
    ("options", "key", "kept"),
    [
        ("--set k=a --set k=b", "extra", {"k": "b"}),
        ("--set k=a --set K=b", "extra", {"K": "b"}),
        ("--set Priority=low --priority high", "priority", "high"),
        ("--set due=2027-01-01 --set due_date=2027-01-02", "due_date", "2027-01-02"),
        ("--set status=done --status todo", "column", "todo"),
    ],
)
@pytest.mark.parametrize("command", [("add", "New"), ("edit", ID)], ids=lambda words: words[0])
def test_a_field_that_is_given_two_values_keeps_one_and_warns(repo, command, options, key, kept):
    done = repo.dibs(*command, *options.split())
    assert "is given 2 values, and only one is kept" in done.stderr
    assert repo.json("show", done.stdout.split()[0])[key] == kept


@pytest.mark.parametrize(
    ("options", "key", "kept"),
    [
        ("--set tags=a,b --set Label=c", "tags", ["a", "b", "c"]),
        ("--set tags=a --tag b", "tags", ["a", "b"]),
        (f"--set blocked_by=legal --blocked-by {ID}", "blocked_by", ["legal", ID]),
        ("--set k=a --set k=a", "extra", {"k": "a"}),
    ],
)
def test_a_field_that_holds_many_gets_all_its_values(repo, options, key, kept):
    assert repo.dibs("edit", "005zd01", *options.split()).stderr == ""
    assert repo.json("show", "005zd01")[key] == kept


def test_keys_that_a_note_keeps_apart_are_no_repetition(folder):
    folder.write("Plan.md", "---\nstatus: todo\n---\n")
    assert folder.dibs("edit", "Plan", "--vault", ".", "--set", "k=a", "--set", "K=b").stderr == ""
    assert folder.json("show", "Plan", "--vault", ".")["extra"] == {"k": "a", "K": "b"}


def test_every_named_comment_is_redacted_or_none(repo):
    for text in ("One.", "Two.", "Three."):
        repo.dibs("comment", ID, text)
    for missing in ("0", "4"):
        repo.refused("comment", ID, "--redact", "1", "--redact", missing)
    done = repo.dibs("comment", ID, "--redact", "1", "--redact", "#3")
    assert done.stdout == f"{ID} #1, #3 redacted\n"
    assert ["redacted" in c["body"] for c in repo.json(ID)["comments"]] == [True, False, True]


def test_every_named_claim_is_released(repo):
    repo.dibs("start", ID, "005zd01")
    assert len(repo.json("claims", "--release", ID, "--release", "005zd01")) == 2
    assert repo.json("claims") == []


@pytest.mark.parametrize("line", ["", "list", "rfd", "rfd new", "import github"])
def test_looking_for_repetitions_leaves_the_short_help_option_working(folder, line):
    assert "-h, --help" in folder.dibs(*line.split(), "-h").stdout

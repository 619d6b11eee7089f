"""Every write command, with each of its file operations failing in turn, and killed at each."""

import itertools
import re
import shutil
import signal

import pytest

import dibs
from dibs.git.home import Home
from dibs.model.plan import unfinished_plan
from tests.support.faults import UNTOUCHED, Fault, run_forked
from tests.support.repos import Repo
from tests.support.tickets import FOLDER, comment_text, prose, put_ticket, ticket_text

# The children of a forked test start no threads of their own before they exit.
pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")

ID = "T-005zd00"
# A second id is in the next bucket when the first happens to be the last of its own.
NEW_ID = re.compile(rb"1vsc[45]\w\w|01[0-9A-Z]{24}")
VAULT = ("--vault", "notes")


def everyday(repo):
    repo.write(f"{FOLDER}/005zd00-one.md", ticket_text("One") + comment_text("bo", "Hi."))
    put_ticket(repo, "005zd01", "Two")
    repo.write("notes/jobs/Plan.md", "---\ntitle: Plan\n---\n")
    repo.write("notes/jobs/attachments/Plan/a.png", "picture")
    repo.write("notes/home/Other.md", "Text\n")
    repo.commit()


def claimed(repo):
    everyday(repo)
    dibs.open(repo).start(ID)


def counted(repo):
    for n in (1, 2):
        repo.write(f"{FOLDER}/000{n}-old.md", ticket_text(f"T000{n}: Old", "See T0001."))
    repo.write(f"{FOLDER}/.counter", "2")
    repo.commit()


def clashing(repo):
    put_ticket(repo, "005zd00", "Winner", prose("a"))
    repo.commit()
    repo.git("switch", "-c", "branch")
    put_ticket(repo, "005zd00", "Loser", f"{ID} {prose('b')}")
    repo.write("NOTES.md", ID)
    repo.write(f"{FOLDER}/.board.json", f'{{"todo": ["{ID}"]}}')


def with_rfds(repo):
    everyday(repo)
    repo.dibs("rfd", "init", "--site", "1", "--name", "acme", "--pen", "32473")
    for title in ("First", "Second"):
        dibs.open(repo).rfds.new(title, details=True)
    repo.commit()


COMMANDS = [
    (everyday, "add", "Three"),
    (everyday, "edit", ID, "--title", "New", "--status", "done"),
    (everyday, "start", ID, "005zd01"),
    (everyday, "close", ID),
    (claimed, "reopen", ID),
    (everyday, "move", "005zd01", "done", "--top"),
    (everyday, "comment", ID, "More."),
    (everyday, "comment", ID, "--redact", "1"),
    (claimed, "delete", ID, "--yes"),
    (everyday, "next", "--claim"),
    (claimed, "claims", "--release", ID),
    (everyday, "init"),
    (counted, "migrate"),
    (clashing, "refresh"),
    (clashing, "refresh", f"{FOLDER}/005zd00-loser.md"),
    (everyday, "add", "Task", "-p", "jobs", *VAULT),
    (everyday, "close", "Plan", *VAULT),
    (everyday, "edit", "Plan", "--to-project", "home", *VAULT),
    (with_rfds, "rfd", "retitle", "1000", "Renamed"),
    (with_rfds, "promote", ID),
]


def state(repo):
    """The working tree, with a new id's random part masked."""
    files = repo.snapshot()
    masked = {NEW_ID.sub(b"NEW", name.encode()): NEW_ID.sub(b"NEW", files[name]) for name in files}
    assert len(masked) == len(files), f"the job was done twice: {sorted(files)}"
    return masked


def claims(repo):
    return [claim.id for claim in dibs.open(repo).claims()]


@pytest.mark.parametrize("case", COMMANDS, ids=lambda case: " ".join(case[1:]))
def test_each_file_stays_whole_and_a_second_run_finishes_the_job(repo, case):
    prepare, *args = case
    prepare(repo)
    start = shutil.copytree(repo.path, repo.path.with_name("start"))
    old = state(repo)
    assert run_forked(repo, args) == 0
    new = state(repo), claims(repo)
    whole = {*old.values(), *new[0].values()}
    for kill in (False, True):
        for n in itertools.count(1):
            shutil.rmtree(repo.path)
            trial = Repo(shutil.copytree(start, repo.path))
            code = run_forked(trial, args, Fault(n, kill))
            if code == UNTOUCHED:
                break
            assert code in ([-signal.SIGKILL] if kill else [0, 1]), f"operation {n}"
            left = {name: data for name, data in state(trial).items() if b".tmp_" not in name}
            assert whole.issuperset(left.values()), f"operation {n}"
            if (left, claims(trial)) != new or unfinished_plan(Home(str(trial.path))):
                assert code != 0 and run_forked(trial, args) == 0, f"operation {n}"
                left = state(trial)
            assert (left, claims(trial)) == new, f"operation {n}"
        assert n > (1 if kill else 2)

"""Many real processes, with the clock frozen."""

import json
import subprocess
import sys

import dibs
from tests.support.repos import DIBS
from tests.support.tickets import put_ticket, ticket_names


def all_at_once(jobs):
    running = [
        subprocess.Popen([DIBS, *args, "--json"], cwd=folder, stdout=subprocess.PIPE)
        for folder, *args in jobs
    ]
    outputs = [process.communicate()[0] for process in running]
    assert [process.returncode for process in running] == [0] * len(running)
    return [json.loads(output) for output in outputs]


def test_32_processes_in_4_worktrees_get_32_ids_and_merge_cleanly(repo):
    worktrees = [repo.worktree(f"w{n}") for n in range(4)]
    cards = all_at_once([(worktree, "add", "Same title") for worktree in worktrees * 8])
    for n, worktree in enumerate(worktrees):
        worktree.commit()
        repo.git("merge", "--no-edit", f"w{n}")
    assert len({card["id"] for card in cards}) == len(ticket_names(repo)) == 32


def test_20_writers_to_one_ticket_outside_git_all_succeed(folder):
    put_ticket(folder, "005zd00")
    elsewhere = folder.path.parent
    all_at_once(
        [(folder, "edit", "005zd00", "--tag", f"t{n}", "--title", f"T{n}") for n in range(10)]
        + [
            (elsewhere, "comment", "005zd00", f"c{n}", "--dir", "folder/docs/ticket")
            for n in range(10)
        ]
    )
    card = dibs.open(folder).show("005zd00")
    assert (len(set(card.tags)), len({comment.body for comment in card.comments})) == (10, 10)


def test_8_agents_claim_8_different_tickets(repo):
    for n in range(8):
        put_ticket(repo, f"005zd0{n}")
    repo.commit()
    cards = all_at_once([(repo.worktree(f"w{n}"), "next", "--claim") for n in range(8)])
    assert len({card["id"] for card in cards}) == 8
    assert repo.json("next", code=1) is None


def test_a_writer_killed_with_the_lock_leaves_none_behind(repo):
    hold = "from dibs.git.home import Home\nwith Home('.').lock(): print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", hold], cwd=repo, **pipes) as holder:
        holder.stdout.readline()
        with subprocess.Popen([DIBS, "add", "One"], cwd=repo, stdout=subprocess.PIPE) as waiter:
            assert repo.json("list") == []
            holder.kill()
            assert waiter.wait() == 0
    assert len(ticket_names(repo)) == 1

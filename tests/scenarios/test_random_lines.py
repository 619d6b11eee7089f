"""Whatever is merged, squashed or rebased, each card and comment is shown and told of once."""

import random
from collections import Counter

import pytest

import dibs
from tests.support.team import at, filed, signed

BRANCHES = ("main", "a", "b", "c")


@pytest.mark.parametrize("seed", range(2))
def test_all_branches_and_the_log_have_everything_once(repo, monkeypatch, seed):
    chance = random.Random(seed)
    dibs.open(repo).init()
    titles = dict(zip(filed(repo, "One", "Two"), ("One", "Two"), strict=True))
    comments, closed = [], set()
    for branch in BRANCHES[1:]:
        repo.git("branch", branch)
    for step in range(18):
        when = at(24 + step // 6, step % 6)
        for name, value in {**signed("Bo", when), "DIBS_NOW": when}.items():
            monkeypatch.setenv(name, value)
        branch, other = chance.sample(BRANCHES, 2)
        repo.git("switch", "--quiet", branch)
        workspace = dibs.open(repo)
        card = chance.choice(workspace.list().cards)
        action = chance.choice(["add", "comment", "comment", "close", "merge", "squash", "rebase"])
        if action == "add":
            titles[workspace.add(f"Card {step}", kind="bug").id] = f"Card {step}"
        elif action == "comment":
            workspace.comment(card.id, f"Comment {step}")
            comments.append(f"Comment {step}")
        elif action == "close":
            closed.add(workspace.close(card.id)[0].id)
        elif action == "rebase" and branch != "main":
            repo.git("rebase", "--quiet", "main")
        else:
            repo.git("merge", "--quiet", *["--squash"] * (action == "squash"), other)
        repo.commit()

    for branch in ("main", "a"):
        repo.git("switch", "--quiet", branch)
        workspace = dibs.open(repo)
        listing = workspace.list(all_branches=True)
        assert (sorted(card.title for card in listing), listing.problems) == (
            sorted(titles.values()),
            [],
        )
        assert {card.id for card in listing if card.stage == "closed"} == closed
        threads = (workspace.show(key, all_branches=True).comments for key in titles)
        assert sorted(c.body for thread in threads for c in thread) == sorted(comments)
        told = Counter(event.event for event in workspace.log(all_branches=True))
        assert told == Counter(filed=len(titles), commented=len(comments), closed=len(closed))

"""What people do with git."""

from bench.team import edits, merging
from bench.team.merging import BASE
from bench.team.oracle import BranchMerge


def _fetch(person):
    person.commit_loose_edits()
    person.git("fetch", "-q")


def sync(person, step):
    _fetch(person)
    merging.take_in_base(person, step)


def land(person, step):
    """Merge the base in first or, if `check` sees no danger, perhaps leave that to the forge."""
    _fetch(person)
    team, is_squash, goes_on = person.team, step.odds(0.5), step.odds(0.6)
    ours, theirs = person.sha(), person.sha(BASE)
    if ours in team.history.ancestors(theirs):
        return
    if theirs not in team.history.ancestors(ours):
        problems = merging.check(person)
        is_safe = not merging.alarms(problems) and all(p.severity != "error" for p in problems)
        if not (is_safe and step.odds(0.5) and _land_by_button(person, is_squash)):
            if not merging.take_in_base(person, step, problems):
                return
            _land_by_button(person, is_squash)
    elif not _land_by_button(person, is_squash):
        raise AssertionError("a branch that has the base can't conflict with it")
    if not goes_on:
        person.git("fetch", "-q")
        person.git("reset", "-q", "--hard", BASE)


def _land_by_button(person, is_squash):
    team, ours, theirs = person.team, person.sha(), person.sha(BASE)
    tree, output = merging.press_button(person, ours, theirs)
    merge, result = BranchMerge(team.history, ours, theirs), team.history.tree(tree)
    conflicts = merging.conflicts_in(output, (*merge.trees, result))
    if theirs not in team.history.ancestors(ours):
        team.counts["merges by the forge's button"] += 1
        merging.hold(
            "a clean merge is a right merge", merge.wrongs(result), set().union(*conflicts)
        )
    if conflicts:
        return False
    parents = ["-p", theirs] if is_squash else ["-p", theirs, "-p", ours]
    commit = team.shell.git(team.origin, "commit-tree", *parents, "-m", "Land", tree).out
    team.shell.git(team.origin, "update-ref", "refs/heads/main", commit)
    return True


def _colleague(person, step):
    """The head of someone else's branch, fetched."""
    other = step.choice([other for other in person.team.people if other is not person])
    other.commit_loose_edits()
    person.git("fetch", "-q", f"../{other.name}", other.name)
    return other.sha()


def stack(person, step):
    """Land, and begin the next branch on top of a colleague's."""
    land(person, step)
    person.git("reset", "-q", "--hard", _colleague(person, step))


def _pick_commit(person, step, commits):
    """A commit of ordinary work, and its parent. None that issues or retires an RFD's number."""
    history, choices = person.team.history, {}
    for sha in commits:
        tree, parents, subject = history.commit(sha)
        if (
            subject.startswith("Step")
            and tree.rows().keys() == history.commit(parents[0]).tree.rows().keys()
        ):
            choices[subject] = sha, parents[0]
    return step.pick(choices)


def pick(person, step):
    person.commit_loose_edits()
    theirs = _colleague(person, step)
    commits = person.team.history.only_in(theirs, person.sha())[-4:]
    if chosen := _pick_commit(person, step, commits):
        commit, parent = chosen
        merging.apply_change(person, step, ("cherry-pick", commit), parent, commit)


def revert(person, step):
    person.commit_loose_edits()
    if chosen := _pick_commit(person, step, person.team.history.ancestors(person.sha())[-6:]):
        commit, parent = chosen
        merging.apply_change(person, step, ("revert", "--no-edit", commit), commit, parent)


def stash(person, step):
    """Put an edit aside, take in the base, and bring the edit back."""
    _fetch(person)
    before = person.sha()
    edit = step.choice((edits.retitle, edits.set_field, edits.comment, edits.tick, edits.move))
    edit(person, step)
    person.git("add", "--all")
    if person.ask_git("status", "--porcelain"):
        person.git("stash", "-q")
        stashed = person.sha("refs/stash")
        merging.take_in_base(person, step)
        merging.apply_change(person, step, ("stash", "pop"), before, stashed)
        person.git("stash", "clear")


WEIGHTS = {sync: 5, land: 12, stack: 2, pick: 3, revert: 2, stash: 2}

"""What people do with git."""

from bench.team import advice, edits, merging
from bench.team.merging import BASE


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
    alarms = [] if theirs in team.history.ancestors(ours) else advice.check(person)
    if alarms or step.odds(0.5) or not merging.land_at_forge(person, is_squash):
        if not merging.take_in_base(person, step, alarms):
            return
        merging.land_at_forge(person, is_squash)
    if not goes_on:
        person.git("fetch", "-q")
        person.git("reset", "-q", "--hard", BASE)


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

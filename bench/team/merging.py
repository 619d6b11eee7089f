"""How a person merges, doing as the manual and dibs's own hints say."""

from contextlib import suppress

from bench.team import advice
from bench.team.attempt import CLEAN_IS_RIGHT, Attempt, SentBackError, hold, refs_of
from bench.team.oracle import BranchMerge, Pick, Rebase, Repair

BASE = "origin/main"


def take_in_base(person, step, alarms=None):
    """Merge or rebase. False if the person gave the branch up instead."""
    history, theirs = person.team.history, person.sha(BASE)
    if theirs in history.ancestors(person.sha()):
        return True
    if person.sha() in history.ancestors(theirs):
        person.git("merge", "-q", "--ff-only", BASE)
        return True
    alarms = advice.check(person) if alarms is None else alarms
    wants_rebase, is_prompt = step.odds(0.3), step.odds(0.6)
    clashes = [alarm for alarm in alarms if alarm.code in advice.CLASH_CODES]
    if is_prompt and advice.advises_refresh(clashes):
        if not _repair_first(person, clashes):
            return _give_up(person)
        alarms = advice.check(person)
    own = map(history.commit, history.only_in(person.sha(), theirs))
    can_rebase = all(len(c.parents) == 1 for c in own) and not advice.advises_refresh(alarms)
    if wants_rebase and can_rebase and _rebase(person, alarms):
        return True
    try:
        return _merge(person, step, alarms)
    except SentBackError:
        person.team.counts["merges aborted, as refresh said, to repair a clash first"] += 1
        person.git("add", "--all")
        person.git("merge", "--abort")
    if not _repair_first(person, ()):
        return _give_up(person)
    return _merge(person, step, advice.check(person))


def _repair_first(person, clashes):
    """Before the merge, `refresh` may change ids and citations, and nothing else."""
    history = person.team.history
    merge = BranchMerge(history, person.sha(), person.sha(BASE))
    for alarm in clashes:
        named = advice.named_in(alarm.text, merge.trees)
        person.team.count_alarm(alarm, is_true=any(map(merge.has_clashed, named)))
    Attempt(person, Repair(merge)).refresh()
    person.commit("Refresh")
    return person.tree().is_sound()


def _run(person, *command):
    done = person.git(*command, ok=(0, 1))
    return f"{done.out}\n{done.err}"


def _rebase(person, alarms):
    """False if it stopped or went wrong, and was taken back."""
    history, ours, theirs = person.team.history, person.sha(), person.sha(BASE)
    output = _run(person, "rebase", BASE)
    person.team.counts["rebases"] += 1
    if "CONFLICT" in output:
        person.team.counts["rebases that stopped, and were made as merges"] += 1
        head, replayed = (history.commit(person.sha(name)) for name in ("HEAD", "REBASE_HEAD"))
        if head.tree.is_sound():
            base = history.commit(replayed.parents[0])
            attempt = Attempt(person, Pick(history, [base.tree], head.tree, replayed.tree), output)
            attempt.count_conflicts()
            if attempt.is_advised_to_refresh:
                with suppress(SentBackError):
                    attempt.refresh()
        person.git("add", "--all")
        person.git("rebase", "--abort")
        return False
    attempt = Attempt(person, Rebase(history, ours, theirs), output, alarms)
    attempt.judge()
    is_right = not attempt.wrongs and person.tree().is_sound()
    if not is_right:
        person.git("reset", "-q", "--hard", ours)
    return is_right


def _merge(person, step, alarms):
    team, ours, theirs = person.team, person.sha(), person.sha(BASE)
    output = _run(person, "merge", "--no-commit", *advice.advised_flags(alarms), BASE)
    team.counts["merges"] += 1
    attempt = Attempt(person, BranchMerge(team.history, ours, theirs), output, alarms)
    attempt.judge()
    attempt.count_conflicts()
    if alarms:
        _count_alarms(attempt, ours, theirs)

    is_prompt = step.odds(0.5) and attempt.is_advised_to_refresh
    if (attempt.conflicts or is_prompt) and not _settle(attempt, step):
        return _give_up(person, attempt)
    person.commit("Merge")
    attempt.audit()
    if attempt.is_advised_to_refresh:
        if not _settle(attempt, step):
            return _give_up(person, attempt)
        person.commit("Refresh")
        attempt.audit()
    has_errors = any(alarm.severity == "error" for alarm in attempt.alarms)
    if has_errors or attempt.merge.left_as_two(person.tree()):
        return _give_up(person, attempt)
    return True


def _settle(attempt, step):
    attempt.refresh()
    if is_sound := attempt.resolve_by_hand(step):
        attempt.team.spoiled |= refs_of(attempt.still_wrong()) & attempt.by_hand
    return is_sound


def _count_alarms(attempt, ours, theirs):
    """An alarm is false if its records come out right and clean, both here and at the forge."""
    team, merge = attempt.team, attempt.merge
    tree, output = _press_button(attempt.person, ours, theirs)
    result = team.history.tree(tree)
    trees = (*attempt.trees, result)
    conflicts = (*attempt.conflicts, *advice.conflicts_in(output, trees))
    amiss = team.spoiled.union(*conflicts, refs_of((*attempt.wrongs, *merge.wrongs(result))))
    for alarm in attempt.alarms:
        named = advice.named_by([alarm], trees)
        is_clash = alarm.code in advice.CLASH_CODES and any(map(merge.has_clashed, named))
        is_index = alarm.code == "merge-conflict" and not named and bool(conflicts)
        team.count_alarm(alarm, is_true=bool(named & amiss) or is_clash or is_index)


def _give_up(person, attempt=None):
    if attempt and (doubled := attempt.merge.left_as_two(person.tree())):
        person.team.counts["records left as two, which no commit links"] += len(doubled)
    person.team.counts["branches given up, where choosing a side was not enough"] += 1
    person.git("add", "--all")
    person.git("reset", "-q", "--hard", BASE)
    return False


def _press_button(person, ours, theirs):
    """What a forge's merge gives, which has no driver: the tree's hash, and git's messages."""
    person.git("push", "-qf", "origin", f"{ours}:refs/pull/{person.name}")
    command = ("merge-tree", "--write-tree", theirs, ours)
    done = person.shell.git(person.team.origin, *command, ok=(0, 1))
    return done.out[:40], done.out


def land_at_forge(person, is_squash):
    """Called only once `check` has raised no alarm. False if the forge finds a conflict."""
    team, ours, theirs = person.team, person.sha(), person.sha(BASE)
    tree, output = _press_button(person, ours, theirs)
    merge, result = BranchMerge(team.history, ours, theirs), team.history.tree(tree)
    conflicts = advice.conflicts_in(output, (*merge.trees, result))
    if theirs not in team.history.ancestors(ours):
        team.counts["merges by the forge's button"] += 1
        hold(CLEAN_IS_RIGHT, merge.wrongs(result), set().union(*conflicts))
    lands = not conflicts and not merge.left_as_two(result)
    if lands:
        parents = ["-p", theirs] if is_squash else ["-p", theirs, "-p", ours]
        commit = team.shell.git(team.origin, "commit-tree", *parents, "-m", "Land", tree).out
        team.shell.git(team.origin, "update-ref", "refs/heads/main", commit)
    return lands


def apply_change(person, step, command, before, after):
    """A pick, a revert or a stash's return, of the change from one commit to another."""
    team, history = person.team, person.team.history
    start = person.sha()
    base, ours, theirs = (history.commit(sha).tree for sha in (before, start, after))
    attempt = Attempt(person, Pick(history, [base], ours, theirs), _run(person, *command))
    team.counts["picks, reverts and stashes"] += 1
    attempt.count_conflicts()
    if team.setup.driver:
        if attempt.wrongs and attempt.merge.has_a_clash():
            # No driver sees two files with one id, and no pick is foretold, so `check` follows.
            attempt.alarms = [a for a in advice.check(person) if a.code in advice.CLASH_CODES]
        attempt.judge()
    elif any(not wrong.refs & attempt.conflicted for wrong in attempt.wrongs):
        # No part of dibs runs, before or during it, so this is git's own result.
        team.counts["picks, reverts and stashes with no driver that were clean and wrong"] += 1
    is_settled = False
    with suppress(SentBackError):
        if attempt.is_advised_to_refresh:
            attempt.refresh()
        is_settled = attempt.resolve_by_hand(step) and not attempt.still_wrong()
    if is_settled:
        person.commit()
        # A pick that has left nothing to commit is still in progress.
        person.git("reset", "-q")
    else:
        person.git("add", "--all")
        person.git("reset", "-q", "--hard", start)

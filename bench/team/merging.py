"""One merge as a person makes it, from `check` to the commit, judged at each stage."""

import json
import re
from typing import NamedTuple

from bench.team.oracle import BranchMerge, Conflict, Merge, Pick, Rebase
from bench.team.reading import MARKERS, REGISTER

#: Only these excuse a record. A warning about something else says nothing of the merge.
CLASH_CODES = {"duplicate-id", "renumbered-on-base"}
MERGE_CODES = CLASH_CODES | {
    "false-rename",
    "merge-conflict",
    "merge-undoes",
    "misdirected-edit",
    "moved-comment",
}
REFRESH = "dibs refresh"
EXACT_RENAMES = "find-renames=100%"
BASE = "origin/main"


class FaultError(Exception):
    """dibs has broken the rule that is the first argument."""


class Problem(NamedTuple):
    code: str
    severity: str
    text: str
    hint: str


def check(person):
    report = json.loads(person.dibs("check", "--json", ok=(0, 1)).out or '{"problems": null}')
    if report["problems"] is None:
        raise FaultError("check gives a report", "it printed nothing")
    problems = [
        Problem(p["code"], p["severity"], f"{p['path']}: {p['message']}", p["hint"])
        for p in report["problems"]
    ]
    for problem in problems:
        if problem.code in MERGE_CODES or problem.severity == "error":
            person.shell.remark(
                f"{problem.severity} {problem.code}: {problem.text}; {problem.hint}"
            )
    return problems


def alarms(problems):
    return [problem for problem in problems if problem.code in MERGE_CODES]


def advises_refresh(problems):
    return any(REFRESH in problem.hint for problem in problems)


def named_in(text, trees):
    """The records whose path or id the text has."""
    return {
        record.ref
        for tree in trees
        for record in tree.records
        if re.search(rf"(?<![\w-])({re.escape(record.place)}|{record.id})(?![\w-])", text)
    }


def named_by(problems, trees):
    return named_in("\n".join(problem.text for problem in alarms(problems)), trees)


def hold(rule, wrongs, excused):
    if faults := [wrong.what for wrong in wrongs if not wrong.refs & excused]:
        raise FaultError(rule, "\n".join(faults))


def conflicts_in(output, trees):
    """The records that each of git's conflicts concerns. Those that share one count as one."""
    groups = []
    for line in re.findall(r"(?m)^CONFLICT .*", output):
        paths = re.findall(r"(?:docs|notes|rfd)/[^\s,;]*\w", line)
        refs = {ref for path in paths for tree in trees for ref in tree.refs_at(path)}
        joined = [group for group in groups if group & refs]
        groups = [*(group for group in groups if group not in joined), refs.union(*joined)]
    return groups


def press_button(person, ours, theirs):
    """What a forge's merge gives, which has no driver: the tree's hash, and git's messages."""
    team = person.team
    person.git("push", "-qf", "origin", f"{ours}:refs/pull/{person.name}")
    done = team.shell.git(team.origin, "merge-tree", "--write-tree", theirs, ours, ok=(0, 1))
    return done.out[:40], done.out


class Attempt:
    """A merge, pick, revert or rebase that git has just made or stopped in."""

    def __init__(self, person, merge, done, foretold=()):
        self.person, self.team, self.merge = person, person.team, merge
        self.foretold, self.output = foretold, f"{done.out}\n{done.err}"
        self.stopped = done.code != 0
        self.result = person.tree()
        self.trees = (*merge.trees, self.result)
        self.conflicts = self._conflicts() if self.stopped else []
        self.conflicted = set().union(*self.conflicts)
        self.wrongs = merge.wrongs(self.result)
        #: Files whose citations `refresh` has left for a person to decide.
        self.undecided = set()
        person.shell.remark(
            "\n".join(re.findall(r"(?m)^(?:CONFLICT|note|hint: .*dibs).*", self.output))
        )

    def _conflicts(self):
        """git's messages name only the new path of a file that it paired, so add the old one."""
        output = self.output
        stages = re.findall(r"(?m)^\d+ (\w+) \d\t(.*)", self.person.ask_git("ls-files", "-u"))
        for sha, path in stages:
            if path not in self.merge.ours.files or path not in self.merge.theirs.files:
                text = self.team.history.text(sha)
                sources = [p for t in self.merge.trees for p in t.files if t.files[p] == text]
                # Like files of other RFDs can't be told apart, and excuse nothing.
                if len({ref for p in sources for t in self.trees for ref in t.refs_at(p)}) == 1:
                    output += f"\nCONFLICT {path} {' '.join(sources)}"
        return conflicts_in(output, self.trees)

    def count_conflicts(self):
        kinds = [self.merge.conflict_over(refs) for refs in self.conflicts]
        for refs, kind in zip(self.conflicts, kinds, strict=True):
            # The register conflicts over a record that does.
            if refs or not set(kinds) - {Conflict.SHARED_FILE}:
                if not refs and REGISTER in self.person.ask_git("ls-files", "-u"):
                    rfds = {r.ref for t in self.merge.trees for r in t.records if r.kind == "rfd"}
                    kind = self.merge.register_conflict(rfds)
                self.team.count_conflict(kind, refs)

    def judge(self):
        excused = self.conflicted | named_by(self.foretold, self.trees)
        self.team.counts["records judged"] += len(set(self.merge.refs) - excused)
        self.team.counts["records excused"] += len(excused)
        hold("a clean merge is a right merge", self.wrongs, excused)

    @property
    def is_advised_to_refresh(self):
        return REFRESH in self.output or advises_refresh(self.foretold)

    def refresh(self):
        """Afterwards every record is right, but for those that it openly leaves to a person."""
        before = self.person.tree()
        done = self.person.dibs("refresh", "--json", ok=(0, 1))
        self.person.shell.remark(done.err)
        self.team.counts["refreshes"] += 1
        self.undecided |= {p["path"] for p in json.loads(done.out or "{}").get("undecided", ())}
        result = self.person.tree()
        trees = (*self.trees, result)
        left = {record.ref for record in result.records if record.has_markers}
        if done.code:
            refused = named_in(done.err, trees)
            left |= {ref for ref in refused if self.merge.conflict_over({ref}) in NEED_A_PERSON}
        # dibs knows a note with no id by its path, so it keeps both files of one that was renamed.
        left |= {r.ref for r in result.records if r.is_known_by_path and result.copies(r.ref)[1:]}
        wrongs = [
            w for w in self.merge.wrongs_once_settled(result) if w.citing not in self.undecided
        ]
        if not self.is_advised_to_refresh:
            # Nothing was promised, so it need only do no harm.
            left |= {ref for w in self.merge.wrongs_once_settled(before) for ref in w.refs}
        hold("refresh makes it right", wrongs, left | self.team.spoiled)

    def resolve_by_hand(self, step):
        """Choose a side between markers, and keep what git left. False if that isn't enough."""
        person, side = self.person, step.choice((r"\1", r"\2"))
        if MARKERS.search(person.tree().files.get(REGISTER, "")) and not self.team.setup.driver:
            person.dibs("init")
            person.git("checkout", "-m", REGISTER, ok=(0, 1))
            person.git("config", "--remove-section", "merge.dibs")
        for path, text in sorted(person.tree().files.items()):
            if MARKERS.search(text):
                if path == REGISTER or path.endswith(".json"):
                    if path == REGISTER:
                        return False
                    person.write(path, self.merge.ours.files[path])
                else:
                    person.write(path, MARKERS.sub(side, text))
        return person.tree().is_sound()

    def spoiled(self):
        return {ref for w in self.merge.wrongs_once_settled(self.person.tree()) for ref in w.refs}


NEED_A_PERSON = {Conflict.TWO_WAYS, Conflict.DELETION}


def repair_clashes(person, problems):
    """Refresh before merging, which may change ids and citations and nothing else."""
    history = person.team.history
    merge = BranchMerge(history, person.sha(), person.sha(BASE))
    for problem in problems:
        if problem.code in CLASH_CODES:
            named = named_in(problem.text, merge.trees)
            person.team.count_alarm(problem, is_true=any(map(merge.has_clashed, named)))
    nothing = Merge(history, [merge.ours], merge.ours, merge.ours)
    Attempt(person, nothing, person.shell.NOTHING).refresh()
    person.commit("Refresh")


def take_in_base(person, step, problems=None):
    """Merge or rebase as the manual says. False if the person gave the branch up instead."""
    history, theirs = person.team.history, person.sha(BASE)
    if theirs in history.ancestors(person.sha()):
        return True
    if person.sha() in history.ancestors(theirs):
        person.git("merge", "-q", "--ff-only", BASE)
        return True
    problems = check(person) if problems is None else problems
    wants_rebase, is_prompt = step.odds(0.3), step.odds(0.6)
    if is_prompt and advises_refresh(p for p in problems if p.code in CLASH_CODES):
        repair_clashes(person, problems)
        problems = check(person)
    ours = person.sha()
    is_linear = all(len(history.commit(c).parents) == 1 for c in history.only_in(ours, theirs))
    if wants_rebase and is_linear and not advises_refresh(problems) and _rebase(person, problems):
        return True
    return _merge(person, step, problems)


def _rebase(person, problems):
    history, ours, theirs = person.team.history, person.sha(), person.sha(BASE)
    done = person.git("rebase", BASE, ok=(0, 1))
    person.team.counts["rebases"] += 1
    if done.code:
        stopped_at = history.commit(person.sha("REBASE_HEAD"))
        base, head = history.commit(stopped_at.parents[0]), history.commit(person.sha())
        if head.tree.is_sound():
            merge = Pick(history, [base.tree], head.tree, stopped_at.tree)
            if REFRESH in done.out + done.err:
                Attempt(person, merge, done).refresh()
        person.git("add", "--all")
        person.git("rebase", "--abort")
        return False
    attempt = Attempt(person, Rebase(history, ours, theirs), done, problems)
    attempt.judge()
    if attempt.wrongs:
        person.git("reset", "-q", "--hard", ours)
    return not attempt.wrongs


def _merge(person, step, problems):
    team, ours, theirs = person.team, person.sha(), person.sha(BASE)
    done = person.git("merge", "--no-commit", *_advised_flags(problems), BASE, ok=(0, 1))
    team.counts["merges"] += 1
    attempt = Attempt(person, BranchMerge(team.history, ours, theirs), done, problems)
    attempt.judge()
    attempt.count_conflicts()
    _count_false_alarms(attempt, ours, theirs)

    is_prompt = step.odds(0.5)
    if attempt.stopped or (is_prompt and attempt.is_advised_to_refresh):
        attempt.refresh()
    if attempt.stopped:
        if not attempt.resolve_by_hand(step):
            return _give_up(person)
        team.spoiled |= attempt.spoiled() & attempt.conflicted
    person.commit("Merge")
    return _audit(attempt) or _give_up(person)


def _advised_flags(problems):
    return ["-X", EXACT_RENAMES] * any(EXACT_RENAMES in problem.hint for problem in problems)


def _audit(attempt):
    """`check` finds what is still wrong once the merge is committed, and its advice mends it."""
    person, team = attempt.person, attempt.team
    result = person.tree()
    wrongs = attempt.merge.wrongs_once_settled(result)
    wrongs = [wrong for wrong in wrongs if wrong.citing not in attempt.undecided]
    attempt.foretold, attempt.output = check(person), ""
    trees = (*attempt.trees, result)
    errors = "\n".join(p.text for p in attempt.foretold if p.severity == "error")
    named = named_by(attempt.foretold, trees) | named_in(errors, trees)
    hold("check finds a wrong merge afterwards", wrongs, named | team.spoiled)
    amiss = team.spoiled.union(*(wrong.refs for wrong in wrongs))
    for problem in alarms(attempt.foretold):
        team.count_alarm(problem, is_true=bool(named_in(problem.text, trees) & amiss))
    if attempt.is_advised_to_refresh:
        attempt.refresh()
        if not person.tree().is_sound() or any(r.has_markers for r in person.tree().records):
            return False
        person.commit("Refresh")
        attempt.foretold = check(person)
    return not any(problem.severity == "error" for problem in attempt.foretold)


def _count_false_alarms(attempt, ours, theirs):
    """An alarm is false if its records come out right and clean, here and at the forge."""
    team, merge = attempt.team, attempt.merge
    if not alarms(attempt.foretold):
        return
    tree, output = press_button(attempt.person, ours, theirs)
    result = team.history.tree(tree)
    trees = (*attempt.trees, result)
    wrongs = (*attempt.wrongs, *merge.wrongs(result))
    conflicts = (*attempt.conflicts, *conflicts_in(output, trees))
    amiss = team.spoiled.union(*conflicts, *(wrong.refs for wrong in wrongs))
    for problem in alarms(attempt.foretold):
        named = named_in(problem.text, trees)
        if problem.code == "merge-conflict" and not named:
            is_true = bool(conflicts)
        else:
            is_true = bool(named & amiss) or (
                problem.code in CLASH_CODES and any(map(merge.has_clashed, named))
            )
        team.count_alarm(problem, is_true)


def _give_up(person):
    person.team.counts["branches given up over a conflict"] += 1
    person.git("add", "--all")
    person.git("reset", "-q", "--hard", BASE)
    return False


def apply_change(person, step, command, before, after):
    """A pick, a revert or a stash's return, of the change from one commit to another."""
    team, history = person.team, person.team.history
    base, ours, theirs = (history.commit(sha).tree for sha in (before, person.sha(), after))
    done = person.git(*command, ok=(0, 1))
    team.counts["picks, reverts and stashes"] += 1
    attempt = Attempt(person, Pick(history, [base], ours, theirs), done)
    attempt.count_conflicts()
    if team.setup.driver:
        attempt.judge()
    elif any(not wrong.refs & attempt.conflicted for wrong in attempt.wrongs):
        # No part of dibs runs, before or during it, so this is git's own result.
        team.counts["of those, wrong and clean with no driver"] += 1
    if attempt.is_advised_to_refresh:
        attempt.refresh()
    is_good = not attempt.conflicts or attempt.resolve_by_hand(step)
    if is_good and not attempt.spoiled() and person.tree().is_sound():
        person.commit()
    else:
        person.git("add", "--all")
    person.git("reset", "-q", "--hard")

"""One simulated person's git habits, and how they resolve the conflicts that are left."""

import re
import subprocess

import dibs

BASE = "origin/main"
EXACT_RENAMES = ("-X", "find-renames=100%")
SAME_FIELD = "conflicts: one field or title set two ways"
DELETED = "conflicts: a ticket deleted on one side and changed on the other"
UNPAIRED = "conflicts: a retitle or new id that git took for a deletion"
EXPECTED_CONFLICTS = (SAME_FIELD, DELETED, UNPAIRED)

_CONFLICT = re.compile(r"(?ms)^<{7,} [^\n]*\n(.*?)^={7,}\n(.*?)^>{7,} [^\n]*\n")
_ONE_FIELD = re.compile(r"(# .*\n|- \*\*(Kind|Assignee)\*\*.*\n)?")


class Worktree:
    def __init__(self, clone, name, habit, team):
        self.name, self.habit, self._team = name, habit, team
        self.path = clone
        self._git("worktree", "add", "--quiet", "-b", name, clone.with_name(name))
        self.path = clone.with_name(name)
        self.dibs = dibs.open(self.path)

    def _git(self, *args, ok=(0,)):
        command = ["git", "-c", "core.editor=true", *args]
        done = subprocess.run(command, cwd=self.path, capture_output=True, text=True)
        assert done.returncode in ok, f"{self.name}: {args}\n{done.stdout}{done.stderr}"
        self._complaints = done.stderr
        return done.stdout.strip()

    def commit(self):
        self._git("add", "--all")
        self._git("commit", "--quiet", "--message", "Work", ok=(0, 1))

    def sync(self, land):
        """Take in the base as the manual says: check, refresh, merge, check again."""
        self._team.counts["syncs"] += 1
        self.commit()
        self._git("fetch", "--quiet")
        forgets_to_check = self.habit == "merge" and self._team.chance.random() < 0.3
        flags = [] if forgets_to_check else self._check_and_refresh()
        self.commit()
        self._count_plain_conflicts()
        if not self._integrate(flags):
            self._team.counts["merges begun again, after the driver saw a false rename"] += 1
            self._git("rebase" if self.habit == "rebase" else "merge", "--abort")
            assert self._integrate(EXACT_RENAMES)
        self._check_and_refresh()
        self.commit()
        report = self.dibs.check()
        assert report.ok, report.problems
        if land:
            self._land()

    def _integrate(self, flags):
        """False if the driver asks for the merge to be begun again."""
        rebasing = self.habit == "rebase"
        step = ("rebase", *flags, BASE) if rebasing else ("merge", "--no-commit", *flags, BASE)
        while True:
            self._git(*step, ok=(0, 1))
            if EXACT_RENAMES[1] in self._complaints:
                return False
            self._resolve()
            if not rebasing or self._git("branch", "--show-current") == self.name:
                break
            step = ("rebase", "--continue")
        if self._team.chance.random() < 0.5:
            self.commit()
        return True

    def _check_and_refresh(self):
        """Returns the flags that `check` asks the merge to be given."""
        problems = self.dibs.check().problems
        codes = {problem.code for problem in problems}
        for problem in problems:
            if problem.code == "dangling-citation":
                self._team.intent.was_listed(self.path, problem.path, problem.line)
        if codes & {"duplicate-id", "renumbered-on-base"}:
            self._refresh()
        return EXACT_RENAMES if "false-rename" in codes else []

    def _refresh(self):
        repair = self.dibs.refresh()
        self._team.counts["clashes repaired"] += len(repair.renamed)
        for place in repair.undecided:
            self._team.intent.was_listed(self.path, place.path, place.line)
        for unresolved in repair.unresolved:
            self._make_agree(unresolved.message)
        if repair.unresolved:
            self._refresh()

    def _make_agree(self, unresolved):
        """Two files of one ticket differ in a field: give the second the first one's line."""
        conflicts = _CONFLICT.findall(unresolved + "\n")
        assert conflicts, unresolved
        self._count_markers(conflicts)
        for path in re.findall(r"docs/ticket/\S+\.md", unresolved.partition("\n")[0]):
            text = (self.path / path).read_text()
            for ours, theirs in conflicts:
                text = (
                    text.replace(theirs, ours, 1)
                    if ours and theirs
                    else text.replace(ours or theirs, "", 1)
                )
            (self.path / path).write_text(text)

    def _count_plain_conflicts(self):
        plain = "merge.dibs.driver=git merge-file %A %O %B"
        args = ("-c", plain, "merge-tree", "--write-tree", "--name-only", "--no-messages")
        paths = self._git(*args, "HEAD", BASE, ok=(0, 1)).split("\n")[1:]
        tickets = {path.partition("-")[0] for path in paths}
        self._team.counts["without the driver: tickets and orders in conflict"] += len(tickets)

    def _resolve(self):
        """Keep every file that is still there and, between markers, this side's lines."""
        unmerged = self._git("diff", "--name-only", "--diff-filter=U").split()
        on_disk = [self.path / path for path in unmerged if (self.path / path).exists()]
        marked = set()
        for file in on_disk:
            text = file.read_text()
            if conflicts := _CONFLICT.findall(text):
                if file.name[:7] not in marked:
                    self._count_markers(conflicts)
                marked.add(file.name[:7])
                file.write_text(_CONFLICT.sub(r"\1", text))
        for file in on_disk:
            if file.name[:7] not in marked:
                twins = list(file.parent.glob(f"{file.name[:7]}-*"))
                self._team.counts[UNPAIRED if twins[1:] else DELETED] += 1
        self._git("add", "--all")

    def _count_markers(self, conflicts):
        simple = all(_ONE_FIELD.fullmatch(side) for sides in conflicts for side in sides)
        self._team.counts[SAME_FIELD if simple else f"conflicts: other: {conflicts}"] += 1

    def _land(self):
        if self.habit == "rebase":
            commit = "HEAD"
        else:
            parents = ["-p", BASE, *(["-p", "HEAD"] if self.habit == "merge" else [])]
            commit = self._git("commit-tree", *parents, "-m", f"Land {self.name}", "HEAD^{tree}")
        self._git("push", "--quiet", "origin", f"{commit}:refs/heads/main")
        # Some people start afresh after a squash, and some carry on with the old branch.
        if self.habit == "squash" and self._team.chance.random() < 0.5:
            self._git("reset", "--quiet", "--hard", commit)

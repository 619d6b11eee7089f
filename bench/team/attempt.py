"""A merge, pick, revert or rebase that git has just made or stopped in, and the rules it keeps."""

import json
import re

from bench.team import advice
from bench.team.reading import MARKERS, REGISTER, SIDES

CLEAN_IS_RIGHT = "a clean merge is a right merge"
REFRESH_MENDS = "refresh makes it right"
MARKERS_KEEP_ALL = "a conflict has both sides' changes"
CHECK_FINDS_IT = "check finds a wrong merge afterwards"


class FaultError(Exception):
    """dibs has broken the rule that is the first argument."""


class SentBackError(FaultError):
    """`refresh` said to abort, and to repair a clash before merging.

    It is a fault unless the caller can do that, and it works.
    """


def hold(rule, wrongs, excused):
    if faults := [wrong.what for wrong in wrongs if not wrong.refs & excused]:
        raise FaultError(rule, "\n".join(faults))


def refs_of(wrongs):
    return {ref for wrong in wrongs for ref in wrong.refs}


class Attempt:
    def __init__(self, person, merge, output="", alarms=()):
        self.person, self.team, self.merge = person, person.team, merge
        self.alarms, self.output = alarms, output
        result = person.tree()
        self.trees = (*merge.trees, result)
        self.conflicts = self._conflicts() if "CONFLICT" in output else []
        self.conflicted = set().union(*self.conflicts)
        self.wrongs = merge.wrongs(result)
        #: Records in which a person has chosen a side, and files whose citations one was shown.
        self.by_hand, self._undecided = set(), set()
        said = re.findall(r"(?m)^(?:CONFLICT|note|hint: .*dibs).*", output)
        person.shell.remark("\n".join(said))

    def _conflicts(self):
        """git's messages name only the new path of a file that it paired, so add the old one."""
        output = self.output
        for sha, path in re.findall(r" (\w{40}) \d\t(.*)", self.person.ask_git("ls-files", "-u")):
            if path not in self.merge.ours.files or path not in self.merge.theirs.files:
                text = self.team.history.text(sha)
                sources = [p for t in self.merge.trees for p in t.files if t.files[p] == text]
                # Equal files of several RFDs can't be told apart, and excuse none of them.
                if len({ref for p in sources for t in self.trees for ref in t.refs_at(p)}) == 1:
                    output += f"\nCONFLICT {path} {' '.join(sources)}"
        return advice.conflicts_in(output, self.trees)

    def count_conflicts(self):
        for refs in filter(None, self.conflicts):
            self.team.count_conflict(self.merge.conflict_over(refs), refs)
        # Where a record conflicts, its row in the register may too.
        if self.conflicts and not self.conflicted:
            self.team.count_conflict(self.merge.conflict_over_index(), ())

    def judge(self):
        excused = self.conflicted | advice.named_by(self.alarms, self.trees)
        self.team.counts["records judged"] += len(set(self.merge.refs) - excused)
        self.team.counts["records excused, by a conflict or by check"] += len(excused)
        hold(CLEAN_IS_RIGHT, self.wrongs, excused)

    @property
    def is_advised_to_refresh(self):
        return advice.REFRESH in self.output or advice.advises_refresh(self.alarms)

    def still_wrong(self):
        wrongs = self.merge.wrongs_after_repair(self.person.tree(), self.by_hand)
        return [wrong for wrong in wrongs if wrong.citing not in self._undecided]

    def refresh(self):
        """Afterwards every record is right, but for those that it openly leaves to a person."""
        # Where nobody advised it, nothing was promised, and it need only do no harm.
        excused = set() if self.is_advised_to_refresh else refs_of(self.still_wrong())
        before = self.person.tree().files
        done = self.person.dibs("refresh", "--json", ok=(0, 1))
        self.person.shell.remark(done.err)
        if (path := advice.if_they_are_two(done.err)) and self._has_a_rival(path):
            done = self.person.dibs("refresh", path, "--json")
        elif advice.AGAIN in done.err:
            done = self.person.dibs("refresh", "--json", ok=(0, 1))
        self.team.counts["refreshes"] += 1
        self._undecided |= {p["path"] for p in json.loads(done.out or "{}").get("undecided", ())}
        result = self.person.tree()
        if done.code and advice.ABORT in done.err and self.merge.has_a_clash():
            raise SentBackError(REFRESH_MENDS, done.err)
        named = advice.named_in(done.err, (*self.trees, result)) if done.code else set()
        refused = set(filter(self.merge.needs_a_person, named))
        if refused and result.files == before:
            self.team.counts["refreshes that asked a person to settle a record first"] += 1
            return
        # dibs knows a note with no id by its path, so it keeps both files of one that was renamed.
        excused |= {
            r.ref for r in result.records if r.is_known_by_path and result.copies(r.ref)[1:]
        }
        excused |= self.team.spoiled
        marked = {record.ref for record in result.records if record.has_markers}
        excused |= refused - marked
        hold(REFRESH_MENDS, self.still_wrong(), excused | marked)
        if marked:
            ours, theirs = (
                self.merge.wrongs_after_repair(result.resolved(side), marked) for side in SIDES
            )
            hold(MARKERS_KEEP_ALL, [w for w in ours if w in theirs and not w.citing], excused)

    def _has_a_rival(self, path):
        """Asked whether two files with one id are one record, a person knows."""
        records = self.person.tree().records
        ids = {record.id for record in records if record.place == path}
        return len({record.ref for record in records if record.id in ids}) > 1

    def resolve_by_hand(self, step):
        """Choose a side between markers, and keep what git left. False if that isn't enough."""
        person, side = self.person, step.choice(SIDES)
        if MARKERS.search(person.tree().files.get(REGISTER, "")) and not self.team.setup.driver:
            # As the manual says, but this clone then goes back to having no driver.
            person.dibs("init")
            person.git("checkout", "-m", REGISTER, ok=(0, 1))
            person.git("config", "--remove-section", "merge.dibs")
        tree = person.tree()
        for path, text in sorted(tree.resolved(side).files.items()):
            if text != tree.files[path]:
                person.write(path, self.merge.ours.files[path] if path.endswith(".json") else text)
                self.by_hand |= tree.refs_at(path)
        return not MARKERS.search(tree.files.get(REGISTER, "")) and person.tree().is_sound()

    def audit(self):
        """Run `check` on the committed merge. It names all that is wrong, and nothing else."""
        wrongs = self.still_wrong()
        self.alarms, self.output = advice.check(self.person), ""
        trees = (*self.trees, self.person.tree())
        hold(CHECK_FINDS_IT, wrongs, advice.named_by(self.alarms, trees) | self.team.spoiled)
        amiss = self.team.spoiled | refs_of(wrongs)
        # An id that once meant a record that is gone is a clash too.
        standing = {record.ref for record in trees[-1].records}
        reused = {r.ref for r in trees[-1].records if self.team.history.holders(r.id) - standing}
        for alarm in self.alarms:
            true_of = amiss | reused if alarm.code in advice.CLASH_CODES else amiss
            self.team.count_alarm(alarm, is_true=bool(advice.named_by([alarm], trees) & true_of))

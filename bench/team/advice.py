"""What `check` and git say: which records they name, and what they tell a person to do."""

import json
import re
from typing import NamedTuple

from bench.team.reading import REGISTER
from bench.team.shell import CommandError

CLASH_CODES = {"duplicate-id", "renumbered-on-base"}
#: Only these excuse a record. A warning about something else says nothing of the merge.
MERGE_CODES = CLASH_CODES | {
    "false-rename",
    "merge-conflict",
    "merge-undoes",
    "misdirected-edit",
    "moved-comment",
}
REFRESH = "dibs refresh"
AGAIN = f"hint: run it again: {REFRESH}"
ABORT = "--abort"
EXACT_RENAMES = "find-renames=100%"


class Problem(NamedTuple):
    code: str
    severity: str
    text: str
    hint: str


def check(person):
    """The alarms: every error, and the warnings that are about merging."""
    done = person.dibs("check", "--json", ok=(0, 1))
    if not done.out:
        raise CommandError(f"dibs check gave no report\n{done.err}")
    alarms = [
        Problem(p["code"], p["severity"], f"{p['path']}: {p['message']}", p["hint"])
        for p in json.loads(done.out)["problems"]
        if p["code"] in MERGE_CODES or p["severity"] == "error"
    ]
    for alarm in alarms:
        person.shell.remark(f"{alarm.severity} {alarm.code}: {alarm.text}; {alarm.hint}")
    return alarms


def advises_refresh(alarms):
    return any(REFRESH in alarm.hint for alarm in alarms)


def advised_flags(alarms):
    return ["-X", EXACT_RENAMES] * any(EXACT_RENAMES in alarm.hint for alarm in alarms)


def if_they_are_two(text):
    """The path to give `refresh`, where it has asked whether two files are one record."""
    return (answer := re.search(rf"if not: {REFRESH} (\S+)", text)) and answer[1]


def named_in(text, trees):
    """The records whose path or id the text has."""
    return {
        record.ref
        for tree in trees
        for record in tree.records
        if re.search(rf"(?<![\w-])({re.escape(record.place)}|{record.id})(?![\w-])", text)
    }


def named_by(alarms, trees):
    """The register counts as named only by a warning that it comes out wrong."""
    wrong_rows = {REGISTER for a in alarms if a.code == "merge-undoes" and REGISTER in a.text}
    return wrong_rows | named_in("\n".join(alarm.text for alarm in alarms), trees)


def conflicts_in(output, trees):
    """The records that each of git's conflicts concerns. Those that share one count as one."""
    groups = []
    for line in re.findall(r"(?m)^CONFLICT .*", output):
        paths = re.findall(r"(?:docs|notes|rfd)/[^\s,;]*\w", line)
        refs = {ref for path in paths for tree in trees for ref in tree.refs_at(path)}
        joined = [group for group in groups if group & refs]
        groups = [*(group for group in groups if group not in joined), refs.union(*joined)]
    return groups

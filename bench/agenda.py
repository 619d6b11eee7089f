"""`agenda` against `list`, and closing tasks whose rules are hard: python -m bench.agenda"""

import subprocess
from functools import partial
from pathlib import Path

from bench.measure import DIBS, compare, report_ratio, run
from bench.vault import NOTES, write_notes

#: Each rule, and whether it has a next day.
RULES = {
    "every second since 1970": ("DTSTART:19700101T000000Z;FREQ=SECONDLY", True),
    "a billion seconds": ("DTSTART:19700101T000000Z;FREQ=SECONDLY;COUNT=999999999", False),
    "every day since 1900": ("DTSTART:19000101;FREQ=DAILY;COUNT=999999999", True),
    "every 30 February": ("FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", False),
    "the ninth Monday of a week": ("FREQ=WEEKLY;BYDAY=MO;BYSETPOS=9,10,11,12,13,14,15,16", False),
}
# A process that exits with 0 only if `dibs close` exits with the code that it is given first.
EXPECTING = ["sh", "-c", 'code=$1; shift; "$@"; [ $? = "$code" ]', "sh"]


def closing(vault, rule, has_next):
    (vault / "Task.md").write_text(f"---\nstatus: open\nrecurrence: {rule}\n---\n")
    return [*EXPECTING, str(int(not has_next)), DIBS, "close", "Task", "--vault", vault]


def figures(scratch):
    vault = Path(scratch, "vault")
    write_notes(vault, NOTES, 20)
    agenda, listing = (
        [DIBS, *words, "--vault", vault] for words in (["agenda", "month"], ["list"])
    )
    found = subprocess.check_output(agenda).count(b"\n")
    name = f"agenda ({found:,} rows) / list, {NOTES:,} notes"
    yield report_ratio(name, compare(agenda, listing, scratch), 1.15)
    small = Path(scratch, "small")
    small.mkdir()
    plain = Path(scratch, "plain")
    plain.mkdir()
    weekly = partial(closing, plain, "FREQ=WEEKLY", True)
    for name, (rule, has_next) in RULES.items():
        comparison = compare(partial(closing, small, rule, has_next), weekly, scratch, runs=5)
        yield report_ratio(f"close, {name} / weekly", comparison, 5)


if __name__ == "__main__":
    run(figures)

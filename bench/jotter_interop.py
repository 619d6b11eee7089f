"""Checks that dibs and the real Jotter can share a vault: python -m bench.jotter_interop"""

import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from calendar import monthrange
from datetime import date, datetime, timedelta
from pathlib import Path
from urllib.parse import quote

from bench import jotter
from bench.measure import DIBS, seal
from dibs.vault.store import Vault

TITLES = (
    *("Buy milk", "修复登录", "???", "Why a<b?", "CON", "in/out", "Cache: drop it", "Fix bug #12"),
    *("no", "1e3", "010", "12:30", "2026-12-01", 'It\'s "quoted"', "A long title " * 12 + "ends"),
)
IDS = ("0010", "73e1042", "no", "Café 100% #1 what? 日本")
BODY = "Intro\n\n---\n\n```\nstatus: done\n```\n- [ ] größe\n"
DETAILS = {
    "priority": "high",
    "due_date": "2027-01-31",
    "planned_date": "2027-W04",
    "color": "#3b82f6",
    "repeat": {"every": 2, "unit": "week", "from": "due"},
    "reminders": ["2027-01-30T09:00"],
}
COMPARED = ("title", "position", "tags", "attachments", "body", "created_at", *DETAILS)
PICTURE = b"\x89PNG\r\n\x00\xff"
REPEATING = 200
# At any hour, one of these has another day than UTC.
ZONES = ("UTC0", "AHEAD-14", "BEHIND+12")
MOVED_ON = ("due_date", "planned_date", "reminders", "repeat", "body")


def dibs(vault, *words):
    done = subprocess.run([DIBS, *words, "--vault", vault, "--json"], capture_output=True)
    if done.returncode:
        raise SystemExit(f"dibs {' '.join(words)} failed:\n{(done.stderr + done.stdout).decode()}")
    return json.loads(done.stdout)


def call(api, method, *parts, **options):
    path = "".join(f"/{quote(part, safe='')}" for part in parts)
    return api.request(method, path, **options).raise_for_status().json()


def comparable(task, status):
    values = {key: task[key] for key in COMPARED} | {"status": task[status]}
    values["created_at"] = datetime.fromisoformat(values["created_at"])
    return values


def agree(step, vault, api, count):
    """Whether both programs see the same `count` tasks, and the same projects and columns."""
    call(api, "POST", "system", "sync")
    theirs, ours = {}, {}
    for task in call(api, "GET", "tasks"):
        full = call(api, "GET", "projects", task["project_id"], "tasks", task["id"])
        theirs[task["project_id"], task["id"]] = comparable(full, "bucket")
    for card in dibs(vault, "list"):
        full = dibs(vault, "show", card["id"], "-p", card["project"])
        ours[card["project"], card["id"]] = comparable(full, "status")
    found = len(ours)
    for project in Vault(vault, {}).projects():
        ours[project.name, ""] = project.title, [b._asdict() for b in project.manifest().buckets]
        theirs[project.name, ""] = (
            call(api, "GET", "projects", project.name)["title"],
            call(api, "GET", "projects", project.name, "buckets"),
        )
    differing = sorted(key for key in ours | theirs if ours.get(key) != theirs.get(key))
    same = found == count and not differing
    print(f"{step:<52}{found:>3} of {count} tasks   {'ok' if same else 'DIFFERENT'}", flush=True)
    for key in differing:
        print(f"  {key}\n    dibs:   {ours.get(key)}\n    Jotter: {theirs.get(key)}")
    return same


def written_by_dibs(python, vault):
    work = Vault(vault, {}).new_project("work")
    work.create_manifest({"title": "Work: 2027"})
    work.add_bucket({"title": "On hold", "color": "#ff8800", "max_tasks": 3})
    for title in TITLES:
        dibs(vault, "add", title, "-p", "home", "--body", BODY, "--tag", "no", "--tag", "größe")
    for task_id in IDS:
        dibs(vault, "add", "Task", "-p", "work", "--id", task_id, "--status", "on-hold")
    settings = {**DETAILS, "repeat": json.dumps(DETAILS["repeat"]), "reminders": "2027-01-30 09:00"}
    dibs(vault, "edit", IDS[0], *(f"--set={key}={value}" for key, value in settings.items()))
    dibs(vault, "move", IDS[1], "--top")
    work.save_attachment(IDS[3], "a b.png", PICTURE)
    dibs(vault, "edit", IDS[3], "--to-project", "home", "--status", "done")
    count = len(TITLES) + len(IDS)
    with jotter.serving(python, vault) as api:
        met = [agree("written by dibs, opened in Jotter", vault, api, count)]
        picture = api.get(f"/projects/home/tasks/{quote(IDS[3])}/attachments/a b.png").content
        for task_id in IDS[:3]:
            call(api, "PATCH", "projects", "work", "tasks", task_id, json={"tags": ["seen"]})
        met.append(agree("  then edited in Jotter", vault, api, count))
    return all(met) and same_bytes(picture)


def written_by_jotter(python, vault):
    with jotter.serving(python, vault) as api:
        project = call(api, "POST", "projects", json={"title": "Trip to Lisbon"})["id"]
        tasks = ("projects", project, "tasks")
        call(api, "GET", "projects", project, "buckets")  # this gives it the default columns
        call(api, "POST", "projects", project, "buckets", json={"title": "Booked", "max_tasks": 2})
        ids = []
        for number, title in enumerate(TITLES):
            task = {"title": title, "body": BODY, "tags": ["no", "größe"], "bucket": "booked"}
            ids.append(call(api, "POST", *tasks, json=task | (DETAILS if number % 2 else {}))["id"])
        call(api, "POST", *tasks, ids[0], "attachments", files={"file": ("a b.png", PICTURE)})
        met = [agree("written by Jotter, opened in dibs", vault, api, len(ids))]
        dibs(vault, "check", "--strict")
        dibs(vault, "close", *ids[:4])
        dibs(vault, "move", ids[4], "--after", ids[0])
        dibs(vault, "edit", ids[-1], "--title", "on", "--tag", "010", "--untag", "no")
        board = Vault(vault, {}).project(project)
        board.update_bucket("booked", {"title": "Paid: yes", "max_tasks": None})
        met.append(agree("  then edited in dibs", vault, api, len(ids)))
    return all(met) and same_bytes(board.read_attachment(ids[0], "a b.png"))


def repeating_task(chance):
    """Half of the days end a month, and one in ten is a leap day."""

    def day():
        year, month = date.today().year + chance.randint(-3, 2), chance.randint(1, 12)
        last = monthrange(year, month)[1]
        days = date(year, month, last), date(year, month, chance.randint(1, last))
        near = date.today() + timedelta(days=chance.randint(-8, 8))
        return chance.choices([*days, near, date(year // 4 * 4, 2, 29)], (5, 2, 2, 1))[0]

    return {
        "title": "Again",
        "bucket": chance.choice(("backlog", "todo", "in-progress")),
        "body": "- [x] one\n  * [X] two\n- [ ] three [x]\n",
        "repeat": {
            "every": chance.choice((1, 1, 1, 2, 3, 7, 18)),
            "unit": chance.choice(("day", "week", "month", "month", "year")),
            "from": chance.choice(("due", "due", "completion")),
        },
        "due_date": chance.choice((None, str(day()), str(day()), str(day()))),
        "planned_date": chance.choice((None, str(day()), f"{day():%G-W%V}", f"{day():%Y-%m}")),
        "reminders": [f"{day()}T{hour}" for hour in ("23:30", "00:15")[: chance.randint(0, 2)]],
    }


def completed_in_both(python, folder):
    met = []
    for zone in ZONES:
        os.environ["TZ"] = zone
        time.tzset()
        theirs, ours, chance = Path(folder, zone), Path(folder, f"{zone} copy"), random.Random(zone)
        theirs.mkdir()
        with jotter.serving(python, theirs) as api:
            project = call(api, "POST", "projects", json={"title": "Chores"})["id"]
            tasks = ("projects", project, "tasks")
            call(api, "GET", "projects", project, "buckets")
            made = [
                call(api, "POST", *tasks, json=repeating_task(chance)) for _ in range(REPEATING)
            ]
            shutil.copytree(theirs / project, ours / project)
            # The second time starts from the days that the first has given.
            for again in ("", ", again"):
                pairs = zip(
                    [call(api, "PATCH", *tasks, t["id"], json={"bucket": "done"}) for t in made],
                    dibs(str(ours), "close", *(task["id"] for task in made)),
                    strict=True,
                )
                met.append(same_days(f"completed in both, TZ={zone}{again}", list(pairs)))
    return all(met)


def same_days(step, pairs):
    def days(task, status):
        return {key: task[key] for key in MOVED_ON} | {"status": task[status]}

    results = [(days(theirs, "bucket"), days(ours, "status")) for theirs, ours in pairs]
    differing = [(theirs, ours) for theirs, ours in results if theirs != ours]
    verdict = "DIFFERENT" if differing else "ok"
    print(
        f"{step:<52}{len(pairs) - len(differing):>3} of {len(pairs)} tasks  {verdict}", flush=True
    )
    for theirs, ours in differing:
        print(f"    dibs:   {ours}\n    Jotter: {theirs}")
    return not differing


def same_bytes(picture):
    print(f"{'  an attachment':<69}{'ok' if picture == PICTURE else 'DIFFERENT'}")
    return picture == PICTURE


def main():
    python = jotter.install()
    with tempfile.TemporaryDirectory() as folder:
        seal(folder)
        met = []
        for story in (written_by_dibs, written_by_jotter, completed_in_both):
            vault = Path(folder, story.__name__)
            vault.mkdir()
            met.append(story(python, str(vault)))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())

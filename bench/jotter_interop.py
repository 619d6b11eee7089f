"""Checks that dibs and the real Jotter can share a vault: python -m bench.jotter_interop"""

import json
import subprocess
import sys
import tempfile
from datetime import datetime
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


def same_bytes(picture):
    print(f"{'  an attachment':<69}{'ok' if picture == PICTURE else 'DIFFERENT'}")
    return picture == PICTURE


def main():
    python = jotter.install()
    with tempfile.TemporaryDirectory() as folder:
        seal(folder)
        met = []
        for story in (written_by_dibs, written_by_jotter):
            vault = Path(folder, story.__name__)
            vault.mkdir()
            met.append(story(python, str(vault)))
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())

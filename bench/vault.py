"""The command line on a vault of 10,000 notes, against reading every file: python -m bench.vault"""

import random
from itertools import cycle
from pathlib import Path

from bench.measure import DIBS, compare, peak_mib, read_floor, report, report_aim, run

NOTES = 10_000
STATUSES = ("backlog", "todo", "in-progress", "done", "done", "done")
TAGS = ("home", "work", "errand", "reading", "finance", "travel", "health", "garden")
WORDS = (
    "plan review invoice draft call order renew book check export upload the of and to with "
    "before after weekly budget sheet report meeting garden ticket supplier café résumé notes"
)
RARE_WORD = "zeppelin"


def write_notes(folder, count, projects=1):
    """Fill a vault with the same notes each time, and return their ids.

    They are spread over `project-0`, `project-1`… Nine in ten are as Jotter writes them, some with
    nested values. The rest are as people type them, with an id that is not the file's name.
    """
    chance = random.Random(count)
    ids = []
    for number in range(count):
        project = Path(folder, f"project-{number % projects}")
        project.mkdir(parents=True, exist_ok=True)
        task_id = "01K" + "".join(chance.choices("0123456789ABCDEFGHJKMNPQRSTVWXYZ", k=23))
        typed_by_hand = number % 10 == 9
        keys = (_typed_keys if typed_by_hand else _jotter_keys)(chance, task_id, project.name)
        body = "\n\n".join(_sentence(chance, 40) for _ in range(chance.randint(1, 5)))
        if number % 100 == 0:
            body += f" {RARE_WORD}"
        name = f"Note {number}" if typed_by_hand else task_id
        (project / f"{name}.md").write_bytes(f"---\n{keys}---\n\n{body}\n".encode())
        ids.append(task_id)
    return ids


def _sentence(chance, length):
    return " ".join(chance.choices(WORDS.split(), k=length)).capitalize()


def _day(chance):
    return f"2026-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"


def _jotter_keys(chance, task_id, project):
    time = f"{_day(chance)}T09:{chance.randint(0, 59):02}:00.123456+00:00"
    keys = (
        f"type: task\nid: {task_id}\nproject_id: {project}\ntitle: {_sentence(chance, 5)}\n"
        f"status: {chance.choice(STATUSES)}\nposition: {chance.randint(1, 9999)}000.0\n"
        f"created_at: '{time}'\nupdated_at: '{time}'\n"
        "tags:\n" + "".join(f"- {tag}\n" for tag in chance.sample(TAGS, chance.randint(1, 3)))
    )
    if chance.random() < 0.4:
        keys += f"due_date: '{_day(chance)}'\npriority: {chance.choice(('low', 'high'))}\n"
    if chance.random() < 0.03:
        keys += "repeat:\n  every: 2\n  unit: week\n  from: due\n"
    return keys


def _typed_keys(chance, task_id, _project):
    return (
        f"aliases: [{_sentence(chance, 2)}]\nid: {task_id}\nreviewed: {_day(chance)}  # monthly\n"
        f"status: {chance.choice(STATUSES).title()}\ntags: [{', '.join(chance.sample(TAGS, 2))}]\n"
    )


def measure(folder, projects):
    vault = Path(folder, f"vault-{projects}")
    ids = write_notes(vault, NOTES, projects)
    floor = read_floor(vault)
    # Each is declared in a file of another name, and is open, so that every run writes.
    open_ids = cycle(
        task_id
        for number, task_id in enumerate(ids)
        if number % 10 == 9
        and b"status: Done"
        not in (vault / f"project-{number % projects}/Note {number}.md").read_bytes()
    )

    def dibs(*words):
        return [DIBS, *words, "--vault", str(vault)]

    where = f"{NOTES:,} notes in {projects} project{'s' * (projects > 1)}"
    for words in (("list",), ("list", "--json"), ("search", RARE_WORD)):
        name = f"{' '.join(words).removesuffix(' ' + RARE_WORD)}, {where}"
        report_aim(name, compare(dibs(*words), floor, folder), 5)
        yield report("  peak memory", peak_mib(dibs(*words), folder), 150, " MiB")
    report_aim(f"show, {where}", compare(dibs("show", ids[-1]), floor, folder), 2)
    report_aim(f"close, {where}", compare(lambda: dibs("close", next(open_ids)), floor, folder), 2)


def figures(scratch):
    for projects in (1, 20):
        yield from measure(scratch, projects)


if __name__ == "__main__":
    run(figures)

"""Made-up work of any size, the same on every run."""

import random
from datetime import timedelta
from pathlib import Path

from dibs.model.card import Comment
from dibs.tickets import edit
from dibs.tickets.allocation import EPOCH, BackdatedIds

WORDS = """
account archive attach banner batch billing browser buffer cache calendar chart checkout client
column config cookie crash cursor dashboard deploy dialog digest draft editor empty export filter
folder format gateway header import index invoice layout ledger locale login margin member menu
metric migrate mobile network notice offline order parser payment picker plugin preview profile
query queue quota receipt refund render report request retry review route schema screen search
server session sheet sidebar signup socket sort storage stream summary table theme thread timeout
token toolbar upload user version viewer webhook widget window worker
""".split()  # noqa: SIM905
#: In about one text of a hundred.
RARE_WORD = "heisenbug"
PEOPLE = ("ada", "bo", "cy", "dee", "eli", "fay", "gus")


def prose(chance, length):
    lines = []
    while sum(map(len, lines)) < length:
        lines.append(" ".join(chance.choices(WORDS, k=11)).capitalize() + ".")
        if chance.random() < 0.25:
            lines.append("")
    return "\n".join(lines).strip()


def titles_and_bodies(count):
    """Texts that make files of about 1.5 KB."""
    chance = random.Random(count)
    for n in range(count):
        title = f"{' '.join(chance.choices(WORDS, k=5)).capitalize()} {n}"
        yield title, prose(chance, 1150) + (f"\nA {RARE_WORD}." if n % 100 == 50 else "")


def write_tickets(folder, count):
    """Fill a ticket folder, and return the ids. A third have comments, and some are blocked."""
    folder = Path(folder)
    folder.mkdir(parents=True, exist_ok=True)
    chance = random.Random(0)
    free = BackdatedIds(())
    ids = []
    for n, (title, body) in enumerate(titles_and_bodies(count)):
        filed = EPOCH + timedelta(days=100) * n / count
        fields = [
            ("Status", chance.choices(("Todo", "In Progress", "Done"), (4, 1, 5))[0]),
            ("Kind", chance.choice(("Bug", "Feature", "Chore"))),
            ("Authors", chance.choice(PEOPLE)),
            ("Date", f"{filed:%Y-%m-%d}"),
            *([("Blocked by", chance.choice(ids))] if ids and chance.random() < 0.05 else []),
            *(("Label", word) for word in chance.sample(WORDS[:12], chance.randrange(3))),
        ]
        comments = [
            Comment(
                k, chance.choice(PEOPLE), f"{filed:%Y-%m-%dT%H:%M:%SZ}", None, prose(chance, 120)
            )
            for k in range(1, chance.choice((1, 1, 3)))
        ]
        ids.append(free.take(filed))
        text = edit.append_comments(edit.render(title, fields, body), comments)
        (folder / ids[-1].file_name(title)).write_bytes(text.encode())
    return ids

"""`rfd list`, `rfd new` and `check` on a site of 1,000 RFDs with 100 branches, and
`rfd search` on 1,000 long ADRs."""

import random
import shutil

from bench.generate import WORDS
from bench.measure import (
    DIBS,
    IMPORT_CLICK,
    compare,
    git,
    read_floor,
    report_aim,
    report_ratio,
    run,
    seconds,
)
from dibs.rfds.register.edit import new_register

BRANCHES = 100
ADR_BYTES, RARE_WORD = 20_000, "sphygmograph"
PARAGRAPH = "The uploader gives up after one failure, and the user has to start again by hand.\n"


def slug(number):
    return f"retry-failed-uploads-take-{number}"


def register(slugs):
    return new_register(1, "acme", "1.3.6.1.4.1.32473", slugs)


def readme(number):
    return (
        f"# RFD {number}: Retry failed uploads, take {number}\n\n**State:** discussion\n\n"
        f"## Problem\n\n{PARAGRAPH * 12}\n## Decision\n\n{PARAGRAPH * 12}\n"
        f"This builds on RFD {max(number - 1, 1000)}.\n"
    )


def commit(branch, files, parent=""):
    """One commit, as `git fast-import` reads it."""
    lines = [f"commit refs/heads/{branch}", "committer Ada <ada@example.org> 0 +0000", "data 0"]
    lines += [f"from refs/heads/{parent}"] if parent else []
    for path, text in files.items():
        lines += [f"M 100644 inline {path}", f"data {len(text)}", text]
    return "\n".join(lines) + "\n\n"


def make_site(folder, size):
    """Main has `size` RFDs. Each branch has a register and an RFD folder unlike any other's."""
    slugs = {number: slug(number) for number in range(1000, 1000 + size)}
    documents = {f"rfd/{n}-{slugs[n]}/README.md": readme(n) for n in slugs}
    stream = commit("main", {"SERIALS.usda": register(slugs), **documents})
    for branch in range(BRANCHES):
        number = 1000 + size + branch if size + BRANCHES < 1000 else 1000 + branch * 10
        name = f"{slug(number)}-again"
        files = {
            "SERIALS.usda": register({**slugs, number: name}),
            f"rfd/{number}-{name}/README.md": readme(number),
        }
        stream += commit(f"branch-{branch}", files, "main")
    folder.mkdir()
    git(folder, "init", "--quiet")
    git(folder, "fast-import", "--quiet", stdin=stream.encode())
    git(folder, "gc", "--quiet")
    git(folder, "switch", "--quiet", "--force", "-c", "work", "main")
    git(folder, "reset", "--quiet", "--hard")
    return folder


def last_serial(folder):
    """`rfd new`, after undoing the run before: the site has room for just one more."""
    original = (folder / "SERIALS.usda").read_bytes()

    def command():
        (folder / "SERIALS.usda").write_bytes(original)
        shutil.rmtree(folder / "rfd/1999-the-last-one", ignore_errors=True)
        shutil.rmtree(folder / ".git/dibs", ignore_errors=True)
        return [DIBS, "rfd", "new", "The last one"]

    seconds(command(), folder)
    assert (folder / "rfd/1999-the-last-one").is_dir()
    return command


def make_adrs(folder, size):
    """As adr-tools writes them. Every fourth is not all ASCII, and ten have the rare word."""
    (folder / "doc/adr").mkdir(parents=True)
    chance = random.Random(0)
    for n in range(1, size + 1):
        text = f"# {n}. Decision {n}\n\nDate: 2026-01-05\n\n## Status\n\nAccepted\n"
        text += f"\nAmends [{n - 1}. Decision {n - 1}]({n - 1:04}-decision.md)\n" * (n % 5 == 0)
        while len(text) < ADR_BYTES:
            lines = (" ".join(chance.choices(WORDS, k=12)) for _ in range(20))
            text += f"\n## {chance.choice(WORDS).title()}\n\n" + "\n".join(lines) + "\n"
        text += "It’s decided.\n" * (n % 4 == 0) + f"{RARE_WORD}\n" * (n % 100 == 0)
        (folder / f"doc/adr/{n:04}-decision.md").write_text(text, encoding="utf-8")
    git(folder, "init", "--quiet")
    return folder


def searches(scratch):
    adrs = make_adrs(scratch / "adrs", 1000)
    for name, word in (("a rare word", RARE_WORD), ("a word in all", WORDS[0])):
        found = compare([DIBS, "rfd", "search", word], read_floor(adrs / "doc/adr"), adrs)
        yield report_ratio(f"rfd search, {name}, 1,000 of 20 KB / floor", found, 2.5)


def figures(scratch):
    yield from searches(scratch)
    full = make_site(scratch / "full", 1000)
    nearly = make_site(scratch / "nearly", 999 - BRANCHES)
    listing = compare([DIBS, "rfd", "list"], IMPORT_CLICK, full)
    report_aim("rfd list, 1,000 RFDs / import click", listing, 2.5)
    adding = compare(last_serial(nearly), IMPORT_CLICK, nearly)
    report_aim("rfd new, the 1,000th, 100 branches / import click", adding, 4)
    checking = compare([DIBS, "check", "--strict"], IMPORT_CLICK, full)
    yield report_ratio("check, 1,000 RFDs / import click", checking, 10)


if __name__ == "__main__":
    run(figures)

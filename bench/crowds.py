"""Ten times the tags, lanes, blockers or projects should take about ten times as long."""

import time

import dibs
from bench.generate import write_tickets
from bench.measure import Comparison, git, report_ratio, run
from bench.vault import write_notes
from dibs.cli.plain import card_page
from dibs.web.site import build_site
from dibs.workspace.stores import Stores

# Work within one process has no start-up to dilute it, and quadratic work would give 100.
MOST_GROWTH = 20
ROUNDS = 3


def tags(count):
    return [f"tag-{n}" for n in range(count)]


def adding_tags(root, count, **place):
    workspace = dibs.open(root, **place)
    cards = [workspace.add("Crowded") for _ in range(ROUNDS)]
    return lambda: len(workspace.edit(cards.pop().id, tags=tags(count)).tags)


def adding_tags_to_a_note(root, count):
    return adding_tags(root, count, vault=".")


def grouping_by_tag(root, count):
    write_tickets(root / "docs/ticket", count)
    for path, tag in zip(sorted(root.glob("docs/ticket/*.md")), tags(count), strict=True):
        path.write_text(path.read_text().replace("- **Kind**", f"- **Label**: {tag}\n- **Kind**"))

    def work():
        columns = dibs.open(root).board(group_by="tags")
        return len({column.lane for column in columns} & set(tags(count)))

    return work


def showing_blockers(root, count):
    ids = write_tickets(root / "docs/ticket", count)
    blocked = dibs.open(root).add("Waits for all", blocked_by=ids)
    return lambda: len(set(card_page(dibs.open(root).show(blocked.id)).split(", ")))


def building_a_site(root, count):
    write_notes(root / "notes", count, projects=count)
    sites = [root / f"site-{n}" for n in range(ROUNDS)]

    def work():
        site = sites.pop()
        build_site(Stores(root, vault="notes"), str(site))
        return len(list(site.glob("board/project-*")))

    return work


#: Each makes its files, and returns the work to time, which says how many things it handled.
CROWDS = {
    "tags added to a ticket": (adding_tags, 800),
    "tags added to a note": (adding_tags_to_a_note, 800),
    "tags grouped by": (grouping_by_tag, 5000),
    "blockers shown": (showing_blockers, 3000),
    "projects in a site": (building_a_site, 500),
}


def least_seconds(prepare, root, count):
    """The least processor time of a few rounds."""
    root.mkdir()
    git(root, "init", "--quiet")
    work, times = prepare(root, count), []
    for _ in range(ROUNDS):
        start = time.process_time()
        handled = work()
        times.append(time.process_time() - start)
        if handled != count:
            raise SystemExit(f"{prepare.__name__} handled {handled} of {count}")
    return min(times)


def figures(scratch):
    for name, (prepare, count) in CROWDS.items():
        few, many = (
            least_seconds(prepare, scratch / f"{n} {name}", n) for n in (count // 10, count)
        )
        growth = Comparison(many, few, many / few)
        yield report_ratio(f"{count:,} {name} / {count // 10}", growth, MOST_GROWTH)


if __name__ == "__main__":
    run(figures)

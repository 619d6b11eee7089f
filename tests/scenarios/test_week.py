"""A week of three worktrees and two clones, with merges, rebases and squashes."""

import pytest

import dibs
from tests.support.repos import Repo
from tests.support.team import at, signed
from tests.support.terminal import on_terminal, without_colour

MON, TUE, WED, THU, FRI = range(23, 28)


class Week:
    def __init__(self, root, monkeypatch):
        self.monkeypatch = monkeypatch
        seed = Repo.init(root / "seed")
        origin = seed.clone("origin", "--bare")
        self.main, self.laptop = origin.clone("office"), origin.clone("laptop")
        self.ids = {}

    def be(self, who, day, hour):
        for name, value in {**signed(who, at(day, hour)), "DIBS_AUTHOR": who}.items():
            self.monkeypatch.setenv(name, value)
        self.monkeypatch.setenv("DIBS_NOW", at(day, hour))

    def file(self, repo, title, kind, **fields):
        self.ids[title] = dibs.open(repo).add(title, kind=kind, **fields).id

    def do(self, repo, command, title, /, *args, **options):
        getattr(dibs.open(repo), command)(self.ids[title], *args, **options)
        repo.commit()

    def status(self, repo, **options):
        json = dibs.open(repo).status(**options).to_json()
        said = {"problems": [problem["code"] for problem in json.pop("problems")]}
        said["stale_claims"] = [
            (claim["id"], claim["holder"]) for claim in json.pop("stale_claims")
        ]
        for name, cards in json.items():
            keys = ("title", "who", "where", "hours")
            rows = [tuple(card[key] for key in keys if key in card) for card in cards]
            said[name] = [row if row[1:] else row[0] for row in rows]
        return {name: rows for name, rows in said.items() if rows}

    def log(self, repo, *args, **options):
        """Oldest first, to read as the story does."""
        events = reversed(dibs.open(repo).log(*args, **options).events)
        return [f"{e.time[8:13]} {e.author} {e.event} {e.title} @{e.branch}" for e in events]


@pytest.fixture
def week(tmp_path, monkeypatch):
    return Week(tmp_path.resolve(), monkeypatch)


def test_status_and_log_say_what_happened(week):
    main, laptop, ids = week.main, week.laptop, week.ids

    week.be("Ada", MON, 9)
    dibs.open(main).init()
    week.file(main, "Export", "bug")
    week.file(main, "Search", "feature")
    week.file(main, "Docs", "chore", due="2026-11-25")
    week.file(main, "Sync", "feature")
    week.file(main, "Launch", "chore", blocked_by=ids["Search"])
    week.file(main, "Themes", "feature")
    main.commit()
    main.git("push", "--quiet")
    main.git("tag", "v1")
    export, search, docs = map(main.worktree, ("export", "search", "docs"))

    week.be("Bo", TUE, 9)
    week.do(export, "start", "Export")
    week.be("Cy", TUE, 10)
    week.do(search, "start", "Search")
    week.be("Eli", TUE, 11)
    laptop.git("pull", "--quiet")
    laptop.git("switch", "--quiet", "--create", "sync")
    week.do(laptop, "start", "Sync")
    laptop.git("push", "--quiet", "origin", "sync")
    week.be("Ada", TUE, 12)
    assert [row[0] for row in week.status(main)["in_progress"]] == ["Export", "Search"]
    assert week.status(main, fetch=True) == {
        "in_progress": [
            ("Export", "Bo", "export", 3),
            ("Search", "Cy", "search", 2),
            ("Sync", "Eli", "origin/sync", 1),
        ],
        "blocked": ["Launch"],
        "ready": ["Docs", "Themes"],
    }

    week.be("Bo", WED, 9)
    week.do(export, "comment", "Export", "No end marker is written.")
    week.be("Bo", WED, 10)
    week.file(export, "Crash on start", "bug")
    week.do(export, "close", "Export")
    week.be("Eli", WED, 11)
    week.file(laptop, "Crash on start!", "bug")
    laptop.commit()
    laptop.git("push", "--quiet", "origin", "sync")
    week.be("Ada", WED, 12)
    week.do(main, "edit", "Themes", status="done", resolution="wont-fix")
    assert week.status(main, fetch=True) == {
        "in_progress": [("Search", "Cy", "search", 26), ("Sync", "Eli", "origin/sync", 25)],
        "awaiting_merge": [("Export", "Bo", "export", 2)],
        "new_elsewhere": ["Crash on start", "Crash on start!"],
        "blocked": ["Launch"],
        "ready": ["Docs"],
        "stale_claims": [(ids["Search"], "Cy")],
        "problems": ["duplicate-title"],
    }

    # Export is squashed, and its branch stays. Search is pushed, and then rebased.
    week.be("Ada", THU, 9)
    main.git("merge", "--quiet", "--squash", "export")
    main.commit()
    main.git("push", "--quiet")
    week.be("Cy", THU, 10)
    search.git("push", "--quiet", "origin", "search")
    search.git("rebase", "--quiet", "main")
    week.do(search, "close", "Search")
    week.be("Eli", THU, 11)
    week.do(laptop, "delete", "Crash on start!")
    laptop.git("pull", "--quiet", "--no-rebase", "origin", "main")
    laptop.git("push", "--quiet", "origin", "sync")
    week.be("Dee", THU, 12)
    dibs.open(docs).start(ids["Docs"])
    week.be("Ada", THU, 13)
    thursday = {
        "in_progress": [("Sync", "Eli", "origin/sync", 50), ("Docs", "Dee", "docs", 1)],
        "awaiting_merge": [("Search", "Cy", "search", 3)],
        "blocked": ["Launch"],
        "overdue": ["Docs"],
        "ready": ["Crash on start"],
    }
    assert week.status(main, fetch=True) == week.status(search) == thursday
    screen = without_colour(on_terminal(main, "status", LINES="24"))
    assert screen.splitlines()[:6] == [
        "In progress  2",
        f"  {ids['Sync']}  Sync            Eli  origin/sync     2d",
        f"  {ids['Docs']}  Docs            Dee  docs            1h",
        "",
        "Awaiting merge  1",
        f"  {ids['Search']}  Search          Cy   search          3h",
    ]

    week.be("Ada", FRI, 9)
    main.git("merge", "--quiet", "--no-ff", "search")
    week.do(main, "reopen", "Export")
    week.be("Ada", FRI, 10)
    week.do(main, "edit", "Export", title="Export stalls")
    week.be("Ada", FRI, 11)
    week.do(main, "close", "Export")
    assert week.status(main) == {
        "in_progress": [("Sync", "Eli", "origin/sync", 72), ("Docs", "Dee", "docs", 23)],
        "overdue": ["Docs"],
        "ready": ["Launch", "Crash on start"],
    }

    friday = [
        "27T09 Ada reopened Export stalls @main",
        "27T10 Ada changed Export stalls @main",
        "27T11 Ada closed Export stalls @main",
    ]
    assert week.log(main, since="v1", all_branches=True) == [
        "24T09 Bo started Export stalls @export",
        "24T10 Cy started Search @main",
        "24T11 Eli started Sync @origin/sync",
        "25T09 Bo commented Export stalls @export",
        "25T10 Bo closed Export stalls @export",
        "25T10 Bo filed Crash on start @export",
        "25T11 Eli filed Crash on start! @origin/sync",
        "25T12 Ada closed Themes @main",
        "26T10 Cy closed Search @main",
        "26T11 Eli deleted Crash on start! @origin/sync",
        *friday,
    ]
    assert week.log(main, ids["Export"]) == [
        "23T09 Ada filed Export stalls @main",
        "26T09 Bo commented Export stalls @main",
        "26T09 Ada closed Export stalls @main",
        *friday,
    ]
    assert week.log(main, since="today", all_branches=True) == week.log(main, limit=3) == friday
    assert main.dibs("log", "--since", "monday", "--format", "markdown").stdout == (
        f"## Features\n\n- Search ({ids['Search']})\n\n"
        f"## Bug fixes\n\n- Export stalls ({ids['Export']})\n"
    )

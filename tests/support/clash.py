"""Two clones that have each given one id to a different ticket."""

from tests.support.tickets import FOLDER, prose, put_ticket

ID = "T-005zd00"
WINNER = f"{FOLDER}/005zd00-retry-uploads.md"
LOSER = f"{FOLDER}/005zd00-dark-mode.md"


class Clash:
    def __init__(self, main):
        self.main = main
        main.write("NOTES.md", "top\n\n\n\nbottom\n")
        main.commit()
        self.branch = main.clone("clone")
        self.branch.git("switch", "--quiet", "-c", "feature")
        put_ticket(main, "005zd00", "Retry uploads", prose("retry"))
        main.write("NOTES.md", f"main: {ID}\ntop\n\n\n\nbottom\n")
        main.commit("File the retry")
        put_ticket(self.branch, "005zd00", "Dark mode", prose("dark"))
        self.branch.write("NOTES.md", f"top\n\n\n\nbottom\nbranch: {ID}\n")
        self.branch.commit(f"File {ID}")
        self.branch.git("fetch", "--quiet")

    def land(self, *flags):
        """Merge the branch into main as it is."""
        self.main.git("fetch", "--quiet", self.branch.path, "feature")
        self.main.git("merge", "--no-edit", *flags, "FETCH_HEAD")


def refresh(repo, *args, **options):
    """The one new id that `dibs refresh` gives, and the undecided places."""
    report = repo.json("refresh", *args, **options)
    [renamed] = report["renamed"]
    return renamed["new"], [(place["path"], place["line"]) for place in report["undecided"]]


def problems(repo, *args):
    report = repo.json("check", *args, code=None)
    return [(problem["severity"], problem["code"]) for problem in report["problems"]]

"""A record of each kind behind one set of verbs, so that one story can be told of all three."""

import dibs
from tests.support.rfds import rfds, start_site
from tests.support.tickets import prose, put_ticket
from tests.support.vaults import note

#: Lines far enough apart for git to merge changes to them.
BODY = f"First line.\n\n{prose('a')}\n\nLast line."


class Records:
    """Records are numbered from 0, and `write` changes a file as an editor would."""

    def start(self, repo):
        pass

    def text(self, repo, n):
        [path] = self.files(repo, n)
        return path.read_text()

    def write(self, repo, n, old, new):
        [path] = self.files(repo, n)
        assert old in path.read_text()
        path.write_text(path.read_text().replace(old, new))

    def delete(self, repo, n):
        [path] = self.files(repo, n)
        path.unlink()


class Tickets(Records):
    def id(self, n):
        return f"T-005zd0{n}"

    def add(self, repo, n, title, body=BODY):
        put_ticket(repo, f"005zd0{n}", title, body)

    def files(self, repo, n):
        return sorted(repo.path.glob(f"docs/ticket/005zd0{n}-*.md"))

    def retitle(self, repo, n, title):
        dibs.open(repo).edit(self.id(n), title=title)


class Tasks(Records):
    def start(self, repo):
        repo.write("dibs.toml", '[vault]\ndir = "notes"\n')

    def id(self, n):
        return f"Work/t{n}"

    def add(self, repo, n, title, body=BODY):
        repo.write(f"notes/Work/{title} {n}.md", note(f"id: t{n}", body=f"\n{body}\n"))

    def files(self, repo, n):
        return sorted(repo.path.glob(f"notes/Work/* {n}.md"))

    def retitle(self, repo, n, title):
        [path] = self.files(repo, n)
        path.rename(path.with_name(f"{title} {n}.md"))


class Rfds(Records):
    def start(self, repo):
        start_site(repo)

    def id(self, n):
        return f"RFD 100{n}"

    def add(self, repo, n, title, body=BODY):
        rfds(repo).new(title, body=body)

    def files(self, repo, n):
        return sorted(repo.path.glob(f"rfd/100{n}-*/README.md"))

    def retitle(self, repo, n, title):
        rfds(repo).retitle(1000 + n, title)

    def delete(self, repo, n):
        rfds(repo).delete(1000 + n, recorded_in=1001 + n)


KINDS = {"tickets": Tickets(), "tasks": Tasks(), "rfds": Rfds()}


def problems(repo, **options):
    """All but the warning that every task gets here, for being named after its title."""
    reported = dibs.open(repo).check(**options).problems
    return [problem for problem in reported if problem.code != "id-differs-from-name"]


def found(repo, **options):
    """The severity of each code that `check` reports."""
    return {problem.code: problem.severity for problem in problems(repo, **options)}


def stops(repo, *command):
    """Run git, and say whether it stopped at a conflict."""
    code = repo.run("git", *command, code=None).returncode
    assert bool(code) == bool(repo.git("ls-files", "--unmerged"))
    return bool(code)

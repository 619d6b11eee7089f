import pytest

from tests.support.tickets import comment_text, put_ticket
from tests.support.vaults import note
from tests.support.web import ODD_NAME, serving


@pytest.fixture
def work(repo):
    """A repository with four tickets, and a vault with the projects Home and Shop."""
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n')
    steps = "Steps:\n\n- [ ] one\n- [x] two\n\nThe end."
    put_ticket(repo, "0000001", "Alpha", steps, Label="ui", Team="red")
    put_ticket(repo, "0000002", "Beta", "After T-0000001.", Blocked_by="T-0000001", Team="blue")
    put_ticket(repo, "0000003", "Gamma", "A walrus.\n\n## Comments\n" + comment_text("Bo", "Why?"))
    put_ticket(repo, "0000004", "Delta", status="In Progress", Label="ui", Team="red")
    milk = ("tags: [shop, food]", "priority: high", "due_date: 2026-12-03", "owner: sam  # for now")
    repo.write("notes/Home/milk.md", note("title: Buy milk", "position: 1000", *milk, body="Oat\n"))
    rent = ("position: 2000", "due_date: 2026-11-20", "planned_date: 2026-W49", "tags: [shop]")
    repo.write("notes/Home/rent.md", note(*rent, "created_at: 2026-10-01T08:00:00Z"))
    repo.write(f"notes/Home/{ODD_NAME}.md", note("status: done", body="See [[milk]].\n"))
    repo.write("notes/Shop/shelf.md", "Put up a shelf.\n")
    repo.commit()
    return repo


@pytest.fixture
def api(work):
    with serving(work) as client:
        yield client

import pytest

import dibs
from tests.support.tickets import put_ticket

LINK = "[T-0000001](0000001-alpha.md)"


def save(api, card_id, changes, base, status=200):
    edit = {"changes": changes, "base": base}
    return api.ok("POST", f"/ui/tickets/{card_id}/edit", edit, status)


@pytest.mark.parametrize("link", [LINK, "[Upstream](https://example.org/?a=1,2)"])
@pytest.mark.parametrize("added", ["T-0000003", "a word from legal"])
def test_a_blockers_link_keeps_its_bytes_when_another_is_added(api, work, link, added):
    put_ticket(work, "0000005", "Linked", Blocked_by=link)
    before = dibs.open(work).show("T-0000005")
    held = list(before.blocked_by)
    save(api, before.id, {"blocked_by": [*held, added]}, {"blocked_by": held})
    assert link in work.read(before.path)
    assert dibs.open(work).show(before.id).blocked_by == (*held, added)


def test_a_new_field_replaces_neither_an_unseen_one_nor_one_that_dibs_knows(api, work):
    answer = save(api, "T-0000001", {"extra": {"team": "blue"}}, {"extra": {}})
    assert answer["conflicts"] == {"extra": {"team": "red"}}
    save(api, "T-0000001", {"extra": {"Status": "Done"}}, {"extra": {}}, 400)
    assert work.git("status", "--porcelain") == ""


def test_a_page_draws_only_the_nearest_of_a_long_circle(api, work):
    for n in range(100, 160):
        put_ticket(work, f"0000{n}", f"Step {n}", Blocked_by=f"T-0000{100 + (n + 1) % 60}")
    page = api.get("/ticket/T-0000100").text
    assert '"isCut":true' in page
    assert page.count('"key":') < 40

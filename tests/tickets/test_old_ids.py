import re

import pytest

import dibs
from tests.support.tickets import put_ticket


@pytest.fixture
def workspace(folder):
    put_ticket(folder, "0000001", "One", Imported_from="BACK-222")
    put_ticket(folder, "0000002", "Two", Imported_from="BACK-222.1")
    put_ticket(folder, "0000003", "Three", Imported_from="my_app-012")
    put_ticket(folder, "0000004", "Four", Imported_from="my_app-12")
    put_ticket(folder, "0000005", "Five", GitHub=r"\#7")
    body = "After BACK-222, back-222.1 and my_app-012; not `BACK-222`, BACK-2222, x/BACK-222 or #7."
    put_ticket(folder, "0000006", "Six", body)
    put_ticket(folder, "0000007", "Seven", "See #7.", GitHub="#8")
    return dibs.open(folder)


@pytest.mark.parametrize(
    ("typed", "title"),
    [
        ("BACK-222", "One"),
        (" back-0222.01", "Two"),
        ("my_app-012", "Three"),
        ("my_app-12", "Four"),
        ("#7", "Five"),
    ],
)
def test_show_takes_an_old_id(workspace, typed, title):
    assert workspace.show(typed).title == title


def test_an_old_id_that_names_none_or_two_is_refused(workspace, folder):
    with pytest.raises(dibs.NotFoundError):
        workspace.show("BACK-22")
    put_ticket(folder, "0000009", "Nine", Imported_from="BACK-222")
    said = folder.refused("close", "BACK-222")
    assert "T-0000001" in said and "T-0000009" in said


def test_search_finds_an_old_id_but_not_its_bare_prefix(workspace):
    assert [card.title for card in workspace.search("my_app-012")] == ["Three", "Six"]
    assert [card.title for card in workspace.search("my_app")] == ["Six"]


def test_the_pages_link_old_ids_in_text(workspace, folder):
    site = folder.path.with_name("site")
    folder.dibs("site", site)
    six, seven = (
        next(p for p in site.rglob("*.html") if f"000000{n}" in str(p)).read_text() for n in (6, 7)
    )
    linked = re.findall(r'<a href="[^"]*000000(\d)[^"]*"[^>]*>((?i:back|my_app)-[^<]*|#7)</a>', six)
    assert linked == [("1", "BACK-222"), ("2", "back-222.1"), ("3", "my_app-012")]
    assert re.search(r'<a href="[^"]*0000005[^"]*"[^>]*>#7</a>', seven)

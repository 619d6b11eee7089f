import pytest

TASK = "/api/projects/Home/tasks/milk"


def undoable(api, method, url, **options):
    done = api.request(method, url, headers={"Dibs-Undo": "yes"}, **options)
    assert done.status_code < 300, done.text
    return f"/ui/all/writes/{done.headers['Dibs-Undo']}"


@pytest.mark.parametrize(
    ("method", "url", "value"),
    [
        ("DELETE", "/api/projects/tickets/tasks/T-0000003", None),
        ("PATCH", "/api/projects/tickets/tasks/T-0000003", {"title": "Renamed"}),
        ("POST", "/api/projects/tickets/tasks", {"title": "New"}),
        ("PATCH", TASK, {"project_id": "Shop", "priority": "low"}),
        ("DELETE", f"{TASK}/attachments/a.txt", None),
        ("PATCH", "/api/projects/Home", {"archived": True}),
    ],
)
def test_a_write_is_undone_byte_for_byte_and_only_once(api, work, method, url, value):
    api.post(f"{TASK}/attachments", files={"file": ("a.txt", b"kept")})
    work.commit()
    undo = undoable(api, method, url, json=value)
    assert work.git("status", "--porcelain")
    api.ok("DELETE", undo)
    assert work.git("status", "--porcelain") == ""
    assert api.delete(undo).status_code == 404


def test_a_deleted_ticket_that_has_come_back_is_not_made_twice(api, work):
    undo = undoable(api, "DELETE", "/api/projects/tickets/tasks/T-0000003")
    work.git("restore", ".")
    work.git("mv", "docs/ticket/0000003-gamma.md", "docs/ticket/0000003-other.md")
    assert api.delete(undo).status_code == 412
    assert len(work.json("list")) == 4


def test_cards_whose_neighbour_has_gone_are_moved_and_can_be_put_back(api, work):
    move = {"ids": ["T-0000001", "T-0000002"], "column": "Done", "after": "T-0000009"}
    done = api.post("/ui/tickets/all/move", json=move, headers={"Dibs-Undo": "yes"})
    assert "there is no ticket T-0000009" in done.json()["warnings"][-1]
    assert work.git("diff").count("+- **Status**: Done") == 2
    api.ok("DELETE", f"/ui/all/writes/{done.headers['Dibs-Undo']}")
    assert work.git("status", "--porcelain") == ""


def test_a_drag_between_lanes_flattens_no_nested_value(api, work):
    text = "---\nsize: {wide: 1}\n---\n"
    work.write("notes/Home/box.md", text)
    move = {"ids": ["box"], "lanes": {"key": "size", "leave": "", "join": "big"}}
    assert api.post("/ui/Home/all/move", json=move).status_code == 400
    assert work.read("notes/Home/box.md") == text

import json
import os

import pytest

import dibs
from tests.support.tickets import put_ticket, ticket_text
from tests.support.vaults import note
from tests.support.web import ODD_NAME, task_url

MILK, ALPHA = task_url("Home", "milk"), task_url("tickets", "T-0000001")
TICKETS, HOME = "/api/projects/tickets/tasks", "/api/projects/Home/tasks"


@pytest.mark.parametrize(("project", "card_id"), [("Home", "milk"), ("tickets", "T-0000002")])
def test_a_task_is_the_librarys_card_with_jotters_keys_beside_it(api, work, project, card_id):
    card = dibs.open(work, project=project).show(card_id).to_json()
    response = api.get(task_url(project, card_id))
    task = response.json()
    # A task is the same alone as in a list, so its blockers' titles are left to `related`.
    related = api.ok("GET", task_url(project, card_id, "related"))
    assert [each["id"] for each in card.pop("blockers", [])] == [
        each["id"] for each in related["blockers"]
    ]
    assert task | card == task
    assert (task["project_id"], task["bucket"]) == (project, "todo")
    assert {"position", "attachments", "repeat", "reminders", "updated_at"} < task.keys()
    assert response.headers["etag"] == f'"{card["version"]}"'
    assert task in api.ok("GET", "/api/tasks")


def test_a_task_is_made_changed_and_deleted(api, work):
    values = {"title": "Mow", "bucket": "backlog", "tags": ["yard"], "priority": "low"}
    rule = {"every": 2, "unit": "week", "from": "due"}
    task = api.ok("POST", HOME, {**values, "repeat": rule, "extra": {"size": 3}}, 201)
    assert task | values == task
    assert (task["repeat"], task["extra"]) == (rule, {"size": 3})
    url = task_url("Home", task["id"])
    task = api.ok("PUT", url, {"priority": None, "body": "Twice", "extra": {"size": None}})
    assert (task["priority"], task["tags"], task["extra"]) == (None, ["yard"], {})
    assert "Twice" in work.read(f"notes/{task['path']}")
    api.ok("DELETE", url, status=204)
    assert work.git("status", "--porcelain") == ""
    assert "hint: " in api.ok("GET", url, status=404)["detail"]


def test_a_ticket_keeps_the_priority_and_due_date_that_it_is_given(api, work):
    values = {"title": "New", "kind": "bug", "priority": "high", "due_date": "2026-12-24"}
    ticket = api.ok("POST", TICKETS, {**values, "position": 1}, 201)
    assert ticket | values == ticket
    assert "- **Priority**: high\n" in work.read(ticket["path"])
    assert api.ids(TICKETS)[0] == ticket["id"]
    assert (
        api.ok("PATCH", task_url("tickets", ticket["id"]), {"priority": None})["priority"] is None
    )


@pytest.mark.parametrize("url", [MILK, ALPHA, task_url("Shop", "shelf")])
def test_sending_back_a_whole_task_changes_only_what_differs(api, work, url):
    task = api.ok("GET", url)
    api.ok("PUT", url, task)
    assert work.git("status", "--porcelain") == ""
    changed = api.ok("PUT", url, task | {"bucket": "done"})
    assert changed["bucket"] == "done"
    assert (changed["body"], changed["extra"]) == (task["body"], task["extra"])


def test_a_change_of_status_touches_only_that_value(api, work):
    text = "\ufeff---\r\nzip: 01234\r\nstatus: todo # why\r\n---\r\nNo last newline"
    work.write("notes/Home/n.md", text)
    api.ok("PATCH", task_url("Home", "n", "move"), {"bucket": "done"})
    assert work.read("notes/Home/n.md") == text.replace("todo", "done")


@pytest.mark.parametrize("name", [ODD_NAME, "%2e%2e", "a%2Fb", "move", "a+b&c=d;e"])
def test_any_id_works_in_a_path_that_is_encoded_once(api, work, name):
    work.write(f"notes/Shop/{name}.md", "Text\n")
    assert api.ok("PATCH", task_url("Shop", name, "move"), {"bucket": "done"})["id"] == name


@pytest.mark.parametrize(
    ("method", "path", "body"),
    [
        ("PATCH", "", {"title": "Mine"}),
        ("DELETE", "", None),
        ("PATCH", "/move", {"bucket": "done"}),
        ("POST", "/comments", {"body": "Hello"}),
    ],
)
def test_a_stale_if_match_gets_412_and_changes_nothing(api, work, method, path, body):
    stale = api.get(ALPHA).headers["etag"]
    dibs.open(work).edit("T-0000001", tags="late")
    before = work.snapshot()
    api.ok(method, ALPHA + path, body, 412, headers={"If-Match": stale})
    assert work.snapshot() == before
    either = {"If-Match": f"{stale}, {api.get(ALPHA).headers['etag']}"}
    assert api.request(method, ALPHA + path, json=body, headers=either).is_success


def test_cards_move_by_position_or_beside_another(api):
    api.ok("PATCH", MILK + "/move", {"bucket": "todo", "position": 2500})
    assert api.ids(HOME + "?bucket=todo") == ["rent", "milk"]
    api.ok("PATCH", MILK + "/move", {"before": ODD_NAME})
    assert api.ids(HOME + "?bucket=done") == ["milk", ODD_NAME]
    api.ok("PATCH", ALPHA + "/move", {"position": 2500})
    assert api.ids(TICKETS + "?bucket=todo") == ["T-0000002", "T-0000001", "T-0000003"]
    moved = api.ok("PATCH", ALPHA + "/move", {"after": "T-0000004"})
    assert (moved["bucket"], moved["position"]) == ("in-progress", 2000)
    assert moved["claimed_by"]["branch"] == "main"


def test_a_ticket_that_another_worktree_holds_is_refused(api, work):
    dibs.open(work.worktree("side")).start("T-0000001")
    assert api.ok("GET", TICKETS)[0]["claimed_by"]["branch"] == "side"
    refusal = api.ok("PATCH", ALPHA + "/move", {"bucket": "in-progress"}, 409)
    assert "claimed by side" in refusal["detail"]


def test_project_id_moves_a_task_with_its_attachments(api, work):
    api.post(MILK + "/attachments", files={"file": ("list.txt", b"oat")}).raise_for_status()
    assert api.ok("PATCH", MILK, {"project_id": "Shop"})["path"] == "Shop/milk.md"
    assert api.get(task_url("Shop", "milk", "attachments", "list.txt")).content == b"oat"
    assert (
        api.ok("DELETE", task_url("Shop", "milk", "attachments", "list.txt"))["attachments"] == []
    )


@pytest.mark.parametrize("name", ["page.html", "drawing.svg", '日本 "x".xml'])
def test_an_attachment_never_runs_as_a_page(api, name):
    task = api.post(MILK + "/attachments", files={"file": (name, b"<script>1</script>")}).json()
    headers = api.get(task_url("Home", "milk", "attachments", task["attachments"][0])).headers
    assert headers["content-type"] == "application/octet-stream"
    assert headers["content-disposition"].startswith("attachment;")
    assert headers["x-content-type-options"] == "nosniff"
    assert "sandbox" in headers["content-security-policy"]


def test_a_comment_can_answer_another(api):
    url = task_url("tickets", "T-0000003", "comments")
    last = api.ok("POST", url, {"body": "Because.", "re": 1, "author": "Cy"}, 201)["comments"][-1]
    assert (last["n"], last["from"], last["re"], last["body"]) == (2, "Cy", 1, "Because.")


def test_bad_input_gets_a_useful_refusal_and_writes_nothing(api, work):
    work.write("notes/Shop/DUP.md", note("id: DUP"))
    work.write("notes/Shop/DUP copy.md", note("id: DUP"))
    work.write("notes/Shop/bad.md", note("assignee: [@sam]"))
    before = work.snapshot()
    for method, url, body, status, words in [
        ("POST", HOME, {"title": " "}, 400, "the title is empty"),
        ("POST", HOME, {"title": "x" * 1001}, 400, "1,000"),
        ("POST", HOME, {"title": "x", "id": "../out"}, 400, "id"),
        ("POST", HOME, {"title": "x", "id": "MILK"}, 409, "taken"),
        ("POST", HOME, {"title": "x", "body": "\0"}, 400, "NUL"),
        ("POST", "/api/projects/home/tasks", {"title": "x"}, 404, "did you mean Home"),
        ("PATCH", MILK, {"title": "Fine", "due_date": "2031-02-30"}, 400, "due_date"),
        ("PATCH", MILK, {"title": "Fine", "bucket": "nowhere"}, 400, "backlog, todo"),
        ("PATCH", MILK, {"title": "Fine", "project_id": "tickets"}, 400, "can't move"),
        ("PATCH", MILK, {"title": None}, 400, "can't be cleared"),
        ("PATCH", MILK, {"titel": "Typo"}, 400, "'titel' can't be set"),
        ("PATCH", MILK, {"extra": {"id": "other"}}, 400, "not an extra key"),
        ("PATCH", ALPHA, {"title": "Fine", "color": "red"}, 400, "tickets have no color"),
        ("PATCH", ALPHA, {"priority": "soon"}, 400, "low, medium"),
        ("PATCH", ALPHA + "/move", {"before": "T-0000002", "position": 1}, 400, "one place"),
        ("PATCH", ALPHA + "/move", {"bucket": "done", "after": "T-0000009"}, 404, "T-0000009"),
        ("POST", ALPHA + "/comments", {"body": "x", "re": 7}, 400, "no comment #7"),
        ("POST", MILK + "/comments", {"body": "x"}, 400, "tasks have no comments"),
        ("PATCH", task_url("Shop", "DUP", "move"), {"bucket": "done"}, 409, "DUP copy.md"),
        ("PATCH", task_url("Shop", "bad"), {"title": "x"}, 400, "Shop/bad.md:2"),
        ("GET", task_url("tickets", "T-00000"), None, 404, "T-0000001"),
        ("GET", "/api/nothing", None, 404, "/openapi.json"),
    ]:
        assert words in api.ok(method, url, body, status)["detail"], (url, body)
    for raw in [
        '{"title": 1}',
        '{"position": NaN}',
        "{",
        "[]",
        '{"title": "\\ud800"}',
        "[" * 99999,
    ]:
        response = api.patch(MILK, content=raw, headers={"Content-Type": "application/json"})
        assert response.status_code in (400, 422), raw[:20]
        assert response.json()["detail"]
    assert work.snapshot() == before


def test_broken_files_and_duplicates_are_reported_while_the_rest_is_listed(api, work):
    put_ticket(work, "0000001", "Twin")
    work.write("docs/ticket/0000005-x.md", "# X\n<<<<<<< a\n=======\n>>>>>>> b\n")
    work.write("notes/Shop/odd.md", note("a: .nan", "b: .inf", "c: 2026-01-01", "1: x"))
    assert api.ids(TICKETS).count("T-0000001") == 2
    codes = {problem["code"] for problem in api.ok("GET", "/api/problems")}
    assert codes == {"duplicate-id", "conflict-markers"}
    assert len(json.loads(api.get("/api/tasks").text, parse_constant=pytest.fail)) == 10


def test_a_file_name_that_is_not_unicode_stops_no_list_or_page(api, work):
    work.write(os.fsdecode(b"docs/ticket/0000005-gr\xf6\xdfe.md"), ticket_text("Size"))
    work.write(os.fsdecode(b"notes/Home/gr\xf6\xdfe.md"), "Text")
    assert "T-0000005" in api.ids("/api/tasks")
    assert "rename the file" in api.get("/api/problems").text
    for path in ("/board/tickets", "/board/Home", "/ui/tickets", "/ticket/T-0000005"):
        api.get(path).raise_for_status()


def test_filters_choose_tasks(api, work):
    work.write("notes/Old/index.md", note("archived: true"))
    work.write("notes/Old/gone.md", note("tags: [shop]"))
    for query, expected in {
        "tag=shop": ["milk", "rent"],
        "tag=shop&includeArchived=true": ["milk", "rent", "gone"],
        "tags=shop,food&tag_mode=all": ["milk"],
        "tags=UI&tags=food": ["T-0000001", "T-0000004", "milk"],
        "buckets=In Progress,done": ["T-0000004", ODD_NAME],
        "projectId=Home&excludeBucket=todo": [ODD_NAME],
        "priority=high": ["milk"],
        "project=Home&priorities=none,low": ["rent", ODD_NAME],
        "search=WALRUS why": ["T-0000003"],
        "hasDueDate=true": ["milk", "rent"],
        "project=Home&has_due_date=false": [ODD_NAME],
        "due_before=2026-11-20": ["rent"],
        "dueAfter=-7d&dueBefore=+4w": ["milk"],
        "due_after=%2B2d": ["milk"],
        "planned_date=2026-11": ["rent"],
        "planned_date=thisweek": ["rent"],
        "project=Home&planned_date=none": ["milk", ODD_NAME],
        "created_after=2026-10-01&created_before=2026-10-01": ["rent"],
        "createdAfter=2026-10-01T08:00:01Z&createdBefore=2026-10-02": [],
        "updated_before=2000-01-01": [],
        "limit=2&offset=3": ["T-0000004", "milk"],
    }.items():
        assert api.ids(f"/api/tasks?{query}") == expected, query
    for query in ("due_before=soon", "due_after=%2B999999999w", "limit=-1", "tag_mode=some"):
        assert query.partition("=")[0] in api.ok("GET", f"/api/tasks?{query}", status=400)["detail"]


def test_a_list_that_is_kept_in_memory_follows_the_disk(api, work, monkeypatch):
    monkeypatch.setattr("dibs.web.snapshots._SETTLED_NS", 0)
    assert api.ok("GET", HOME) == api.ok("GET", HOME)
    work.write("notes/Home/milk.md", work.read("notes/Home/milk.md").replace("Oat", "Soy"))
    assert api.ok("GET", HOME)[0]["body"].strip() == "Soy"
    api.ok("GET", TICKETS)
    dibs.open(work.worktree("side")).start("T-0000001")
    assert api.ok("GET", TICKETS)[0]["claimed_by"]


def test_json_that_is_sent_as_a_form_is_refused_with_the_header_to_add(api):
    as_form = {"content-type": "application/x-www-form-urlencoded"}
    response = api.post("/api/projects/Home/tasks", content='{"title": "a"}', headers=as_form)
    assert response.status_code == 422
    assert "Content-Type: application/json" in response.json()["detail"][0]["msg"]


def test_a_list_of_many_batches_is_one_array_in_board_order(api, work):
    names = [f"plank-{n:03}" for n in range(450)]
    for name in names:
        work.write(f"notes/Shop/{name}.md", "Cut it.\n")
    assert api.ids("/api/projects/Shop/tasks") == [*names, "shelf"]

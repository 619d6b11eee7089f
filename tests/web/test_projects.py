from tests.support.rfds import start_site
from tests.support.web import serving, task_url

BUCKETS = "/api/projects/Home/buckets"


def test_the_ticket_folder_is_the_project_tickets(api):
    counts = {project["id"]: project["task_count"] for project in api.ok("GET", "/api/projects")}
    assert counts == {"tickets": 4, "Home": 3, "Shop": 1}
    buckets = api.ok("GET", "/api/projects/tickets/buckets")
    assert [bucket["name"] for bucket in buckets] == ["todo", "in-progress", "done"]
    api.ok("POST", "/api/projects/tickets/buckets", {"title": "Review"}, 400)
    api.ok("DELETE", "/api/projects/tickets", status=400)
    for method in ("GET", "POST"):
        assert api.ok(method, "/api/system/sync") == {"status": "success", "synced": 8}


def test_a_project_is_made_changed_and_deleted_only_when_empty(api, work):
    assert api.ok("POST", "/api/projects", {"title": "Big Move"}, 201)["id"] == "big-move"
    api.ok("POST", "/api/projects", {"title": "Big Move"}, 409)
    api.ok("POST", "/api/projects", {"title": "Tickets"}, 409)
    api.ok("POST", "/api/projects", {"title": "Out", "id": "../out"}, 400)
    project = api.ok("PATCH", "/api/projects/big-move", {"archived": True, "description": "May"})
    assert (project["title"], project["archived"]) == ("Big Move", True)
    assert api.ok("GET", "/api/projects/big-move") == project
    assert "not empty" in api.ok("DELETE", "/api/projects/Home", status=400)["detail"]
    api.ok("DELETE", "/api/projects/big-move", status=204)
    assert work.git("status", "--porcelain") == ""


def test_a_bucket_is_made_changed_and_deleted_only_when_empty(api):
    assert api.ok("POST", BUCKETS, {"title": "In Review"}, 201)["name"] == "in-review"
    assert api.ok("PUT", f"{BUCKETS}/in-review", {"max_tasks": 2})["title"] == "In Review"
    assert api.ok("GET", BUCKETS)[-1]["max_tasks"] == 2
    api.ok("PATCH", task_url("Home", "milk"), {"bucket": "in-review"})
    assert "milk" in api.ok("DELETE", f"{BUCKETS}/in-review", status=400)["detail"]
    api.ok("DELETE", f"{BUCKETS}/backlog", status=204)
    assert api.ok("GET", BUCKETS)[0]["name"] == "todo"


def test_rfds_are_those_that_the_command_line_gives(api, work):
    assert api.ok("GET", "/api/rfds") == []
    start_site(work, "Use queues")
    assert api.ok("GET", "/api/rfds") == work.json("rfd", "list")
    assert api.ok("GET", "/api/rfds/1000") == work.json("rfd", "show", "1000")
    api.ok("GET", "/api/rfds/1001", status=404)


def test_a_vault_outside_git_is_served_alone(repo, folder):
    with serving(repo, vault=folder) as api:
        assert api.ok("GET", "/api/projects") == api.ok("GET", "/api/tasks") == []
        assert "This vault is empty" in api.get("/").text
        folder.write("idea.md", "# An idea\n")
        assert "An idea" in api.get("/", follow_redirects=True).text
        assert "An idea" in api.get("/task/_root/idea").text
        assert api.ok("GET", "/ui/_root/idea/mentions") == api.ok("GET", "/api/problems") == []

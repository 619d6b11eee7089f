import re
import sys
from pathlib import Path

from tests.support.rfds import start_site

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance"
# Most requests name real things, or they would never get past "not found".
SETTINGS = """
[dictionaries]
projects = { values = ["tickets", "Home"] }
ids = { values = ["T-0000001", "T-0000003", "milk", "rent"] }
names = { values = ["backlog", "todo", "done"] }
numbers = { values = ["1000"] }

[parameters]
"path.project" = { dictionary = "projects", probability = 0.9 }
"path.id" = { dictionary = "ids", probability = 0.9 }
"path.name" = { dictionary = "names", probability = 0.7 }
"path.number" = { dictionary = "numbers", probability = 0.5 }
"""


def test_schemathesis_finds_no_server_error_or_schema_mismatch(api, work, folder):
    start_site(work, "Use queues")
    folder.write("schemathesis.toml", SETTINGS)
    # Deleting comes last, so that the other methods have something to act on.
    for choice in ("--exclude-method", "--include-method"):
        run = folder.run(
            Path(sys.executable).with_name("schemathesis"),
            *("run", f"{api.url}/openapi.json", "--exclude-path", "/api/events", choice, "DELETE"),
            # Each PUT is the same function as its PATCH.
            *("--exclude-method", "PUT"),
            *("--checks", f"{CHECKS},response_schema_conformance", "--phases", "fuzzing"),
            *("--max-examples", "30", "--seed", "1", "--generation-database", "none"),
            *("--suppress-health-check", "all"),
            env={"NO_PROXY": "127.0.0.1"},
        )
        assert "passed" in run.stdout
    assert "docs/ticket" in work.git("status", "--porcelain")


def with_any_names(route):
    return re.sub(r"\{.*?\}|[A-Z]+", "*", route)


def routes_in_the_manual():
    manual = (Path(__file__).parents[2] / "docs/web.md").read_text(encoding="utf-8")
    cells = re.findall(r"(?m)^\| (`[/…].*?) \| [A-Z]{3}", manual)
    routes = re.findall("`(.*?)`", " ".join(cells).replace("…", "/projects/P/tasks"))
    return {with_any_names(f"/api{route}") for route in routes}


def test_every_route_and_filter_is_described(api):
    paths = api.ok("GET", "/openapi.json")["paths"]
    assert {with_any_names(path) for path in paths} == routes_in_the_manual()
    filters = {parameter["name"] for parameter in paths["/api/tasks"]["get"]["parameters"]}
    assert {"tag_mode", "tagMode", "exclude_buckets", "updatedAfter", "limit"} < filters

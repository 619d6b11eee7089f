"""The command line, the library, MCP, REST and the pages agree, on tickets and on notes.

A new filter, lane or write is one more line in QUESTIONS, LANES or WRITES.
"""

import html
import json
import re

import pytest

import dibs
from dibs.web.pages.urls import SiteUrls
from dibs.web.site import build_site
from dibs.workspace.stores import Stores
from tests.support.interfaces import BoardScript, CardPage, CommandLine, Library, Mcp, Rest
from tests.support.mcp import in_process
from tests.support.repos import Repo
from tests.support.tickets import put_ticket
from tests.support.vaults import note
from tests.support.web import serving, task_url

#: Title, text, status and other fields, as people type them. Today is Tuesday, 2026-12-01.
CARDS = [
    ("Ant", "Café crash", "todo", {"tags": "#hash, UI", "assignee": "bob", "size": "10"}),
    ("Bee", "A walrus", "todo", {"tags": "ui", "Assignee": "Bob", "priority": "high", "size": "9"}),
    ("Cat", "", "todo", {"Assignee": "bob, cy", "priority": "urgent", "due": "2026-12-04"}),
    ("Dog", "Straße", "in-progress", {"kind": "feature", "priority": "low", "due": "2026-11-20"}),
    ("Eel", "Walrus crash", "done", {"tags": "export", "due": "2026-12-24"}),
    ("Fox", "", "done", {"kind": "chore", "assignee": "cy"}),
]

#: The library's arguments, and the titles that are found, in order.
QUESTIONS = [
    ({}, "Ant Bee Cat Dog Eel Fox"),
    ({"tags": "hash"}, "Ant"),
    ({"tags": "#hash"}, "Ant"),
    ({"tags": "Ui"}, "Ant Bee"),
    ({"tags": ["ui", "hash"]}, "Ant"),
    ({"tags": "u"}, ""),
    ({"kind": "bug", "status": "done"}, "Eel"),
    ({"kind": ["feature", "Chore"]}, "Dog Fox"),
    ({"status": "In Progress"}, "Dog"),
    ({"status": ["done", "in-progress"]}, "Dog Eel Fox"),
    ({"open": True}, "Ant Bee Cat Dog"),
    ({"where": {"stage": "closed"}}, "Eel Fox"),
    ({"where": {"assignee": "bob"}}, "Ant Bee Cat"),
    ({"where": {"ASSIGNEE": "CY"}}, "Cat Fox"),
    ({"where": {"assignee": "bob, cy"}}, "Cat"),
    ({"where": {"assignee": ""}}, "Dog Eel"),
    ({"where": {"assignee": "bob", "size": "9"}}, "Bee"),
    ({"where": {"asignee": "bob"}}, ""),
    ({"where": {"priority": ["urgent", "high"]}}, "Bee Cat"),
    ({"where": {"due": "2026-12-04"}}, "Cat"),
    ({"priority": ["low", "Urgent"]}, "Cat Dog"),
    ({"priority": "none"}, "Ant Eel Fox"),
    ({"due_before": "friday"}, "Cat Dog"),
    ({"due_after": "today", "due_before": "+3d"}, "Cat"),
    ({"due_after": "-2w"}, "Cat Dog Eel"),
    ({"words": "WALRUS"}, "Bee Eel"),
    ({"words": "crash walrus"}, "Eel"),
    ({"words": "CAFE\u0301"}, "Ant"),
    ({"words": "strasse"}, "Dog"),
    ({"words": "export"}, "Eel"),
    ({"words": "bob"}, ""),
    ({"words": "crash", "open": True}, "Ant"),
    ({"sort": "priority"}, "Cat Bee Dog Ant Eel Fox"),
    ({"sort": "-due"}, "Eel Cat Dog Ant Bee Fox"),
    ({"sort": "size"}, "Bee Ant Cat Dog Eel Fox"),
    ({"sort": "-status,-title"}, "Fox Eel Dog Cat Bee Ant"),
    ({"sort": "-title", "limit": 2}, "Fox Eel"),
]

#: A key, and its lanes in order. "" is the lane of cards that have no value.
LANES = [
    ("assignee", {"bob": "Ant Bee Cat", "cy": "Cat Fox", "": "Dog Eel"}),
    ("priority", {"urgent": "Cat", "high": "Bee", "low": "Dog", "": "Ant Eel Fox"}),
    ("size", {"9": "Bee", "10": "Ant", "": "Cat Dog Eel Fox"}),
]

#: What each card that is written to begins with.
BEFORE = {"tags": "#hash, ui", "priority": "low", "due": "2026-12-24"}
#: The arguments of the library's `edit`, and what the card's JSON holds afterwards.
WRITES = [
    ({"title": 'Don\'t: say "hi" <b>'}, {"title": 'Don\'t: say "hi" <b>'}),
    ({"body": "One\n\n- [ ] two"}, {"body": "One\n\n- [ ] two"}),
    ({"status": "done"}, {"column": "done", "stage": "closed"}),
    ({"priority": "urgent"}, {"priority": "urgent"}),
    ({"priority": ""}, {"priority": None}),
    ({"due": "friday"}, {"due_date": "2026-12-04"}),
    ({"due": "+3w", "priority": "high"}, {"due_date": "2026-12-22", "priority": "high"}),
    ({"plan": "next week"}, {"planned_date": "2026-W50"}),
    ({"due": ""}, {"due_date": None}),
    ({"tags": ["new"], "untag": ["hash"]}, {"tags": ["ui", "new"]}),
    ({"untag": ["hash"]}, {"tags": ["ui"]}),
    ({"blocked_by": ["the vendor"]}, {"blocked_by": ["the vendor"], "blocked": True}),
    ({"fields": {"team": "blue"}, "priority": "", "due": ""}, {"extra": {"team": "blue"}}),
]

on_both_boards = pytest.mark.parametrize("project", ["tickets", "Home"])


def put_card(repo, project, n, title, body, status, fields):
    """Write a ticket or a note by hand, and return its id."""
    if project == "tickets":
        keys = {"tags": "Labels", "kind": "Kind", "priority": "Priority", "due": "Due"}
        rows = {keys.get(key, key): value for key, value in fields.items()}
        # Closed tickets are listed newest first.
        bare = f"{1000 - n if status == 'done' else n:07}"
        put_ticket(repo, bare, title, body, status=status.replace("-", " ").title(), **rows)
        return f"T-{bare}"
    values = {"title": title, "status": status, "position": n, **fields}
    if "tags" in values:
        values["tags"] = values["tags"].split(", ")
    lines = (f"{'due_date' if key == 'due' else key}: {value}" for key, value in values.items())
    repo.write(f"notes/Home/card-{n}.md", note(*lines, body=body))
    return f"card-{n}"


def new_repo(tmp_path_factory):
    repo = Repo.init(tmp_path_factory.mktemp("same").resolve() / "repo")
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n')
    for project in ("tickets", "Home"):
        for n, (*parts, fields) in enumerate(CARDS, 1):
            put_card(repo, project, n, *parts, {"kind": "bug", **fields})
    return repo


@pytest.fixture(scope="module")
def new_page(browser):
    context, crashes = browser.new_context(reduced_motion="reduce"), []
    context.on("weberror", lambda event: crashes.append(event.error.stack))
    yield context.new_page
    context.close()
    assert crashes == []


@pytest.fixture(scope="module")
def readers(tmp_path_factory, new_page):
    repo = new_repo(tmp_path_factory)
    build_site(Stores(repo), "_site")
    site = (repo.path / "_site").as_uri()
    with serving(repo) as api, in_process(repo) as agent:
        yield {
            "library": Library(repo),
            "command line": CommandLine(repo),
            "MCP": Mcp(agent),
            "REST": Rest(api),
            "board": BoardScript(new_page, lambda name: f"{api.url}/board/{name}"),
            "site": BoardScript(new_page, lambda name: f"{site}/{SiteUrls().board(name)}"),
        }


@pytest.fixture(scope="module")
def scratch(tmp_path_factory):
    """A repository to write to, and its server."""
    repo = new_repo(tmp_path_factory)
    with serving(repo) as api:
        yield repo, api


@pytest.fixture(scope="module")
def writers(scratch, new_page):
    repo, api = scratch
    with in_process(repo) as agent:
        yield {
            "library": Library(repo),
            "command line": CommandLine(repo),
            "MCP": Mcp(agent),
            "REST": Rest(api),
            "page": CardPage(new_page(), api.url),
        }


def fresh_card(repo, project, fields):
    workspace = dibs.open(repo, project=project)
    n = len(workspace.list()) + 1
    return workspace.show(put_card(repo, project, n, "Plain", "", "todo", fields))


def read_again(repo, card):
    return dibs.open(repo, project=card.project).show(card.id)


@on_both_boards
@pytest.mark.parametrize(("question", "titles"), QUESTIONS, ids=str)
def test_a_question_has_one_answer(readers, project, question, titles):
    answers = {
        name: reader.find(project, question)
        for name, reader in readers.items()
        if reader.takes(question)
    }
    assert answers == dict.fromkeys(answers, titles.split())


@on_both_boards
@pytest.mark.parametrize(("key", "lanes"), LANES, ids=str)
def test_cards_fall_in_the_same_lanes(readers, project, key, lanes):
    names = ("library", "command line", "board", "site")
    answers = {name: list(readers[name].lanes(project, key).items()) for name in names}
    expected = [(lane, held.split()) for lane, held in lanes.items()]
    assert answers == dict.fromkeys(names, expected)


@on_both_boards
@pytest.mark.parametrize(("change", "result"), WRITES, ids=str)
def test_a_write_leaves_the_same_file(scratch, writers, project, change, result):
    repo, left = scratch[0], {}
    for name, writer in writers.items():
        if writer.takes(change):
            card = fresh_card(repo, project, BEFORE)
            writer.edit(card, change)
            after = read_again(repo, card).to_json()
            after["body"] = after["body"].removesuffix("\n")
            assert {key: after[key] for key in result} == result, name
            text = repo.read(after["path"] if project == "tickets" else f"notes/{after['path']}")
            # Each has written to a card of its own, and so at another position.
            left[name] = re.sub("(?m)^position: .*", "", text), after["claimed_by"]
    assert left == dict.fromkeys(left, left["library"])


@pytest.mark.parametrize("name", ["REST", "page"])
def test_a_tickets_tags_are_saved_when_only_their_case_was_changed(scratch, writers, name):
    card = fresh_card(scratch[0], "tickets", {"tags": "export, UI"})
    writers[name].edit(card, {"untag": ["export", "UI"], "tags": ["Export", "ui"]})
    assert read_again(scratch[0], card).tags == ("Export", "ui")


@pytest.mark.parametrize(("key", "value"), [("Priority", "bogus"), ("Due", "soon")])
def test_rest_warns_of_a_doubtful_value_and_so_does_the_banner(api, key, value):
    task = api.ok("PATCH", task_url("tickets", "T-0000001"), {"extra": {key: value}})
    assert [value in warning["message"] for warning in task["warnings"]] == [True]
    assert value in api.get("/api/problems").text


def test_rest_warns_of_a_key_that_no_card_has(api):
    response = api.get("/api/tasks?where=taem=red")
    assert response.json() == []
    [warning] = json.loads(response.headers["Dibs-Warnings"])
    assert warning["hint"] == "did you mean team?"
    assert "Dibs-Warnings" not in api.get("/api/tasks?where=team=red&bucket=done").headers


def test_a_ticket_folder_that_is_not_there_is_in_the_banner(repo):
    repo.write("dibs.toml", '[tickets]\ndir = "tikets"\n')
    with serving(repo) as api:
        assert "tikets" in api.get("/api/problems").text


@pytest.mark.parametrize(
    ("written", "title"),
    [
        (">-\n  Use\n  queues", "Use queues"),
        ("'Don''t poll'", "Don't poll"),
        (r'"Say \"hi\": ok"', 'Say "hi": ok'),
    ],
)
def test_an_adrs_title_is_read_as_yaml(repo, written, title):
    repo.write("docs/adr/0001-first.md", note(f"title: {written}", "status: accepted"))
    with serving(repo) as api:
        assert [rfd["title"] for rfd in api.ok("GET", "/api/rfds")] == [title]
        assert f">{title}</a>" in html.unescape(api.get("/rfd").text)

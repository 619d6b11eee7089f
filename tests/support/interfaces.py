"""Each way of using dibs, behind the same few calls, so that one table can drive them all.

Questions and changes are given as the library's keyword arguments. An argument that is not named
here goes by the same name everywhere, so most new ones need no change to this file.
"""

from playwright.sync_api import expect

import dibs
from dibs.model.fields import field_named
from dibs.model.query import several
from dibs.web.pages.urls import LiveUrls
from tests.support.web import task_url


def titles(cards):
    return [card["title"] for card in cards]


def pairs(arguments):
    """A name and a value for each value. A mapping's values become `KEY=VALUE`."""
    for name, given in arguments.items():
        if isinstance(given, dict):
            yield from ((name, f"{key}={value}") for key, value in pairs(given))
        else:
            yield from ((name, each) for each in (given if isinstance(given, list) else [given]))


def renamed(arguments, **names):
    return {names.get(name, name): value for name, value in arguments.items()}


def lanes_of(columns):
    lanes = {}
    for column in columns:
        lanes.setdefault(column["lane"], []).extend(titles(column["cards"]))
    return lanes


def whole_values(card, change):
    """A change as REST and the form take it: by the fields' names, and with all of the tags."""
    values = {
        field.name if (field := field_named(name)) else name: value
        for name, value in renamed(change, plan="planned_date").items()
        if name not in ("tags", "untag")
    }
    if change.keys() & {"tags", "untag"}:
        gone = several(change.get("untag", ()))
        kept = [tag for tag in card.tags if tag.lstrip("#") not in gone]
        values["tags"] = [*kept, *several(change.get("tags", ()))]
    return values


class Interface:
    #: The arguments that it has no way to give.
    lacks = frozenset()

    def takes(self, arguments):
        return self.lacks.isdisjoint(arguments)


class Library(Interface):
    def __init__(self, folder):
        self._workspace = dibs.open(folder)

    def find(self, project, question):
        workspace = self._workspace.project(project)
        find = workspace.search if "words" in question else workspace.list
        return [card.title for card in find(**question)]

    def lanes(self, project, key):
        columns = self._workspace.project(project).board(group_by=key)
        return lanes_of(column.to_json() for column in columns)

    def edit(self, card, change):
        self._workspace.project(card.project).edit(card.id, **change)


class CommandLine(Interface):
    def __init__(self, folder):
        self._folder = folder

    def _run(self, project, *words, **arguments):
        options = [
            f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")
            for name, value in pairs(renamed(arguments, tags="tag", fields="set"))
        ]
        return self._folder.json(*words, *options, "-p", project)

    def find(self, project, question):
        filters = dict(question)
        command = ("search", filters.pop("words")) if "words" in filters else ("list",)
        return titles(self._run(project, *command, **filters))

    def lanes(self, project, key):
        return lanes_of(self._run(project, "board", group_by=key))

    def edit(self, card, change):
        self._run(card.project, "edit", card.id, **change)


class Mcp(Interface):
    def __init__(self, agent):
        self._agent = agent

    def find(self, project, question):
        arguments = renamed(question, words="search", tags="tag")
        return titles(self._agent.call("ticket_list", project=project, **arguments)["cards"])

    def edit(self, card, change):
        arguments = renamed(change, fields="set", tags="tag")
        self._agent.call("ticket_edit", project=card.project, id=card.id, **arguments)


class Rest(Interface):
    def __init__(self, client):
        self._client = client

    def find(self, project, question):
        given = renamed(question, words="search") | {"project": project, "tag_mode": "all"}
        if given.pop("open", False):
            given["stage"] = "open,active"
        return titles(self._client.ok("GET", "/api/tasks", params=list(pairs(given))))

    def edit(self, card, change):
        values = renamed(whole_values(card, change), fields="extra")
        self._client.ok("PATCH", task_url(card.project, card.id), values)


class BoardScript(Interface):
    """A board in the browser, served or static. `address` gives that of a project's board."""

    lacks = frozenset({"due_before", "due_after", "limit"})

    _SHOW = """async ({ filters, ...view }) => {
        board.changeView({ ...view, filters: new Map(Object.entries(filters)) });
        await board.searchTexts();
    }"""

    def __init__(self, new_page, address):
        self._new_page = new_page
        self._address = address
        self._pages = {}

    def takes(self, arguments):
        # Two ticks in the filter's menu mean either tag, never both.
        return super().takes(arguments) and len(several(arguments.get("tags", ()))) < 2

    def _showing(self, project, **view):
        """Loading a page takes far longer than changing its view, so each is loaded once."""
        if project not in self._pages:
            self._pages[project] = self._new_page()
            self._pages[project].goto(self._address(project))
        plain = {"words": "", "sort": "", "group": "", "filters": {}}
        self._pages[project].evaluate(self._SHOW, plain | view)
        return self._pages[project]

    def find(self, project, question):
        given = dict(question)
        view = {name: given.pop(name) for name in ("words", "sort") if name in given}
        given |= given.pop("where", {})
        if given.pop("open", False):
            given["stage"] = ["open", "active"]
        filters = {key: list(several(values)) for key, values in given.items()}
        page = self._showing(project, layout="list", filters=filters, **view)
        return page.locator("#board tbody a").all_text_contents()

    def lanes(self, project, key):
        page = self._showing(project, layout="board", group=key)
        return {
            lane.get_attribute("data-lane"): lane.locator(".title").all_text_contents()
            for lane in page.locator(".lane").all()
        }


class CardPage(Interface):
    """The pickers and the edit form of a card's page."""

    lacks = frozenset({"fields"})

    def __init__(self, page, url):
        self._page = page
        self._url = url

    def edit(self, card, change):
        page = self._page
        page.goto(self._url + LiveUrls().card(card.project, card.id))
        typed = {}
        for name, value in renamed(whole_values(card, change), status="bucket").items():
            if name in ("title", "body", "tags"):
                typed[name] = ", ".join(several(value))
            else:
                self._pick(name, *several(value))
        if typed:
            page.locator("#edit").click()
            for name, text in typed.items():
                page.locator(f"#editor [name={name}]").fill(text)
            page.get_by_role("button", name="Save").click()
            expect(page.locator("#editor")).to_be_hidden()

    def _pick(self, name, value=""):
        page = self._page
        with page.expect_response("**/edit") as saving:
            if (menu := page.locator(f"select#set-{name}")).count():
                menu.select_option(value)
            else:
                page.locator(f"#set-{name}").click()
                if value:
                    page.keyboard.type(f"{value}\n")
                else:
                    page.locator("#picker").get_by_role("option", name="None").click()
        assert saving.value.ok
        expect(page.locator("#picker")).to_have_count(0)

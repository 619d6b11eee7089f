"""A stand-in for GitHub's REST API on loopback, which behaves as GitHub documents it."""

import json
import re
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from typing import NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

CREATED = "2026-03-04T23:30:00Z"
_COMMENT_IDS = count(1)


class Request(NamedTuple):
    path: str
    query: dict
    authorization: str | None


class Repository:
    def __init__(self, server, name, key):
        self.name = name
        self.key = key
        self.has_issues = True
        self.issues = {}
        self.threads = {}
        #: For an issue's number, the repository and number of each that blocks it.
        self.blockers = {}
        #: For an issue that is here no more: 410, or the repository and number that it has now.
        self.departed = {}
        self._server = server
        self._last_number = 0

    def add_issue(self, title="An issue", *, labels=(), user="octo", comments=(), **other):
        number = self._last_number = self._last_number + 1
        self.threads[number] = []
        self.issues[number] = {
            "number": number,
            "title": title,
            "body": None,
            "state": "open",
            "user": user and {"login": user},
            "labels": [{"name": label} for label in labels],
            "type": None,
            "comments": 0,
            "created_at": CREATED,
            "updated_at": CREATED,
            **other,
        }
        for body in comments:
            self.add_comment(number, body)
        return self.issues[number]

    def add_pull_request(self, title="A pull request", **other):
        return self.add_issue(title, pull_request={"merged_at": None}, **other)

    def add_comment(self, number, body, user="hubot"):
        comment = {"body": body, "user": user and {"login": user}, "created_at": CREATED}
        self.threads[number].append({"id": next(_COMMENT_IDS), **comment})

    def delete_issue(self, number):
        del self.issues[number]
        self.departed[number] = 410

    def transfer_issue(self, number, other):
        issue = other.add_issue()
        issue |= {**self.issues.pop(number), "number": issue["number"]}
        other.threads[issue["number"]] = self.threads.pop(number)
        self.departed[number] = (other, issue["number"])

    def as_json(self, number):
        return self.issues[number] | {
            "comments": len(self.threads[number]),
            "comments_url": f"{self._server.url}/repos/{self.name}/issues/{number}/comments",
            "html_url": f"https://github.example/{self.name}/issues/{number}",
            "repository_url": f"{self._server.url}/repos/{self.name}",
            "issue_dependencies_summary": {"total_blocked_by": len(self.blockers.get(number, ()))},
        }


class FakeGitHub:
    """Serves at `url` inside a `with` block, and keeps every request in `requests`."""

    def __init__(self):
        self.requests = []
        #: The requests left before the primary rate limit, which then lasts an hour.
        self.remaining = 5000
        #: If set, private: without this token, nothing is found.
        self.token = None
        #: Sees each request first, and may answer it with (status, headers, body).
        self.intercept = lambda request: None
        self._repositories = []
        self._old_names = {}
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.github = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()

    def add_repository(self, name):
        self._repositories.append(Repository(self, name, str(len(self._repositories))))
        return self._repositories[-1]

    def rename_repository(self, repository, name):
        self._old_names[repository.name] = repository
        repository.name = name

    def answer_next(self, *answers):
        """Give these answers to the next requests, and the usual ones after them."""
        waiting = list(answers)
        self.intercept = lambda _: waiting.pop(0) if waiting else None

    def answer(self, request):
        self.requests.append(request)
        if special := self.intercept(request):
            return special
        if self.remaining == 0:
            return primary_limit(3600)
        self.remaining -= 1
        status, headers, body = self._route(request)
        return status, {"x-ratelimit-remaining": self.remaining, **headers}, body

    def _route(self, request):
        if self.token and request.authorization not in (None, f"Bearer {self.token}"):
            return _error(401, "Bad credentials")
        below = "/comments|/dependencies/blocked_by"
        route = rf"/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(/issues(?:/(\d+)({below})?)?)"
        match = re.fullmatch(route, request.path)
        if not match or (self.token and not request.authorization):
            return _error(404, "Not Found")
        name, key, rest, number, below = match.groups()
        if name in self._old_names:
            return self._redirect(self._old_names[name], rest, request.query)
        for repository in self._repositories:
            if repository.key == key or repository.name.lower() == (name or "").lower():
                if not repository.has_issues:
                    return _error(410, "Issues are disabled for this repo")
                if number:
                    return self._issue(repository, int(number), below, request.query)
                return self._issues(repository, request.query)
        return _error(404, "Not Found")

    def _issues(self, repository, query):
        state = query.get("state", "open")
        numbers = [n for n, issue in repository.issues.items() if state in ("all", issue["state"])]
        numbers.sort(reverse=query.get("direction", "desc") == "desc")
        status, headers, shown = self._page(repository, "/issues", numbers, query)
        return status, headers, [repository.as_json(number) for number in shown]

    def _issue(self, repository, number, below, query):
        departed = repository.departed.get(number)
        if departed == 410:
            return _error(410, "This issue was deleted")
        if departed:
            return self._redirect(departed[0], f"/issues/{departed[1]}{below or ''}", query)
        if number not in repository.issues:
            return _error(404, "Not Found")
        if below:
            blockers = [home.as_json(n) for home, n in repository.blockers.get(number, ())]
            items = repository.threads[number] if below == "/comments" else blockers
            return self._page(repository, f"/issues/{number}{below}", items, query)
        return 200, {}, repository.as_json(number)

    def _page(self, repository, rest, items, query):
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        last = max(-(-len(items) // size), 1)
        pages = {"prev": page - 1, "first": 1} if page > 1 else {}
        pages |= {"next": page + 1, "last": last} if page < last else {}
        links = ", ".join(
            f'<{self._address(repository, rest, {**query, "page": n})}>; rel="{relation}"'
            for relation, n in pages.items()
        )
        return 200, {"link": links} if links else {}, items[(page - 1) * size : page * size]

    def _redirect(self, repository, rest, query):
        location = self._address(repository, rest, query)
        return 301, {"location": location}, {"message": "Moved Permanently", "url": location}

    def _address(self, repository, rest, query):
        return f"{self.url}/repositories/{repository.key}{rest}?{urlencode(query)}".rstrip("?")


def primary_limit(seconds, status=403):
    headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + seconds}
    return status, headers, {"message": "API rate limit exceeded"}


def secondary_limit(retry_after=None, status=403):
    headers = {} if retry_after is None else {"retry-after": retry_after}
    body = {"message": "You have exceeded a secondary rate limit."}
    return status, {"x-ratelimit-remaining": 4000, **headers}, body


def _error(status, message):
    return status, {}, {"message": message}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):  # some tests kill the client
            super().handle()

    def do_GET(self):
        url = urlsplit(self.path)
        request = Request(url.path, dict(parse_qsl(url.query)), self.headers["Authorization"])
        status, headers, body = self.server.github.answer(request)
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {**headers, "content-length": len(data)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass

"""Reads GitHub's REST API, one request at a time, and speaks to no other host."""

import time
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import httpx

from dibs.core.errors import DibsError, NotFoundError
from dibs.importers.github import settings
from dibs.importers.github.limits import Limit, find_limit

AGAIN = "run the same command again, and it goes on where it stopped"

_API_VERSION = "2022-11-28"
_PRIVATE_HINT = f"check the name; for a private repository, {settings.TOKEN_HINT}"
_TIMEOUT_SECONDS = 30
_MOST_SECONDS_WAITED = 90
_ATTEMPTS = 4
_MOST_REDIRECTS = 5
_BUSY = (502, 503, 504)


class GoneError(NotFoundError):
    """GitHub had it once."""


class GitHub:
    """`waiting` is told why, before each pause."""

    def __init__(self, waiting: Callable[[str], None]) -> None:
        self.address = settings.api_address()
        self._token = settings.token()
        self._waiting = waiting
        headers = {
            "Accept": "application/vnd.github+json",
            "User-Agent": "dibs",
            "X-GitHub-Api-Version": _API_VERSION,
        }
        if self._token:
            headers["Authorization"] = f"Bearer {self._token}"
        try:
            self._http = httpx.Client(
                base_url=self.address,
                headers=headers,
                timeout=_TIMEOUT_SECONDS,
                trust_env=not settings.is_loopback(self.address.host),
            )
        except (ImportError, ValueError, OSError) as error:
            hint = "check the proxy and certificate settings, such as HTTPS_PROXY"
            raise self._error(f"no connection can be set up: {error}", hint) from None

    def close(self) -> None:
        self._http.close()

    def get(self, path: str) -> tuple[Any, bool]:
        """The JSON at `path`, and whether it has moved."""
        request = self._http.build_request("GET", path)
        response = self._fetch(request)
        return self._json(response, dict), response.url != request.url

    def each(self, path: str, query: Mapping[str, str]) -> Iterator[Any]:
        """The items of every page of a list."""
        request = self._http.build_request("GET", path, params={**query, "per_page": "100"})
        seen = set()
        while request.url not in seen:
            seen.add(request.url)
            response = self._fetch(request)
            yield from self._json(response, list)
            if "next" not in response.links:
                return
            request = self._following(response, response.links["next"]["url"])
        raise unexpected("its pages go round in a circle")

    def is_own(self, address: str) -> bool:
        try:
            url = httpx.URL(address)
        except httpx.InvalidURL:
            return False
        own = self.address
        return (url.scheme, url.host, url.port) == (own.scheme, own.host, own.port)

    def _following(self, response: httpx.Response, address: str) -> httpx.Request:
        try:
            url = response.url.join(address)
        except (httpx.InvalidURL, ValueError):
            raise unexpected("it links to something that is not an address") from None
        if not self.is_own(str(url)):
            raise self._error(
                f"GitHub's answer leads to another server, {url.scheme}://{url.netloc.decode()}",
                "if you trust that one with your token, put its address in GITHUB_API_URL",
            )
        return self._http.build_request("GET", url)

    def _fetch(self, request: httpx.Request) -> httpx.Response:
        for _ in range(_MOST_REDIRECTS + 1):
            response = self._send_patiently(request)
            if response.status_code == 200:
                return response
            if not response.has_redirect_location:
                raise self._refusal(response)
            request = self._following(response, response.headers["location"])
        raise unexpected("it redirects again and again")

    def _send_patiently(self, request: httpx.Request) -> httpx.Response:
        waited = 0
        response = self._send(request)
        for attempt in range(_ATTEMPTS - 1):
            limit = find_limit(response)
            seconds = limit.seconds if limit else attempt if response.status_code in _BUSY else None
            if seconds is None or (waited := waited + seconds) > _MOST_SECONDS_WAITED:
                break
            if seconds:
                self._waiting(
                    f"waiting {seconds} s for GitHub{f' ({limit.name})' if limit else ''}"
                )
                time.sleep(seconds)
            response = self._send(request)
        return response

    def _send(self, request: httpx.Request) -> httpx.Response:
        try:
            return self._http.send(request)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            why = str(error) or type(error).__name__
            raise self._error(
                f"{self.address.host} can't be reached: {why}",
                f"check the network and GITHUB_API_URL, then {AGAIN}",
            ) from None

    def _json(self, response: httpx.Response, kind: type) -> Any:
        try:
            value = response.json()
        except (ValueError, RecursionError):
            raise unexpected("it is not JSON") from None
        if not isinstance(value, kind):
            raise unexpected("it is JSON of another shape")
        return value

    def _refusal(self, response: httpx.Response) -> DibsError:
        status = response.status_code
        if limit := find_limit(response):
            return self._limited(limit)
        if status == 404:
            hint = "check the name, and that the token may read it"
            return NotFoundError("not found", hint if self._token else _PRIVATE_HINT)
        try:
            said = f": {self._hidden(str(response.json()['message']))[:300]}"
        except (ValueError, LookupError, TypeError):
            said = ""
        if status in (400, 410) and "version" in said.lower():
            return self._error(
                f"GitHub no longer serves version {_API_VERSION} of its API, which dibs uses{said}",
                f"install a newer dibs, then {AGAIN}",
            )
        if status == 410:
            return GoneError("gone")
        hint = settings.TOKEN_HINT if status in (401, 403) else f"wait a little, then {AGAIN}"
        return self._error(f"GitHub answered {status}{said}", hint)

    def _limited(self, limit: Limit) -> DibsError:
        sooner = "" if self._token else " (with a token in GITHUB_TOKEN, the limit is far higher)"
        return DibsError(
            f"GitHub's {limit.name} is reached", f"after {limit.ends}, {AGAIN}{sooner}"
        )

    def _error(self, message: str, hint: str) -> DibsError:
        return DibsError(self._hidden(message), hint)

    def _hidden(self, text: str) -> str:
        return text.replace(self._token, "***") if self._token else text


def unexpected(why: str) -> DibsError:
    return DibsError(
        f"the answer is not one that GitHub's API gives: {why}",
        "check GITHUB_API_URL; for GitHub Enterprise it ends in /api/v3",
    )

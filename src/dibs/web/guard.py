"""Keeps other sites and other machines out, limits requests, and sets the security headers."""

from hmac import compare_digest

from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dibs.core.files import MAX_FILE_SIZE
from dibs.core.hashing import short_hash
from dibs.web.pages import CONTENT_POLICY
from dibs.web.responses import refusal

_LOCAL_NAMES = ("127.0.0.1", "localhost", "[::1]")
_TOO_LARGE = "the request is over the limit of 16 MiB\nhint: send less, and link to the rest"
_HEADERS = {
    "content-security-policy": f"{CONTENT_POLICY}; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-cache",
}


class Guard:
    """Without a token it answers only to this machine's own names; with one, only to its bearer."""

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app = app
        self._token = token
        # Cookies ignore ports, so each server on a host needs a name of its own.
        self._cookie = "dibs-" + short_hash((token or "").encode(), 4)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received = 0

        async def receive_within_limit() -> Message:
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > MAX_FILE_SIZE:
                raise HTTPException(413, _TOO_LARGE)
            return message

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        app = self._intercept(Request(scope)) or self._app
        return await app(scope, receive_within_limit, send_with_headers)

    def _intercept(self, request: Request) -> Response | None:
        host = request.headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if not self._token and (name if port.isdigit() else host) not in _LOCAL_NAMES:
            hint = "use 127.0.0.1, or serve other machines: dibs serve --host ADDRESS"
            return refusal(403, f"this server doesn't answer to {host!r}\nhint: {hint}")
        origin = request.headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            hint = "call it from a script, or from its own pages"
            return refusal(403, f"pages of {origin!r} may not use this server\nhint: {hint}")
        if self._token and (turned_away := self._ask_for_token(request)):
            return turned_away
        length = request.headers.get("content-length", "")
        if length.isascii() and length.isdigit() and int(length[:20]) > MAX_FILE_SIZE:
            return refusal(413, _TOO_LARGE)
        return None

    def _ask_for_token(self, request: Request) -> Response | None:
        if self._is_token(request.query_params.get("token")):
            if request.scope["path"] != "/":
                return None
            # The browser keeps the token as a cookie, so that it leaves the address bar.
            response = RedirectResponse("/", 303)
            response.set_cookie(self._cookie, self._token or "", httponly=True, samesite="lax")
            return response
        scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
        if self._is_token(request.cookies.get(self._cookie)) or (
            scheme.lower() == "bearer" and self._is_token(bearer.strip())
        ):
            return None
        hint = "open the address that `dibs serve` printed, or send `Authorization: Bearer TOKEN`"
        detail = f"this server needs its token\nhint: {hint}"
        return refusal(401, detail, {"www-authenticate": "Bearer"})

    def _is_token(self, given: str | None) -> bool:
        return compare_digest((given or "").encode(errors="replace"), (self._token or "").encode())

"""The API's address and the token, from the environment. No message repeats either."""

import os
from ipaddress import ip_address

import httpx

from dibs.core.errors import InvalidInputError

TOKEN_HINT = "use a token that may read the issues: export GITHUB_TOKEN=$(gh auth token)"

_PUBLIC_API = "https://api.github.com"


def api_address() -> httpx.URL:
    try:
        url = httpx.URL(os.environ.get("GITHUB_API_URL", "").strip() or _PUBLIC_API)
    except httpx.InvalidURL:
        url = httpx.URL()
    private = url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host))
    if not private or not url.host or url.userinfo:
        raise InvalidInputError(
            "GITHUB_API_URL must be an https:// address, with no password in it",
            "unset it, or write it like this: GITHUB_API_URL=https://github.example.org/api/v3",
        )
    return url


def token() -> str:
    for name in ("GITHUB_TOKEN", "GH_TOKEN"):
        if value := os.environ.get(name, "").strip():
            if not (value.isascii() and value.isprintable()) or " " in value:
                raise InvalidInputError(f"{name} holds characters that no token has", TOKEN_HINT)
            return value
    return ""


def is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ip_address(host).is_loopback
    except ValueError:
        return False

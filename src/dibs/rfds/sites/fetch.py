"""Reads a layer where it lives: on disk, or over HTTPS. Nothing is kept."""

import os
import time
from posixpath import normpath
from typing import TYPE_CHECKING, TypeAlias

from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.later import Later
from dibs.core.paths import DiskPath, ShownPath, relative
from dibs.core.text import decode

if TYPE_CHECKING:
    import ipaddress

    import httpx
else:
    httpx = Later("httpx")
    ipaddress = Later("ipaddress")

#: Where a layer lives: a `DiskPath` or a URL.
Location: TypeAlias = str

TIMEOUT_SECONDS = 15.0
MISSING = "missing-register"
_MAX_REDIRECTS = 5
_HINT = "clone it there, or correct its address in the settings or the composing layer"


def is_url(location: Location) -> bool:
    return "://" in location


def shown(location: Location, root: DiskPath) -> ShownPath:
    """A location for messages: a path from `root`, or a URL without what could be a secret."""
    if not is_url(location):
        try:
            return relative(location, root)
        except ValueError:  # another drive
            return location
    scheme, _, rest = location.partition("://")
    host, slash, path = rest.partition("?")[0].partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"


def beside(layer: Location, reference: str) -> Location:
    """Where a layer's reference leads. One from a remote layer never leads to this disk."""
    if is_url(reference):
        return reference
    if is_url(layer):
        scheme, _, rest = layer.partition("?")[0].partition("://")
        host, _, path = rest.partition("/")
        folder = "" if reference.startswith("/") else path.rpartition("/")[0]
        return f"{scheme}://{host}/{normpath(f'/{folder}/{reference}').lstrip('/')}"
    return os.path.normpath(os.path.join(os.path.dirname(layer), reference))


def read_layer(location: Location, name: str) -> str:
    """The clean text at a path or URL. Errors call it `name`."""
    if is_url(location):
        return decode(_download(location, name), name)
    try:
        return decode(files.read(location), name)
    except (FileNotFoundError, ValueError):
        raise _missing(name, "there is no such file") from None
    except FileError as error:
        raise error.at(name) from None


def _download(location: Location, name: str) -> bytes:
    deadline = time.monotonic() + TIMEOUT_SECONDS
    try:
        url = httpx.URL(location)
        for _ in range(_MAX_REDIRECTS + 1):
            if not is_allowed(url.scheme, url.host):
                raise _missing(name, "only HTTPS is allowed, or plain HTTP on this machine")
            with httpx.stream(
                "GET",
                url,
                # The size limit is of use only if a small answer can't unpack into a huge one.
                headers={"Accept-Encoding": "identity"},
                timeout=max(deadline - time.monotonic(), 0.01),
                # No proxy can reach this machine, but SSL_CERT_FILE holds for it too.
                trust_env=not _is_loopback(url.host),
                verify=httpx.create_ssl_context(),
            ) as response:
                if not response.next_request:
                    return _content(response, name, deadline)
                url = response.next_request.url
    except httpx.TimeoutException:
        raise _too_slow(name) from None
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, OSError) as error:
        raise _missing(name, str(error) or type(error).__name__) from None
    raise _missing(name, f"it redirects more than {_MAX_REDIRECTS} times")


def _content(response: "httpx.Response", name: str, deadline: float) -> bytes:
    if response.status_code != 200:
        raise _missing(name, f"the server answered {response.status_code}")
    data = bytearray()
    for chunk in response.iter_bytes():
        data += chunk
        if len(data) > files.MAX_FILE_SIZE:
            raise _missing(name, "it is over the limit of 16 MiB")
        if time.monotonic() > deadline:
            raise _too_slow(name)
    return bytes(data)


def is_allowed(scheme: str, host: str) -> bool:
    return scheme == "https" or (scheme == "http" and _is_loopback(host))


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False


def _too_slow(name: str) -> FileError:
    return _missing(name, f"it didn't arrive in {TIMEOUT_SECONDS:g} seconds")


def _missing(name: str, why: str) -> FileError:
    return FileError(name, f"can't be read: {why}", _HINT, code=MISSING)

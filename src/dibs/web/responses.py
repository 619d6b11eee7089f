"""Answers that several routes give, and the status that each refusal gets."""

import json
from collections.abc import AsyncIterator, Mapping
from typing import Any
from urllib.parse import quote

from pydantic_core import to_json
from starlette.responses import Response, StreamingResponse

from dibs.core.errors import (
    ClaimedError,
    DibsError,
    DuplicateIdError,
    NotFoundError,
    StaleVersionError,
)
from dibs.web.pictures import SVG, picture_type

_STATUSES = {NotFoundError: 404, DuplicateIdError: 409, ClaimedError: 409, StaleVersionError: 412}


def encode(value: Any) -> bytes:
    try:
        return to_json(value, inf_nan_mode="null")
    except ValueError:  # a file's name that is not valid Unicode can be sent only as escapes
        return json.dumps(value).encode()


def status_of(error: DibsError) -> int:
    return next((code for kind, code in _STATUSES.items() if isinstance(error, kind)), 400)


def answer(value: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(encode(value), status, headers, "application/json")


def array_answer(items: list[bytes]) -> Response:
    """A JSON array of what is encoded already. It may be many megabytes, so it is never joined."""

    async def pieces() -> AsyncIterator[bytes]:
        yield b"["
        for n, item in enumerate(items):
            yield b"," + item if n else item
        yield b"]"

    return StreamingResponse(pieces(), media_type="application/json")


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return answer({"detail": detail}, status, headers)


def download(name: str, data: bytes) -> Response:
    """A user's file, which a browser may show as a picture but never runs as a page."""
    shown_as = picture_type(name) if picture_type(name) != SVG else None
    disposition = "inline" if shown_as else "attachment"
    headers = {
        "content-disposition": f"{disposition}; filename*=UTF-8''{quote(name, safe='')}",
        "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
    }
    return Response(data, headers=headers, media_type=shown_as or "application/octet-stream")

"""Answers that several routes give, and the status that each refusal gets."""

import json
from collections.abc import Mapping
from typing import Any

from pydantic_core import to_json
from starlette.responses import Response

from dibs.core.errors import (
    ClaimedError,
    DibsError,
    DuplicateIdError,
    NotFoundError,
    StaleVersionError,
)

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


def refusal(status: int, detail: str, headers: Mapping[str, str] | None = None) -> Response:
    return answer({"detail": detail}, status, headers)

"""What GitHub's refusals say about when to ask again."""

import time
from datetime import UTC, datetime
from typing import NamedTuple

import httpx

from dibs.core import clock


class Limit(NamedTuple):
    name: str
    #: How long to wait; None where GitHub names no time.
    seconds: int | None

    @property
    def ends(self) -> str:
        # GitHub's rule for a limit with no time is to wait at least a minute.
        end = time.time() + (60 if self.seconds is None else self.seconds)
        return clock.stamp(datetime.fromtimestamp(end, UTC))


def find_limit(response: httpx.Response) -> Limit | None:
    """The rate limit that `response` reports. A 403 can also be about permissions."""
    if response.status_code not in (403, 429):
        return None
    retry_after = _whole(response.headers.get("retry-after", ""))
    if response.headers.get("x-ratelimit-remaining") == "0":
        reset = _whole(response.headers.get("x-ratelimit-reset", ""))
        seconds = None if reset is None else max(reset - int(time.time()), 1, retry_after or 0)
        return Limit("rate limit", retry_after if seconds is None else seconds)
    if retry_after is not None or response.status_code == 429 or "rate limit" in response.text:
        return Limit("secondary rate limit", retry_after)
    return None


def _whole(text: str) -> int | None:
    return int(text) if text.isascii() and text.isdigit() and len(text) <= 10 else None

"""The time, which `DIBS_NOW` can replace."""

import os
from datetime import UTC, date, datetime

from dibs.core.errors import InvalidInputError


def now() -> datetime:
    """The present moment in UTC. A `DIBS_NOW` without an offset is local time."""
    frozen = os.environ.get("DIBS_NOW")
    if not frozen:
        return datetime.now(UTC)
    try:
        return datetime.fromisoformat(frozen.strip()).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        raise InvalidInputError(
            f"DIBS_NOW is not an ISO time: {frozen!r}",
            "unset it, or write it like this: DIBS_NOW=2026-12-01T09:15:00Z",
        ) from None


def today() -> date:
    """The user's local day."""
    return now().astimezone().date()


def stamp(moment: datetime) -> str:
    """A time as files hold it: UTC, to the second."""
    return moment.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

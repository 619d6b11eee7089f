"""What `files` has done to users' files, for a caller that may want to take it back."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from dibs.core.paths import DiskPath


class Written(NamedTuple):
    """None stands for no file."""

    path: DiskPath
    before: bytes | None
    after: bytes | None


class Renamed(NamedTuple):
    path: DiskPath
    new_path: DiskPath


Deed = Written | Renamed
_deeds: ContextVar[list[Deed] | None] = ContextVar("deeds", default=None)


@contextmanager
def recording() -> Iterator[list[Deed]]:
    deeds: list[Deed] = []
    token = _deeds.set(deeds)
    try:
        yield deeds
    finally:
        _deeds.reset(token)


def is_recording() -> bool:
    return _deeds.get() is not None


def note(deed: Deed) -> None:
    if (deeds := _deeds.get()) is not None:
        deeds.append(deed)

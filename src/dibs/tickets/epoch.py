"""`.epoch`, which holds the UTC day from which a folder's ids count."""

import os
from datetime import UTC, datetime

from dibs.core import clock, files
from dibs.core.errors import FileError
from dibs.core.text import decode, line_at
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.formats.dates import is_day
from dibs.tickets.allocation import BUCKETS, EPOCH, bucket_of
from dibs.tickets.folder import EPOCH_FILE, TicketFolder
from dibs.tickets.ids import id_in_name

# The ids of a later one would run past the end of the calendar.
_LAST_DAY = "9990-01-01"
_PREAMBLE = "The ids of the tickets in this folder count from this day. Leave it as it is."
_HINT = f"restore it from git, or make its last line the day that it had, such as {EPOCH:%Y-%m-%d}"


def read_epoch(folder: TicketFolder) -> datetime:
    data = files.read_if_present(folder.absolute(EPOCH_FILE), folder.home.root)
    if data is None:
        return EPOCH
    path = folder.shown(EPOCH_FILE)
    text = decode(data, path).rstrip()
    refuse_conflict_markers(f"{text}\n", path)
    if not text:
        raise FileError(path, "is empty, so no ticket id can be made", _HINT)
    day = text.rpartition("\n")[2].strip()
    if not is_day(day) or day > _LAST_DAY:
        cause = f"ends in {day!r:.80}, not in a day as YYYY-MM-DD, so no ticket id can be made"
        raise FileError(path, cause, _HINT, line_at(text, len(text)))
    return datetime.fromisoformat(day).replace(tzinfo=UTC)


def write_epoch(folder: TicketFolder, *, only_if_needed: bool) -> list[str]:
    """Record the day that is in force, and say what was done. The caller holds the lock."""
    names, now = folder.names(), clock.now()
    if EPOCH_FILE in names:
        return []
    # Once the usual day's ids have run out, a folder without tickets can start afresh.
    starts_afresh = bucket_of(now) >= BUCKETS and not any(map(id_in_name, names))
    if not starts_afresh and (only_if_needed or not os.path.isdir(folder.path)):
        return []
    day = f"{now if starts_afresh else EPOCH:%Y-%m-%d}"
    files.sweep(folder.path, names)
    files.create(folder.absolute(EPOCH_FILE), f"{_PREAMBLE}\n{day}\n".encode())
    return [f"wrote {folder.shown(EPOCH_FILE)}: ids count from {day}"]

"""`.labels.json`, in which a folder lists the labels that it allows."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.text import decode
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.tickets.folder import LABELS_FILE, TicketFolder

_HINT = 'give each key its values, like this: {"type": {"values": ["bug", "task"]}}'


class Vocabulary:
    """Labels match in any case. A vocabulary that lists nothing allows everything."""

    def __init__(self) -> None:
        #: The folder's own spelling of each label, by its folded form.
        self._spellings: dict[str, str] = {}
        self._retired: set[str] = set()
        #: Keys that take any value, which is what an empty list of values means.
        self._open_keys: set[str] = set()

    def allows(self, label: str) -> bool:
        """A retired label may stay where it is."""
        folded = label.casefold()
        if not (self._spellings or self._open_keys):
            return True
        return folded in self._spellings or folded.partition("=")[0] in self._open_keys

    def spelt(self, label: str) -> str:
        return self._spellings.get(label.casefold(), label)

    def offered(self, key: str) -> list[str]:
        """The values that a new ticket may have under a key."""
        prefix = f"{key.casefold()}="
        current = (label for label in self._spellings if label not in self._retired)
        return [label.removeprefix(prefix) for label in current if label.startswith(prefix)]

    def _learn(self, key: str, entry: dict[str, Any]) -> None:
        active, retired = list(_labels(key, entry, "values")), list(_labels(key, entry, "retired"))
        if entry.get("values") == []:
            self._open_keys.add(key.casefold())
        elif not active and not retired:
            active = [key]
        self._add(active, retired)

    def _add(self, active: list[str], retired: list[str]) -> None:
        self._spellings |= {label.casefold(): label for label in (*active, *retired)}
        self._retired.update(label.casefold() for label in retired)


def read_vocabulary(folder: TicketFolder) -> Vocabulary:
    path = folder.shown(LABELS_FILE)
    data = files.read_if_present(folder.absolute(LABELS_FILE), folder.home.root)
    text = decode(data or b"", path)
    refuse_conflict_markers(text, path)
    try:
        entries = json.loads(text) if text.strip() else {}
    except (ValueError, RecursionError) as error:
        cause = f"is not valid JSON: {getattr(error, 'msg', 'it is nested too deeply')}"
        raise FileError(path, cause, _HINT, getattr(error, "lineno", None)) from None
    if not isinstance(entries, dict) or not all(isinstance(e, dict) for e in entries.values()):
        raise FileError(path, "does not give each label's key a JSON object", _HINT)
    vocabulary = Vocabulary()
    if _is_plain_list(entries):
        vocabulary._add(list(entries.get("active", ())), list(entries.get("retired", ())))
        return vocabulary
    for key, entry in entries.items():
        try:
            vocabulary._learn(key, entry)
        except TypeError:
            raise FileError(path, f"the values of {key!r:.80} are not a list", _HINT) from None
    return vocabulary


def usable_vocabulary(folder: TicketFolder) -> Vocabulary:
    """A broken list stops no write: `check` names it."""
    with suppress(FileError):
        return read_vocabulary(folder)
    return Vocabulary()


def _is_plain_list(entries: dict[str, dict[str, Any]]) -> bool:
    """jp's first form: `active` and `retired`, each with a description for every label."""
    described = not any(entry.keys() & {"description", "values"} for entry in entries.values())
    return described and entries.keys() <= {"active", "retired"}


def _labels(key: str, entry: dict[str, Any], part: str) -> Iterator[str]:
    values = entry.get(part) or []
    if not isinstance(values, list | dict):
        raise TypeError(part)
    return (f"{key}={value}" for value in values)

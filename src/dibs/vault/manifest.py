"""A project's `index.md`: its title and its columns, which that file calls buckets."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from dibs.core.text import fold
from dibs.formats.yaml.scalars import Raw, typed
from dibs.model import value_types
from dibs.model.columns import CANCELLED, STAGES, Column, staged, usual_column

#: Each key, with the names that it goes by.
NAMES = {
    "title": ("title", "name"),
    "description": ("description",),
    "created_at": ("created_at", "createdAt"),
    "done_clean_period": ("done_clean_period", "doneCleanPeriod"),
    "archived": ("archived",),
}
_STAGE = value_types.choice(*STAGES, CANCELLED)


class Bucket(NamedTuple):
    name: str
    title: str
    subtitle: str = ""
    position: float = 1000.0
    color: str | None = None
    layout: str = "list"
    max_tasks: int | None = None
    is_default: bool = False

    def column(self) -> Column:
        return usual_column(self.name, self.title)._replace(
            limit=self.max_tasks or None, color=self.color, subtitle=self.subtitle
        )


DEFAULT_BUCKETS = (
    Bucket("backlog", "Backlog", position=1000.0, is_default=True),
    Bucket("todo", "To Do", position=2000.0),
    Bucket("in-progress", "In Progress", position=3000.0),
    Bucket("done", "Done", position=4000.0),
    Bucket("archive", "Archive", position=5000.0),
)


class Manifest:
    """What `index.md` says, or the defaults. `buckets` are in the board's order."""

    def __init__(self, values: Mapping[str, Raw], folder_name: str) -> None:
        #: The values that read as their defaults: each one's key, and what the file has.
        self.unusable: list[tuple[str, Raw]] = []
        #: Where each declared bucket is in the file's list, by name.
        self.places: dict[str, int] = {}
        #: The `stage` of each bucket that has one, by name.
        self.stages: dict[str, str] = {}
        own = {key: next(filter(None, map(values.get, NAMES[key])), None) for key in NAMES}
        capitalised = folder_name[:1].upper() + folder_name[1:]
        self.title: str = self._read(own, "title", value_types.line) or capitalised
        self.description: str = self._read(own, "description", _text) or ""
        self.created_at: str | None = self._read(own, "created_at", value_types.time)
        self.done_clean_period: int | None = self._read(own, "done_clean_period", _count)
        self.archived = bool(self._read(own, "archived", _boolean))
        self.buckets: tuple[Bucket, ...] = self._read_buckets(values) or DEFAULT_BUCKETS
        self.columns = tuple(
            staged(b.column(), self.stages[b.name]) if b.name in self.stages else b.column()
            for b in self.buckets
        )

    def _read(self, values: Mapping[str, Raw], key: str, reader: Callable[[Raw], Any]) -> Any:
        raw = values.get(key)
        try:
            return reader(raw) if raw else None
        except ValueError:
            self.unusable.append((key, raw))
            return None

    def _read_buckets(self, values: Mapping[str, Raw]) -> tuple[Bucket, ...]:
        buckets: dict[str, Bucket] = {}
        for place, item in enumerate(self._read(values, "buckets", _list) or ()):
            bucket = self._read_bucket(item if isinstance(item, dict) else {"name": item}, place)
            if bucket and fold(bucket.name) not in buckets:
                buckets[fold(bucket.name)] = bucket
                self.places[bucket.name] = place
                if isinstance(item, dict) and (stage := self._read(item, "stage", _STAGE.read)):
                    self.stages[bucket.name] = stage
            else:
                self.unusable.append(("buckets", item))
        return tuple(sorted(buckets.values(), key=lambda bucket: bucket.position))

    def _read_bucket(self, item: Mapping[str, Raw], place: int) -> Bucket | None:
        def text(key: str) -> str:
            return self._read(item, key, value_types.line) or ""

        title = text("title")
        name = text("name") or text("id") or title
        if not name:
            return None
        return Bucket(
            name,
            title or name,
            text("subtitle"),
            self._read(item, "position", value_types.number) or 1000.0 * (place + 1),
            text("color") or None,
            text("layout") or "list",
            self._read(item, "max_tasks", _count),
            bool(self._read(item, "is_default", _boolean)),
        )


def _text(raw: Raw) -> str:
    if not isinstance(raw, str):
        raise ValueError(raw)
    return raw.strip()


def _count(raw: Raw) -> int:
    count = int(value_types.line(raw))
    if count < 0:
        raise ValueError(raw)
    return count


def _boolean(raw: Raw) -> bool:
    value = typed(raw)
    if not isinstance(value, bool):
        raise ValueError(raw)
    return value


def _list(raw: Raw) -> list[Raw]:
    if not isinstance(raw, list):
        raise ValueError(raw)
    return raw

"""Sites and serials as the library returns them."""

from dataclasses import asdict, dataclass
from typing import Any


@dataclass(frozen=True)
class Serial:
    """One row of a register. `state` is `allocated`, `deleted` or `unused`."""

    number: str
    site: int
    oid: str
    slug: str | None
    state: str
    recorded_in: str | None
    #: Where its citations link, if the settings give its site a `url`.
    url: str | None = None

    def to_json(self) -> dict[str, Any]:
        keys = ("number", "site", "oid", "slug", "state", "recorded_in")
        return {key: getattr(self, key) for key in keys}


@dataclass(frozen=True)
class Site:
    """`state` is `active`, `frozen`, `full` or `reserved`; `room` is None if it is not known."""

    site: int
    name: str | None
    arc: str | None
    state: str
    room: int | None
    register: str | None

    def to_json(self) -> dict[str, Any]:
        return asdict(self)


@dataclass(frozen=True)
class SiteChange:
    """What `init`, `adopt`, `freeze` or `unfreeze` did. `notes` are for the user to know."""

    site: Site
    notes: tuple[str, ...] = ()
    #: What to enter in a remote composing layer, which dibs can't write.
    to_do: tuple[str, ...] = ()
    #: For `adopt`: each old number, as it was written, its new one, and the document if it has one.
    renamed: tuple[tuple[str, str, str | None], ...] = ()
    #: For a dry run: the renames and edits that it would make.
    preview: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        renamed = [{"old": old, "new": new, "path": path} for old, new, path in self.renamed]
        messages = {"notes": list(self.notes), "to_do": list(self.to_do)}
        return {**self.site.to_json(), "renamed": renamed, **messages}

"""The protocol that the ticket folder and each vault project implement."""

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import Any, NamedTuple, ParamSpec, Protocol, TypeVar

from dibs.core import files
from dibs.core.errors import DuplicateIdError, StaleVersionError
from dibs.core.paths import DiskPath
from dibs.core.problems import DUPLICATE_ID
from dibs.git.home import Home
from dibs.model.card import Card, FullCard, Listing
from dibs.model.columns import Column, Stage
from dibs.model.fields import Field

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
#: Bytes by file name, to be read in place of what is on disk. None stands for no file.
Overlay = Mapping[str, bytes | None]


class Patch(NamedTuple):
    """Changes to a card; None leaves a part alone.

    A key of `fields` is a card's JSON key (`kind`, `tags`, `due_date`…) or any other key of the
    file. Its value is text, a list of text or, for a task, any JSON value; None removes the key.
    """

    title: str | None = None
    body: str | None = None
    status: str | None = None
    add_tags: Sequence[str] = ()
    remove_tags: Sequence[str] = ()
    fields: Mapping[str, Any] = {}
    #: Name the file after the title, even where the settings keep file names.
    rename: bool = False
    #: Arguments such as `parent`, which the workspace checks and turns into `fields`.
    planning: Mapping[str, Any] = {}
    add_blockers: Sequence[str] = ()
    #: As the card's `blocked_by` has them.
    remove_blockers: Sequence[str] = ()
    #: Whether each of these boxes of the checklist is to be ticked, by its number.
    ticks: Mapping[int, bool] = {}
    #: Let a task take a status that its project has no column for yet.
    any_status: bool = False
    #: A task's rule as a user typed it, or `none`.
    repeat: str | None = None
    #: Close a repeating task for good, instead of moving it on.
    end_series: bool = False


class Place(NamedTuple):
    """Where in a column a card goes: before or after another card or, with neither, on top."""

    before: str | None = None
    after: str | None = None


class Board(Protocol):
    """A folder of cards. Each write takes `home`'s lock, and rereads its file under it."""

    @property
    def name(self) -> str:
        """The project's name, as cards and `-p` have it."""

    @property
    def title(self) -> str: ...

    @property
    def description(self) -> str: ...

    @property
    def archived(self) -> bool: ...

    @property
    def home(self) -> Home: ...

    @property
    def root(self) -> DiskPath:
        """The real path that cards' paths start from."""

    @property
    def path(self) -> DiskPath:
        """The real path of the folder, which need not exist yet."""

    @property
    def noun(self) -> str:
        """What one of its cards is called: `ticket` or `task`."""

    @property
    def supports(self) -> frozenset[str]:
        """Some of `attachments`, `claims`, `comments`, `positions`, `projects` and `repeats`."""

    @property
    def fields(self) -> Sequence[Field]:
        """The declared fields that its cards have."""

    @property
    def kinds(self) -> Sequence[str]:
        """The kinds that its cards may be of. If there are none, any word is one."""

    def columns(self) -> Sequence[Column]:
        """The declared columns. A task may also stand in a column of its own."""

    def status_for(self, stage: Stage) -> str:
        """What `reopen`, `start` or `close` writes."""

    def scan(self, words: Sequence[str] = (), *, full: bool = False) -> Listing:
        """The cards that hold all of `words` (already `searchable`), in board order.

        With `full` they are FullCards. Files that share an id are all listed, with a problem.
        """

    def naming(self, cards: Sequence[Card]) -> list[Card]:
        """At least the cards that name one of these, sooner than `scan` would give them.

        Whether they are blocked is not looked into.
        """

    def with_files(self, overlay: Overlay) -> "Board":
        """The board as it would be with those files. It is only for reading."""

    def card_in(self, name: str, data: bytes) -> FullCard:
        """The card that a file would be. Whether it is blocked is not looked into."""

    def has(self, card_id: str) -> bool:
        """Whether a file has this id, even one that can't be read. Any text may be asked about."""

    def missing(self, card_ids: Sequence[str]) -> list[str]:
        """Those of `card_ids` that no file has."""

    def get(self, card_id: str) -> FullCard: ...

    def create(self, patch: Patch, card_id: str | None = None) -> FullCard: ...

    def update(self, card_id: str, patch: Patch, if_version: str | None = None) -> FullCard: ...

    def rehearse(self, card_id: str, patch: Patch) -> None:
        """Raise what `update` would, and write nothing."""

    def fresh_ids(self, titles: Sequence[str]) -> list[str]:
        """Ids for new cards, which stay free for as long as the caller holds the lock."""

    def rehearsing(self) -> Callable[[Patch, str], bytes]:
        """Gives the file that a patch and an id would make, or raises what `create` would."""

    def create_all(self, patches: Mapping[str, Patch]) -> list[FullCard]:
        """Make a card under each of `fresh_ids`. If one can't be written, none is left."""

    def comment(self, card_id: str, body: str, re: int | None, author: str | None) -> FullCard: ...

    def redact(self, card_id: str, n: int, reason: str) -> FullCard: ...

    def replace_file(self, card_id: str, data: bytes, if_version: str | None = None) -> FullCard:
        """Save a file exactly as a person edited it, unless it can no longer be read."""

    def require_order(self) -> None:
        """Raise if no card can be placed, since the file that holds their order is broken."""

    def place(
        self, card_id: str, status: str | None, place: Place, if_version: str | None = None
    ) -> FullCard:
        """Put a card at a place. Without `status` it joins the other card's column, or stays."""

    def delete(self, card_id: str, if_version: str | None = None) -> None: ...


def overlaid_names(names: list[str], overlay: Overlay) -> list[str]:
    if not overlay:
        return names
    kept = [name for name in names if name not in overlay]
    return kept + [name for name, data in overlay.items() if data is not None]


def redone(write: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """For a board's write: it starts again from the file, if an editor saves that meanwhile."""

    @wraps(write)
    def redo(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        return files.redoing(lambda: write(*args, **kwargs))

    return redo


def refuse_shared_ids(board: Board, listing: Listing) -> None:
    """Raise if two of a board's files have one id, and that is an error there."""
    shared = [p for p in listing.problems if p.code == DUPLICATE_ID and p.severity == "error"]
    if shared:
        try:
            board.get(shared[0].path)
        except DuplicateIdError as error:
            others = [problem.message for problem in shared[1:]]
            raise DuplicateIdError(error.message, error.hint, [*error.details, *others]) from None


def require_version(card_id: str, version: str, if_version: str | None) -> None:
    if if_version is not None and if_version != version:
        raise StaleVersionError(
            f"{card_id} has changed since it was read",
            "read it again, and make the change to the new version",
        )

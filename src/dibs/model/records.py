"""What `check`, `refresh` and the merge driver need to know about one kind of record.

Every path here has `/` and starts at the worktree's top (outside git, at `home.root`).
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Literal, NamedTuple, Protocol

from dibs.formats.citations import Citation
from dibs.git.home import Home
from dibs.model.plan import Plan


class Gist(NamedTuple):
    """What tells one record from another."""

    title: str
    description: str
    date: str = ""
    #: A card's status as the file has it, from which `show --history` finds when it was closed.
    status: str = ""


class Renumbering(NamedTuple):
    """A record's new id, with both ids as users write them, and its main file's two paths."""

    old: str
    new: str
    path: str
    new_path: str


class Sides(NamedTuple):
    """The three versions of a file in a merge, as clean text. `base` is empty if both added it."""

    base: str
    ours: str
    theirs: str
    #: git's three-way merge of (base, ours, theirs): the text, and whether it holds conflicts.
    merge_text: Callable[[str, str, str], tuple[str, bool]]
    #: Fetches the record as the base branch has it, whose comments keep their numbers.
    landed: Callable[[], str | None] = lambda: None


class MovedComment(NamedTuple):
    """A comment that has another number in the merge than on one side."""

    side: Literal["ours", "theirs"]
    old: int
    new: int


class Merged(NamedTuple):
    text: str
    conflicted: bool = False
    #: What the driver decided, for it to print.
    notes: Sequence[str] = ()
    moved: Sequence[MovedComment] = ()


class RecordKind(Protocol):
    """Tickets, tasks or RFDs, as files in any commit or worktree."""

    @property
    def noun(self) -> str:
        """`ticket`, `task` or `RFD`."""

    @property
    def home(self) -> Home: ...

    @property
    def folder(self) -> str:
        """The folder that holds every record; "" for the top."""

    @property
    def id_in_text(self) -> bool:
        """Whether `record_id` needs a file's text, or only its path."""

    @property
    def id_only_in_name(self) -> bool:
        """Whether a record is one file, for which a new id is a new name and nothing more."""

    def holds(self, path: str) -> bool:
        """Whether `path` could be a record's main file."""

    def record_id(self, path: str, text: str) -> str | None:
        """The id of the record at a path that `holds` accepts. Equal ids are one id: a task's
        includes its project. `text` is clean, or empty unless `id_in_text`. Never raises."""

    def folder_of(self, path: str) -> str | None:
        """The folder that `path` is in, if that whole folder is one record's."""

    def stated_id(self, text: str) -> str | None:
        """The id that a main file's clean text gives itself, if it gives one. Never raises."""

    def slug(self, path: str, text: str) -> str:
        """The part of a record's name that a new id leaves alone. `text` is as for `record_id`."""

    def gist(self, path: str, text: str) -> Gist:
        """Never raises: text that doesn't parse is all description."""

    def working_records(self) -> dict[str, list[str]]:
        """The main files in the working tree, by id."""

    def renumber(
        self, plan: Plan, path: str, taken: Collection[str], *, dry_run: bool, to: str | None = None
    ) -> Renumbering:
        """Plan a fresh id, not among `taken`, for the record at `path`: its files' names, and the
        id where they state it. Unless `dry_run`, the id counts as issued from now on.

        `to` is the id to give it instead, which it has on another branch already.
        """

    def reindex(self, plan: Plan, change: Renumbering, is_ours: bool, shared: str | None) -> None:
        """Plan the changes to the files that list records by entry (`is_index`).

        `shared` is a commit that has the id's other record and not this one, if there is any;
        `is_ours` says that the other record is not in the working tree.
        """

    def is_index(self, path: str) -> bool:
        """Whether `path` is a `.board.json` or a register, which are never rewritten by line."""

    def index_pathspecs(self) -> Sequence[str]:
        """Pathspecs for the indexes that may stand outside `folder`."""

    def needles(self, change: Renumbering) -> Sequence[str]:
        """Strings, in any case, of which a file that cites the old id holds at least one."""

    def citations(self, change: Renumbering, path: str, text: str) -> Iterable[Citation]:
        """Where the raw `text` of the file at `path` names the old id, or links to its file."""

    def settle(self, plan: Plan, kept: str, given_up: Collection[str]) -> None:
        """Plan for an index of names to name the file at `kept`, once a record is united.

        `given_up` are the main files that the record had under other ids.
        """

    def merge_patterns(self) -> Sequence[str]:
        """The `.gitattributes` patterns of the files that `merge` handles."""

    def merge(self, path: str, sides: Sides) -> Merged | None:
        """Merge one record, or an index. None, or a DibsError, asks for git's text merge."""

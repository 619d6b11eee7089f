"""What happened to cards, from git."""

import posixpath
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time
from functools import lru_cache

from dibs.core import clock
from dibs.core.errors import DibsError, InvalidInputError
from dibs.core.problems import Problem
from dibs.core.text import raw_bytes
from dibs.formats.conflicts import our_side
from dibs.git.base import DEEPEN
from dibs.git.command import Git, pathspec
from dibs.git.graph import Ancestry
from dibs.git.log import commits_named
from dibs.model.board import Board
from dibs.model.card import FullCard
from dibs.model.query import parse_query
from dibs.model.records import RecordKind
from dibs.tickets.ids import parse_id
from dibs.workspace.merging.records import MAIN, Contents, Reader, Record, bare
from dibs.workspace.stores import Stores
from dibs.workspace.team.copies import Told, once_each
from dibs.workspace.team.events import Event, Log, deeds
from dibs.workspace.team.fetching import fetch_lines
from dibs.workspace.team.lines import bases_of, board_at, folder_of, kind_of
from dibs.workspace.team.stories import Story, stories_in
from dibs.workspace.team.tips import Tips


def read_log(
    stores: Stores,
    project: str | None,
    card_id: str | None,
    since: str | None,
    *,
    base: str | None,
    all_branches: bool,
    fetch: bool,
    limit: int | None,
) -> Log:
    parse_query(limit=limit)  # refuses one below 0
    kind = kind_of(stores, project)
    git = kind.home.require_git("the log")
    problems = fetch_lines(kind.home) if fetch else []
    ancestry = Ancestry(git, _branches(stores, kind, base, all_branches or fetch))
    cards = _Cards(stores, project, Reader(kind, Contents(git.objects)))
    start, told_before = _start(git, since)
    # With a limit, the newest few commits are tried first, since most often they are enough.
    times = sorted(ancestry.times.values(), reverse=True)
    depths = (4 * limit, 64 * limit) if limit is not None and not card_id else ()
    for earliest in [*(times[n] for n in depths if n < len(times) and times[n] > start), start]:
        events = _tell(ancestry, cards, card_id, earliest, told_before)
        if len(events) >= (limit or 0):
            break
    if card_id and not events and not cards.has_seen:
        stores.board_of(card_id, project).get(card_id)  # raises, unless it only has nothing to tell
    if git.is_shallow():
        message = "this clone is shallow, so its oldest commit seems to have done all before it"
        problems.append(Problem("shallow-clone", "warning", "", None, message, DEEPEN))
    return Log(tuple(events[:limit]), tuple(problems))


def _tell(
    ancestry: Ancestry, cards: "_Cards", card_id: str | None, earliest: float, told_before: set[str]
) -> list[Event]:
    kind = cards.reader.kind
    window = {commit for commit, when in ancestry.times.items() if when >= earliest} - told_before
    # An event's copies lie on other paths through the history, and may be older than it.
    needed = list(ancestry.times) if card_id else ancestry.down_to_a_narrow(window)
    commits = commits_named(kind.home.git, needed, [pathspec(kind.folder)])
    stories = [
        story for story in stories_in(cards.reader, commits) if cards.is_meant(story, card_id)
    ]
    cards.has_seen = bool(stories)
    stories = [s for s in stories if any(step.commit.id in window for step in s.steps)]
    cards.load(stories)
    mainline = ancestry.mainline()
    events = [
        (told, event)
        for story in stories
        for told, event in _events(story, cards, ancestry, mainline)
        if told.commit.id in window and told.commit.time >= earliest
        if told_before.isdisjoint(told.copies)
    ]
    events.sort(key=lambda pair: _order(pair[0], pair[1], ancestry), reverse=True)
    return [event for _, event in events]


def _order(told: Told, event: Event, ancestry: Ancestry) -> tuple[int, int, str, int]:
    return told.commit.time, -ancestry.rank(told.commit.id), event.id, told.place


def _branches(
    stores: Stores, kind: RecordKind, base: str | None, everywhere: bool
) -> dict[str, str | None]:
    """Each tip's name, those that speak for a commit before the others."""
    home = kind.home
    bases, head = bases_of(stores, home, base), next(iter(home.heads()), None)
    tips: list[tuple[str, str | None]] = []
    for each in bases:
        tips += ((c, each.name) for c in ([each.commit] if everywhere else each.merge_bases))
    if head:
        # On the base's own branch, what is here goes by the name that it has here.
        is_base = any(each.name.partition("/")[2] == home.branch() for each in bases)
        tips.insert(0 if is_base else len(tips), (head, home.branch()))
    if everywhere:
        tips += ((tip.commit, tip.branch) for tip in Tips(home, bases).others())
    names: dict[str, str | None] = {}
    for commit, name in tips:
        names.setdefault(commit, name)
    return names


def _start(git: Git, since: str | None) -> tuple[float, set[str]]:
    """The earliest time to tell of, and the commits not to tell of. A ref wins over a day."""
    if not since:
        return 0, set()
    if commit := git.commit(since):
        return 0, set(git.text("rev-list", commit, "--").split())
    try:
        day = parse_query(closed_since=since).closed_since or date.min
    except InvalidInputError:
        raise InvalidInputError(
            f"{since!r:.80} is neither a day nor a branch, tag or commit in this clone",
            "give one such as yesterday, monday, -7d, 2026-12-01 or v1.2",
        ) from None
    return datetime.combine(max(day, date(1971, 1, 1)), time.min).timestamp(), set()


def _events(
    story: Story, cards: "_Cards", ancestry: Ancestry, mainline: set[str]
) -> Iterator[tuple[Told, Event]]:
    found: list[Told] = []
    last: FullCard | None = None
    for step in story.steps:
        before, after = (cards.read(r) if r else None for r in (step.before, step.after))
        if step.after and not after:
            continue  # it is told of with the commit that mends it
        if step.before and not before:
            before = last
        if after or before:
            last = after or before
            version = step.after.files[MAIN] if step.after else ""
            done = enumerate(deeds(before, after))
            found += (Told(step.commit, n, deed, version) for n, deed in done)
    for told in once_each(found, ancestry, mainline):
        assert last
        commit, deed = told.commit, told.deed
        when = clock.stamp(datetime.fromtimestamp(commit.time, UTC))
        author, branch = deed.author or commit.author, ancestry.branch(commit.id)
        yield (
            told,
            Event(
                deed.event, last.id, last.title, author, when, commit.id, branch, deed.detail, last
            ),
        )


class _Cards:
    """Reads records as the cards of the boards that a command means."""

    def __init__(self, stores: Stores, project: str | None, reader: Reader) -> None:
        self.reader = reader
        #: Whether the history has any card that is meant.
        self.has_seen = False
        self._stores = stores
        self._folder = None if project is None else folder_of(stores.boards(project)[0])
        self._boards: dict[str, Board] = {}
        self._read = lru_cache(maxsize=16)(self._parse)

    def is_meant(self, story: Story, card_id: str | None) -> bool:
        records = [record for step in story.steps for record in (step.before, step.after) if record]
        names = {card_id, parse_id(card_id)} if card_id else None
        return any(
            (not names or bare(record.id) in names) and self._is_in_project(record)
            for record in records
        )

    def load(self, stories: Sequence[Story]) -> None:
        steps = (step for story in stories for step in story.steps)
        self.reader.contents.load(r.files[MAIN] for s in steps for r in (s.before, s.after) if r)

    def read(self, record: Record) -> FullCard | None:
        return self._read(record.path, record.files[MAIN])

    def _parse(self, path: str, blob: str) -> FullCard | None:
        folder, name = posixpath.split(path)
        data = raw_bytes(our_side(self.reader.contents.text(blob)))
        with suppress(DibsError):
            return self._board(folder).card_in(name, data)
        return None

    def _is_in_project(self, record: Record) -> bool:
        return self._folder in (None, posixpath.dirname(record.path))

    def _board(self, folder: str) -> Board:
        if folder not in self._boards:
            self._boards[folder] = board_at(self._stores, self.reader.kind, folder)
        return self._boards[folder]
